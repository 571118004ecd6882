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
/// Far from any unit in use, and such that a square is still finite.
inline constexpr double max_frequency = 1e100;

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
    FieldPointer profile;
    int component = 0;
    bool is_point = true;  ///< Otherwise it has a profile, or the rule gives it a shape.
};

struct Receiver {
    Position position{};
    int component = 0;
};

void refuse_both(const io::Setting& section, const char* one, const char* other);

/// Returns `value`, which `setting` gives, if it is from 0 to `max_frequency`.
double checked_frequency(const io::Setting& setting, double value);

Grid read_grid(const io::Setting& section);
Boundary read_boundary(const io::Setting& section, const Grid& grid);
Timing read_timing(const io::Setting& section);
/// Why a position is not in the box, or nothing if it is.
std::string obstacle_to(const Position& position, const Grid& grid);
Source read_source(const io::Setting& entry, const Grid& grid, WaveletFiles& wavelets);
std::vector<Position> read_receivers(const io::Setting& entry, const Grid& grid);
Request read_schedule(const io::Setting& section, const Grid& grid);

}  // namespace undula::fdtd
