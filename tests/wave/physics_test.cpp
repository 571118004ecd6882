#include <fmt/format.h>

#include <cmath>

#include "cases.hpp"
#include "reference.hpp"
#include "undula/run.hpp"
#include "undula/wave.hpp"

namespace undula::test {
namespace {

UNDULA_ON_EACH_DEVICE(Waves);

double ricker(double f0, double t) {
    const double a = std::pow(pi * (f0 * t - 1.5), 2);
    return (1 - 2 * a) * std::exp(-a);
}

TEST_P(Waves, AreCarriedExactlyAtCourantNumberOne) {
    constexpr int steps = 250;
    constexpr int length = 99;
    wave::Simulation simulation(
        wave_case({length + 2}, {"time={dt = 1, steps = 250}",
                                 "source=[{position = [1], kind = 'hard', signal = 'sin(2*pi*t/37)'}]"}),
        resources());
    simulation.advance_to(steps);

    const auto sent = [](int s) { return s > 0 ? std::sin(2 * pi * s / 37) : 0; };
    std::vector<double> exact(length + 2);
    for (int j = 0; j <= length; ++j) {
        for (int m = 0; m < 3; ++m)
            exact[j + 1] += sent(steps - j - 2 * m * length) - sent(steps + j - 2 * (m + 1) * length);
    }
    EXPECT_LT(largest_difference(simulation.u(), exact), 1e-12);
    EXPECT_EQ(simulation.steps(), steps);
}

TEST_P(Waves, KeepEachDiscreteModeOfACavity) {
    const std::array<std::vector<double>, 4> weights{
        {{1}, {4.0 / 3, -1.0 / 12}, {1.5, -0.15, 1.0 / 90}, {1.6, -0.2, 8.0 / 315, -1.0 / 560}}};
    const std::array k{3 * pi / 2, 4 * pi / 3, 1.5 * pi / 1.8};
    const std::array dx{0.1, 0.125, 0.15};
    for (const int order : {2, 4, 6, 8}) {
        double sum = 0;
        for (int a = 0; a < 3; ++a) {
            for (int m = 1; m <= order / 2; ++m)
                sum += weights[order / 2 - 1][m - 1] * std::pow(std::sin(m * k[a] * dx[a] / 2) / dx[a], 2);
        }
        const double omega = 2 * std::asin(1.5 * 0.02 * std::sqrt(sum)) / 0.02;
        const auto starting_at = [&](double t) {
            return wave::Simulation(
                wave_case({21, 25, 13}, {"grid.box=[[0, 2], [-1, 2], [0, 1.8]]", "medium.speed=1.5",
                                         fmt::format("scheme.order={}", order),
                                         "boundary={all = 'rigid', y = 'periodic', z_high = 'fixed'}",
                                         "time={dt = 0.02, steps = 300}",
                                         fmt::format("initial.u=cos({}*x)*sin({}*y - {}*(t + {}))*cos({}*z)",
                                                     k[0], k[1], omega, t, k[2])}),
                resources());
        };
        wave::Simulation simulation = starting_at(0);
        simulation.advance_to(6);
        EXPECT_LT(largest_difference(simulation.u(), starting_at(6).u()), 1e-11) << "order " << order;
    }
}

TEST_P(Waves, FollowAPlainProgramOnRandomCases) {
    for (int trial = 0; trial < 36; ++trial) {
        std::mt19937 random(trial);
        const Family family{
            .rank = 1 + trial % 3, .order = 2 + 2 * (trial % 4), .variable = true, .layers = trial % 5 > 0};
        const Case description = with(random_case(family, family.rank == 3 ? 6 : 40, random),
                                      {"boundary.pml_frequency=0.03", "time.steps=12"});
        const wave::Scheme scheme = scheme_of(description);
        const Outcome found = outcome_of(*wave::Scheme(scheme).start(device()));

        ReferenceWave reference(scheme);
        std::vector<double> samples;
        for (Index level = 0; level <= scheme.steps; ++level) {
            if (level > 0) reference.step();
            for (const fdtd::Receiver& receiver : scheme.problem.receivers)
                samples.push_back(reference.at(receiver.position));
        }
        EXPECT_LT(largest_difference(found.u, reference.u()), 1e-11) << to_json(description.settings);
        EXPECT_LT(largest_difference(found.samples, samples), 1e-11) << to_json(description.settings);
    }
}

TEST_P(Waves, SpreadFromAPointAsGreensFunctionSays) {
    for (const double shift : {0.0, 0.37}) {
        const Result result =
            run(wave_case({61, 61, 61},
                          {"scheme.order=4", "boundary.all=pml", "time={dt = 0.25, steps = 320}",
                           fmt::format("source=[{{position = [{0}, {0}, {0}], signal = {{ricker = 0.05}}}}]",
                                       30 + shift),
                           fmt::format("receiver=[{{position = [42, {}, 30]}}]", 39 - shift)}),
                {.resources = resources()});
        const double r = std::hypot(12 - shift, 9 - 2 * shift, shift);
        Values exact;
        for (int n = 0; n <= 320; ++n) exact.emplace_back(ricker(0.05, 0.25 * n - r) / (4 * pi * r));
        EXPECT_LT(distance(Values(trace(result, 0).begin(), trace(result, 0).end()), exact), 5e-3);
    }
}

TEST_P(Waves, MeetAnInterfaceAsFresnelSays) {
    const Case normal =
        wave_case({601}, {"boundary={all = 'pml', pml_cells = 40}", "time={dt = 0.5, steps = 6000}",
                          "source=[{position = [100], signal = {ricker = '1/80'}}]",
                          "receiver=[{positions = [[200], [400]]}]", "output.frequencies=['1/80']"});
    const Result empty = run(normal, {.resources = resources()});
    const Result glass =
        run(with(normal, {"medium.speed=where(x > 300.5, 1/1.5, 1)"}), {.resources = resources()});
    EXPECT_NEAR(std::abs(spectrum(glass, 0) / spectrum(empty, 0) - 1.0), 0.2, 2e-3);
    EXPECT_NEAR(std::abs(spectrum(glass, 1) / spectrum(empty, 1)), 0.8, 2e-3);

    // The lowest mode of a guide as wide as the wavelength is two plane waves at 30 degrees.
    const Case oblique =
        wave_case({241, 61}, {"boundary={x = 'pml', pml_cells = 30}", "time={dt = 0.5, steps = 5000}",
                              "source=[{profile = '(x == 50)*sin(pi*y/60)'}]",
                              "source.0.signal=exp(-((t - 750)/200)^2)*sin(2*pi*(t - 750)/60)",
                              "receiver=[{position = [90, 30]}]", "output.frequencies=['1/60']"});
    const auto incident = spectrum(run(oblique, {.resources = resources()}), 0);
    const auto total = spectrum(
        run(with(oblique, {"medium.speed=where(x > 140.5, 1/1.5, 1)"}), {.resources = resources()}), 0);
    EXPECT_NEAR(std::abs(total / incident - 1.0),
                (std::sqrt(2) - std::sqrt(0.75)) / (std::sqrt(2) + std::sqrt(0.75)), 4e-3);
}

TEST_P(Waves, LeaveThroughALayerUnheard) {
    for (const auto& [order, cells, decibels] : {std::tuple{2, 10, -84}, std::tuple{8, 20, -101}}) {
        const auto in_box = [&, order = order](int half, const std::string& boundary) {
            return run(
                wave_case({2 * half + 1, 2 * half + 1},
                          {fmt::format("grid.box=[[-{0}, {0}], [-{0}, {0}]]", half),
                           fmt::format("scheme.order={}", order), boundary, "time={dt = 0.5, steps = 400}",
                           "source=[{position = [0, 0], signal = {ricker = 0.05}}]",
                           "receiver=[{positions = [[28, 0], [28, 28]]}]"}),
                {.resources = resources()});
        };
        const Result open = in_box(125, "boundary.all=fixed");
        const Result layered =
            in_box(30 + cells, fmt::format("boundary={{all = 'pml', pml_cells = {}}}", cells));
        for (const int n : {0, 1})
            EXPECT_LT(20 * std::log10(largest_difference(trace(layered, n), trace(open, n)) /
                                      largest_size(trace(open, n))),
                      decibels);
    }
}

/// u/c^2 obeys a symmetric operator, and sources and receivers have the same weights.
TEST_P(Waves, AreTheSameWhenSourceAndReceiverChangePlaces) {
    const auto heard = [&](const char* from, const char* at) {
        return run(
            wave_case({41, 37}, {"scheme.order=6", "medium.speed=1 + 0.3*sin(0.4*x + 0.7*y)",
                                 "boundary={x_low = 'rigid', y = 'periodic'}", "time.steps=300",
                                 fmt::format("source=[{{position = {}, signal = {{ricker = 0.08}}}}]", from),
                                 fmt::format("receiver=[{{position = {}}}]", at)}),
            {.resources = resources()});
    };
    const Result there = heard("[0.6, 35.2]", "[38.7, 11]");
    EXPECT_GT(largest_size(trace(there, 0)), 0.01);
    EXPECT_LT(largest_difference(trace(there, 0), trace(heard("[38.7, 11]", "[0.6, 35.2]"), 0)), 1e-12);
}

/// Weights that did not add up to 0 would make it swing or grow within some thousand steps.
TEST_P(Waves, LeaveAConstantFieldAloneInSinglePrecision) {
    for (const int order : {4, 6, 8}) {
        wave::Simulation simulation(
            wave_case({12, 12}, {fmt::format("scheme.order={}", order), "boundary.all=rigid", "initial.u=1",
                                 "time={dt = 0.5, steps = 20000}"}),
            resources(Precision::f32));
        simulation.advance_to(10000);
        EXPECT_THAT(simulation.u(), testing::Each(1.0));
    }
}

/// The nearest f32 to 1/3 is above it, and would make the shortest wave grow by 10^6 in these steps.
TEST_P(Waves, StayWithinTheLimitInSinglePrecision) {
    const Case shortest =
        wave_case({5, 5, 5}, {"boundary.all=periodic", "initial.u=cos(pi*(x + y + z + t*sqrt(3)))",
                              "time={courant = '1/sqrt(3)', steps = 40000}"});
    EXPECT_LT(run(shortest, {.resources = resources(Precision::f32)}).summary.at("final.max_abs").number(),
              10);
}

TEST_P(Waves, AreStableAtTheLimitAndNotAllowedPastIt) {
    for (const auto& [order, limit] :
         {std::pair{2, 0.707107}, std::pair{4, 0.612372}, std::pair{6, 0.575224}, std::pair{8, 0.554632}}) {
        const Case rough = wave_case({31, 31}, {fmt::format("scheme.order={}", order),
                                                "initial.u=sin(x^2 + 3*y^2)", "time.steps=5000"});
        const double exact = wave::stability_limit(scheme_of(rough).problem.grid, order, 1);
        EXPECT_NEAR(exact, limit, 1e-6);
        EXPECT_LT(run(with(rough, {fmt::format("time.courant={}", exact)}), {.resources = resources()})
                      .summary.at("final.max_abs")
                      .number(),
                  10);
        EXPECT_THAT([&] { run(with(rough, {fmt::format("time.dt={}", exact + 1e-9)})); },
                    is_refused("time.dt", "unstable"));
    }
}

}  // namespace
}  // namespace undula::test
