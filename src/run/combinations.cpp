#include "run/combinations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "core/text.hpp"

namespace undula {
namespace {

constexpr Index max_runs = 100'000;
constexpr std::size_t max_keys = 32;

bool is_control(unsigned char c) {
    return c < ' ';
}

struct Amount {
    double number = 0;
    std::string unit;
};

/// A number, or text such as "92 a0". "nanowire" is none, though it begins with a double's name.
std::optional<Amount> amount_of(const Value& value) {
    if (value.is_number()) return Amount{value.number(), ""};
    if (!value.is_text()) return {};
    const std::string& text = value.text();
    Amount amount;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount.number);
    amount.unit = text.substr(std::min(text.find_first_not_of(' ', end - text.data()), text.size()));
    const bool is_unit =
        amount.unit.find_first_of("+-*/^(") != 0 && std::ranges::none_of(amount.unit, is_control);
    return error == std::errc{} && std::isfinite(amount.number) && is_unit ? std::optional(amount)
                                                                           : std::nullopt;
}

/// Other tables hold lists, under the further parts of their keys.
bool is_range(const Value& value) {
    return value.is_table() && std::ranges::any_of(value.table(), [](const Value::Entry& entry) {
               const bool is_single = entry.value.is_number() || entry.value.is_text();
               return is_single && (entry.key == "from" || entry.key == "to" || entry.key == "count" ||
                                    entry.key == "step");
           });
}

/// Whether any formula in it does.
bool uses(const Value& value, const std::string& name) {
    if (value.is_list())
        return std::ranges::any_of(value.list(), [&](const Value& item) { return uses(item, name); });
    if (value.is_table())
        return std::ranges::any_of(value.table(),
                                   [&](const Value::Entry& entry) { return uses(entry.value, name); });
    return value.is_text() && std::ranges::count(Formula::names_in(value.text()), name) > 0;
}

/// Its ends and its step may share a unit.
Value::List values_in_range(const io::Setting& setting, const Value& range) {
    setting.allow_only({"from", "to", "count", "step"});
    if (!range.find("from")) setting.fail("a range needs from and to");
    const std::string unit = amount_of(range.at("from")).value_or(Amount{}).unit;
    if (unit.empty()) {
        Value::List values;
        for (const double number : setting.values(max_runs))
            values.push_back(std::abs(number) < 1e15 && number == std::round(number)
                                 ? Value(std::llround(number))
                                 : Value(number));
        return values;
    }
    const std::array units{Unit{unit.c_str(), 1}};
    Value::List values;
    for (const double number : setting.measured_in(1, units).values(max_runs))
        values.emplace_back(fmt::format("{} {}", number, unit));
    return values;
}

Value::List values_in(const io::Setting& setting, const Value& value) {
    if (is_range(value)) return values_in_range(setting, value);
    const std::size_t count = setting.items("[1, 2.5]").size();
    if (count == 0) setting.fail("the list is empty");
    if (std::cmp_greater(count, max_runs)) setting.fail(fmt::format("the limit is {} runs", max_runs));
    return Attachment::in(value) ? Attachment::in(value)->to_list() : value.list();
}

}  // namespace

Combinations::Combinations(const Case& description)
    : base_{.settings = Value::Table{}, .folder = description.folder} {
    Value::Table rest = description.settings.table();
    std::erase_if(rest, [](const Value::Entry& entry) { return entry.key == "sweep"; });
    base_.settings = std::move(rest);
    base_.settings.set_origin(description.settings.origin());

    const io::Setting root(description);
    const io::Setting section = root["sweep"];
    if (!section.is_table()) section.fail("write the heading [sweep], with its keys below it");
    read(section, description.settings.at("sweep"), "");
    if (keys_.empty()) section.fail("it names no key; add a line such as \"model.contact\" = [1, 2, 5]");
    for (const Key& key : keys_) {
        if (std::ssize(key.values) > max_runs / count_)
            section.fail(fmt::format("the limit is {} runs", max_runs));
        count_ *= std::ssize(key.values);
    }
    for (const Key& key : keys_) check_effect(section, key.path);
    starts_warm_ = section["warm_start"].flag();
    if (starts_warm_ && !root["ground_state"] &&
        std::ranges::none_of(keys_, [](const Key& key) { return key.path.starts_with("ground_state"); }))
        section["warm_start"].fail(
            "it starts from the last ground state, and the case has no [ground_state]");
    const std::string& last = keys_.back().path;
    if (starts_warm_ && last.starts_with("initial") && !last.starts_with("initial.mass"))
        section["warm_start"].fail(
            fmt::format("the last ground state would take the place of {}; leave this out", last));
}

