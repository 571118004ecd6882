// What is to be said about a search for a ground state.
#pragma once

#include <string>
#include <vector>

#include "gpe/measurement.hpp"
#include "gpe/model.hpp"

namespace undula::gpe {

struct Judgement {
    GroundState state;    ///< In the case's units.
    std::string failure;  ///< Empty if the state is a ground state, or the search was stopped.
    std::vector<std::string> warnings;
};

Judgement judge(const Relaxation& relaxation, const Stage& stage, const Units& units);

}  // namespace undula::gpe
