#include "core/rounding.hpp"

#include <cmath>
#include <random>

#include "core/formula.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

Expression parse(const char* text) {
    return Formula(text, {.variables = {"x", "y"}}).expression();
}

TEST(WithoutCancellation, KeepsTheDigitsNearZeroAndTheValueElsewhere) {
    constexpr double x = 1e-20;
    std::mt19937 random(2);
    std::uniform_real_distribution<double> uniform(0.1, 0.9);
    for (const auto& [text, leading] : {std::pair("exp(x) - 1", x),
                                        {"2 - 2*exp(-x)", 2 * x},
                                        {"log(1 - x)", -x},
                                        {"cosh(x) - 1", x * x / 2},
                                        {"1 - (cos(x) + cos(y))/2", x * x / 2},
                                        {"log(2 - 2*cos(x))", 2 * std::log(x)}}) {
        const Expression rewritten = without_cancellation(parse(text));
        EXPECT_DOUBLE_EQ(evaluate(rewritten, std::array{x, x}), leading) << text;
        const std::array point{uniform(random), uniform(random)};
        EXPECT_NEAR(evaluate(rewritten, point), evaluate(parse(text), point), 1e-13) << text;
    }
}

TEST(WithoutCancellation, LeavesWhatItWouldSpoil) {
    const std::array point{50.0, 1e-30};
    for (const char* text :
         {"exp(-x) - exp(-2*x)", "1 - exp(-x) + exp(-2*x)", "log(1 - x/50 + y)", "2 - cos(x)", "3"})
        EXPECT_EQ(evaluate(without_cancellation(parse(text)), point), evaluate(parse(text), point)) << text;
}

TEST(RoundingError, CoversWhatCancellationLoses) {
    const Expression difference = parse("sqrt(1 + x^2) - x");
    for (int n = 0; n < 100; ++n) {
        const std::array x{std::pow(1.3, n)};
        const double bound = rounding_error(difference, x);
        EXPECT_NEAR(evaluate(difference, x), 1 / (std::hypot(1, x[0]) + x[0]), bound);
        EXPECT_LT(bound, 2e-15 * x[0]);
    }
}

}  // namespace
}  // namespace undula::test
