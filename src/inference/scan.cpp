#include "inference/scan.hpp"

#include <algorithm>

#include "device/lanes.hpp"

namespace undula::inference {

Scan::Scan(Objective& objective, Index count, Index keep)
    : objective_(&objective),
      keep_(keep),
      stride_(padded_to_lanes(std::min(count, objective.batch()))),
      points_(objective.device(), stride_ * objective.dimensions()),
      chi2_(objective.device(), stride_),
      tallies_(objective.device(), 2),
      passed_(objective.device(), stride_ * (objective.dimensions() + 2)) {}

/// Batches grow with the scan, so that few of their points pass the bar.
Index Scan::room() const {
    return std::min(stride_, padded_to_lanes(std::max({8 * count_, 2 * keep_, Index{4096}})));
}

void Scan::add(const Box& box, Index count) {
    for_each(points_.device(), {1, 1, padded_to_lanes(count)},
             DrawFromBox{box, count_, points_.data(), stride_});
    sift(count);
}

void Scan::add(const Matrix& points) {
    std::vector<double> column(padded_to_lanes(points.rows()));
    for (Index d = 0; d < points.columns(); ++d) {
        for (Index n = 0; n < std::ssize(column); ++n) column[n] = points(std::min(n, points.rows() - 1), d);
        points_.write(d * stride_, column);
    }
    sift(points.rows());
}

void Scan::sift(Index count) {
    const Points points{points_.data(), count, stride_};
    const int dimensions = objective_->dimensions();
    objective_->chi2(points, chi2_.data());
    tallies_.write(0, std::array{0, 0});
    for_each(points_.device(), {1, 1, count},
             Sieve{points, dimensions, chi2_.data(), bar_, tallies_.data(), passed_.data()});

    const std::vector<int> tallies = tallies_.read();
    const std::vector<double> passed = passed_.read(0, Index{tallies[0]} * (dimensions + 2));
    for (auto entry = passed.begin(); entry != passed.end(); entry += dimensions + 2) {
        best_.push_back({.chi2 = entry[0], .number = count_ + static_cast<Index>(entry[1]), .point = {}});
        std::copy_n(entry + 2, dimensions, best_.back().point);
    }
    count_ += count;
    failures_ += tallies[1];
    if (std::ssize(best_) > keep_ + keep_ / 4) prune();
}

void Scan::prune() {
    std::ranges::sort(best_, {}, [](const Scored& scored) { return std::pair(scored.chi2, scored.number); });
    if (std::ssize(best_) < keep_) return;
    best_.resize(keep_);
    bar_ = best_.back().chi2;
}

std::vector<Scored> Scan::best() {
    prune();
    return best_;
}

}  // namespace undula::inference
