#include "core/cadence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace undula {
namespace {

double sliver(double steps) {
    return std::max(1e-9, 4 * std::numeric_limits<double>::epsilon() * steps);
}

}  // namespace

Index steps_to_cover(double duration, double dt) {
    const double steps = duration / dt;
    return std::max<Index>(static_cast<Index>(std::ceil(steps - sliver(steps))), 0);
}

bool is_whole_steps(double duration, double dt) {
    const double steps = duration / dt;
    return std::abs(steps - std::round(steps)) <= sliver(steps);
}

Index Cadence::next_after(Index step) const {
    if (every_ <= dt_) return std::min(step + 1, last_);
    for (auto multiple = static_cast<Index>((start_ + static_cast<double>(step) * dt_) / every_);;
         ++multiple) {
        const double t =
            std::min(static_cast<double>(multiple) * every_ - start_, static_cast<double>(last_ + 1) * dt_);
        if (const Index due = steps_to_cover(t, dt_); due > step || due > last_) return std::min(due, last_);
    }
}

double Cadence::count() const {
    const double intervals = static_cast<double>(last_) * dt_ / std::max(every_, dt_);
    return std::max(std::ceil(intervals - 1e-9), 1.0) + 1;
}

}  // namespace undula
