#include "fdtd/store.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include "undula/error.hpp"

namespace undula::fdtd {

using gpu::Queue;

namespace {

/// A CPU holds back a load while a store to the same place of any page is pending. So each array begins at a
/// place of its own, away from those at which rows of a round length begin. A rule may use the 64 bytes
/// before it as the padding of the plane before.
Index stagger(const Device& device, std::size_t array) {
    return device.gpu() ? 0 : static_cast<Index>(64 + array * 1280 % Device::page);
}

/// An empty range is one piece too.
void in_pieces(Range rest, Index size, const std::function<void(const Range&)>& use) {
    do {
        use(rest & Range{rest.begin, rest.begin + size});
        rest.begin += size;
    } while (!rest.empty());
}

/// Calls `use(offset with the padding, offset without, bytes)` for all values of so many planes.
void each_run(const PlaneArray& array, Index planes, const std::function<void(Index, Index, Index)>& use) {
    if (array.rows * array.row_bytes == array.plane_bytes) return use(0, 0, planes * array.plane_bytes);
    for (Index row = 0; row < planes * array.rows; ++row)
        use(row / array.rows * array.plane_bytes + row % array.rows * array.pitch_bytes,
            row * array.row_bytes, array.row_bytes);
}

}  // namespace

void copy_planes(const Device& device, Queue queue, const Layout& layout, const Bank& to, const Bank& from,
                 const Range& planes, bool state_only) {
    for (std::size_t n = 0; n < layout.arrays.size(); ++n) {
        const PlaneArray& array = layout.arrays[n];
        if (state_only && !array.is_state) continue;
        for (Range rest = layout.line.periodic() ? planes : planes & array.planes; !rest.empty();) {
            const Index count =
                std::min({rest.size(), to[n].unbroken_from(rest.begin), from[n].unbroken_from(rest.begin)});
            device.queue_copy(queue, to[n][rest.begin], from[n][rest.begin], count * array.plane_bytes);
            rest.begin += count;
        }
    }
}

Store::Store(const Device& device, const Layout& layout, const Schedule& schedule)
    : device_(device),
      home_device_(schedule.kind == Kind::plain
                       ? device
                       : Device(device.threads(), device.instructions()).shared_by(device.team())),
      layout_(layout),
      schedule_(schedule),
      size_(layout, schedule) {
    if (home_device_.gpu()) {
        home_ = allocate_bank(size_.planes, false);
        for (const Buffer<std::byte>& array : device_memory_) device.gpu()->clear(array.data(), array.size());
    } else {
        for (const PlaneArray& array : layout.arrays) {
            const Range planes = size_.planes_of(array);
            const Index lead = stagger(device, home_.size());
            home_.push_back(
                {.data = host_memory_.emplace_back(device, lead + planes.size() * array.plane_bytes).data() +
                         lead,
                 .capacity = planes.size(),
                 .shift = -planes.begin,
                 .stride = array.plane_bytes});
        }
    }
    for (int ring = 0; ring < size_.rings; ++ring)
        rings_.push_back(schedule.kind == Kind::plain ? home_ : allocate_bank(size_.planes, false));
    if (schedule.has_spare) spare_ = allocate_bank(size_.spare_planes, true);
    if (layout.is_shared()) halos_.emplace(home_device_, layout, layout.reach * schedule.height);
}

Store::~Store() {
    try {
        device_.synchronize();  // after a failure, copies may still be on their way
    } catch (const Error&) {    // NOLINT(bugprone-empty-catch): that failure is being reported
    }
}

Bank Store::allocate_bank(Index planes, bool state_only) {
    Bank bank;
    for (const PlaneArray& array : layout_.arrays) {
        const Range all = size_.planes_of(array);
        const Index slots = std::min(planes, all.size());
        const Index bytes = array.is_state || !state_only ? slots * array.plane_bytes : 0;
        const Index lead = stagger(device_, bank.size());
        bank.push_back({.data = device_memory_.emplace_back(device_, lead + bytes).data() + lead,
                        .capacity = slots,
                        .shift = -all.begin,
                        .stride = array.plane_bytes});
    }
    return bank;
}

std::byte* Store::staging(Index bytes) {
    if (bytes > staging_bytes_) {
        staging_.emplace(device_, bytes);
        staging_bytes_ = bytes;
    }
    return staging_->data();
}

void Store::write(std::size_t array, const Range& planes, const std::function<void(std::byte*)>& fill) {
    std::byte* const at_home = home_[array][planes.begin];
    if (!home_device_.gpu()) return fill(at_home);
    const Index bytes = planes.size() * home_[array].stride;
    std::byte* const staged = staging(bytes);
    std::memset(staged, 0, bytes);
    fill(staged);
    device_.copy(at_home, staged, bytes);
}

const std::byte* Store::read(std::size_t array, const Range& planes) {
    const std::byte* const at_home = home_[array][planes.begin];
    if (!home_device_.gpu()) return at_home;
    const Index bytes = planes.size() * home_[array].stride;
    std::byte* const staged = staging(bytes);
    device_.copy(staged, at_home, bytes);
    return staged;
}

void Store::complete() {
    if (halos_) halos_->exchange(home_, false);
    device_.synchronize();
}

void Store::keep(const io::Archive& archive) {
    constexpr Index piece_bytes = 16 << 20;
    int states = 0;
    for (std::size_t n = 0; n < layout_.arrays.size(); ++n) {
        const PlaneArray& array = layout_.arrays[n];
        if (!array.is_state) continue;
        const Index dense = array.rows * array.row_bytes;
        const io::Archive::Block block = archive.block(std::to_string(states++), array.planes.size() * dense);
        if ((array.planes & layout_.share).empty()) continue;
        in_pieces(array.planes & layout_.share, ceil_div(piece_bytes, array.plane_bytes),
                  [&](const Range& planes) {
                      std::vector<std::byte> packed(planes.size() * dense);
                      if (archive.is_saving()) {
                          const std::byte* const from = read(n, planes);
                          each_run(array, planes.size(), [&](Index padded, Index plain, Index bytes) {
                              std::memcpy(&packed[plain], from + padded, bytes);
                          });
                      }
                      block.keep((planes.begin - array.planes.begin) * dense, packed);
                      if (archive.is_saving()) return;
                      write(n, planes, [&](std::byte* to) {
                          each_run(array, planes.size(), [&](Index padded, Index plain, Index bytes) {
                              std::memcpy(to + padded, &packed[plain], bytes);
                          });
                      });
                  });
    }
    if (!archive.is_saving()) complete();
}

bool Store::is_locked() const {
    return std::ranges::all_of(host_memory_, &HostBuffer::is_locked);
}

void Store::advance(Rule& rule, Index level, Index steps) {
    if (schedule_.kind == Kind::plain && !halos_) {
        const Tile all = Sweep(layout_, schedule_, level, steps).tile(0);
        rule.advance(window_of({.span = all.span}), all.work);
    } else {
        for (Index done = 0; done < steps; done += schedule_.height) {
            const Sweep sweep(layout_, schedule_, level + done, std::min(schedule_.height, steps - done));
            if (halos_) {
                advance_beside_neighbours(rule, sweep);
                continue;
            }
            if (layout_.line.periodic()) fill_halo(sweep.planes());
            queue_sweep(rule, sweep);
        }
    }
    device_.synchronize();
    visits_.clear();
}

/// The edges go first, and are on their way while the rest is worked on. Tiles do not hide the exchange, but
/// their sweeps are long.
void Store::advance_beside_neighbours(Rule& rule, const Sweep& sweep) {
    if (schedule_.kind != Kind::plain) {
        queue_sweep(rule, sweep);
        device_.synchronize();
        return halos_->exchange(home_, true);
    }
    const Window window = window_of({.span = sweep.planes()});
    const std::vector<Trapezoid> parts = sweep.edges_first(layout_.reach * schedule_.height);
    const std::size_t edges = std::max<std::size_t>(parts.size() - 1, 1);
    for (const Trapezoid& edge : std::span(parts).first(edges)) rule.advance(window, edge);
    halos_->exchange(home_, true, [&] {
        if (edges < parts.size()) rule.advance(window, parts.back());
    });
}

void Store::fill_halo(const Range& planes) {
    device_.synchronize();
    layout_.line.each_period(planes, [&](const Range& nodes, Index shift) {
        if (shift == 0) return;
        Bank images = home_;
        for (Planes<std::byte>& array : images) array.shift += shift;
        copy_planes(home_device_, Queue::work, layout_, images, home_, nodes, false);
    });
}

/// Skewed tiles go on round their ring from sweep to sweep, so that one can begin before the last has ended.
Store::Visit Store::place(const Sweep& sweep, const Tile& tile, Index n) const {
    return {.sweep = sweeps_,
            .ring = static_cast<int>((tiles_ + n) % size_.rings),
            .shift = planes_swept_ - sweep.planes().begin,
            .span = tile.span};
}

Window Store::window_of(const Visit& visit) const {
    const auto turned = [&](Bank bank) {
        for (std::size_t n = 0; n < bank.size(); ++n) {
            if (bank[n].capacity == size_.planes_of(layout_.arrays[n]).size()) continue;  // it is there whole
            bank[n].shift = (visit.span.begin + visit.shift) % bank[n].capacity - visit.span.begin;
        }
        return bank;
    };
    Window window{.main = turned(rings_[visit.ring]), .spare = turned(spare_)};
    for (std::size_t n = 0; n < window.spare.size(); ++n) {
        if (!layout_.arrays[n].is_state) window.spare[n] = window.main[n];
    }
    return window;
}

/// Holds back the uploads until the slots of `load` are free, and the host has its planes from the sweep
/// before.
void Store::make_way(const Visit& visit, const Range& load) {
    const auto in_the_way = [&](const Visit& earlier) {
        const bool overrun = schedule_.kind == Kind::pyramid ||
                             load.end + visit.shift - size_.planes > earlier.span.begin + earlier.shift;
        return (earlier.ring == visit.ring && overrun) ||
               (earlier.sweep < visit.sweep && !(earlier.span & load).empty());
    };
    const auto last = std::find_if(visits_.rbegin(), visits_.rend(), in_the_way);
    if (last == visits_.rend()) return;
    device_.await(Queue::upload, last->done);
    visits_.erase(visits_.begin(), last.base());  // downloads end in order
}

void Store::queue_sweep(Rule& rule, const Sweep& sweep) {
    for (Index n = 0; n < sweep.tiles(); ++n) {
        const Tile tile = sweep.tile(n);
        Visit visit = place(sweep, tile, n);
        const Window window = window_of(visit);
        in_pieces(tile.load, size_.piece, [&](const Range& piece) {
            make_way(visit, piece);
            copy_planes(device_, Queue::upload, layout_, window.main, home_, piece, false);
        });
        if (schedule_.kind == Kind::pyramid && n + 1 < sweep.tiles()) {
            // The next pyramid stands on planes that this one is about to change, here and on the host.
            const Visit next = place(sweep, sweep.tile(n + 1), n + 1);
            make_way(next, {});
            copy_planes(device_, Queue::upload, layout_, window_of(next).main, window.main,
                        tile.span & next.span, false);
        }

        device_.await(Queue::work, device_.mark(Queue::upload));
        rule.advance(window, tile.work);

        device_.await(Queue::download, device_.mark(Queue::work));
        in_pieces(tile.store, size_.piece, [&](const Range& piece) {
            copy_planes(device_, Queue::download, layout_, home_, window.main, piece, true);
            visit.done = device_.mark(Queue::download);
            if (visit.done) visits_.push_back(visit);
            visit.span.begin = piece.end;
        });
    }
    ++sweeps_;
    tiles_ += sweep.tiles();
    planes_swept_ += sweep.planes().size();
}

}  // namespace undula::fdtd
