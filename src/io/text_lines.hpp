#pragma once

#include <cstddef>
#include <filesystem>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text_file.hpp"

namespace undula::io {

struct TextLine {
    std::size_t number = 0;  ///< from 1, as an editor counts
    std::string text;
};

/// A file, or text that stands in for one and has a name for messages.
struct TextSource {
    TextSource(std::filesystem::path file, std::optional<std::string> content = {})
        : name(std::move(file)), text(std::move(content)) {}

    std::filesystem::path name;
    std::optional<std::string> text;
};

/// The lines of a file or a pipe, decoded as by `normalised_text`, in constant memory.
class TextLines {
public:
    static constexpr std::size_t longest_line = 65536;  ///< bytes

    /// Throws InputError if the file cannot be read or is of a known binary format.
    explicit TextLines(const TextSource& source);

    /// False at the end. Throws InputError for a line that is too long or is not text.
    bool next(TextLine& line);

    /// The text that follows, for a faster reader: about so many bytes, which may end within a line and may
    /// not be decoded yet. It lasts until the next call of any other function.
    std::string_view peek(std::size_t bytes);
    /// Passes over whole lines at the start of that text.
    void skip(std::size_t bytes, std::size_t lines);
    std::size_t count() const { return count_; }
    std::size_t bytes_read() const { return bytes_read_; }

    /// Throws InputError "file:line: problem", or "file: problem" for line 0.
    [[noreturn]] void fail(std::size_t line, std::string_view problem) const;

private:
    void fill_to(std::size_t size);
    std::size_t bytes_in_whole_lines() const;
    void decode_block();
    void check(std::string_view line) const;

    std::filesystem::path file_;
    std::unique_ptr<std::istream> stream_;
    Encoding encoding_ = Encoding::eight_bit;
    std::vector<char> buffer_;
    std::string_view bytes_;   ///< in it: read, and not yet decoded
    std::string text_;         ///< decoded, and handed out up to `position_`
    bool has_binary_ = false;  ///< anywhere in `text_`
    std::size_t position_ = 0;
    std::size_t count_ = 0;
    std::size_t bytes_read_ = 0;
};

}  // namespace undula::io
