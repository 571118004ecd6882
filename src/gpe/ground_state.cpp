#include "gpe/ground_state.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/host.hpp"
#include "device/trace.hpp"
#include "gpe/keep.hpp"
#include "gpe/minimiser.hpp"
#include "gpe/observer.hpp"
#include "gpe/starts.hpp"
#include "gpe/vortices.hpp"
#include "undula/error.hpp"

namespace undula::gpe {
namespace {

/// With more of its mass than this in the top third of the wave numbers, a state is not resolved.
constexpr double unresolved_tail = 1e-3;

/// About half as many points on each long axis, if the ranks can share that.
std::optional<Grid> coarser(const Grid& grid, const Model& model, const Team& team) {
    Grid result = grid;
    for (Axis& axis : result.axes) {
        if (axis.points < 48) continue;
        axis.points = ceil_div<Index>(axis.points, 2);
        while (axis.points < fft::max_fused_length && !fft::is_fused_length(axis.points)) ++axis.points;
    }
    return result == grid || most_ranks(result, turned_cut(result, model)) < team.size()
               ? std::nullopt
               : std::optional(result);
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

/// To go on from a bookmark it retraces its way, without the descents, to the start and the grid that it was
/// at.
class Seeker {
public:
    Seeker(Hamiltonian<double>& hamiltonian, State<double>& psi, double t, const Search& search,
           const io::Bookmark& bookmark)
        : hamiltonian_(&hamiltonian),
          best_(&psi),
          time_(t),
          search_(search),
          report_(bookmark.report),
          earlier_(bookmark.earlier),
          result_{.starts = {},
                  .tolerance = std::max(search.tolerance,
                                        search.is_default ? round_off(psi.grid(), hamiltonian.model()) : 0)} {
    }

    Relaxation run() {
        State<double>& psi = *best_;
        const Model& model = hamiltonian_->model();
        std::optional<Starts> starts;
        if (search_.starts > 1)
            starts.emplace(psi.grid(), model, time_, search_.seed,
                           Observer(*hamiltonian_).measure(psi, time_).observables);
        leave_saddle(psi, model, search_);
        std::vector<Descent> done;
        if (earlier_) keep_starts(*earlier_, done);

        State<double> other(psi.device(), psi.grid(), search_.starts > 1 ? psi.count() : 0);
        for (std::size_t start = 0; std::cmp_less(start, search_.starts) && !result_.was_stopped; ++start) {
            const bool is_done = start < done.size();
            if (start > 0) {
                if (result_.best().verdict == Verdict::converged)
                    starts->follow(result_.best().found.observables);
                if (const Initial guess = starts->next(); !is_done) other.prepare(guess);
            }
            result_.starts.push_back(is_done ? done[start] : descend(start == 0 ? psi : other));
            if (start == 0 || !is_better(result_.starts.back(), result_.best())) continue;
            result_.chosen = start;
            if (!is_done) psi.assign(other);
        }
        psi.device().synchronize();
        return result_;
    }

private:
    /// The grid, counted from the finest, and the residual that is sought on it.
    struct Leg {
        int level = 0;
        double tolerance = 0;
    };

    Descent descend(State<double>& psi) {
        first_iteration_ = iterations_;
        first_residual_ = 0;
        Minimiser::prepare(*hamiltonian_);  // while the coarser grids are at work
        improve_on_coarser_grid(hamiltonian_->model(), psi, 1);
        Descent descent = [&] {
            Minimiser minimiser(*hamiltonian_, psi, time_, iterations_);
            return take(minimiser, {.level = 0, .tolerance = result_.tolerance});
        }();
        // A start that is stationary already has taken one look.
        descent.iterations = std::max<Index>(iterations_ - first_iteration_, 1);
        descent.found = Observer(*hamiltonian_).measure(psi, time_);
        descent.found.observables.vortices =
            VortexFinder<double>(psi.device(), psi.grid(), psi.count()).find(psi);

        const bool is_close =
            descent.verdict == Verdict::adrift ||
            (descent.verdict == Verdict::stalled && descent.residual <= 100 * result_.tolerance);
        if (is_close && search_.is_default) descent.verdict = Verdict::converged;  // with a warning
        if (!result_.was_stopped && has_collapsed(descent.found, psi.grid().rank))
            descent.verdict = Verdict::collapsed;
        return descent;
    }

    /// Leaves `psi` as it is if its grid is too small to repay setting up another, the other cannot hold the
    /// state, or `psi` is nearly stationary already.
    void improve_on_coarser_grid(const Model& fine, State<double>& psi, int level) {
        const Device& device = psi.device();
        if (earlier_ ? earlier_->get<int>("level") < level
                     : psi.grid().size() < (device.gpu() ? 1 << 22 : 1 << 16))
            return;
        const Trace trace("coarse grid");
        const std::optional<Grid> grid = coarser(psi.grid(), fine, device.team());
        const std::optional<Model> model = grid ? fine.on(*grid) : std::nullopt;
        std::optional<Hamiltonian<double>> coarse;
        try {
            if (model) device.team().together([&] { coarse.emplace(device, *grid, *model, time_); });
        } catch (const InputError&) {  // a formula has a pole on one of the new nodes
            coarse.reset();
        }
        if (!coarse) return earlier_.reset();  // fewer ranks may have had such a grid
        const std::vector<double> masses = kept_masses(*model, psi.masses());
        State<double> rough = coarse->new_state();
        rough.assign(psi);
        rough.normalise(masses);

        Minimiser minimiser(*coarse, rough, time_, iterations_);
        const double first =
            minimiser.descend(HUGE_VAL, 0, [&](double residual, bool) { return note(residual); }).residual;
        if (!earlier_ && !(first > 0.03 * minimiser.energy_scale())) return;
        improve_on_coarser_grid(*model, rough, level + 1);

        // It is no use going far below the error that interpolation will bring.
        Observer observer(*coarse);
        for (double wanted = 0.03 * minimiser.energy_scale();;) {
            const Descent descent = take(minimiser, {level, std::max(wanted, result_.tolerance)});
            const double tail = std::ranges::max(observer.measure(rough, time_).tail);
            if (!(tail < unresolved_tail)) return;
            const double useful =
                std::max(0.01 * std::sqrt(tail) * minimiser.energy_scale(), result_.tolerance);
            if (descent.verdict != Verdict::converged || descent.residual <= 2 * useful) break;
            wanted = std::max(useful, 1e-3 * descent.residual);
        }
        psi.assign(rough);
        psi.normalise(masses);
    }

    Descent take(Minimiser& minimiser, Leg leg) {
        if (earlier_) {
            keep_leg(*std::exchange(earlier_, std::nullopt), leg, minimiser);
            since_report_ = {};
        }
        return minimiser.descend(
            leg.tolerance, search_.max_iterations, [&](double residual, bool is_at_rest) {
                if (!note(residual) || !is_at_rest ||
                    !best_->device().team().any(since_report_.seconds() >= 0.2))
                    return !result_.was_stopped;
                result_.was_stopped = !report_(progress(residual), [&](const io::Archive& archive) {
                    keep_starts(archive, result_.starts);
                    keep_leg(archive, leg, minimiser);
                });
                since_report_ = {};
                return !result_.was_stopped;
            });
    }

    /// Says whether to go on.
    bool note(double residual) {
        if (first_residual_ == 0) first_residual_ = residual;
        return !result_.was_stopped;
    }

    /// The residual falls by about the same factor in each iteration.
    Progress progress(double residual) const {
        const double share =
            std::log(first_residual_ / residual) / std::log(first_residual_ / result_.tolerance);
        const double each = static_cast<double>(iterations_ - first_iteration_) /
                            (share > 0.02 ? std::min(share, 0.99) : 0.02);  // it may be NaN
        const auto left = static_cast<double>(search_.starts - std::ssize(result_.starts));
        return {.done = iterations_,
                .total = first_iteration_ + 1 + static_cast<Index>(each * left),
                .seconds = wall_.seconds(),
                .unit = "iteration"};
    }

    void keep_starts(const io::Archive& archive, std::vector<Descent>& done) {
        archive("starts", done);
        for (const Descent& start : done) {
            const Observables& found = start.found.observables;
            archive.require("starts", std::ssize(found.center) == best_->grid().rank &&
                                          std::ssize(found.masses) == best_->count());
        }
        if (!done.empty()) archive("best", *best_);
    }

    void keep_leg(const io::Archive& archive, Leg& leg, Minimiser& minimiser) {
        archive("level", leg.level);
        archive("tolerance", leg.tolerance);
        archive.count("iterations", iterations_);
        archive.count("first_iteration", first_iteration_);
        archive("first_residual", first_residual_);
        archive("seconds", wall_);
        archive("minimiser", minimiser);
    }

    Hamiltonian<double>* hamiltonian_;
    State<double>* best_;
    double time_;
    Search search_;
    decltype(io::Bookmark::report) report_;
    std::optional<io::Archive> earlier_;  ///< Until the search is back where it was saved.
    Relaxation result_;
    Index iterations_ = 0;
    Index first_iteration_ = 0;  ///< Of this start.
    double first_residual_ = 0;
    Stopwatch wall_;
    Stopwatch since_report_;
};

}  // namespace

Relaxation relax(Hamiltonian<double>& hamiltonian, State<double>& psi, double t, const Search& search,
                 const io::Bookmark& bookmark) {
    const Trace trace("ground state");
    return Seeker(hamiltonian, psi, t, search, bookmark).run();
}

}  // namespace undula::gpe
