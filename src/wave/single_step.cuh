// What a single step adds to the stencil: layers and profiles, then point sources and receivers.
#pragma once

#include "wave/launch.hpp"

namespace undula::wave {

template <class Real, int Reach, int Side>
__device__ __forceinline__ void visit_patch(const PatchPass<Real>& pass, unsigned block) {
    const Box& box = pass.boxes[Side];
    const auto area = static_cast<unsigned>(box.plane_size());
    const auto columns = static_cast<unsigned>(box[2].size());
    const Index n = Index{block} * patch_threads + threadIdx.x;
    const Index chunk = n >> 32 == 0 ? static_cast<unsigned>(n) / area : n / area;  // 64 bits divide slowly
    const auto place = static_cast<unsigned>(n - chunk * area);
    const Range planes = (Range{0, pass.chunk} + (box[0].begin + chunk * pass.chunk)) & box[0];
    const auto each_node = [&](const auto& visit) {
#pragma unroll 1
        for (Index x = planes.begin; x < planes.end; ++x)
            visit(Node{x, box[1].begin + place / columns, box[2].begin + place % columns});
    };
    const Scene<Real>& scene = pass.scene;
    if (pass.axis == 0)
        each_node([&](const Node& node) { scene.template apply_layer<Reach, 0>(Side, node, pass.level); });
    if (pass.axis == 1)
        each_node([&](const Node& node) { scene.template apply_layer<Reach, 1>(Side, node, pass.level); });
    if (pass.axis == 2)
        each_node([&](const Node& node) { scene.template apply_layer<Reach, 2>(Side, node, pass.level); });
    if (pass.profile >= 0)
        each_node([&](const Node& node) { scene.apply_profile(pass.profile, node, pass.level); });
}

/// A thread takes one place in a few planes, which share most of the index arithmetic.
template <class Real, int Reach>
__device__ __forceinline__ void patches(const PatchPass<Real>& pass, Real*) {
    if (blockIdx.x < pass.low_blocks) return visit_patch<Real, Reach, 0>(pass, blockIdx.x);
    visit_patch<Real, Reach, 1>(pass, blockIdx.x - pass.low_blocks);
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
