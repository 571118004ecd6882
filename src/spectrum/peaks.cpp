#include "spectrum/peaks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/host.hpp"
#include "spectrum/tone.hpp"

namespace undula::spectrum {
namespace {

/// Refining can reorder the peaks, so more are refined than are listed.
constexpr Index candidates_per_peak = 3;

/// The bins of the highest local maxima above `floor`. A real spectrum is mirrored at its ends, and a complex
/// one wraps.
std::vector<Index> highest_maxima(const Problem& problem, std::span<const double> power, double floor) {
    const Index bins = problem.bins();
    const bool wraps = problem.recording.complex;
    const auto wanted = static_cast<std::size_t>(candidates_per_peak * problem.peaks);
    std::vector<std::pair<double, Index>> heap;  // of the negative height, so the lowest is on top
    for (Index place = 0; place < bins && wanted > 0; ++place) {
        const double left = place > 0 ? power[place - 1] : (wraps ? power.back() : 0);
        const double right = place + 1 < bins ? power[place + 1] : (wraps ? power.front() : 0);
        if (power[place] <= floor || power[place] <= left || power[place] < right) continue;
        const Index bin = place < bins + problem.lowest_bin() ? place : place - bins;
        const double height = power[place] * problem.sides(bin) * problem.sides(bin);
        if (heap.size() == wanted && height <= -heap.front().first) continue;
        heap.emplace_back(-height, bin);
        std::ranges::push_heap(heap);
        if (heap.size() <= wanted) continue;
        std::ranges::pop_heap(heap);
        heap.pop_back();
    }
    std::vector<Index> maxima(heap.size());
    std::ranges::transform(heap, maxima.begin(), &std::pair<double, Index>::second);
    return maxima;
}

/// About half a million samples in runs that are spread evenly. They depend on nothing but the segments, so
/// every device and every choice of channels finds the same peaks.
std::vector<Group> sample_of(Index segments, Index length) {
    const Index run = std::max<Index>((1 << 16) / length, 1);
    const Index count = std::max<Index>((1 << 19) / (run * length), 4);
    if (run * count >= segments) return {{.first = 0, .count = segments}};
    std::vector<Group> runs(count);
    for (Index n = 0; n < count; ++n) runs[n] = {.first = n * (segments - run) / (count - 1), .count = run};
    return runs;
}

template <class Real>
class Refiner {
public:
    Refiner(const Problem& problem, const Window& window, const Estimate& estimate,
            Segmenter<Real>& segmenter)
        : problem_(&problem), window_(&window), estimate_(&estimate), segmenter_(&segmenter) {}

    void add_candidate(Index channel, Index bin) {
        candidates_.push_back({channel, Neighbourhood(*problem_, *window_, bin), {}});
    }

    /// A sample of the segments shows where a tone lies between the bins, unless it misses much of its power.
    std::vector<std::vector<Peak>> refine_all(int threads) {
        gather(sample_of(estimate_->segments, problem_->length));
        if (std::ranges::any_of(candidates_, [](const Candidate& candidate) { return !candidate.is_fair; }))
            gather({{.first = 0, .count = estimate_->segments}});
        std::vector<Peak> refined(candidates_.size());
        parallel_for(threads_for(std::ssize(refined) * 256, threads), std::ssize(refined),
                     [&](Index n, int) { refined[n] = refine(candidates_[n]); });
        std::vector<std::vector<Peak>> peaks(problem_->channels());
        for (std::size_t n = 0; n < refined.size(); ++n) peaks[candidates_[n].channel].push_back(refined[n]);
        return peaks;
    }

private:
    struct Candidate {
        Index channel;
        Neighbourhood around;
        Matrix products;  ///< The mean of x xᵀ.
        bool is_fair = false;
    };

    Index index_of(Index channel, Index bin) const {
        return channel * problem_->bins() + problem_->place_of(bin);
    }

    Neighbourhood::Parts first_of(const Candidate& candidate) const {
        return candidate.around.pick(&estimate_->first[index_of(candidate.channel, 0)]);
    }

    /// For the candidates that are not fair yet: their products in these runs, scaled to the power in all.
    void gather(const std::vector<Group>& runs) {
        std::vector<Candidate*> open;
        for (Candidate& candidate : candidates_) {
            if (candidate.is_fair) continue;
            const Index order = 2 * std::ssize(candidate.around.bins());
            open.emplace_back(&candidate)->products = Matrix(order, order);
            if (estimate_->segments == 1) add_outer_product(candidate.products, first_of(candidate));
        }
        Index segments = 0;
        for (const Group& run : runs) {
            segments += run.count;
            if (estimate_->segments > 1 && !open.empty()) add_products(run, open);
        }
        for (Candidate* const candidate : open) {
            double whole = 0;
            double part = 0;
            for (const Index bin : candidate->around.bins())
                whole += estimate_->power[index_of(candidate->channel, bin)];
            for (Index n = 0; n < candidate->products.rows(); ++n) part += candidate->products(n, n);
            candidate->is_fair = std::abs(std::log2(part / static_cast<double>(segments) / whole)) < 0.5;
            for (double& product : candidate->products.values()) product *= whole / part;
        }
    }

