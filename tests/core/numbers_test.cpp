#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "core/complex.hpp"
#include "core/dense.hpp"
#include "core/elementary.hpp"
#include "core/grid.hpp"
#include "core/host.hpp"
#include "core/parameter.hpp"
#include "quadrature/gauss.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

template <class Real>
double worst_phase_error(double range) {
    std::mt19937 random(4);
    std::uniform_real_distribution<double> uniform(-range, range);
    double worst = 0;
    for (int n = 0; n < 100000; ++n) {
        const auto x = static_cast<Real>(uniform(random));
        const long double angle = std::fmod(static_cast<long double>(x), 2) * std::numbers::pi_v<long double>;
        const Complex<Real> found = cis_pi(x);
        worst = std::max<double>({worst, static_cast<double>(std::abs(found.re - std::cos(angle))),
                                  static_cast<double>(std::abs(found.im - std::sin(angle)))});
    }
    return worst / std::numeric_limits<Real>::epsilon();
}

TEST(Phase, IsWithinTwoRoundingErrorsAtAnySize) {
    for (const double range : {1e-3, 1.0, 1e3, 1e6}) {
        EXPECT_LT(worst_phase_error<double>(range), 2) << range;
        EXPECT_LT(worst_phase_error<float>(range), 2) << range;
    }
}

TEST(Phase, HasModulusOneEvenUnderAHardWall) {
    for (int n = 0; n < 5000; ++n) {
        const double x = std::pow(-1.0137, n);
        ASSERT_NEAR(norm(cis_pi(x)), 1, 1e-15) << x;
        ASSERT_NEAR(norm(cis_pi(static_cast<float>(x))), 1, 5e-7) << x;
    }
}

TEST(Phase, PassesOnWhatIsNotFinite) {
    EXPECT_TRUE(std::isnan(cis_pi(std::numeric_limits<double>::infinity()).re));
    EXPECT_TRUE(std::isnan(cis_pi(std::numeric_limits<float>::quiet_NaN()).im));
}

TEST(Axis, ASymmetricBoxHasSymmetricNodes) {
    for (Index points = 2; points < 300; ++points) {
        const Axis axis{.points = points, .lower = -6.4, .upper = 6.4};
        for (Index j = 1; j < points; ++j) ASSERT_EQ(axis.node(j), -axis.node(points - j));
    }
}

TEST(Slabs, CoverAGridOnceAndInOrder) {
    Index covered = 0;
    for (const Slab& slab : slabs({37, 5, 3}, 100)) {
        EXPECT_EQ(slab.offset, covered);
        EXPECT_LE(slab.size(), 100);
        covered += slab.size();
    }
    EXPECT_EQ(covered, 37 * 5 * 3);
}

TEST(Parameter, IntegratesPolynomialsOfDegreeSevenExactly) {
    const Parameter rate({"8*t^7", {.variables = {"t"}}}, "rate");
    EXPECT_NEAR(rate.integral(1, 1), 255, 1e-12);
    EXPECT_NEAR(rate.integral(2, -1), -255, 1e-12);
}

TEST(ArgPi, IsTheArctangentToRounding) {
    std::mt19937 random(5);
    std::normal_distribution<double> normal;
    for (int n = 0; n < 100000; ++n) {
        const Complex<double> z{normal(random) * std::exp(n % 7 * normal(random)), normal(random)};
        ASSERT_NEAR(arg_pi(z) / (std::atan2(z.im, z.re) / pi), 1, 1e-15);
    }
    EXPECT_EQ(arg_pi(Complex<double>{0, 0}), 0);
    EXPECT_EQ(arg_pi(Complex<double>{-2, 0}), 1);
    EXPECT_EQ(arg_pi(Complex<double>{0, -3}), -0.5);
}

