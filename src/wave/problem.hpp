// A wave case, checked, in the user's own terms.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fdtd/sections.hpp"
#include "io/keys.hpp"
#include "undula/case.hpp"

namespace undula::wave {

struct Output {
    std::vector<double> frequencies;
    std::optional<double> traces_every;
    std::optional<double> fields_every;
    bool has_frames = true;
};

struct Problem {
    Grid grid;
    int order = 2;
    FieldPointer speed;
    FieldPointer initial;  ///< Null for a field at rest.
    fdtd::Boundary boundary;
    fdtd::Timing timing;
    std::vector<fdtd::Source> sources;
    std::vector<fdtd::Receiver> receivers;
    fdtd::Request schedule;
    Output output;
};

std::span<const io::Key> keys();

/// Throws InputError. What depends on the values of the fields is left to `discretise`.
Problem read_case(const Case& description);

}  // namespace undula::wave
