// Python's objects as the library's values, and back.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <string>

#include "core/attachment.hpp"
#include "undula/error.hpp"

namespace undula::python {

namespace nb = nanobind;

/// Carries what a case's function raised through the library, which takes it for a failure of its own.
class Raised : public RunError {
public:
    explicit Raised(const nb::python_error& error);

    /// Makes it Python's current exception.
    void restore() const;

private:
    std::shared_ptr<PyObject> exception_;
};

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
