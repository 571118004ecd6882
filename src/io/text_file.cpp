#include "io/text_file.hpp"

#include <fmt/core.h>
#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <memory>
#include <optional>
#include <span>
#include <system_error>

#include "core/text.hpp"
#include "undula/error.hpp"

namespace undula::io {
namespace {

std::optional<std::string> to_utf8(std::string_view bytes, const char* encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1) return {};
    const std::unique_ptr<void, decltype(&iconv_close)> owner(converter, iconv_close);

    std::string source(bytes);
    std::string text(3 * bytes.size(), '\0');
    char* in = source.data();
    char* out = text.data();
    std::size_t in_left = source.size();
    std::size_t out_left = text.size();
    if (iconv(converter, &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1)) return {};
    text.resize(text.size() - out_left);
    return text;
}

/// UTF-16 of ASCII alone, as most of a table is, needs no converter.
std::optional<std::string> narrowed(std::string_view bytes, Encoding encoding) {
    if (encoding == Encoding::eight_bit || bytes.size() % 2 != 0) return {};
    const bool swaps = (encoding == Encoding::utf16_big) != (std::endian::native == std::endian::big);
    std::string text(bytes.size() / 2, '\0');
    const std::span out(text);
    std::uint16_t bits = 0;
    for (std::size_t n = 0; n < out.size(); ++n) {
        std::uint16_t unit = 0;
        std::memcpy(&unit, &bytes[2 * n], 2);
        if (swaps) unit = static_cast<std::uint16_t>(unit << 8 | unit >> 8);
        bits |= unit;
        out[n] = static_cast<char>(unit);
    }
    return bits < 0x80 ? std::optional(std::move(text)) : std::nullopt;
}

std::string decoded(std::string_view bytes, Encoding encoding) {
    const char* name = "UTF-8";
    if (encoding == Encoding::utf16_little) name = "UTF-16LE";
    if (encoding == Encoding::utf16_big) name = "UTF-16BE";
    if (auto text = to_utf8(bytes, name)) return *text;
    return to_utf8(bytes, "WINDOWS-1252").value_or(std::string(bytes));
}

}  // namespace

Encoding encoding_of(std::string_view start) {
    if (start.starts_with("\xFE\xFF") || (start.size() > 1 && start[0] == '\0')) return Encoding::utf16_big;
    if (start.starts_with("\xFF\xFE") || (start.size() > 1 && start[1] == '\0'))
        return Encoding::utf16_little;
    return Encoding::eight_bit;
}

std::string normalised_text(std::string_view bytes) {
    return normalised_text(bytes, encoding_of(bytes));
}

std::string normalised_text(std::string_view bytes, Encoding encoding) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    constexpr std::string_view no_break_space = "\xC2\xA0";
    if (const auto ascii = narrowed(bytes, encoding)) return normalised_text(*ascii, Encoding::eight_bit);
    unsigned char bits = 0;
    for (const char c : bytes) bits |= c;
    const bool is_ascii = encoding == Encoding::eight_bit && bits < 0x80;
    const std::string utf8 = is_ascii ? "" : decoded(bytes, encoding);
    std::string_view rest = is_ascii ? bytes : utf8;
    const auto is_special = [&](char c) {
        return c == '\r' || c == byte_order_mark[0] || c == no_break_space[0];
    };
    const auto take = [&](std::string_view start) {
        const bool found = rest.starts_with(start);
        if (found) rest.remove_prefix(start.size());
        return found;
    };
    std::string text;
    text.reserve(rest.size());
    while (!rest.empty()) {
        if (take(byte_order_mark)) continue;
        if (take("\r\r\n") || take("\r\n") || take("\r")) {
            text += '\n';
        } else if (take(no_break_space)) {
            text += ' ';
        } else {
            const std::size_t plain =
                is_ascii ? std::min(rest.find('\r'), rest.size())
                         : std::find_if(rest.begin() + 1, rest.end(), is_special) - rest.begin();
            text += rest.substr(0, plain);
            rest.remove_prefix(plain);
        }
    }
    return text;
}

std::string obstacle_to_reading(const std::filesystem::path& file) {
    std::error_code ignored;
    if (std::filesystem::is_directory(file, ignored)) return "it is a folder, not a file";
    if (access(file.c_str(), R_OK) == 0) return {};
    return errno == ENOENT ? "there is no such file" : std::generic_category().message(errno);
}

std::string read_file(const std::filesystem::path& file, std::size_t limit) {
    const auto refuse = [&](std::string_view reason) {
        return InputError(fmt::format("cannot read {}: {}", file.string(), reason));
    };
    if (const std::string obstacle = obstacle_to_reading(file); !obstacle.empty()) throw refuse(obstacle);
    std::ifstream in(file, std::ios::binary);
    std::string bytes(limit + 1, '\0');
    in.read(bytes.data(), std::ssize(bytes));
    if (!in.is_open() || in.bad()) throw refuse(std::generic_category().message(errno));
    bytes.resize(in.gcount());
    if (bytes.size() > limit)
        throw refuse("it is over the limit of " + describe_bytes(static_cast<double>(limit)));
    return bytes;
}

void write_file(const std::filesystem::path& file, std::string_view bytes) {
    const std::filesystem::path draft = file.string() + ".draft";
    std::ofstream out(draft, std::ios::binary);
    out << bytes;
    out.close();
    std::error_code error(out ? 0 : errno, std::generic_category());
    if (out) std::filesystem::rename(draft, file, error);
    if (out && !error) return;
    const std::string reason = error.message();
    std::filesystem::remove(draft, error);
    throw RunError(fmt::format("cannot write {}: {}", file.string(), reason));
}

}  // namespace undula::io
