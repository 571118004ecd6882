#include <fmt/core.h>

#include <bit>
#include <complex>
#include <numbers>
#include <random>

#include "quadrature/formulas.hpp"

namespace undula::test {
namespace {

using testing::HasSubstr;

UNDULA_ON_EACH_DEVICE(Adaptive);

struct Known {
    std::string formula;
    std::vector<Limits> limits;
    double exact;
};

void expect_right(const Device& device, const std::vector<Known>& cases,
                  const IntegrateOptions& options = {}) {
    for (const auto& [formula, limits, exact] : cases)
        EXPECT_TRUE(is_right(integral_of(device, formula, limits, options), exact)) << formula;
}

constexpr Limits unit{0, 1};
constexpr Limits line{-infinity, infinity};

/// A random member of one of Genz's six families, on the unit cube.
Known genz(int family, int dimensions, std::mt19937& random) {
    std::uniform_real_distribution<double> uniform(0.1, 0.9);
    std::string sum = "0";
    std::string product = "1";
    std::vector<double> slopes(dimensions);
    std::complex<double> exact = 1;
    for (int axis = 0; axis < dimensions; ++axis) {
        const std::string x = variable_names[axis];
        const double a = slopes[axis] = 16 * uniform(random) / dimensions;
        const double u = uniform(random);
        const auto about = [&](const auto& odd) { return odd(a * u) + odd(a * (1 - u)); };
        const std::array factors{std::string("1"),
                                 std::string("1"),
                                 fmt::format("1/({}^-2 + ({} - {})^2)", a, x, u),
                                 fmt::format("exp(-({}*({} - {}))^2)", a, x, u),
                                 fmt::format("exp(-{}*abs({} - {}))", a, x, u),
                                 fmt::format("exp({0}*{1})*({1} < {2})", a, x, u)};
        const std::array<std::complex<double>, 6> integrals{
            (std::polar(1.0, a) - 1.0) / std::complex(0.0, a),
            1 / (a * (axis + 1)),
            a * about([](double t) { return std::atan(t); }),
            std::sqrt(pi) / (2 * a) * about([](double t) { return std::erf(t); }),
            about([](double t) { return -std::expm1(-t); }) / a,
            std::expm1(a * u) / a};
        sum += fmt::format(" + {}*{}", a, x);
        product += "*" + factors[family];
        exact *= integrals[family];
    }
    const std::vector limits(dimensions, unit);
    if (family == 0) return {"cos(" + sum + ")", limits, exact.real()};
    if (family > 1) return {product, limits, exact.real()};
    long double corners = 0;
    for (unsigned corner = 0; corner < 1U << dimensions; ++corner) {
        long double height = 1;
        for (int axis = 0; axis < dimensions; ++axis) height += (corner >> axis & 1U) * slopes[axis];
        corners += (std::popcount(corner) % 2 == 0 ? 1 : -1) / height;
    }
    return {fmt::format("(1 + {})^-{}", sum, dimensions + 1), limits,
            exact.real() * static_cast<double>(corners)};
}

TEST_P(Adaptive, CoversItsErrorOnGenzsFamilies) {
    std::mt19937 random(7);
    for (int dimensions = 1; dimensions <= 6; ++dimensions) {
        for (int family = 0; family < 6; ++family) {
            const Known known = genz(family, dimensions, random);
            expect_right(device(), {known}, {.atol = 0, .rtol = 1e-4});
            if (dimensions <= 4) expect_right(device(), {known}, {.atol = 0, .rtol = 1e-10});
        }
    }
}

/// A C++ function has no structure to survey, so its kinks and jumps must be found by the nodes.
TEST(AdaptiveFunction, CoversItsErrorOnGenzsFamilies) {
    std::mt19937 random(8);
    for (int trial = 0; trial < 120; ++trial) {
        const auto [formula, limits, exact] = genz(trial % 6, 1 + trial / 6 % 2, random);
        const Formula function = *integrand_of(formula, limits.size()).formula;
        EXPECT_TRUE(
            is_right(integrate(function, limits, {.atol = 0, .rtol = std::pow(0.1, 3 + trial % 7)}), exact))
            << formula;
    }
}

TEST_P(Adaptive, TakesSingularEnds) {
    expect_right(device(), {{"log(x)/sqrt(x)", {unit}, -4},
                            {"x^-0.99", {unit}, 100},
                            {"1/sqrt(1 - x^2)", {{-1, 1}}, pi},
                            {"1/sqrt(abs(x - 0.3))", {unit}, 2 * (std::sqrt(0.3) + std::sqrt(0.7))},
                            {"1/sqrt(x^2 + y^2)", {unit, unit}, 2 * std::asinh(1)},
                            {"1/(1 - x*y)", {unit, unit}, pi * pi / 6},
                            {"1/sqrt(x*y*z)", {unit, unit, unit}, 8}});
}

TEST_P(Adaptive, TakesInfiniteLimits) {
    expect_right(device(), {{"exp(x)", {{-infinity, 1}}, std::numbers::e},
                            {"exp(-x)", {{infinity, 0}}, -1},
                            {"x^-1.1", {{1, infinity}}, 10},
                            {"1/(sqrt(x)*(1 + x))", {{0, infinity}}, pi},
                            {"exp(-x^2 - y^2)*cos(x + y)", {line, line}, pi * std::exp(-0.5)}});
}

TEST_P(Adaptive, FindsWhatCoarseNodesWouldMiss) {
    const Limits wide{-100, 100};
    expect_right(device(), {{sokurov, {{0, 5}, {0, 5}}, sokurov_value},
                            {"exp(-(x - 1000)^2)", {line}, std::sqrt(pi)},
                            {"1 + 1e6*exp(-1e12*(x - 0.3)^2)", {unit}, 1 + std::sqrt(pi)},
                            {"(x > 0.4)*(x < 0.4001)", {unit}, 0.4001 - 0.4},
                            {"(x^2 + y^2 + z^2)*exp(-x^2 - y^2 - z^2)/pi^1.5", {wide, wide, wide}, 1.5}});
    expect_right(device(), {{"x^2 + y^2 < 1", {wide, wide}, pi}}, {.atol = 1e-3});
}

TEST_P(Adaptive, FindsAPeakAtAnyScaleHoweverItIsWritten) {
    const Limits half_line{0, infinity};
    const double root = std::sqrt(pi);
    expect_right(device(),
                 {{"exp(-((x - 5e14)/1e12)^2)/1e12 + 1/(1 + x^2)", {half_line}, root + pi / 2},
                  {"exp(-((x - 1.6e-19)/1e-22)^2)/1e-22 + exp(-x)", {half_line}, root + 1},
                  {"(x - 1)^10*exp(-x^2 + 2*x - 1)", {line}, std::tgamma(5.5)},
                  {"1e-35/(x^2 + 1e-70)", {line}, pi},
                  {"exp(-x^2) + exp(-x^2 + 2000*x - 1e6)", {line}, 2 * root},
                  {"1 + 2^(-(x - 300)^2)", {{0, 1000}}, 1000 + std::sqrt(pi / std::log(2))},
                  {"exp(-x^2) + (1 + (x - 1000)^2)^-4.5", {line}, root + 32.0 / 35}},
                 {.rtol = 1e-8});
    // A ridge that is too long to resolve is not passed over.
    EXPECT_FALSE(integral_of(device(), "1 + 1e5*exp(-1e10*(x - y - 0.3)^2)", {unit, unit},
                             {.max_evaluations = 10'000'000})
                     .is_good());
}

TEST_P(Adaptive, TakesFormulasAsTextbooksWriteThem) {
    const Limits half_line{0, infinity};
    const Limits zone{0, pi};
    expect_right(
        device(),
        {{"x^0.1/(exp(x) - 1)", {half_line}, std::tgamma(1.1) * 10.584448464950810},  // zeta(1.1)
         {"1/(x^5*(exp(1/x) - 1))", {half_line}, std::pow(pi, 4) / 15},
         {"x^4*exp(x)/(exp(x) - 1)^2", {half_line}, 4 * std::pow(pi, 4) / 15},
         {"x^2*log(1 - exp(-x))", {half_line}, -std::pow(pi, 4) / 45},
         {"x^2*(1 - exp(-1/x^4))", {half_line}, std::tgamma(0.25) / 3},
         {"1 - x/sqrt(1 + x^2)", {half_line}, 1},
         {"1/(3 - cos(x) - cos(y) - cos(z))/pi^3", {zone, zone, zone}, 0.505462019717326}});  // Watson
}

/// Each power of the distance from a slanted line, and as small as it may be under a smooth part.
TEST(AdaptiveFunction, CoversItsErrorOnRidges) {
    std::mt19937 random(9);
    std::uniform_real_distribution<double> uniform(0.2, 0.8);
    for (int trial = 0; trial < 40; ++trial) {
        const int power = trial % 5;
        const double slope = uniform(random);
        const double height = uniform(random);
        const double size = std::pow(0.01, trial % 4);
        const auto ridge = [&](std::span<const double> x) {
            const double above = x[0] + slope * x[1] - height;
            return std::exp(x[0] + x[1]) + (above > 0 ? size * std::pow(above, power) : 0);
        };
        const auto corner = [&](double sum) { return std::pow(std::max(sum - height, 0.0), power + 2); };
        const double exact =
            std::pow(std::expm1(1), 2) +
            size * (corner(1 + slope) - corner(1) - corner(slope)) / (slope * (power + 1) * (power + 2));
        EXPECT_TRUE(
            is_right(integrate(ridge, {unit, unit}, {.rtol = size * std::pow(0.02, 2 + power)}), exact))
            << trial;
    }
}

TEST_P(Adaptive, SaysWhyItFailedWithinItsBudget) {
    const auto failure = [](const char* formula, const std::vector<Limits>& limits,
                            Index budget = 2'000'000) {
        const Integral found = integral_of(device(), formula, limits, {.max_evaluations = budget});
        EXPECT_FALSE(found.is_good()) << formula;
        EXPECT_LE(found.evaluations, budget) << formula;
        return found.failure;
    };
    EXPECT_THAT(failure("1/x", {unit}), HasSubstr("diverges"));
    EXPECT_THAT(failure("1/x", {{-1, 1}}), HasSubstr("diverges"));
    EXPECT_THAT(failure("1/(1 + x)", {{0, infinity}}), HasSubstr("diverges"));
    EXPECT_THAT(failure("sqrt(x - 0.5)", {unit}), HasSubstr("not finite (nan) at x = 0."));
    EXPECT_THAT(failure(sokurov, {{0, 5}, {0, 5}}, 3000), HasSubstr("within 3000 evaluations"));
    EXPECT_THAT(failure("x^2*(1 - exp(-1/x^3))", {{0, infinity}}), HasSubstr("diverges"));
    EXPECT_THAT(failure("sqrt(1 + x^4) - x^2", {{0, infinity}}), HasSubstr("cancellation"));
    failure("sqrt(200 - x)*exp(-x)", {{0, infinity}});
    failure("1e-20/(x^2 + y^2)", {unit, unit});
    failure("sin(x)", {{0, infinity}});
    failure("1/(x^2 + y^2)", {unit, unit});
}

TEST_P(Adaptive, StopsAtRoundingUnderARelativeToleranceOnZero) {
    const Integral found = integral_of(device(), "sin(x)", {{-5, 5}}, {.atol = 0});
    EXPECT_NEAR(found.value, 0, 1e-14);
    EXPECT_LT(found.evaluations, 10'000);
    EXPECT_THAT(found.failure, HasSubstr("rounding"));
}

TEST_P(Adaptive, EndsOnARangeOfTheSmallestDoubles) {
    EXPECT_TRUE(is_right(integral_of(device(), "1 + x", {{0, 1e-280}}), 1e-280));
    for (const double width : {1e-280, 1e-310, 1e-323}) {
        const Integral found = integral_of(device(), "x^2", {{0, width}}, {.max_evaluations = 1'000'000});
        EXPECT_LT(found.evaluations, 100'000) << width;
    }
}

TEST(AdaptiveFunction, GivesTheSameBitsOnAnyNumberOfThreads) {
    const auto function = [](std::span<const double> x) { return std::sin(std::exp(x[0]) + std::exp(x[1])); };
    const Integral alone = integrate(function, {{0, 5}, {0, 5}});
    EXPECT_TRUE(is_right(alone, sokurov_value));
    EXPECT_EQ(integrate(function, {{0, 5}, {0, 5}}, {.threads = 3}).value, alone.value);
}

TEST(AdaptiveFunction, StopsWhenAsked) {
    const Integral found =
        integrate([](std::span<const double> x) { return std::sin(1e4 * x[0]); }, {unit},
                  {.on_progress = [](const Progress& progress) { return progress.done < 500; }});
    EXPECT_EQ(found.outcome, Integral::Outcome::stopped);
    EXPECT_LT(found.evaluations, 2000);
}

}  // namespace
}  // namespace undula::test
