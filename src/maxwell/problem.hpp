// A case of Maxwell's equations, checked, in the user's own terms.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "fdtd/problem.hpp"
#include "undula/case.hpp"

namespace undula::maxwell {

/// With c = 1, H has the unit of E.
inline constexpr std::array<fdtd::Component, 6> components{{
    {.name = "ex", .unit = "E", .is_shifted = {true, false, false}},
    {.name = "ey", .unit = "E", .is_shifted = {false, true, false}},
    {.name = "ez", .unit = "E", .is_shifted = {false, false, true}},
    {.name = "hx", .unit = "E", .is_shifted = {false, true, true}, .lags = true},
    {.name = "hy", .unit = "E", .is_shifted = {true, false, true}, .lags = true},
    {.name = "hz", .unit = "E", .is_shifted = {true, true, false}, .lags = true},
}};

/// Adds plasma_frequency^2/(frequency^2 - f^2 + i linewidth f) to the permittivity.
struct Resonance {
    FieldPointer plasma_frequency;
    double frequency = 0;
    double linewidth = 0;

    /// The real part of that at `f`, for a plasma_frequency of 1. Finite even on a lossless resonance.
    double response(double f) const {
        const double detuning = frequency * frequency - f * f;
        const double size = detuning * detuning + linewidth * f * linewidth * f;
        if (size > 0) return detuning / size;
        return -1 / (linewidth * linewidth + 1e-100);
    }
};

struct Materials {
    FieldPointer epsilon;
    FieldPointer mu;
    FieldPointer conductivity;
    std::vector<Resonance> poles;
    bool subpixel = false;
};

/// The total field is inside its box, and the scattered field outside.
struct PlaneWave {
    int source = 0;
    int axis = 0;
    int sign = 1;          ///< Of its direction.
    int polarisation = 0;  ///< The axis of E.
    /// The box's lowest and highest nodes along x, y and z.
    std::array<std::array<Index, 2>, 3> corners{};
    /// False where the box reaches the end of the grid.
    std::array<std::array<bool, 2>, 3> has_face{};
    std::string label;

    int entry_side() const { return sign > 0 ? 0 : 1; }
    bool has_sides() const {
        for (int a = 0; a < 3; ++a) {
            if (a != axis && (has_face[a][0] || has_face[a][1])) return true;
        }
        return false;
    }
};

struct Flux {
    std::string name;
    /// Its box, in cells from the grid's lower end. A plane is flat along one axis.
    std::array<std::array<double, 2>, 3> ends{};
};

struct Problem : fdtd::Problem {
    Materials materials;
    std::array<FieldPointer, 6> initial;  ///< Null for a component that starts at 0.
    std::vector<PlaneWave> plane_waves;
    std::vector<Flux> fluxes;
};

std::span<const io::Key> keys();

/// Throws InputError. What depends on the values of the fields is left to `discretise`.
Problem read_case(const Case& description);

}  // namespace undula::maxwell
