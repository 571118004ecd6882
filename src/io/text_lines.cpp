#include "io/text_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>
#include <system_error>

#include "undula/error.hpp"

namespace undula::io {
namespace {

/// Holds the longest line and its end, even in UTF-16.
constexpr std::size_t block_bytes = 4 * TextLines::longest_line;

constexpr char dos_end_of_file = '\x1A';

constexpr auto binary_formats = std::to_array<std::array<std::string_view, 2>>({
    {"PK\x03\x04", "a workbook (.xlsx, .ods) or a zip archive; save the sheet as CSV"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook (.xls); save the sheet as CSV"},
    {"\x93NUMPY", "a NumPy array (.npy); write it with numpy.savetxt"},
    {"\x89HDF", "an HDF5 file; export the table as CSV"},
    {"\x1F\x8B", "a gzip archive; unpack it first"},
});

}  // namespace

TextLines::TextLines(const TextSource& source) : file_(source.name) {
    if (source.text) {
        stream_ = std::make_unique<std::istringstream>(*source.text);
    } else if (const std::string obstacle = obstacle_to_reading(file_); obstacle.empty()) {
        stream_ = std::make_unique<std::ifstream>(file_, std::ios::binary);
    } else {
        throw InputError(fmt::format("cannot read {}: {}", file_.string(), obstacle));
    }
    fill_to(block_bytes);
    for (const auto& [magic, description] : binary_formats) {
        if (bytes_.starts_with(magic)) fail(0, fmt::format("it is binary, not text: {}", description));
    }
    encoding_ = encoding_of(bytes_);
}

void TextLines::fill_to(std::size_t size) {
    const std::size_t held = bytes_.size();
    if (held >= size) return;
    if (held > 0) std::memmove(buffer_.data(), bytes_.data(), held);
    buffer_.resize(std::max(buffer_.size(), size));
    stream_->read(buffer_.data() + held, static_cast<std::streamsize>(size - held));
    if (stream_->bad() || (stream_->fail() && !stream_->eof())) {
        const std::string reason = std::generic_category().message(errno);
        throw InputError(fmt::format("cannot read {}: {}", file_.string(), reason));
    }
    bytes_ = {buffer_.data(), held + stream_->gcount()};
    bytes_read_ += stream_->gcount();
}

/// All the bytes if they hold no line end, so that `check` refuses them.
std::size_t TextLines::bytes_in_whole_lines() const {
    const std::size_t unit = encoding_ == Encoding::eight_bit ? 1 : 2;
    const std::size_t low = encoding_ == Encoding::utf16_big ? 1 : 0;
    const auto is = [&](std::size_t at, char c) {
        return bytes_[at + low] == c && (unit == 1 || bytes_[at + 1 - low] == '\0');
    };
    if (stream_->eof()) return bytes_.size();
    for (std::size_t end = bytes_.size() - unit; end > 0; end -= unit) {
        if (is(end - unit, '\n') || (is(end - unit, '\r') && !is(end, '\r') && !is(end, '\n'))) return end;
    }
    return bytes_.size();
}

void TextLines::decode_block() {
    fill_to(block_bytes);
    const std::size_t size = bytes_in_whole_lines();
    text_ = normalised_text(bytes_.substr(0, size), encoding_);
    if (stream_->eof() && text_.ends_with(dos_end_of_file)) text_.pop_back();
    unsigned char lowest = '\t';
    for (const unsigned char c : text_) lowest = std::min(lowest, c);
    has_binary_ = lowest < '\t';
    bytes_.remove_prefix(size);
    position_ = 0;
}

void TextLines::check(std::string_view line) const {
    if (has_binary_ && std::ranges::any_of(line, [](unsigned char c) { return c < '\t'; })) {
        fail(count_, "this is binary data, not text; save the table as CSV");
    }
    if (line.size() > longest_line) {
        fail(count_, fmt::format("the line is over the limit of {} bytes; put each row on a line of its own",
                                 longest_line));
    }
}

bool TextLines::next(TextLine& line) {
    if (position_ >= text_.size()) decode_block();
    if (text_.empty()) return false;
    const std::size_t end = std::min(text_.find('\n', position_), text_.size());
    line.number = ++count_;
    line.text.assign(text_, position_, end - position_);
    position_ = end + 1;
    check(line.text);
    return true;
}

std::string_view TextLines::peek(std::size_t bytes) {
    if (position_ >= text_.size() && encoding_ != Encoding::eight_bit) decode_block();
    if (position_ < text_.size()) return std::string_view(text_).substr(position_);
    fill_to(bytes);
    return bytes_;
}

void TextLines::skip(std::size_t bytes, std::size_t lines) {
    if (position_ < text_.size()) {
        position_ += bytes;
    } else {
        bytes_.remove_prefix(bytes);
    }
    count_ += lines;
}

void TextLines::fail(std::size_t line, std::string_view problem) const {
    if (line == 0) throw InputError(fmt::format("{}: {}", file_.string(), problem));
    throw InputError(fmt::format("{}:{}: {}", file_.string(), line, problem));
}

}  // namespace undula::io
