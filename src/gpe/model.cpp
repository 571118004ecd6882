#include "gpe/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "undula/error.hpp"

namespace undula::gpe {

std::array<double, 3> Dipolar::direction(double t) const {
    const std::array n{axis[0].at(t), axis[1].at(t), axis[2].at(t)};
    const double length = std::hypot(n[0], n[1], n[2]);
    if (length == 0) throw RunError(fmt::format("model.dipolar.axis has no direction at t = {:g}", t));
    return {n[0] / length, n[1] / length, n[2] / length};
}

double cut_radius(const Grid& grid) {
    return std::min({grid.axes[0].period(), grid.axes[1].period(), grid.axes[2].period()}) / 2;
}

Grid offsets(const Grid& grid) {
    Grid result = grid;
    for (int a = 0; a < grid.rank; ++a) {
        const Axis& axis = grid.axes[a];
        result.axes.at(a) = {.points = 2 * axis.points, .lower = -axis.period(), .upper = axis.period()};
    }
    return result;
}

bool Coupling::is_zero() const {
    const auto is_empty = [](const auto& row) { return std::ranges::all_of(row, &Parameter::is_zero); };
    return std::ranges::all_of(real, is_empty) && std::ranges::all_of(imaginary, is_empty);
}

Matrix<std::complex<double>> Coupling::at(double t) const {
    Matrix<std::complex<double>> values{};
    for (int j = 0; j < max_components; ++j) {
        values[j][j] = real[j][j].at(t);
        for (int k = j + 1; k < max_components; ++k) {
            values[j][k] = {real[j][k].at(t), imaginary[j][k].at(t)};
            values[k][j] = std::conj(values[j][k]);
        }
    }
    return values;
}

/// A Taylor series for a small part of the duration, squared up to the whole.
Matrix<std::complex<double>> Coupling::flow(double t, std::complex<double> duration) const {
    using Square = Matrix<std::complex<double>>;
    const auto product = [](const Square& a, const Square& b, std::complex<double> factor) {
        Square result{};
        for (int j = 0; j < max_components; ++j) {
            for (int k = 0; k < max_components; ++k) {
                for (int n = 0; n < max_components; ++n) result[j][k] += a[j][n] * b[n][k];
                result[j][k] *= factor;
            }
        }
        return result;
    };
    const Square matrix = at(t);
    double size = 0;
    for (const auto& row : matrix) {
        for (const auto& entry : row) size += std::abs(entry * duration);
    }
    // A size that overflows makes the sum do so too, which the run then reports.
    const int squarings = std::isfinite(size) ? std::max(std::ilogb(size + 1e-300) + 3, 0) : 0;
    const std::complex<double> factor = std::complex(0.0, -std::ldexp(1.0, -squarings)) * duration;
    Square sum{};
    for (int term = 13; term > 0; --term) {
        sum = product(sum, matrix, factor / static_cast<double>(term));
        for (int j = 0; j < max_components; ++j) sum[j][j] += 1;
    }
    for (int n = 0; n < squarings; ++n) sum = product(sum, sum, 1);
    return sum;
}

int turned_cut(const Grid& grid, const Model& model) {
    return grid.rank == 3 && model.rotates() && !model.has_long_range() ? 2 : 1;
}

Index most_ranks(const Grid& grid, int cut) {
    return std::min({grid.axes[0].points, grid.axes[1].points, grid.axes[cut].points});
}

void check_confined(const Model& model, double t, double energy_unit) {
    const double rotation = std::abs(model.rotation.at(t));
    const double trap = std::min(std::abs(model.trap[0].at(t)), std::abs(model.trap[1].at(t)));
    for (const auto& [kinetic, inertia, potential] : model.components) {
        // A heavier particle swings more slowly in the same well.
        const double lightness = 2 * kinetic * inertia;
        const double frequency = lightness < 1 - 1e-12 ? trap * std::sqrt(lightness) : trap;
        if (rotation == 0 || rotation < frequency || potential) continue;
        throw InputError(
            fmt::format("{}: a rotation of {:g} is not below the cloud's lower trap frequency in x and y, "
                        "{:g}, so it flies apart and has no ground state; lower it, or add a steeper "
                        "model.potential",
                        model.rotation.label(), rotation / energy_unit, frequency / energy_unit));
    }
}

double lowest_kinetic_energy(const Grid& grid, const Component& component) {
    return component.kinetic * std::pow(2 * pi / grid.axes[0].period(), 2);
}

double highest_kinetic_energy(const Grid& grid, const Model& model) {
    double k2 = 0;
    for (int a = 0; a < grid.rank; ++a) k2 += std::pow(pi / grid.axes[a].spacing(), 2);
    return k2 * std::ranges::max(model.components, {}, &Component::kinetic).kinetic;
}

std::vector<double> kept_masses(const Model& model, const std::vector<double>& masses) {
    return model.coupling ? std::vector{std::accumulate(masses.begin(), masses.end(), 0.0)} : masses;
}

bool Model::has_potential() const {
    return std::ranges::any_of(components, [](const Component& c) { return c.potential != nullptr; });
}

bool Model::depends_on_time() const {
    const auto any_varies = [](const auto& parameters) {
        return std::ranges::any_of(parameters, &Parameter::varies);
    };
    const auto matrix_varies = [&](const Matrix<Parameter>& rows) {
        return std::ranges::any_of(rows, any_varies);
    };
    return any_varies(trap) || std::ranges::any_of(fields(), &Field::moves) || matrix_varies(contact) ||
           (coupling && (matrix_varies(coupling->real) || matrix_varies(coupling->imaginary))) ||
           lhy.varies() || rotation.varies() ||
           (dipolar && (dipolar->strength.varies() || any_varies(dipolar->axis))) ||
           (nonlocal && nonlocal->strength.varies());
}

std::vector<FieldPointer> Model::fields() const {
    std::vector<FieldPointer> all{absorber, nonlocal ? nonlocal->kernel : nullptr};
    std::ranges::transform(components, std::back_inserter(all), &Component::potential);
    std::erase(all, nullptr);
    return all;
}

std::optional<Model> Model::on(const Grid& grid) const {
    Model moved = *this;
    const auto move = [](FieldPointer& field, const Grid& to) { field = field ? field->on(to) : nullptr; };
    for (Component& component : moved.components) move(component.potential, grid);
    move(moved.absorber, grid);
    if (moved.nonlocal) move(moved.nonlocal->kernel, offsets(grid));
    return moved.fields().size() == fields().size() ? std::optional(std::move(moved)) : std::nullopt;
}

Index Stage::whole_steps() const {
    return !evolve || is_whole_steps(evolve->t_end - start, evolve->dt) ? steps() : steps() - 1;
}

}  // namespace undula::gpe
