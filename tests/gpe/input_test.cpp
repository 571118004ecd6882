#include <fmt/core.h>

#include "gpe/read_case.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

using Assignments = std::vector<std::string>;

Case plane(const Assignments& assignments) {
    return with(condensate({16, 16}, {4, 4}, {"model.trap=[1, 1]"}), assignments);
}

auto reading(const Assignments& assignments) {
    return [=] { gpe::read_case(plane(assignments)); };
}

std::string repeated(const std::string& text, int count) {
    std::string all;
    for (int n = 0; n < count; ++n) all += text;
    return all;
}

std::string stages(int count) {
    std::string list;
    for (int n = 1; n <= count; ++n) list += fmt::format("{{ t_end = {}, dt = 1 }},", n);
    return "evolve=[" + list + "]";
}

TEST(CondensateInput, CountsAreReadUpToTheirLimitsAndNoFurther) {
    const auto vortices = [](int count) {
        return "initial.vortices=[" + repeated("[0, 0, -100],", count) + "]";
    };
    const gpe::Problem most = gpe::read_case(plane({stages(1000), vortices(100)}));
    EXPECT_EQ(most.stages.size(), 1000);
    EXPECT_EQ(most.initial.vortices.size(), 100);
    EXPECT_THAT(reading({stages(1001)}), is_refused("evolve", "1000 stages"));
    EXPECT_THAT(reading({vortices(101)}), is_refused("initial.vortices", "10000"));
    EXPECT_THAT(reading({"initial.psi=[" + repeated("{ file = 'absent.npy' },", 5) + "]"}),
                is_refused("initial.psi", "from 1 to 4"));
    EXPECT_THAT(reading({"output.integrals." + repeated("a", 101) + "=1"}), is_refused("100 characters"));
    EXPECT_THAT(reading({stages(1000), "model.potential=x" + repeated(" ", 15'000) + "+ y"}),
                is_refused("evolve.", "fewer stages"));
}

TEST(CondensateInput, AKernelWithoutImagesLimitsTheAxes) {
    Assignments needle{"grid={ points = [2, 2, 16385], box = [[0, 1], [0, 1], [0, 1]] }",
                       "model={ dipolar = { strength = 1 } }"};
    EXPECT_THAT(reading(needle), is_refused("grid.points", "16384"));
    needle.emplace_back("model.dipolar.boundary=tube");
    EXPECT_NO_THROW(reading(needle)());
    needle.emplace_back("model.dipolar.boundary=periodic");
    EXPECT_EQ(gpe::read_case(plane(needle)).stages.front().grid.size(), 4 * 16385);
}

TEST(CondensateInput, AStepMustSuitTheClockAndTheRotation) {
    EXPECT_THAT(reading({"evolve={ t_end = 1e308, dt = 1e307 }"}), is_refused("evolve.dt", "1e30"));
    EXPECT_THAT(reading({"evolve=[{ t_end = 1e20, dt = 1e19 }, { t_end = 1.000000001e20, dt = 1 }]"}),
                is_refused("evolve.dt", "rounding"));
    EXPECT_THAT(reading({"model.rotation=1e6", "evolve={ t_end = 1, dt = 0.1 }"}),
                is_refused("evolve.dt", "radians"));
    EXPECT_THAT([] { summary_of(plane({"model.rotation=1e6*t", "evolve={ t_end = 1, dt = 0.1 }"})); },
                testing::ThrowsMessage<RunFailure>(testing::HasSubstr("radians")));
}

TEST(CondensateInput, AFurtherStartHasALimitedLatticeEvenIfFeynmansNumberOverflows) {
    const Case spun = plane({"model={ kinetic = 1e-300, rotation = 1e10, potential = 'x^2 + y^2' }",
                             "ground_state={ starts = 2, max_iterations = 3 }"});
    EXPECT_THAT([&] { summary_of(spun); },
                testing::ThrowsMessage<RunFailure>(testing::HasSubstr("did not converge")));
}

TEST(CondensateInput, ACouplingWhosePhaseOverflowsIsAFailure) {
    const Case coupled = plane({"model.coupling=[[0, 1e300], [1e300, 0]]", "initial.psi=[1, 0]",
                                "evolve={ t_end = 1e20, dt = 1e20 }"});
    EXPECT_THAT([&] { summary_of(coupled); },
                testing::ThrowsMessage<RunFailure>(testing::HasSubstr("stopped being finite")));
}

TEST(CondensateInput, AnyShortIntervalGivesAFrameAtEveryStep) {
    const Result result = run(plane({stages(2), "output.fields_every=1e-320"}),
                              {.resources = {.device = "cpu"}, .keep_frames = true});
    EXPECT_THAT(result.frames.axes[0].values, testing::ElementsAre(0, 1, 2));
}

TEST(CondensateInput, AStartThatIsLeftWithoutAFiniteMassIsRefused) {
    const auto running = [](const Assignments& assignments, Precision precision = Precision::f64) {
        return [=] { summary_of(plane(assignments), {.device = "cpu", .precision = precision}); };
    };
    EXPECT_THAT(running({"initial.noise=1e300"}), is_refused("initial.noise", "limit"));
    EXPECT_THAT(running({"initial={ psi = 1e150, noise = 1e6, mass = 1 }"}),
                is_refused("initial.psi", "with its noise"));
    EXPECT_THAT(running({"initial={ psi = 1, vortices = [[1e200, 0]] }"}),
                is_refused("initial.psi", "with its vortices"));
    EXPECT_THAT(running({"initial.mass=1e-100"}, Precision::f32), is_refused("initial.psi", "rescaled"));
}

}  // namespace
}  // namespace undula::test
