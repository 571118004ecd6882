#include "fdtd/cache_tiles.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/host.hpp"
#include "device/simd.hpp"

namespace undula::fdtd {
namespace {

/// An axis in stretches, as they are in the first step: the shrinking ones, and then the growing ones.
using Cuts = std::array<std::vector<Slant>, 2>;

/// `wraps` if the ends of `range` meet, and so make a cut themselves.
Cuts cut(const Range& range, Index pieces, Index reach, Index gap, bool wraps) {
    if (pieces == 1 && !wraps) return {{{Slant{.base = {-far, far}}}, {}}};
    Cuts cuts;
    const auto place = [&](Index n) { return range.begin + range.size() * n / pieces; };
    for (Index n = 0; n < pieces; ++n) {
        const bool open_below = n == 0 && !wraps;
        const bool open_above = n == pieces - 1 && !wraps;
        cuts[0].push_back({.base = {open_below ? -far : place(n), open_above ? far : place(n + 1) - gap},
                           .begin_slope = reach,
                           .end_slope = -reach});
        if (!open_below)
            cuts[1].push_back(
                {.base = {place(n) - gap, place(n)}, .begin_slope = -reach, .end_slope = reach});
    }
    return cuts;
}

/// Some of a trapezoid's steps, which each piece takes in one go.
class Round {
public:
    Round(const CacheTiling& tiling, const Trapezoid& work, Index done, int threads, const MakeMove& step)
        : tiling_(&tiling), work_(&work), step_(&step), done_(done) {
        const Line& across = tiling.lines[tiling.across];
        wraps_ = tiling.lines[0].periodic() && work.domain.begin_slope == 0;
        steps_ = std::min<Index>(tiling.depth, work.steps - done);
        if (wraps_) steps_ = std::min(steps_, 1 + (tiling.lines[0].nodes - gap()) / (2 * tiling.reach));
        if (across.periodic() && across.nodes > 1)
            steps_ = std::min(steps_, 1 + (across.nodes - gap()) / (2 * tiling.reach));
        // A small grid gives up depth, for which it has little need, until it has a piece for each thread.
        const auto useful = [&] {
            return threads_for(planes().size() * tiling.lines[1].nodes * tiling.lines[2].nodes * steps_ / 16,
                               threads);
        };
        while (steps_ > 1 && most_pieces(planes().size()) * most_pieces(across.nodes) < useful()) --steps_;
        threads_ = useful();
    }

    Index steps() const { return steps_; }

    void run() const {
        const Line& across = tiling_->lines[tiling_->across];
        const Index most_slabs = most_pieces(planes().size());

        // The pieces fit the cache, and their number suits the threads.
        Index strips =
            std::max(ceil_div(across.nodes, tiling_->width), ceil_div<Index>(threads_, most_slabs));
        if (strips > threads_) strips -= strips % threads_;
        strips = std::min(strips, most_pieces(across.nodes));
        const Index slabs = std::min(most_slabs, threads_ / std::gcd<Index>(strips, threads_));

        const Cuts along_x = cut(planes(), slabs, tiling_->reach, gap(), wraps_);
        const Cuts along_other =
            cut(across.all(), strips, tiling_->reach, gap(), across.periodic() && strips > 1);
        for (const std::vector<Slant>& xs : along_x) {
            for (const std::vector<Slant>& others : along_other) {
                parallel_for_when_free(threads_, std::ssize(xs) * std::ssize(others),
                                       [&](Index n, int worker) {
                                           climb(xs[n / others.size()], others[n % others.size()], worker);
                                       });
            }
        }
    }

private:
    Index gap() const { return tiling_->is_staggered ? 1 : 0; }

    Range planes() const {
        const Range first = work_->planes(done_ + 1);
        const Range last = work_->planes(done_ + steps_);
        return first.size() > last.size() ? first : last;
    }

    /// Pieces must be wide enough not to vanish.
    Index most_pieces(Index nodes) const {
        return std::max<Index>(nodes / std::max<Index>(2 * tiling_->reach * (steps_ - 1) + gap(), 1), 1);
    }

