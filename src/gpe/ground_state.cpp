#include "gpe/ground_state.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/host.hpp"
#include "device/trace.hpp"
#include "gpe/images.hpp"
#include "gpe/minimiser.hpp"
#include "gpe/observer.hpp"
#include "gpe/starts.hpp"
#include "undula/error.hpp"

namespace undula::gpe {
namespace {

/// With more of its mass than this in the top third of the wave numbers, a state is not resolved.
constexpr double unresolved_tail = 1e-3;

/// About half as many points on each long axis, if the grid is large enough to repay setting up another.
std::optional<Grid> coarser(const Grid& grid, const Device& device) {
    if (grid.size() < (device.gpu() ? 1 << 22 : 1 << 16)) return {};
    Grid result = grid;
    for (Axis& axis : result.axes) {
        if (axis.points < 48) continue;
        axis.points = ceil_div<Index>(axis.points, 2);
        while (axis.points < fft::max_fused_length && !fft::is_fused_length(axis.points)) ++axis.points;
    }
    return result == grid ? std::nullopt : std::optional(result);
}

/// The residual that rounding errors in psi leave at the highest wave numbers.
double round_off(const Grid& grid, const Model& model) {
    return 10 * std::numeric_limits<double>::epsilon() * highest_kinetic_energy(grid, model);
}

/// An attractive cloud that nothing holds up shrinks until the grid does. In one dimension, or with the LHY
/// term, something always does, and only a state that sits on a few points has been caught by the grid.
bool has_collapsed(const Measurement& found, int rank) {
    const EnergyParts& parts = found.observables.parts;
    const bool is_held_up = rank == 1 || parts.lhy > 0;
    const bool attracts = parts.contact + parts.dipolar + parts.nonlocal + std::min(parts.lhy, 0.0) < 0;
    return std::max(attracts ? std::ranges::max(found.tail) : 0, found.attracted_tail) >
           (is_held_up ? 0.02 : unresolved_tail);
}

class Seeker {
public:
    Seeker(double t, double tolerance, const Search& search, const Listener& listener)
        : time_(t),
          tolerance_(tolerance),
          may_fall_short_(search.is_default),
          max_iterations_(search.max_iterations),
          listener_(&listener) {}

    bool was_stopped() const { return stopped_; }

    /// `later` starts are still to come.
    Descent descend(Hamiltonian<double>& hamiltonian, State<double>& psi, int later) {
        first_iteration_ = iterations_;
        first_residual_ = 0;
        later_ = later;
        Minimiser::prepare(hamiltonian);  // while the coarser grids are at work
        improve_on_coarser_grid(hamiltonian, psi);
        Descent descent = Minimiser(hamiltonian, psi, time_).descend(tolerance_, max_iterations_, monitor());
        descent.iterations = std::max<Index>(iterations_ - first_iteration_, 1);
        descent.found = Observer(hamiltonian).measure(psi, time_);
        descent.found.observables.vortices = vortices_of(psi);
        const bool is_close = descent.verdict == Verdict::adrift ||
                              (descent.verdict == Verdict::stalled && descent.residual <= 100 * tolerance_);
        if (is_close && may_fall_short_) descent.verdict = Verdict::converged;
        if (!stopped_ && has_collapsed(descent.found, psi.grid().rank)) descent.verdict = Verdict::collapsed;
        return descent;
    }

private:
    /// Leaves `psi` as it is if that grid cannot hold the state, or `psi` is nearly stationary already.
    void improve_on_coarser_grid(Hamiltonian<double>& fine, State<double>& psi) {
        const std::optional<Grid> grid = coarser(psi.grid(), psi.device());
        const std::optional<Model> model = grid ? fine.model().on(*grid) : std::nullopt;
        if (!model) return;
        const Trace trace("coarse grid");
        std::optional<Hamiltonian<double>> coarse;
        try {
            coarse.emplace(psi.device(), *grid, *model, time_);
        } catch (const InputError&) {  // a formula has a pole on one of the new nodes
            return;
        }
        Hamiltonian<double>& hamiltonian = *coarse;
        Observer observer(hamiltonian);
        const std::vector<double> masses = kept_masses(*model, psi.masses());
        State<double> rough = hamiltonian.new_state();
        rough.assign(psi);
        rough.normalise(masses);
        Minimiser minimiser(hamiltonian, rough, time_);
        const double first = minimiser.descend(HUGE_VAL, 0, monitor()).residual;
        if (!(first > 0.03 * minimiser.energy_scale())) return;
        improve_on_coarser_grid(hamiltonian, rough);

        // It is no use going far below the error that interpolation will bring.
        for (double wanted = 0.03 * minimiser.energy_scale();;) {
            const Descent descent =
                minimiser.descend(std::max(wanted, tolerance_), max_iterations_, monitor());
            const double tail = std::ranges::max(observer.measure(rough, time_).tail);
            if (!(tail < unresolved_tail)) return;
            const double useful = std::max(0.01 * std::sqrt(tail) * minimiser.energy_scale(), tolerance_);
            if (descent.verdict != Verdict::converged || descent.residual <= 2 * useful) break;
            wanted = std::max(useful, 1e-3 * descent.residual);
        }
        psi.assign(rough);
        psi.normalise(masses);
    }

