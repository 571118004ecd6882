#include <fmt/core.h>

#include <cmath>
#include <random>

#include "support.hpp"
#include "undula/gpe.hpp"

namespace undula::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

UNDULA_ON_EACH_DEVICE(GroundStates);

Case relaxed(const std::vector<int>& points, const Numbers& half_lengths,
             const std::vector<std::string>& assignments) {
    return with(condensate(points, half_lengths, {"ground_state={}"}), assignments);
}

Case disc(const std::vector<std::string>& assignments = {}) {
    return with(relaxed({96, 96}, {8, 8}, {"model={ trap = [1, 1], contact = 100 }"}), assignments);
}

double found(const Value& summary, const std::string& key) {
    return summary.at("ground_state." + key).number();
}

auto fails_with(const char* words) {
    return testing::ThrowsMessage<RunFailure>(HasSubstr(words));
}

TEST_P(GroundStates, ABrightSolitonIsFoundWithoutATrap) {
    const Value summary =
        summary_of(relaxed({256}, {30}, {"model.contact=-1", "initial.mass=2"}), resources());
    EXPECT_NEAR(found(summary, "energy"), -1.0 / 3, 1e-13);  // of sech(x)
    EXPECT_NEAR(found(summary, "mu"), -0.5, 1e-9);
    EXPECT_NEAR(found(summary, "virial"), 0, 1e-8);
    EXPECT_LE(found(summary, "residual"), 1e-9);
    EXPECT_THAT(summary.at("warnings").list(), IsEmpty());
}

TEST_P(GroundStates, ARotatingOscillatorHasTheZeroPointEnergyOfItsModes) {
    // The two frequencies' squares add up to wx^2 + wy^2 + 2 Omega^2, and multiply to (wx^2 - Omega^2)(wy^2 -
    // Omega^2).
    const Value summary =
        summary_of(relaxed({64, 45}, {9, 7}, {"model={ trap = [1, 1.5], rotation = 0.7 }"}), resources());
    EXPECT_NEAR(found(summary, "energy"), std::sqrt(3.25 + 0.98 + 2 * std::sqrt(0.51 * 1.76)) / 2, 1e-12);
}

TEST_P(GroundStates, DipolarCloudsAndDropletsMatchAnIndependentSolver) {
    const Value trapped = summary_of(
        relaxed({48, 48, 48}, {6.5, 6.5, 10},
                {"model={ trap = [1, 1, 0.5], contact = 207.16, dipolar = { strength = 33.146 } }"}),
        resources());
    EXPECT_NEAR(found(trapped, "energy"), 2.72809923, 1e-8);  // to the digits given
    EXPECT_NEAR(found(trapped, "parts.dipolar"), -0.06991756, 1e-8);
    EXPECT_NEAR(found(trapped, "virial"), 0, 1e-7);
    EXPECT_LT(found(trapped, "iterations"), 60);

    const Value droplet = summary_of(
        relaxed({64, 64, 96}, {3, 3, 9},
                {"model={ contact = 212.79, lhy = 111.76, dipolar = { strength = 347.92 } }",
                 "initial={ psi = 'exp(-4*(x^2 + y^2) - z^2/8)', mass = 1 }", "ground_state.tolerance=1e-5"}),
        resources());
    EXPECT_NEAR(found(droplet, "energy"), -2.25475, 2e-4);
    EXPECT_NEAR(found(droplet, "rms.2"), 1.98355, 2e-4);
}

/// Under a model with every term, a ground state only turns its phase, at the rate mu.
TEST_P(GroundStates, AreStationaryUnderRandomModels) {
    std::mt19937 random(5);
    const auto any = [&] { return std::uniform_real_distribution(0.5, 1.0)(random); };
    for (int trial = 0; trial < 3; ++trial) {
        gpe::Simulation simulation(
            condensate(
                {36, 35, 33}, {7, 7, 7},
                {fmt::format("model={{ trap = [1, {}, 1.1], contact = {}, lhy = {}, rotation = {}, potential "
                             "= '{}*sin(x + z)' }}",
                             0.5 + any(), 30 * any(), 20 * any(), 0.3 * any(), 0.3 * any()),
                 fmt::format("model.dipolar={{ strength = {}, axis = [{}, 0, 1] }}", 10 * any(), any()),
                 fmt::format("model.nonlocal={{ strength = {}, kernel = 'exp(-x^2 - y^2 - z^2)' }}", any()),
                 fmt::format("initial.mass={}", 2 * any()), "evolve.dt=0.01"}),
            resources());
        const double mass = simulation.observables().mass;
        const gpe::GroundState state = simulation.ground_state();
        EXPECT_NEAR(state.observables.mass, mass, 1e-13);
        EXPECT_FALSE(state.virial);
        Values expected = simulation.psi();
        for (auto& value : expected) value *= std::polar(1.0, -0.05 * state.observables.mu);
        simulation.advance_to(0.05);
        EXPECT_LT(distance(simulation.psi(), expected), 2e-6);  // the shears and Lz differ at the edge
    }
}

