#include "core/formula.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <random>

#include "core/field.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

Formula parse(const std::string& text, bool complex = false) {
    return {text, {.variables = {"x", "y"}, .constants = {{"nu", 0.5}}, .complex = complex}};
}

std::complex<double> value_of(const std::string& text, double x = 0, double y = 0) {
    const Formula formula = parse(text, true);
    BlockEvaluator evaluator(formula.expression(), 1);
    *evaluator.input(0) = x;
    evaluator.run(1, std::array{x, y});
    return {*evaluator.real(), evaluator.imaginary() ? *evaluator.imaginary() : 0};
}

TEST(Formula, BindsAsMathematicsDoes) {
    const std::vector<std::pair<std::string, double>> cases = {
        {"-x^2", -9},     {"2^3^2", 512},       {"2**3**2", 512},    {"x^-2", 1.0 / 9}, {"2^-1^2", 0.5},
        {"8/4/2", 1},     {"8 - 4 - 2", 2},     {"1 + 2*x", 7},      {"2*-x", -6},      {"--x", 3},
        {"x < 1 + 3", 1}, {"x >= 3", 1},        {"x > 3", 0},        {"x != 3", 0},     {"x == 3", 1},
        {"x <= 2", 0},    {".5e1 + 2.", 7},     {"min(4, x, 5)", 3}, {"max(x, nu)", 3}, {"(-x)^3", -27},
        {"x^0", 1},       {" 2 *\n pi", 2 * pi}};
    for (const auto& [text, expected] : cases) EXPECT_EQ(value_of(text, 3), expected) << text;
}

TEST(Formula, FunctionsAreThoseOfTheStandardLibrary) {
    constexpr double x = 0.37;
    const std::vector<std::pair<std::string, double>> cases = {{"abs(-x)", x},
                                                               {"acos(x)", std::acos(x)},
                                                               {"acosh(1 + x)", std::acosh(1 + x)},
                                                               {"asin(x)", std::asin(x)},
                                                               {"asinh(x)", std::asinh(x)},
                                                               {"atan(x)", std::atan(x)},
                                                               {"atan2(x, -1)", std::atan2(x, -1)},
                                                               {"atanh(x)", std::atanh(x)},
                                                               {"ceil(x)", 1},
                                                               {"cos(x)", std::cos(x)},
                                                               {"cosh(x)", std::cosh(x)},
                                                               {"erf(x)", std::erf(x)},
                                                               {"erfc(x)", std::erfc(x)},
                                                               {"exp(x)", std::exp(x)},
                                                               {"expm1(x)", std::expm1(x)},
                                                               {"log1p(x)", std::log1p(x)},
                                                               {"floor(-x)", -1},
                                                               {"log(x)", std::log(x)},
                                                               {"log10(x)", std::log10(x)},
                                                               {"sech(x)", 1 / std::cosh(x)},
                                                               {"sin(x)", std::sin(x)},
                                                               {"sinh(x)", std::sinh(x)},
                                                               {"sqrt(x)", std::sqrt(x)},
                                                               {"tan(x)", std::tan(x)},
                                                               {"tanh(x)", std::tanh(x)},
                                                               {"x^1.7", std::pow(x, 1.7)}};
    // Four units in the last place, which is what glibc promises of its vector functions.
    for (const auto& [text, expected] : cases) EXPECT_DOUBLE_EQ(value_of(text, x).real(), expected) << text;
}

TEST(Formula, ComplexArithmeticAgreesWithStdComplex) {
    using namespace std::complex_literals;
    for (const std::complex<double> z : random_values(50, 1)) {
        const std::vector<std::pair<std::string, std::complex<double>>> cases = {
            {"exp(Z)", std::exp(z)},
            {"log(Z)", std::log(z)},
            {"sqrt(Z)", std::sqrt(z)},
            {"sin(Z)", std::sin(z)},
            {"cos(Z)", std::cos(z)},
            {"tan(Z)", std::tan(z)},
            {"sinh(Z)", std::sinh(z)},
            {"cosh(Z)", std::cosh(z)},
            {"tanh(Z)", std::tanh(z)},
            {"Z^5", std::pow(z, 5)},
            {"Z^-2", 1.0 / (z * z)},
            {"Z^0.3", std::pow(z, 0.3)},
            {"2^Z", std::pow(2.0, z)},
            {"1 - Z", 1.0 - z},
            {"(1 - i)/Z", (1.0 - 1i) / z},
            {"abs(Z)", std::abs(z)},
            {"arg(Z)", std::arg(z)},
            {"conj(Z)", std::conj(z)},
            {"imag(Z)", z.imag()},
            {"real(Z)", z.real()},
            {"where(x > 0, Z, 2)", z.real() > 0 ? z : 2}};
        for (auto [text, expected] : cases) {
            text.replace(text.find('Z'), 1, "(x + i*y)");
            EXPECT_LT(std::abs(value_of(text, z.real(), z.imag()) - expected), 1e-14 * std::abs(expected))
                << text;
        }
    }
}

