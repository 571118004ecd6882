#include "core/array.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

#include "core/text.hpp"
#include "undula/error.hpp"

namespace undula {
namespace {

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

NumberType NumberType::named(std::string_view name) {
    constexpr auto known = std::to_array<std::string_view>(
        {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"});
    if (name.size() < 2 || std::ranges::count(known, name.substr(1)) == 0)
        throw InputError(
            fmt::format("its values are of type {}; convert them to float64 or complex128", abridged(name)));
    return {.kind = name[1],
            .bytes = std::stoi(std::string(name.substr(2))) / (name[1] == 'c' ? 2 : 1),
            .swapped = name[0] == (std::endian::native == std::endian::little ? '>' : '<')};
}

Array::Array(NumberType type, Extents shape, Extents strides, Fetch fetch)
    : type_(type), shape_(std::move(shape)), strides_(std::move(strides)), fetch_(std::move(fetch)) {}

Array::Array(NumberType type, Extents shape, Extents strides, std::shared_ptr<const std::byte> first)
    : Array(type, std::move(shape), std::move(strides),
            [first = std::move(first)](Index offset, Index, bool) {
                return std::shared_ptr<const std::byte>(first, first.get() + offset);
            }) {}

template <class Real>
void Array::read(const Region& box, Real* copy, int parts, int threads) const {
    const int stored_parts = is_complex() ? 2 : 1;
    const Index value_bytes = type_.value_bytes();
    const Index span = last_offset(box.shape, strides_) + value_bytes;
    const auto first = fetch_(offset_of(box.first, strides_), span, span == product(box.shape) * value_bytes);
    with_type(type_.kind, type_.bytes, [&]<class Stored>(Stored) {
        for_each_run(box.shape, strides_, box.strides, threads, [&](const Run& run) {
            const std::byte* const from = first.get() + run.from;
            Real* const to = copy + run.to * parts;
            if (parts == stored_parts && run.from_step == value_bytes && run.to_step == 1)
                return convert<Stored>(from, type_.bytes, type_.swapped, to, 1, run.count * parts);
            for (int part = 0; part < stored_parts; ++part)
                convert<Stored>(from + part * sizeof(Stored), run.from_step, type_.swapped, to + part,
                                run.to_step * parts, run.count);
            for (Index n = 0; parts > stored_parts && n < run.count; ++n) to[2 * n * run.to_step + 1] = 0;
        });
    });
}

template void Array::read(const Region&, float*, int, int) const;
template void Array::read(const Region&, double*, int, int) const;

std::vector<double> Array::values() const {
    if (is_complex()) throw InputError("its values are complex, but they must be real");
    std::vector<double> all(product(shape_));
    read({Extents(shape_.size()), shape_, dense_strides(shape_)}, all.data(), 1, 1);
    return all;
}

}  // namespace undula
