#include "fdtd/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/host.hpp"
#include "core/text.hpp"
#include "undula/error.hpp"

namespace undula::fdtd {
namespace {

/// To queue a tile's copies and marks.
constexpr double tile_seconds = 2e-5;

class Search {
public:
    Search(const Layout& layout, const Request& request, const Room& room, Index steps)
        : layout_(&layout), request_(&request), room_(&room), steps_(steps) {}

    void try_plain(const Gear& gear) {
        // Without tiles, the height is that of a pass. Kernels with a spare bank are built for one depth.
        const auto depth = static_cast<int>(std::min<Index>(gear.depth, request_->height.value_or(gear.depth)));
        if (gear.needs_spare && depth < gear.depth) return;
        weigh(gear, {.height = depth, .width = layout_->line.nodes, .depth = depth, .has_spare = gear.needs_spare});
    }

    void try_tiles(const Gear& gear, Kind kind, int slack) {
        Schedule schedule{.kind = kind, .depth = gear.depth, .has_spare = gear.needs_spare, .slack = slack};
        for (const Index height : heights(gear)) {
            schedule.height = height;
            if (request_->width) {
                schedule.width = *request_->width;
                weigh(gear, schedule);
                continue;
            }
            // Narrower tiles cost more passes, but the first arrives sooner.
            for (schedule.width = widest(schedule); schedule.width > 0; schedule.width = schedule.width * 3 / 4) {
                if (schedule.width > gear.wave) schedule.width -= schedule.width % gear.wave;
                weigh(gear, schedule);
            }
        }
    }

    const std::optional<Plan>& fastest() const { return fastest_; }
    const Plan& smallest() const { return *smallest_; }

private:
    double limit() const { return std::min(room_->window_bytes, request_->memory.value_or(INFINITY)); }

    double bytes(const Schedule& schedule) const {
        return WindowSize(*layout_, schedule).bytes(*layout_) + room_->other_bytes;
    }

    /// Passes go to the spare bank and back, so pairs of them come cheapest.
    std::vector<Index> heights(const Gear& gear) const {
        if (request_->height) return {std::min(*request_->height, steps_)};
        const Index unit = gear.needs_spare ? 2 * gear.depth : 1;
        std::vector<Index> heights;
        for (Index n = 1; n * unit < steps_; n += 1 + n / 16) heights.push_back(n * unit);
        heights.push_back(steps_);
        return heights;
    }

    /// The width that fills the memory, but at least 1, and at most a quarter of the grid.
    Index widest(Schedule schedule) const {
        Range widths{1, ceil_div<Index>(layout_->line.nodes, 4) + 1};
        while (widths.size() > 1) {
            schedule.width = widths.begin + widths.size() / 2;
            (bytes(schedule) <= limit() ? widths.begin : widths.end) = schedule.width;
        }
        return widths.begin;
    }

    double seconds(const Gear& gear, const Schedule& schedule) const {
        const auto planes = static_cast<double>(layout_->line.nodes);
        const auto steps = static_cast<double>(steps_);
        if (schedule.kind == Kind::plain)
            return steps * (planes * gear.plane_seconds + gear.pass_seconds / gear.depth);

        const Sweep sweep(*layout_, schedule, 0, schedule.height);
        const auto tiles = static_cast<double>(sweep.tiles());
        const auto height = static_cast<double>(schedule.height);
        const double width = std::min(static_cast<double>(schedule.width), planes);
        const double sweeps = std::ceil(steps / height);
        const bool periodic = layout_->line.periodic();
        const double pyramids = schedule.kind == Kind::pyramid ? tiles - (periodic ? 0 : 1) : (periodic ? 1 : 0);
        const double repeated = pyramids * layout_->reach * (height - 1);
        const double idle = std::ceil((width + repeated / tiles) / static_cast<double>(gear.wave)) * static_cast<double>(gear.wave) / (width + repeated / tiles);
        const double work = steps * (planes + repeated) * idle * gear.plane_seconds +
                            sweeps * std::ceil(height / gear.depth) * tiles * gear.pass_seconds;

        double up = 0;
        double down = 0;
        for (const PlaneArray& array : layout_->arrays) {
            const double share = static_cast<double>(array.planes.size()) / planes;
            const double tile = share * width * static_cast<double>(array.plane_bytes) / room_->link;
            up += tile;
            if (array.is_state) down += tile;
        }
        if (schedule.slack == 0) return work + sweeps * tiles * (up + down + tile_seconds);
        // Nothing hides the first tile's arrival or the last one's return. The share of the smaller time
        // stands for jitter, and keeps the choice off the edge where copies begin to show.
        const double link = sweeps * (static_cast<double>(sweep.planes().size()) / width * (up + (schedule.slack == 1 ? down : 0)) + tiles * tile_seconds);
        return std::max(work, link) + 0.05 * std::min(work, link) + (periodic ? sweeps : 1) * (up + down);
    }

