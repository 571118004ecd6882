#include "wave/stage.hpp"

#include <algorithm>
#include <cmath>

#include "core/host.hpp"

namespace undula::wave {
namespace {

template <class Real>
std::vector<Real> coefficients_of(const LayerPlan& layer, const Scheme& scheme) {
    const fdtd::Cpml cpml = scheme.cpml(std::min(layer.axis, scheme.rank() - 1));
    const Index cells = layer.box[layer.axis].size();
    std::vector<Real> coefficients;
    for (const double offset : {-0.5, 0.5, 0.0}) {  // the memories: low face, high face, node
        for (const auto part : {&fdtd::Recursion::keep, &fdtd::Recursion::gain}) {
            for (Index n = 0; n < cells; ++n) {
                const double place = static_cast<double>(n) + offset;
                const double depth = layer.side == 0 ? static_cast<double>(cells - 1) - place : place;
                coefficients.push_back(static_cast<Real>(cpml.at(depth / static_cast<double>(cells)).*part));
            }
        }
    }
    return coefficients;
}

}  // namespace

template <class Real>
Stage<Real>::Stage(const Scheme& scheme, const Plan& plan, const Device& device)
    : scheme_(&scheme),
      device_(device),
      tables_(device, plan.tables_on_device),
      signals_(device, plan.batch * std::ssize(scheme.problem.sources) * Index{sizeof(double)}),
      samples_(device, plan.batch * std::ssize(scheme.probes) * Index{sizeof(double)}) {
    const Grid& grid = scheme.problem.grid;
    std::ranges::copy(scheme.lines, scene_.lines);
    scene_.pitch = static_cast<int>(scheme.pitch);
    for (int a = 0; a < grid.rank; ++a)
        scene_.scale[fdtd::memory_axis(grid.rank, a)] =
            rounded_down<Real>(std::pow(grid.axes[0].spacing() / grid.axes[a].spacing(), 2));
    scene_.uniform_k = rounded_down<Real>(scheme.k_of(scheme.speed.most));

    for (const LayerPlan& layer : scheme.layers) {
        Layer<Real>& staged = scene_.layers[layer.axis][layer.side];
        staged.box = scheme.in_window(layer.box);
        staged.coefficients = keep(coefficients_of<Real>(layer, scheme));
    }
    for (const ProfilePlan& profile : scheme.profiles) {
        Profile<Real>& staged = scene_.profiles[scene_.profile_count++];
        staged.box = scheme.in_window(profile.box);
        staged.source = profile.source;
        staged.hard = scheme.problem.sources[profile.source].hard;
    }
    scene_.injections = keep(scheme.injections);
    scene_.injection_count = static_cast<int>(scheme.injections.size());
    scene_.probes = keep(scheme.probes);
    scene_.probe_count = static_cast<int>(scheme.probes.size());
    scene_.batch = plan.batch;
    scene_.signals = reinterpret_cast<const double*>(signals_.device_address());
    scene_.samples = reinterpret_cast<double*>(samples_.device_address());
}

/// A step adds (c dt)^2 f, which is k dx^2 f. A hard source sets the level that the step arrives at.
template <class Real>
void Stage<Real>::begin_batch(Index level, Index steps) {
    scene_.first_level = level;
    const Problem& problem = scheme_->problem;
    const double area = std::pow(problem.grid.axes[0].spacing(), 2);
    const Index sources = std::ssize(problem.sources);
    parallel_for(threads_for(sources * steps, device_.threads()), sources, [&](Index n, int) {
        const fdtd::Source& source = problem.sources[n];
        const double factor = source.hard ? 1 : (source.profile ? area : area / problem.grid.cell_volume());
        double* const values = reinterpret_cast<double*>(signals_.data()) + n * scene_.batch;
        for (Index s = 0; s < steps; ++s)
            values[s] =
                factor * source.signal(static_cast<double>(level + s + (source.hard ? 1 : 0)) * scheme_->dt);
    });
}

template <class Real>
std::span<const double> Stage<Real>::samples(Index levels) const {
    return {reinterpret_cast<const double*>(samples_.data()),
            static_cast<std::size_t>(levels * scene_.probe_count)};
}

template <class Real>
Medium<Real> Stage<Real>::medium(const fdtd::Bank& bank) const {
    Medium<Real> medium = scene_;
    for (int level = 0; level < 2; ++level) medium.u[level] = bank[level].as<Real>();
    if (!scheme_->is_uniform()) medium.k = bank[Scheme::k_array].as<Real>();
    return medium;
}

template <class Real>
Scene<Real> Stage<Real>::scene(const fdtd::Bank& bank) const {
    Scene<Real> scene = scene_;
    static_cast<Medium<Real>&>(scene) = medium(bank);
    for (const LayerPlan& layer : scheme_->layers)
        scene.layers[layer.axis][layer.side].values = bank[layer.array].as<Real>();
    for (int n = 0; n < scene.profile_count; ++n)
        scene.profiles[n].values = bank[scheme_->profiles[n].array].as<Real>();
    return scene;
}

template class Stage<float>;
template class Stage<double>;

Range injections_on(const Scheme& scheme, const Range& planes) {
    return fdtd::places_of(scheme.injections, planes, [](const Injection& entry) { return entry.node[0]; });
}

Range probes_on(const Scheme& scheme, const Range& planes) {
    return fdtd::places_of(scheme.probes, planes, [](const Probe& probe) { return probe.anchor[0]; });
}

}  // namespace undula::wave
