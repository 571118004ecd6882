// Where no closed form is named, the expected values are from an independent program, which integrates over
// the plane of both distances.
#include <cmath>
#include <random>

#include "pair/cases.hpp"
#include "pair/hartree_fock.hpp"
#include "pair/potential.hpp"
#include "pair/tabulate.hpp"

namespace undula::test {
namespace {

UNDULA_ON_EACH_DEVICE(PairCurve);

Value first_pair(const Case& description, const Resources& resources = {.device = "cpu"}) {
    return summary_of(description, resources).at("pairs.0");
}

Numbers parts_at(const Value& found, int n) {
    Numbers parts;
    parts.reserve(4);
    for (const char* part : {"coulomb", "kinetic", "exchange", "correlation"})
        parts.push_back(found.at(fmt::format("parts.{}.{}", part, n)).number());
    return parts;
}

TEST_P(PairCurve, HasTheClosedFormForHydrogen) {
    const Result result = run(pair_case("H", "H"), {.resources = resources()});
    const Numbers& distances = column(result, "curves", "r");
    ASSERT_EQ(distances.size(), 381);
    for (std::size_t n = 0; n < distances.size(); ++n) {
        const double r = distances[n];
        EXPECT_NEAR(column(result, "curves", "coulomb")[n],
                    std::exp(-2 * r) * (1 / r + 5.0 / 8 - 3 * r / 4 - r * r / 6), 1e-11);
    }
}

TEST_P(PairCurve, HasEachPartToATenthOfANanohartree) {
    const Value found = first_pair(pair_case("P", "Q", {atom_p, atom_q, "distances=[1, 3, 6]"}), resources());
    EXPECT_THAT(parts_at(found, 0),
                are_near({2.4315298142, 8.9652708087, -1.2538238983, -5.3397925378e-2}, 1e-10));
    EXPECT_THAT(parts_at(found, 1),
                are_near({-0.24003720101, 0.59090492802, -0.16746976488, -1.2359349340e-2}, 1e-10));
    EXPECT_THAT(parts_at(found, 2),
                are_near({-2.5024706951e-3, 9.3267987332e-3, -6.3779488034e-3, -1.1081997073e-3}, 1e-10));
    EXPECT_LT(found.at("error").number(), 1e-10);
}

TEST_P(PairCurve, FindsTheWellWhateverTheDistances) {
    for (const auto& [a, b, r0, depth, alpha] : {std::tuple("Ar", "Ar", 6.86795, 4.002372e-4, 1.0539),
                                                 {"Ne", "Ar", 6.43769, 1.776514e-4, 1.2004},
                                                 {"Si", "Si", 5.92836, 4.456752e-3, 0.6246},
                                                 {"Na+", "Cl-", 4.43937, 0.1958829, 0.4069}}) {
        const Value found = first_pair(pair_case(a, b, {"distances=[2]"}), resources());
        EXPECT_NEAR(found.at("r0").number(), r0, 1e-4);
        EXPECT_NEAR(found.at("depth").number() / depth, 1, 1e-5);
        EXPECT_NEAR(found.at("alpha").number() / alpha, 1, 1e-3);
    }
    EXPECT_TRUE(first_pair(pair_case("Na+", "Li+"), resources()).at("r0").is_null());
}

TEST_P(PairCurve, KeepsItsLawsForRandomAtomsAndIons) {
    std::mt19937 random(5);
    std::vector<pair::Density> densities;
    std::vector<pair::Couple> couples;
    for (int a = 0; a < 5; ++a) {
        densities.push_back(
            solve_hartree_fock({.z = 3 + static_cast<int>(random() % 52), .charge = a % 3}, pair::Term::hund)
                .density);
        for (int b = 0; b <= a; ++b) couples.push_back({a, b});
    }
    const auto found =
        tabulate(pair::Profiles(device(), densities), couples, pair::Correlation::gordon_kim, 1e-10);
    const auto finer =
        tabulate(pair::Profiles(Device(2), densities), couples, pair::Correlation::gordon_kim, 1e-12);
    for (std::size_t n = 0; n < couples.size(); ++n) {
        const pair::Density& a = densities[couples[n].a];
        const pair::Density& b = densities[couples[n].b];
        const pair::Potential potential(found[n].curve, {});
        EXPECT_LT(found[n].error, 1e-10);
        EXPECT_NEAR(potential(1e-6).value * 1e-6 / (a.z() * b.z()), 1, 1e-3);
        EXPECT_NEAR(potential(100).value, a.charge() * b.charge() / 100, 1e-14);
        for (int trial = 0; trial < 100; ++trial) {
            const double r = std::uniform_real_distribution(1.0, 20.0)(random);
            const auto [energy, slope] = potential(r);
            EXPECT_NEAR(energy, finer[n].curve.at(r).value.total(), 1e-10);
            // A central difference is good to h² U'''/6, and to the rounding of U over h.
            EXPECT_NEAR((potential(r + 1e-5).value - potential(r - 1e-5).value) / 2e-5, slope,
                        1e-8 * (1 + std::abs(slope)));
        }
    }
}

TEST_P(PairCurve, AgreesWithSokurovsRoute) {
    for (const auto& [a, b, rule] :
         {std::tuple("Ar", "Ar", "trapezoid"), {"He", "Ne", "midpoint"}, {"Li+", "F-", "simpson"}}) {
        const Case description = pair_case(a, b, {"distances=[6]", "quadrature.tolerance=1e-6"});
        const Value uniform =
            first_pair(with(description, {fmt::format("quadrature.rule={}", rule)}), resources());
        EXPECT_LE(uniform.at("error").number(), 1e-6);
        EXPECT_THAT(parts_at(uniform, 0),
                    are_near(parts_at(first_pair(description), 0), uniform.at("error").number()))
            << rule;
    }
}

TEST(PairRoute, GivesUpEarlyOnAToleranceBeyondItsBudget) {
    EXPECT_THAT([] { first_pair(pair_case("Ar", "Ar", {"distances=[1]", "quadrature.rule=trapezoid"})); },
                testing::ThrowsMessage<RunError>(testing::HasSubstr("Raise quadrature.tolerance")));
}

TEST(PairRoute, KeepsTheDistancesThatItHadDone) {
    const Case description =
        pair_case("He", "He", {"distances=[9, 0.1]", "quadrature={rule = 'trapezoid', tolerance = 1e-5}"});
    const Value summary =
        run(description, {.resources = {.device = "cpu"},
                          .on_progress = [](const Progress& progress) { return progress.done == 0; }})
            .summary;
    EXPECT_EQ(summary.at("status").text(), "stopped");
    EXPECT_NEAR(summary.at("pairs.0.u.0").number(), 0, 1e-5);
    EXPECT_TRUE(std::isnan(summary.at("pairs.0.u.1").number()));
}

TEST(PairModel, ScalesEachPartAndReplacesTheCorrelation) {
    const Case argon = pair_case("Ar", "Ar", {"distances=[7]"});
    const Numbers bare = parts_at(first_pair(argon), 0);
    EXPECT_THAT(
        parts_at(first_pair(with(argon, {"model.scale={kinetic = 1.1, exchange = 0.8, correlation = 0.5}"})),
                 0),
        are_near({bare[0], 1.1 * bare[1], 0.8 * bare[2], 0.5 * bare[3]}, 1e-10));

    // With b R = 14, Tang and Toennies's damping is 1 - exp(-14) (1 + 14 + ... + 14⁶/6!).
    double series = 0;
    for (int k = 0; k <= 6; ++k) series += std::pow(14, k) / std::tgamma(k + 1);
    const double dispersion = -64 / std::pow(7, 6) * (1 - std::exp(-14) * series);
    EXPECT_THAT(
        parts_at(first_pair(with(argon, {"model.rae_electrons=16", "model.dispersion={b = 2, c6 = 64}"})), 0),
        are_near({bare[0], bare[1], 0.402848 * bare[2], dispersion}, 1e-9));
    EXPECT_NEAR(first_pair(with(argon, {"model.correlation=pw92"})).at("depth").number(), 3.45233e-4, 1e-9);
}

TEST(PairModel, GivesTheVirialAndSaysThatItIsPoor) {
    const Value summary = summary_of(pair_case("Ar", "Ar", {"virial.temperatures=[100, 150, 300, 1000]"}));
    EXPECT_THAT(numbers(summary.at("pairs.0.b2")), are_near({-72.976, -24.379, 10.370, 25.461}, 0.002));
    EXPECT_THAT(summary, warns("wrong sign"));

    const Value ions = summary_of(pair_case("Li+", "F-", {"virial.temperatures=[300]"}));
    EXPECT_TRUE(ions.at("pairs.0.b2").is_null());
    EXPECT_THAT(ions, warns("no B2"));
    EXPECT_THAT(summary_of(pair_case("C", "H")), warns("covalent"));
    EXPECT_THAT(summary_of(pair_case("Li+", "He")), warns("polarisation"));
}

TEST(PairModel, SetsTheSimpleFormsBesideTheCurve) {
    const Value found = first_pair(pair_case("He", "Ne"));
    EXPECT_NEAR(found.at("mixed.r0").number(), (4.69018 + 5.62123) / 2, 1e-4);
    EXPECT_NEAR(found.at("mixed.depth").number(), std::sqrt(1.433712e-4 * 1.299163e-4), 1e-9);

    EXPECT_TRUE(first_pair(pair_case("He", "Ne", {"model.rae_electrons=10"})).at("mixed.r0").is_null());

    const double depth = found.at("depth").number();
    const Result result =
        run(pair_case("He", "Ne", {fmt::format("distances=[{}, 0.01]", found.at("r0").number())}));
    for (const char* name : {"u", "morse", "lennard_jones"})
        EXPECT_NEAR(column(result, "curves", name)[0], -depth, 1e-15) << name;
    EXPECT_NEAR(column(result, "curves", "force")[0], 0, 1e-12);
    // Both tend to the repulsion of the nuclei.
    EXPECT_NEAR(column(result, "curves", "zbl")[1] / column(result, "curves", "u")[1], 1, 0.03);
}

}  // namespace
}  // namespace undula::test
