// Gives the flows that Splitting plans their coefficients.
#pragma once

#include <functional>
#include <optional>

#include "gpe/hamiltonian.hpp"
#include "gpe/splitting.hpp"

namespace undula::gpe {

/// Passes that are ready to run, on some planes or on the whole grid.
using Launch = std::function<void(const std::optional<fft::Planes>&)>;

template <class Real>
class Flows {
public:
    explicit Flows(Hamiltonian<Real>& hamiltonian);

    Hamiltonian<Real>& hamiltonian() const { return *hamiltonian_; }

    /// Each is inactive if the pass has no such flow.
    Drift<Real> drift(const std::optional<AxisFlow>& flow, int component = 0) const;
    Kick<Real> kick(const Pass& pass) const;
    Decay<Real> decay(const Pass& pass);

    /// A drift of every component, damped or not.
    Launch drift_all(const AxisFlow& flow, const Components<Real>& from, const Components<Real>& to) const;

    template <class Program>
    Launch launch(int axis, const Program& program) const {
        return [&lines = hamiltonian_->lines(), axis, program](const auto& planes) {
            lines.run(axis, program, planes);
        };
    }

private:
    /// The one whose phase is that of exp(-i (spread kinetic k^2 + shear r k)).
    Drift<Real> drift(int axis, double spread, double shear, int component) const;

    Hamiltonian<Real>* hamiltonian_;
    Buffer<Real> absorbed_;
    double absorbed_duration_ = 0;
};

}  // namespace undula::gpe
