// What a run checks once its case is read, and before it takes a step.
#pragma once

#include <vector>

#include "device/device.hpp"
#include "gpe/model.hpp"
#include "io/archive.hpp"
#include "undula/resources.hpp"

namespace undula::gpe {

/// Throws InputError if a later stage has a field that is not finite. The stage itself would find that too
/// late.
void check_later_fields(const Problem& problem, Precision precision, const Device& device);

/// Of the stages as far as that one. A checkpoint keeps them for `check_ends`.
std::vector<double> ends_up_to(const Problem& problem, std::size_t stage);

/// Throws InputError unless the case ends its stages as the `saved` evolution did. The end of the stage that
/// it is in may move, but not to before it.
void check_ends(const Problem& problem, const io::Archive& saved);

}  // namespace undula::gpe
