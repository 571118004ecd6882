#include "core/interval.hpp"

#include <cmath>
#include <random>

#include "core/formula.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

TEST(Bounds, HoldEveryValueInTheBox) {
    std::mt19937 random(3);
    std::uniform_real_distribution<double> uniform;
    for (const char* text :
         {"x*y - x/y", "x^2 + y^3 - x^-2", "abs(x)^y", "sin(x) + cos(3*y)", "tan(x)", "exp(x) - log(y)",
          "expm1(x) - log1p(y)", "sqrt(x) + log10(y)", "sinh(x)*cosh(y)", "tanh(x) + sech(y)",
          "asin(x) - acos(y)", "atan(x) + atan2(y, x)", "asinh(x) + acosh(y)", "atanh(x)", "erf(x) - erfc(y)",
          "floor(x) + ceil(y)", "min(x, y) - max(x, 1)", "(x < y) + (x >= 1) + (x == y) + (x != 2)",
          "where(x > 0, y, -x)"}) {
        const Formula formula(text, {.variables = {"x", "y"}});
        for (int trial = 0; trial < 2000; ++trial) {
            std::array<Interval, 2> box;
            std::array<double, 2> point{};
            for (int axis = 0; axis < 2; ++axis) {
                const double low = 8 * uniform(random) - 4;
                box[axis] = {low, low + 8 * std::pow(uniform(random), 4)};
                point[axis] = low + box[axis].width() * uniform(random);
            }
            const double value = formula(point);
            if (!std::isfinite(value)) continue;
            const Interval range = bounds(formula.expression().nodes, box)[formula.expression().real];
            const double rounding = 1e-12 * (1 + std::abs(value));
            ASSERT_GE(value, range.low - rounding) << text;
            ASSERT_LE(value, range.high + rounding) << text;
        }
    }
}

TEST(Bounds, AreTightWhereEachVariableOccursOnce) {
    const Formula formula("exp(-x^2) + cos(y)", {.variables = {"x", "y"}});
    const Interval range = bounds(formula.expression().nodes,
                                  std::array<Interval, 2>{{{-1, 2}, {1, 4}}})[formula.expression().real];
    EXPECT_DOUBLE_EQ(range.low, std::exp(-4) - 1);
    EXPECT_DOUBLE_EQ(range.high, 1 + std::cos(1));
}

}  // namespace
}  // namespace undula::test
