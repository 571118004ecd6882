#pragma once

#include "core/field.hpp"
#include "io/setting.hpp"

namespace undula::io {

struct FieldKind {
    bool complex = false;
    bool moving = false;            ///< Whether a formula or a function may use t.
    const char* complex_cure = "";  ///< Ends the refusal of complex values.
};

/// A number, a formula, an attachment, `{ file = "a.npy" }` or `{ file = "result.h5", dataset = "psi" }`.
/// A file is opened and its shape is checked; its values are read later, box by box.
FieldPointer read_field(const Setting& setting, const Grid& grid, FieldKind kind);

/// The same for a complex state, as a field for each component. An array may have the components as its first
/// axis. A result of ours comes on the grid that it has, which may be another.
std::vector<FieldPointer> read_state(const Setting& setting, const Grid& grid);

/// A state in memory.
std::vector<FieldPointer> array_state(const Array& array, const Grid& grid, const std::string& label);

}  // namespace undula::io
