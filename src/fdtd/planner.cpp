#include "fdtd/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/cadence.hpp"
#include "core/text.hpp"
#include "device/host_buffer.hpp"
#include "undula/error.hpp"

namespace undula::fdtd {
namespace {

/// To queue a tile's copies and marks.
constexpr double tile_seconds = 2e-5;
/// For ranks to meet and begin an exchange.
constexpr double exchange_seconds = 5e-5;

class Search {
public:
    Search(const Layout& layout, const Request& request, const Room& room, Index steps)
        : layout_(&layout), request_(&request), room_(&room), steps_(steps) {}

    void try_plain(const Gear& gear) {
        // Without tiles, the height is that of a pass. Kernels with a spare bank are built for one depth.
        const auto depth =
            static_cast<int>(std::min<Index>(gear.depth, request_->height.value_or(gear.depth)));
        if (gear.needs_spare && (depth < gear.depth || steps_ < gear.least_steps)) return;
        const Index height = layout_->is_shared() ? steps_between_exchanges(gear, depth) : depth;
        if (gear.needs_spare && layout_->is_shared() && height < gear.least_steps) return;
        weigh(gear, {.height = height,
                     .width = layout_->own().size(),
                     .depth = depth,
                     .has_spare = gear.needs_spare});
    }

    void try_tiles(const Gear& gear, Kind kind, int slack) {
        Schedule schedule{.kind = kind, .depth = gear.depth, .has_spare = gear.needs_spare, .slack = slack};
        for (const Index height : heights(gear)) {
            if (height < gear.least_steps) continue;
            schedule.height = height;
            if (request_->width) {
                schedule.width = std::min(*request_->width, layout_->own().size());
                weigh(gear, schedule);
                continue;
            }
            // Narrower tiles cost more passes, but the first arrives sooner.
            for (schedule.width = widest(schedule); schedule.width > 0;
                 schedule.width = schedule.width * 3 / 4) {
                if (schedule.width > gear.planes_at_once)
                    schedule.width -= schedule.width % gear.planes_at_once;
                weigh(gear, schedule);
            }
        }
    }

    const std::optional<Plan>& fastest() const { return fastest_; }
    const Plan& smallest() const { return *smallest_; }

private:
    bool has_halos() const { return layout_->is_open(0) || layout_->is_open(1); }
    double limit() const { return std::min(room_->window_bytes, request_->memory.value_or(INFINITY)); }

    /// Deeper halos save exchanges, and repeat more work. The edges that go first must leave a rest to hide
    /// them.
    Index steps_between_exchanges(const Gear& gear, Index depth) const {
        const double balance = std::sqrt(exchange_seconds / (layout_->reach * gear.plane_seconds));
        const Index unit = gear.needs_spare ? 2 * depth : depth;
        const Index wanted =
            request_->height.value_or(ceil_div(static_cast<Index>(std::min(balance, 1e6)) + 1, unit) * unit);
        const Index tallest = std::clamp<Index>(layout_->own().size() / 4 / layout_->reach, 1, steps_);
        return std::min(wanted, tallest < unit ? tallest : tallest / unit * unit);
    }

    /// The host's halo is held to the cap too, so that the host never needs more than the grid and a window.
    double bytes(const Schedule& schedule) const {
        const WindowSize size(*layout_, schedule);
        const double window = size.bytes(*layout_) + room_->other_bytes;
        return room_->is_host ? window + size.halo_bytes(*layout_)
                              : std::max(window, size.halo_bytes(*layout_));
    }

    /// Passes go to the spare bank and back, so pairs of them come cheapest. A halo is at most as large as
    /// the grid.
    std::vector<Index> heights(const Gear& gear) const {
        const Index tallest =
            has_halos() ? std::clamp<Index>(layout_->own().size() / 2 / layout_->reach, 1, steps_) : steps_;
        if (request_->height) return {std::min(*request_->height, tallest)};
        const Index unit = gear.needs_spare ? 2 * gear.depth : 1;
        std::vector<Index> heights;
        for (Index n = 1; n * unit < tallest; n += 1 + n / 16) heights.push_back(n * unit);
        heights.push_back(tallest);
        return heights;
    }

    /// The width that fills the memory, but at least 1, and at most a quarter of the grid.
    Index widest(Schedule schedule) const {
        Range widths{1, ceil_div<Index>(layout_->own().size(), 4) + 1};
        while (widths.size() > 1) {
            schedule.width = widths.begin + widths.size() / 2;
            (bytes(schedule) <= limit() ? widths.begin : widths.end) = schedule.width;
        }
        return widths.begin;
    }

    double work_in_sweep(const Gear& gear, const Schedule& schedule, const Sweep& sweep) const {
        // Work is repeated where two pyramids meet, and in the halos.
        Index seams = schedule.kind == Kind::pyramid ? sweep.tiles() - 1 : 0;
        if (has_halos()) ++seams;
        const auto height = static_cast<double>(schedule.height);
        const double planes = static_cast<double>(layout_->own().size()) +
                              static_cast<double>(seams) * layout_->reach * (height - 1);
        const double occupancy =
            static_cast<double>(schedule.width) /
            static_cast<double>(ceil_div(schedule.width, gear.planes_at_once) * gear.planes_at_once);
        const double passes = static_cast<double>(sweep.tiles()) * std::ceil(height / gear.depth);
        return height * planes * gear.plane_seconds / occupancy + passes * gear.pass_seconds;
    }

    /// The time that an average plane takes to arrive, or its state to leave.
    double plane_copy(bool state_only) const {
        double bytes = 0;
        for (const PlaneArray& array : layout_->arrays) {
            if (array.is_state || !state_only)
                bytes += static_cast<double>((array.planes & layout_->share).size()) *
                         static_cast<double>(array.plane_bytes);
        }
        return bytes / static_cast<double>(layout_->own().size()) / room_->link;
    }

