#include "gpe/symmetry.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"

namespace undula::gpe {
namespace {

using Position = std::array<double, 3>;

/// NaN unless the field is a formula.
double value_at(const Field& field, const Position& position, double t) {
    Grid point = field.grid();
    for (int a = 0; a < 3; ++a) point.axes[a] = {.points = 1, .lower = position[a], .upper = position[a] + 1};
    double value = NAN;
    if (const FieldPointer there = field.on(point))
        there->read({.first = {}, .shape = {1, 1, 1}}, t, 1, [&](const FieldRun& run) { value = *run.re; });
    return value;
}

/// As far as some points in the middle of the box can tell.
bool is_invariant(const FieldPointer& field, const Symmetry& symmetry, double t) {
    for (int trial = 0; field && trial < 32; ++trial) {
        Random random(0, trial);
        Position before{};
        for (int a = 0; a < field->grid().rank; ++a)
            before[a] = field->grid().axes[a].lower +
                        field->grid().axes[a].period() * (0.15 + 0.7 * random.uniform());
        Position after = before;
        if (symmetry.axis) {
            after[*symmetry.axis] = field->grid().axes[*symmetry.axis].lower;
        } else {
            after = {std::hypot(before[0], before[1]), 0, before[2]};
        }
        const double value = value_at(*field, before, t);
        if (!(std::abs(value_at(*field, after, t) - value) <= 1e-10 * std::abs(value))) return false;
    }
    return true;
}

bool is_round(const Grid& grid, const Model& model, double t) {
    const auto& dipolar = model.dipolar;
    return grid.rank > 1 && model.trap[0].at(t) == model.trap[1].at(t) &&
           (model.trap[0].at(t) != 0 || model.has_potential()) &&
           (!dipolar ||
            (dipolar->boundary != DipolarBoundary::periodic && std::abs(dipolar->direction(t)[2]) == 1)) &&
           (!model.nonlocal || is_invariant(model.nonlocal->kernel, {}, t));
}

}  // namespace

void Symmetry::apply(Hamiltonian<double>& hamiltonian, double amount, const State<double>& from,
                     State<double>& to) const {
    const auto per_mode = [&](int along) { return -2 / hamiltonian.grid().axes[along].period(); };
    const auto drift = [&](int along, const Lever<double>& lever, const State<double>& source) {
        for (int j = 0; j < to.count(); ++j)
            hamiltonian.slabs().run(along, source[j], to[j], [&](const auto& before, const auto& after) {
                return DriftPass<double>{
                    .from = before, .to = after, .drift = {.active = true, .shear = lever}};
            });
    };
    if (axis) return drift(*axis, {.by_major = {.start = per_mode(*axis) * amount}}, from);
    const Lever<double> outer = hamiltonian.lever(0, -per_mode(0) * std::tan(amount / 2));
    drift(0, outer, from);
    drift(1, hamiltonian.lever(1, per_mode(1) * std::sin(amount)), to);
    drift(0, outer, to);
}

std::vector<Symmetry> symmetries_of(const Grid& grid, const Model& model, double t) {
    std::vector<Symmetry> found;
    if (is_round(grid, model, t))
        found.push_back({.axis = {}, .cell = 4 / static_cast<double>(grid.axes[0].points)});
    for (int a = 0; a < grid.rank; ++a) {
        if (model.trap[a].at(t) == 0 && (a == 2 || model.rotation.at(t) == 0))
            found.push_back({.axis = a, .cell = grid.axes[a].spacing()});
    }
    std::erase_if(found, [&](const Symmetry& symmetry) {
        return !std::ranges::all_of(
            model.components, [&](const Component& c) { return is_invariant(c.potential, symmetry, t); });
    });
    return found;
}

}  // namespace undula::gpe
