// The reference phases agree to 2e-9 degrees with the potentials of Tic-tac (LO) and of Ekström et al.
// (NNLO_opt), solved by nn-studio. They are held to the default mesh's 1e-5 degrees.

#include "quadrature/gauss.hpp"
#include "scattering/cases.hpp"

namespace undula::test {
namespace {

UNDULA_ON_EACH_DEVICE(ChiralPotential);

Case thesis(const std::vector<std::string>& assignments) {
    return with(chiral({"potential.preset=lo450", "kinematics.beam=proton"}), assignments);
}

void expect_phases(const Value& summary, const std::map<std::string, Numbers>& expected) {
    for (const auto& [name, phases] : expected)
        EXPECT_THAT(numbers(summary.at("phases").at(name)), are_near(phases, 1e-5)) << name;
    EXPECT_THAT(summary.at("warnings").list(), testing::IsEmpty());
}

TEST_P(ChiralPotential, GivesTheThesisStoredPhasesOnItsOwnMeshes) {
    for (const char* method : {"scheme.method=tridiagonal", "scheme.method=lu"}) {
        const Result result = run(thesis({"kinematics.energies=[100]", "channels.names=['1S0']", method,
                                          "mesh={kind='tangent', study=[3, 4, 5, 10, 40, 100]}"}),
                                  {.resources = resources()});
        EXPECT_THAT(column(result, "convergence", "1S0"),
                    are_near({34.9762, 51.2717, 66.5166, 55.6755, 54.4764, 54.4740}, 1e-4));
        EXPECT_NEAR(result.summary.at("convergence.error.4").number(), 2.4e-3, 1e-4);
    }
}

TEST_P(ChiralPotential, GivesTheKnownPhasesAtEachOrder) {
    expect_phases(summary_of(thesis({"kinematics.energies=[1, 300]"}), resources()),
                  {{"1S0", {63.588077, 23.755183}},
                   {"3S1", {147.627347, 19.366036}},
                   {"3D1", {-0.006086, -39.920396}},
                   {"E1", {0.141697, 11.523500}},
                   {"3P0", {0.278446, 24.598325}},
                   {"E2", {-0.001584, -2.961685}}});
    expect_phases(
        summary_of(thesis({"kinematics.energies=[10, 100]", "channels.convention=blatt-biedenharn"}),
                   resources()),
        {{"3S1", {104.682164, 54.364677}}, {"3D1", {-0.776630, -17.192109}}, {"E1", {1.700534, 6.238706}}});
    expect_phases(
        summary_of(chiral({"kinematics.energies=[10, 100]", "potential.order=nlo"}), resources()),
        {{"1S0", {75.167811, 19.477461}}, {"E1", {1.367963, 0.613787}}, {"3P2", {3.183039, 89.975443}}});
    expect_phases(summary_of(chiral({"kinematics.energies=[50, 200]"}), resources()),
                  {{"1S0", {39.959536, 6.622925}},
                   {"3S1", {62.274916, 17.919482}},
                   {"3D1", {-6.647331, -20.810570}},
                   {"E1", {2.190735, 2.879905}},
                   {"1P1", {-10.009380, -21.669747}},
                   {"3P0", {10.440422, -12.392589}},
                   {"3P1", {-8.136428, -27.066891}},
                   {"3P2", {6.033996, 12.548167}},
                   {"3F2", {0.307088, 1.593534}},
                   {"3D2", {9.046648, 24.145141}},
                   {"3G3", {-0.261373, -2.448172}},
                   {"E3", {1.603957, 5.368831}},
                   {"1F3", {-1.140670, -3.206918}}});
}

TEST_P(ChiralPotential, GivesTheThresholdAndTheDeuteron) {
    const Value summary = summary_of(chiral({}), resources());
    for (const auto& [path, value] : std::map<std::string, double>{{"threshold.1S0.a", -23.74915},
                                                                   {"threshold.1S0.r", 2.68360},
                                                                   {"threshold.3S1.a", 5.41924},
                                                                   {"threshold.3S1.r", 1.75488},
                                                                   {"bound.3S1.binding", 2.224585}})
        EXPECT_NEAR(summary.at(path).number(), value, 1e-5) << path;
    EXPECT_NEAR(summary.at("bound.3S1.d_state").number(), 4.0458, 1e-4);
    EXPECT_TRUE(summary.at("bound.1S0.binding").is_null());
    EXPECT_EQ(summary.find("bound.3P0"), nullptr);
}

/// One-pion exchange alone binds more states as the cutoff rises.
TEST_P(ChiralPotential, FollowsLevinsonsTheorem) {
    const Value summary = summary_of(
        thesis({"potential.couplings.cutoff=4000", "kinematics.energies=[1e-8]", "channels.j_max=1"}),
        resources());
    EXPECT_NEAR(summary.at("phases.3S1.0").number(), 360, 1e-3);
    EXPECT_NEAR(summary.at("phases.3P0.0").number(), 180, 1e-3);
    EXPECT_NEAR(summary.at("phases.3P1.0").number(), 0, 1e-3);
    EXPECT_GT(summary.at("bound.3P0.binding").number(), 0);
}

/// More channels mean more nodes in the angle, and the highest waves have only the pion's Born term.
TEST_P(ChiralPotential, HasAConvergedProjectionUpToTheHighestJ) {
    for (const char* cutoff : {"potential.couplings.cutoff=500", "potential.couplings.cutoff=1500"}) {
        const Case few =
            chiral({"kinematics.energies=[5, 350]", "mesh.points=40", cutoff, "channels.j_max=1"});
        const Value coarse = summary_of(few, resources());
        const Value fine = summary_of(
            with(few, {"channels={names=['1S0', '3P0', '1P1', '3P1', '3S1', '1(30)30']}"}), resources());
        for (const auto& [name, phases] : coarse.at("phases").table())
            EXPECT_THAT(numbers(phases), are_near(numbers(fine.at("phases").at(name)), 1e-7)) << name;
        EXPECT_NEAR(fine.at("phases.1(30)30.0").number(), 0, 1e-11);
        EXPECT_GT(fine.at("phases.1(30)30.1").number(), 1e-6);
    }
}

TEST_P(ChiralPotential, GivesTheKnownObservablesInEitherConvention) {
    for (const char* convention : {"channels.convention=stapp", "channels.convention=blatt-biedenharn"}) {
        const Value summary =
            summary_of(chiral({"kinematics.energies=[100]", "channels={names=['3P1', '1P1'], j_max=12}",
                               convention, "observables.angles=[10, 60, 120, 170]"}),
                       resources());
        EXPECT_THAT(numbers(summary.at("dsigma.0")), are_near({9.94565, 4.63390, 5.72747, 12.92143}, 1e-5));
        EXPECT_THAT(numbers(summary.at("ay.0")), are_near({0.099635, 0.472104, 0.057296, -0.007920}, 1e-6));
        EXPECT_EQ(summary.at("phases").table().size(), 2);
    }
}

/// EXFOR entry 13753.
TEST_P(ChiralPotential, LiesNearTheMeasuredTotalCrossSections) {
    const Numbers found = numbers(
        summary_of(chiral({"kinematics.energies=[9.92, 14.22, 24.9, 49.15, 101, 199.4]", "observables={}"}),
                   resources())
            .at("sigma_total"));
    const Numbers measured{943.0, 678.3, 381.6, 171.0, 74.43, 42.58};
    for (std::size_t n = 0; n < measured.size(); ++n) EXPECT_NEAR(found[n] / measured[n], 1, 0.025);
}

TEST_P(ChiralPotential, ObeysTheOpticalTheorem) {
    const auto rule = quadrature::gauss_legendre(30);
    Numbers angles;
    for (const auto& node : rule) angles.push_back(std::acos(2 * node.x - 1) * 180 / pi);
    Case description = chiral({"kinematics.energies=[280]"});
    description.settings.set("observables.angles", angles);
    const Value summary = summary_of(description, resources());
    double integral = 0;
    for (std::size_t n = 0; n < rule.size(); ++n)
        integral += 4 * pi * rule[n].weight * summary.at("dsigma.0").list()[n].number();
    EXPECT_NEAR(integral / summary.at("sigma_total.0").number(), 1, 1e-10);
}

TEST(ChiralRun, SaysWhatItCannotVouchFor) {
    const auto warning = [](const Value& summary) { return to_json(summary.at("warnings")); };
    const Value coarse = summary_of(thesis({"mesh={kind='tangent', points=40}", "channels.names=['1S0']"}));
    EXPECT_THAT(warning(coarse), testing::HasSubstr("On this mesh"));
    EXPECT_GT(coarse.at("mesh.error").number(), 1e-3);
    EXPECT_THAT(warning(summary_of(chiral({"kinematics.energies=[900]"}))),
                testing::HasSubstr("above the cutoff"));
    EXPECT_THAT(warning(summary_of(chiral({"potential.order=lo", "potential.couplings.c3=1"}))),
                testing::HasSubstr("no effect"));
    EXPECT_GT(summary_of(chiral({"mesh.scale=400"})).at("mesh.error").number(), 0.1);
    EXPECT_THAT(warning(summary_of(chiral({"channels.j_max=1", "observables={}"}))),
                testing::HasSubstr("end at J = 1"));
    const Value single = summary_of(chiral({}), {.device = "cpu", .precision = Precision::f32});
    EXPECT_THAT(warning(single), testing::HasSubstr("f32"));
    EXPECT_EQ(single.at("precision").text(), "f64");
    EXPECT_THAT([] { summary_of(thesis({"mesh={kind='tangent', scale=0.01}", "channels.names=['1S0']"})); },
                testing::ThrowsMessage<RunFailure>(testing::HasSubstr("not converged")));
}

}  // namespace
}  // namespace undula::test