TEST(Formula, WhereIgnoresTheBranchNotTaken) {
    EXPECT_EQ(value_of("where(x == 0, 1, sin(x)/x)"), 1.0);
    EXPECT_EQ(value_of("where(x == 0, i, 1/(i*x))"), std::complex<double>(0, 1));
}

TEST(Formula, NothingElseHidesANaN) {
    for (const char* text : {"min(sqrt(x), 1)", "max(1, sqrt(x))", "where(sqrt(x), 1, 2)", "0*sqrt(x)"}) {
        EXPECT_TRUE(std::isnan(value_of(text, -1).real())) << text;
    }
}

TEST(Formula, ErrorsNameTheColumnAndTheCure) {
    const std::vector<std::array<std::string, 3>> cases = {{"0.5*(x - 1^2", "column 13", "\")\""},
                                                           {"x^2)", "column 4", "brackets"},
                                                           {"2x", "column 2", "\"*\""},
                                                           {"0,5*x", "column 2", "decimals"},
                                                           {"x − 1", "column 3", "ASCII"},
                                                           {"exq(x)", "column 1", "\"exp\""},
                                                           {"1 + Nu", "column 5", "\"nu\""},
                                                           {"z", "column 1", "x, y"},
                                                           {"2*i", "column 3", "real"},
                                                           {"sin", "column 4", "sin(...)"},
                                                           {"atan2(x)", "column", "2 arguments"},
                                                           {"", "column 1", "ends"},
                                                           {"0 < x < 1", "column", "chained"},
                                                           {"1e999", "column 1", "range"}};
    for (const auto& [text, place, cure] : cases)
        EXPECT_THAT([&] { parse(text); }, is_refused(place, cure)) << text;
    EXPECT_THAT([] { parse("erf(i)", true); }, is_refused("erf needs real"));
}

TEST(Formula, RefusesWhatIsPastItsLimits) {
    EXPECT_THAT([] { parse(std::string(5000, '(')); }, is_refused("nests"));
    EXPECT_THAT([] { parse(std::string(5000, '-') + "1"); }, is_refused("nests"));
    EXPECT_THAT([] { parse(std::string(Formula::max_length + 1, '1')); }, is_refused("limit"));
    std::string long_sum = "x";
    for (int n = 1; n < 9000; ++n) long_sum += "+x";
    EXPECT_EQ(value_of(long_sum, 1), 9000.0);
}

TEST(Formula, RandomTextIsParsedOrRefused) {
    const std::array pieces = {"x", "i", "1", "2.5e", "(",    ")",      "+", "-",
                               "*", "^", ",", "<",    "exp(", "where(", " ", "."};
    std::mt19937 random(2);
    int parsed = 0;
    int refused = 0;
    for (int trial = 0; trial < 20000; ++trial) {
        std::string text;
        for (auto count = random() % 9; count > 0; --count) text += pieces[random() % pieces.size()];
        try {
            value_of(text, 0.3);
            ++parsed;
        } catch (const InputError&) {
            ++refused;
        }
    }
    EXPECT_GT(parsed, 100);
    EXPECT_EQ(parsed + refused, 20000);
}

TEST(FormulaField, BitsDependOnlyOnTheGlobalIndex) {
    const Grid grid{.rank = 3, .axes = {{{5, -1, 2}, {7, -3, 3}, {601, -4, 5}}}};
    const FormulaField field(
        grid, "f", {"exp(-x*z)*sin(y + 3*z)*abs(z)^1.5", {.variables = FormulaField::variables(3, false)}});
    const Values whole = field.values<double>({.box = {.first = {}, .shape = grid.shape()}}, 2);

    std::mt19937 random(3);
    for (int trial = 0; trial < 50; ++trial) {
        IndexBox box;
        for (int a = 0; a < 3; ++a) {
            box.first[a] = static_cast<Index>(random() % grid.axes[a].points);
            box.shape[a] = 1 + static_cast<Index>(random() % (grid.axes[a].points - box.first[a]));
        }
        const Values part = field.values<double>({.box = box}, 1);
        for (Index n = 0; n < std::ssize(part); ++n) {
            const Index x = box.first[0] + n / box.shape[2] / box.shape[1];
            const Index y = box.first[1] + n / box.shape[2] % box.shape[1];
            ASSERT_EQ(part[n], whole[(x * 7 + y) * 601 + box.first[2] + n % box.shape[2]]);
        }
    }
}

}  // namespace
}  // namespace undula::test