    void weigh(const Gear& gear, const Schedule& schedule) {
        const Plan plan{.schedule = schedule,
                        .window_bytes = bytes(schedule),
                        .step_seconds = seconds(gear, schedule) / static_cast<double>(steps_)};
        if (!smallest_ || plan.window_bytes < smallest_->window_bytes) smallest_ = plan;
        const bool in_place = room_->is_host && schedule.kind == Kind::plain;
        if (plan.window_bytes > (in_place ? request_->memory.value_or(INFINITY) : limit())) return;
        // Tiles take the host's memory and the time to lock it, which a small gain over a plain schedule does not repay.
        const double margin = fastest_ && fastest_->schedule.kind == Kind::plain && schedule.kind != Kind::plain ? 1.5 : 1;
        if (!fastest_ || margin * plan.step_seconds < fastest_->step_seconds) fastest_ = plan;
    }

    const Layout* layout_;
    const Request* request_;
    const Room* room_;
    Index steps_;
    std::optional<Plan> fastest_;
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
    throw InputError(fmt::format("{}: found {}, but {} needs {} ({:.0f} bytes) of memory; raise it{}", request.label,
                                 describe_bytes(*request.memory), needy, describe_bytes(smallest.window_bytes),
                                 smallest.window_bytes, constrained ? ", or leave out the schedule's other keys" : ""));
}

}  // namespace

Room::Room(const Device& device, const Layout& layout) {
    const double host = available_host_bytes();
    host_holds_grid = layout.bytes() <= host;
    if (gpu::Context* const gpu = device.gpu()) {
        constexpr double reserve = 256 << 20;  // for kernels' code and the driver's rounding
        window_bytes = gpu->available_bytes() - reserve;
        // Links and memories have kept pace from one generation to the next, and only their ratio matters.
        link = std::clamp(gpu->card().bandwidth / 64, 12e9, 45e9);
    } else {
        window_bytes = std::max(host - layout.bytes(), 0.0);
        link = 3e9 * std::sqrt(device.threads());
        is_host = true;
    }
}

Plan plan_schedule(const Layout& layout, std::span<const Gear> gears, const Request& request,
                   const Room& room, Index steps) {
    Search search(layout, request, room, steps);
    const bool asks_for_tiles = request.kind ? request.kind != Kind::plain : request.width || request.height;
    if (!asks_for_tiles) {
        for (const Gear& gear : gears) search.try_plain(gear);
    }
    const bool plain_is_best = search.fastest() && (room.is_host || !room.host_holds_grid);
    for (const Kind kind : {Kind::skewed, Kind::pyramid}) {
        if (plain_is_best || request.kind.value_or(kind) != kind) continue;
        for (const Gear& gear : gears) {
            for (int slack = 0; slack <= (room.is_host ? 0 : 2); ++slack) search.try_tiles(gear, kind, slack);
        }
    }
    if (search.fastest()) return *search.fastest();
    if (search.smallest().window_bytes > request.memory.value_or(INFINITY)) refuse(request, search.smallest());
    return search.smallest();
}

}  // namespace undula::fdtd
