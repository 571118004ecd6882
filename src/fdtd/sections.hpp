// The parts of a case that do not depend on the update rule.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/field.hpp"
#include "fdtd/boundary.hpp"
#include "fdtd/locate.hpp"
#include "fdtd/planner.hpp"
#include "fdtd/signal.hpp"
#include "io/setting.hpp"

namespace undula::fdtd {

inline constexpr Index max_receivers = 1'000'000;

/// What is left out follows from the medium.
struct Timing {
    std::optional<double> dt;
    std::optional<double> courant;
    std::optional<Index> steps;
    std::optional<double> t_end;
    std::optional<double> until_decayed;
    std::string step_label;    ///< Names `dt` or `courant` in messages.
    std::string length_label;  ///< And `steps` or `t_end`.
};

struct Source {
    Signal signal;
    bool hard = false;
    Position position{};
    FieldPointer profile;  ///< If there is one, the position does not count.
};

struct Receiver {
    Position position{};
};

Grid read_grid(const io::Setting& section);
Boundary read_boundary(const io::Setting& section, const Grid& grid);
Timing read_timing(const io::Setting& section);
Source read_source(const io::Setting& entry, const Grid& grid);
std::vector<Receiver> read_receivers(const io::Setting& entries, const Grid& grid);
Request read_schedule(const io::Setting& section);

}  // namespace undula::fdtd
