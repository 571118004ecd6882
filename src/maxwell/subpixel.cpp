#include "maxwell/subpixel.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "core/evaluator.hpp"
#include "core/host.hpp"

namespace undula::maxwell {
namespace {

using Offset = std::array<double, 3>;

constexpr int block = BlockEvaluator<>::block_size;
constexpr int samples = 4 * block;

/// A lattice rule in one orthant of the cell, and its mirror images. No two of its points share a coordinate,
/// so an edge along the axes is placed to 1/512 of a cell or better, and a symmetric structure stays so.
std::vector<Offset> sample_points(int rank) {
    constexpr std::array generator{1, 99, 45};
    const int count = samples >> rank;
    std::vector<Offset> points(samples);
    for (int n = 0; n < samples; ++n) {
        for (int a = 0; a < rank; ++a)
            points[n][a] =
                ((n >> a & 1) == 0 ? 1 : -1) * ((n >> rank) * generator[a] % count + 0.5) / (2 * count);
    }
    return points;
}

class Blender {
public:
    Blender(const Formula& formula, const Grid& grid, const std::array<Span, 3>& spans)
        : grid_(&grid),
          spans_(&spans),
          evaluator_(formula.expression(), (1U << grid.rank) - 1),
          points_(sample_points(grid.rank)) {}

    /// Whether each of some cells along the last axis is cut. A smooth formula's corners have about the mean
    /// that its centre has; an edge that cuts off one corner moves it by an eighth of the jump.
    std::array<bool, block> find_cuts(const Offset& first, std::span<const double> centres) {
        const int last = grid_->rank - 1;
        const auto count = static_cast<int>(centres.size());
        std::array<double, block> sums{};
        std::array<double, block> spreads{};
        for (int corner = 0; corner < 1 << last; ++corner) {
            const double* const values = evaluate(
                count + 1, [&](int n, int a) { return first[a] + (a == last ? n : corner >> a & 1) - 0.5; });
            for (int n = 0; n < count; ++n) {
                for (const double change : {values[n] - centres[n], values[n + 1] - centres[n]}) {
                    sums[n] += change;
                    spreads[n] = std::max(spreads[n], std::abs(change));
                }
            }
        }
        std::array<bool, block> is_cut{};
        for (int n = 0; n < count; ++n)
            is_cut[n] = std::abs(sums[n]) > (0.05 * spreads[n] + 1e-9 * std::abs(centres[n])) * (2 << last);
        return is_cut;
    }

    Blend blend(const Offset& centre) {
        std::array<double, samples> values{};
        for (int done = 0; done < samples; done += block)
            std::copy_n(evaluate(block, [&](int n, int a) { return centre[a] + points_[done + n][a]; }),
                        block, &values[done]);
        Blend result{.least = values[0]};
        for (const double value : values) {
            result.mean += value / samples;
            result.mean_inverse += 1 / (samples * value);
            result.mean_square += value * value / samples;
            result.least = std::min(result.least, value);
        }
        if (!std::isfinite(result.mean)) result.least = NAN;
        result.normal = normal_of(values, result.mean);
        return result;
    }

private:
    /// `place(n, a)` is in cells from the grid's first node.
    template <class Place>
    const double* evaluate(int count, const Place& place) {
        for (int a = 0; a < grid_->rank; ++a) {
            const auto [lower, upper, is_periodic] = (*spans_)[a];
            const double start = grid_->axes[a].lower;
            const double spacing = grid_->axes[a].spacing();
            double* const input = evaluator_.input(a);
            for (int n = 0; n < count; ++n) {
                const double x = start + spacing * place(n, a);
                input[n] = std::clamp(is_periodic && x < lower ? x + (upper - lower) : x, lower, upper);
            }
        }
        evaluator_.run(count, std::array<double, 5>{});
        return evaluator_.real();
    }

    /// From the first moments. A film through the centre has none, and is taken to lie along the axes.
    Offset normal_of(const std::array<double, samples>& values, double mean) const {
        Offset first{};
        Offset second{};
        for (int n = 0; n < samples; ++n) {
            for (int a = 0; a < 3; ++a) {  // a fixed count keeps the sums in registers
                first[a] += (values[n] - mean) * points_[n][a];
                second[a] += (values[n] - mean) * points_[n][a] * points_[n][a];
            }
        }
        const auto size = [](double moment) { return std::abs(moment); };
        const auto widest = std::ranges::max_element(second, {}, size) - second.begin();
        Offset normal{};
        if (size(std::ranges::max(first, {}, size)) <= 1e-6 * size(second[widest])) {
            normal[widest] = 1;
            return normal;
        }
        double sum = 0;
        for (int a = 0; a < grid_->rank; ++a)
            sum += normal[a] = std::pow(first[a] * grid_->axes[0].spacing() / grid_->axes[a].spacing(), 2);
        for (double& share : normal) share /= sum;
        return normal;
    }

    const Grid* grid_;
    const std::array<Span, 3>* spans_;
    BlockEvaluator<> evaluator_;
    std::vector<Offset> points_;
};

}  // namespace

void blend_edges(const Formula& formula, const Grid& grid, const std::array<Span, 3>& spans,
                 const fdtd::Box& box, std::span<double> values, int threads,
                 const std::function<double(double, const Blend&)>& choose) {
    const int last = grid.rank - 1;
    const Index length = box[fdtd::memory_axis(grid.rank, last)].size();
    const Index pieces = ceil_div<Index>(length, block - 1);
    threads = threads_for(8 * box.size(), threads);
    std::vector<std::optional<Blender>> blenders(threads);
    const auto blend_piece = [&](Index item, int worker) {
        const Index skipped = item % pieces * (block - 1);
        const Index offset = item / pieces * length + skipped;
        const std::span<double> centres =
            values.subspan(offset, std::min<Index>(block - 1, length - skipped));
        Offset centre{};
        for (int a = 0; a <= last; ++a)
            centre[a] = static_cast<double>(box.node_at(offset)[fdtd::memory_axis(grid.rank, a)]);
        Blender& blender =
            blenders[worker] ? *blenders[worker] : blenders[worker].emplace(formula, grid, spans);
        const auto is_cut = blender.find_cuts(centre, centres);
        for (std::size_t n = 0; n < centres.size(); ++n, ++centre[last]) {
            if (is_cut[n]) centres[n] = choose(centres[n], blender.blend(centre));
        }
    };
    // A cut cell costs as much as hundreds of others, and they lie close together.
    const Index items = box.size() / length * pieces;
    const Index shares = std::min<Index>(items, Index{32} * threads);
    parallel_for_when_free(threads, shares, [&](Index share, int worker) {
        for (Index item = items * share / shares; item < items * (share + 1) / shares; ++item)
            blend_piece(item, worker);
    });
}

}  // namespace undula::maxwell
