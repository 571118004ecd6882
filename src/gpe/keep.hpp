// How checkpoints keep the solver's plain structs.
#pragma once

#include "core/grid.hpp"
#include "gpe/measurement.hpp"
#include "io/archive.hpp"

namespace undula {

inline void keep(const io::Archive& archive, Axis& axis) {
    archive.count("points", axis.points, Index{1} << 26);
    archive("lower", axis.lower);
    archive("upper", axis.upper);
}

inline void keep(const io::Archive& archive, Grid& grid) {
    archive("rank", grid.rank);
    archive("axes", grid.axes);
}

}  // namespace undula

namespace undula::gpe {

inline void keep(const io::Archive& archive, Vortex& vortex) {
    archive("x", vortex.x);
    archive("y", vortex.y);
    archive("charge", vortex.charge);
    archive("component", vortex.component);
}

inline void keep(const io::Archive& archive, Observables& found) {
    archive("mass", found.mass);
    archive("masses", found.masses);
    archive("energy", found.energy);
    archive("mu", found.mu);
    for (const auto& [name, part] : named_parts) archive["parts"](name, found.parts.*part);
    archive("lz", found.lz);
    archive("center", found.center);
    archive("rms", found.rms);
    archive("width", found.width);
    archive.require("width",
                    found.width.size() == found.center.size() && found.rms.size() == found.center.size());
    archive("peak_density", found.peak_density);
    archive("vortices", found.vortices);
}

inline void keep(const io::Archive& archive, Descent& descent) {
    archive.count("verdict", descent.verdict, static_cast<Index>(Verdict::stopped));
    archive.count("iterations", descent.iterations);
    archive("residual", descent.residual);
    archive("observables", descent.found.observables);
    archive("edge", descent.found.edge);
    archive("tail", descent.found.tail);
    archive("attracted_tail", descent.found.attracted_tail);
}

}  // namespace undula::gpe
