#include <nlohmann/json.hpp>

#include "core/attachment.hpp"
#include "undula/value.hpp"

namespace undula {
namespace {

constexpr Index largest_listed_array = 1000;

nlohmann::ordered_json converted(const Value& value) {
    if (const Attachment* held = value.attachment()) {
        const bool is_listed = held->is_list() && product(held->array->shape()) <= largest_listed_array;
        return converted(is_listed ? Value(held->to_list()) : Value("<" + held->description() + ">"));
    }
    if (value.is_flag()) return value.flag();
    if (value.is_integer()) return value.integer();
    if (value.is_number()) return value.number();
    if (value.is_text()) return value.text();
    nlohmann::ordered_json json;
    if (value.is_list()) {
        json = nlohmann::ordered_json::array();
        for (const Value& item : value.list()) json.push_back(converted(item));
    } else if (value.is_table()) {
        json = nlohmann::ordered_json::object();
        for (const auto& [key, item] : value.table()) json[key] = converted(item);
    }
    return json;
}

}  // namespace

std::string to_json(const Value& value, int indent) {
    return converted(value).dump(indent > 0 ? indent : -1, ' ', false,
                                 nlohmann::json::error_handler_t::replace);
}

}  // namespace undula
