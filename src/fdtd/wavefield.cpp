#include "fdtd/wavefield.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "fdtd/gather.hpp"
#include "fdtd/largest.hpp"
#include "parallel/domain.hpp"

namespace undula::fdtd {
namespace {

/// Calls `use.operator()<Real>()` in the scheme's precision.
template <class Use>
auto with_real(const Scheme& scheme, const Use& use) {
    return scheme.value_bytes == sizeof(float) ? use.template operator()<float>()
                                               : use.template operator()<double>();
}

/// From whole planes as they are stored to the user's. Adding 0 drops the sign of a zero.
template <class Real>
void unpack(const Scheme& scheme, const Real* stored, std::span<double> values, int threads) {
    constexpr Index piece = 4096;
    const Box all = whole(scheme.grid());
    const auto& lines = scheme.lines;
    const bool is_line = scheme.rank() == 1;
    const Index length = is_line ? std::ssize(values) : all[2].size();
    const Index period = is_line ? length : lines[2].nodes;
    const Index stride = scheme.layout.arrays[0].plane_bytes / scheme.value_bytes;
    const Index pieces = ceil_div(length, piece);
    parallel_for(
        threads_for(std::ssize(values), threads), std::ssize(values) / length * pieces, [&](Index item, int) {
            const Index row = item / pieces;
            const Real* const from =
                stored + row / all[1].size() * stride + row % all[1].size() % lines[1].nodes * scheme.pitch;
            double* const to = values.data() + row * length;
            const Range columns = Range{0, piece} + item % pieces * piece;
            for (Index n = columns.begin; n < std::min(columns.end, period); ++n) to[n] = from[n] + 0.0;
            if (period < length && columns.contains(period)) to[period] = from[0] + 0.0;
        });
}

/// The last node along a shifted axis is outside the box. Unless that axis is periodic, it holds 0 anyway.
void clear_outside(const Scheme& scheme, const Component& component, const IndexBox& box,
                   std::span<double> values) {
    for (int a = 0; a < scheme.rank(); ++a) {
        if (!component.is_shifted[a] || box.first[a] + box.shape[a] < scheme.grid().axes[a].points) continue;
        const Index inner = a == 0 ? box.shape[1] * box.shape[2] : (a == 1 ? box.shape[2] : 1);
        for (Index end = inner * box.shape[a]; end <= std::ssize(values); end += inner * box.shape[a])
            std::ranges::fill(values.subspan(end - inner, inner), 0);
    }
}

}  // namespace

Wavefield::Wavefield(std::unique_ptr<Dynamics> dynamics, const Device& device)
    : device_(device), dynamics_(std::move(dynamics)), store_(device, scheme().layout, plan().schedule) {
    dynamics_->fill(store_);  // kernels compile meanwhile
    store_.complete();
}

std::span<const double> Wavefield::advance(Index steps) {
    const Trace trace("step");
    const std::span<const double> samples = dynamics_->advance(store_, level_, steps);
    level_ += steps;
    return samples;
}

void Wavefield::read(int component, const Slab& slab, std::span<double> values) {
    if (!team().is_shared()) return read_own(component, slab.box, values);
    const Index plane_size = slab.box.shape[1] * slab.box.shape[2];
    const IndexBox own = own_nodes();
    const auto read_part = [&](Index first, Index count) {
        std::vector<double> part(count * plane_size);
        read_own(component, {{own.first[0] + first, 0, 0}, {count, own.shape[1], own.shape[2]}}, part);
        return part;
    };
    std::ranges::copy(parallel::collect(team(), {slab.box.first[0], slab.box.shape[0]},
                                        {own.first[0], own.shape[0]}, read_part),
                      values.begin());
}

DeviceArray Wavefield::snapshot(int component) {
    const Device& home = store_.home_device();
    DeviceArray values(home, scheme().grid().extents(), {.kind = 'f', .bytes = scheme().value_bytes});
    const Box all = whole(scheme().grid());
    const auto& lines = scheme().lines;
    with_real(scheme(), [&]<class Real>() {
        const Planes<Real> u = home_of(component).as<Real>();
        lines[0].each_period(all[0], [&](const Range& nodes, Index shift) {
            for (const Slab& slab : slabs({nodes.size(), all[1].size(), all[2].size()}, Index{1} << 28)) {
                const Index x = nodes.begin + slab.box.first[0];
                for_each(home, slab.box.shape,
                         Gather<Real>{u[x], u.stride, scheme().pitch, lines[1].nodes, lines[2].nodes,
                                      values.data<Real>() + (x + shift) * all.plane_size()});
            }
        });
    });
    home.synchronize();
    return values;
}

Survey Wavefield::survey() {
    const Trace trace("measure");
    const auto components = scheme().common().components;
    Survey survey;
    std::vector<double> values;
    for (int n = 0; n < std::ssize(components); ++n) {
        if (components[n].lags) continue;
        for (const Slab& slab : slabs_in(own_nodes())) {
            values.resize(slab.size());
            read_own(n, slab.box, values);
            clear_outside(scheme(), components[n], slab.box, values);
            survey.add(n * scheme().grid().size() + slab.box.first[0] * slab.box.shape[1] * slab.box.shape[2],
                       values, device_.threads());
        }
    }
    survey = team().sum(survey);
    check_finite(survey.max_abs());
    return survey;
}

double Wavefield::largest() {
    const Trace trace("measure");
    const auto components = scheme().common().components;
    const auto& lines = scheme().lines;
    const Range own = scheme().layout.own();
    double largest = 0;
    for (int n = 0; n < std::ssize(components); ++n) {
        if (components[n].lags) continue;
        for (const Slab& slab : slabs({own.size(), lines[1].nodes, lines[2].nodes}, Index{1} << 28)) {
            const auto totals = with_real(scheme(), [&]<class Real>() {
                const Planes<Real> u = home_of(n).as<Real>();
                return reduce(store_.home_device(), slab.box.shape,
                              Largest<Real>{u[own.begin + slab.box.first[0]], u.stride, scheme().pitch});
            });
            check_finite(totals[0]);
            largest = std::max(largest, totals[1]);
        }
    }
    return team().max(largest);
}

void Wavefield::keep(const io::Archive& archive) {
    if (archive.is_saving()) largest();
    archive.count("level", level_);
    archive("arrays", store_);
    dynamics_->keep(archive);
}

const Planes<std::byte>& Wavefield::home_of(int component) const {
    return store_.home()[dynamics_->array_of(component, level_)];
}

/// Of the user's grid. The last rank has a plane that repeats the first in its halo.
IndexBox Wavefield::own_nodes() const {
    const Range own = scheme().layout.own();
    IndexBox box = scheme().grid().whole();
    box.first[0] = own.begin;
    box.shape[0] = (own.end == scheme().lines[0].nodes ? box.shape[0] : own.end) - own.begin;
    return box;
}

void Wavefield::read_own(int component, const IndexBox& box, std::span<double> values) {
    const Range wanted = Range{0, box.shape[0]} + box.first[0];
    const Index plane_size = box.shape[1] * box.shape[2];
    scheme().lines[0].each_period(wanted, [&](const Range& nodes, Index shift) {
        const std::byte* const stored =
            store_.read(dynamics_->array_of(component, level_),
                        Range{0, nodes.size()} + scheme().held_as(nodes.begin + shift));
        with_real(scheme(), [&]<class Real>() {
            unpack(
                scheme(), reinterpret_cast<const Real*>(stored),
                values.subspan((nodes.begin + shift - wanted.begin) * plane_size, nodes.size() * plane_size),
                device_.threads());
        });
    });
}

void Wavefield::check_finite(double value) const {
    if (std::isfinite(value)) return;
    throw RunError(
        fmt::format("the field is no longer finite by step {}; weaken the sources and the initial field{}",
                    level_, scheme().value_bytes == sizeof(float) ? ", or use f64" : ""));
}

}  // namespace undula::fdtd