TEST_P(GroundStates, ACoarseGridChangesTheWayButNotTheEnd) {
    const Value summary =
        summary_of(disc({"grid.points=[2048, 2048]", "ground_state.tolerance=1e-7"}), resources());
    EXPECT_NEAR(found(summary, "energy"), 3.9459441947, 1e-9);
    EXPECT_NEAR(found(summary, "mu"), 5.7597536496, 1e-7);
}

TEST_P(GroundStates, AStateThatIsStationaryAlreadyIsLeftAlone) {
    gpe::Simulation simulation(disc({"grid.points=[256, 256]"}), resources());
    simulation.ground_state();
    const Values first = simulation.psi();
    EXPECT_LE(simulation.ground_state().iterations, 2);
    EXPECT_EQ(simulation.psi(), first);
}

TEST_P(GroundStates, TheDefaultToleranceYieldsToRoundOffAndAGivenOneDoesNot) {
    const Case fine = relaxed({1 << 15}, {8}, {"model={ trap = [1], contact = 10 }"});
    EXPECT_NEAR(found(summary_of(fine, resources()), "energy"), 1.9471272151, 1e-9);
    EXPECT_THAT(
        [&] { summary_of(with(fine, {"grid.points=[128]", "ground_state.tolerance=1e-18"}), resources()); },
        fails_with("stopped falling"));
}

TEST_P(GroundStates, SinglePrecisionSearchesInDouble) {
    const Value summary = summary_of(disc({"evolve={ t_end = 0.1, dt = 0.01 }"}), resources(Precision::f32));
    const double rounding = found(summary, "mass") - 1;
    EXPECT_NEAR(found(summary, "energy"), 3.9459441947 + 5.7597536496 * rounding, 1e-9);
    EXPECT_NEAR(summary.at("final.energy").number(), 3.9459441947, 1e-4);
}

TEST_P(GroundStates, FurtherStartsFindTheLatticeThatASymmetricStartMisses) {
    struct Lattice {
        const char* model;
        double energy;
        int vortices;
    };
    for (const auto& [model, energy, vortices] :
         {Lattice{"model.rotation=0.57", 3.96892171 - 0.17, 1},
          Lattice{"model.rotation=-0.65", 3.65061387, 3}, Lattice{"model.rotation=0.8", 3.19037110, 7}}) {
        const Value summary =
            summary_of(disc({model, "ground_state={ starts = 6, tolerance = 1e-6 }"}), resources());
        EXPECT_NEAR(found(summary, "energy"), energy, 2e-7) << model;
        EXPECT_EQ(found(summary, "vortices"), vortices) << model;
        EXPECT_EQ(summary.at("final.energy").number(), found(summary, "energy"));
        ASSERT_EQ(summary.at("starts").list().size(), 6);
        for (const Value& start : summary.at("starts").list())
            EXPECT_GE(start.at("energy").number(), energy - 2e-7);
    }
}

/// Straight steps alone take 5,000 iterations for the lattice, and 800 for the soliton.
TEST_P(GroundStates, AStateThatOnlyTheGridPinsIsMovedAlongItsSymmetry) {
    const Case lattice = relaxed({80, 80}, {8, 8},
                                 {"model={ potential = '(x^2 + y^2)/2', contact = 100, rotation = 0.65 }",
                                  "ground_state.max_iterations=600",
                                  "initial={ psi = 'exp(-(x^2 + y^2)/10)', mass = 1, vortices = [[1.2, 0.3], "
                                  "[-0.8, 0.9], [-0.4, -1.2]] }"});
    EXPECT_NEAR(found(summary_of(lattice, resources()), "energy"), 3.65061387, 2e-8);

    const Case soliton = relaxed({128}, {16},
                                 {"model.contact=-1", "initial={ psi = 'exp(-(x - 0.1)^2)', mass = 2 }",
                                  "ground_state={ max_iterations = 400, tolerance = 1e-12 }"});
    EXPECT_NEAR(found(summary_of(soliton, resources()), "energy"), -1.0 / 3, 1e-9);
}

