#include "fft/line_grid.hpp"

#include <random>

#include "fft/reference.hpp"

namespace undula::test {
namespace {

/// A forward transform and both kinds of filter, along one axis.
template <class Real>
void check_axis(const Device& device, const Shape& shape, int rank, int axis) {
    SCOPED_TRACE(testing::PrintToString(shape) + " along " + axis_names[axis] + ", " + device.description());
    const Values field = random_values(volume(shape), 5);
    fft::LineGrid<Real> lines(device, shape, rank);
    lines.template prepare<gpe::SplitPass<Real>>(axis);
    lines.template prepare<gpe::DriftPass<Real>>(axis);
    const Buffer<Complex<Real>> input(device, narrowed<Real>(field));
    const Buffer<Complex<Real>> output(device, narrowed<Real>(field));
    const auto error_from = [&](const Values& expected) {
        return distance(widened(output.read(0, output.size())), expected);
    };

    lines.run(axis, gpe::SplitPass<Real>{lines.view(axis, output.data())});
    EXPECT_LT(error_from(direct_dft(field, shape, rank, axis)), transform_tolerance<Real>);
    for (const bool by_line : {false, true}) {
        const gpe::Drift<Real> drift = sample_drift<Real>(shape[axis], by_line);
        lines.run(axis, gpe::DriftPass<Real>{lines.template view<const Complex<Real>>(axis, input.data()),
                                             lines.view(axis, output.data()), drift});
        EXPECT_LT(error_from(direct_drift(field, shape, rank, axis, drift)), transform_tolerance<Real>);
    }
}

bool has_only_small_factors(int length) {
    for (const int prime : {2, 3, 5, 7}) {
        while (length % prime == 0) length /= prime;
    }
    return length == 1;
}

std::vector<Device> every_instruction_set() {
    std::vector<Device> devices;
    for (const auto set : {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
        if (set <= best_instruction_set()) devices.emplace_back(2, set);
    }
    return devices;
}

TEST(Radices, CoverEveryLengthWithSmallFactorsUpTo2048) {
    for (int length = 2; length <= 2100; ++length) {
        ASSERT_EQ(fft::is_fused_length(length), length <= 2048 && has_only_small_factors(length)) << length;
        if (!fft::is_fused_length(length)) continue;
        for (const int largest : {8, 16}) {
            const fft::Radices radices = fft::choose_radices(length, largest);
            int product = 1;
            for (int stage = 0; stage < radices.count; ++stage) product *= radices.radix[stage];
            ASSERT_EQ(product, length);
        }
    }
}

TEST(CpuLines, EveryFusedLengthAgreesWithTheDirectSum) {
    for (int length = 2; length <= fft::max_fused_length; ++length) {
        if (fft::is_fused_length(length)) check_axis<double>(Device(1), {length, 2, 1}, 2, 0);
    }
}

TEST(CpuLines, RandomShapesAgreeWithTheDirectSumInEveryInstructionSet) {
    std::mt19937 random(6);
    for (int trial = 0; trial < 24; ++trial) {
        const int rank = 1 + trial % 3;
        Shape shape{1, 1, 1};
        for (int a = 0; a < rank; ++a) shape[a] = 2 + static_cast<Index>(random() % (rank == 3 ? 36 : 90));
        for (const Device& device : every_instruction_set()) {
            for (int axis = 0; axis < rank; ++axis) {
                check_axis<double>(device, shape, rank, axis);
                check_axis<float>(device, shape, rank, axis);
            }
        }
    }
}

UNDULA_ON_EACH_DEVICE(Lines);

TEST_P(Lines, AgreeWithTheDirectSumAtLengthsOfEveryKind) {
    const Device on = device();
    // One to four stages, every radix, the longest, and lengths that go to the library.
    for (const Index length : {7, 16, 54, 140, 180, 256, 512, 1715, 2016, 2048, 47, 2560}) {
        check_axis<double>(on, {length, 9, 1}, 2, 0);
        check_axis<double>(on, {3, length, 1}, 2, 1);
    }
    for (int axis = 0; axis < 3; ++axis) check_axis<float>(on, {20, 23, 96}, 3, axis);
}

/// A GPU gives a large grid other radices and blocks than a small one.
TEST_P(Lines, ManyAtOnceAgreeWithTheDirectSumToo) {
    const Device on = device();
    const auto lengths =
        on.gpu() ? std::vector<Index>{16, 70, 98, 162, 200, 245, 256, 405, 441, 486, 490, 504, 2048}
                 : std::vector<Index>{70, 200};
    for (const Index length : lengths) {
        const Index count = 66'000 / length + 3;
        check_axis<double>(on, {length, count, 1}, 2, 0);
        check_axis<double>(on, {count, length, 1}, 2, 1);
    }
    for (int axis = 0; axis < 2; ++axis) check_axis<float>(on, {360, 189, 1}, 2, axis);
}

TEST_P(Lines, ALibraryLengthGivesTheSameInSeveralBatches) {
    check_axis<double>(device(), {11, 331, 307}, 3, 0);
    check_axis<double>(device(), {331, 307, 11}, 3, 2);
}

}  // namespace
}  // namespace undula::test
