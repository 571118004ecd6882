#pragma once

#include "gpe/hamiltonian.hpp"
#include "gpe/measurement.hpp"

namespace undula::gpe {

/// Measures states, with derivatives taken spectrally from psi itself.
template <class Real>
class Observer {
public:
    explicit Observer(Hamiltonian<Real>& hamiltonian);

    /// `psi` is left as it is.
    Measurement measure(Complex<Real>* psi, double t);
    double mass(const Complex<Real>* psi) const;
    /// Takes a derivative of that order along an axis, in place.
    void differentiate(Complex<Real>* field, int axis, int order);

private:
    void measure_density(const Complex<Real>* psi, double t, Measurement& result);
    void measure_modes(const Complex<Real>* psi, int axis, Measurement& result);
    /// The integral of rho, times `weight` if there is one.
    double integral(const Complex<Real>* psi, const Real* weight) const;

    Hamiltonian<Real>* hamiltonian_;
};

}  // namespace undula::gpe
