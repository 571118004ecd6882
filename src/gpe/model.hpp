// A checked condensate case. The equation is
//
//     i dpsi/dt = [-kinetic Lap + V + contact rho + lhy rho^(3/2) + Phi - rotation Lz] psi,
//
// with rho = |psi|^2, V the trap plus the potential, and Phi the long-range terms' convolutions of rho.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/cadence.hpp"
#include "core/field.hpp"
#include "core/parameter.hpp"

namespace undula::gpe {

enum class DipolarBoundary : std::uint8_t { free, periodic, sphere };

struct Dipolar {
    Parameter strength;
    std::array<Parameter, 3> axis{0, 0, 1};
    DipolarBoundary boundary = DipolarBoundary::free;

    /// The unit vector along `axis`. Throws RunError if that has no length.
    std::array<double, 3> direction(double t) const;
};

/// Where the boundary `sphere` cuts the kernel off: the smallest half-length of the box.
double cut_radius(const Grid& grid);

struct Nonlocal {
    Parameter strength;
    FieldPointer kernel;  ///< On the `offsets` of the grid.
};

/// The grid of all differences between two points of `grid`: twice as long, with 0 in the middle.
Grid offsets(const Grid& grid);

struct Model {
    double kinetic = 0.5;
    std::array<Parameter, 3> trap;  ///< Angular frequencies.
    FieldPointer potential;         ///< May be null.
    Parameter contact;
    Parameter lhy;
    Parameter rotation;
    std::optional<Dipolar> dipolar;
    std::optional<Nonlocal> nonlocal;

    bool rotates() const { return !rotation.is_zero(); }
    bool has_long_range() const { return dipolar || nonlocal; }
    /// If not, the energy is conserved.
    bool depends_on_time() const;
};

struct Initial {
    FieldPointer psi;
    std::optional<double> mass;
};

enum class Scheme : std::uint8_t { splitting, predictor_corrector };

struct Evolution {
    double t_end = 0;
    double dt = 0;
    int order = 4;
    Scheme scheme = Scheme::splitting;
};

enum class FrameField : std::uint8_t { psi, density };

struct Output {
    std::optional<double> every;
    std::optional<double> fields_every;
    std::vector<FrameField> fields{FrameField::psi};
    bool is_default = true;  ///< Whether the case leaves the fields to us.
};

struct Problem {
    Grid grid;
    Model model;
    Initial initial;
    std::optional<Evolution> evolve;
    Output output;
};

}  // namespace undula::gpe
