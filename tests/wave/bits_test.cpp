// Every schedule, every kernel and every device gives the bits of the plainest run: one thread, one step a
// pass.
#include <fmt/core.h>

#include "cases.hpp"
#include "device/simd.hpp"
#include "emulated_gpu.hpp"
#include "threaded_team.hpp"

namespace undula::test {
namespace {

using fdtd::Kind;

constexpr std::array families{
    Family{.rank = 1, .order = 2},
    Family{.rank = 1, .order = 8, .variable = true, .layers = true},
    Family{.rank = 1, .order = 4, .layers = true, .precision = Precision::f32},
    Family{.rank = 2, .order = 2, .layers = true},
    Family{.rank = 2, .order = 4, .variable = true, .precision = Precision::f32},
    Family{.rank = 2, .order = 6, .variable = true, .layers = true},
    Family{.rank = 3, .order = 2, .precision = Precision::f32},
    Family{.rank = 3, .order = 2, .variable = true},
    Family{.rank = 3, .order = 4},
    Family{.rank = 3, .order = 8, .variable = true, .layers = true, .precision = Precision::f32},
    Family{.rank = 3, .order = 6, .layers = true},
};

/// The planner would not choose most of these: they try each kind, with and without passes of several steps.
wave::Plan random_plan(const wave::Scheme& scheme, const Device& device, Kind kind, std::mt19937& random) {
    wave::Plan plan = plan_with_bricks(scheme, device);
    const Index planes = scheme.lines[0].nodes;
    plan.schedule = {.kind = kind,
                     .height = static_cast<Index>(1 + random() % scheme.steps),
                     .width = static_cast<Index>(1 + planes / 16 + random() % (1 + planes / 2)),
                     .depth = static_cast<int>(1 + random() % 9),
                     .slack = static_cast<int>(random() % 3)};
    if (device.gpu()) {
        plan.schedule.depth = random() % 4 > 0 ? plan.bricks.shape.depth : 1;
        plan.schedule.has_spare = plan.schedule.depth > 1;
        plan.tables_on_device = random() % 2 == 0;
    }
    return plan;
}

void expect_the_same_bits(const Family& family, const std::function<Device(unsigned)>& make_device,
                          int trials, int most_planes) {
    for (int trial = 0; trial < trials; ++trial) {
        std::mt19937 random(1000 * family.rank + 100 * family.order + trial);
        const Case description = random_case(
            family, family.rank == 1 ? (trial % 3 == 0 ? 300 : 10) * most_planes : most_planes, random);
        const wave::Scheme scheme = scheme_of(description, family.precision);
        const Outcome expected = outcome_of(*wave::Scheme(scheme).start(Device(1)), 1);
        ASSERT_TRUE(std::ranges::all_of(expected.u, [](double u) { return std::isfinite(u); }));

        for (const Kind kind : {Kind::plain, Kind::pyramid, Kind::skewed}) {
            const Device device = make_device(random());
            const wave::Plan plan = random_plan(scheme, device, kind, random);
            const fdtd::Schedule& s = plan.schedule;
            const Outcome found =
                outcome_of(*wave::make_wavefield(scheme, plan, device), random() % 2 == 0 ? 1 << 20 : 23);
            ASSERT_TRUE(found.u == expected.u && found.samples == expected.samples) << fmt::format(
                "trial {}: {} differs in {} tiles of width {}, height {} and depth {}: {}", trial,
                found.u == expected.u ? "a receiver" : "u", fdtd::kind_names[static_cast<int>(kind)], s.width,
                s.height, s.depth, to_json(description.settings));
        }
    }
}

/// Each rank has a kind of schedule of its own. Their halos are as deep as the planes allow, or less.
void expect_the_same_bits_on_ranks(const Family& family, const std::function<Device(unsigned)>& make_device,
                                   int trials, int most_planes) {
    for (int trial = 0; trial < trials; ++trial) {
        std::mt19937 random(2000 * family.rank + 100 * family.order + trial);
        const Case description =
            random_case(family, family.rank == 1 ? 10 * most_planes : most_planes, random);
        const wave::Scheme whole = scheme_of(description, family.precision);
        const Outcome expected = outcome_of(*wave::Scheme(whole).start(Device(1)), 1);
        const auto ranks = static_cast<int>(std::min<Index>(2 + trial % 3, wave::most_ranks(whole.problem)));
        const Index tallest = whole.lines[0].nodes / ranks / whole.reach / (trial % 2 == 0 ? 4 : 1);
        const Index height = std::max<Index>(tallest - static_cast<Index>(random() % 3), 1);

        on_ranks(ranks, [&](const Team& team) {
            const Device device = make_device(random()).shared_by(team);
            const wave::Scheme scheme =
                wave::discretise(whole.problem, {.threads = 1, .precision = family.precision}, false, team);
            wave::Plan plan = random_plan(
                scheme, device, trial % 2 == 0 ? Kind::plain : static_cast<Kind>(random() % 3), random);
            plan.schedule.height = height;
            const Outcome found = outcome_of(*wave::make_wavefield(scheme, plan, device), 23);
            EXPECT_TRUE(!team.is_first() || (found.u == expected.u && found.samples == expected.samples))
                << fmt::format("trial {}: {} ranks, height {}: {}", trial, ranks, height,
                               to_json(description.settings));
        });
    }
}

class SameBits : public testing::TestWithParam<Family> {};
INSTANTIATE_TEST_SUITE_P(In, SameBits, testing::ValuesIn(families), [](const auto& named) {
    const Family& family = named.param;
    return fmt::format("{}D_order_{}{}", family.rank, family.order, family.variable ? "_variable" : "");
});

TEST_P(SameBits, OnTheCpuWithAnyThreadsAndInstructions) {
    const auto device = [](unsigned seed) {
        const auto sets = 1 + static_cast<unsigned>(best_instruction_set());
        return Device(static_cast<int>(1 + seed % 5), static_cast<InstructionSet>(seed / 8 % sets));
    };
    expect_the_same_bits(GetParam(), device, 30, 120);
    expect_the_same_bits_on_ranks(GetParam(), device, 20, 120);
}

TEST_P(SameBits, OnAnEmulatedGpu) {
    expect_the_same_bits(
        GetParam(), [](unsigned seed) { return emulated_gpu(seed); }, GetParam().rank == 3 ? 3 : 12, 40);
    expect_the_same_bits_on_ranks(
        GetParam(), [](unsigned seed) { return emulated_gpu(seed); }, GetParam().rank == 3 ? 2 : 8, 80);
}

TEST_P(SameBits, OnTheGpu) {
    const gpu::Survey survey = gpu::survey();
    if (survey.cards.empty()) GTEST_SKIP() << survey.obstacle;
    const Device device = place({.device = "gpu", .threads = 2}, {}).device;
    expect_the_same_bits(GetParam(), [&](unsigned) { return Device(device); }, 30, 120);
    expect_the_same_bits_on_ranks(GetParam(), [&](unsigned) { return Device(device); }, 20, 200);
}

}  // namespace
}  // namespace undula::test
