#include "io/keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "core/text.hpp"
#include "undula/error.hpp"

namespace undula::io {
namespace {

/// The names that may follow `prefix`, which is empty or ends in a dot.
std::vector<std::string> names_under(std::string_view prefix, std::span<const Key> keys) {
    std::vector<std::string> names;
    for (const Key& key : keys) {
        std::string_view path = key.path;
        if (!path.starts_with(prefix)) continue;
        path.remove_prefix(prefix.size());
        const std::string name(path.substr(0, path.find('.')));
        if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return names;
}

/// A key that is known under other headings is more likely misplaced than misspelt.
/// A section's name among the neighbours, such as evolve.gas, takes that section's keys.
std::string cure_for(const std::string& name, const std::string& prefix, std::span<const Key> keys) {
    const std::vector<std::string> neighbours = names_under(prefix, keys);
    std::vector<std::string> homes;
    for (const Key& key : keys) {
        const std::string path = "." + std::string(key.path) + ".";
        const auto found = path.find("." + name + ".");
        if (found == std::string::npos) continue;
        const std::string section = found == 0 ? "" : path.substr(1, found - 1);
        if (!prefix.empty() && std::ranges::count(neighbours, section) > 0)
            return fmt::format("here it is written {}.{}", section, name);
        std::string home = found == 0 ? "the top of the file, before any [heading]" : "[" + section + "]";
        if (home.ends_with(".N]")) home = "[" + home.substr(0, home.size() - 3) + "]]";
        if (std::ranges::count(homes, home) == 0) homes.push_back(home);
    }
    return homes.empty() ? suggestion(name, neighbours) : "it belongs in " + listing(homes);
}

void check_table(const Value& table, const std::string& prefix, std::span<const Key> keys) {
    const std::vector<std::string> names = names_under(prefix, keys);
    if (names == std::vector<std::string>{"*"}) return;
    for (const auto& [name, value] : table.table()) {
        const std::string place = value.origin().empty() ? "" : value.origin() + ": ";
        const std::string path = prefix + name;
        if (std::ranges::count(names, name) == 0) {
            throw InputError(
                fmt::format("{}unknown key \"{}\"; {}", place, abridged(path), cure_for(name, prefix, keys)));
        }
        const std::vector<std::string> inner = names_under(path + ".", keys);
        if (inner.empty()) continue;
        if (inner == std::vector<std::string>{"N"}) {
            if (!value.is_list() || !std::ranges::all_of(value.list(), &Value::is_table)) {
                throw InputError(fmt::format(
                    "{0}{1} is a list of tables: write the heading [[{1}]] above each, in double brackets",
                    place, path));
            }
            for (const Value& item : value.list()) check_table(item, path + ".N.", keys);
            continue;
        }
        if (!value.is_table()) {
            throw InputError(fmt::format(
                "{0}{1} must be one table: write the heading [{1}], with its keys below it", place, path));
        }
        check_table(value, path + ".", keys);
    }
}

}  // namespace

void check_keys(const Value& settings, std::span<const Key> keys) {
    if (settings.is_table()) check_table(settings, "", keys);
}

std::string key_reference(std::span<const Key> keys) {
    std::string text = "| Key | Default | Meaning |\n|---|---|---|\n";
    for (const Key& key : keys)
        text += fmt::format("| `{}` | {} | {} |\n", key.path, key.fallback, key.meaning);
    return text;
}

}  // namespace undula::io
