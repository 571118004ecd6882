#include "io/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <mutex>
#include <string>

#include "undula/error.hpp"

namespace undula::io {
namespace {

[[noreturn]] void damaged() {
    throw InputError("its .npy header is damaged; save it again with numpy.save");
}

/// What follows `key` and its colon in the header, which is a Python dictionary.
std::string_view entry(std::string_view header, std::string_view key) {
    const auto colon = header.find(':', header.find(key));
    const auto start = colon == std::string_view::npos ? colon : header.find_first_not_of(' ', colon + 1);
    if (start == std::string_view::npos) damaged();
    return header.substr(start);
}

std::vector<Index> read_shape(std::string_view text) {
    const auto close = text.find(')');
    if (!text.starts_with('(') || close == std::string_view::npos) damaged();
    text = text.substr(1, close - 1);
    std::vector<Index> shape;
    while (true) {
        text.remove_prefix(std::min(text.find_first_not_of(" ,L"), text.size()));  // Python 2 wrote "64L"
        if (text.empty()) return shape;
        if (shape.size() == 64) damaged();  // NumPy's limit
        const auto [end, error] =
            std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
        if (error != std::errc{} || shape.back() < 0) damaged();
        text.remove_prefix(end - text.data());
    }
}

NumberType read_type(std::string_view text) {
    return NumberType::named(text.starts_with('[') ? "record"
                                                   : text.substr(1, text.find_first_of("'\"", 1) - 1));
}

/// A small box is copied from the file, which threads do side by side. A large one comes from a mapping.
Array::Fetch values_in(const BinaryFile& file, Index start) {
    constexpr Index largest_copy = 4 << 20;
    struct Mapping {
        std::once_flag made;
        std::shared_ptr<std::byte> bytes;
    };
    return [=, mapping = std::make_shared<Mapping>()](Index offset, Index span,
                                                      bool is_whole) -> std::shared_ptr<const std::byte> {
        if (span <= largest_copy) {
            const std::shared_ptr<std::byte[]> held = std::make_unique_for_overwrite<std::byte[]>(span);
            file.read(start + offset, held.get(), span);
            return {held, held.get()};
        }
        std::call_once(mapping->made, [&] { mapping->bytes = file.map(false); });
        return {mapping->bytes.get() + start + offset, [mapping, span, is_whole](std::byte* first) {
                    if (is_whole) release_pages(first, span);
                }};
    };
}

}  // namespace

Array open_npy(const std::filesystem::path& path) {
    constexpr Index longest_header = 1 << 16;
    const BinaryFile file = BinaryFile::open(path);
    const Index size = file.size();
    std::string bytes(std::min(size, longest_header), '\0');
    file.read(0, bytes.data(), std::ssize(bytes));
    if (bytes.starts_with("PK")) throw InputError("it is a .npz archive; save the one array with numpy.save");
    if (!bytes.starts_with(npy_magic))
        throw InputError(
            fmt::format("it is {}; save the array with numpy.save", size == 0 ? "empty" : "not a .npy file"));
    if (bytes.size() < 12 || bytes[6] < 1 || bytes[6] > 3) damaged();
    const std::size_t header_start = bytes[6] == 1 ? 10 : 12;
    std::size_t length = 0;
    for (std::size_t n = header_start; n > 8; --n)
        length = 256 * length + static_cast<unsigned char>(bytes[n - 1]);
    if (length > bytes.size() - header_start) damaged();
    const std::string_view header = std::string_view(bytes).substr(header_start, length);
    const Index start = static_cast<Index>(header_start) + std::ssize(header);

    const NumberType type = read_type(entry(header, "descr"));
    const Extents shape = read_shape(entry(header, "shape"));
    const bool first_runs_fastest = entry(header, "fortran_order").starts_with("True");

    Extents strides(shape.size());
    Index stride = type.value_bytes();
    for (std::size_t n = 0; n < shape.size(); ++n) {
        const std::size_t axis = first_runs_fastest ? n : shape.size() - 1 - n;
        strides[axis] = stride;
        if (__builtin_mul_overflow(stride, shape[axis], &stride)) damaged();
    }
    if (stride > size - start) {
        throw InputError(fmt::format("it is cut short: its header promises {} bytes of values, and {} follow",
                                     stride, size - start));
    }
    return {type, shape, strides, values_in(file, start)};
}

}  // namespace undula::io
