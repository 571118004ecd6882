#include "pair/curve.hpp"

#include <algorithm>
#include <cmath>

namespace undula::pair {
namespace {

using Series = Curve::Series;

/// The integral that has the value `carry` at the panel's far end. That becomes its value at the near end.
Series integral_of(const Series& series, double factor, const Curve::Panel& panel, double& carry) {
    Series result{};
    result[0] = carry;
    for (int k = static_cast<int>(series.size()) - 1; k > 0; --k) {
        const double above = k + 1 < std::ssize(series) ? series[k + 1] : 0;
        result[k] = factor * (panel.to - panel.from) * ((k == 1 ? 2 : 1) * series[k - 1] - above) / (4 * k);
        result[0] -= result[k];
        carry -= k % 2 == 1 ? 2 * result[k] : 0;
    }
    return result;
}

}  // namespace

/// Poisson's equation gives the Coulomb part from the overlap: (R U)'' = 4 pi (nuclear - 2 pi W_overlap).
/// Nothing of the size Z²/R has to cancel.
Curve::Curve(const std::vector<Panel>& panels, double nuclei, double charges)
    : edges_(panels.size() + 1), series_(panels.size()), charges_(charges) {
    double overlap = 0;
    double field = 0;
    for (std::size_t n = panels.size(); n-- > 0;) {
        const Panel& panel = panels[n];
        edges_[n + 1] = panel.to;
        Series source = integral_of(panel.overlap, -2 * pi, panel, overlap);
        for (std::size_t k = 0; k < source.size(); ++k) source[k] += panel.nuclear[k];
        series_[n] = {integral_of(integral_of(source, 4 * pi, panel, field), 1, panel, misses_[0]),
                      integral_of(panel.kinetic, 2 * pi, panel, misses_[1]),
                      integral_of(panel.exchange, 2 * pi, panel, misses_[2]),
                      integral_of(panel.correlation, 2 * pi, panel, misses_[3])};
    }
    misses_[0] -= nuclei - charges;
}

/// The misses are taken off near R = 0, where dividing by R would magnify them.
Tangent<Parts> Curve::at(double distance) const {
    std::array<Tangent<double>, 4> parts{};
    if (distance < edges_.back()) {
        const auto n = std::ranges::upper_bound(edges_, distance) - edges_.begin() - 1;
        const double half = (edges_[n + 1] - edges_[n]) / 2;
        const double fade = distance < 10 ? std::exp(-distance * distance) : 0;
        for (int part = 0; part < 4; ++part) {
            const auto [value, slope] =
                chebyshev_sum<nodes + 3>(series_[n][part].data(), (distance - edges_[n]) / half - 1);
            parts[part] = {value - misses_[part] * fade, slope / half + 2 * distance * misses_[part] * fade};
        }
    }
    parts[0].value += charges_;
    for (auto& [value, slope] : parts) {
        value /= distance;
        slope = (slope - value) / distance;
    }
    return {{parts[0].value, parts[1].value, parts[2].value, parts[3].value},
            {parts[0].slope, parts[1].slope, parts[2].slope, parts[3].slope}};
}

void Curve::pack(std::vector<double>& numbers) const {
    const auto add = [&](std::span<const double> some) {
        numbers.insert(numbers.end(), some.begin(), some.end());
    };
    add({{static_cast<double>(series_.size()), charges_}});
    add(misses_);
    add(edges_);
    for (const auto& parts : series_) std::ranges::for_each(parts, add);
}

Curve Curve::unpack(std::span<const double>& numbers) {
    const auto take = [&](std::span<double> some) {
        std::ranges::copy(numbers.first(some.size()), some.begin());
        numbers = numbers.subspan(some.size());
    };
    std::array<double, 2> head{};
    take(head);
    Curve curve;
    curve.series_.resize(static_cast<std::size_t>(head[0]));
    curve.edges_.resize(curve.series_.size() + 1);
    curve.charges_ = head[1];
    take(curve.misses_);
    take(curve.edges_);
    for (auto& parts : curve.series_) std::ranges::for_each(parts, take);
    return curve;
}

double Curve::sum_rule_miss() const {
    return std::abs(std::ranges::max(misses_, {}, [](double miss) { return std::abs(miss); }));
}

}  // namespace undula::pair
