#include "fdtd/survey.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <vector>

#include "core/host.hpp"

namespace undula::fdtd {
namespace {

constexpr int fraction_bits = 52;

/// The finaliser of Steele, Lea and Flood's SplitMix generator.
std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

}  // namespace

void Survey::add_piece(Index first, std::span<const double> values) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    for (Index n = 0; n < std::ssize(values); ++n) {
        const double u = values[n] + 0.0;
        // The square of a NaN may have a sign, and compilers drop std::abs from a square.
        const auto square = std::bit_cast<std::uint64_t>(u * u) << 1 >> 1;
        const std::uint64_t exponent = square >> fraction_bits;
        squares_[exponent] += square - ((exponent - (exponent > 0 ? 1 : 0)) << fraction_bits);
        max_abs_ = std::isnan(u) ? INFINITY : std::max(max_abs_, std::abs(u));
        checksum_ += mix(std::bit_cast<std::uint64_t>(u) + golden_ratio * (first + n + 1));
    }
}

void Survey::add(Index first, std::span<const double> values, int threads) {
    const Index count = std::ssize(values);
    std::vector<Survey> parts(threads_for(count / 16, threads));
    parallel_for(threads, std::ssize(parts), [&](Index n, int) {
        const Index begin = count * n / std::ssize(parts);
        parts[n].add_piece(first + begin, values.subspan(begin, count * (n + 1) / std::ssize(parts) - begin));
    });
    for (const Survey& part : parts) *this += part;
}

Survey& Survey::operator+=(const Survey& other) {
    std::ranges::transform(squares_, other.squares_, squares_.begin(), std::plus());
    max_abs_ = std::max(max_abs_, other.max_abs_);
    checksum_ += other.checksum_;
    return *this;
}

double Survey::sum_squares() const {
    constexpr int bias = 1023;
    double sum = 0;
    for (int exponent = 0; exponent < std::ssize(squares_); ++exponent)
        sum +=
            std::ldexp(static_cast<double>(squares_[exponent]), std::max(exponent, 1) - bias - fraction_bits);
    return sum;
}

}  // namespace undula::fdtd
