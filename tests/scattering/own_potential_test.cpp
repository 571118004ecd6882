#include <fmt/core.h>

#include <random>

#include "io/text_file.hpp"
#include "scattering/cases.hpp"
#include "scattering/kinematics.hpp"

namespace undula::test {
namespace {

UNDULA_ON_EACH_DEVICE(OwnPotential);

constexpr std::array wavenumbers{0.1, 0.5, 1.0, 2.0};
constexpr const char* malfliet_tjon = "potential.local=(1438.720*exp(-3.11*r) - 626.885*exp(-1.55*r))/r";

double degrees(double radians) {
    return radians * 180 / pi;
}

TEST_P(OwnPotential, GivesYamaguchisClosedForm) {
    for (const auto& [kappa, beta] :
         {std::pair(0.2316, 1.4488), std::pair(-0.04, 1.165), std::pair(3.0, 0.2)}) {
        const Value summary =
            summary_of(spinless({fmt::format("constants={{kappa={}, beta={}}}", kappa * scattering::hbar_c,
                                             beta * scattering::hbar_c),
                                 "potential.momentum=-4*beta*(beta + kappa)^2*41.47/(pi*197.3269804^2)/((p^2 "
                                 "+ beta^2)*(pp^2 + beta^2))"}),
                       resources());
        const double strength = 2 * beta * (beta + kappa) * (beta + kappa);
        Numbers exact;
        for (const double k : wavenumbers)
            exact.push_back(degrees(std::atan2(
                k, std::pow(k * k + beta * beta, 2) / strength + (k * k - beta * beta) / (2 * beta))));
        EXPECT_THAT(numbers(summary.at("phases.S")), are_near(exact, 1e-5));
        EXPECT_NEAR(summary.at("threshold.S.a").number(), -1 / (std::pow(beta, 4) / strength - beta / 2),
                    1e-5);
        EXPECT_NEAR(summary.at("threshold.S.r").number(), 4 * beta * beta / strength + 1 / beta, 1e-5);
        if (kappa > 0) {
            EXPECT_NEAR(summary.at("bound.S.binding").number() / (41.47 * kappa * kappa), 1, 1e-6);
        } else {
            EXPECT_TRUE(summary.at("bound.S.binding").is_null());
        }
    }
}

/// The phases depend on k/beta alone. At 2e5 MeV, the tail runs past the last momentum that is probed.
TEST_P(OwnPotential, KeepsATailThatOutrunsItsProbes) {
    const auto summary_at = [&](double beta) {
        return summary_of(
            spinless({fmt::format("constants.beta={}", beta), "kinematics.momenta=['beta/1000']",
                      "potential.momentum=-1e-3*beta^3/((p^2 + beta^2)*(pp^2 + beta^2))"}),
            resources());
    };
    const Value wide = summary_at(2e5);
    EXPECT_EQ(wide.at("mesh.kind").text(), "tangent");
    EXPECT_THAT(numbers(wide.at("phases.S")), are_near(numbers(summary_at(200).at("phases.S")), 1e-5));
}

/// With up to a dozen bound states. The phase inside, which is continuous, gives the branch.
TEST_P(OwnPotential, GivesTheClosedFormOfRandomSquareWells) {
    std::mt19937 random(2);
    for (int trial = 0; trial < 8; ++trial) {
        const double depth = std::exp(std::uniform_real_distribution(2.0, 8.0)(random));
        const double radius = std::uniform_real_distribution(0.5, 5.0)(random);
        const Value summary = summary_of(
            spinless({fmt::format("potential.local=where(r < {}, {}, 0)", radius, -depth)}), resources());
        Numbers exact;
        for (const double k : wavenumbers) {
            const double inner = std::sqrt(k * k + depth / 41.47);
            exact.push_back(degrees(std::atan(k / inner * std::tan(inner * radius)) +
                                    pi * std::round(inner * radius / pi) - k * radius));
        }
        EXPECT_THAT(numbers(summary.at("phases.S")), are_near(exact, 1e-5));
        const double inner = std::sqrt(depth / 41.47);
        EXPECT_NEAR(summary.at("threshold.S.a").number() / (radius - std::tan(inner * radius) / inner), 1,
                    1e-6);
        ASSERT_EQ(summary.at("bound.S.binding").is_null(), inner * radius < pi / 2);
        if (inner * radius < pi / 2) continue;
        const double binding = summary.at("bound.S.binding").number();
        const double within = std::sqrt((depth - binding) / 41.47);
        EXPECT_NEAR(within * radius, pi - std::atan(within / std::sqrt(binding / 41.47)), 1e-8);
    }
}

TEST_P(OwnPotential, GivesTheHardSpheresPhasesAndCrossSection) {
    const Value summary = summary_of(spinless({"potential.local=where(r < 1.5, 1e30, 0)",
                                               "channels={j_max=15}", "observables.angles=[70]"}),
                                     resources());
    for (std::size_t n = 0; n < wavenumbers.size(); ++n) {
        const double k = wavenumbers[n];
        double total = 0;
        std::complex<double> amplitude = 0;
        for (int l = 0; l <= 15; ++l) {
            const double exact = std::atan(std::sph_bessel(l, 1.5 * k) / std::sph_neumann(l, 1.5 * k));
            EXPECT_NEAR(std::remainder(
                            summary.at("phases").table()[l].value.list()[n].number() - degrees(exact), 180),
                        0, 1e-5);
            total += 40 * pi / (k * k) * (2 * l + 1) * std::pow(std::sin(exact), 2);
            amplitude += (2 * l + 1) * std::sin(exact) * std::legendre(l, std::cos(70 * pi / 180)) / k *
                         std::polar(1.0, exact);
        }
        EXPECT_NEAR(summary.at("sigma_total").list()[n].number() / total, 1, 1e-6);
        EXPECT_NEAR(summary.at("dsigma").list()[n].at("0").number() / (10 * std::norm(amplitude)), 1, 1e-6);
    }
    EXPECT_NEAR(summary.at("phases.S.3").number(), degrees(-3), 1e-5);
    EXPECT_NEAR(summary.at("threshold.S.r").number(), 1, 1e-6);
}

TEST_P(OwnPotential, AgreesBetweenTheRadialEquationAndMomentumSpace) {
    const Case local = spinless({malfliet_tjon, "channels.names=['S', 'P', 'F']"});
    const Value radial = summary_of(local, resources());
    EXPECT_EQ(radial.at("mesh.kind").text(), "radial");
    EXPECT_THAT(numbers(radial.at("phases.S")), are_near({149.81269, 82.68018, 46.59763, 8.90429}, 1e-5));
    const Value meshed =
        summary_of(with(local, {"mesh={kind='tangent', points=120, scale=800}"}), resources());
    for (const auto& [name, phases] : radial.at("phases").table())
        EXPECT_THAT(numbers(meshed.at("phases").at(name)), are_near(numbers(phases), 1e-5)) << name;
    EXPECT_NEAR(meshed.at("bound.S.binding").number(), radial.at("bound.S.binding").number(), 1e-6);
}

/// Lengths a million times as long, and the mass of a heavy atom, leave the phases as they are.
TEST_P(OwnPotential, HasNoScaleOfItsOwn) {
    const Value nuclear = summary_of(spinless({"potential.local=400*((2/r)^12 - (2/r)^6)"}), resources());
    const Value atomic = summary_of(
        spinless({"potential.local=400e-14*((2e6/r)^12 - (2e6/r)^6)", "kinematics.hbar2_over_2mu=0.4147",
                  "kinematics.momenta=[0.1e-6, 0.5e-6, 1e-6, 2e-6]"}),
        resources());
    EXPECT_THAT(numbers(atomic.at("phases.S")), are_near(numbers(nuclear.at("phases.S")), 1e-5));
    EXPECT_NEAR(atomic.at("bound.S.binding").number() * 1e14 / nuclear.at("bound.S.binding").number(), 1,
                1e-6);
    EXPECT_TRUE(atomic.at("threshold.S.r").is_null());
    EXPECT_THAT(to_json(atomic.at("warnings")), testing::HasSubstr("effective range"));
}

/// The barrier leaves a resonance narrower than rounding, just below the last energy.
TEST_P(OwnPotential, HasNoStepHiddenAtTheEndOfASweep) {
    const Case trap = spinless(
        {"potential.local=where(r < 2, -20, where(r < 8, 600, 0))", "kinematics={energies=[119.782375]}"});
    const Result dense = run(with(trap, {"kinematics.energies={from=10, to=119.782375, count=100000}"}),
                             {.resources = resources()});
    EXPECT_NEAR(column(dense, "phases", "S").back(), summary_of(trap, resources()).at("phases.S.0").number(),
                1e-5);
}

TEST(OwnTable, GivesWhatItsFormulaGives) {
    const ScratchFolder folder;
    const auto tabulated = [&](const std::string& text) {
        io::write_file(folder.path() / "v.csv", text);
        Case description = spinless({"potential.local={file='v.csv'}"});
        description.folder = folder.path();
        return summary_of(description);
    };
    std::string rows = "Malfliet-Tjon III\nV (MeV);r (fm)\n";
    for (int n = 2000; n > 0; --n) {
        const double r = 20 * std::pow(n / 2000.0, 2);
        rows += fmt::format("{:e};{:e}\n",
                            (1438.720 * std::exp(-3.11 * r) - 626.885 * std::exp(-1.55 * r)) / r, r);
    }
    std::ranges::replace(rows, '.', ',');
    // The table has seven digits.
    EXPECT_THAT(numbers(tabulated(rows).at("phases.S")),
                are_near(numbers(summary_of(spinless({malfliet_tjon})).at("phases.S")), 1e-4));

    const Value well = tabulated("r,V\n0,-35\n1,-35\n2.05,-35\n2.05,0\n");
    EXPECT_THAT(numbers(well.at("phases.S")),
                are_near({150.3741845, 84.7592888, 47.1480110, 22.4787135}, 1e-5));
    EXPECT_THAT(well.at("warnings").list(), testing::IsEmpty());
    const Value typed = tabulated("r,V\n0,-35\n1,-35\n2,-35\n2.04999,-35\n2.05001,0\n3,0\n5,0\n");
    EXPECT_THAT(numbers(typed.at("phases.S")), are_near(numbers(well.at("phases.S")), 1e-5));
    EXPECT_THAT(to_json(tabulated("r,V\n0,-35\n2,-35\n2.01,-20\n2.02,0\n5,0\n").at("warnings")),
                testing::HasSubstr("swings"));
    EXPECT_THAT([&] { tabulated("r,V(r)\nfm,GeV\n0,1\n2,1\n"); }, is_refused("v.csv:1", "MeV"));
    EXPECT_THAT(to_json(tabulated("0 -35\n1 -20\n2 -10\n").at("warnings")), testing::HasSubstr("drops to 0"));
    EXPECT_THAT([&] { tabulated("r,V\n0,1\n2,1\n1,1\n"); }, is_refused("v.csv:4", "sort"));
    EXPECT_THAT([&] { tabulated("r [nm],V\n0,1\n2,1\n"); }, is_refused("v.csv:1", "fm"));
}

TEST(OwnFormula, IsTakenToItsLimitOnTheDiagonalAndEndsWhereItEnds) {
    const Value well = summary_of(
        spinless({"constants.R=2.05/197.3269804", "mesh={points=200, scale=400}",
                  "potential.momentum=-35*(sin((p - pp)*R)/(p - pp) - sin((p + pp)*R)/(p + pp))/(pi*p*pp)"}));
    EXPECT_THAT(numbers(well.at("phases.S")),
                are_near({150.3741845, 84.7592888, 47.1480110, 22.4787135}, 1e-3));

    // A contact with a sharp cutoff has 1/a = 2/pi (cutoff + 1/(M C)).
    const Value contact = summary_of(spinless({"potential.momentum=where(max(p, pp) < 500, -3e-6, 0)"}));
    const double mass = scattering::hbar_c * scattering::hbar_c / 41.47;
    EXPECT_NEAR(contact.at("threshold.S.a").number(), scattering::hbar_c * pi / 2 / (500 - 1 / (mass * 3e-6)),
                1e-8);
}

TEST(OtherParticles, HaveEqualMassesUnlessTheCaseSaysOtherwise) {
    const Case light =
        spinless({"potential.local=-exp(-r)", "kinematics={hbar2_over_2mu=10, energies=[0.02]}"});
    EXPECT_NEAR(summary_of(light).at("momenta.0").number(), std::sqrt(0.02 / 2 / 10), 1e-12);
    EXPECT_NEAR(summary_of(with(light, {"kinematics.mass_ratio=0.25"})).at("momenta.0").number(),
                std::sqrt(0.02 * 0.8 / 10), 1e-6);
}

}  // namespace
}  // namespace undula::test
