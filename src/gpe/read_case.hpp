#pragma once

#include "gpe/keys.hpp"
#include "gpe/model.hpp"
#include "undula/case.hpp"

namespace undula::gpe {

struct Reading {
    bool is_open_ended = false;  ///< Whether the last stage may lack `t_end`.
    int components = 0;  ///< If given, there is a state of so many already, and `[initial]` is not read.
};

/// Throws InputError at the first fault. Fields are opened, but their values are not read yet.
Problem read_case(const Case& description, const Reading& reading = {});

}  // namespace undula::gpe
