#pragma once

#include "core/field.hpp"
#include "io/setting.hpp"

namespace undula::io {

struct FieldKind {
    bool complex = false;
    bool moving = false;  ///< Whether a formula or a function may use t.
};

/// A number, a formula, an attachment, `{ file = "a.npy" }` or `{ file = "result.h5", dataset = "psi" }`.
/// A file is opened and its shape is checked; its values are read later, box by box.
FieldPointer read_field(const Setting& setting, const Grid& grid, FieldKind kind);

/// An array in memory, which must have the grid's shape.
FieldPointer array_field(const Array& array, const Grid& grid, const std::string& label, FieldKind kind);

}  // namespace undula::io
