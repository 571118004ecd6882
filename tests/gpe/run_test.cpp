#include "undula/run.hpp"

#include <deque>

#include "gpe/read_case.hpp"
#include "gpe/splitting.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;

UNDULA_ON_EACH_DEVICE(Runs);

Case trapped(const std::vector<std::string>& assignments = {}) {
    return with(condensate({64}, {8}, {"model.trap=[1]", "evolve={ t_end = 1, dt = 0.01 }"}), assignments);
}

std::vector<std::string> warnings_of(const Case& description, const Resources& resources) {
    std::vector<std::string> heard;
    const Result result =
        run(description,
            {.resources = resources, .on_warning = [&](const std::string& text) { heard.push_back(text); }});
    EXPECT_EQ(result.summary.at("warnings").list().size(), heard.size());
    return heard;
}

TEST_P(Runs, RowsFallOnTheFirstStepAtOrPastEachMultiple) {
    const auto times = [&](const std::vector<std::string>& assignments) {
        return run(trapped(assignments), {.resources = resources()})
            .tables.at("observables")
            .columns.front()
            .values;
    };
    EXPECT_THAT(times({"evolve.t_end=0.07", "output.every=0.025"}),
                Pointwise(DoubleNear(1e-15), {0.0, 0.03, 0.05, 0.07}));
    EXPECT_THAT(times({"evolve.t_end=0.025", "output.every=1e-30"}),
                Pointwise(DoubleNear(1e-15), {0.0, 0.01, 0.02, 0.025}));
    EXPECT_THAT(times({"output.every=1e300"}), ElementsAre(0, 1));
}

TEST_P(Runs, WarnWhenTheCloudReachesTheEdge) {
    const auto edge = ElementsAre(HasSubstr("edge"));
    EXPECT_THAT(warnings_of(trapped(), resources()), IsEmpty());
    EXPECT_THAT(warnings_of(trapped({"grid.box=[[-3.5, 3.5]]"}), resources()), edge);
    EXPECT_THAT(
        warnings_of(trapped({"grid.box=[[-3.5, 3.5]]", "model={ potential = 'x^2/2' }"}), resources()), edge);
    EXPECT_THAT(warnings_of(trapped({"model={}", "evolve.t_end=4"}), resources()), edge);  // released
}

TEST_P(Runs, DoNotWarnOfTheEdgeOfARing) {
    EXPECT_THAT(warnings_of(trapped({"model={ contact = 1 }", "initial.psi=1"}), resources()), IsEmpty());
    EXPECT_THAT(warnings_of(trapped({"model={ potential = '-cos(pi*x/8)' }", "initial.psi=1"}), resources()),
                IsEmpty());
    for (const Precision precision : {Precision::f64, Precision::f32}) {
        EXPECT_THAT(
            warnings_of(trapped({"model={}", "grid.points=[45]", "initial.psi=1"}), resources(precision)),
            IsEmpty());
    }
}

TEST_P(Runs, WarnOfACoarseGridALongStepAndAnUnstableScheme) {
    EXPECT_THAT(warnings_of(trapped({"initial.psi=exp(-x^2/2 + 7*i*x)", "evolve.t_end=0.05"}), resources()),
                ElementsAre(HasSubstr("spectrum")));
    EXPECT_THAT(warnings_of(trapped({"initial.psi=exp(-(x - 2)^2/2)", "evolve.order=2", "evolve.dt=0.25"}),
                            resources()),
                ElementsAre(HasSubstr("energy has drifted")));
    EXPECT_THAT(warnings_of(trapped({"evolve.scheme=predictor-corrector"}), resources()),
                ElementsAre(HasSubstr("unstable")));
}

TEST_P(Runs, WarningsDependNeitherOnTheOutputNorOnTheZeroOfThePotential) {
    const Case crossing =
        trapped({"model={}", "grid.points=[256]", "initial.psi=exp(-x^2/2 + 16*i*x)", "output.every=1"});
    EXPECT_THAT(warnings_of(crossing, resources()), ElementsAre(HasSubstr("edge")));
    const Case raised = trapped(
        {"initial.psi=exp(-(x - 2)^2/2)", "evolve.order=2", "evolve.dt=0.25", "model.potential=1000"});
    EXPECT_THAT(warnings_of(raised, resources()), ElementsAre(HasSubstr("energy has drifted")));
}

TEST_P(Runs, WarnOfALongRangeKernelThatDoesNotSuitTheGrid) {
    const auto with_kernel = [&](const std::string& kernel) {
        return warnings_of(trapped({"model.nonlocal.strength=1", "model.nonlocal.kernel=" + kernel}),
                           resources());
    };
    EXPECT_THAT(with_kernel("exp(-x^2/1e-4)"), ElementsAre(HasSubstr("does not resolve")));
    EXPECT_THAT(with_kernel("exp(-4*x^2)"), IsEmpty());
    EXPECT_THAT(with_kernel("exp(-(x - 1)^2)"), IsEmpty());  // its energy drifts, as it should

    const Case pancake =
        condensate({32, 32, 32}, {8, 8, 2},
                   {"model={ trap = [1, 1, 16], dipolar = { strength = 1, boundary = 'sphere' } }"});
    EXPECT_THAT(warnings_of(pancake, resources()), ElementsAre(HasSubstr("cut off at 2")));
}

