// Conjugate gradients for the energy at fixed masses, after Antoine, Levitt and Tang (2017).
//
// The preconditioner is S (alpha + kinetic terms)^-1 S, where 1/S^2 is alpha plus the local stiffness, and
// alpha is twice a particle's kinetic and interaction energy, which took the fewest iterations overall. The
// step is Newton's, from the exact second derivative along the direction d, so it needs no energy differences
// and works down to round-off. H psi is then updated from H d, and an iteration costs one convolution.
//
// A state that breaks a symmetry of the model, as a lattice or a droplet does, is held in place only by the
// grid. Straight steps would crawl along that curved valley, so the state is moved along it exactly.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "gpe/hamiltonian.hpp"
#include "gpe/measurement.hpp"
#include "gpe/state.hpp"
#include "gpe/symmetry.hpp"

namespace undula::gpe {

struct Operator;

class Minimiser {
public:
    /// Told the residual at first and after each step, and whether the minimiser could be saved now. It says
    /// whether to go on.
    using Monitor = std::function<bool(double residual, bool is_at_rest)>;

    /// Starts compiling its kernels.
    static void prepare(Hamiltonian<double>& hamiltonian);

    /// Works on `psi` in place, under the model at time `t`. Each of its steps adds 1 to `iterations`.
    Minimiser(Hamiltonian<double>& hamiltonian, State<double>& psi, double t, Index& iterations);

    /// The residual that it gives is worked out afresh from the state. The steps of slides do not count
    /// towards `max_iterations`.
    Descent descend(double tolerance, Index max_iterations, const Monitor& monitor);
    /// A typical energy per particle in the state, as last seen.
    double energy_scale() const { return scale_; }
    /// At rest within `descend`. After loading, the next `descend` goes on from there.
    void keep(const io::Archive& archive);

private:
    /// Of a component, or with coupling of all together.
    struct Group {
        double mass = 0;
        double mu = 0;
        double along_psi = 0;
        double direction_mass = 0;
    };

    struct Valley {
        Symmetry symmetry;
        double stiffness = 0;  ///< The slope of `pull` along it, once that is known.
        bool is_open = false;  ///< Whether a slide has failed.
    };

    /// Of one call of `descend`.
    struct Course {
        Index iteration = 0;
        double edge_pull = 0;
        /// The lowest that the residual and the energy have been, and when either last fell.
        double residual = HUGE_VAL;
        double energy = HUGE_VAL;
        Index last_gain = 0;
    };

    /// Whether neither the residual nor the energy has fallen for long.
    bool has_stalled();
    void step();

    /// Gives the strongest pull that no slide could end.
    double slide_all(double tolerance, const Monitor& monitor);
    /// The part of the residual that lies along the symmetry.
    double pull(const Symmetry& symmetry);
    /// Moves the state to where that is below `goal`. Each trial takes a few steps, which it reports.
    /// Returns false, with the state back where it was, if a shift finds no such place nearby: then it is the
    /// box edge that pulls, and it would draw the cloud all the way.
    bool slide(Valley& valley, double goal, const Monitor& monitor);

    /// Drops what recurrences have built up, and gives the residual.
    double begin_afresh();
    void refresh_long_range();
    void take_expectations();
    double take_residual();
    /// The energy's slope along the new direction, halved.
    double choose_direction();
    void precondition(int component);
    void advance(double slope);

    /// Of the energy.
    double round_off() const { return 1e-13 * (std::abs(energy_) + scale_ * mass_); }
    double uncertainty() const { return round_off() + 4 * staleness_ * scale_ * mass_; }

    Operator operator_on(int component, const State<double>& field, const State<double>& linear);
    int group_of(int component) const { return groups_.size() == 1 ? 0 : component; }
    Group& group(int component) { return groups_[group_of(component)]; }

    template <class Body>
    auto integrate(const Body& body) const {
        auto totals = psi_->reduce(body);
        for (double& total : totals.values) total *= psi_->grid().cell_volume();
        return totals;
    }

    Hamiltonian<double>* hamiltonian_;
    State<double>* psi_;
    double time_;
    Index* iterations_;
    std::vector<double> masses_;  ///< To be kept, by group.
    double mass_;
    State<double> linear_;  ///< The kinetic and rotation terms times psi.
    State<double> direction_;
    State<double> work_;  ///< The residual, and then those terms times the direction.
    State<double> z_;     ///< The preconditioned residual.
    Buffer<double> weights_;
    Buffer<double> long_range_;

    Course course_;
    bool is_loaded_ = false;
    std::vector<Valley> valleys_;
    std::vector<Group> groups_;
    std::vector<double> shifts_;  ///< Alpha, by component.
    double energy_ = 0;
    double residual_ = 0;
    double scale_ = 0;
    double largest_angle_ = 0;
    double angle_ = 0;  ///< Of the last step.
    /// The sum of the angles' squares since Phi was exact, which is its relative error.
    double staleness_ = 0;

    bool has_direction_ = false;
    double residual_on_z_ = 0;
    double residual_on_old_z_ = 0;
    double residual_on_direction_ = 0;
};

}  // namespace undula::gpe
