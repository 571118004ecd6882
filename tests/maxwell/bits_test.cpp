#include "cases.hpp"
#include "emulated_gpu.hpp"
#include "fdtd/same_bits.hpp"

namespace undula::test {
namespace {

constexpr std::array families{
    MaxwellFamily{.rank = 1, .precision = Precision::f32},
    MaxwellFamily{.rank = 1, .matter = true, .layers = true},
    MaxwellFamily{.rank = 2},
    MaxwellFamily{.rank = 2, .matter = true, .layers = true, .precision = Precision::f32},
    MaxwellFamily{.rank = 3, .precision = Precision::f32},
    MaxwellFamily{.rank = 3, .matter = true, .layers = true},
};

struct Solver {
    MaxwellFamily family;
    int seed = 1000 * family.rank + (family.matter ? 100 : 0);

    static maxwell::Problem read_case(const Case& description) { return maxwell::read_case(description); }
    Case random_case(int most_planes, std::mt19937& random) const {
        return test::random_case(family, most_planes, random);
    }
    static fdtd::Plan plan(const maxwell::Scheme& scheme, const Device& device,
                           const fdtd::Schedule& schedule) {
        fdtd::Plan plan = scheme.plan_on(device);
        plan.schedule = schedule;
        if (device.gpu()) plan.schedule.depth = 1;
        if (scheme.rank() == 1) plan.schedule.has_spare = false;
        return plan;
    }
};

class MaxwellBits : public testing::TestWithParam<MaxwellFamily> {};
INSTANTIATE_TEST_SUITE_P(In, MaxwellBits, testing::ValuesIn(families), [](const auto& named) {
    return fmt::format("{}D_{}", named.param.rank, named.param.matter ? "matter" : "vacuum");
});

TEST_P(MaxwellBits, AreTheSameOnTheCpuWithAnyThreadsAndInstructions) {
    expect_the_same_bits(Solver{GetParam()}, any_cpu, 20, 100);
    expect_the_same_bits_on_ranks(Solver{GetParam()}, any_cpu, 12, 100);
}

TEST_P(MaxwellBits, AreTheSameOnAnEmulatedGpu) {
    const auto device = [](unsigned seed) { return emulated_gpu(seed); };
    expect_the_same_bits(Solver{GetParam()}, device, GetParam().rank == 3 ? 3 : 6, 30);
    expect_the_same_bits_on_ranks(Solver{GetParam()}, device, GetParam().rank == 3 ? 2 : 4, 40);
}

TEST_P(MaxwellBits, AreTheSameOnTheGpu) {
    const gpu::Survey survey = gpu::survey();
    if (survey.cards.empty()) GTEST_SKIP() << survey.obstacle;
    const auto device = [gpu = place({.device = "gpu", .threads = 2}, {}).device](unsigned) {
        return Device(gpu);
    };
    expect_the_same_bits(Solver{GetParam()}, device, 30, 120);
    expect_the_same_bits_on_ranks(Solver{GetParam()}, device, 12, 200);
}

}  // namespace
}  // namespace undula::test