void Combinations::check_effect(const io::Setting& section, const std::string& path) const {
    if (const Value* const given = base_.settings.find(path); given && given->origin() == "--set")
        section.fail(
            fmt::format("it sweeps {0}, so --set would do nothing; set sweep.{0} to a list", abridged(path)));
    if (path.find('.') == std::string::npos && base_.settings.find("constants." + path))
        section.fail(fmt::format("{0} is a constant; write \"constants.{0}\"", abridged(path)));
    const std::string prefix = "constants.";
    if (!path.starts_with(prefix)) return;
    const std::string name = path.substr(prefix.size());
    if (!uses(case_of(0).settings, name) &&
        std::ranges::none_of(keys_, [&](const Key& key) { return uses(key.values, name); }))
        section.fail(
            fmt::format("no formula of the case uses {}, so all runs would be the same", abridged(path)));
}

/// TOML makes tables of a dotted key that has no quotes, as --set does. That may replace a list.
void Combinations::read(const io::Setting& setting, const Value& value, const std::string& path) {
    if (path == "warm_start") return;
    if (path.empty() || (value.is_table() && !is_range(value))) {
        for (std::size_t n = 0; const auto& [name, part] : setting.entries())
            read(part, value.table()[n++].value, path.empty() ? name : fmt::format("{}.{}", path, name));
        return;
    }
    if (path == "solver" || path.starts_with("sweep")) setting.fail("this cannot be swept");
    if (!setting.is_list() && !is_range(value))
        setting.fail(path.find('.') == std::string::npos && value.is_flag()
                         ? suggestion(path, {"warm_start"})
                         : "give a list of values: [1, 2.5], or { from = 1, to = 3, count = 5 }");
    Key key{path, values_in(setting, value)};
    for (Value& item : key.values) {
        if (item.origin().empty()) item.set_origin(value.origin());
    }
    const auto earlier = std::ranges::find(keys_, path, &Key::path);
    if (earlier != keys_.end() && value.origin() != "--set") setting.fail("it is swept twice; remove one");
    if (earlier == keys_.end() && keys_.size() == max_keys)
        setting.fail(fmt::format("a sweep has at most {} keys; give those with one value in the case itself",
                                 max_keys));
    (earlier == keys_.end() ? keys_.emplace_back() : *earlier) = std::move(key);
}

std::vector<std::size_t> Combinations::places_of(Index number) const {
    std::vector<std::size_t> places(keys_.size());
    for (std::size_t k = keys_.size(); k-- > 0; number /= std::ssize(keys_[k].values))
        places[k] = number % std::ssize(keys_[k].values);
    return places;
}

Value::Table Combinations::values_of(Index number) const {
    Value::Table values;
    for (const std::size_t place : places_of(number))
        values.push_back({keys_[values.size()].path, keys_[values.size()].values[place]});
    return values;
}

Case Combinations::case_of(Index number) const {
    Case description = base_;
    for (const auto& [path, value] : values_of(number)) {
        try {
            description.settings.set(path, value);
        } catch (const InputError& error) {
            throw InputError(fmt::format("sweep.{}: {}", abridged(path), error.what()));
        }
    }
    return description;
}

std::string Combinations::folder_of(Index number) const {
    return fmt::format("{:0{}}", number, std::max<std::size_t>(std::to_string(count_ - 1).size(), 3));
}

std::string Combinations::name_of(Index number) const {
    std::vector<std::string> parts;
    for (const auto& [path, value] : values_of(number))
        parts.push_back(fmt::format("{} = {}", abridged(path), abridged(to_json(value))));
    return fmt::format("run {} ({})", folder_of(number), listing(parts, ", "));
}

std::vector<Column> Combinations::columns() const {
    std::vector<Column> columns;
    for (const auto& [path, values] : keys_) {
        const std::optional<Amount> first = amount_of(values.front());
        const bool are_numbers = first && std::ranges::all_of(values, [&](const Value& value) {
                                     const std::optional<Amount> amount = amount_of(value);
                                     return amount && amount->unit == first->unit;
                                 });
        const std::size_t k = columns.size();
        Column& column =
            columns.emplace_back(Column{path, are_numbers ? first->unit : "place in the list", {}});
        for (Index number = 0; number < count_; ++number) {
            const std::size_t place = places_of(number)[k];
            column.values.push_back(are_numbers ? amount_of(values[place])->number
                                                : static_cast<double>(place));
        }
    }
    return columns;
}

}  // namespace undula
