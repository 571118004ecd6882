#include "gpe/starts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/random.hpp"

namespace undula::gpe {

Starts::Starts(const Grid& grid, const Model& model, double t, std::uint64_t seed, const Observables& cloud)
    : grid_(grid),
      model_(&model),
      time_(t),
      seed_(seed),
      cloud_(cloud),
      masses_(kept_masses(model, cloud.masses)) {}

Initial Starts::next() {
    ++number_;
    const bool rotates = model_->rotation.at(time_) != 0;
    Initial initial{.psi = std::vector<FieldPointer>(model_->count()),
                    .vortices = rotates ? lattice() : std::vector<Core>(),
                    .noise = {.level = 1e-3, .seed = seed_, .stream = -number_},
                    .masses = masses_};
    for (int j = 0; j < model_->count(); ++j) initial.psi[j] = envelope(j, !rotates || model_->count() > 1);
    return initial;
}

/// From start to start the ripples have from one to eight crests across the cloud.
FieldPointer Starts::envelope(int component, bool ripples) const {
    Random random(seed_, number_, component);
    std::string exponent = "0";
    for (int a = 0; a < grid_.rank; ++a) {
        const double width = std::max(cloud_.width[a], grid_.axes[a].spacing());
        const std::string u = fmt::format("(({} - ({}))/{})", axis_names[a], cloud_.center[a], width);
        exponent += fmt::format(" - {}^2/4", u);
        const double k =
            std::min((1 + (number_ - 1) % 8) * (1 + random.uniform() / 2), width / grid_.axes[a].spacing());
        if (ripples) exponent += fmt::format(" + cos({}*{} + {})/2", k, u, 2 * pi * random.uniform());
    }
    return std::make_shared<FormulaField>(
        grid_, "ground_state.starts",
        Formula("exp(" + exponent + ")", {.variables = FormulaField::variables(grid_.rank, false)}));
}

/// A lattice has Feynman's density of vortices, but for a rim. A cloud that has too few for the rotation will
/// swell once it has them. They lie on a sunflower's spiral, which has no symmetry to trap the search.
std::vector<Core> Starts::lattice() {
    constexpr int most = 10'000;
    const double rotation = model_->rotation.at(time_);
    const double kinetic = model_->components[0].kinetic;
    const double square = std::pow(cloud_.width[0], 2) + std::pow(cloud_.width[1], 2);
    const double spin = 2 * kinetic * cloud_.lz / (cloud_.mass * square);
    const double trap = std::min(model_->trap[0].at(time_), model_->trap[1].at(time_));
    const double swelling = trap > std::max(std::abs(rotation), std::abs(spin))
                                ? std::sqrt((trap * trap - spin * spin) / (trap * trap - rotation * rotation))
                                : 1;
    const double reach = std::sqrt((grid_.rank + 4) * swelling);  // the Thomas-Fermi radius over the width
    const double feynman =
        std::abs(rotation) / (2 * kinetic) * reach * reach * cloud_.width[0] * cloud_.width[1];
    const double full = std::isfinite(feynman) ? feynman : most;

    const auto likely = static_cast<int>(std::clamp(std::round(full - 2 * std::sqrt(full)), 1.0, 1.0 * most));
    const int stride = 1 + static_cast<int>(std::sqrt(likely) / 5);
    int count = likely;
    for (int n = 1; count < 0 || tried_.contains(count); ++n)
        count = likely + stride * (n % 2 == 1 ? (n + 1) / 2 : -n / 2);
    tried_.insert(count);

    std::vector<Core> cores(count);
    const double room = std::max<double>(full, 1.3 * count);
    for (int n = 0; n < count; ++n) {
        const double radius = reach * std::sqrt((n + 0.5) / room);
        const Complex<double> turn = cis_pi(2 * n / std::numbers::phi);
        cores[n] = {.x = cloud_.center[0] + cloud_.width[0] * radius * turn.re,
                    .y = cloud_.center[1] + cloud_.width[1] * radius * turn.im,
                    .charge = rotation > 0 ? 1 : -1};
    }
    return cores;
}

}  // namespace undula::gpe
