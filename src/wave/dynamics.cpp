#include "wave/dynamics.hpp"

#include <array>
#include <map>
#include <utility>

#include "wave/fill.hpp"
#include "wave/rules.hpp"

namespace undula::wave {
namespace {

template <class Real>
class Dynamics final : public fdtd::Dynamics {
public:
    Dynamics(Scheme scheme, Plan plan, const Device& device)
        : scheme_(std::move(scheme)),
          plan_(std::move(plan)),
          stage_(scheme_, plan_, device),
          rule_(device.gpu() ? gpu_rule(stage_, plan_) : cpu_rule(stage_, plan_)) {}

    const Scheme& scheme() const override { return scheme_; }
    const Plan& plan() const override { return plan_; }
    std::size_t array_of(int, Index level) const override { return level & 1; }
    void fill(fdtd::Store& store) override { wave::fill<Real>(scheme_, store, stage_.device().threads()); }

    std::span<const double> advance(fdtd::Store& store, Index level, Index steps) override {
        stage_.begin_batch(level, steps);
        store.advance(*rule_, level, steps);
        if (!team().is_shared()) return stage_.samples(steps);
        return gathered_ = gathered(stage_.samples(steps));
    }

    /// Plane by plane, since the grid may be on a GPU.
    std::vector<double> samples(fdtd::Store& store, Index level) override {
        const auto& lines = scheme_.lines;
        std::map<Index, std::vector<std::pair<const Probe*, int>>> taps_on;
        for (const Probe& probe : own_probes()) {
            for (int i = 0; i < probe.taps[0].count; ++i)
                taps_on[scheme_.held_as(probe.anchor[0] + probe.taps[0].first + i)].emplace_back(&probe, i);
        }
        std::vector<std::array<double, 2 * fdtd::max_reach>> shares(scheme_.probes.size());
        for (const auto& [x, taps] : taps_on) {
            const auto* const plane = reinterpret_cast<const Real*>(store.read(level & 1, {x, x + 1}));
            for (const auto& [probe, i] : taps) {
                const Node anchor = probe->anchor;
                shares[probe->number][i] = probe->in_plane(i, [&](int dx, int dy, int dz) {
                    const Image y = lines[1].fold(anchor[1] + dy);
                    const Image z = lines[2].fold(anchor[2] + dz);
                    const Real value = plane[y.node * scheme_.pitch + z.node];
                    return lines[0].fold(anchor[0] + dx).negated ^ y.negated ^ z.negated ? -value : value;
                });
            }
        }
        std::vector<double> values(shares.size());
        for (const Probe& probe : own_probes())
            values[probe.number] = probe.across_planes([&](int i) { return shares[probe.number][i]; });
        return gathered(values);
    }

private:
    const Team& team() const { return stage_.device().team(); }

    std::span<const Probe> own_probes() const {
        const Range places = probes_on(scheme_, scheme_.layout.own());
        return std::span(scheme_.probes).subspan(places.begin, places.size());
    }

    /// Each level's value at every receiver, from the rank that has its anchor.
    std::vector<double> gathered(std::span<const double> samples) const {
        const std::size_t count = scheme_.probes.size();
        if (count == 0) return {};
        std::vector<double> own;
        for (const Probe& probe : own_probes()) {
            for (std::size_t n = probe.number; n < samples.size(); n += count) own.push_back(samples[n]);
        }
        const std::vector<double> all = team().gather(std::move(own));
        std::vector<double> ordered(all.size());
        for (auto next = all.begin(); const Probe& probe : scheme_.probes) {
            for (std::size_t n = probe.number; n < all.size(); n += count) ordered[n] = *next++;
        }
        return ordered;
    }

    Scheme scheme_;
    Plan plan_;
    Stage<Real> stage_;
    std::unique_ptr<fdtd::Rule> rule_;
    std::vector<double> gathered_;
};

}  // namespace

std::unique_ptr<fdtd::Wavefield> make_wavefield(Scheme scheme, Plan plan, const Device& device) {
    return fdtd::make_wavefield<Dynamics>(std::move(scheme), std::move(plan), device);
}

std::unique_ptr<fdtd::Wavefield> Scheme::start(const Device& device) && {
    Plan plan = plan_for(*this, device);
    return make_wavefield(std::move(*this), std::move(plan), device);
}

}  // namespace undula::wave
