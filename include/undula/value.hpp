#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "undula/error.hpp"
#include "undula/export.hpp"

namespace undula {

struct Attachment;

/// A tree of plain values: what a case is read into, and what a summary is made of.
///
/// A path is a dotted list of keys and list positions, such as "final.center.0".
class UNDULA_API Value {
public:
    struct Entry;
    using List = std::vector<Value>;
    using Table = std::vector<Entry>;  ///< In the order of insertion.

    Value();  ///< Null.
    Value(bool flag);
    Value(std::int64_t integer);
    template <std::integral Integer>
    Value(Integer integer);
    Value(double number);
    Value(const char* text);
    Value(std::string text);
    Value(List list);
    Value(Table table);
    Value(const std::vector<double>& numbers);

    bool is_null() const { return holds<std::monostate>(); }
    bool is_flag() const { return holds<bool>(); }
    bool is_integer() const { return holds<std::int64_t>(); }
    bool is_number() const { return is_integer() || holds<double>(); }
    bool is_text() const { return holds<std::string>(); }
    bool is_list() const { return holds<List>(); }
    bool is_table() const { return holds<Table>(); }

    /// Each of these throws InputError if the value is of another kind.
    bool flag() const;
    std::int64_t integer() const;
    double number() const;
    const std::string& text() const;
    const List& list() const;
    const Table& table() const;

    /// The value at `path`, or null if there is none.
    const Value* find(std::string_view path) const;
    /// The value at `path`; throws InputError if there is none.
    const Value& at(std::string_view path) const;
    /// Puts `value` at `path`, making tables on the way.
    void set(std::string_view path, Value value);

    /// Where the value was written, such as "case.toml:7", for error messages.
    const std::string& origin() const { return origin_; }
    void set_origin(std::string origin) { origin_ = std::move(origin); }

private:
    friend struct Attachment;  // an array or a function, as the Python package puts them into a case

    template <class T>
    bool holds() const {
        return std::holds_alternative<T>(data_);
    }
    template <class T>
    const T& as(const char* kind) const;

    std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Table,
                 std::shared_ptr<const Attachment>>
        data_;
    std::string origin_;
};

struct Value::Entry {
    std::string key;
    Value value;
};

template <std::integral Integer>
Value::Value(Integer integer) : Value(static_cast<std::int64_t>(integer)) {}

/// JSON text, on one line unless `indent` is positive. Numbers that are not finite become null.
UNDULA_API std::string to_json(const Value& value, int indent = 0);

}  // namespace undula
