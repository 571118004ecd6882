#include "wave/wavefield.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "device/trace.hpp"
#include "fdtd/store.hpp"
#include "parallel/domain.hpp"
#include "undula/error.hpp"
#include "wave/fill.hpp"
#include "wave/gather.hpp"
#include "wave/largest.hpp"
#include "wave/rules.hpp"

namespace undula::wave {
namespace {

template <class Real>
class WavefieldIn final : public Wavefield {
public:
    WavefieldIn(Scheme scheme, Plan plan, const Device& device)
        : scheme_(std::move(scheme)),
          plan_(std::move(plan)),
          stage_(scheme_, plan_, device),
          rule_(device.gpu() ? gpu_rule(stage_, plan_)
                             : cpu_rule(stage_, plan_)),  // kernels compile meanwhile
          store_(device, scheme_.layout, plan_.schedule) {
        fill<Real>(scheme_, store_, device.threads());
        device.synchronize();
    }

    const Scheme& scheme() const override { return scheme_; }
    const Plan& plan() const override { return plan_; }
    bool is_locked() const override { return store_.is_locked(); }
    Index level() const override { return level_; }

    std::span<const double> advance(Index steps) override {
        const Trace trace("step");
        stage_.begin_batch(level_, steps);
        store_.advance(*rule_, level_, steps);
        level_ += steps;
        if (!team().is_shared()) return stage_.samples(steps);
        return gathered_ = gathered(stage_.samples(steps));
    }

