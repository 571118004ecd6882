#include "spectrum/resampler.hpp"

#include <algorithm>
#include <cmath>

namespace undula::spectrum {
namespace {

constexpr Index more_nodes = 2;  // on each side, besides the ends of the step
constexpr Index max_passed = 4;
constexpr Index margin = more_nodes * max_passed + 2;
constexpr Index block = 1 << 10;

}  // namespace

Resampler::Resampler(const Stamps& stamps, const Spool& values, Index width)
    : stamps_(stamps), values_(&values), width_(width), result_(width) {
    load(0);
}

void Resampler::load(Index first) {
    loaded_ = first;
    times_.resize(std::min(block, stamps_.count - first));
    rows_.resize(times_.size() * width_);
    stamps_.spool->read(stamps_.first + first, std::ssize(times_), times_.data());
    values_->read((stamps_.first + first) * width_, std::ssize(rows_), rows_.data());
}

void Resampler::choose_nodes() {
    const double least_distance = 0.3 * (time(row_ + 1) - time(row_));
    nodes_ = {row_, row_ + 1};
    for (const Index way : {-1, 1}) {
        Index node = way < 0 ? row_ : row_ + 1;
        for (Index found = 0, next = node + way; found < more_nodes && next >= 0 && next < stamps_.count;
             next += way) {
            if (std::abs(time(next) - time(node)) >= least_distance) {
                nodes_.push_back(node = next);
                ++found;
            } else if (std::abs(next - node) == max_passed) {
                break;
            }
        }
    }
}

std::span<const double> Resampler::at(double t) {
    for (; row_ + 2 < stamps_.count && time(row_ + 1) <= t; nodes_.clear()) {
        ++row_;
        if (row_ + margin >= loaded_ + block) load(row_ - margin);
    }
    if (time(row_ + 1) == time(row_)) return std::span(rows_).subspan((row_ + 1 - loaded_) * width_, width_);
    if (nodes_.empty()) choose_nodes();
    std::ranges::fill(result_, 0);
    for (const Index node : nodes_) {
        double weight = 1;
        for (const Index other : nodes_)
            weight *= other == node ? 1 : (t - time(other)) / (time(node) - time(other));
        for (Index n = 0; n < width_; ++n) result_[n] += weight * rows_[(node - loaded_) * width_ + n];
    }
    return result_;
}

}  // namespace undula::spectrum
