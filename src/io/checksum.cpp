#include "io/checksum.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include "core/host.hpp"

namespace undula::io {
namespace {

constexpr Index piece = 1 << 20;

std::uint64_t weighed(Index offset, std::uint32_t word) {
    const std::uint64_t hash = static_cast<std::uint64_t>(offset + 1) * 0x9e3779b97f4a7c15;
    return word * ((hash ^ hash >> 29) | 1);
}

std::uint64_t sum_of(Index offset, std::span<const std::byte> bytes) {
    std::uint64_t sum = 0;
    std::uint32_t word = 0;
    Index n = 0;
    for (; n + 4 <= std::ssize(bytes); n += 4) {
        std::memcpy(&word, &bytes[n], 4);
        sum += weighed(offset + n, word);
    }
    word = 0;
    std::ranges::copy(bytes.subspan(n), reinterpret_cast<std::byte*>(&word));
    return sum + weighed(offset + n, word);
}

template <class Part>
std::uint64_t by_pieces(Index bytes, int threads, const Part& part) {
    std::atomic<std::uint64_t> sum = 0;
    parallel_for(threads, ceil_div(bytes, piece),
                 [&](Index n, int) { sum += part(n * piece, std::min(piece, bytes - n * piece)); });
    return sum;
}

}  // namespace

std::uint64_t checksum(Index offset, std::span<const std::byte> bytes, int threads) {
    return by_pieces(std::ssize(bytes), threads, [&](Index first, Index size) {
        return sum_of(offset + first, bytes.subspan(first, size));
    });
}

std::uint64_t checksum(const BinaryFile& file, Index offset, Index bytes, int threads) {
    return by_pieces(bytes, threads, [&](Index first, Index size) {
        std::vector<std::byte> content(size);
        file.read(offset + first, content.data(), size);
        return sum_of(offset + first, content);
    });
}

}  // namespace undula::io
