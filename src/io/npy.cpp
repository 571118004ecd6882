#include "io/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>

#include "core/text.hpp"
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

struct Half {
    std::uint16_t bits;

    explicit operator float() const {
        const int exponent = bits >> 10 & 31;
        const auto fraction = static_cast<float>(bits & 1023);
        float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
        if (exponent == 31) size = fraction == 0 ? HUGE_VALF : NAN;
        return bits >> 15 != 0 ? -size : size;
    }
    explicit operator double() const { return static_cast<float>(*this); }
};

/// Calls `use` with a number of the type that NumPy names by these.
template <class Use>
void with_type(char kind, int bytes, const Use& use) {
    const auto by_size = [&](auto one, auto two, auto four, auto eight) {
        if (bytes <= 2) return bytes == 1 ? use(one) : use(two);
        return bytes == 4 ? use(four) : use(eight);
    };
    if (kind == 'f' || kind == 'c') return by_size(Half{}, Half{}, float{}, double{});
    if (kind == 'i') return by_size(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
    by_size(std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
}

/// The steps are in bytes and in numbers.
template <class Stored, class Real>
void convert(const std::byte* from, Index from_step, bool swap, Real* to, Index to_step, Index count) {
    const auto number = [](const std::byte* place, bool reversed) {
        std::array<std::byte, sizeof(Stored)> bytes{};
        std::memcpy(bytes.data(), place, sizeof(Stored));
        if (reversed) std::ranges::reverse(bytes);
        return static_cast<Real>(std::bit_cast<Stored>(bytes));
    };
    if (!swap && from_step == sizeof(Stored) && to_step == 1) {  // a loop that vectorises
        for (Index n = 0; n < count; ++n) to[n] = number(from + n * sizeof(Stored), false);
    } else {
        for (Index n = 0; n < count; ++n) to[n * to_step] = number(from + n * from_step, swap);
    }
}

}  // namespace

NpyArray::NpyArray(const std::filesystem::path& file) : file_(BinaryFile::open(file)) {
    read_header();
}

void NpyArray::read_header() {
    constexpr Index longest_header = 1 << 16;
    const Index size = file_.size();
    std::string bytes(std::min(size, longest_header), '\0');
    file_.read(0, bytes.data(), std::ssize(bytes));
    if (bytes.starts_with("PK")) throw InputError("it is a .npz archive; save the one array with numpy.save");
    if (!bytes.starts_with(magic))
        throw InputError(
            fmt::format("it is {}; save the array with numpy.save", size == 0 ? "empty" : "not a .npy file"));
    if (bytes.size() < 12 || bytes[6] < 1 || bytes[6] > 3) damaged();
    const std::size_t header_start = bytes[6] == 1 ? 10 : 12;
    std::size_t length = 0;
    for (std::size_t n = header_start; n > 8; --n)
        length = 256 * length + static_cast<unsigned char>(bytes[n - 1]);
    if (length > bytes.size() - header_start) damaged();
    const std::string_view header = std::string_view(bytes).substr(header_start, length);
    start_ = static_cast<Index>(header_start) + std::ssize(header);

    read_type(entry(header, "descr"));
    shape_ = read_shape(entry(header, "shape"));
    const bool first_runs_fastest = entry(header, "fortran_order").starts_with("True");

    strides_.resize(shape_.size());
    Index stride = is_complex() ? 2 * number_bytes_ : number_bytes_;
    for (std::size_t n = 0; n < shape_.size(); ++n) {
        const std::size_t axis = first_runs_fastest ? n : shape_.size() - 1 - n;
        strides_[axis] = stride;
        if (__builtin_mul_overflow(stride, shape_[axis], &stride)) damaged();
    }
    if (stride > size - start_) {
        throw InputError(fmt::format("it is cut short: its header promises {} bytes of values, and {} follow",
                                     stride, size - start_));
    }
}

void NpyArray::read_type(std::string_view descriptor) {
    constexpr auto known = std::to_array<std::string_view>(
        {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"});
    const std::string_view type = descriptor.substr(1, descriptor.find_first_of("'\"", 1) - 1);
    if (type.size() < 2 || std::ranges::count(known, type.substr(1)) == 0) {
        throw InputError(fmt::format("its values are of type {}; save them as float64 or complex128",
                                     descriptor.starts_with('[') ? "record" : abridged(type)));
    }
    swap_ = type[0] == (std::endian::native == std::endian::little ? '>' : '<');
    kind_ = type[1];
    number_bytes_ = std::stoi(std::string(type.substr(2))) / (kind_ == 'c' ? 2 : 1);
}

/// A small box is copied from the file, which threads do side by side. A large one comes from a mapping.
template <class Real>
void NpyArray::read(const Region& box, Real* copy, int parts, int threads) const {
    constexpr Index largest_copy = 4 << 20;
    const int stored_parts = is_complex() ? 2 : 1;
    const Index value_bytes = Index{stored_parts} * number_bytes_;
    const Index offset = start_ + offset_of(box.first, strides_);
    const Index span = last_offset(box.shape, strides_) + value_bytes;

    std::unique_ptr<std::byte[]> held;
    if (span <= largest_copy) {
        held = std::make_unique_for_overwrite<std::byte[]>(span);
        file_.read(offset, held.get(), span);
    } else {
        std::call_once(mapped_, [&] { mapping_ = file_.map(false); });
    }
    std::byte* const first = held ? held.get() : mapping_.get() + offset;
    with_type(kind_, number_bytes_, [&]<class Stored>(Stored) {
        for_each_run(box.shape, strides_, box.strides, threads, [&](const Run& run) {
            const std::byte* const from = first + run.from;
            Real* const to = copy + run.to * parts;
            if (parts == stored_parts && run.from_step == value_bytes && run.to_step == 1)
                return convert<Stored>(from, number_bytes_, swap_, to, 1, run.count * parts);
            for (int part = 0; part < stored_parts; ++part)
                convert<Stored>(from + part * sizeof(Stored), run.from_step, swap_, to + part,
                                run.to_step * parts, run.count);
            for (Index n = 0; parts > stored_parts && n < run.count; ++n) to[2 * n * run.to_step + 1] = 0;
        });
    });
    if (!held && span == product(box.shape) * value_bytes) release_pages(first, span);
}

template void NpyArray::read(const Region&, float*, int, int) const;
template void NpyArray::read(const Region&, double*, int, int) const;

}  // namespace undula::io
