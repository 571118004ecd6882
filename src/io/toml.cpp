#include "io/toml.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <functional>
#include <sstream>
#include <vector>

#include "core/text.hpp"
#include "io/text_file.hpp"
#include "undula/error.hpp"

namespace undula {
namespace {

constexpr std::size_t max_case_bytes = 1 << 20;
/// toml++ recurses once for each part of a dotted key, without a limit of its own.
constexpr int max_key_parts = 16;

using OriginOf = std::function<std::string(const toml::node&)>;

Value to_value(const toml::node& node, const OriginOf& origin_of) {
    Value value;
    if (const auto* table = node.as_table()) {
        std::vector<std::pair<std::string_view, const toml::node*>> entries;
        for (const auto& [key, child] : *table) entries.emplace_back(key.str(), &child);
        std::ranges::sort(entries, {}, [](const auto& entry) {
            return std::pair(entry.second->source().begin.line, entry.first);
        });
        Value::Table converted;
        for (const auto& [key, child] : entries)
            converted.push_back({std::string(key), to_value(*child, origin_of)});
        value = std::move(converted);
    } else if (const auto* array = node.as_array()) {
        Value::List converted;
        for (const toml::node& item : *array) converted.push_back(to_value(item, origin_of));
        value = std::move(converted);
    } else if (const auto* text = node.as_string()) {
        value = text->get();
    } else if (const auto* integer = node.as_integer()) {
        value = integer->get();
    } else if (const auto* number = node.as_floating_point()) {
        value = number->get();
    } else if (const auto* flag = node.as_boolean()) {
        value = flag->get();
    } else {
        throw InputError(
            fmt::format("{}: no key takes a date or a time of day; put it in quotes", origin_of(node)));
    }
    value.set_origin(origin_of(node));
    return value;
}

std::string line_of(const std::string& text, std::size_t number) {
    std::istringstream in(text);
    std::string line;
    while (number > 0 && std::getline(in, line)) --number;
    return line;
}

/// What a person probably meant by a line that is not TOML.
const char* hint_for(std::string_view line) {
    line = line.substr(0, line.find('#'));
    const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
    if (has("“") || has("”") || has("‘") || has("’")) return "Use straight quotes: \".";
    if (has("−") || has("–")) return "Use a plain hyphen as the minus sign.";
    if (has("\\")) return "Write a file's name with / between folders, or in 'single quotes'.";
    if (!has("=") || has("\"")) return "";
    for (std::size_t n = line.find('=') + 1; n < line.size(); ++n) {
        const bool after_digit = is_digit(line[n - 1]);
        const bool before_digit = n + 1 < line.size() && is_digit(line[n + 1]);
        if (line[n] == ',' && after_digit && before_digit && !has("["))
            return "Decimals take a point, as in 0.5.";
        if (line[n] == '.' && after_digit != before_digit)
            return "A decimal point needs a digit on each side, as in 0.5 and 2.0.";
    }
    return "Formulas and words go in quotes, as in \"2*pi\", and lists in brackets, as in [1, 2].";
}

/// The length of the comment or the quoted string that `text` starts with, or else 1.
std::size_t token_length(std::string_view text) {
    if (text.starts_with('#')) return std::min(text.find('\n'), text.size());
    if (text[0] != '"' && text[0] != '\'') return 1;
    const std::string triple(3, text[0]);
    const std::string_view quote = text.substr(0, text.starts_with(triple) ? 3 : 1);
    std::size_t end = quote.size();
    while (end < text.size() && !text.substr(end).starts_with(quote))
        end += text[0] == '"' && text[end] == '\\' ? 2 : 1;
    return std::min(text.find_first_not_of(text[0], end), text.size());
}

bool has_deep_key(std::string_view text) {
    for (int dots = 0; !text.empty(); text.remove_prefix(token_length(text))) {
        if (text[0] == ',' || text[0] == '=' || text[0] == '\n') dots = 0;
        if (text[0] == '.' && ++dots >= max_key_parts) return true;
    }
    return false;
}

}  // namespace

Case parse_case(std::string_view toml, const std::string& name) {
    if (toml.size() > max_case_bytes) {
        throw InputError(fmt::format("{} is over the limit of {}", name, describe_bytes(max_case_bytes)));
    }
    const std::string text = io::normalised_text(toml);
    if (text.find('\0') != std::string::npos)
        throw InputError(fmt::format("{} is not a text file; a case is TOML text", name));
    if (has_deep_key(text))
        throw InputError(fmt::format("{}: a key has at most {} parts", name, max_key_parts));
    try {
        Value settings = to_value(toml::parse(text), [&](const toml::node& node) {
            return fmt::format("{}:{}", name, node.source().begin.line);
        });
        settings.set_origin(name);
        return {.settings = std::move(settings), .folder = {}};
    } catch (const toml::parse_error& error) {
        const std::size_t number = error.source().begin.line;
        const std::string line = line_of(text, number);
        const bool repeated = error.description().find("redefine") != std::string_view::npos;
        const std::string_view hint = repeated ? "Give each key and each heading once." : hint_for(line);
        throw InputError(fmt::format("{}:{}: this is not valid TOML ({})\n    {}{}{}", name, number,
                                     error.description(), abridged(line), hint.empty() ? "" : "\n", hint));
    }
}

Case load_case(const std::filesystem::path& file) {
    Case description = parse_case(io::read_file(file, max_case_bytes), file.string());
    description.folder = file.parent_path();
    return description;
}

void io::assign(Case& description, std::string_view assignment) {
    const std::size_t equals = assignment.find('=');
    try {
        if (equals == std::string_view::npos) throw InputError("write KEY=VALUE, as in model.contact=10");
        const std::string text(trimmed(assignment.substr(equals + 1)));
        Value value(text);
        value.set_origin("--set");
        try {
            const toml::table parsed = has_deep_key(text) ? toml::table{} : toml::parse("value = " + text);
            if (parsed.size() == 1 && !parsed.get("value")->is_time())
                value = to_value(*parsed.get("value"), [](const toml::node&) { return "--set"; });
        } catch (const toml::parse_error&) {  // NOLINT(bugprone-empty-catch): then it stays text
        }
        std::string key(trimmed(assignment.substr(0, equals)));
        if (key.starts_with("sweep.")) std::erase(key, '"');
        description.settings.set(key, std::move(value));
    } catch (const InputError& error) {
        throw InputError(fmt::format("--set {}: {}", abridged(assignment), error.what()));
    }
}

}  // namespace undula
