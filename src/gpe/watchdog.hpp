#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "gpe/measurement.hpp"
#include "gpe/model.hpp"
#include "io/archive.hpp"

namespace undula::gpe {

/// Looks at a run's measurements for signs that they cannot be trusted.
class Watchdog {
public:
    /// Begins for another state or stage. A warning that it has given is still not repeated.
    void restart(const Stage& stage);
    /// The same for a state that has none of the earlier noise.
    void restart_clean(const Stage& stage) {
        restart(stage);
        new_noise_ = noise_density_ = 0;
    }
    /// The next state that it sees has been given this noise, which reaches every edge and wave number.
    void expect(const Noise& noise) { new_noise_ += noise.level * noise.level; }
    bool has_looked() const { return first_.has_value(); }
    /// The warnings that this measurement calls for, and that no earlier one did.
    std::vector<std::string> inspect(const Measurement& measurement, double t);
    /// It must have been restarted for the stage.
    void keep(const io::Archive& archive);

private:
    /// The density, over the peak, from which an edge counts as reached.
    double edge_threshold(const Measurement& now) const;
    /// Each gives a warning, or nothing.
    std::string check_kernel(const Measurement& now, double t) const;
    std::string check_spectrum(const Measurement& now, double t) const;
    std::string check_edge(const Measurement& now, double t) const;
    std::string check_cut(const Measurement& now, double t) const;
    std::string check_frozen(const Measurement& now, double t) const;
    std::string check_mass(const Measurement& now, double t) const;
    std::string check_energy(const Measurement& now, double t) const;

    const Stage* stage_ = nullptr;
    std::array<bool, 3> needs_margin_{};  ///< Axes on which the box stands for open space, not for a ring.
    bool conserves_energy_ = false;
    double new_noise_ = 0;
    double noise_density_ = 0;  ///< The mean, of all noise so far.
    std::optional<Observables> first_;
    std::vector<Index> given_;  ///< The checks that have warned.
};

/// What the case itself calls for, before any work.
std::vector<std::string> warnings_for(const Problem& problem);

}  // namespace undula::gpe
