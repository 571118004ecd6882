// The middle of a step in Li's scheme, where the potential and rotation terms act together.
//
// On Lz it is Heun's method, which amplifies a mode by 1 + z^4/4 a step, z = dt rotation Lz. It is here
// to reproduce published runs.
#pragma once

#include "gpe/hamiltonian.hpp"

namespace undula::gpe {

template <class Real>
class PredictorCorrector {
public:
    explicit PredictorCorrector(Hamiltonian<Real>& hamiltonian);

    void advance(Complex<Real>* psi, double start, double end, double dt);

private:
    /// rotation Lz `state`, or null without rotation.
    const Complex<Real>* rotation_term(const Complex<Real>* state, double t);

    Hamiltonian<Real>* hamiltonian_;
    Buffer<Complex<Real>> predicted_;
    Buffer<Complex<Real>> rotated_;
};

}  // namespace undula::gpe
