#include "fdtd/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/complex.hpp"
#include "core/host.hpp"

namespace undula::fdtd {

std::complex<double> fourier_weight(double frequency, Index level, double dt) {
    const auto phase = cis_pi(-2 * frequency * (static_cast<double>(level) * dt));
    return {dt * phase.re, dt * phase.im};
}

Recorder::Recorder(Options options)
    : options_(std::move(options)),
      records_(options_.receivers,
               {.spectrum = std::vector<std::complex<double>>(options_.frequencies.size())}) {}

void Recorder::add(std::span<const double> samples, bool is_last, Table& traces) {
    const Index receivers = options_.receivers;
    if (receivers == 0) return;
    const Index finite =
        std::ranges::find_if_not(samples, [](double u) { return std::isfinite(u); }) - samples.begin();
    const Index levels = finite / receivers;

    std::vector<Index> rows;
    for (Index n = 0; n < levels; ++n) {
        if (level_ + n != row_due_ && !(is_last && n == levels - 1)) continue;
        rows.push_back(n);
        traces.columns[0].values.push_back(static_cast<double>(level_ + n) * options_.dt);
        row_due_ = options_.rows.next_after(level_ + n);
    }
    // Here and below, adding 0 drops the sign of a zero, which depends on the kernel that made it.
    parallel_for(
        threads_for(std::ssize(rows) * receivers, options_.threads), receivers, [&](Index receiver, int) {
            for (const Index n : rows)
                traces.columns[receiver + 1].values.push_back(samples[n * receivers + receiver] + 0.0);
        });

    constexpr Index block = 64;
    for (Index first = 0; first < levels; first += block)
        add_block(samples.subspan(first * receivers), std::min(block, levels - first));
    if (finite < std::ssize(samples)) {
        throw RunError(
            fmt::format("the field at receiver {} is not finite at step {}; weaken the sources, or use f64",
                        finite % receivers, level_));
    }
}

/// As one array, since there may be a million records.
void Recorder::keep(const io::Archive& archive) {
    const std::size_t width = 3 + 2 * options_.frequencies.size();
    std::vector<double> numbers;
    numbers.reserve(width * records_.size());
    for (const Record& record : records_) {
        numbers.insert(numbers.end(), {record.final, record.peak, record.peak_time});
        for (const std::complex<double> value : record.spectrum)
            numbers.insert(numbers.end(), {value.real(), value.imag()});
    }
    archive.fixed("records", numbers);
    archive.count("level", level_);
    if (archive.is_saving()) return;

    for (const double* next = numbers.data(); Record& record : records_) {
        for (double* const number : {&record.final, &record.peak, &record.peak_time}) *number = *next++;
        for (std::complex<double>& value : record.spectrum) {
            value = {next[0], next[1]};
            next += 2;
        }
    }
    row_due_ = level_ == 0 ? 0 : options_.rows.next_after(level_ - 1);
}

void Recorder::add_block(std::span<const double> samples, Index levels) {
    const Index count = std::ssize(options_.frequencies);
    const double dt = options_.dt;
    std::vector<std::complex<double>> phases(levels * count);
    for (Index n = 0; n < levels * count; ++n)
        phases[n] = fourier_weight(options_.frequencies[n % count], level_ + n / count, dt);

    const int threads = threads_for(levels * options_.receivers * (count + 1) / 8, options_.threads);
    parallel_for(threads, options_.receivers, [&](Index receiver, int) {
        Record& record = records_[receiver];
        for (Index n = 0; n < levels; ++n) {
            const double u = samples[n * options_.receivers + receiver] + 0.0;
            record.final = u;
            if (std::abs(u) > std::abs(record.peak)) {
                record.peak = u;
                record.peak_time = static_cast<double>(level_ + n) * dt;
            }
            for (Index f = 0; f < count; ++f) record.spectrum[f] += u * phases[n * count + f];
        }
    });
    level_ += levels;
}

}  // namespace undula::fdtd
