// Round trips of the public plan type, beside bare FFTW or cuFFT on the same arrays.
#include "undula/fft.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>

#include "bare_plan.hpp"
#include "core/host.hpp"
#include "device/buffer.hpp"
#include "device/host_buffer.hpp"
#include "harness.hpp"

namespace undula::bench {
namespace {

template <class Real>
std::vector<Real> noise(Index count) {
    std::minstd_rand random(1);
    std::uniform_real_distribution<float> uniform(-0.5F, 0.5F);
    std::vector<Real> numbers(count);
    for (Real& number : numbers) number = uniform(random);
    return numbers;
}

fft::PlanOptions options_for(const Problem& problem, const Device& device, fft::Norm norm) {
    fft::PlanOptions options{.shape = {problem.batch},
                             .axes = std::vector<int>(problem.lengths.size()),
                             .real = problem.real,
                             .norm = norm,
                             .device = device.gpu() ? "gpu" : "cpu",
                             .threads = device.threads()};
    options.shape.insert(options.shape.end(), problem.lengths.begin(), problem.lengths.end());
    std::iota(options.axes.begin(), options.axes.end(), 1);
    return options;
}

void await(const Device& device) {
    if constexpr (gpu::built_in) {
        if (device.gpu()) await_default_stream();
    }
}

BarePlan bare_plan(const Problem& problem, const Device& device, void* samples, void* spectrum) {
    if constexpr (gpu::built_in) {
        if (device.gpu()) return bare_cufft(problem, samples, spectrum);
    }
    return bare_fftw(problem, samples, spectrum, device.threads());
}

template <class Real>
void compare(const Problem& problem, const Device& device) {
    using Complex = std::complex<Real>;
    fft::Plan<Real> scaled(options_for(problem, device, fft::Norm::backward));
    fft::Plan<Real> unscaled(options_for(problem, device, fft::Norm::none));
    const Index points = problem.batch * product(problem.lengths);
    Buffer<Real> spectrum(device, 2 * static_cast<Index>(scaled.spectrum_size()));
    Buffer<Real> reals(device, problem.apart ? points : 0);
    Buffer<Real>& samples = problem.apart ? reals : spectrum;
    const std::span values(reinterpret_cast<Complex*>(spectrum.data()), scaled.spectrum_size());
    const auto ours = [&](fft::Plan<Real>& plan) -> BarePlan {
        return [&, span = std::span(samples.data(), samples.size())](bool inverse) {
            if (problem.real) return inverse ? plan.inverse(values, span) : plan.forward(span, values);
            return inverse ? plan.inverse(values, values) : plan.forward(values, values);
        };
    };
    const std::vector<BarePlan> plans{bare_plan(problem, device, samples.data(), spectrum.data()),
                                      ours(unscaled), ours(scaled)};

    const std::vector<Real> input = noise<Real>(samples.size());
    std::vector<Real> expected;
    std::vector<std::function<void(int)>> contenders;
    for (const BarePlan& plan : plans) {
        samples.write(0, input);
        plan(false);
        await(device);
        const std::vector<Real> found =
            spectrum.read(spectrum.size() / 2, std::min<Index>(spectrum.size() / 2, 1 << 16));
        if (expected.empty()) expected = found;
        const double allowed =
            (problem.single ? 1e-5 : 1e-13) * std::sqrt(static_cast<double>(product(problem.lengths)));
        if (!std::ranges::equal(found, expected, [&](Real a, Real b) { return std::abs(a - b) < allowed; }))
            throw RunError("the transforms differ");
        plan(true);
        await(device);
        contenders.emplace_back([&](int steps) {
            for (int n = 0; n < 2 * steps; ++n) plan(n % 2 == 1);
            await(device);
        });
    }
    // Unscaled round trips would overflow any other values.
    samples.write(0, std::vector<Real>(samples.size()));
    const std::vector<double> ms = race(contenders, 1);
    fmt::print("| {} × {} | {} {} | {:.4g} | {:.4g} | {:.4g} | {:.2f} | {:.2f} |\n", problem.batch,
               fmt::join(problem.lengths, "·"),
               problem.real ? (problem.apart ? "real, apart," : "real") : "complex",
               problem.single ? "f32" : "f64", ms[0], ms[1], ms[2], ms[1] / ms[0], ms[2] / ms[0]);
    std::fflush(stdout);
}

void compare_all(const Device& device, const std::vector<Problem>& problems) {
    fmt::print(
        "\n| Batch × lengths | Kind | Bare, ms | Plan, unscaled | Plan, scaled | Ratio | Ratio, scaled |\n");
    for (const Problem& problem : problems)
        (problem.single ? compare<float> : compare<double>)(problem, device);
}

/// A batch on the host, beside what the link to the GPU allows. Row r starts as a pulse of height r.
void stream(const Device& device, double bytes) {
    constexpr Index length = 1 << 16;
    const Problem problem{.batch = static_cast<Index>(bytes) / (16 * length), .lengths = {length}};
    fft::Plan<double> plan(options_for(problem, device, fft::Norm::backward));
    const Buffer<std::complex<double>> memory(Device(device.threads()),
                                              static_cast<Index>(plan.spectrum_size()));
    const std::span values(memory.data(), plan.spectrum_size());
    std::ranges::fill(values, 0);
    for (Index row = 0; row < problem.batch; ++row) values[row * length] = static_cast<double>(row);
    plan.forward(values, values);
    for (Index row = 0; row < problem.batch; ++row) {
        const auto is_flat = [&](std::complex<double> x) {
            return std::norm(x - static_cast<double>(row)) < 1e-18;
        };
        if (!std::ranges::all_of(values.subspan(row * length, length), is_flat))
            throw RunError("a pulse's spectrum is not flat");
    }
    const double ms = race({repeated([&] { plan.forward(values, values); })}, 1)[0];
    fmt::print("\nA batch of {:.1f} GB from the host: {:.1f} GB/s each way; the link does {:.1f}\n",
               1e-9 * static_cast<double>(values.size_bytes()),
               1e-6 * static_cast<double>(values.size_bytes()) / ms, 1e-9 * measure_link(device, 64 << 20));
}

void run(const Options& options) {
    const Device& device = options.device;
    fmt::print("{}\n", device.description());
    if (options.wants("cube")) compare_all(device, {{.lengths = {512, 512, 512}}});
    if (options.wants("complex")) {
        compare_all(device, {{.lengths = {1024}},
                             {.lengths = {1 << 20}},
                             {.batch = 1 << 14, .lengths = {1024}},
                             {.batch = 1 << 12, .lengths = {4096}},
                             {.batch = 1 << 14, .lengths = {1009}},
                             {.lengths = {64, 64}},
                             {.lengths = {2048, 2048}},
                             {.lengths = {64, 64, 64}},
                             {.lengths = {200, 180, 150}},
                             {.lengths = {256, 256, 256}},
                             {.lengths = {256, 256, 256}, .single = true}});
    }
    if (options.wants("real")) {
        compare_all(device, {{.batch = 1 << 14, .lengths = {1024}, .real = true},
                             {.lengths = {2048, 2048}, .real = true, .single = true},
                             {.lengths = {256, 256, 256}, .real = true},
                             {.batch = 1 << 14, .lengths = {1024}, .real = true, .apart = true},
                             {.lengths = {256, 256, 256}, .real = true, .apart = true}});
    }
    if (!device.gpu()) return;
    if (options.wants("stream")) stream(device, 4.3e9);
    // This one needs a host with more memory than its GPU, so it runs only when named.
    if (options.wants("beyond") && !options.cases.empty())
        stream(device, 1.1 * device.gpu()->available_bytes());
}

}  // namespace
}  // namespace undula::bench

int main(int argc, char** argv) {
    return undula::bench::run_program({argv, argv + argc}, undula::bench::run);
}
