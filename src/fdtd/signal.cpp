#include "fdtd/signal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "core/spline.hpp"
#include "io/table_reader.hpp"
#include "undula/error.hpp"

namespace undula::fdtd {
namespace {

constexpr std::size_t max_samples = 10'000'000;

/// The columns of the time and the value.
std::pair<std::size_t, std::size_t> wavelet_columns(const io::TableReader& table, const std::string& file) {
    std::vector<std::size_t> columns = table.numeric_columns();
    if (columns.size() != 2) {
        throw InputError(
            fmt::format("{}: it has {} column{} of numbers, but a wavelet has two: time and value", file,
                        columns.size(), columns.size() == 1 ? "" : "s"));
    }
    if (table.column("t") == columns[1] || table.column("time") == columns[1])
        return {columns[1], columns[0]};
    return {columns[0], columns[1]};
}

Signal read_wavelet(const std::filesystem::path& file) {
    io::TableReader table(file);
    const auto [time, value] = wavelet_columns(table, file.string());
    std::vector<double> times;
    std::vector<double> values;
    while (table.next()) {
        const double t = table.number(time);
        if (!times.empty() && t <= times.back())
            table.fail(fmt::format("the time {} follows {}; times must increase", t, times.back()));
        if (times.size() == max_samples)
            table.fail(fmt::format("a wavelet has at most {} rows", max_samples));
        times.push_back(t);
        values.push_back(table.number(value));
    }
    if (times.size() < 2) throw InputError(file.string() + ": a wavelet needs at least two rows");
    return Signal::measured(std::move(times), std::move(values));
}

}  // namespace

Signal::Signal(const Parameter& formula) : value_([formula](double t) { return formula.at(t); }) {}

Signal Signal::ricker(double frequency) {
    Signal signal;
    signal.value_ = [frequency](double t) {
        const double a = std::pow(pi * (frequency * t - 1.5), 2);
        return a < 800 ? (1 - 2 * a) * std::exp(-a) : 0;
    };
    signal.frequency_ = frequency;
    signal.pulse_ = {.peak_time = 1.5 / frequency, .end = 3.5 / frequency};
    return signal;
}

Signal Signal::measured(std::vector<double> times, std::vector<double> values) {
    Signal signal;
    const auto size = [](double v) { return std::abs(v); };
    const auto peak = std::ranges::max_element(values, {}, size);
    const auto early = std::span(values).first(std::ranges::lower_bound(times, 0.0) - times.begin());
    signal.pulse_ = {
        .peak_time = times[peak - values.begin()],
        .end = times.back(),
        .starts_early = std::ranges::any_of(early, [&](double v) { return size(v) > 0.01 * size(*peak); })};
    // A step may miss the first or last sample by rounding.
    const double first = times.front() - 1e-6 * (times[1] - times.front());
    const double last = times.back() + 1e-6 * (times.back() - times.end()[-2]);
    signal.value_ = [=, spline = std::make_shared<Spline>(std::move(times), std::move(values))](double t) {
        return t < first || t > last ? 0 : (*spline)(t);
    };
    return signal;
}

/// A tone of frequency f changes 2 pi f times as fast as it is large. Both are measured between the steps, at
/// uneven times, so that a tone which the steps would alias shows as what it is.
Signal::Character Signal::character(double dt, Index steps, Index samples) const {
    if (pulse_) steps = static_cast<Index>(std::clamp(pulse_->end / dt + 1, 1.0, static_cast<double>(steps)));
    const Index count = std::min(steps, samples);
    double peak = 0;
    Character found{.frequency = frequency_};
    double loud = 0;
    for (Index n = 0; n <= count; ++n) {
        const double t = static_cast<double>(n) * dt;
        peak = std::max(peak, std::abs(value_(t)));
        if (peak <= 2 * loud) continue;
        loud = peak;
        found.loud_from = t;
    }
    found.is_silent = peak == 0 && steps <= samples;
    if (steps > samples && (peak == 0 || found.loud_from > static_cast<double>(count) * dt / 2))
        found.loud_from = INFINITY;  // for all that is known
    if (pulse_) found.loud_from = pulse_->peak_time;
    if (frequency_ || peak == 0) return found;

    const double moment = dt / 256;
    double power = 0;
    double change = 0;
    for (Index n = 0; n < count; ++n) {
        const double t = static_cast<double>(n) * dt +
                         std::fmod(static_cast<double>(n + 1) * std::numbers::phi, 1) * (dt - moment);
        const double value = value_(t) / peak;
        power += value * value;
        change += std::pow(value_(t + moment) / peak - value, 2);
    }
    if (change > 0 && power > 0) found.frequency = std::sqrt(change / power) / (2 * pi * moment);
    return found;
}

const Signal& WaveletFiles::read(const std::filesystem::path& file) {
    std::error_code error;
    std::filesystem::path name = std::filesystem::canonical(file, error);
    if (error) name = file;
    const auto found = known_.find(name);
    return (found != known_.end() ? found : known_.emplace(name, read_wavelet(file)).first)->second;
}

}  // namespace undula::fdtd
