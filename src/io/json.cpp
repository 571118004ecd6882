#include "io/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/attachment.hpp"

namespace undula {
namespace {

constexpr Index largest_listed_array = 1000;

nlohmann::ordered_json json_of(const Value& value, bool names_infinities) {
    if (names_infinities && value.is_number() && std::isinf(value.number()))
        return value.number() > 0 ? "inf" : "-inf";
    if (const Attachment* held = Attachment::in(value)) {
        const bool is_listed = held->is_list() && product(held->array->shape()) <= largest_listed_array;
        return json_of(is_listed ? Value(held->to_list()) : Value("<" + held->description() + ">"),
                       names_infinities);
    }
    if (value.is_flag()) return value.flag();
    if (value.is_integer()) return value.integer();
    if (value.is_number()) return value.number();
    if (value.is_text()) return value.text();
    nlohmann::ordered_json json;
    if (value.is_list()) {
        json = nlohmann::ordered_json::array();
        for (const Value& item : value.list()) json.push_back(json_of(item, names_infinities));
    } else if (value.is_table()) {
        json = nlohmann::ordered_json::object();
        auto& entries = json.get_ref<nlohmann::ordered_json::object_t&>();
        for (const auto& [key, item] : value.table())
            entries.emplace_back(key, json_of(item, names_infinities));
    }
    return json;
}

/// The ordered kind of object takes quadratic time to read many keys, so this builds values as it goes.
class Builder final : public nlohmann::json::json_sax_t {
public:
    Value take() { return std::move(open_.front().items.front()); }

    bool null() override { return add({}); }
    bool boolean(bool flag) override { return add(flag); }
    bool number_integer(number_integer_t number) override { return add(number); }
    bool number_unsigned(number_unsigned_t number) override { return add(number); }
    bool number_float(number_float_t number, const string_t& /*text*/) override { return add(number); }
    bool string(string_t& text) override { return add(text); }
    bool binary(binary_t& /*bytes*/) override { return false; }
    bool start_object(std::size_t size) override { return start_array(size); }
    bool start_array(std::size_t /*size*/) override {
        open_.emplace_back();
        return open_.size() < 300;
    }
    bool key(string_t& text) override {
        open_.back().keys.push_back(text);
        return true;
    }
    bool end_array() override { return add(close().items); }
    bool end_object() override {
        Open done = close();
        Value::Table table;
        for (Value& item : done.items) table.push_back({done.keys[table.size()], std::move(item)});
        return add(std::move(table));
    }
    bool parse_error(std::size_t /*place*/, const std::string& /*token*/,
                     const nlohmann::detail::exception& /*error*/) override {
        return false;
    }

private:
    struct Open {
        std::vector<std::string> keys;
        Value::List items;
    };

    bool add(Value value) {
        open_.back().items.push_back(std::move(value));
        return true;
    }
    Open close() {
        Open done = std::move(open_.back());
        open_.pop_back();
        return done;
    }

    std::vector<Open> open_{1};
};

std::string text_of(const nlohmann::ordered_json& json, int indent) {
    return json.dump(indent > 0 ? indent : -1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::string to_json(const Value& value, int indent) {
    return text_of(json_of(value, false), indent);
}

Value io::from_json(std::string_view text) {
    Builder builder;
    return nlohmann::json::sax_parse(text, &builder) ? builder.take() : Value();
}

std::string io::case_to_json(const Value& settings) {
    return text_of(json_of(settings, true), 0);
}

}  // namespace undula
