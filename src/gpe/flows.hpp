// Gives the flows that Splitting plans their coefficients.
#pragma once

#include <functional>
#include <map>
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

    /// Where a step's passes along an axis run.
    Side side_of(int axis) const {
        const bool is_turned = axis == 0 || (axis == 1 && hamiltonian_->slabs().cut() == 2);
        return is_turned && hamiltonian_->slabs().is_shared() ? Side::turned : Side::home;
    }
    fft::LineGrid<Real>& lines(int axis) const { return hamiltonian_->lines(side_of(axis)); }
    LineView<const Real> potential(int axis, double t, int component = 0) const {
        return lines(axis).view(axis, hamiltonian_->potential(t, component, side_of(axis)));
    }

    /// Each is inactive if the pass has no such flow.
    Drift<Real> drift(const std::optional<AxisFlow>& flow, int component = 0) const;
    Kick<Real> kick(const Pass& pass) const;
    Decay<Real> decay(const Pass& pass) { return decay(pass, side_of(pass.axis)); }
    Decay<Real> decay(const Pass& pass, Side side);

    /// A drift of every component, damped or not.
    Launch drift_all(const AxisFlow& flow, const Components<Real>& from, const Components<Real>& to) const;

    template <class Program>
    Launch launch(int axis, const Program& program) const {
        return [&grid = lines(axis), axis, program](const auto& planes) { grid.run(axis, program, planes); };
    }

private:
    struct Absorbed {
        Buffer<Real> share;  ///< 1 - exp(-W duration/2).
        double duration = 0;
    };

    /// The one whose phase is that of exp(-i (spread kinetic k^2 + shear r k)).
    Drift<Real> drift(int axis, double spread, double shear, int component) const;

    Hamiltonian<Real>* hamiltonian_;
    std::map<Side, Absorbed> absorbed_;
};

}  // namespace undula::gpe
