// Every schedule, every kernel and every device gives the bits of the plainest run: one thread, one step a
// pass. A `Solver` has a `family` of cases and a `seed`, and can `read_case`, make a `random_case`, and
// `plan`.
#pragma once

#include <fmt/core.h>

#include <cmath>

#include "device/simd.hpp"
#include "fdtd/cases.hpp"
#include "threaded_team.hpp"

namespace undula::test {

using MakeDevice = std::function<Device(unsigned seed)>;

inline Device any_cpu(unsigned seed) {
    const auto sets = 1 + static_cast<unsigned>(best_instruction_set());
    return Device(static_cast<int>(1 + seed % 5), static_cast<InstructionSet>(seed / 8 % sets));
}

template <class Scheme>
std::unique_ptr<fdtd::Wavefield> plainest(Scheme scheme) {
    return std::move(scheme).start(Device(1));
}

/// The planner would not choose most of these: they try each kind, with and without a spare bank.
template <class Solver, class Scheme>
auto random_plan(const Solver& solver, const Scheme& scheme, const Device& device, fdtd::Kind kind,
                 std::mt19937& random) {
    const Index planes = scheme.lines[0].nodes;
    const fdtd::Schedule schedule{.kind = kind,
                                  .height = static_cast<Index>(1 + random() % scheme.steps),
                                  .width = static_cast<Index>(1 + planes / 16 + random() % (1 + planes / 2)),
                                  .depth = static_cast<int>(1 + random() % 9),
                                  .has_spare = device.gpu() && random() % 4 > 0,
                                  .slack = static_cast<int>(random() % 3)};
    auto plan = solver.plan(scheme, device, schedule);
    if (device.gpu()) plan.tables_on_device = random() % 2 == 0;
    return plan;
}

template <class Solver>
void expect_the_same_bits(const Solver& solver, const MakeDevice& make_device, int trials, int most_planes) {
    for (int trial = 0; trial < trials; ++trial) {
        std::mt19937 random(solver.seed + trial);
        const Case description = solver.random_case(
            solver.family.rank == 1 ? (trial % 3 == 0 ? 300 : 10) * most_planes : most_planes, random);
        const auto scheme = discretise(solver.read_case(description), {.precision = solver.family.precision});
        const Outcome expected = outcome_of(*plainest(scheme), 1);
        ASSERT_TRUE(std::ranges::all_of(expected.u, [](double u) { return std::isfinite(u); }));

        for (const fdtd::Kind kind : {fdtd::Kind::plain, fdtd::Kind::pyramid, fdtd::Kind::skewed}) {
            const Device device = make_device(random());
            const auto plan = random_plan(solver, scheme, device, kind, random);
            const fdtd::Schedule& s = plan.schedule;
            const Outcome found =
                outcome_of(*make_wavefield(scheme, plan, device), random() % 2 == 0 ? 1 << 20 : 23);
            ASSERT_TRUE(found.u == expected.u && found.samples == expected.samples) << fmt::format(
                "trial {}: {} differs in {} tiles of width {}, height {} and depth {}: {}", trial,
                found.u == expected.u ? "a receiver" : "u", fdtd::kind_names[static_cast<int>(kind)], s.width,
                s.height, s.depth, to_json(description.settings));
        }
    }
}

/// Each rank has a kind of schedule of its own. Their halos are as deep as the planes allow, or less.
template <class Solver>
void expect_the_same_bits_on_ranks(const Solver& solver, const MakeDevice& make_device, int trials,
                                   int most_planes) {
    for (int trial = 0; trial < trials; ++trial) {
        std::mt19937 random(2 * solver.seed + trial);
        const Case description =
            solver.random_case(solver.family.rank == 1 ? 10 * most_planes : most_planes, random);
        const auto whole = discretise(solver.read_case(description), {.precision = solver.family.precision});
        const Outcome expected = outcome_of(*plainest(whole), 1);
        const auto ranks = static_cast<int>(std::min<Index>(2 + trial % 3, most_ranks(whole.problem)));
        const Index tallest = whole.lines[0].nodes / ranks / whole.reach / (trial % 2 == 0 ? 4 : 1);
        const Index height = std::max<Index>(tallest - static_cast<Index>(random() % 3), 1);

        on_ranks(ranks, [&](const Team& team) {
            const Device device = make_device(random()).shared_by(team);
            const auto scheme =
                discretise(whole.problem, {.threads = 1, .precision = solver.family.precision}, false, team);
            auto plan = random_plan(
                solver, scheme, device,
                trial % 2 == 0 ? fdtd::Kind::plain : static_cast<fdtd::Kind>(random() % 3), random);
            plan.schedule.height = height;
            const Outcome found = outcome_of(*make_wavefield(scheme, plan, device), 23);
            EXPECT_TRUE(!team.is_first() || (found.u == expected.u && found.samples == expected.samples))
                << fmt::format("trial {}: {} ranks, height {}: {}", trial, ranks, height,
                               to_json(description.settings));
        });
    }
}

}  // namespace undula::test
