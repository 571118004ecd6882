#include "scattering/zones.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"

namespace undula::scattering {
namespace {

constexpr double box_ratio = 4;
constexpr double band_ratio = 1.25;

}  // namespace

Zones::Zones(const Model& model) : free_(model.free), centre_(model.chiral.values_of(model.free)) {
    for (std::size_t n = 0; n < free_.size(); ++n)
        reach_.push_back(std::max(std::abs(centre_[n]), natural_size(free_[n])) / box_ratio);
}

Zones::Zone Zones::of(std::span<const double> sample) const {
    Zone zone{};
    double distance = 0;
    for (std::size_t n = 0; n < free_.size(); ++n) {
        if (free_[n] > g_a) {
            zone[free_[n] - g_a] =
                static_cast<int>(std::lround(std::log(sample[n] / centre_[n]) / std::log(band_ratio)));
        } else {
            distance = std::max(distance, std::abs(sample[n] - centre_[n]) / reach_[n]);
        }
    }
    if (distance > 1) zone[0] = static_cast<int>(std::ceil(std::log(distance) / std::log(box_ratio)));
    return zone;
}

/// They lie on the edges of the bands, and anywhere in the box.
Matrix Zones::probes(const Zone& zone) const {
    Matrix probes(probe_count, std::ssize(free_));
    for (Index row = 0; row < probe_count; ++row) {
        Random random(0, row);
        for (Index n = 0; n < probes.columns(); ++n) {
            const int band = free_[n] - g_a;
            const double value =
                band > 0 ? centre_[n] * std::pow(band_ratio, zone[band] + ((row & band) != 0 ? 0.5 : -0.5))
                         : centre_[n] + (2 * random.uniform() - 1) * reach_[n] * std::pow(box_ratio, zone[0]);
            probes(row, n) = std::clamp(value, limits(free_[n]).first, limits(free_[n]).second);
        }
    }
    return probes;
}

}  // namespace undula::scattering
