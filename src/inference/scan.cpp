#include "inference/scan.hpp"

#include <algorithm>

#include "device/lanes.hpp"

namespace undula::inference {
namespace {

/// Each row is a chi^2, a number that counts from `first`, and a point.
void append(std::vector<Scored>& list, const std::vector<double>& rows, int dimensions, Index first) {
    for (auto row = rows.begin(); rows.end() - row >= dimensions + 2; row += dimensions + 2) {
        list.push_back({.chi2 = row[0], .number = first + static_cast<Index>(row[1]), .point = {}});
        std::copy_n(row + 2, dimensions, list.back().point);
    }
}

void sort_and_cut(std::vector<Scored>& list, Index most) {
    std::ranges::sort(list, {}, [](const Scored& scored) { return std::pair(scored.chi2, scored.number); });
    if (std::ssize(list) > most) list.resize(most);
}

}  // namespace

/// As rows of numbers, without the dimensions that no point uses.
void Tally::keep(const io::Archive& archive) {
    int dimensions = 0;
    for (const Scored& scored : best) {
        for (int d = dimensions; d < max_dimensions; ++d)
            dimensions = scored.point[d] != 0 ? d + 1 : dimensions;
    }
    std::vector<double> rows;
    for (const Scored& scored : best) {
        rows.insert(rows.end(), {scored.chi2, static_cast<double>(scored.number)});
        rows.insert(rows.end(), scored.point, scored.point + dimensions);
    }
    archive.count("count", count);
    archive.count("failures", failures);
    archive.count("dimensions", dimensions, max_dimensions);
    archive("best", rows);
    for (std::size_t n = 1; n < rows.size(); n += dimensions + 2)
        archive.require("best", rows[n] >= 0 && rows[n] <= static_cast<double>(count));
    if (!archive.is_saving()) append(best, rows, dimensions, 0);
}

Scan::Scan(Objective& objective, Index count, Index keep, const Tally& earlier)
    : objective_(&objective),
      keep_(keep),
      stride_(padded_to_lanes(std::min(count, objective.batch()))),
      most_at_once_(objective.device().team().min(stride_) * objective.device().team().size()),
      points_(objective.device(), stride_ * objective.dimensions()),
      chi2_(objective.device(), stride_),
      tallies_(objective.device(), 2),
      passed_(objective.device(), stride_ * (objective.dimensions() + 2)),
      count_(earlier.count) {
    if (!team().is_first()) return;
    failures_ = earlier.failures;
    best_ = earlier.best;
}

/// Batches grow with the scan, so that few of their points pass the bar.
Index Scan::room() const {
    return std::min(most_at_once_, padded_to_lanes(std::max({8 * count_, 2 * keep_, Index{4096}})));
}

void Scan::add(const Box& box, Index count) {
    if (const Share own = team().share(count); own.count > 0) {
        for_each(points_.device(), {1, 1, padded_to_lanes(own.count)},
                 DrawFromBox{box, count_ + own.first, points_.data(), stride_});
        sift(own);
    }
    count_ += count;
}

void Scan::add(const Matrix& points) {
    if (const Share own = team().share(points.rows()); own.count > 0) {
        std::vector<double> column(padded_to_lanes(own.count));
        for (Index d = 0; d < points.columns(); ++d) {
            for (Index n = 0; n < std::ssize(column); ++n)
                column[n] = points(own.first + std::min(n, own.count - 1), d);
            points_.write(d * stride_, column);
        }
        sift(own);
    }
    count_ += points.rows();
}

void Scan::sift(const Share& own) {
    const Points points{points_.data(), own.count, stride_};
    const int dimensions = objective_->dimensions();
    objective_->chi2(points, chi2_.data());
    tallies_.write(0, std::array{0, 0});
    for_each(points_.device(), {1, 1, own.count},
             Sieve{points, dimensions, chi2_.data(), bar_, tallies_.data(), passed_.data()});

    const std::vector<int> tallies = tallies_.read();
    append(best_, passed_.read(0, Index{tallies[0]} * (dimensions + 2)), dimensions, count_ + own.first);
    failures_ += tallies[1];
    if (std::ssize(best_) > keep_ + keep_ / 4) prune();
}

void Scan::prune() {
    sort_and_cut(best_, keep_);
    if (std::ssize(best_) == keep_) bar_ = best_.back().chi2;
}

Tally Scan::tally() {
    prune();
    // If each rank has its share of the best below some bar, no point above it need travel.
    const Index share = ceil_div<Index>(keep_, team().size());
    const double bar = team().max(std::ssize(best_) < share ? HUGE_VAL : best_[share - 1].chi2);
    std::vector<Scored> all =
        team().gather(std::vector(best_.begin(), std::ranges::upper_bound(best_, bar, {}, &Scored::chi2)));
    sort_and_cut(all, keep_);
    return {.count = count_, .failures = team().sum(failures_), .best = team().broadcast(std::move(all))};
}

}  // namespace undula::inference
