// What a case is refused for, and what it is warned of.
#include <fmt/format.h>

#include "cases.hpp"

namespace undula::test {
namespace {

Case lit_rod(const std::vector<std::string>& assignments) {
    return with(maxwell_case({61, 61}, {"medium.epsilon=1 + ((x - 30)^2 + (y - 30)^2 < 25)",
                                        "boundary.all=pml", "time.t_end=400",
                                        "source=[{ plane_wave = { direction = '+x', box = [[20, 40], [20, "
                                        "40]] }, signal = { ricker = 0.04 } }]",
                                        "flux=[{ name = 'out', box = [[15, 45], [15, 45]] }]",
                                        "output.frequencies=[0.04]"}),
                assignments);
}

TEST(MaxwellCase, IsRefusedWithThePlaceAndTheCause) {
    const std::vector<std::array<std::string, 3>> faults{
        {"medium.epsilon=where(x > 33, -2, 1)", "medium.epsilon", "pole"},
        {"medium.mu=0", "medium.mu", "positive"},
        {"medium.conductivity=30 - x", "medium.conductivity", "negative"},
        {"medium.epsilon=sqrt(30 - y)", "medium.epsilon", "y = "},
        {"medium.speed=1", "medium.speed", "unknown"},
        {"medium.pole=[{ frequency = 1 }]", "medium.pole.0.plasma_frequency", "missing"},
        {"medium.pole=[{ plasma_frequency = 1, linewidth = -1 }]", "linewidth", "amplify"},
        {"medium.pole=[{ plasma_frequency = 0.1 }]", "plane_wave.box", "a pole"},
        {"medium.epsilon=1 + (y < 30)", "plane_wave.box", "more than one"},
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
    };
    for (const auto& [assignment, warning] : doubts)
        EXPECT_THAT(to_json(summary_of(lit_rod({assignment})).at("warnings")), testing::HasSubstr(warning))
            << assignment;
}

}  // namespace
}  // namespace undula::test
