#include "spectrum/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "core/host.hpp"
#include "spectrum/peaks.hpp"
#include "undula/error.hpp"

namespace undula::spectrum {
namespace {

template <class Real>
double power_of(std::complex<Real> x) {
    return double{x.real()} * x.real() + double{x.imag()} * x.imag();
}

/// Calls `body(first, end)` for pieces of [0, count).
template <class Body>
void for_pieces(Index count, Index work_each, int threads, const Body& body) {
    const int pieces = threads_for(count * work_each / 8, threads);
    parallel_for(pieces, pieces, [&](Index n, int) { body(count * n / pieces, count * (n + 1) / pieces); });
}

/// Each group has a sum of its own, and these are added in order, so the threads do not change the result.
template <class Real>
Estimate average(const Problem& problem, Segmenter<Real>& segmenter, int threads, const Observer& observer) {
    const Grouping& grouping = segmenter.grouping();
    const Index size = problem.channels() * problem.bins();
    Estimate result{.power = zeros(size, threads)};
    std::vector<double> sums = zeros(grouping.round * size, threads);
    std::vector<double> powers =
        zeros(observer.on_powers ? grouping.round * grouping.segments * size : 0, threads);
    const auto visit = [&](const typename Segmenter<Real>::Spectra& spectra) {
        if (spectra.group.first == 0) result.first.assign(spectra.values, spectra.values + size);
        for_pieces(size, spectra.group.count, spectra.threads, [&](Index first, Index end) {
            double* const sum = &sums[spectra.slot * size];
            std::fill(sum + first, sum + end, 0);
            for (Index segment = 0; segment < spectra.group.count; ++segment) {
                const std::complex<Real>* const x = spectra.values + segment * size;
                for (Index n = first; n < end; ++n) sum[n] += power_of(x[n]);
                if (!powers.empty())
                    std::transform(x + first, x + end,
                                   &powers[(spectra.slot * grouping.segments + segment) * size + first],
                                   power_of<Real>);
            }
        });
    };
    segmenter.transform({.first = 0, .count = problem.segments()}, visit,
                        [&](const Group& round, Index slots) {
                            for_pieces(size, slots, threads, [&](Index first, Index end) {
                                for (Index slot = 0; slot < slots; ++slot) {
                                    for (Index n = first; n < end; ++n)
                                        result.power[n] += sums[slot * size + n];
                                }
                            });
                            result.segments += round.count;
                            if (observer.on_powers)
                                observer.on_powers(round.first, std::span(powers).first(round.count * size));
                            return observer.on_progress(result.segments);
                        });
    for (double& power : result.power) power /= static_cast<double>(result.segments);
    return result;
}

}  // namespace

double density_factor(const Problem& problem, const Window& window, Index bin) {
    return problem.sides(bin) / (problem.recording.rate * window.sum_of_squares());
}

Footprint estimate_footprint(const Problem& problem, const Device& device, Index number_bytes) {
    const Grouping grouping(problem, device, number_bytes);
    const double spectra =
        3 + static_cast<double>(grouping.round *
                                (problem.method == Method::spectrogram ? 1 + grouping.segments : 1));
    Footprint footprint = grouping.footprint(device);
    footprint.host_bytes += 8 * (static_cast<double>(problem.length) +
                                 spectra * static_cast<double>(problem.channels() * problem.bins()));
    return footprint;
}

template <class Real>
Estimate estimate(const Problem& problem, const Window& window, std::span<const Moments> moments,
                  const Device& device, const Observer& observer) {
    Segmenter<Real> segmenter(problem, window, device);
    Estimate result = average(problem, segmenter, device.threads(), observer);
    if (!std::ranges::all_of(result.power, [](double power) { return std::isfinite(power); }))
        throw RunError("the spectrum overflows f32; use --precision f64");
    result.peaks = find_peaks(problem, window, moments, result, segmenter, device.threads());
    return result;
}

template Estimate estimate<float>(const Problem&, const Window&, std::span<const Moments>, const Device&,
                                  const Observer&);
template Estimate estimate<double>(const Problem&, const Window&, std::span<const Moments>, const Device&,
                                   const Observer&);

}  // namespace undula::spectrum
