// Python's objects as the library's values, and back.
#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "core/attachment.hpp"

namespace undula::python {

namespace nb = nanobind;

/// From a dict, list, bool, int, float, str, bytes or None, or from a wrapped `Value`.
Value to_value(nb::handle object);
/// A number that is not finite becomes None, as in JSON, unless it is to be kept.
nb::object to_python(const Value& value, bool keeps_infinities = false);
/// Bytes that are not UTF-8 are replaced.
nb::str to_python(const std::string& text);

/// A view of a NumPy array, which it keeps alive. It may be used and dropped without the GIL.
Array to_array(nb::handle array);

void bind_values(nb::module_& module);

}  // namespace undula::python
