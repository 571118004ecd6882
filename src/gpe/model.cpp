#include "gpe/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "undula/error.hpp"

namespace undula::gpe {

std::array<double, 3> Dipolar::direction(double t) const {
    const std::array n{axis[0].at(t), axis[1].at(t), axis[2].at(t)};
    const double length = std::hypot(n[0], n[1], n[2]);
    if (length == 0) throw RunError(fmt::format("model.dipolar.axis has no direction at t = {:g}", t));
    return {n[0] / length, n[1] / length, n[2] / length};
}

double cut_radius(const Grid& grid) {
    return std::min({grid.axes[0].period(), grid.axes[1].period(), grid.axes[2].period()}) / 2;
}

Grid offsets(const Grid& grid) {
    Grid result = grid;
    for (int a = 0; a < grid.rank; ++a) {
        const Axis& axis = grid.axes[a];
        result.axes.at(a) = {.points = 2 * axis.points, .lower = -axis.period(), .upper = axis.period()};
    }
    return result;
}

bool Model::depends_on_time() const {
    const auto any_varies = [](const auto& parameters) {
        return std::ranges::any_of(parameters, &Parameter::varies);
    };
    return any_varies(trap) || (potential && potential->moves()) || contact.varies() || lhy.varies() ||
           rotation.varies() || (dipolar && (dipolar->strength.varies() || any_varies(dipolar->axis))) ||
           (nonlocal && nonlocal->strength.varies());
}

}  // namespace undula::gpe
