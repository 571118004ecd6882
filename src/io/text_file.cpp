#include "io/text_file.hpp"

#include <fmt/core.h>
#include <iconv.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <fstream>
#include <memory>
#include <optional>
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
    const std::string utf8 = decoded(bytes, encoding);
    std::string_view rest = utf8;
    const auto take = [&](std::string_view start) {
        const bool found = rest.starts_with(start);
        if (found) rest.remove_prefix(start.size());
        return found;
    };
    std::string text;
    while (!rest.empty()) {
        if (take(byte_order_mark)) continue;
        if (take("\r\r\n") || take("\r\n") || take("\r")) {
            text += '\n';
        } else if (take(no_break_space)) {
            text += ' ';
        } else {
            text += rest.front();
            rest.remove_prefix(1);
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
