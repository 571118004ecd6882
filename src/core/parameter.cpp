#include "core/parameter.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "undula/error.hpp"

namespace undula {

double Parameter::at(double t) const {
    const double value = formula_(std::array{t});
    if (!std::isfinite(value))
        throw RunError(fmt::format("{}: the value at t = {:g} is not finite", label_, t));
    return value;
}

double Parameter::integral(double start, double duration) const {
    if (!varies()) return at(start) * duration;
    // Gauss-Legendre with four nodes.
    constexpr std::array nodes = {0.3399810435848563, 0.8611363115940526};
    constexpr std::array weights = {0.6521451548625461, 0.3478548451374538};
    const double half = duration / 2;
    double sum = 0;
    for (std::size_t n = 0; n < nodes.size(); ++n) {
        sum += weights[n] * (at(start + half * (1 - nodes[n])) + at(start + half * (1 + nodes[n])));
    }
    return sum * half;
}

}  // namespace undula
