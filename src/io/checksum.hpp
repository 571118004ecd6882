#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "io/binary_file.hpp"

namespace undula::io {

/// The sum, modulo 2^64, of each 32-bit word times an odd hash of its place. So pieces can be summed in any
/// order and on any rank, and a changed word always shows. `offset` is the first byte's, a multiple of 4.
std::uint64_t checksum(Index offset, std::span<const std::byte> bytes, int threads = 1);
/// Of some bytes of a file.
std::uint64_t checksum(const BinaryFile& file, Index offset, Index bytes, int threads);

}  // namespace undula::io