TEST_P(GroundStates, APoleOnACoarserGridAndASteepWallDoNoHarm) {
    const Value pole = summary_of(disc({"grid.points=[275, 275]", "model.potential=0.1/sqrt(x^2 + y^2)",
                                        "ground_state.tolerance=1e-3"}),
                                  resources());
    EXPECT_LE(found(pole, "residual"), 1e-3);

    // The wall reaches 1e14, and magnifies the rounding errors of psi.
    const Value walled =
        summary_of(disc({"model={ potential = '((x^2 + y^2)/25)^20', contact = 500 }"}), resources());
    EXPECT_LE(found(walled, "residual"), 1e-7);
    EXPECT_EQ(to_json(walled.at("warnings")).find("stopped falling") != std::string::npos,
              found(walled, "residual") > 1e-9);
}

TEST_P(GroundStates, FurtherStartsBreakASymmetryWithoutRotation) {
    const Case ring =
        relaxed({256}, {15}, {"model.contact=-1", "initial={ psi = 1, mass = 2 }", "ground_state.starts=3"});
    const Value summary = summary_of(ring, resources());
    EXPECT_NEAR(summary.at("starts.0.energy").number(), -1.0 / 15, 1e-12);  // uniform
    EXPECT_NEAR(found(summary, "energy"), -1.0 / 3, 1e-10);
}

TEST_P(GroundStates, CollapseAndNoConvergenceAreFailures) {
    const auto running = [&](const Case& description) {
        return [=] { summary_of(description, resources()); };
    };
    EXPECT_THAT(running(disc({"model.contact=-6.5"})),
                fails_with("collapse"));  // the critical value is -5.85
    EXPECT_NEAR(found(summary_of(disc({"model.contact=-4"}), resources()), "virial"), 0, 1e-6);
    EXPECT_THAT(
        running(relaxed({32, 32, 32}, {5, 5, 5},
                        {"model={ trap = [1, 1, 0.5], contact = 10, dipolar = { strength = 200 } }"})),
        fails_with("collapse"));
    EXPECT_THAT(running(disc({"model.contact=[[-10, 0], [0, 1]]", "initial.mass=[1, 100]"})),
                fails_with("collapse"));
    try {
        run(disc({"ground_state.max_iterations=3"}), {.resources = resources(), .keep_frames = true});
        ADD_FAILURE();
    } catch (const RunFailure& failure) {
        EXPECT_THAT(failure.what(),
                    AllOf(HasSubstr("did not converge: after 3 iterations"), HasSubstr("max_iterations")));
        EXPECT_EQ(failure.partial().summary.at("starts.0.iterations").integer(), 3);
        EXPECT_TRUE(failure.partial().summary.at("ground_state").is_null());
        EXPECT_EQ(failure.partial().summary.at("starts.0.outcome").text(), "out of iterations");
        EXPECT_EQ(failure.partial().frames.axes.at(0).values.size(), 1);
    }
}

TEST_P(GroundStates, TheVirialIdentityShowsAPoorGrid) {
    const Value summary = summary_of(disc({"grid.box=[[-3.5, 3.5], [-8, 8]]"}), resources());
    EXPECT_THAT(to_json(summary.at("warnings")), AllOf(HasSubstr("virial"), HasSubstr("edge")));
}

TEST(GroundState, ASearchCanBeStopped) {
    const Result result =
        run(disc({"grid.points=[200, 200]", "model.rotation=0.9", "ground_state.starts=1000",
                  "evolve={ t_end = 1, dt = 0.01 }"}),
            {.resources = {.device = "cpu"}, .on_progress = [](const Progress&) { return false; }});
    EXPECT_EQ(result.summary.at("status").text(), "stopped");
    EXPECT_EQ(result.summary.find("steps"), nullptr);
}

TEST(GroundState, RotationThatTheTrapCannotHoldIsRefused) {
    EXPECT_THAT([] { summary_of(disc({"model.rotation=-1"})); },
                is_refused("model.rotation", "no ground state"));
    gpe::Simulation simulation(condensate({16, 16}, {4, 4}, {"model={ trap = [1, 0], rotation = 0.1 }"}),
                               {.device = "cpu"});
    EXPECT_THAT([&] { simulation.ground_state(); }, is_refused("rotation"));
    EXPECT_THAT([] { summary_of(disc({"model.rotation=0.8", "model.kinetic=0.125"})); },
                is_refused("rotation", "0.5"));
    const Case quartic =
        disc({"model.rotation=1.1", "model.potential=(x^2 + y^2)^2/10", "ground_state.tolerance=1e-4"});
    EXPECT_EQ(summary_of(quartic).at("status").text(), "done");
}

}  // namespace
}  // namespace undula::test
