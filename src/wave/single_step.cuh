// What a single step adds to the stencil: layers and profiles, then point sources and receivers.
#pragma once

#include "wave/launch.hpp"

namespace undula::wave {

template <int Reach, int Axis, int Side, class Real>
__device__ __forceinline__ void apply_layer(const LayerPass<Real>& pass) {
    // Neighbouring blocks share their taps through the cache, which along x takes the planes in turn.
    const unsigned block = blockIdx.x / 2;
    const unsigned tile = Axis == 0 ? block / pass.groups : block % pass.tiles;
    const unsigned group = Axis == 0 ? block % pass.groups : block / pass.tiles;
    const LayerStep<Real>& layer = pass.sides[Side];
    const unsigned place = tile * patch_threads + threadIdx.x;
    if (place >= layer.area * pass.group_size) return;
    const unsigned skipped = pass.group_size == 1 ? 0 : place / layer.area;
    const unsigned plane = group * pass.group_size + skipped;
    const unsigned node = place - skipped * layer.area;
    if (plane < layer.planes)
        layer.template apply<Reach, Axis>(Side, plane, node / layer.columns, node % layer.columns);
}

/// A thread has one node, and so few registers that the card holds enough of them to hide their loads.
template <class Real, int Reach>
__device__ __forceinline__ void layers(const LayerPass<Real>& pass, Real*) {
    const bool is_low = blockIdx.x % 2 == 0;
    if (pass.axis == 0) is_low ? apply_layer<Reach, 0, 0>(pass) : apply_layer<Reach, 0, 1>(pass);
    if (pass.axis == 1) is_low ? apply_layer<Reach, 1, 0>(pass) : apply_layer<Reach, 1, 1>(pass);
    if (pass.axis == 2) is_low ? apply_layer<Reach, 2, 0>(pass) : apply_layer<Reach, 2, 1>(pass);
}

template <class Real>
__device__ __forceinline__ void profile(const ProfilePass<Real>& pass, Real*) {
    const Index n = Index{blockIdx.x} * patch_threads + threadIdx.x;
    if (n < pass.box.size()) pass.scene.apply_profile(pass.profile, pass.box.node_at(n), pass.level);
}

/// Receivers read the level that the step leaves, so they need not wait for the sources.
template <class Real>
__device__ __forceinline__ void points(const PointPass<Real>& pass, Real*) {
    const Scene<Real>& scene = pass.scene;
    const Index thread = Index{blockIdx.x} * point_threads + threadIdx.x;
    if (blockIdx.x < pass.probe_blocks()) {
        constexpr int taps = 2 * fdtd::max_reach;
        const bool has_probe = thread / taps < pass.probes.size();
        const Probe& probe = scene.probes[pass.probes.begin + (has_probe ? thread / taps : 0)];
        const int tap = static_cast<int>(thread % taps);
        const auto value = [&](int dx, int dy, int dz) {
            return scene.anywhere(
                pass.level, {probe.anchor[0] + pass.shift + dx, probe.anchor[1] + dy, probe.anchor[2] + dz});
        };
        const double own = tap < probe.taps[0].count ? probe.in_plane(tap, value) : 0;
        double shares[taps];
        for (int i = 0; i < taps; ++i) shares[i] = __shfl_down_sync(~0U, own, i);
        if (has_probe && tap == 0)
            scene.sample(probe, pass.level) = probe.across_planes([&](int i) { return shares[i]; });
        return;
    }
    const Index n = pass.injections.begin + thread - pass.probe_blocks() * point_threads;
    if (n >= pass.injections.end) return;
    Node node = scene.injections[n].node;
    if (n > 0 && scene.injections[n - 1].is_at(node)) return;
    node[0] += pass.shift;
    Real& next = scene.at(pass.level + 1, node);
    next = scene.inject(next, scene.k_at(node), static_cast<int>(n), pass.level);
}

}  // namespace undula::wave
