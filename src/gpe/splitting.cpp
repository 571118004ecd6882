#include "gpe/splitting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "undula/error.hpp"

namespace undula::gpe {
namespace {

/// A larger turn is made in pieces, since its shears would push the cloud out of the box.
constexpr double largest_piece = pi / 8;

/// Completes the first weights of a palindrome of `count`, so that they add up to 1.
std::vector<double> palindrome(std::vector<double> weights, std::size_t count) {
    const double rest = 1 - 2 * std::accumulate(weights.begin(), weights.end(), 0.0);
    const std::vector<double> mirrored(weights.rbegin(), weights.rend());
    const std::size_t middle = count - 2 * weights.size();
    weights.insert(weights.end(), middle, rest / static_cast<double>(middle));
    weights.insert(weights.end(), mirrored.begin(), mirrored.end());
    return weights;
}

// Strang's splitting, and Blanes and Moan's (2002) of orders 4 and 6.
std::vector<double> linear_weights(int order) {
    if (order == 2) return palindrome({}, 2);
    if (order == 4) return palindrome({0.0792036964311957, 0.353172906049774, -0.0420650803577195}, 7);
    return palindrome(
        {0.0502627644003922, 0.413514300428344, 0.0450798897943977, -0.188054853819569, 0.541960678450780},
        11);
}

std::vector<double> kick_weights(int order) {
    if (order == 2) return palindrome({}, 1);
    if (order == 4) return palindrome({0.209515106613362, -0.143851773179818}, 6);
    return palindrome({0.148816447901042, -0.132385865767784, 0.067307604692185, 0.432666402578175}, 10);
}

}  // namespace

int kicks_per_step(int order) {
    return static_cast<int>(kick_weights(order).size());
}

Splitting::Splitting(int rank, const Model& model, const Evolution& evolution, bool turns_round)
    : rank_(rank),
      pace_(1, -model.damping),
      // The predictor-corrector treats rotation in its kick.
      rotation_(model.rotates() && evolution.scheme == Scheme::splitting ? std::optional(model.rotation)
                                                                         : std::nullopt),
      // Shears and convolutions both meet the kick along x.
      alternates_(rank > 1 && (!rotation_ || turns_round) && !model.has_long_range()),
      linear_weights_(linear_weights(evolution.order)),
      kick_weights_(kick_weights(evolution.order)) {}

std::vector<AxisFlow> Splitting::drifts(const LinearFlow& flow) const {
    const std::complex<double> spread = pace_ * flow.duration;
    std::vector<AxisFlow> result;
    if (!rotation_) {
        for (int n = 0; n < rank_; ++n)
            result.push_back({.axis = from_x_ ? n : rank_ - 1 - n, .spread = spread});
        return result;
    }
    // A rotation is three shears, along x, y and x. With these spreads they make the free flow as well,
    // exactly.
    const double turn = std::abs(pace_ * flow.angle);
    if (!(turn <= max_turn)) {
        throw RunError(fmt::format("{}: the frame turns by {:g} radians within a step; shorten evolve.dt",
                                   rotation_->label(), flow.angle));
    }
    const double pieces = std::max(std::ceil(turn / largest_piece), 1.0);
    const std::complex<double> angle = pace_ * flow.angle / pieces;
    const AxisFlow x{
        .axis = 0, .spread = spread / pieces / (1.0 + std::cos(angle)), .shear = std::tan(angle / 2.0)};
    const AxisFlow y{.axis = 1, .spread = spread / pieces * std::cos(angle), .shear = -std::sin(angle)};
    for (int piece = 0; piece < pieces; ++piece) result.insert(result.end(), {x, y, x});
    const auto place = alternates_ ? (from_x_ ? result.end() : result.begin()) : result.end() - 1;
    if (rank_ == 3) result.insert(place, {.axis = 2, .spread = spread});
    return result;
}

void Splitting::add_linear(double start, double duration) {
    pending_.duration += duration;
    if (rotation_) pending_.angle += rotation_->integral(start, duration);
}

void Splitting::step(double start, double dt, std::deque<Pass>& queue) {
    double clock = start;  // it runs in the linear flows alone
    double trail = 0;
    for (std::size_t stage = 0; stage < kick_weights_.size(); ++stage) {
        add_linear(clock, linear_weights_[stage] * dt);
        clock += linear_weights_[stage] * dt;

        const std::vector<AxisFlow> flows = drifts(pending_);
        auto flow = flows.begin();
        if (alternates_ || rotation_) {
            if (queue.empty()) queue.push_back({.axis = flow->axis});
            queue.back().after = *flow++;
        }
        for (; flow != flows.end(); ++flow) queue.push_back({.axis = flow->axis, .before = *flow});
        const double lead = linear_weights_[stage] - trail;
        trail = kick_weights_[stage] - lead;
        queue.back().kick = {.time = clock, .duration = kick_weights_[stage] * dt, .lead = lead * dt};

        pending_ = {};
        from_x_ = alternates_ && !from_x_;
    }
    add_linear(clock, linear_weights_.back() * dt);
}

void Splitting::restart() {
    pending_ = {};
    from_x_ = false;
}

void Splitting::keep(const io::Archive& archive) {
    archive("duration", pending_.duration);
    archive("angle", pending_.angle);
    archive("from_x", from_x_);
}

std::vector<int> Splitting::kick_axes() const {
    return alternates_ ? std::vector{0, rank_ - 1} : std::vector{0};
}

}  // namespace undula::gpe