    double seconds(const Gear& gear, const Schedule& schedule) const {
        const auto steps = static_cast<double>(steps_);
        if (schedule.kind == Kind::plain)
            return steps * (static_cast<double>(layout_->own().size()) * gear.plane_seconds +
                            gear.pass_seconds / gear.depth);

        const Sweep sweep(*layout_, schedule, 0, schedule.height);
        const auto sweeps = static_cast<double>(ceil_div(steps_, schedule.height));
        const double work =
            steps / static_cast<double>(schedule.height) * work_in_sweep(gear, schedule, sweep);
        const double there_and_back = plane_copy(false) + plane_copy(true);
        const double copies = sweeps * (static_cast<double>(sweep.planes().size()) *
                                            (schedule.slack == 2 ? plane_copy(false) : there_and_back) +
                                        static_cast<double>(sweep.tiles()) * tile_seconds);
        // Nothing hides the first tile's arrival or the last one's return. The share of the smaller time
        // stands for jitter, and keeps the choice off the edge where copies begin to show.
        const double ends = (has_halos() ? sweeps : 1) * static_cast<double>(schedule.width) * there_and_back;
        const double total = schedule.slack == 0
                                 ? work + copies
                                 : std::max(work, copies) + 0.05 * std::min(work, copies) + ends;
        // A run reports and stops only between sweeps, so each doubling of a long one has to gain 1 %.
        return total * (1 + 0.01 * std::log2(1 + total / sweeps));
    }

    void weigh(const Gear& gear, const Schedule& schedule) {
        const Plan plan{.schedule = schedule, .window_bytes = bytes(schedule), .batch = steps_};
        if (!smallest_ || plan.window_bytes < smallest_->window_bytes) smallest_ = plan;
        const bool in_place = room_->is_host && schedule.kind == Kind::plain;
        if (plan.window_bytes > (in_place ? request_->memory.value_or(INFINITY) : limit())) return;
        // Tiles take the host's memory and the time to lock it, which a small gain over a plain schedule does
        // not repay.
        const double margin =
            fastest_ && fastest_->schedule.kind == Kind::plain && schedule.kind != Kind::plain ? 1.5 : 1;
        const double time = seconds(gear, schedule);
        if (fastest_ && margin * time >= fastest_seconds_) return;
        fastest_ = plan;
        fastest_seconds_ = time;
    }

    const Layout* layout_;
    const Request* request_;
    const Room* room_;
    Index steps_;
    std::optional<Plan> fastest_;
    double fastest_seconds_ = 0;
    std::optional<Plan> smallest_;
};

[[noreturn]] void refuse(const Request& request, const Plan& smallest) {
    const Schedule& schedule = smallest.schedule;
    const std::string needy =
        schedule.kind == Kind::plain
            ? "the plain schedule, which holds the whole grid,"
            : fmt::format("a {} tile of width {} and height {}", kind_names[static_cast<int>(schedule.kind)],
                          schedule.width, schedule.height);
    const bool constrained = request.kind || request.width || request.height;
    throw InputError(fmt::format("{}: found {}, but {} needs {} ({:.0f} bytes) of memory; raise it{}",
                                 request.label, describe_bytes(*request.memory), needy,
                                 describe_bytes(smallest.window_bytes), smallest.window_bytes,
                                 constrained ? ", or leave out the schedule's other keys" : ""));
}

}  // namespace

Room::Room(const Device& device, const Layout& layout, const Request& request) {
    if (device.gpu()) {
        constexpr double reserve = 256 << 20;  // for kernels' code and the driver's rounding
        window_bytes = available_bytes(device) - reserve;
        // A link's speed depends on the host, and on who else is using it. Small grids do not repay measuring
        // it.
        constexpr Index trial = 64 << 20;
        const double room = std::min(window_bytes, request.memory.value_or(INFINITY));
        const bool matters = room > 2 * trial && room < 3 * layout.bytes();
        link = matters ? 0.97 * measure_link(device, trial) : 25e9;
    } else {
        window_bytes = std::max(available_bytes(device) - layout.bytes(), 0.0);
        link = 3e9 * std::sqrt(device.threads());
        is_host = true;
    }
}

Index Plan::burst(Index steps, double seconds) const {
    const bool is_plain = schedule.kind == fdtd::Kind::plain;
    const Index unit = is_plain ? std::max<Index>(2 * schedule.depth, schedule.height) : schedule.height;
    const double rate = steps == 0 ? 0 : static_cast<double>(steps) / seconds;
    const auto wanted = static_cast<Index>(std::min((is_plain ? 0.25 : 2) * rate, max_steps));
    return std::min(std::max<Index>(wanted / unit, 1) * unit, batch);
}

Plan plan_schedule(const Layout& layout, std::span<const Gear> gears, const Request& request,
                   const Room& room, Index steps) {
    Search search(layout, request, room, steps);
    const bool asks_for_tiles = request.kind ? request.kind != Kind::plain : request.width || request.height;
    if (!asks_for_tiles) {
        for (const Gear& gear : gears) search.try_plain(gear);
    }
    const bool plain_is_best = search.fastest() && room.is_host;
    for (const Kind kind : {Kind::skewed, Kind::pyramid}) {
        if (plain_is_best || request.kind.value_or(kind) != kind) continue;
        for (const Gear& gear : gears) {
            for (int slack = 0; slack <= (room.is_host ? 0 : 2); ++slack) search.try_tiles(gear, kind, slack);
        }
    }
    if (search.fastest()) return *search.fastest();
    if (search.smallest().window_bytes > request.memory.value_or(INFINITY))
        refuse(request, search.smallest());
    return search.smallest();
}

}  // namespace undula::fdtd
