#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace undula::io {

/// As far as the first two bytes of a file tell: `eight_bit` is UTF-8 or Windows-1252.
enum class Encoding : std::uint8_t { eight_bit, utf16_little, utf16_big };
Encoding encoding_of(std::string_view start);

/// Text as editors save it (UTF-8 or UTF-16, with or without a byte-order mark, or Windows-1252; any line
/// ends) as UTF-8 with "\n". No-break spaces, which come with text pasted from a page, become plain ones.
std::string normalised_text(std::string_view bytes);
/// The same for whole lines from anywhere in a file.
std::string normalised_text(std::string_view bytes, Encoding encoding);

/// The bytes of a file or a pipe. Throws InputError if it cannot be read or has more than `limit`.
std::string read_file(const std::filesystem::path& file, std::size_t limit);

/// Replaces `file` in one move, so that nobody sees half of it. Throws RunError.
void write_file(const std::filesystem::path& file, std::string_view bytes);

/// Why `file` cannot be opened as input, such as "there is no such file"; empty if it can.
std::string obstacle_to_reading(const std::filesystem::path& file);

}  // namespace undula::io
