// The public plan, against the direct sum and the radix-2 algorithm.
#include <random>

#include "device/buffer.hpp"
#include "fft/radix2.hpp"
#include "fft/reference.hpp"
#include "fft/stream.hpp"
#include "undula/fft.hpp"

namespace undula::test {
namespace {

using fft::Norm;
using fft::PlanOptions;

UNDULA_ON_EACH_DEVICE(PublicPlan);

Shape shape_of(const PlanOptions& options) {
    Shape shape{1, 1, 1};
    std::ranges::copy(options.shape, shape.begin());
    return shape;
}

/// The whole spectrum by the definition, and then the half of it that a real transform keeps.
Values expected_spectrum(Values values, const PlanOptions& options) {
    const Shape shape = shape_of(options);
    double points = 1;
    for (const int axis : options.axes) {
        values = direct_dft(values, shape, 3, axis);
        points *= static_cast<double>(shape[axis]);
    }
    const double scale = options.norm == Norm::forward
                             ? 1 / points
                             : (options.norm == Norm::ortho ? 1 / std::sqrt(points) : 1);
    const int last = options.axes.back();
    Values kept;
    for (Index n = 0; n < std::ssize(values); ++n) {
        if (!options.real || index_of(n, {shape.begin(), shape.end()})[last] <= shape[last] / 2)
            kept.push_back(scale * values[n]);
    }
    return kept;
}

PlanOptions random_options(std::mt19937& random) {
    constexpr std::array lengths{1, 2, 3, 5, 8, 9, 12, 13, 16, 20, 32, 37};
    PlanOptions options{
        .real = random() % 2 == 0, .norm = static_cast<Norm>(random() % 3), .tune = random() % 4 == 0};
    const int rank = 1 + static_cast<int>(random() % 3);
    for (int axis = 0; axis < rank; ++axis) {
        options.shape.push_back(lengths[random() % lengths.size()]);
        options.axes.push_back(axis);
    }
    std::ranges::shuffle(options.axes, random);
    options.axes.resize(1 + random() % rank);
    return options;
}

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
    return {values.begin(), values.end()};
}

template <class T>
std::span<T> span_of(const Buffer<T>& buffer) {
    return {buffer.data(), static_cast<std::size_t>(buffer.size())};
}

/// A plan only queues its work, so it must do so on the stream that reads the arrays.
PlanOptions for_arrays_on(const Device& memory, PlanOptions options) {
    options.stream = memory.gpu() ? memory.gpu()->stream() : nullptr;
    return options;
}

/// Out of place, there and back, with the arrays on `memory`.
template <class Real, class Sample>
void check_round_trip(const PlanOptions& options, const std::vector<Sample>& input, const Device& memory) {
    using Complex = std::complex<Real>;
    fft::Plan<Real> plan(for_arrays_on(memory, options));
    const Buffer<Sample> samples(memory, input);
    const Buffer<Complex> spectrum(memory, static_cast<Index>(plan.spectrum_size()));
    const Buffer<Sample> back(memory, samples.size());
    plan.forward(span_of(samples), span_of(spectrum));
    const std::vector<Complex> found = spectrum.read();
    plan.inverse(span_of(spectrum), span_of(back));

    const auto values = converted<std::complex<double>>(input);
    EXPECT_LT(distance(converted<std::complex<double>>(found), expected_spectrum(values, options)),
              transform_tolerance<Real>);
    EXPECT_LT(distance(converted<std::complex<double>>(back.read()), values), transform_tolerance<Real>);
    EXPECT_EQ(samples.read(), input);
    EXPECT_EQ(spectrum.read(), found);
}

template <class Real>
void check_round_trip(const PlanOptions& options, unsigned seed, const Device& memory) {
    const Values values = random_values(volume(shape_of(options)), seed);
    if (!options.real) return check_round_trip<Real>(options, converted<std::complex<Real>>(values), memory);
    std::vector<Real> reals(values.size());
    std::ranges::transform(values, reals.begin(),
                           [](const auto& value) { return static_cast<Real>(value.real()); });
    check_round_trip<Real>(options, reals, memory);
}

TEST_P(PublicPlan, MatchesTheDirectSumOnRandomShapesAndKeepsItsInput) {
    std::mt19937 random(6);
    for (unsigned trial = 0; trial < 160; ++trial) {
        PlanOptions options = random_options(random);
        options.device = GetParam();
        SCOPED_TRACE(testing::PrintToString(std::tuple(trial, options.shape, options.axes, options.real)));
        const Device memory = trial % 4 < 3 ? device() : Device(1);
        if (trial % 3 == 0) {
            check_round_trip<float>(options, trial, memory);
        } else {
            check_round_trip<double>(options, trial, memory);
        }
    }
}

TEST_P(PublicPlan, MatchesTheRadix2AlgorithmInPlace) {
    for (Index length = 1; length <= 1 << 16; length *= 2) {
        const Values samples = random_values(length, 1);
        const Buffer<std::complex<double>> values(device(), samples);
        fft::Plan<double>(
            for_arrays_on(values.device(), {.shape = {length}, .tune = length <= 1024, .device = GetParam()}))
            .forward(span_of(values), span_of(values));
        EXPECT_LT(distance(values.read(), radix2(samples)), 2e-15) << length;  // each errs by eps sqrt(log N)
    }
}

TEST(Radix2, IsTheDirectSum) {
    const Values samples = random_values(256, 2);
    EXPECT_LT(distance(radix2(samples), direct_dft(samples, {256, 1, 1}, 1, 0)), transform_tolerance<double>);
}

TEST_P(PublicPlan, TransformsPaddedRealRowsInPlace) {
    for (const Index length : {10, 15}) {
        for (const Device& memory : {device(), Device(1)}) {
            const PlanOptions options{
                .shape = {3, 12, length}, .axes = {1, 2}, .real = true, .device = GetParam()};
            const Index pitch = 2 * (length / 2 + 1);
            Values samples = random_values(36 * length, 3);
            Numbers padded(36 * pitch);
            for (Index n = 0; n < std::ssize(samples); ++n)
                samples[n] = padded[n / length * pitch + n % length] = samples[n].real();

            fft::Plan<double> plan(for_arrays_on(memory, options));
            const Buffer<double> rows(memory, padded);
            const std::span spectrum(reinterpret_cast<std::complex<double>*>(rows.data()),
                                     plan.spectrum_size());
            plan.forward(span_of(rows), spectrum);
            Values found(spectrum.size());
            memory.copy(found.data(), spectrum.data(), spectrum.size_bytes());
            EXPECT_LT(distance(found, expected_spectrum(samples, options)), transform_tolerance<double>);
            plan.inverse(spectrum, span_of(rows));
            const Numbers back = rows.read();
            for (Index n = 0; n < std::ssize(samples); ++n)
                EXPECT_NEAR(back[n / length * pitch + n % length], samples[n].real(), 1e-14);
        }
    }
}

/// On a GPU the inverse of these is a pass of our own, from a length of 64 to 4096.
TEST_P(PublicPlan, InvertsRealRowsOfEvenLength) {
    for (const Index length : {60, 64, 98, 512, 972, 4096, 4100}) {
        SCOPED_TRACE(length);
        const PlanOptions options{.shape = {length > 500 ? 3 : 700, length},
                                  .axes = {1},
                                  .real = true,
                                  .norm = Norm::ortho,
                                  .device = GetParam()};
        check_round_trip<double>(options, 1, device());
        if (length < 100) check_round_trip<float>(options, 2, device());
    }
}

TEST_P(PublicPlan, LeavesBothDirectionsUnscaledOnRequest) {
    Values values(12, 1);
    fft::Plan<double> plan({.shape = {3, 4}, .norm = Norm::none, .device = GetParam()});
    plan.forward(values, values);
    plan.inverse(values, values);
    EXPECT_LT(distance(values, Values(12, 12)), 1e-15);
}

TEST_P(PublicPlan, SaysWhereItRuns) {
    EXPECT_EQ(fft::Plan<double>({.shape = {8}, .device = GetParam()}).on_gpu(), device().gpu() != nullptr);
    EXPECT_FALSE(fft::Plan<double>({.shape = {8}, .device = "auto"}).on_gpu());
}

TEST_P(PublicPlan, StreamsABatchInPiecesOfAnySize) {
    const PlanOptions options{.shape = {7, 12, 11}, .axes = {1}};
    const Extents shape{7, 12, 11};
    const Extents strides = dense_strides(shape);
    const Values samples = random_values(product(shape), 4);
    for (const Index transforms : {1, 4, 11, 30, 77}) {
        const fft::Pieces pieces({.shape = shape, .axes = {1}}, fft::Direction::forward, 8,
                                 transforms * 12 * 16);
        EXPECT_LE(pieces.size.in_bytes, transforms * 12 * 16);
        Values found(samples.size());
        const auto read = [&](const Region& box, double* copy) {
            copy_strided(box.shape, &samples[offset_of(box.first, strides)], strides,
                         reinterpret_cast<std::complex<double>*>(copy), box.strides, 1);
        };
        const auto write = [&](const Region& box, const double* copy) {
            copy_strided(box.shape, reinterpret_cast<const std::complex<double>*>(copy), box.strides,
                         &found[offset_of(box.first, strides)], strides, 1);
            return true;
        };
        EXPECT_TRUE(fft::Stream<double>(device(), pieces, false).run(read, write));
        EXPECT_LT(distance(found, expected_spectrum(samples, options)), transform_tolerance<double>)
            << transforms;
    }
}

TEST(PublicPlanInput, IsRefusedWithItsCause) {
    const auto plan_for = [](const PlanOptions& options) { return [=] { fft::Plan<double>{options}; }; };
    EXPECT_THAT(plan_for({.shape = {4, 0}}), is_refused("(4, 0)"));
    std::vector<std::int64_t> vast(20, std::int64_t{1} << 62);  // whose product overflows a double
    vast.push_back(0);
    EXPECT_THAT(plan_for({.shape = vast}), is_refused("no values"));
    EXPECT_THAT(plan_for({.shape = std::vector<std::int64_t>(65, 1)}), is_refused("65 axes", "64"));
    EXPECT_THAT(plan_for({.shape = {4, 4}, .axes = {2}}), is_refused("axis"));
    EXPECT_THAT(plan_for({.shape = {4}, .device = "tpu"}), is_refused("tpu"));

    fft::Plan<double> plan({.shape = {8}});
    Values values(12);
    Numbers reals(8);
    const std::span all(values);
    EXPECT_THAT([&] { plan.forward(all.first(7), all.first(7)); }, is_refused("needs 8 samples", "got 7"));
    EXPECT_THAT([&] { plan.forward(all.first(8), all.last(8)); }, is_refused("overlap"));
    EXPECT_THAT([&] { plan.forward(reals, all.first(5)); }, is_refused("plan with `real`"));
}

}  // namespace
}  // namespace undula::test
