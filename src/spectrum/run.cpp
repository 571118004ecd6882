#include "spectrum/run.hpp"

#include <fmt/core.h>

#include <cmath>

#include "spectrum/report.hpp"

namespace undula::spectrum {
namespace {

/// A dry run must be quick, so it reads no more numbers than this from a binary file.
constexpr Index largest_checked = Index{1} << 24;

io::Plan plan_of(const Problem& problem, const io::FrameLayout& frames, const Resources& resources) {
    const Index number_bytes = resources.precision == Precision::f32 ? 4 : 8;
    const auto footprint = [&problem, number_bytes](const Device& device) {
        Footprint needed = estimate_footprint(problem, device, number_bytes);
        needed.host_bytes += 8 * table_size(problem);
        return needed;
    };
    constexpr double bytes_in_both_files = 8 + 24;
    const auto segments = static_cast<double>(problem.segments());
    // The host reads and windows every sample, so only a transform that is too long for its caches gains.
    const bool gpu_pays = problem.length >= 1 << 22 &&
                          segments * static_cast<double>(problem.length * problem.recording.width()) > 5e7;
    return {.method = method_names()[static_cast<std::size_t>(problem.method)],
            .demand = {.footprint = footprint,
                       .gpu_pays = gpu_pays,
                       .cure = problem.method == Method::periodogram
                                   ? "use --method welch, which streams, or fewer --channels"
                                   : "use a shorter --segment or fewer --channels"},
            .output_bytes = bytes_in_both_files * table_size(problem),
            .frame_bytes = segments * io::frame_bytes(frames.grid, frames.fields, resources.precision),
            .tables = {"spectrum"},
            .files = {problem.file}};
}

std::vector<Moments> checked_moments(const Problem& problem, int threads) {
    try {
        return measure(problem.recording, threads);
    } catch (const Error& error) {
        throw InputError(fmt::format("{}: {}", problem.file.string(), error.what()));
    }
}

/// Nothing if the run is stopped while it reads text.
std::optional<Problem> read_with_progress(const Case& description, io::Job& job) {
    struct Stopped : std::exception {};
    const Stopwatch stopwatch;
    const auto on_progress = [&](std::size_t bytes, std::size_t of) {
        const auto done = static_cast<Index>(bytes / 1'000'000);
        if (!job.report({done, std::max(done + 1, static_cast<Index>(of / 1'000'000)), stopwatch.seconds(),
                         "megabyte"}))
            throw Stopped();
    };
    try {
        return read_case(description, {.warn = [&](const std::string& warning) { job.warn(warning); },
                                       .on_progress = on_progress,
                                       .threads = threads_of(job.resources())});
    } catch (const Stopped&) {
        return {};
    }
}

void analyse(const Problem& problem, io::Job& job) {
    const io::FrameLayout frames = frame_layout(problem);
    const Device device = job.admit(plan_of(problem, frames, job.resources()));
    report_plan(problem, job.summary());
    if (job.is_dry_run() && problem.recording.samples * problem.recording.width() > largest_checked) return;
    const std::vector<Moments> moments = checked_moments(problem, device.threads());
    if (job.is_dry_run()) return;
    job.begin(frames);

    const Window window(problem.window, problem.length, device.threads());
    const Stopwatch stopwatch;
    Observer observer{.on_progress = [&](Index done) {
        return job.report(
            {.done = done, .total = problem.segments(), .seconds = stopwatch.seconds(), .unit = "segment"});
    }};
    if (problem.method == Method::spectrogram && job.takes_frames())
        observer.on_powers = [&](Index first, std::span<const double> powers) {
            add_frames(problem, window, first, powers, job);
        };
    const Estimate found = (job.resources().precision == Precision::f32
                                ? estimate<float>
                                : estimate<double>)(problem, window, moments, device, observer);
    report_channels(problem, window, moments, found, job.summary());
    job.table("spectrum") = spectrum_table(problem, window, found, device.threads());
}

}  // namespace

void run_case(const Case& description, io::Job& job) {
    if (const std::optional<Problem> problem = read_with_progress(description, job)) analyse(*problem, job);
}

}  // namespace undula::spectrum
