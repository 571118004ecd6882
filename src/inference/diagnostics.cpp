#include "inference/diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace undula::inference {
namespace {

using Numbers = std::vector<double>;

/// Ranks need no more than this, the fit 26.2.23 of Abramowitz and Stegun, which is good to 5e-4.
double normal_quantile(double p) {
    const double t = std::sqrt(-2 * std::log(std::min(p, 1 - p)));
    const double z =
        t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
    return p < 0.5 ? -z : z;
}

Numbers normal_scores(const Numbers& values) {
    std::vector<std::pair<double, std::size_t>> order(values.size());
    for (std::size_t n = 0; n < values.size(); ++n) order[n] = {values[n], n};
    std::ranges::sort(order, {}, [](const auto& entry) { return entry.first; });
    Numbers scores(values.size());
    for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
        while (end < order.size() && order[end].first == order[first].first) ++end;
        const double rank = static_cast<double>(first + end + 1) / 2;
        const double score = normal_quantile((rank - 0.375) / (static_cast<double>(order.size()) + 0.25));
        for (std::size_t n = first; n < end; ++n) scores[order[n].second] = score;
    }
    return scores;
}

/// [draw][chain], with each chain's mean taken off.
class Series {
public:
    Series(Numbers values, Index chains)
        : values_(std::move(values)), chains_(chains), length_(std::ssize(values_) / chains) {
        Numbers means(chains);
        for (Index n = 0; n < std::ssize(values_); ++n)
            means[n % chains] += values_[n] / static_cast<double>(length_);
        for (Index n = 0; n < std::ssize(values_); ++n) values_[n] -= means[n % chains];
        const double mean = std::reduce(means.begin(), means.end()) / static_cast<double>(chains);
        for (const double own : means)
            between_ += (own - mean) * (own - mean) / static_cast<double>(chains - 1);
        within_ = autocovariance(0) * static_cast<double>(length_) / static_cast<double>(length_ - 1);
    }

    double variance() const { return autocovariance(0) + between_; }
    double r_hat() const { return std::sqrt(variance() / within_); }

    /// By Geyer's initial monotone sequence. It is not a number if that runs past `most` lags.
    double correlation_time(Index most) const {
        const double total = variance();
        const auto correlation = [&](Index lag) {
            return lag == 0 ? 1 : 1 - (within_ - autocovariance(lag)) / total;
        };
        double time = -1;
        double last = 2;
        for (Index lag = 0; lag + 1 < length_; lag += 2) {
            last = std::min(last, correlation(lag) + correlation(lag + 1));
            if (!(last > 0)) break;
            if (lag > most) return NAN;
            time += 2 * last;
        }
        return std::max(time, 1 / std::log10(static_cast<double>(values_.size()) + 10));
    }

private:
    double autocovariance(Index lag) const {
        return std::transform_reduce(values_.begin() + lag * chains_, values_.end(), values_.begin(), 0.0) /
               static_cast<double>(values_.size());
    }

    Numbers values_;
    Index chains_;
    Index length_;
    double between_ = 0;
    double within_ = 0;
};

/// The variance of the mean. Slow chains are averaged in pairs until their memory is short, which bounds the
/// work.
double variance_of_mean(Numbers values, Index chains) {
    for (;;) {
        const Series series(values, chains);
        const double time = series.correlation_time(64);
        if (!std::isnan(time)) return series.variance() * time / static_cast<double>(values.size());
        const Index half = std::ssize(values) / chains / 2;
        for (Index n = 0; n < half * chains; ++n) {
            const Index first = n + n / chains * chains;
            values[n] = (values[first] + values[first + chains]) / 2;
        }
        values.resize(half * chains);
    }
}

}  // namespace

Marginal summarise(std::span<const double> draws, Index chains) {
    const auto size = static_cast<double>(draws.size());
    Marginal marginal{.mean = std::reduce(draws.begin(), draws.end()) / size};
    for (const double x : draws) marginal.sd += (x - marginal.mean) * (x - marginal.mean) / (size - 1);
    marginal.sd = std::sqrt(marginal.sd);

    Numbers sorted(draws.begin(), draws.end());
    const auto quantile = [&](double p) {
        const auto place = sorted.begin() + std::lround(p * (size - 1));
        std::ranges::nth_element(sorted, place);
        return *place;
    };
    marginal.lower = quantile(0.158655);
    marginal.median = quantile(0.5);
    marginal.upper = quantile(0.841345);

    const Index half = std::ssize(draws) / chains / 2;
    Numbers split;
    for (Index n = 0; n < half; ++n) {
        for (const Index draw : {n, n + half})
            split.insert(split.end(), &draws[draw * chains], &draws[draw * chains] + chains);
    }
    const Numbers scores = normal_scores(split);
    const Series bulk(scores, 2 * chains);
    for (double& x : split) x = std::abs(x - marginal.median);
    marginal.r_hat = std::max(bulk.r_hat(), Series(normal_scores(split), 2 * chains).r_hat());
    marginal.ess = bulk.variance() / variance_of_mean(scores, 2 * chains);
    if (!(marginal.lower < marginal.upper)) marginal.r_hat = marginal.ess = NAN;
    return marginal;
}

}  // namespace undula::inference
