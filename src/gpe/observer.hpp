#pragma once

#include "gpe/hamiltonian.hpp"
#include "gpe/measurement.hpp"

namespace undula::gpe {

/// Measures states, with derivatives taken spectrally from psi itself.
template <class Real>
class Observer {
public:
    explicit Observer(Hamiltonian<Real>& hamiltonian);

    /// All but the vortices.
    Measurement measure(const State<Real>& psi, double t);
    double integrate(const State<Real>& psi, const Sampler<Real>& integrand, double t);
    /// Takes a derivative of that order along an axis, in place.
    void differentiate(Complex<Real>* field, int axis, int order);

private:
    void measure_density(const State<Real>& psi, double t, Measurement& result);
    /// Each adds a component's part to `found`. They give its contact energy, and its mass in the spectrum's
    /// tail.
    double measure_component(const State<Real>& psi, int component, double t, Observables& found);
    double measure_modes(const State<Real>& psi, int component, int axis, Observables& found);

    Hamiltonian<Real>* hamiltonian_;
};

}  // namespace undula::gpe
