// What a case is refused for, and what it is warned of.
#include <fmt/format.h>

#include "cases.hpp"

namespace undula::test {
namespace {

Case lit_rod(const std::vector<std::string>& assignments) {
    return with(
        maxwell_case({61, 61},
                     {"medium.epsilon=1 + ((x - 30)^2 + (y - 30)^2 < 25)", "boundary.all=pml",
                      "time.t_end=400", "source=[{ signal = { ricker = 0.04 } }]",
                      "source.0.plane_wave={ direction = '+x', box = [[20, 40], [20, 40]] }",
                      "flux=[{ name = 'out', box = [[15, 45], [15, 45]] }]", "output.frequencies=[0.04]"}),
        assignments);
}

TEST(MaxwellCase, IsRefusedWithThePlaceAndTheCause) {
    const std::vector<std::array<std::string, 3>> faults{
        {"medium.epsilon=where(x > 33, -2, 1)", "medium.epsilon", "pole"},
        {"medium.epsilon=2.25 + 0.1*i", "medium.conductivity", "[[medium.pole]]"},
        {"medium.epsilon=1e200", "medium.epsilon", "from 1e-100 to 1e+100"},
        {"medium.pole=[{ plasma_frequency = 1, frequency = 1e200 }]", "pole.0.frequency", "1e+100"},
        {"output={ wavelengths = [1e-200] }", "wavelengths", "1e+100"},
        {"medium.mu=0", "medium.mu", "positive"},
        {"medium.conductivity=30 - x", "medium.conductivity", "negative"},
        {"medium.epsilon=sqrt(30 - y)", "medium.epsilon", "y = "},
        {"medium.speed=1", "medium.speed", "unknown"},
        {"medium.pole=[{ frequency = 1 }]", "medium.pole.0.plasma_frequency", "missing"},
        {"medium.pole=[{ plasma_frequency = 1, linewidth = -1 }]", "linewidth", "amplify"},
        {"medium.pole=[{ plasma_frequency = 0.1 }]", "plane_wave.box", "a pole"},
        {"medium.epsilon=1 + (y < 30)", "plane_wave.box", "more than one"},
        {"medium.pole=[{ plasma_frequency = 0 }, { plasma_frequency = 2e15 }]", "pole.1", "c is 1"},
        {"time.courant=0.71", "time.courant", "unstable"},
        {"source.0.component=ex", "source.0.component", "across"},
        {"source.0.component=e", "source.0.component", "ez"},
        {"source.0.kind=hard", "source.0.kind", "hard"},
        {"source.0.position=[30, 30]", "source.0", "plane_wave"},
        {"source.0.plane_wave.direction=+z", "direction", "no z axis"},
        {"source.0.plane_wave.box.0=[5, 40]", "plane_wave.box", "between x = 11 and 49"},
        {"source.0.plane_wave.box.1=[0, 60]", "plane_wave.box", "periodic"},
        {"source.0.plane_wave.box.1=[30, 30]", "plane_wave.box", "flat"},
        {"source=[{ signal = 1 }]", "source.0", "plane_wave"},
        {"flux.0.box=[[20, 20], [30, 30]]", "flux.0.box", "no area"},
        {"flux.0.box.0=[45, 15]", "flux.0.box.0", "lower end"},
        {"flux.0.box.0=[15, 61]", "flux.0.box", "outside"},
        {"flux.0.box=[[15, 45]]", "flux.0.box", "each axis"},
        {"output={}", "flux.0", "wavelengths"},
        {"output.wavelengths=[25]", "wavelengths", "frequencies"},
        {"output={ wavelengths = [0] }", "wavelengths", "positive"},
        {"output.fields=['u']", "output.fields", "hz"},
    };
    for (const auto& [assignment, place, cause] : faults)
        EXPECT_THAT([&] { summary_of(lit_rod({assignment})); }, is_refused(place, cause)) << assignment;
}

TEST(MaxwellCase, WarnsOfSpectraThatCannotBeTrusted) {
    EXPECT_TRUE(summary_of(lit_rod({})).at("warnings").list().empty());
    const std::vector<std::array<std::string, 2>> doubts{
        {"time.t_end=70", "not converged"},
        {"output.frequencies=[0.04, 0.2]", "next to nothing"},
        {"flux.0.box.0=[5, 45]", "in the PML"},
        {"flux.0.box.0=[25, 45]", "total field"},
        {"flux.0.box=[[0, 60], [0, 60]]", "whole grid"},
        {"medium.pole=[{ plasma_frequency = 'x > 70' }]", "does nothing"},
        {"source.0.signal.ricker=0.2", "refine the grid"},
        {"source.0.signal.ricker=3e14", "c is 1"},
        {"time={ until_decayed = 0.3 }", "lower time.until_decayed"},
        {"flux.0.box.0=[0, 45]", "in the PML"},
        {"output.frequencies=[0.04, 0.08]", "wavelength of 12.5"},
        {"medium.pole=[{ plasma_frequency = '(x - 30)^2 + (y - 30)^2 < 9', frequency = 0.25 }]",
         "sources' wavelength"},
        {"medium.epsilon=1 + (abs(x - 46) < 2)", "does not light"},
        {"medium.epsilon=1 + (x^2 + y^2 < 1e-12)", "check its lengths"},
        {"receiver=[{ position = [30, 30], component = 'hz' }]", "only zeros"},
    };
    for (const auto& [assignment, warning] : doubts)
        EXPECT_THAT(to_json(summary_of(lit_rod({assignment})).at("warnings")), testing::HasSubstr(warning))
            << assignment;
}

/// What leaks out is 10^-4 of the pulse, but most of what the cavity lets through is still in it.
TEST(MaxwellCase, WarnsOfACavityThatStillRings) {
    const Case cavity = maxwell_case(
        {201}, {"grid.box=[[-100, 100]]", "boundary.all=pml",
                "medium.epsilon=1 + 8*(abs(abs(x) - 45) < 35)*(sin(pi*(abs(x) - 10)/10) > 0)",
                "source=[{ signal = { ricker = 0.012 } }]",
                "source.0.plane_wave={ direction = '+x', box = [[-85, 100]] }", "flux=[{ box = [[85, 85]] }]",
                "output.frequencies={ from = 0.008, to = 0.016, count = 9 }"});
    const auto warnings = [&](const std::string& time) {
        return to_json(summary_of(with(cavity, {time})).at("warnings"));
    };
    for (int t = 6000; t < 6060; t += 5)
        EXPECT_THAT(warnings(fmt::format("time.t_end={}", t)), testing::HasSubstr("not converged")) << t;
    EXPECT_EQ(warnings("time={ t_end = 1e6, until_decayed = 1e-4 }"), to_json(Value::List{}));
}

TEST(MaxwellCase, SaysWhyAFieldDoesNotDecay) {
    const auto warnings = [](const char* signal) {
        return to_json(
            summary_of(maxwell_case(
                           {41, 41},
                           {"boundary.all=pml", "time={ t_end = 2000, until_decayed = 1e-3 }",
                            fmt::format("source=[{{ position = [20, 20], component = 'ex', signal = '{}' }}]",
                                        signal)}))
                .at("warnings"));
    };
    EXPECT_THAT(warnings("exp(-(t/10 - 5)^2)"), testing::HasSubstr("static field"));
    EXPECT_THAT(warnings("0"), testing::HasSubstr("stayed 0"));
}

/// Their taps are more than 64 bits can count.
TEST(MaxwellCase, IsRefusedForFluxesThatNoMemoryHolds) {
    Case description =
        maxwell_case({3, 3, 3}, {"grid={ points = [1e12, 8192, 8], box = [[0, 1e12], [0, 8191], [0, 7]] }",
                                 "time.steps=1", "output.frequencies=[0.01]"});
    const Value box = Value::List{Value::List{1, 9e11}, Value::List{1, 8190}, Value::List{1, 6}};
    description.settings.set("flux", Value::List(1000, Value::Table{{"box", box}}));
    EXPECT_THAT([&] { summary_of(description); }, is_refused("memory"));
}

TEST(MaxwellCase, AsksForNoValueOutsideTheBox) {
    const Case description =
        maxwell_case({11}, {"initial.ex=sqrt(10 - x)", "boundary.all=pmc", "time.steps=1"});
    EXPECT_EQ(run(description, {.dry_run = true}).summary.at("steps").number(), 1);
}

}  // namespace
}  // namespace undula::test