TEST_P(Runs, AFieldThatStopsBeingFiniteFailsAndKeepsItsRows) {
    try {
        run(trapped({"model.potential=sqrt(0.55 - t)*x^2", "output.every=0.25"}), {.resources = resources()});
        FAIL() << "the run went through";
    } catch (const RunFailure& failure) {
        EXPECT_THAT(failure.what(), HasSubstr("between t = 0.5 and t = 0.6;"));
        EXPECT_EQ(failure.partial().summary.at("status").text(), "failed");
        EXPECT_TRUE(failure.partial().summary.at("final").is_null());
        EXPECT_THAT(failure.partial().tables.at("observables").columns.front().values,
                    ElementsAre(0, 0.25, 0.5));
    }
}

TEST_P(Runs, AFaultInTheLastStepsIsReportedOnce) {
    for (const auto& [term, cause] : {std::pair{"model.potential=sqrt(0.015 - t)*x", "stopped being finite"},
                                      std::pair{"model.contact=sqrt(0.017 - t)", "model.contact"}}) {
        const ScratchFolder folder;
        try {
            run(trapped({term, "evolve.t_end=0.02"}), {.resources = resources(), .out = folder.path()});
            ADD_FAILURE() << "the run went through";
        } catch (const RunFailure& failure) {
            EXPECT_THAT(failure.what(), HasSubstr(cause));
            EXPECT_THAT(failure.partial().summary.at("warnings").list(), IsEmpty());
        }
    }
}

TEST_P(Runs, BadFieldsAreRefusedBeforeAnythingIsWrittenAndInADryRun) {
    const ScratchFolder folder;
    for (const bool dry_run : {false, true}) {
        const RunOptions options{.resources = resources(), .out = folder.path() / "out", .dry_run = dry_run};
        EXPECT_THAT([&] { run(trapped({"model.potential=1/(x - 1)"}), options); },
                    is_refused("model.potential", "x = 1"));
        EXPECT_THAT([&] { run(trapped({"initial.psi=log(x)"}), options); },
                    is_refused("initial.psi", "x = -8"));
        EXPECT_THAT([&] { run(trapped({"model.nonlocal={ strength = 1, kernel = '1/x' }"}), options); },
                    is_refused("kernel", "x = 0"));
        EXPECT_THAT([&] { run(trapped({"initial.psi=0"}), options); }, is_refused("mass"));
    }
    EXPECT_THAT(
        [&] {
            run(trapped({"initial.mass=1e300", "model.contact=1"}),
                {.resources = resources(), .out = folder.path() / "out"});
        },
        is_refused("overflows"));
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_P(Runs, ACaseTooLargeIsRefusedAndItsDryRunWarns) {
    const Case huge = condensate({16384, 16384, 16384}, {8, 8, 8}, {});
    EXPECT_THAT([&] { run(huge, {.resources = resources()}); }, is_refused("memory", "bytes", "available"));
    const Value summary = run(huge, {.resources = resources(), .dry_run = true}).summary;
    EXPECT_THAT(summary.at("warnings.0").text(), HasSubstr("memory"));
    EXPECT_GE(summary.at("plan.host_bytes").number(), 16 * std::pow(16384.0, 3));
}

TEST_P(Runs, NeverAskForTheModelOutsideTheirTime) {
    for (const char* scheme : {"evolve.scheme=predictor-corrector", "evolve.order=4", "evolve.order=6"}) {
        const Case ramp =
            trapped({"evolve={ t_end = 0.3, dt = 0.1 }", "model.contact=sqrt(t*(0.3 - t))", scheme});
        EXPECT_EQ(run(ramp, {.resources = resources()}).summary.at("steps").integer(), 3);
    }
}

TEST_P(Runs, StopWhenTheCallbackSaysSo) {
    const Result result = run(
        trapped(), {.resources = resources(), .on_progress = [](const Progress& p) { return p.done < 10; }});
    EXPECT_EQ(result.summary.at("status").text(), "stopped");
    EXPECT_THAT(result.summary.at("steps").integer(), testing::AllOf(testing::Ge(10), testing::Lt(100)));
    EXPECT_EQ(result.tables.at("observables").columns.front().values.back(), result.summary.at("t").number());
}

TEST(Splitting, AStepTakesTwoPassesOverMemoryAndThreeWithRotation) {
    const auto passes_per_step = [](const std::vector<int>& points, const char* model) {
        const gpe::Problem problem =
            gpe::read_case(condensate(points, std::vector(points.size(), 8.0), {model}));
        gpe::Splitting splitting(problem.stages[0].grid.rank, problem.stages[0].model,
                                 {.t_end = 1, .dt = 0.1, .order = 2});
        std::deque<gpe::Pass> queue;
        for (int step = 0; step < 100; ++step) splitting.step(0.1 * step, 0.1, queue);
        return queue.size() / 100;
    };
    EXPECT_EQ(passes_per_step({8, 8, 8}, "model.contact=1"), 2);
    EXPECT_EQ(passes_per_step({8, 8, 8}, "model.rotation=1"), 3);
    EXPECT_EQ(passes_per_step({8, 8}, "model.contact=1"), 1);
    EXPECT_EQ(passes_per_step({8, 8}, "model.rotation=1"), 2);
}

}  // namespace
}  // namespace undula::test
