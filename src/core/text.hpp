// Small things that readers do with text, and the wording that messages share.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace undula {

inline constexpr auto npos = std::string_view::npos;

// These know ASCII alone, whatever the locale.
constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
constexpr bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
constexpr bool is_space(char c) {
    return c == ' ' || c == '\t' || c == '\f';
}
std::string lower_case(std::string_view text);

constexpr std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

/// Without whatever of `set` it begins with.
constexpr std::string_view without_leading(std::string_view text, std::string_view set) {
    return text.substr(std::min(text.find_first_not_of(set), text.size()));
}

/// "a, b or c", with `last` as the final link.
std::string listing(const std::vector<std::string>& words, std::string_view last = " or ");

/// The candidate that `word` is most likely a slip for, or nothing if none is close.
std::string nearest_word(std::string_view word, const std::vector<std::string>& candidates);

/// "did you mean ...?" if a candidate is close, and otherwise the whole choice.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

/// `text`, cut short if it would swamp a message.
std::string abridged(std::string_view text);

/// Such as "1.25 GiB".
std::string describe_bytes(double bytes);

/// Such as "3 min 20 s".
std::string describe_seconds(double seconds);

}  // namespace undula
