#pragma once

#include <algorithm>
#include <span>

#include "maxwell/fluxes.hpp"
#include "maxwell/receivers.hpp"
#include "maxwell/sources.hpp"

namespace undula::maxwell {

/// Keeps what a scheme's kernels need beside the planes, and knows what a step does besides the curls. Each
/// device's rule gives it a function `each` that runs a body from points.hpp.
template <class Real>
class Stage {
public:
    Stage(const Scheme& scheme, const fdtd::Plan& plan, const Device& device);
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;

    const Scheme& scheme() const { return *scheme_; }
    const Device& device() const { return device_; }
    Sources& sources() { return sources_; }
    Receivers& receivers() { return receivers_; }
    Fluxes& fluxes() { return fluxes_; }

    void begin_batch(Index level, Index steps) {
        first_level_ = level;
        sources_.begin_batch(level, steps, device_.threads());
    }

    Scene<Real> scene(const fdtd::Bank& from, const fdtd::Bank& to) const;

    /// Some nodes in a step. They are whole planes, or a stretch of each plane.
    struct Part {
        const Scene<Real>& scene;
        const fdtd::Bank& bank;
        Index level;
        Box box;
        Index shift;  ///< The window has them so many planes further on.
    };

    /// Before H leaves the level there: the monitors, and then the magnetic currents.
    template <class Each>
    void open_step(const Part& part, const Each& each) const {
        for (const Watch* watch : {&receivers_.watch(), &fluxes_.watch()}) {
            each_stretch(watch->own_taps(), part.box, [&](const Range& taps) {
                each(Sampling<Real>{.count = taps.size(),
                                    .fields = part.scene.from,
                                    .shift = part.shift,
                                    .taps = watch->taps_for_kernels() + taps.begin,
                                    .samples = watch->samples().for_kernels +
                                               (part.level - first_level_) * watch->width() + taps.begin});
            });
        }
        drive(Moment::magnetic, part.scene.from, part, each);
    }

    /// After E has.
    template <class Each>
    void close_step(const Part& part, const Each& each) const {
        drive(Moment::soft, part.scene.to, part, each);
        drive(Moment::hard, part.scene.to, part, each);
    }

private:
    /// Calls `use` with the indices of those `taps` that are in a part's box.
    template <class T, class Use>
    void each_stretch(std::span<const T> taps, const Box& box, const Use& use) const {
        if (taps.empty()) return;
        const auto from = [&](Index plane, Index row, Index column) {
            const Tap first{.plane = plane, .place = static_cast<int>(row * scheme_->pitch + column)};
            return std::ranges::lower_bound(taps, first, std::less<Tap>()) - taps.begin();
        };
        const Index planes = box.plane_size() == scheme_->stored_nodes().plane_size() ? box[0].size() : 1;
        for (Index x = box[0].begin; x < box[0].end; x += planes) {
            const Range found{from(x, box[1].begin, box[2].begin),
                              from(x + planes - 1, box[1].end - 1, box[2].end)};
            if (!found.empty()) use(found);
        }
    }

    template <class Each>
    void drive(Moment moment, const Fields<Real>& fields, const Part& part, const Each& each) const {
        const double* const signals = sources_.signals(part.level - first_level_);
        for (const fdtd::ProfilePlan& profile : scheme_->profiles) {
            const fdtd::Source& source = scheme_->problem.sources[profile.source];
            Box nodes = profile.box & part.box;
            if (nodes.size() == 0 || moment_of(source.component, source.hard) != moment) continue;
            nodes[0] = nodes[0] + part.shift;
            each(Driving<Real>{.count = nodes.size(),
                               .fields = fields,
                               .medium = part.scene.medium,
                               .pitch = part.scene.pitch,
                               .nodes = nodes,
                               .profile = {profile.box, part.bank[profile.array].template as<Real>()},
                               .component = source.component,
                               .hard = source.hard,
                               .signal = signals + profile.source});
        }
        const Sources::List& list = sources_.injections(moment);
        each_stretch(std::span(list.entries), part.box, [&](const Range& entries) {
            each(Injecting<Real>{.count = entries.size(),
                                 .fields = fields,
                                 .medium = part.scene.medium,
                                 .shift = part.shift,
                                 .injections = list.for_kernels + entries.begin,
                                 .signals = signals});
        });
    }

    const Scheme* scheme_;
    Device device_;
    fdtd::Tables tables_;
    Sources sources_;
    Receivers receivers_;
    Fluxes fluxes_;
    Scene<Real> scene_;
    Index first_level_ = 0;
};

}  // namespace undula::maxwell
