#include "io/notes.hpp"

#include <algorithm>
#include <cctype>

#include "io/quantity.hpp"

namespace undula::io {
namespace {

bool is_digit(char c) {
    return std::isdigit(static_cast<unsigned char>(c)) != 0;
}

/// Cuts where a key and its value may meet: at any separator, at : and =, and at a blank before a number.
void add_words(std::string_view text, Cells& words) {
    std::size_t start = 0;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        const char c = at < text.size() ? text[at] : ';';
        const bool is_after_digit = at > 0 && is_digit(text[at - 1]);
        const bool is_before_digit = at + 1 < text.size() && is_digit(text[at + 1]);
        const bool is_in_number = is_after_digit && is_before_digit;
        const bool ends_value = c == ' ' && split_quantity(trimmed(text.substr(start, at - start)));
        const bool cuts = c == ';' || c == '\t' || c == '=' || c == ':' || c == '"' || ends_value ||
                          (c == ',' && !is_in_number) || (c == ' ' && is_before_digit);
        if (!cuts) continue;
        if (const std::string_view word = trimmed(text.substr(start, at - start)); !word.empty())
            words.emplace_back(word);
        start = at + 1;
    }
}

}  // namespace

std::vector<Note> find_notes(std::span<const SplitLine> lines, char separator) {
    constexpr std::ptrdiff_t most_values = 16;
    std::vector<Note> notes;
    for (std::size_t n = 0; n < lines.size(); ++n) {
        const SplitLine& line = lines[n];
        Cells words;
        for (const std::string& cell : line.cells) {
            if (separator != blanks) add_words(cell, words);
        }
        if (separator == blanks) add_words(line.text, words);
        for (auto key = words.begin(); key != words.end(); ++key) {
            const auto end = key + 1 + std::min(most_values, words.end() - key - 1);
            if (!split_quantity(*key) && end != key + 1) notes.push_back({line.line, *key, {key + 1, end}});
        }
        if (line.numbers > 0 || n + 1 == lines.size()) continue;
        for (const std::size_t place : line.filled) {
            const std::string below(lines[n + 1][place]);
            if (split_quantity(below)) notes.push_back({line.line, line.cells[place], {below}});
        }
    }
    return notes;
}

}  // namespace undula::io
