// The state that one run of a sweep leaves for the next.
#pragma once

#include <algorithm>
#include <optional>

#include "gpe/keep.hpp"
#include "gpe/state.hpp"

namespace undula::gpe {

template <class Real>
void save_shape(const io::Archive& archive, const State<Real>& psi) {
    Grid grid = psi.grid();
    int count = psi.count();
    archive("grid", grid);
    archive("components", count);
    keep_fields(archive["psi"], grid, psi.values());
}

/// On its own grid. There is none unless it has the axes and the components of `psi`, the ranks can share it,
/// and it can be scaled to the masses that `model` keeps.
template <class Real>
std::optional<State<Real>> load_shape(const io::Archive& archive, const State<Real>& psi,
                                      const Model& model) {
    Grid grid;
    int count = 0;
    archive("grid", grid);
    archive("components", count);
    if (count != psi.count() || grid.rank != psi.grid().rank || most_ranks(grid) < psi.device().team().size())
        return {};
    State<Real> earlier(psi.device(), grid, count);
    archive("psi", earlier);
    const auto can_fill = [](double mass, double held) { return mass == 0 || held > 0; };
    const std::vector<double> wanted = kept_masses(model, psi.masses());
    if (!std::ranges::equal(wanted, kept_masses(model, earlier.masses()), can_fill)) return {};
    return earlier;
}

}  // namespace undula::gpe
