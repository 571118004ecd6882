#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gpe/measurement.hpp"
#include "gpe/model.hpp"

namespace undula::gpe {

/// Looks at a run's measurements for signs that they cannot be trusted.
class Watchdog {
public:
    explicit Watchdog(const Problem& problem);

    /// Begins anew for another state or model. A warning that it has given is still not repeated.
    void restart(const Problem& problem);
    bool has_looked() const { return first_.has_value(); }
    /// The warnings that this measurement calls for, and that no earlier one did.
    std::vector<std::string> inspect(const Measurement& measurement, double t);

private:
    /// Each gives a warning, or nothing.
    std::string check_kernel(const Measurement& now, double t) const;
    std::string check_spectrum(const Measurement& now, double t) const;
    std::string check_edge(const Measurement& now, double t) const;
    std::string check_cut(const Measurement& now, double t) const;
    std::string check_mass(const Measurement& now, double t) const;
    std::string check_energy(const Measurement& now, double t) const;

    const Problem* problem_ = nullptr;
    std::array<bool, 3> needs_margin_{};  ///< Axes on which the box stands for open space, not for a ring.
    bool conserves_energy_ = false;
    std::optional<Observables> first_;
    std::set<std::size_t> given_;
};

/// What the case itself calls for, before any work.
std::vector<std::string> warnings_for(const Problem& problem);

}  // namespace undula::gpe
