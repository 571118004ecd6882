#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "support.hpp"
#include "undula/gpe.hpp"

namespace undula::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

UNDULA_ON_EACH_DEVICE(Stages);

Case oscillator(const std::vector<std::string>& assignments) {
    return with(condensate({64}, {8}, {"model.trap=[1]"}), assignments);
}

TEST_P(Stages, ChangeTheModelKeyByKeyWhileTimeRunsOn) {
    // A pushed cloud swings to x = 2, is held there for a while, and then falls under a force that grows from
    // t = 4.
    const Case swung =
        oscillator({"model.contact=3", "ground_state={}", "grid={ points = [128], box = [[-14, 14]] }",
                    "evolve=[{ t_end = 'pi', dt = 0.01 }, { t_end = 4 }, { t_end = 5 }]",
                    "evolve.0.model.potential=-x", "evolve.1.model.potential=-2*x",
                    "evolve.2.model={ potential = '-x*sqrt(t - 4 + 1e-9)^4', trap = [0] }",
                    "output={ every = 1.5, fields_every = 2 }"});
    const Result result = run(swung, {.resources = resources(), .keep_frames = true});
    EXPECT_NEAR(result.summary.at("final.center.0").number(), 2 + 1.0 / 12, 1e-7);
    EXPECT_EQ(result.summary.at("steps").integer(), 315 + 86 + 100);
    EXPECT_THAT(column(result, "observables", "t"), are_near({0, 1.5, 3, pi, 4, 4.5, 5}, 1e-12));
    EXPECT_THAT(result.frames.axes[0].values, are_near({0, 2, 4, 5}, 1e-12));

    gpe::Simulation simulation(swung, resources());
    simulation.ground_state();
    simulation.advance_to(3.5);
    EXPECT_NEAR(simulation.observables().center[0], 2, 1e-7);
    EXPECT_THAT([&] { simulation.advance_to(1); }, is_refused("forwards"));
    simulation.advance_to(6);
    EXPECT_NEAR(simulation.observables().center[0], 2 + 16.0 / 12, 1e-3);  // it has begun to fill the box
}

TEST_P(Stages, AFrameFallsAtAStagesEndOnlyIfItIsDue) {
    const Result result =
        run(oscillator({"evolve=[{ t_end = 0.95, dt = 0.1 }, { t_end = 2 }, { t_end = 2.5 }]",
                        "output.fields_every=1"}),
            {.resources = resources(), .keep_frames = true});
    EXPECT_THAT(result.frames.axes[0].values, are_near({0, 1.05, 2, 2.5}, 1e-12));
}

TEST_P(Stages, WarnOfTheEdgeUnderNoiseAndOfFramesThatTheLastBoxCuts) {
    const auto warnings = [&](const std::vector<std::string>& assignments) {
        return to_json(run(oscillator(assignments), {.resources = resources(), .keep_frames = true})
                           .summary.at("warnings"));
    };
    EXPECT_THAT(warnings({"evolve={ t_end = 5, dt = 0.01, noise = 0.003, model = { trap = [0] } }"}),
                HasSubstr("edge"));
    EXPECT_THAT(
        warnings({"grid={ points = [256], box = [[-16, 16]] }", "initial.psi=exp(-(x - 8)^2/2)",
                  "output.fields_every=0.5",
                  "evolve=[{ t_end = 'pi/2', dt = 0.01 }, { t_end = 1.6, grid = { box = [[-6, 6]] } }]"}),
        HasSubstr("earlier frames"));
}

TEST_P(Stages, DriftsCountFromJustAfterTheQuench) {
    const Value summary =
        summary_of(oscillator({"evolve={ t_end = 1, dt = 0.01, model = { trap = [1.5] } }"}), resources());
    EXPECT_NEAR(summary.at("initial.energy").number(), 0.5, 1e-13);
    EXPECT_NEAR(summary.at("final.energy").number(), (1 + 2.25) / 4, 1e-9);
    EXPECT_NEAR(summary.at("energy_drift").number(), 0, 1e-9);
}

