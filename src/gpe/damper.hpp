// The middle of a damped step: the flow of (1 - i damping)(P - mu), where P holds the potential terms.
//
// It changes the density, so P is taken at a predicted midpoint. Each part of the step is followed by the
// factor that restores the mass, which is mu's whole effect: exp((damping + i) times the integral of mu).
#pragma once

#include <vector>

#include "gpe/flows.hpp"
#include "gpe/state.hpp"

namespace undula::gpe {

template <class Real>
class Damper {
public:
    explicit Damper(Flows<Real>& flows);

    /// Notes the masses to be kept.
    void begin(const State<Real>& psi) { masses_ = kept_masses(hamiltonian_->model(), psi.masses()); }
    void advance(State<Real>& psi, const Pass& pass);
    void restore_masses(State<Real>& psi) const { restore_masses(psi, psi.masses()); }
    void keep(const io::Archive& archive) {
        archive("masses", masses_);
        const Model& model = hamiltonian_->model();
        masses_.resize(kept_masses(model, std::vector<double>(model.count())).size());  // none before `begin`
    }

private:
    void restore_masses(State<Real>& psi, const std::vector<double>& found) const;
    void decay(State<Real>& psi, const Pass& pass, bool is_leading);
    void mix(State<Real>& psi, const PotentialFlow& kick) const;
    /// `to` = `from` times the flow of the potential terms of `frozen`.
    void flow(const State<Real>& from, const State<Real>& frozen, State<Real>& to, double t,
              std::complex<double> duration);

    Flows<Real>* flows_;
    Hamiltonian<Real>* hamiltonian_;
    State<Real> midpoint_;
    std::vector<double> masses_;
};

}  // namespace undula::gpe
