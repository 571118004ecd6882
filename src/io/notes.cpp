#include "io/notes.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/quantity.hpp"

namespace undula::io {
namespace {

struct Word {
    std::string text;
    bool is_key = false;  ///< Surely, for : or = follows it.
};

/// Cuts where a key and its value may meet: at any separator, at : and =, and at a blank before a number.
void add_words(std::string_view text, std::vector<Word>& words) {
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
            words.push_back({std::string(word)});
        if ((c == ':' || c == '=') && !words.empty()) {
            Word& last = words.back();
            last.is_key =
                !split_quantity(last.text) && !(is_channel_label(last.text) && is_digit(last.text.back()));
        }
        start = at + 1;
    }
}

}  // namespace

bool is_channel_label(std::string_view word) {
    return lower_case(word).starts_with("ch");
}

std::vector<Note> find_notes(std::span<const SplitLine> lines, char separator) {
    constexpr std::ptrdiff_t max_values = 16;
    std::vector<Note> notes;
    for (std::size_t n = 0; n < lines.size(); ++n) {
        const SplitLine& line = lines[n];
        std::vector<Word> words;
        for (const std::string& cell : line.cells) {
            if (separator != blanks) add_words(cell, words);
        }
        if (separator == blanks) add_words(line.text, words);
        for (auto key = words.begin(); key != words.end(); ++key) {
            const auto last = key + 1 + std::min(max_values, words.end() - key - 1);
            Cells values(std::ranges::find_if(key + 1, last, &Word::is_key) - key - 1);
            std::ranges::transform(key + 1, key + 1 + std::ssize(values), values.begin(), &Word::text);
            if (!split_quantity(key->text) && !values.empty())
                notes.push_back({line.line, key->text, std::move(values)});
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
