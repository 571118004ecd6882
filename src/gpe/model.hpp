// A checked condensate case. The equation for component j is
//
//     i dpsi_j/dt = [-kinetic_j Lap + V_j + sum_k contact_jk rho_k + lhy rho^(3/2) + Phi - rotation Lz] psi_j
//                   + sum_k coupling_jk psi_k - i (loss rho^2/2 + absorber) psi_j,
//
// with rho_k = |psi_k|^2, rho their sum, V the trap plus the potential, and Phi the long-range terms'
// convolutions of rho. Damping turns the rest, H, into (1 - i damping)(H - mu).
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/cadence.hpp"
#include "core/field.hpp"
#include "core/parameter.hpp"
#include "gpe/components.hpp"

namespace undula::gpe {

enum class DipolarBoundary : std::uint8_t { free, periodic, sphere, tube };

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

/// An entry for each pair of components.
template <class T>
using Matrix = std::array<std::array<T, max_components>, max_components>;

/// A Hermitian matrix, of which the upper triangle counts.
struct Coupling {
    Matrix<Parameter> real;
    Matrix<Parameter> imaginary;

    bool is_zero() const;
    Matrix<std::complex<double>> at(double t) const;
    /// exp(-i duration C), with C frozen at `t`.
    Matrix<std::complex<double>> flow(double t, std::complex<double> duration) const;
};

struct Component {
    double kinetic = 0.5;
    double inertia = 1;      ///< The trap is inertia w^2 x^2/2.
    FieldPointer potential;  ///< May be null.
};

struct Model {
    std::vector<Component> components{Component{}};
    std::array<Parameter, 3> trap;  ///< Angular frequencies.
    Matrix<Parameter> contact;
    std::optional<Coupling> coupling;
    Parameter lhy;
    Parameter rotation;
    std::optional<Dipolar> dipolar;
    std::optional<Nonlocal> nonlocal;

    Parameter loss;
    double damping = 0;
    FieldPointer absorber;  ///< May be null.

    /// The weakest trap along an axis that the grid lacks, if the couplings were averaged over such axes.
    std::optional<Parameter> frozen_frequency;

    int count() const { return static_cast<int>(components.size()); }
    bool rotates() const { return !rotation.is_zero(); }
    bool has_long_range() const { return dipolar || nonlocal; }
    bool has_potential() const;
    bool loses_mass() const { return !loss.is_zero() || absorber; }
    bool dissipates() const { return loses_mass() || damping > 0; }
    bool depends_on_time() const;
    /// Those that it has.
    std::vector<FieldPointer> fields() const;
    /// The same on another grid, if its fields are formulas.
    std::optional<Model> on(const Grid& grid) const;
};

/// Of a particle in the grid's lowest mode along x, and in its highest.
double lowest_kinetic_energy(const Grid& grid, const Component& component);
double highest_kinetic_energy(const Grid& grid, const Model& model);

/// The axis along which ranks cut the grid for passes along x. With z, all three shears of a rotation are on
/// one side; a convolution needs x planes anyway.
int turned_cut(const Grid& grid, const Model& model);
/// Each needs a plane of its own, at home and turned. A move between grids cuts them along y.
Index most_ranks(const Grid& grid, int cut = 1);

/// Throws InputError if rotation leaves the model no ground state at time `t`.
void check_confined(const Model& model, double t, double energy_unit);

/// What relaxing and damping keep: the mass of each component, or with coupling only their sum.
std::vector<double> kept_masses(const Model& model, const std::vector<double>& masses);

/// Complex Gaussian noise, whose root mean square is `level` times the largest |psi|.
struct Noise {
    double level = 0;
    std::uint64_t seed = 0;
    int stream = 0;  ///< So that one seed gives each stage its own numbers.
};

struct Initial {
    std::vector<FieldPointer> psi;  ///< By component, each on a grid of its own.
    std::vector<Core> vortices;
    Noise noise;
    std::vector<double> masses;  ///< One for each component, or one for all together, or none.
};

/// How a ground state is looked for.
struct Search {
    double tolerance = 1e-9;
    bool is_default = true;  ///< If so, the tolerance yields to round-off on a very fine grid.
    Index max_iterations = 100'000;
    int starts = 1;
    bool shakes = false;  ///< Whether a little noise first breaks the symmetry between components.
    std::uint64_t seed = 0;
};

enum class Scheme : std::uint8_t { splitting, predictor_corrector };

struct Evolution {
    double t_end = 0;
    double dt = 0;
    int order = 4;
    Scheme scheme = Scheme::splitting;
};

/// A stretch of time under one model and on one grid.
struct Stage {
    double start = 0;
    Grid grid;
    Model model;
    std::optional<Evolution> evolve;  ///< Only the first stage may lack it.
    Noise noise;                      ///< Added as it begins.
    std::string key;                  ///< Of its table in the case, such as "evolve.2", if it has one.

    Index steps() const { return evolve ? steps_to_cover(evolve->t_end - start, evolve->dt) : 0; }
    /// Without a last one that is shortened: those that a longer stage would take too.
    Index whole_steps() const;
};

enum class FrameField : std::uint8_t { psi, density, column_x, column_y, column_z, momentum_density };
inline constexpr auto frame_field_names =
    std::to_array({"psi", "density", "column_x", "column_y", "column_z", "momentum_density"});

/// Of a formula in x, y, z, t and the total density.
struct Integral {
    std::string name;
    Formula integrand;
};

struct Output {
    std::optional<double> every;
    std::optional<double> fields_every;
    std::vector<FrameField> fields{FrameField::psi};
    bool is_default = true;  ///< Whether the case leaves the fields to us.
    std::vector<Integral> integrals;
};

/// Those of a case and its results. The solver has hbar = 1, so its energies are angular frequencies.
struct Units {
    const char* length = "l";
    const char* time = "m l^2/hbar";
    const char* energy = "hbar^2/(m l^2)";
    double energy_size = 1;  ///< Of that unit, to the solver.
    bool is_laboratory = false;
};

inline constexpr Units laboratory_units{"um", "ms", "Hz", 2 * pi / 1000, true};

struct Problem {
    std::vector<Stage> stages;  ///< The initial state and the ground state belong to the first.
    Initial initial;
    bool relaxes = false;  ///< Whether a run begins with the search.
    Search search;
    Output output;
    Units units;
};

}  // namespace undula::gpe
