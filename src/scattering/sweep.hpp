#pragma once

#include <map>
#include <optional>
#include <string>

#include "scattering/curves.hpp"
#include "scattering/method.hpp"
#include "scattering/observables.hpp"
#include "scattering/problem.hpp"
#include "undula/run.hpp"

namespace undula::scattering {

/// The channels that a case names, and then the others that its observables need.
std::vector<Channel> solved_channels(const Problem& problem);

/// Phases and observables at a problem's energies, a batch at a time.
class Sweep {
public:
    /// The method is for the `solved_channels`. It and the problem must outlive the sweep.
    Sweep(const Problem& problem, const Method& method, const Device& device, bool may_interpolate);

    bool is_interpolated() const { return curves_.has_value(); }
    Index done() const { return done_; }
    Index phases_per_energy() const { return std::ssize(rows_); }
    /// The largest phase so far of the last J in the observables.
    double last_phase() const { return last_phase_; }

    /// Throws RunError if a phase is not finite.
    void advance();
    /// `phases`, `cross_sections` and `angular`, as far as they are wanted and done. It needs the problem's
    /// energies for their first column.
    std::map<std::string, Table> tables(std::vector<double> energies) &&;

private:
    std::vector<double> solve(std::span<const double> energies) const;
    void interpolate(std::span<const double> energies);
    /// Solves the energies of this batch at which there is no phase yet.
    void fill_gaps(std::span<const double> energies);
    void observe(Index place);

    const Problem* problem_;
    const Method* method_;
    int threads_;
    std::vector<Channel> channels_;
    std::optional<Curves> curves_;
    Buffer<double> staged_;
    Index batch_ = 0;
    Index done_ = 0;
    std::vector<std::vector<Shares>> shares_;  ///< Forward, and then at each angle.

    Table phases_;
    std::vector<double> unlisted_;  ///< This batch's phases that only the observables need.
    std::vector<double*> rows_;     ///< Where each phase of this batch begins.
    std::vector<double> total_;
    std::vector<double> differential_;
    std::vector<double> analysing_;
    double last_phase_ = 0;
};

}  // namespace undula::scattering
