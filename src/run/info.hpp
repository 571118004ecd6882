#pragma once

#include "undula/value.hpp"

namespace undula {

/// The version, the devices, the vector instructions and the libraries in use.
Value describe_installation();

}  // namespace undula
