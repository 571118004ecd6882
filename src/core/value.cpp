#include "undula/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/attachment.hpp"
#include "undula/error.hpp"

namespace undula {
namespace {

constexpr int max_path_depth = 32;

struct Step {
    std::string_view key;
    std::optional<std::string_view> rest;
};

Step first_step(std::string_view path) {
    const auto dot = path.find('.');
    if (dot == std::string_view::npos) return {.key = path, .rest = {}};
    return {.key = path.substr(0, dot), .rest = path.substr(dot + 1)};
}

std::optional<std::size_t> position_in(const Value::List& list, std::string_view key) {
    std::size_t position = 0;
    const char* const last = key.data() + key.size();
    const auto [end, error] = std::from_chars(key.data(), last, position);
    if (error != std::errc{} || end != last || position >= list.size()) return {};
    return position;
}

}  // namespace

Value::Value() = default;
Value::Value(bool flag) : data_(flag) {}
Value::Value(std::int64_t integer) : data_(integer) {}
Value::Value(double number) : data_(number) {}
Value::Value(const char* text) : data_(std::string(text)) {}
Value::Value(std::string text) : data_(std::move(text)) {}
Value::Value(List list) : data_(std::move(list)) {}
Value::Value(Table table) : data_(std::move(table)) {}
Value::Value(const std::vector<double>& numbers) : data_(List(numbers.begin(), numbers.end())) {}

template <class T>
const T& Value::as(const char* kind) const {
    if (!holds<T>()) throw InputError(fmt::format("the value is not {}", kind));
    return std::get<T>(data_);
}

bool Value::flag() const {
    return as<bool>("true or false");
}

std::int64_t Value::integer() const {
    return as<std::int64_t>("an integer");
}

double Value::number() const {
    return is_integer() ? static_cast<double>(integer()) : as<double>("a number");
}

const std::string& Value::text() const {
    return as<std::string>("text");
}

const Value::List& Value::list() const {
    return as<List>("a list");
}

const Value::Table& Value::table() const {
    return as<Table>("a table");
}

const Value* Value::find(std::string_view path) const {
    const auto [key, rest] = first_step(path);
    const Value* child = nullptr;
    if (is_list()) {
        if (const auto position = position_in(list(), key)) child = &list()[*position];
    } else if (is_table()) {
        const auto entry = std::ranges::find(table(), key, &Entry::key);
        if (entry != table().end()) child = &entry->value;
    }
    return child && rest ? child->find(*rest) : child;
}

const Value& Value::at(std::string_view path) const {
    const Value* found = find(path);
    if (!found) throw InputError(fmt::format("there is no value at \"{}\"", path));
    return *found;
}

void Value::set(std::string_view path, Value value) {
    if (std::ranges::count(path, '.') >= max_path_depth) {
        throw InputError(fmt::format("a key has at most {} parts", max_path_depth));
    }
    const auto [key, rest] = first_step(path);
    if (key.empty()) throw InputError("a part of the key is empty; write it like model.contact");
    if (is_null()) data_ = Table{};
    if (const Attachment* held = Attachment::in(*this); held && held->is_list()) data_ = held->to_list();

    Value* child = nullptr;
    if (auto* items = std::get_if<List>(&data_)) {
        const auto position = position_in(*items, key);
        if (!position) {
            throw InputError(fmt::format("\"{}\" is not a position in this list of {}; positions start at 0",
                                         key, items->size()));
        }
        child = &(*items)[*position];
    } else if (auto* entries = std::get_if<Table>(&data_)) {
        auto entry = std::ranges::find(*entries, key, &Entry::key);
        if (entry == entries->end()) {
            entry = entries->insert(entry, {.key = std::string(key), .value = {}});
            entry->value.origin_ = value.origin_;
        }
        child = &entry->value;
    } else {
        throw InputError(
            fmt::format("\"{}\" cannot be set inside a single value; set that value whole", key));
    }

    if (rest) {
        child->set(*rest, std::move(value));
    } else {
        *child = std::move(value);
    }
}

}  // namespace undula
