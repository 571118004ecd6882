// The wording that messages share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace undula {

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
