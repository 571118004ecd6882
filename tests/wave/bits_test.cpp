#include "cases.hpp"
#include "emulated_gpu.hpp"
#include "fdtd/same_bits.hpp"

namespace undula::test {
namespace {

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

struct Solver {
    Family family;
    int seed = 1000 * family.rank + 100 * family.order;

    static wave::Problem read_case(const Case& description) { return wave::read_case(description); }
    Case random_case(int most_planes, std::mt19937& random) const {
        return test::random_case(family, most_planes, random);
    }
    static wave::Plan plan(const wave::Scheme& scheme, const Device& device, const fdtd::Schedule& schedule) {
        wave::Plan plan = plan_with_bricks(scheme, device);
        plan.schedule = schedule;
        if (device.gpu()) plan.schedule.depth = schedule.has_spare ? plan.bricks.shape.depth : 1;
        plan.schedule.has_spare = device.gpu() && plan.schedule.depth > 1;
        return plan;
    }
};

class SameBits : public testing::TestWithParam<Family> {};
INSTANTIATE_TEST_SUITE_P(In, SameBits, testing::ValuesIn(families), [](const auto& named) {
    const Family& family = named.param;
    return fmt::format("{}D_order_{}{}", family.rank, family.order, family.variable ? "_variable" : "");
});

TEST_P(SameBits, OnTheCpuWithAnyThreadsAndInstructions) {
    expect_the_same_bits(Solver{GetParam()}, any_cpu, 30, 120);
    expect_the_same_bits_on_ranks(Solver{GetParam()}, any_cpu, 20, 120);
}

TEST_P(SameBits, OnAnEmulatedGpu) {
    expect_the_same_bits(
        Solver{GetParam()}, [](unsigned seed) { return emulated_gpu(seed); }, GetParam().rank == 3 ? 3 : 12,
        40);
    expect_the_same_bits_on_ranks(
        Solver{GetParam()}, [](unsigned seed) { return emulated_gpu(seed); }, GetParam().rank == 3 ? 2 : 8,
        80);
}

TEST_P(SameBits, OnTheGpu) {
    const gpu::Survey survey = gpu::survey();
    if (survey.cards.empty()) GTEST_SKIP() << survey.obstacle;
    const Device device = place({.device = "gpu", .threads = 2}, {}).device;
    expect_the_same_bits(Solver{GetParam()}, [&](unsigned) { return Device(device); }, 30, 120);
    expect_the_same_bits_on_ranks(Solver{GetParam()}, [&](unsigned) { return Device(device); }, 20, 200);
}

}  // namespace
}  // namespace undula::test
