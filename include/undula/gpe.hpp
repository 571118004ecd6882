#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "undula/case.hpp"
#include "undula/export.hpp"
#include "undula/resources.hpp"

namespace undula::gpe {

/// The terms of the energy; they add up to it.
struct EnergyParts {
    double kinetic = 0;
    double potential = 0;  ///< The trap and the user's potential.
    double contact = 0;
    double dipolar = 0;
    double nonlocal = 0;
    double lhy = 0;
    double rotation = 0;  ///< -Omega <Lz>.
    double coupling = 0;  ///< Between the components of a mixture.
};

/// A point about which the phase winds; in 3D, in the middle z plane.
struct Vortex {
    double x = 0;
    double y = 0;
    int charge = 0;  ///< Positive if the flow is anticlockwise.
    int component = 0;
};

/// Integrals over the total density. Only `mu`, `center`, `rms` and `width` are divided by the mass.
struct Observables {
    double mass = 0;
    std::vector<double> masses;  ///< By component.
    double energy = 0;
    double mu = 0;
    EnergyParts parts;
    double lz = 0;
    std::vector<double> center;  ///< One entry an axis, like the next two.
    std::vector<double> rms;     ///< About the origin.
    std::vector<double> width;   ///< About the centre.
    double peak_density = 0;
    std::vector<Vortex> vortices;
};

struct GroundState {
    Observables observables;
    std::int64_t iterations = 0;
    double residual = 0;  ///< |H psi - mu psi|/sqrt(mass).
    /// What the virial identity misses by, over the mass, if the identity holds for the model.
    std::optional<double> virial;
};

class Driver;

/// A condensate that can be advanced and inspected. Inspecting it never changes the bits of a run.
class UNDULA_API Simulation {
public:
    /// Checks the case, takes its memory and sets up the state at t = 0.
    explicit Simulation(const Case& description, const Resources& resources = {});
    Simulation(Simulation&&) noexcept;
    Simulation& operator=(Simulation&&) noexcept;
    ~Simulation();

    double time() const;
    /// Descends from the present state, as the case's `[ground_state]` says. Throws RunError if the cloud
    /// collapses or the search does not converge.
    GroundState ground_state();
    /// Steps to time `t` through the case's stages, shortening the last step if need be.
    void advance_to(double t);
    Observables observables();

    /// The nodes of each axis.
    std::vector<std::vector<double>> coordinates() const;
    /// A copy of the wave function, indexed [component, x, y, z] with the last axis fastest.
    std::vector<std::complex<double>> psi();
    void set_psi(std::span<const std::complex<double>> values);

private:
    std::unique_ptr<Driver> driver_;
};

}  // namespace undula::gpe