    Minimiser::Monitor monitor() {
        return [this](double residual) {
            ++iterations_;
            if (first_residual_ == 0) first_residual_ = residual;
            if (stopped_ || since_report_.seconds() < 0.2) return !stopped_;
            since_report_ = {};
            // The residual falls by about the same factor in each iteration.
            const double share =
                std::log(first_residual_ / residual) / std::log(first_residual_ / tolerance_);
            const double each =
                static_cast<double>(iterations_ - first_iteration_) / std::clamp(share, 0.02, 0.99);
            stopped_ = !listener_->on_progress(
                {.done = iterations_,
                 .total = first_iteration_ + 1 + static_cast<Index>(each * (later_ + 1)),
                 .seconds = wall_.seconds(),
                 .unit = "iteration"});
            return !stopped_;
        };
    }

    double time_;
    double tolerance_;
    bool may_fall_short_;  ///< With a warning, if the residual can fall no further.
    Index max_iterations_;
    const Listener* listener_;
    Index iterations_ = 0;
    Index first_iteration_ = 0;  ///< Of this start.
    double first_residual_ = 0;
    int later_ = 0;
    bool stopped_ = false;
    Stopwatch wall_;
    Stopwatch since_report_;
};

/// Equal components are a saddle of the energy if they do not mix, and so is the upper branch of a coupling.
void leave_saddle(State<double>& psi, const Model& model, const Search& search) {
    if (search.shakes) {
        const std::vector<double> masses = psi.masses();
        psi.add({.level = 1e-3, .seed = search.seed});
        psi.normalise(masses);
    }
    for (int j = 1; model.coupling && j < psi.count(); ++j) psi.scale(j, std::polar(1.0, 1e-3 * j * j));
}

/// By more than the two could differ if they were the same state.
bool is_better(const Descent& a, const Descent& b) {
    if (a.verdict != Verdict::converged || b.verdict != Verdict::converged)
        return a.verdict == Verdict::converged;
    const double energy = b.found.observables.energy;
    return a.found.observables.energy < energy - 1e-11 * std::abs(energy);
}

}  // namespace

Relaxation relax(Hamiltonian<double>& hamiltonian, State<double>& psi, double t, const Search& search,
                 const Listener& listener) {
    const Trace trace("ground state");
    const Model& model = hamiltonian.model();
    Relaxation result{
        .starts = {},
        .tolerance = std::max(search.tolerance, search.is_default ? round_off(psi.grid(), model) : 0)};
    Seeker seeker(t, result.tolerance, search, listener);
    std::optional<Starts> starts;
    if (search.starts > 1)
        starts.emplace(psi.grid(), model, t, search.seed, Observer(hamiltonian).measure(psi, t).observables);
    leave_saddle(psi, model, search);
    result.starts.push_back(seeker.descend(hamiltonian, psi, search.starts - 1));

    State<double> other(psi.device(), psi.grid(), search.starts > 1 ? psi.count() : 0);
    for (int start = 1; start < search.starts && !seeker.was_stopped(); ++start) {
        if (result.best().verdict == Verdict::converged) starts->follow(result.best().found.observables);
        other.prepare(starts->next());
        result.starts.push_back(seeker.descend(hamiltonian, other, search.starts - 1 - start));
        if (!is_better(result.starts.back(), result.best())) continue;
        result.chosen = start;
        psi.assign(other);
    }
    psi.device().synchronize();
    result.was_stopped = seeker.was_stopped();
    return result;
}

}  // namespace undula::gpe
