#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "scattering/chiral.hpp"
#include "scattering/data.hpp"
#include "scattering/jost.hpp"
#include "scattering/kinematics.hpp"

namespace undula::scattering {

/// What a case says about its mesh.
struct MeshRequest {
    /// Where the search for a mesh begins.
    static constexpr int first_points = 20;

    std::optional<MeshRule::Kind> kind;
    std::optional<int> points;
    std::optional<double> scale;
    double tolerance = 1e-5;  ///< In degrees.

    bool is_given() const { return kind || points || scale; }
    /// Whether no refinement could remove the error: the points are given, or the end of the mesh is.
    bool sets_its_error() const { return points || (scale && kind == MeshRule::Kind::finite); }
    /// What is not given comes from `scales`, and the points are 0.
    MeshRule rule(const Scales& scales) const {
        const MeshRule::Kind chosen = kind.value_or(scales.mesh.kind);
        return {.kind = chosen,
                .points = points.value_or(0),
                .scale = scale.value_or(chosen == scales.mesh.kind ? scales.mesh.scale : scales.tangent),
                .is_given = points.has_value()};
    }
};

/// How many samples stand for all, when a mesh is chosen or checked.
inline constexpr Index probe_count = 32;

/// A potential with some free couplings, and the data that it should explain.
struct Model {
    Chiral chiral;
    std::vector<Coupling> free;
    std::shared_ptr<const Data> data;
    Kinematics kinematics;
    Convention convention = Convention::stapp;
    int j_max = 0;  ///< Of the observables.
    MeshRequest mesh;

    int dimensions() const { return static_cast<int>(free.size()); }
    bool is_low_rank() const {
        return std::ranges::all_of(free, [](Coupling coupling) { return coupling < contact_count; });
    }
    bool varies(const Channel& channel) const {
        return std::ranges::any_of(free, [&](Coupling coupling) { return acts_on(coupling, channel); });
    }
};

}  // namespace undula::scattering
