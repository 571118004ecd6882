#include "scattering/radial.hpp"

#include <algorithm>
#include <utility>

#include "device/buffer.hpp"
#include "scattering/kinematics.hpp"
#include "scattering/radial_equation.hpp"

namespace undula::scattering {
namespace {

constexpr double max_steps = 4e6;

/// Empty if they would be too many.
std::vector<RadialStep> steps_of(const LocalPotential& potential, double k, int level) {
    const std::vector<double>& edges = potential.edges();
    std::vector<RadialStep> steps;
    for (std::size_t n = 1; n < edges.size(); ++n) {
        const double width = edges[n] - edges[n - 1];
        double depth = 0;
        for (const double x : {0.0, 0.5, 1.0})
            depth = std::max(depth, -potential.strength(edges[n - 1] + x * width));
        const double pieces = std::ldexp(std::floor(1 + width * std::sqrt(depth + k * k)), level);
        if (static_cast<double>(steps.size()) + pieces > max_steps) return {};
        for (int piece = 0; piece < static_cast<int>(pieces); ++piece) {
            RadialStep& step = steps.emplace_back(RadialStep{.width = width / pieces});
            for (int side = 0; side < 2; ++side) {
                const double r = edges[n - 1] + step.width * (piece + 0.5 + (side - 0.5) / std::sqrt(3.0));
                step.strength[side] = potential.strength(r);
                step.barrier[side] = 1 / (r * r);
            }
        }
    }
    return steps;
}

class RadialMethod final : public Method {
public:
    RadialMethod(const Device& device, const LocalPotential& potential, double mass,
                 const std::vector<Channel>& channels, std::vector<RadialStep> steps, Poll poll)
        : steps_(std::move(steps)),
          device_steps_(device, steps_),
          grid_{steps_.data(), std::ssize(steps_), potential.edges().front(), potential.edges().back()},
          mass_(mass),
          range_(potential.range()),
          threshold_(potential.scales().threshold),
          poll_(std::move(poll)) {
        for (const Channel& channel : channels) waves_.push_back(channel.l);
    }

    std::vector<double> phases(std::span<const double> momenta, Convention /*convention*/) const override {
        const Device& device = device_steps_.device();
        std::vector<double> wavenumbers(momenta.size());
        std::ranges::transform(momenta, wavenumbers.begin(), [](double k) { return k / hbar_c; });
        const Buffer<double> device_wavenumbers(device, wavenumbers);
        const Buffer<int> waves(device, waves_);
        const Buffer<double> phases(device, waves.size() * std::ssize(momenta));
        RadialGrid grid = grid_;
        grid.steps = device_steps_.data();
        const Index piece = (device.gpu() ? 4096 : device.threads()) * (1 + (Index{1} << 22) / grid.count);
        for (Index first = 0; first < phases.size(); first += piece) {
            poll_();
            const RadialPhases body{grid,  waves.data(), device_wavenumbers.data(), std::ssize(momenta),
                                    first, phases.data()};
            for_each_item(device, std::min(piece, phases.size() - first), body, 20 * grid.count);
            device.synchronize();
        }
        return phases.read();
    }

    std::vector<std::optional<Bound>> bound_states() const override {
        std::vector<std::optional<Bound>> states(waves_.size());
        const int threads = device_steps_.device().threads();
        for (Index first = 0; first < std::ssize(waves_); first += threads) {
            poll_();
            parallel_for(threads, std::min<Index>(threads, std::ssize(waves_) - first),
                         [&](Index n, int) { states[first + n] = deepest_state(waves_[first + n]); });
        }
        return states;
    }

    double threshold_momentum() const override { return threshold_; }

private:
    /// By bisection in kappa.
    std::optional<Bound> deepest_state(int l) const {
        double above = 1e-8 / range_;
        if (grid_.deeper_states(l, above) == 0) return {};
        double below = 1 / range_;
        while (grid_.deeper_states(l, below) > 0 && below < 1e60) above = std::exchange(below, 16 * below);
        while (below > (1 + 1e-11) * above) {
            const double middle = std::sqrt(above * below);
            (grid_.deeper_states(l, middle) > 0 ? above : below) = middle;
        }
        return Bound{.binding = above * below * hbar_c * hbar_c / mass_, .d_state = {}};
    }

    std::vector<RadialStep> steps_;
    Buffer<RadialStep> device_steps_;
    RadialGrid grid_;
    std::vector<int> waves_;
    double mass_;
    double range_;
    double threshold_;
    Poll poll_;
};

}  // namespace

std::unique_ptr<Method> radial_method(const Device& device, const LocalPotential& potential, double mass,
                                      const std::vector<Channel>& channels, double highest_momentum,
                                      int level, const Poll& poll) {
    std::vector<RadialStep> steps = steps_of(potential, highest_momentum / hbar_c, level);
    if (steps.empty()) return nullptr;
    return std::make_unique<RadialMethod>(device, potential, mass, channels, std::move(steps), poll);
}

}  // namespace undula::scattering