TEST_P(Stages, ACloudFliesOnInALargerBox) {
    const Case released =
        condensate({48, 40}, {8, 7},
                   {"model.trap=[1, 2]", "output={ fields_every = 2.5, fields = ['density'] }",
                    "evolve=[{ t_end = 1, dt = 0.01 }, { t_end = 3, dt = 0.5, model = { trap = [0, 0] }, "
                    "grid = { points = [90, 189], box = [[-15, 16], [-22, 22]] } }]"});
    const Result result = run(released, {.resources = resources(), .keep_frames = true});
    EXPECT_THAT(numbers(result.summary.at("final.width")),
                are_near({std::sqrt(5 / 2.0), std::sqrt(17 / 4.0)}, 1e-9));
    EXPECT_NEAR(result.summary.at("mass_drift").number(), 0, 1e-12);
    EXPECT_THAT(result.summary.at("warnings").list(), IsEmpty());
    const auto& density = std::get<Numbers>(result.frames.fields[0].values);
    ASSERT_EQ(density.size(), 3 * 90 * 189);
    EXPECT_NEAR(std::accumulate(density.begin(), density.end(), 0.0) * 31 / 90 * 44 / 189, 3, 1e-11);

    const Value cut = summary_of(with(released, {"evolve.1.grid.box=[[-1, 1], [-22, 22]]"}), resources());
    EXPECT_THAT(cut.at("warnings.0").text(), HasSubstr("(evolve.1.grid) changes the mass"));
}

TEST_P(Stages, AnEarlierResultIsInterpolatedToAnyGrid) {
    const ScratchFolder folder;
    const char* const pair = "initial.psi=['exp(-(x - 1)^2 - y^2/2 + 2*i*x)', 'y*exp(-x^2 - y^2)']";
    run(condensate({600, 45}, {9, 9}, {pair, "grid.points.1=75", "output.fields=['column_x', 'psi']"}),
        {.resources = resources(), .out = folder.path()});
    for (const char* const grid : {"grid={ points = [600, 75], box = [[-9, 9], [-9, 9]] }",
                                   "grid={ points = [77, 150], box = [[-9, 9], [-9, 9]] }",
                                   "grid={ points = [5000, 40], box = [[-20, 7.7], [-8.1, 12]] }"}) {
        const Case direct = condensate({2, 2}, {1, 1}, {grid, pair});
        const Case restarted =
            with(direct, {fmt::format("initial.psi={{ file = '{}/result.h5' }}", folder.path().string())});
        EXPECT_LT(distance(gpe::Simulation(restarted, resources()).psi(),
                           gpe::Simulation(direct, resources()).psi()),
                  1e-13)
            << grid;
    }
}

TEST_P(Stages, NoiseHasItsSizeAndFollowsItsSeed) {
    const Case uniform = condensate({128, 128}, {1, 1}, {"initial={ psi = 2, noise = 0.01, seed = 7 }"});
    const Values noisy = gpe::Simulation(uniform, resources()).psi();
    const Values clean(noisy.size(), 2);
    EXPECT_NEAR(distance(noisy, clean), 0.01, 2e-4);  // five standard errors
    EXPECT_LT(distance(gpe::Simulation(uniform, {.device = "cpu", .threads = 1}).psi(), noisy), 1e-15);
    EXPECT_NEAR(distance(gpe::Simulation(with(uniform, {"initial.seed=8"}), resources()).psi(), noisy),
                std::sqrt(2e-4), 3e-4);

    // A stage's own noise is independent of the first, under the same seed.
    gpe::Simulation staged(with(uniform, {"evolve={ dt = 1e-12, noise = 0.01 }"}), resources());
    staged.advance_to(1e-12);
    EXPECT_NEAR(distance(staged.psi(), clean), std::sqrt(2e-4), 5e-4);
    EXPECT_THAT(
        summary_of(oscillator({"initial.noise=0.01", "evolve={ t_end = 1, dt = 0.001 }"}), resources())
            .at("warnings")
            .list(),
        IsEmpty());
}

