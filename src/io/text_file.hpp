#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace undula::io {

/// Text as editors save it (UTF-8 or UTF-16, with or without a byte-order mark, or Windows-1252; any line
/// ends) as UTF-8 with "\n". No-break spaces, which come with text pasted from a page, become plain ones.
std::string normalised_text(std::string_view bytes);

/// The bytes of a file or a pipe. Throws InputError if it cannot be read or has more than `limit`.
std::string read_file(const std::filesystem::path& file, std::size_t limit);

/// Replaces `file` in one move, so that nobody sees half of it. Throws RunError.
void write_file(const std::filesystem::path& file, std::string_view bytes);

/// Why `file` cannot be opened as input, such as "there is no such file"; empty if it can.
std::string obstacle_to_reading(const std::filesystem::path& file);

}  // namespace undula::io