TEST(GaussLegendre, IsExactUpToItsDegree) {
    for (const int points : {1, 2, 7, 64, 1001}) {
        for (const int power : {0, points, 2 * points - 1}) {
            double sum = 0;
            for (const auto& [x, weight] : quadrature::gauss_legendre(points))
                sum += weight * std::pow(x, power);
            EXPECT_NEAR(sum * (power + 1), 1, 1e-13) << points;
        }
    }
}

TEST(GaussLobatto, IsExactUpToItsDegree) {
    for (const int points : {2, 5, 18}) {
        const std::vector<quadrature::Node> nodes = quadrature::gauss_lobatto(points);
        double sum = 0;
        for (const auto& [x, weight] : nodes) sum += weight * std::pow(x, 2 * points - 3);
        EXPECT_NEAR(sum * (2 * points - 2), 1, 1e-14) << points;
        EXPECT_EQ(nodes.front().x, 0);
        EXPECT_EQ(nodes.back().x, 1);
    }
}

TEST(ExpAndLog, AreWithinTwoRoundingErrors) {
    std::mt19937 random(6);
    for (const double range : {1e-3, 1.0, 700.0}) {
        for (int n = 0; n < 100000; ++n) {
            const double x = std::uniform_real_distribution(-range, range)(random);
            const double power = std::exp(x);
            ASSERT_NEAR(lane_exp(x) / power, 1, 0x1p-51) << x;
            ASSERT_NEAR(lane_log(power) / std::log(power), 1, 0x1p-51) << x;
        }
    }
}

TEST(LowestEigenpairs, AreTheModesOfAString) {
    constexpr int size = 60;
    Matrix string(size, size);
    for (int i = 0; i < size; ++i) string(i, i) = 2;
    for (int i = 1; i < size; ++i) string(i, i - 1) = string(i - 1, i) = -1;
    for (int mode = 1; const auto& [value, vector] : lowest_eigenpairs(string, 4)) {
        const double wavenumber = pi * mode++ / (size + 1);
        EXPECT_NEAR(value, 2 - 2 * std::cos(wavenumber), 1e-14);
        for (int i = 0; i < size; ++i)
            EXPECT_NEAR(std::copysign(1, vector[0]) * vector[i],
                        std::sqrt(2.0 / (size + 1)) * std::sin(wavenumber * (i + 1)), 1e-12);
    }
}

TEST(ParallelFor, RethrowsTheFailureOfTheLowestItem) {
    const auto loop = [] {
        parallel_for(3, 90, [](Index item, int) {
            if (item % 20 == 19) throw InputError("item " + std::to_string(item));
        });
    };
    EXPECT_THAT(loop, is_refused("item 19"));
}

/// A team stays larger than the later loops ask for.
TEST(ParallelFor, VisitsEachItemOnceOnTheWorkersThatItWasGiven) {
    for (const auto loop : {parallel_for, parallel_for_when_free}) {
        for (const int threads : {5, 3, 2, 1, 4}) {
            for (const Index count : {0, 1, 2, 3, 7, 100}) {
                std::vector<int> visits(count);
                loop(threads, count,
                     [&](Index item, int worker) { visits[item] += worker < threads ? 1 : 100; });
                EXPECT_EQ(visits, std::vector(count, 1)) << threads;
            }
        }
    }
}

TEST(Value, IsSetAndFoundByPath) {
    Value value;
    value.set("a.list", std::vector{1.0, 2.0});
    value.set("a.list.1", "two");
    value.set("b", std::numeric_limits<double>::infinity());
    EXPECT_EQ(to_json(value), R"({"a":{"list":[1.0,"two"]},"b":null})");
    EXPECT_EQ(value.at("a.list.0").number(), 1);
    EXPECT_EQ(value.find("a.list.2"), nullptr);
    EXPECT_THAT([&] { value.set("a.list.2", 0); }, is_refused("list of 2"));
    EXPECT_THAT([&] { value.set("b.c", 0); }, is_refused("single value"));
    EXPECT_THAT([&] { value.at("b").text(); }, is_refused("not text"));
}

}  // namespace
}  // namespace undula::test
