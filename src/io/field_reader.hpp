#pragma once

#include "core/field.hpp"
#include "io/setting.hpp"

namespace undula::io {

struct FieldKind {
    bool complex = false;
    bool moving = false;  ///< Whether a formula may use t.
};

/// A number, a formula, `{ file = "a.npy" }` or `{ file = "result.h5", dataset = "psi" }`.
/// A file is opened and its shape is checked; its values are read later, box by box.
FieldPointer read_field(const Setting& setting, const Grid& grid, FieldKind kind);

}  // namespace undula::io
