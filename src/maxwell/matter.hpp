// All that fills the grid, and what a look at the whole of it shows.
#pragma once

#include <vector>

#include "maxwell/property.hpp"

namespace undula::maxwell {

struct Matter {
    Property epsilon;
    Property mu;
    Property conductivity;
    std::vector<Property> plasma_frequencies;

    fdtd::Extremes epsilons;
    fdtd::Extremes mus;
    fdtd::Extremes conductivities;
    std::vector<double> largest_plasma_frequencies;
    /// Outside which each is 0. They may take in a node that repeats the first.
    std::vector<Box> pole_boxes;
    double longest_step = 0;  ///< That is stable.
    bool is_limited_by_poles = false;
};

/// Throws InputError at a value that no medium has. Unless `thorough`, it looks at only some parts of the
/// grid. It keeps no samples: the coefficients need the step that it finds, and must wait for their memory.
Matter survey_matter(const Problem& problem, bool thorough, int threads, const Team& team);

}  // namespace undula::maxwell
