#include "io/setting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "core/grid.hpp"
#include "core/text.hpp"
#include "undula/error.hpp"

namespace undula::io {
namespace {

constexpr std::size_t max_constants = 1000;
constexpr Index max_listed_values = 3'000'000;

std::string describe(const Value& value) {
    if (value.is_table()) return "a table";
    if (const Attachment* held = Attachment::in(value)) return held->description();
    if (value.is_number()) return fmt::format("{}", value.number());
    return abridged(to_json(value));
}

}  // namespace

Setting::Setting(const Case& description)
    : scope_(std::make_shared<Scope>(Scope{.folder = description.folder, .constants = {}})),
      value_(&description.settings),
      origin_(description.settings.origin()) {
    read_constants();
}

/// Constants may use one another in any order, so each round takes those that can be worked out by then.
void Setting::read_constants() {
    const Setting section = (*this)["constants"];
    if (!section.is_table()) return;
    const Value::Table& entries = section.value_->table();
    if (entries.size() > max_constants)
        section.fail(fmt::format("a case has at most {} constants", max_constants));

    std::set<std::string> unknown;
    for (const auto& [name, value] : entries) {
        const Setting constant = section.child(&value, name);
        if (!Formula::is_name(name))
            constant.fail("a name is ASCII letters, digits and _, and starts with no digit");
        if (Formula::is_built_in(name) ||
            (name.size() == 1 && std::string_view("xyzt").find(name) != std::string::npos)) {
            constant.fail("formulas already give this name a meaning; choose another");
        }
        unknown.insert(name);
    }

    std::vector<std::pair<const Value::Entry*, std::vector<std::string>>> waiting;
    for (const Value::Entry& entry : entries) {
        waiting.emplace_back(&entry, entry.value.is_text() ? Formula::names_in(entry.value.text())
                                                           : std::vector<std::string>{});
    }
    while (!waiting.empty()) {
        const auto ready = std::ranges::find_if(waiting, [&](const auto& candidate) {
            return std::ranges::none_of(candidate.second,
                                        [&](const auto& name) { return unknown.contains(name); });
        });
        const auto& [name, value] = *(ready == waiting.end() ? waiting.front() : *ready).first;
        const Setting constant = section.child(&value, name);
        if (ready == waiting.end()) constant.fail("these constants are defined by one another in a circle");
        const double number = constant.number();
        scope_->constants[name] = number;
        unknown.erase(name);
        waiting.erase(ready);
    }
}

Setting Setting::child(const Value* value, std::string_view key) const {
    Setting result = *this;
    result.value_ = value;
    result.path_ = path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
    if (value && !value->origin().empty()) result.origin_ = value->origin();
    return result;
}

Setting Setting::operator[](std::string_view key) const {
    return child(is_table() ? value_->find(key) : nullptr, key);
}

std::string Setting::label() const {
    return origin_.empty() ? path_ : fmt::format("{}: {}", origin_, abridged(path_));
}

void Setting::fail(std::string_view problem) const {
    throw InputError(fmt::format("{}: {}", label(), problem));
}

void Setting::reject(std::string_view wanted) const {
    if (!value_) fail(fmt::format("this key is missing; it must be {}", wanted));
    fail(fmt::format("found {}, but it must be {}", describe(*value_), wanted));
}

Formula Setting::formula(std::vector<std::string> variables, bool complex) const {
    if (value_ && value_->is_number() && std::isfinite(value_->number())) return {value_->number()};
    if (!is_text()) reject("a finite number, or a formula in quotes");
    for (const std::string& variable : variables) {
        if (scope_->constants.contains(variable))
            fail(fmt::format("{} is a variable here, and a name in [constants] too; rename the constant",
                             variable));
    }
    try {
        return {value_->text(),
                {.variables = std::move(variables), .constants = scope_->constants, .complex = complex}};
    } catch (const InputError& error) {
        fail(error.what());
    }
}

Setting Setting::measured_in(double base, std::span<const Unit> units) const {
    Setting result = *this;
    result.units_ = units;
    result.base_unit_ = base;
    return result;
}

/// A unit is a last word that follows a blank or a plain number, in a text that is no formula as it stands.
double Setting::number_with_unit() const {
    try {
        return formula({})();
    } catch (const InputError& error) {
        const std::string whole = text().substr(0, text().find_last_not_of(' ') + 1);
        std::vector<std::string> names;
        for (const auto& [name, size] : units_) {
            names.emplace_back(name);
            if (!whole.ends_with(name) || whole == name) continue;
            const Value amount = whole.substr(0, whole.size() - names.back().size());
            if (!amount.text().ends_with(' ') &&
                amount.text().find_first_not_of("0123456789.eE+-") != std::string::npos)
                continue;
            Setting bare = *this;
            bare.value_ = &amount;
            return bare.formula({})() * (size / base_unit_);
        }
        const std::size_t blank = whole.rfind(' ');
        if (blank != std::string::npos && whole.find_first_not_of("0123456789.eE+- ") == blank + 1)
            fail(fmt::format("\"{}\" is no unit here; choose from {}", abridged(whole.substr(blank + 1)),
                             listing(names)));
        throw InputError(fmt::format("{}. A unit here may be {}", error.what(), listing(names)));
    }
}

double Setting::number() const {
    if (!value_) reject("a number");
    const double value = is_text() && !units_.empty() ? number_with_unit() : formula({})();
    if (!std::isfinite(value)) reject("finite");
    return value;
}

double Setting::positive() const {
    if (!value_ || !(number() > 0)) reject("a positive number");
    return number();
}

Index Setting::integer(Index least, Index most) const {
    const double value = number();
    if (value != std::round(value)) reject("a whole number");
    if (value < static_cast<double>(least)) reject(fmt::format("at least {}", least));
    if (value > static_cast<double>(most)) reject(fmt::format("at most {}", most));
    return static_cast<Index>(value);
}

double Setting::bytes() const {
    static const std::map<std::string, double> units{
        {"b", 1},      {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40},
        {"k", 0x1p10}, {"m", 0x1p20},   {"g", 0x1p30},   {"t", 0x1p40},   {"kb", 1e3},
        {"mb", 1e6},   {"gb", 1e9},     {"tb", 1e12}};
    if (!is_text()) return positive();
    std::string unit = lower_case(text());
    std::erase(unit, ' ');
    double size = 0;
    unit.erase(0, std::from_chars(unit.data(), unit.data() + unit.size(), size).ptr - unit.data());
    if (!(size > 0 && size < 1e30) || !units.contains(unit))
        reject("a size such as \"512MiB\" or \"1.5GiB\"");
    return size * units.at(unit);
}

std::vector<double> Setting::values(Index most) const {
    const auto check_count = [&](double count) {
        if (count > static_cast<double>(most))
            fail(fmt::format("that is {:.0f} values, and the limit is {}", count, most));
        return static_cast<Index>(count);
    };
    std::vector<double> numbers;
    if (is_list() && attachment() && attachment()->array->shape().size() == 1) {  // it may be long
        check_count(static_cast<double>(attachment()->array->shape()[0]));
        numbers = attachment()->array->values();
        const auto bad =
            std::ranges::find_if_not(numbers, [](double number) { return std::isfinite(number); });
        if (bad != numbers.end())
            fail(fmt::format("found {} at place {}, but each must be finite", *bad, bad - numbers.begin()));
        return numbers;
    }
    if (!is_table()) {
        for (const Setting& item : items("[1, 2.5], or { from = 1, to = 3, count = 5 }"))
            numbers.push_back(item.number());
        check_count(static_cast<double>(numbers.size()));
        return numbers;
    }
    allow_only({"from", "to", "count", "step"});
    const Setting& range = *this;
    if (!range["count"] == !range["step"]) fail("give either count or step, beside from and to");
    const double from = range["from"].number();
    double to = range["to"].number();
    Index count = 0;
    if (range["count"]) {
        count = range["count"].integer(from == to ? 1 : 2, most);
    } else {
        const double step = std::copysign(range["step"].number(), to - from);
        if (step == 0) range["step"].fail("it cannot be 0");
        const double steps = (to - from) / step;
        count = check_count(std::floor(steps + 1e-9) + 1);
        if (steps + 1 - static_cast<double>(count) > 1e-9) to = from + static_cast<double>(count - 1) * step;
    }
    if (!std::isfinite(std::max(std::abs(from), std::abs(to)) * static_cast<double>(count)))
        fail("its ends are too large to count between; rescale them");
    return count == 1 ? std::vector{from}
                      : Axis{.points = count, .lower = from, .upper = to, .closed = true}.nodes();
}

Parameter Setting::parameter(double start) const {
    Formula parsed = formula({"t"});
    if (!std::isfinite(parsed(std::array{start}))) reject(fmt::format("finite at t = {:g}", start));
    return {std::move(parsed), label()};
}

bool Setting::flag() const {
    if (value_ && !value_->is_flag()) reject("true or false");
    return value_ && value_->flag();
}

const std::string& Setting::text() const {
    if (!is_text()) reject("text in quotes");
    return value_->text();
}

std::size_t Setting::choice(const std::vector<std::string>& names) const {
    if (is_text()) {
        const auto found = std::ranges::find(names, value_->text());
        if (found != names.end()) return found - names.begin();
    }
    std::vector<std::string> quoted(names.size());
    std::ranges::transform(names, quoted.begin(), [](const std::string& name) { return '"' + name + '"'; });
    reject(listing(quoted));
}

std::filesystem::path Setting::file() const {
    if (std::ranges::any_of(text(), [](unsigned char c) { return c < ' '; })) {
        fail("in double quotes a backslash starts an escape; write / between folders");
    }
    return scope_->folder / text();
}

std::vector<Setting> Setting::items(std::string_view example) const {
    if (!is_list()) reject(fmt::format("a list in brackets: {}", example));
    if (attachment() && product(attachment()->array->shape()) > max_listed_values)
        reject(fmt::format("a list of at most {} numbers: {}", max_listed_values, example));
    const Value::List& list =
        attachment() ? scope_->lists.emplace_back(attachment()->to_list()) : value_->list();
    std::vector<Setting> result;
    for (const Value& item : list) result.push_back(child(&item, std::to_string(result.size())));
    return result;
}

std::vector<Setting> Setting::items(std::size_t count, std::string_view example) const {
    std::vector<Setting> found = is_list() ? items(example) : std::vector<Setting>();
    if (!is_list() || found.size() != count)
        reject(fmt::format("a list of {} in brackets: {}", count, example));
    return found;
}

std::optional<double> Setting::infinity() const {
    if (value_ && value_->is_number() && std::isinf(value_->number())) return value_->number();
    std::string word = is_text() ? lower_case(text()) : "";
    std::erase(word, ' ');
    const double sign = word.starts_with('-') ? -1 : 1;
    word.erase(0, word.starts_with('-') || word.starts_with('+') ? 1 : 0);
    return word == "inf" || word == "infinity" ? std::optional(sign * HUGE_VAL) : std::nullopt;
}

std::vector<std::pair<std::string, Setting>> Setting::entries() const {
    std::vector<std::pair<std::string, Setting>> result;
    if (!value_) return result;
    if (!is_table()) reject("a table");
    for (const auto& [key, value] : value_->table()) result.emplace_back(key, child(&value, key));
    return result;
}

void Setting::allow_only(const std::vector<std::string>& keys) const {
    for (const auto& [key, value] : value_->table()) {
        if (std::ranges::count(keys, key) == 0)
            child(&value, key).fail("unknown key; " + suggestion(key, keys));
    }
}

}  // namespace undula::io
