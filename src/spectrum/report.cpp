#include "spectrum/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace undula::spectrum {
namespace {

/// The channels' names as they can stand in the name of a dataset, each different from the others.
std::vector<std::string> labels_of(const Recording& recording) {
    std::vector<std::string> labels;
    std::set<std::string> taken;
    for (const Channel& channel : recording.channels) {
        std::string label = channel.name;
        std::ranges::replace_if(label, [](unsigned char c) { return c < ' ' || c == '/'; }, '_');
        while (!taken.insert(label).second) label += fmt::format("_{}", labels.size() + 1);
        labels.push_back(label);
    }
    return labels;
}

std::string plain_unit(const Channel& channel) {
    return channel.unit.empty() ? "1" : channel.unit;
}

std::string squared_unit(const Channel& channel) {
    if (channel.unit.empty()) return "1";
    return channel.unit.find_first_of("/^ ") == std::string::npos ? channel.unit + "^2"
                                                                  : "(" + channel.unit + ")^2";
}

}  // namespace

void report_plan(const Problem& problem, Value& summary) {
    summary.set("rate", problem.recording.rate);
    summary.set("rate_from", problem.recording.rate_from);
    summary.set("samples", problem.recording.samples);
    summary.set("method", method_names()[static_cast<std::size_t>(problem.method)]);
    summary.set("window", window_names()[static_cast<std::size_t>(problem.window)]);
    if (problem.method != Method::periodogram) {
        summary.set("segment", problem.length);
        summary.set("overlap", problem.length - problem.hop);
        summary.set("segments", problem.segments());
    }
    summary.set("mean_removed", !problem.keep_mean);
    summary.set("two_sided", problem.recording.complex);
    summary.set("bin_width", problem.frequency(1));
}

void report_channels(const Problem& problem, const Window& window, std::span<const Moments> moments,
                     const Estimate& estimate, Value& summary) {
    if (problem.method != Method::periodogram) summary.set("segments", estimate.segments);
    summary.set("noise_bandwidth",
                problem.recording.rate * window.sum_of_squares() / (window.sum() * window.sum()));
    Value::List channels;
    for (Index n = 0; n < problem.channels(); ++n) {
        Value::List peaks;
        for (const Peak& peak : estimate.peaks[n]) {
            peaks.emplace_back(Value::Table{{"frequency", peak.frequency},
                                            {"amplitude", peak.amplitude},
                                            {"phase", peak.phase},
                                            {"density", peak.density}});
        }
        const Channel& channel = problem.recording.channels[n];
        const std::complex<double> mean = moments[n].mean;
        channels.emplace_back(
            Value::Table{{"name", channel.name},
                         {"unit", channel.unit.empty() ? Value() : Value(channel.unit)},
                         {"mean", problem.recording.complex ? Value(Value::List{mean.real(), mean.imag()})
                                                            : Value(mean.real())},
                         {"rms", moments[n].rms},
                         {"peaks", peaks}});
    }
    summary.set("channels", channels);
}

double table_size(const Problem& problem) {
    return static_cast<double>(problem.bins()) *
           static_cast<double>(1 + problem.channels() * (problem.method == Method::periodogram ? 4 : 3));
}

Table spectrum_table(const Problem& problem, const Window& window, const Estimate& estimate, int threads) {
    constexpr Index block = 1 << 14;
    const Index bins = problem.bins();
    Table table;
    const auto add = [&](const std::string& name, const std::string& unit, const auto& value) {
        std::vector<double> values = zeros(bins, threads);
        parallel_for(threads, ceil_div(bins, block), [&](Index number, int) {
            for (Index row = number * block; row < std::min((number + 1) * block, bins); ++row) {
                const Index bin = row + problem.lowest_bin();
                values[row] = value(bin, bin < 0 ? bin + bins : bin);
            }
        });
        table.columns.push_back({.name = name, .unit = unit, .values = std::move(values)});
    };
    add("frequency", "Hz", [&](Index bin, Index) { return problem.frequency(static_cast<double>(bin)); });
    const std::vector<std::string> labels = labels_of(problem.recording);
    const double sum = window.sum();
    for (Index n = 0; n < problem.channels(); ++n) {
        const Channel& channel = problem.recording.channels[n];
        const double* const power = &estimate.power[n * bins];
        add("amplitude_" + labels[n], plain_unit(channel),
            [&](Index bin, Index at) { return problem.sides(bin) * std::sqrt(power[at]) / sum; });
        if (problem.method == Method::periodogram)
            add("phase_" + labels[n], "rad",
                [&](Index, Index at) { return std::arg(estimate.first[n * bins + at]); });
        add("power_" + labels[n], squared_unit(channel),
            [&](Index bin, Index at) { return problem.sides(bin) * power[at] / (sum * sum); });
        add("density_" + labels[n], squared_unit(channel) + "/Hz",
            [&](Index bin, Index at) { return power[at] * density_factor(problem, window, bin); });
    }
    return table;
}

io::FrameLayout frame_layout(const Problem& problem) {
    if (problem.method != Method::spectrogram) return {};
    const auto lowest = static_cast<double>(problem.lowest_bin());
    const Axis frequencies{.points = problem.bins(),
                           .lower = problem.frequency(lowest),
                           .upper = problem.frequency(lowest + static_cast<double>(problem.bins() - 1)),
                           .closed = true};
    io::FrameLayout layout{
        .grid = {.rank = 1, .axes = {frequencies}},
        .length_unit = "Hz",
        .time_unit = "s",
        .axes = {"frequency"},
        .frames_per_chunk = std::clamp<Index>((1 << 14) / problem.bins(), 1, problem.segments())};
    const std::vector<std::string> labels = labels_of(problem.recording);
    for (Index n = 0; n < problem.channels(); ++n)
        layout.fields.push_back(
            {.name = "density_" + labels[n], .unit = squared_unit(problem.recording.channels[n]) + "/Hz"});
    return layout;
}

void add_frames(const Problem& problem, const Window& window, Index first_segment,
                std::span<const double> powers, io::Job& job) {
    const Index bins = problem.bins();
    std::vector<double> centres(powers.size() / (problem.channels() * bins));
    for (Index n = 0; n < std::ssize(centres); ++n)
        centres[n] = static_cast<double>(2 * (first_segment + n) * problem.hop + problem.length) /
                     (2 * problem.recording.rate);
    job.add_frames(centres, [&](std::size_t channel, const Slab& slab) {
        std::vector<std::complex<double>> values;
        values.reserve(centres.size() * slab.size());
        const Index first = slab.offset + problem.lowest_bin();
        for (std::size_t frame = 0; frame < centres.size(); ++frame) {
            const double* const power = &powers[(frame * problem.channels() + channel) * bins];
            for (Index bin = first; bin < first + slab.size(); ++bin)
                values.emplace_back(power[bin < 0 ? bin + bins : bin] * density_factor(problem, window, bin));
        }
        return values;
    });
}

}  // namespace undula::spectrum