    /// Plane by plane, since the grid may be on a GPU.
    std::vector<double> samples() override {
        const auto& lines = scheme_.lines;
        std::map<Index, std::vector<std::pair<const Probe*, int>>> taps_on;
        for (const Probe& probe : own_probes()) {
            for (int i = 0; i < probe.taps[0].count; ++i)
                taps_on[held_as(probe.anchor[0] + probe.taps[0].first + i)].emplace_back(&probe, i);
        }
        std::vector<std::array<double, 2 * fdtd::max_reach>> shares(scheme_.probes.size());
        for (const auto& [x, taps] : taps_on) {
            const Real* const plane = planes({x, x + 1});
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

    void read(const Slab& slab, std::span<double> values) override {
        if (!team().is_shared()) return read_own(slab.box, values);
        const Index plane_size = slab.box.shape[1] * slab.box.shape[2];
        const IndexBox own = own_nodes();
        const auto read_part = [&](Index first, Index count) {
            std::vector<double> part(count * plane_size);
            read_own({{own.first[0] + first, 0, 0}, {count, own.shape[1], own.shape[2]}}, part);
            return part;
        };
        std::ranges::copy(parallel::collect(team(), {slab.box.first[0], slab.box.shape[0]},
                                            {own.first[0], own.shape[0]}, read_part),
                          values.begin());
    }

    DeviceArray snapshot() override {
        const Device& home = store_.home_device();
        DeviceArray values(home, scheme_.problem.grid.extents(), {.kind = 'f', .bytes = sizeof(Real)});
        const Planes<Real> u = store_.home()[level_ & 1].template as<Real>();
        const Box all = fdtd::whole(scheme_.problem.grid);
        const auto& lines = scheme_.lines;
        lines[0].each_period(all[0], [&](const Range& nodes, Index shift) {
            for (const Slab& slab : slabs({nodes.size(), all[1].size(), all[2].size()}, Index{1} << 28)) {
                const Index x = nodes.begin + slab.box.first[0];
                for_each(home, slab.box.shape,
                         Gather<Real>{u[x], u.stride, scheme_.pitch, lines[1].nodes, lines[2].nodes,
                                      values.data<Real>() + (x + shift) * all.plane_size()});
            }
        });
        home.synchronize();
        return values;
    }

    fdtd::Survey survey() override {
        const Trace trace("measure");
        fdtd::Survey survey;
        std::vector<double> values;
        for (const Slab& slab : slabs_in(own_nodes())) {
            values.resize(slab.size());
            read_own(slab.box, values);
            survey.add(slab.box.first[0] * slab.box.shape[1] * slab.box.shape[2], values,
                       stage_.device().threads());
        }
        survey = team().sum(survey);
        check_finite(survey.max_abs());
        return survey;
    }

    double largest() override {
        const Trace trace("measure");
        const Planes<Real> u = store_.home()[level_ & 1].template as<Real>();
        const auto& lines = scheme_.lines;
        const Range own = scheme_.layout.own();
        double largest = 0;
        for (const Slab& slab : slabs({own.size(), lines[1].nodes, lines[2].nodes}, Index{1} << 28)) {
            const auto totals =
                reduce(store_.home_device(), slab.box.shape,
                       Largest<Real>{u[own.begin + slab.box.first[0]], u.stride, scheme_.pitch});
            check_finite(totals[0]);
            largest = std::max(largest, totals[1]);
        }
        return team().max(largest);
    }

    void keep(const io::Archive& archive) override {
        if (archive.is_saving()) largest();
        archive("level", level_);
        archive("arrays", store_);
    }

private:
    const Team& team() const { return stage_.device().team(); }

    /// Of the user's grid. The last rank has a plane that repeats the first in its halo.
    IndexBox own_nodes() const {
        const Range own = scheme_.layout.own();
        IndexBox box = scheme_.problem.grid.whole();
        box.first[0] = own.begin;
        box.shape[0] = (own.end == scheme_.lines[0].nodes ? box.shape[0] : own.end) - own.begin;
        return box;
    }

    /// The plane that has the values of a place within reach of this rank's.
    Index held_as(Index place) const {
        return (team().is_shared() ? scheme_.lines[0].stored(place) : scheme_.lines[0].fold(place)).node;
    }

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

    void read_own(const IndexBox& box, std::span<double> values) {
        const Range wanted = Range{0, box.shape[0]} + box.first[0];
        const Index plane_size = box.shape[1] * box.shape[2];
        scheme_.lines[0].each_period(wanted, [&](const Range& nodes, Index shift) {
            unpack(
                planes(Range{0, nodes.size()} + held_as(nodes.begin + shift)),
                values.subspan((nodes.begin + shift - wanted.begin) * plane_size, nodes.size() * plane_size));
        });
    }

    const Real* planes(const Range& range) {
        return reinterpret_cast<const Real*>(store_.read(level_ & 1, range));
    }

    /// From whole planes as they are stored to the user's. Adding 0 drops the sign of a zero.
    void unpack(const Real* stored, std::span<double> values) const {
        constexpr Index piece = 4096;
        const Box all = fdtd::whole(scheme_.problem.grid);
        const auto& lines = scheme_.lines;
        const bool is_line = scheme_.rank() == 1;
        const Index length = is_line ? std::ssize(values) : all[2].size();
        const Index period = is_line ? length : lines[2].nodes;
        const Index stride = scheme_.layout.arrays[0].plane_bytes / scheme_.value_bytes;
        const Index pieces = ceil_div(length, piece);
        parallel_for(threads_for(std::ssize(values), stage_.device().threads()),
                     std::ssize(values) / length * pieces, [&](Index item, int) {
                         const Index row = item / pieces;
                         const Real* const from = stored + row / all[1].size() * stride +
                                                  row % all[1].size() % lines[1].nodes * scheme_.pitch;
                         double* const to = values.data() + row * length;
                         const Range columns = Range{0, piece} + item % pieces * piece;
                         for (Index n = columns.begin; n < std::min(columns.end, period); ++n)
                             to[n] = from[n] + 0.0;
                         if (period < length && columns.contains(period)) to[period] = from[0] + 0.0;
                     });
    }

    void check_finite(double value) const {
        if (std::isfinite(value)) return;
        throw RunError(fmt::format(
            "the field is no longer finite by step {}; weaken the sources and the initial field{}", level_,
            sizeof(Real) == sizeof(float) ? ", or use f64" : ""));
    }

    Scheme scheme_;
    Plan plan_;
    Stage<Real> stage_;
    std::unique_ptr<fdtd::Rule> rule_;
    fdtd::Store store_;
    Index level_ = 0;
    std::vector<double> gathered_;
};

}  // namespace

std::unique_ptr<Wavefield> make_wavefield(Scheme scheme, Plan plan, const Device& device) {
    const Trace trace("set up");
    if (scheme.is_sampled)
        throw InputError("the host had too little memory for the grid a moment ago; try again");
    if (scheme.value_bytes == sizeof(float))
        return std::make_unique<WavefieldIn<float>>(std::move(scheme), std::move(plan), device);
    return std::make_unique<WavefieldIn<double>>(std::move(scheme), std::move(plan), device);
}

std::unique_ptr<Wavefield> make_wavefield(Scheme scheme, const Device& device) {
    Plan plan = plan_for(scheme, device);
    plan.schedule.height = device.team().min(plan.schedule.height);  // any lower one does as well
    return make_wavefield(std::move(scheme), std::move(plan), device);
}

}  // namespace undula::wave