TEST_P(Stages, IntegralsColumnsAndMomentaOfAGaussianAreExact) {
    const Result result =
        run(condensate({48, 45, 40}, {8, 8, 8},
                       {"initial={ psi = 'exp(-((x - 1)^2 + y^2 + z^2)/2 + 2*i*x)', mass = [1, 2] }",
                        "output={ fields = ['column_y', 'momentum_density'], integrals = { moment = '(x + t "
                        "+ 1)*density', pairs = 'density^2' } }"}),
            {.resources = resources(), .keep_frames = true});
    EXPECT_NEAR(result.summary.at("final.integrals.moment").number(), 6, 1e-12);
    EXPECT_THAT(column(result, "observables", "pairs"), are_near({9 / std::pow(2 * pi, 1.5)}, 1e-10));

    const auto& [axes, fields] = result.frames;
    EXPECT_THAT(fields[0].axes, ElementsAre("t", "component", "x", "z"));
    EXPECT_THAT(fields[1].axes, ElementsAre("t", "component", "kx", "ky", "kz"));
    const auto at = [&](const char* axis, int index) {
        return std::ranges::find(result.frames.axes, axis, &Column::name)->values.at(index);
    };
    EXPECT_NEAR(std::get<Numbers>(fields[0].values).at((48 + 25) * 40 + 22),
                2 / pi * std::exp(-std::pow(at("x", 25) - 1, 2) - std::pow(at("z", 22), 2)), 1e-12);
    EXPECT_NEAR(
        std::get<Numbers>(fields[1].values).at(((48 + 30) * 45 + 21) * 40 + 23),
        2 / std::pow(pi, 1.5) *
            std::exp(-std::pow(at("kx", 30) - 2, 2) - std::pow(at("ky", 21), 2) - std::pow(at("kz", 23), 2)),
        1e-10);
    EXPECT_NEAR(at("ky", 22), 0, 1e-14);
}

TEST(Stage, FaultsInAnyStageAreFoundBeforeTheFirst) {
    const auto reading = [](const char* second, const char* more = "constants={}") {
        return [=] {
            summary_of(oscillator({fmt::format("evolve=[{{ t_end = 1e6, dt = 1e-3 }}, {}]", second), more}));
        };
    };
    EXPECT_THAT(reading("{ t_end = 5 }"), is_refused("evolve.t_end", "t runs on"));
    EXPECT_THAT(reading("{ t_end = 2e6, model = { contcat = 1 } }"), is_refused("contcat", "contact"));
    EXPECT_THAT(reading("{ t_end = 2e6, model = { potential = '1/x' } }"),
                is_refused("model.potential", "x = 0"));
    EXPECT_THAT(reading("{ t_end = 2e6, model = { contact = [[1, 0], [0, 1]] } }"),
                is_refused("model.contact"));
    EXPECT_THAT(reading("{ t_end = 2e6, grid = { points = [8, 8], box = [[0, 1], [0, 1]] } }"),
                is_refused("number of axes"));
    EXPECT_THAT(reading("{ t_end = 2e6, gas = { loss = 0 } }"), is_refused("no [gas]"));
    EXPECT_THAT(reading("3"), is_refused("[[evolve]]"));
    EXPECT_THAT(reading("{ t_end = 2e6 }", "output.integrals.energy=density"),
                is_refused("output.integrals.energy", "already"));
    EXPECT_THAT(reading("{ t_end = 2e6 }", "output.integrals={ '=a/b' = 1 }"), is_refused("a name is"));
    EXPECT_THAT(reading("{ t_end = 2e6 }", "output.fields=['column_x']"), is_refused("two axes"));
}

}  // namespace
}  // namespace undula::test
