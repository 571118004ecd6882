#include "io/npy.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <system_error>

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
        const auto [end, error] =
            std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
        if (error != std::errc{} || shape.back() < 0) damaged();
        text.remove_prefix(end - text.data());
    }
}

template <class T>
double as(const std::array<char, 8>& bytes) {
    T value{};
    std::memcpy(&value, bytes.data(), sizeof(T));
    return static_cast<double>(value);
}

template <class One, class Two, class Four, class Eight>
double by_size(const std::array<char, 8>& bytes, int size) {
    if (size <= 2) return size == 1 ? as<One>(bytes) : as<Two>(bytes);
    return size == 4 ? as<Four>(bytes) : as<Eight>(bytes);
}

}  // namespace

NpyArray::NpyArray(const std::filesystem::path& file) {
    std::error_code error;
    const std::size_t size = std::filesystem::file_size(file, error);
    if (error) throw InputError(error.message());
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rb"), std::fclose);
    void* const memory =
        stream ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(stream.get()), 0) : MAP_FAILED;
    if (memory == MAP_FAILED) throw InputError(std::generic_category().message(errno));
    mapping_ = {static_cast<const char*>(memory), [memory, size](const char*) { munmap(memory, size); }};

    const std::size_t start = read_header({mapping_.get(), size});
    values_ = mapping_.get() + start;
}

std::size_t NpyArray::read_header(std::string_view bytes) {
    if (bytes.size() < 12 || !bytes.starts_with(magic) || bytes[6] < 1 || bytes[6] > 3) damaged();
    const std::size_t header_start = bytes[6] == 1 ? 10 : 12;
    std::size_t length = 0;
    for (std::size_t n = header_start; n > 8; --n)
        length = 256 * length + static_cast<unsigned char>(bytes[n - 1]);
    if (length > bytes.size() - header_start) damaged();
    const std::string_view header = bytes.substr(header_start, length);

    read_type(entry(header, "descr"));
    shape_ = read_shape(entry(header, "shape"));
    const bool first_runs_fastest = entry(header, "fortran_order").starts_with("True");

    strides_.resize(shape_.size());
    Index stride = kind_ == 'c' ? 2 * number_bytes_ : number_bytes_;
    for (std::size_t n = 0; n < shape_.size(); ++n) {
        const std::size_t axis = first_runs_fastest ? n : shape_.size() - 1 - n;
        strides_[axis] = stride;
        if (__builtin_mul_overflow(stride, shape_[axis], &stride)) damaged();
    }
    const std::size_t held = bytes.size() - header_start - length;
    if (static_cast<std::size_t>(stride) > held) {
        throw InputError(fmt::format("it is cut short: its header promises {} bytes of values, and {} follow",
                                     stride, held));
    }
    return header_start + length;
}

void NpyArray::read_type(std::string_view descriptor) {
    constexpr auto known = std::to_array<std::string_view>(
        {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16"});
    const std::string_view type = descriptor.substr(1, descriptor.find_first_of("'\"", 1) - 1);
    if (type.size() < 2 || std::ranges::count(known, type.substr(1)) == 0) {
        throw InputError(fmt::format("its values are of type {}; save them as float64 or complex128",
                                     descriptor.starts_with('[') ? "record" : abridged(type)));
    }
    swap_ = type[0] == (std::endian::native == std::endian::little ? '>' : '<');
    kind_ = type[1];
    number_bytes_ = std::stoi(std::string(type.substr(2))) / (kind_ == 'c' ? 2 : 1);
}

double NpyArray::number_at(const char* bytes) const {
    std::array<char, 8> copy{};
    std::copy_n(bytes, number_bytes_, copy.begin());
    if (swap_) std::reverse(copy.begin(), copy.begin() + number_bytes_);
    if (kind_ == 'f' || kind_ == 'c') return number_bytes_ == 4 ? as<float>(copy) : as<double>(copy);
    if (kind_ == 'i')
        return by_size<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(copy, number_bytes_);
    return by_size<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(copy, number_bytes_);
}

void NpyArray::release(Index first, Index count) const {
    if (strides_.front() < strides_.back()) return;
    const Index page = sysconf(_SC_PAGESIZE);
    const Index begin = values_ - mapping_.get() + first * strides_.front();
    madvise(const_cast<char*>(mapping_.get()) + begin - begin % page, begin % page + count * strides_.front(),
            MADV_DONTNEED);
}

std::complex<double> NpyArray::operator[](std::span<const Index> index) const {
    const char* bytes = values_;
    for (std::size_t axis = 0; axis < index.size(); ++axis) bytes += index[axis] * strides_[axis];
    return {number_at(bytes), kind_ == 'c' ? number_at(bytes + number_bytes_) : 0};
}

}  // namespace undula::io
