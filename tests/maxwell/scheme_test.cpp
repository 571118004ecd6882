// What holds for Yee's scheme to round-off.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "cases.hpp"
#include "undula/maxwell.hpp"

namespace undula::test {
namespace {

using maxwell::Component;
using maxwell::components;

UNDULA_ON_EACH_DEVICE(Yee);

/// With K = sin(k dx/2)/dx, any amplitudes across K make a mode, which goes as cos((n + 1/2) theta).
TEST_P(Yee, KeepsEachDiscreteModeOfACavity) {
    const std::array dx{1.0, 1.25, 0.75};
    const std::array k{2 * pi / 20, 2 * pi / 20, 4 * pi / 9};
    std::array<double, 3> big{};
    for (int a = 0; a < 3; ++a) big[a] = std::sin(k[a] * dx[a] / 2) / dx[a];
    const std::array amplitude{-big[0] * big[2], -big[1] * big[2], big[0] * big[0] + big[1] * big[1]};
    const double theta = 2 * std::asin(0.6 / std::sqrt(2.25 * 1.5) * std::hypot(big[0], big[1], big[2]));

    for (const std::string wall : {"fixed", "rigid", "periodic"}) {
        std::vector<std::string> keys{"grid.box=[[0, 20], [0, 20], [0, 9]]",
                                      "medium={ epsilon = 2.25, mu = 1.5 }", "time={ dt = 0.6, steps = 500 }",
                                      "boundary.all=" + wall};
        const double shift = wall == "fixed" ? 0 : (wall == "rigid" ? pi / 2 : 0.4);
        for (int c = 0; c < 3; ++c) {
            keys.push_back(fmt::format("initial.{}={}", components[c].name, amplitude[c] / amplitude[2]));
            for (int a = 0; a < 3; ++a)
                keys.back() +=
                    fmt::format("*{}({}*{} + {})", a == c ? "cos" : "sin", k[a], axis_names[a], shift);
        }
        maxwell::Simulation simulation(maxwell_case({21, 17, 13}, keys), resources());
        std::array expected{simulation.field(Component::ex), simulation.field(Component::ey),
                            simulation.field(Component::ez)};
        simulation.advance_to(300);

        for (int c = 0; c < 3; ++c) {
            for (double& value : expected[c]) value *= std::cos(500.5 * theta) / std::cos(theta / 2);
            EXPECT_GT(largest_size(expected[c]), 0.1);
            EXPECT_LT(largest_difference(simulation.field(static_cast<Component>(c)), expected[c]), 1e-11)
                << wall;
        }
    }
}

/// A current at one place makes the field at another that it would make there from that one.
TEST_P(Yee, IsReciprocalInAnyMedium) {
    for (int trial = 0; trial < 12; ++trial) {
        std::mt19937 random(trial);
        const int rank = 1 + trial % 3;
        Case description =
            with(random_case({.rank = rank, .matter = true}, 12, random), {"initial={}", "time.steps=150"});
        std::array<std::string, 2> ends;
        for (std::string& end : ends) {
            Numbers position;
            for (int a = 0; a < rank; ++a)
                position.push_back(description.settings.at(fmt::format("grid.box.{}.1", a)).number() *
                                   std::uniform_real_distribution(0.01, 0.99)(random));
            end = fmt::format("position = [{}], component = '{}'", fmt::join(position, ", "),
                              components[rank == 3 ? random() % 3 : 2].name);
        }
        const auto heard = [&](int from) {
            return trace(
                run(with(description, {fmt::format("source=[{{ {}, signal = 'sin(0.4*t)' }}]", ends[from]),
                                       fmt::format("receiver=[{{ {} }}]", ends[1 - from])}),
                    {.resources = resources()}),
                0);
        };
        const Numbers there = heard(0);
        EXPECT_GT(largest_size(there), 0);
        EXPECT_LT(largest_difference(there, heard(1)), 1e-11 * largest_size(there) + 1e-15) << trial;
    }
}

TEST_P(Yee, KeepsAPlaneWaveInsideItsBox) {
    for (int direction = 0; direction < 6; ++direction) {
        for (const int turn : {1, 2}) {
            const int axis = direction / 2;
            const char* const component =
                components[(axis + turn) % 3 + (direction % 3 == turn ? 3 : 0)].name;
            std::array entry{8.0, 8.0, 8.0};
            entry[axis] = direction % 2 == 0 ? 4 : 12;
            const Result result = run(
                maxwell_case(
                    {17, 17, 17},
                    {"medium={ epsilon = 2, mu = 1.2 }", "time.t_end=70", "output.fields=[]",
                     fmt::format("source=[{{ plane_wave = {{ direction = '{}{}', box = [[4, 12], [4, 12], "
                                 "[4, 12]] }}, "
                                 "component = '{}', signal = {{ ricker = 0.03 }} }}]",
                                 direction % 2 == 0 ? '+' : '-', axis_names[axis], component),
                     fmt::format(
                         "receiver=[{{ positions = [[8, 8, 8], [2, 3, 14], [14, 9, 2]], component = '{}' }}]",
                         component)}),
                {.resources = resources()});
            // Four cells change the wavelet's peak by this little.
            EXPECT_NEAR(result.summary.at("receivers.0.peak").number(), 1, 0.04) << direction << component;
            EXPECT_NEAR(result.summary.at("receivers.0.peak_time").number(), 50 + 4 * std::sqrt(2.4), 0.8);
            EXPECT_LT(largest_size(trace(result, 1)) + largest_size(trace(result, 2)), 1e-13)
                << direction << component;
        }
    }
}

/// The flux is that of the grid's own Poynting theorem, so only what is left of the field at the end differs.
TEST_P(Yee, LosesNoPowerBetweenTwoBoxes) {
    const Value summary = summary_of(
        maxwell_case({61, 57},
                     {"medium.epsilon=1 + 1.5*((x - 38)^2 + (y - 30)^2 < 30)", "boundary.all=pml",
                      "time.until_decayed=1e-7", "output.frequencies=[0.04, 0.06]",
                      "source=[{ position = [25.3, 27], component = 'hz', signal = { ricker = 0.05 } }]",
                      "flux=[{}, {}, {}]", "flux.0.box=[[22, 28], [24, 30]]",
                      "flux.1.box=[[12.3, 48.5], [13.75, 44]]", "flux.2.box=[[30, 47], [20, 40.2]]"}),
        resources());
    const Numbers sent = numbers(summary.at("fluxes.0.power"));
    EXPECT_GT(std::ranges::min(sent), 1);
    EXPECT_THAT(numbers(summary.at("fluxes.1.power")), are_near(sent, 1e-5 * sent[0]));
    EXPECT_THAT(numbers(summary.at("fluxes.2.power")), are_near({0, 0}, 1e-5 * sent[0]));
}

/// Noise in a lossless metal, where an unstable mode would have nothing to damp it.
TEST_P(Yee, IsStableAtTheLongestStepThatItAllows) {
    for (const Precision precision : {Precision::f64, Precision::f32}) {
        for (const char* const pole :
             {"plasma_frequency = 0.7", "plasma_frequency = '0.5*(x > 4)', frequency = 0.6"}) {
            Case description = maxwell_case({11, 9, 9}, {"boundary.all=periodic", "time.steps=1",
                                                         "initial.ez=sin(999*(x + 2*y^2 + 3*z^3))",
                                                         fmt::format("medium.pole=[{{ {} }}]", pole)});
            const double limit = maxwell::Simulation(description).dt() / 0.99;
            EXPECT_LT(limit, 0.8 / std::sqrt(3));
            description =
                with(description, {fmt::format("time={{ dt = {}, steps = 20000 }}", limit * (1 - 1e-6))});
            EXPECT_LT(summary_of(description, resources(precision)).at("final.max_abs").number(), 1e3);
            EXPECT_THAT([&] { summary_of(with(description, {fmt::format("time.dt={}", 1.001 * limit)})); },
                        is_refused("unstable", "poles"));
        }
    }
}

}  // namespace
}  // namespace undula::test
