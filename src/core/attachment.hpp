// What a case can hold that TOML cannot: an array or a function of the program that makes it.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "core/array.hpp"
#include "undula/value.hpp"

namespace undula {

struct Attachment {
    /// Where a function is wanted: on the grid that the coordinates span, or else at their rows.
    struct Places {
        std::vector<std::span<const double>> coordinates;
        bool span_a_grid = false;
        double t = 0;
    };

    std::optional<Array> array;
    /// Or this, which gives a value for each place. It throws InputError if it cannot.
    std::function<Array(const Places&)> function;
    bool moves = false;  ///< Whether the function uses t.

    /// Null if the value is of another kind.
    static const Attachment* in(const Value& value);
    Value as_value() &&;

    /// Such as "an array of shape (64, 64)".
    std::string description() const;
    /// Whether it can stand for a list of numbers, or of such lists.
    bool is_list() const { return array && !array->is_complex(); }
    Value::List to_list() const;
};

}  // namespace undula
