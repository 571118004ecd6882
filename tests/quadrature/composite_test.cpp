#include <fmt/core.h>

#include <map>
#include <random>

#include "emulated_gpu.hpp"
#include "quadrature/formulas.hpp"

namespace undula::test {
namespace {

using testing::HasSubstr;

UNDULA_ON_EACH_DEVICE(CompositeRule);

std::vector<Limits> square() {
    return {{0, 5}, {0, 5}};
}

constexpr std::array fixed_rules{Rule::midpoint, Rule::trapezoid, Rule::simpson, Rule::boole, Rule::gauss};

/// The sums are from an independent program.
TEST_P(CompositeRule, GivesTheDiscreteSumWithEachNodeOnce) {
    for (const auto& [rule, intervals, side, sum] :
         {std::tuple(Rule::midpoint, 1024, 1024, -0.430881580868663),
          {Rule::trapezoid, 1024, 1025, -0.430268074722333},
          {Rule::simpson, 1024, 1025, -0.430691027865599},
          {Rule::boole, 1024, 1025, -0.430672466851890},
          {Rule::gauss, 120, 120, sokurov_value}}) {
        const IntegrateOptions options{.rule = rule, .intervals = intervals};
        const Integral found = integral_of(device(), sokurov, square(), options);
        EXPECT_NEAR(found.value, sum, 1e-12);
        EXPECT_EQ(found.evaluations, side * side);
        EXPECT_FALSE(found.error);
        // In f32 the sine's argument, up to 300, is off by 3e-5, and that largely averages out.
        EXPECT_NEAR(integral_of(device(), sokurov, square(), options, Precision::f32).value, sum, 1e-4);
    }
}

TEST_P(CompositeRule, IsExactUpToItsDegreeOnAnyBox) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> uniform(0.5, 2);
    for (const auto& [rule, degree] : {std::pair(Rule::midpoint, 1),
                                       {Rule::trapezoid, 1},
                                       {Rule::simpson, 3},
                                       {Rule::boole, 5},
                                       {Rule::gauss, 7}}) {
        for (const int dimensions : {1, 3, 6}) {
            std::vector<Limits> limits(dimensions);
            std::string formula = "1";
            double exact = 1;
            for (int axis = 0; axis < dimensions; ++axis) {
                const auto [lower, upper] = limits[axis] = {uniform(random), uniform(random)};  // or reversed
                formula += fmt::format("*{}^{}", variable_names[axis], degree);
                exact *= (std::pow(upper, degree + 1) - std::pow(lower, degree + 1)) / (degree + 1);
            }
            const IntegrateOptions options{.rule = rule, .intervals = dimensions == 1 ? 1236 : 12};
            EXPECT_NEAR(integral_of(device(), formula, limits, options).value / exact, 1, 1e-12) << formula;
        }
    }
}

TEST_P(CompositeRule, DoublesUntilItsEstimateHolds) {
    for (const Rule rule : fixed_rules) {
        const IntegrateOptions options{.rule = rule, .atol = 1e-7, .rtol = 0};
        EXPECT_TRUE(is_right(integral_of(device(), "exp(x)*cos(y)", {{0, 1}, {0, 1}}, options),
                             std::expm1(1) * std::sin(1)));
        EXPECT_TRUE(is_right(integral_of(device(), "sqrt(x)", {{0, 1}}, options), 2.0 / 3));
        // Every grid up to 1,024 intervals sees the same phase at all its nodes.
        EXPECT_TRUE(is_right(integral_of(device(), "sin(512*x)^2", {{0, 2 * pi}}, options), pi));
    }
}

TEST_P(CompositeRule, SaysWhyItFailed) {
    const auto failure = [](const char* formula, const IntegrateOptions& options) {
        const Integral found = integral_of(device(), formula, {{0, 1}}, options);
        EXPECT_FALSE(found.is_good());
        EXPECT_LE(found.evaluations, options.max_evaluations);
        return found.failure;
    };
    EXPECT_THAT(failure("log(x)", {.rule = Rule::simpson, .intervals = 64}), HasSubstr("(-inf) at x = 0"));
    EXPECT_THAT(failure("1/x", {.rule = Rule::midpoint, .max_evaluations = 100'000}), HasSubstr("100000"));
    EXPECT_THAT(failure("1/sqrt(x)", {.rule = Rule::gauss}), HasSubstr("use the adaptive rule"));
}

TEST_P(CompositeRule, CountsTheRoundingOfItsNodesInF32) {
    const IntegrateOptions options{.rule = Rule::simpson, .rtol = 1e-5};
    EXPECT_TRUE(is_right(integral_of(device(), "cos(x)", {{0, 1}}, options, Precision::f32), std::sin(1)));
    EXPECT_THAT(integral_of(device(), "cos(x)", {{1e6, 1e6 + 1}}, options, Precision::f32).failure,
                HasSubstr("rounding"));
}

TEST(Doubling, EvaluatesNoInnerNodeTwice) {
    for (const Rule rule : {Rule::trapezoid, Rule::simpson, Rule::boole}) {
        std::map<std::pair<double, double>, int> visits;
        Index calls = 0;
        const auto counted = [&](std::span<const double> x) {
            ++calls;
            ++visits[{x[0], x[1]}];
            return std::exp(x[0] - x[1]);
        };
        const Integral found = integrate(counted, {{0, 1}, {0, 1}}, {.rule = rule, .atol = 1e-5});
        EXPECT_TRUE(is_right(found, -std::expm1(1) * std::expm1(-1)));
        EXPECT_EQ(found.evaluations, calls);
        // The grid that confirms the result shares only the ends of a period of the rule.
        EXPECT_LE(calls - std::ssize(visits), 25);
    }
}

TEST(Doubling, GivesTheSameBitsOnAnyNumberOfThreads) {
    const IntegrateOptions options{.rule = Rule::boole, .atol = 1e-6};
    EXPECT_EQ(integral_of(Device(1), sokurov, square(), options).value,
              integral_of(Device(3), sokurov, square(), options).value);
}

TEST(EmulatedStrands, SumAsTheCpuDoes) {
    const std::vector<Limits> box{{0, 1}, {-1, 2}, {1, 3}};
    for (const Rule rule : fixed_rules) {
        const IntegrateOptions options{.rule = rule, .intervals = 36};
        EXPECT_NEAR(integral_of(emulated_gpu(), "cos(x + y*z)", box, options).value,
                    integral_of(Device(1), "cos(x + y*z)", box, options).value, 1e-14);
    }
}

TEST(Integrate, RefusesBeforeItEvaluates) {
    const auto with_options = [](const std::vector<Limits>& limits, const IntegrateOptions& options) {
        return
            [=] { return integrate([](auto) -> double { throw RunError("evaluated"); }, limits, options); };
    };
    EXPECT_THAT(with_options({}, {}), is_refused("1 to 6"));
    EXPECT_THAT(with_options(std::vector<Limits>(7), {}), is_refused("7 variables"));
    EXPECT_THAT(with_options({{0, NAN}}, {}), is_refused("x[0]"));
    EXPECT_THAT(with_options({{0, infinity}}, {.rule = Rule::simpson}), is_refused("adaptive"));
    EXPECT_THAT(with_options(square(), {.rule = Rule::simpson, .intervals = 7}), is_refused("multiple of 2"));
    EXPECT_THAT(with_options(square(), {.rule = Rule::boole, .intervals = 6}), is_refused("multiple of 4"));
    EXPECT_THAT(with_options(square(), {.rule = Rule::midpoint, .intervals = 1 << 30}), is_refused("limit"));
    EXPECT_THAT(with_options(square(), {.intervals = 8}), is_refused("no grid"));
    EXPECT_THAT(with_options(square(), {.atol = -1}), is_refused("atol"));
    EXPECT_THAT(with_options(square(), {}), testing::ThrowsMessage<RunError>(HasSubstr("evaluated")));
}

}  // namespace
}  // namespace undula::test