    Box box_of(const Slant& x, const Slant& other, Index s, bool is_leading) const {
        const auto& lines = tiling_->lines;
        const auto range_of = [&](const Slant& slant) {
            return is_leading ? slant.leading(s) : slant.after(s);
        };
        const Range planes = is_leading ? work_->leading_planes(done_ + s + 1) : work_->planes(done_ + s + 1);
        Box box{{wraps_ ? range_of(x) : range_of(x) & planes, lines[1].all(), lines[2].all()}};
        Range& across = box[tiling_->across];
        const bool may_wrap = lines[tiling_->across].periodic() && other.begin_slope != 0;
        across = may_wrap ? range_of(other) : range_of(other) & across;
        return box;
    }

    void step(Move move) const {
        const int across = tiling_->across;
        const Box box = move.box;
        tiling_->lines[0].each_period(box[0], [&](const Range& planes, Index shift) {
            move.box[0] = planes;
            move.shift = shift;
            tiling_->lines[across].each_period(box[across], [&](const Range& nodes, Index) {
                move.box[across] = nodes;
                (*step_)(move);
            });
        });
    }

    void climb(const Slant& x, const Slant& other, int worker) const {
        const FlushToZero flush;
        const Index reach = tiling_->reach;
        const auto each_move = [&](const auto& use) {
            for (Index s = 0; s < steps_; ++s) {
                for (Index half = gap(); half >= 0; --half)
                    use(s, Move{.level = work_->level + done_ + s,
                                .is_leading = half == 1,
                                .box = box_of(x, other, s, half == 1),
                                .worker = worker});
            }
        };
        Range fronts{far, -far};
        each_move([&](Index s, const Move& move) {
            if (const Range planes = move.box[0] + s * reach; !planes.empty())
                fronts = {std::min(fronts.begin, planes.begin), std::max(fronts.end, planes.end)};
        });
        for (Index front = fronts.begin; front < fronts.end; front += tiling_->thickness) {
            each_move([&](Index s, Move move) {
                move.box[0] = move.box[0] & (Range{front, front + tiling_->thickness} + -s * reach);
                if (move.box.size() > 0) step(move);
            });
        }
    }

    const CacheTiling* tiling_;
    const Trapezoid* work_;
    const MakeMove* step_;
    Index done_;
    Index steps_;
    int threads_;
    bool wraps_;  ///< Whether the whole of a periodic x axis is at hand, with no halo.
};

}  // namespace

CacheTiling CacheTiling::suiting(const std::array<Line, 3>& lines, int reach, Index node_bytes) {
    // What a core can keep near it, of its first cache and of the later ones. Larger pieces than this gain
    // little on any processor that was tried, and lose much on some.
    constexpr Index first_cache = 24 << 10;
    constexpr Index second_cache = 1400 << 10;

    CacheTiling tiling{.lines = lines, .reach = reach, .across = lines[1].nodes > 1 ? 1 : 2};
    const Index across = lines[tiling.across].nodes;
    const Index plane_bytes = lines[1].nodes * lines[2].nodes * node_bytes;
    const Index slice_bytes = plane_bytes / across;
    tiling.thickness = std::max<Index>(first_cache / plane_bytes, 1);
    if (across == 1) {
        tiling.depth = 64;
        return tiling;
    }
    // The deepest front that fits the cache at the least width that it needs.
    const auto width_at = [&](int depth) { return second_cache / ((depth * reach + 1) * slice_bytes); };
    tiling.depth = 2;
    while (tiling.depth < 16 &&
           width_at(tiling.depth + 1) >= std::min<Index>(across, 2 * reach * (tiling.depth + 1)))
        ++tiling.depth;
    tiling.width = std::max<Index>(width_at(tiling.depth), 2 * reach * tiling.depth);
    return tiling;
}

void advance_in_cache(const CacheTiling& tiling, const Trapezoid& work, int threads, const MakeMove& step) {
    for (Index done = 0; done < work.steps;) {
        const Round round(tiling, work, done, threads, step);
        round.run();
        done += round.steps();
    }
}

}  // namespace undula::fdtd
