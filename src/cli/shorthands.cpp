#include "cli/shorthands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "core/text.hpp"
#include "undula/error.hpp"

namespace undula::cli {

Value::List items_of(const std::string& text) {
    Value::List items;
    std::istringstream words(text);
    for (std::string word; std::getline(words, word, ',');) items.emplace_back(std::string(trimmed(word)));
    return items;
}

Case pair_case(const std::vector<std::string>& atoms, bool with_table) {
    Case description;
    description.settings.set("solver", "pair");
    if (atoms.size() > 2) {
        description.settings.set("elements", Value::List(atoms.begin(), atoms.end()));
    } else {
        description.settings.set("pairs", Value::List(1, Value::List{atoms.front(), atoms.back()}));
    }
    if (with_table) description.settings.set("lammps", Value::Table{});
    return description;
}

Case integral_case(const IntegralWords& words) {
    Value::Table limits;
    for (const std::string& word : words.limits) {
        const std::size_t equals = word.find('=');
        const std::size_t colon = word.find(':');
        if (equals >= colon || std::ranges::count(word, ':') != 1) {
            throw InputError(
                fmt::format("\"{}\" gives no limits; write them as in x=0:1, after the formula, and put the "
                            "formula in quotes",
                            abridged(trimmed(word))));
        }
        const std::string name(trimmed(word.substr(0, equals)));
        if (std::ranges::count(limits, name, &Value::Entry::key) > 0)
            throw InputError(fmt::format("{} has limits twice", abridged(name)));
        limits.push_back(
            {name, Value::List{word.substr(equals + 1, colon - equals - 1), word.substr(colon + 1)}});
    }
    // A word that begins with a minus sign has a blank before it, which hid it from the parser of flags.
    const std::string formula(trimmed(words.formula));
    Case description{.settings =
                         Value::Table{{"solver", "integrate"}, {"formula", formula}, {"limits", limits}}};
    for (const auto& [key, text] : words.keys.table())
        description.settings.set(key, std::string(trimmed(text.text())));
    return description;
}

}  // namespace undula::cli
