#include "core/parameter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "undula/error.hpp"

namespace undula {

Parameter::Parameter(std::function<double(double)> rule, std::initializer_list<Parameter> sources) {
    const auto* const varying = std::ranges::find_if(sources, &Parameter::varies);
    if (varying == sources.end()) {
        formula_ = rule(0);
        label_ = sources.begin()->label_;
    } else {
        rule_ = std::move(rule);
        label_ = varying->label_;
    }
}

Parameter operator*(double factor, const Parameter& parameter) {
    return {[=](double t) { return factor * parameter.at(t); }, {parameter}};
}

double Parameter::at(double t) const {
    const double value = rule_ ? rule_(t) : formula_(std::array{t});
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
