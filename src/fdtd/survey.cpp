#include "fdtd/survey.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "core/host.hpp"

namespace undula::fdtd {
namespace {

/// The finaliser of Steele, Lea and Flood's SplitMix generator.
std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

}  // namespace

void Survey::add(Index first, std::span<const double> values, int threads) {
    constexpr Index chunk = 4096;
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::vector<Survey> parts(ceil_div(Index{std::ssize(values)}, chunk));
    parallel_for(threads, std::ssize(parts), [&](Index number, int) {
        Survey part;
        for (Index n = number * chunk; n < std::min<Index>((number + 1) * chunk, std::ssize(values)); ++n) {
            const double u = values[n] + 0.0;
            part.sum_squares += u * u;
            part.max_abs = std::max(part.max_abs, std::abs(u));
            part.checksum += mix(std::bit_cast<std::uint64_t>(u) + golden_ratio * (first + n + 1));
        }
        parts[number] = part;
    });
    for (const Survey& part : parts) {
        sum_squares += part.sum_squares;
        max_abs = std::isnan(part.sum_squares) ? INFINITY : std::max(max_abs, part.max_abs);
        checksum += part.checksum;
    }
}

}  // namespace undula::fdtd
