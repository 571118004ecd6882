// What the cases of all update rules have in common, checked, in the user's own terms.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "fdtd/component.hpp"
#include "fdtd/sections.hpp"
#include "io/keys.hpp"

namespace undula::fdtd {

struct Output {
    std::vector<double> frequencies;
    std::optional<double> traces_every;
    std::optional<double> fields_every;
    std::vector<int> fields;  ///< The components that frames hold.
};

struct Problem {
    std::span<const Component> components;
    Grid grid;
    Boundary boundary;
    Timing timing;
    std::vector<Source> sources;
    std::vector<Receiver> receivers;
    Request schedule;
    Output output;
};

/// A solver's table of keys: its own, section by section among the common ones, which they may replace.
std::vector<io::Key> with_common_keys(std::span<const io::Key> own);

/// The place among `components` of the one that a setting names.
int read_component(const io::Setting& setting, std::span<const Component> components);

/// Reads all but the sources, on the grid that the problem has. A receiver takes the `usual` component unless
/// it names another.
void read_common(const io::Setting& root, Problem& problem, int usual = 0);

/// Reads the sources. `complete` is given the entry of the one that has just been added, for the solver's own
/// keys.
void read_sources(const io::Setting& root, Problem& problem, int max_profiles,
                  const std::function<void(const io::Setting&)>& complete);

}  // namespace undula::fdtd
