#include "spectrum/moments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/host.hpp"
#include "core/text.hpp"
#include "undula/error.hpp"

namespace undula::spectrum {
namespace {

constexpr double largest = 1e100;

void refuse_unusable(const Recording& recording, Index first, std::span<const double> rows) {
    const auto found = std::ranges::find_if(rows, [](double x) { return !(std::abs(x) <= largest); });
    if (found == rows.end()) return;
    const Index at = found - rows.begin();
    throw InputError(fmt::format(
        "sample {} of channel {}, counted from 0, is {}; samples must be finite and at most {:g}",
        first + at / recording.width(),
        abridged(recording.channels[at % recording.width() / recording.parts()].name), *found, largest));
}

}  // namespace

/// Sums are kept by blocks and added in order, so they do not depend on the threads.
std::vector<Moments> measure(const Recording& recording, int threads) {
    const Index width = recording.width();
    const Index block = std::min(recording.samples, ceil_div<Index>(1 << 15, width));
    const Index blocks = ceil_div(recording.samples, block);
    const Index round = std::min<Index>(blocks, Index{32} * threads);
    std::vector<std::vector<double>> rows(threads);
    std::vector<double> partial(2 * round * width);
    std::vector<double> total(2 * width);
    for (Index done = 0; done < blocks; done += round) {
        parallel_for(threads, std::min(round, blocks - done), [&](Index slot, int worker) {
            const Index first = (done + slot) * block;
            const Index count = std::min(block, recording.samples - first);
            rows[worker].resize(count * width);
            recording.read(first, count, rows[worker].data());
            for (Index lane = 0; lane < width; ++lane) {
                double* const sums = &partial[2 * (slot * width + lane)];
                with_stride(width, [&](auto stride) {
                    sums[0] = sum_over(&rows[worker][lane], count, stride, [](double x) { return x; });
                    sums[1] = sum_over(&rows[worker][lane], count, stride, [](double x) { return x * x; });
                });
                if (!(sums[1] <= largest * largest)) refuse_unusable(recording, first, rows[worker]);
            }
        });
        for (Index n = 0; n < 2 * std::min(round, blocks - done) * width; ++n)
            total[n % (2 * width)] += partial[n];
    }

    std::vector<Moments> moments(recording.channels.size());
    const auto samples = static_cast<double>(recording.samples);
    for (std::size_t channel = 0; channel < moments.size(); ++channel) {
        const double* const re = &total[2 * channel * recording.parts()];
        const std::array im = recording.complex ? std::array{re[2], re[3]} : std::array{0.0, 0.0};
        moments[channel] = {.mean = {re[0] / samples, im[0] / samples},
                            .rms = std::sqrt((re[1] + im[1]) / samples)};
    }
    return moments;
}

}  // namespace undula::spectrum
