#include "quadrature/cubature.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/rounding.hpp"
#include "core/text.hpp"
#include "device/placement.hpp"
#include "quadrature/adaptive.hpp"
#include "quadrature/lattice_sum.hpp"
#include "quadrature/survey.hpp"
#include "undula/error.hpp"

namespace undula::quadrature {
namespace {

constexpr auto max_allowed = static_cast<double>(evaluation_limit);

void check_limits(const std::string& name, const Limits& limits, Rule rule) {
    const auto fail = [&](const char* problem) {
        throw InputError(fmt::format("the limits of {} {}", abridged(name), problem));
    };
    for (const double limit : {limits.lower, limits.upper}) {
        if (std::isnan(limit)) fail("must be numbers");
        if (std::isinf(limit) && rule != Rule::adaptive)
            fail("are infinite, which only the adaptive rule takes");
        if (std::isfinite(limit) && std::abs(limit) > 1e100) fail("must be within 1e100 of 0, or infinite");
    }
}

void check_intervals(const IntegrateOptions& options, std::size_t dimensions) {
    const auto fail = [&](const std::string& problem) {
        throw InputError(fmt::format("intervals is {}, but {}", options.intervals, problem));
    };
    const std::string& name = rule_names()[static_cast<int>(options.rule)];
    if (options.intervals < 0) fail("it must be positive");
    if (options.rule == Rule::adaptive)
        fail("the adaptive rule has no grid; leave it out, or choose a rule such as simpson");
    if (options.intervals % period_of(options.rule) != 0)
        fail(fmt::format("the rule {} needs a multiple of {}", name, period_of(options.rule)));
    if (options.rule == Rule::gauss && options.intervals > max_gauss_points)
        fail(fmt::format("the rule gauss has at most {} points", max_gauss_points));
    if (const double nodes = most_evaluations(options, dimensions); nodes > max_allowed)
        fail(fmt::format("that makes {:.2g} nodes, and the limit is {:g}", nodes, max_allowed));
}

/// The first verdict comes after three doublings: on some thousands of nodes, if the budget allows.
Index first_grid(const IntegrateOptions& options, std::size_t dimensions) {
    const double nodes = std::min(5e3 * static_cast<double>(dimensions * dimensions),
                                  most_evaluations(options, dimensions) / 8);
    Index intervals = std::max(period_of(options.rule), 2);
    while (intervals < 64 && count_nodes(options.rule, 16 * intervals, dimensions) < nodes) intervals *= 2;
    return intervals;
}

/// The relative rounding error of a value. In a box far from 0, that of its nodes comes on top.
double epsilon_of(Precision precision, const std::vector<Limits>& rising) {
    double growth = 1;
    for (const auto [lower, upper] : rising) growth += std::max({lower, -upper, 0.0}) / (upper - lower);
    return growth * (precision == Precision::f32 ? 0x1p-24 : 0x1p-52);
}

std::vector<Interval> box_of(const std::vector<Limits>& limits) {
    std::vector<Interval> box(limits.size());
    std::ranges::transform(limits, box.begin(),
                           [](const Limits& ends) { return Interval{ends.lower, ends.upper}; });
    return box;
}

}  // namespace

const std::vector<std::string>& rule_names() {
    static const std::vector<std::string> names{"adaptive", "midpoint", "trapezoid",
                                                "simpson",  "boole",    "gauss"};
    return names;
}

double most_evaluations(const IntegrateOptions& options, std::size_t dimensions) {
    return options.intervals > 0 ? count_nodes(options.rule, options.intervals, dimensions)
                                 : static_cast<double>(options.max_evaluations);
}

void check(const Integrand& integrand, const std::vector<Limits>& limits, const IntegrateOptions& options) {
    if (limits.empty() || limits.size() > max_dimensions)
        throw InputError(fmt::format("there are limits for {} variables, but an integral has 1 to {}",
                                     limits.size(), max_dimensions));
    for (std::size_t axis = 0; axis < limits.size(); ++axis)
        check_limits(integrand.names[axis], limits[axis], options.rule);
    for (const auto& [name, tolerance] : {std::pair("atol", options.atol), std::pair("rtol", options.rtol)}) {
        if (!(tolerance >= 0 && tolerance < HUGE_VAL))
            throw InputError(fmt::format("{} is {}, but it must be 0 or a positive number", name, tolerance));
    }
    if (options.max_evaluations < 1 || options.max_evaluations > evaluation_limit)
        throw InputError(fmt::format("max_evaluations is {}, but it must be from 1 to {:g}",
                                     options.max_evaluations, max_allowed));
    if (options.intervals != 0) check_intervals(options, limits.size());
}

Integral integrate(Integrand integrand, const std::vector<Limits>& limits, const IntegrateOptions& options,
                   const Device& device, Precision precision) {
    if (integrand.formula) integrand.formula = Formula(without_cancellation(integrand.formula->expression()));
    std::vector<Limits> rising = limits;
    double sign = 1;
    for (auto& [lower, upper] : rising) {
        if (lower == upper) return {.value = 0, .error = 0.0};
        if (lower < upper) continue;
        std::swap(lower, upper);
        sign = -sign;
    }

    Effort effort(options, std::llround(most_evaluations(options, limits.size())));
    Integral integral{.value = NAN};
    try {
        if (options.rule == Rule::adaptive) {
            adapt(integrand, rising, device, effort, integral);
        } else if (const GridSum sum = lattice_sum(integrand, device, precision, effort);
                   options.intervals > 0) {
            integral = {Outcome::summed, Composite(options.rule, rising, sum, options.intervals).total()};
        } else {
            Doubling{.rule = options.rule,
                     .limits = rising,
                     .sum = sum,
                     .first_intervals = first_grid(options, limits.size()),
                     .epsilon = epsilon_of(precision, rising)}
                .run(effort, integral);
            if (integral.error == 0 && integrand.formula &&
                !vanishes(integrand.formula->expression(), box_of(rising)))
                throw saw_only_zeros();
        }
    } catch (const Halt& halt) {
        if (halt.outcome() == Outcome::undefined) integral = {.value = NAN};
        integral.outcome = halt.outcome();
        integral.failure = halt.what();
    }
    integral.value = sign * integral.value + 0.0;
    integral.evaluations = effort.spent();
    return integral;
}

}  // namespace undula::quadrature

undula::Integral undula::integrate(const std::function<double(std::span<const double>)>& function,
                                   const std::vector<Limits>& limits, const IntegrateOptions& options) {
    if (!function) throw InputError("the function to integrate is empty");
    quadrature::Integrand integrand;
    integrand.function = [&](const std::vector<std::span<const double>>& axes) {
        std::vector<double> values(axes.front().size());
        quadrature::Coordinates point{};
        for (std::size_t n = 0; n < values.size(); ++n) {
            for (std::size_t axis = 0; axis < axes.size(); ++axis) point[axis] = axes[axis][n];
            values[n] = function(std::span(point).first(axes.size()));
        }
        return values;
    };
    for (std::size_t axis = 0; axis < limits.size(); ++axis)
        integrand.names.push_back(fmt::format("x[{}]", axis));
    quadrature::check(integrand, limits, options);
    return quadrature::integrate(integrand, limits, options,
                                 Device(threads_of({.threads = options.threads})));
}
