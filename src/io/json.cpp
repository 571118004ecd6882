#include "io/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/attachment.hpp"

namespace undula {
namespace {

constexpr Index largest_listed_array = 1000;

nlohmann::ordered_json converted(const Value& value, bool names_infinities) {
    if (names_infinities && value.is_number() && std::isinf(value.number()))
        return value.number() > 0 ? "inf" : "-inf";
    if (const Attachment* held = value.attachment()) {
        const bool is_listed = held->is_list() && product(held->array->shape()) <= largest_listed_array;
        return converted(is_listed ? Value(held->to_list()) : Value("<" + held->description() + ">"),
                         names_infinities);
    }
    if (value.is_flag()) return value.flag();
    if (value.is_integer()) return value.integer();
    if (value.is_number()) return value.number();
    if (value.is_text()) return value.text();
    nlohmann::ordered_json json;
    if (value.is_list()) {
        json = nlohmann::ordered_json::array();
        for (const Value& item : value.list()) json.push_back(converted(item, names_infinities));
    } else if (value.is_table()) {
        json = nlohmann::ordered_json::object();
        for (const auto& [key, item] : value.table()) json[key] = converted(item, names_infinities);
    }
    return json;
}

std::string text_of(const nlohmann::ordered_json& json, int indent) {
    return json.dump(indent > 0 ? indent : -1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::string to_json(const Value& value, int indent) {
    return text_of(converted(value, false), indent);
}

std::string io::case_to_json(const Value& settings) {
    return text_of(converted(settings, true), 0);
}

}  // namespace undula