    void add_products(const Group& run, const std::vector<Candidate*>& open) {
        const Index size = problem_->channels() * problem_->bins();
        std::vector<std::vector<Matrix>> sums(segmenter_->grouping().round, std::vector<Matrix>(open.size()));
        const auto visit = [&](const typename Segmenter<Real>::Spectra& spectra) {
            parallel_for(spectra.threads, std::ssize(open), [&](Index n, int) {
                Matrix& sum = sums[spectra.slot][n] =
                    Matrix(open[n]->products.rows(), open[n]->products.columns());
                const std::complex<Real>* const values = spectra.values + index_of(open[n]->channel, 0);
                for (Index segment = 0; segment < spectra.group.count; ++segment)
                    add_outer_product(sum, open[n]->around.pick(values + segment * size));
            });
        };
        segmenter_->transform(run, visit, [&](const Group&, Index slots) {
            for (std::size_t n = 0; n < open.size(); ++n) {
                std::vector<double>& total = open[n]->products.values();
                for (Index slot = 0; slot < slots; ++slot)
                    std::ranges::transform(total, sums[slot][n].values(), total.begin(), std::plus());
            }
            return true;
        });
    }

    Peak refine(const Candidate& candidate) const {
        const Index bin = candidate.around.peak();
        const Index at = index_of(candidate.channel, bin);
        const Tone raw{.bin = static_cast<double>(bin),
                       .amplitude = problem_->sides(bin) * std::sqrt(estimate_->power[at]) / window_->sum(),
                       .phase = std::arg(estimate_->first[at])};
        Tone tone = fit_tone(*problem_, *window_, candidate.around, candidate.products, first_of(candidate))
                        .value_or(raw);
        if (problem_->recording.complex) {
            const auto length = static_cast<double>(problem_->length);
            tone.bin -= length * std::floor(tone.bin / length + 0.5);
        }
        return {.frequency = problem_->frequency(tone.bin),
                .amplitude = tone.amplitude,
                .phase = tone.phase,
                .density = estimate_->power[at] * density_factor(*problem_, *window_, bin)};
    }

    const Problem* problem_;
    const Window* window_;
    const Estimate* estimate_;
    Segmenter<Real>* segmenter_;
    std::vector<Candidate> candidates_;
};

/// Of a sample as it is transformed. The mean is removed in f64, so it costs f32 no digits.
template <class Real>
double rounding_of(const Moments& moments, bool keep_mean) {
    const double removed = keep_mean ? 0 : std::norm(moments.mean);
    const double rest = std::sqrt(std::max(moments.rms * moments.rms - removed, 0.0));
    return std::max(std::numeric_limits<Real>::epsilon() * rest,
                    std::numeric_limits<double>::epsilon() * moments.rms);
}

}  // namespace

template <class Real>
std::vector<std::vector<Peak>> find_peaks(const Problem& problem, const Window& window,
                                          std::span<const Moments> moments, const Estimate& estimate,
                                          Segmenter<Real>& segmenter, int threads) {
    Refiner<Real> refiner(problem, window, estimate, segmenter);
    for (Index channel = 0; channel < problem.channels(); ++channel) {
        const double round_off = 8 * rounding_of<Real>(moments[channel], problem.keep_mean) * window.sum();
        const std::span power = std::span(estimate.power).subspan(channel * problem.bins(), problem.bins());
        for (const Index bin : highest_maxima(problem, power, round_off * round_off))
            refiner.add_candidate(channel, bin);
    }
    std::vector<std::vector<Peak>> peaks = refiner.refine_all(threads);
    const auto are_one = [&](const Peak& a, const Peak& b) {
        return b.frequency - a.frequency < problem.frequency(0.05);
    };
    for (std::vector<Peak>& own : peaks) {
        std::ranges::sort(own, {}, &Peak::frequency);
        own.erase(std::unique(own.begin(), own.end(), are_one), own.end());
        std::ranges::sort(own, {},
                          [](const Peak& peak) { return std::pair(-peak.amplitude, peak.frequency); });
        own.resize(std::min<Index>(std::ssize(own), problem.peaks));
    }
    return peaks;
}

template std::vector<std::vector<Peak>> find_peaks(const Problem&, const Window&, std::span<const Moments>,
                                                   const Estimate&, Segmenter<float>&, int);
template std::vector<std::vector<Peak>> find_peaks(const Problem&, const Window&, std::span<const Moments>,
                                                   const Estimate&, Segmenter<double>&, int);

}  // namespace undula::spectrum
