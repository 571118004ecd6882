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

    /// The warnings that this measurement calls for, and that no earlier one did.
    std::vector<std::string> inspect(const Measurement& measurement, double t);

private:
    const Problem* problem_;
    std::array<bool, 3> needs_margin_{};  ///< Axes on which the box stands for open space, not for a ring.
    std::optional<Observables> first_;
    std::set<std::string> given_;
};

}  // namespace undula::gpe
