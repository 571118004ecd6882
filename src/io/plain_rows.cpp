#include "io/plain_rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <span>

#include "core/text.hpp"
#include "io/cells.hpp"

namespace undula::io {
namespace {

template <class Real, std::size_t Count>
constexpr auto powers_of_ten = [] {
    std::array<Real, Count> powers{1};
    for (std::size_t n = 1; n < Count; ++n) powers[n] = 10 * powers[n - 1];
    return powers;
}();

/// digits · 10^exponent, if that is quick. One product or quotient of two exact numbers is rounded correctly
/// (Clinger). In x86's long double, rounding it again does harm only if it lies halfway between two doubles.
std::optional<double> scaled_exactly(std::uint64_t digits, std::ptrdiff_t exponent) {
    const std::ptrdiff_t size = std::abs(exponent);
    if (digits <= std::uint64_t{1} << 53 && size <= 22) {
        const auto exact = static_cast<double>(static_cast<std::int64_t>(digits));
        const double power = powers_of_ten<double, 23>[size];
        return exponent < 0 ? exact / power : exact * power;
    }
    if (std::numeric_limits<long double>::digits != 64 || size > 27) return {};
    const long double power = powers_of_ten<long double, 28>[size];
    const long double wide = exponent < 0 ? digits / power : digits * power;
    std::uint64_t bits = 0;
    std::memcpy(&bits, &wide, sizeof bits);
    return (bits & 0x7FF) == 0x400 ? std::nullopt : std::optional(static_cast<double>(wide));
}

/// A place in text that ends with a line end, so that no loop needs another check.
class Cursor {
public:
    Cursor(std::string_view text, const PlainFormat& format)
        : at_(text.data()),
          end_(text.data() + text.size()),
          slots_(format.slots),
          wanted_(format.width + std::ranges::count(slots_, PlainFormat::stamp)),
          separator_(format.separator),
          quoted_mark_(format.decimal_mark),
          bare_mark_(quoted_mark_ == separator_ ? '\0' : quoted_mark_) {}

    const char* at() const { return at_; }
    bool is_done() const { return at_ == end_; }

    bool read_row(double* numbers, std::vector<Stamp>& stamps) {
        std::size_t found = 0;
        if (*at_ == '/') return false;
        for (std::size_t place = 0;; ++place) {
            skip_blanks();
            const bool is_quoted = *at_ == '"';
            if (is_quoted) ++at_;
            const int slot = place < slots_.size() ? slots_[place] : PlainFormat::ignored;
            if (slot >= 0) {
                if (!read_number(numbers[slot], is_quoted ? quoted_mark_ : bare_mark_)) return false;
                ++found;
            } else if (slot == PlainFormat::stamp) {
                const std::optional<Stamp> stamp = parse_stamp(take_text(is_quoted));
                if (!stamp) return false;
                stamps.push_back(*stamp);
                ++found;
            } else if (!may_skip(take_text(is_quoted), place, slot)) {
                return false;
            }
            if (is_quoted && *at_++ != '"') return false;
            const char* const cell_end = at_;
            skip_blanks();
            if (*at_ == '\r' && at_[1] == '\n') ++at_;
            if (*at_ == '\n') break;
            if (separator_ == blanks ? at_ == cell_end : *at_++ != separator_) return false;
        }
        ++at_;
        return found == wanted_;
    }

private:
    void skip_blanks() {
        while (*at_ == ' ' || (*at_ == '\t' && separator_ != '\t')) ++at_;
    }

    /// It stops short of what may start a comment or a no-break space.
    std::string_view take_text(bool is_quoted) {
        const char* const start = at_;
        const char last = is_quoted ? '"' : separator_;
        while (static_cast<unsigned char>(*at_) >= ' ' && *at_ != last && *at_ != '"' && *at_ != '#' &&
               *at_ != '%' && *at_ != '\xC2')
            ++at_;
        return trimmed({start, at_});
    }

    /// Words at the start of a line could be a heading or a summary. Between blanks, "" takes no place.
    bool may_skip(std::string_view cell, std::size_t place, int slot) const {
        if (cell.empty()) return separator_ != blanks;
        const bool is_numeric = is_digit(cell[0]) || cell[0] == '-' || cell[0] == '+' || cell[0] == '.';
        return slot == PlainFormat::no_number ? !is_numeric : place > 0 || is_numeric;
    }

    /// Up to eight at a time, by Lemire's three products. Returns how many there were.
    std::ptrdiff_t add_digits(std::uint64_t& value) {
        const char* const start = at_;
        while (std::endian::native == std::endian::little && end_ - at_ >= 8 && is_digit(*at_)) {
            std::uint64_t word = 0;
            std::memcpy(&word, at_, 8);
            const std::uint64_t others =
                ((word + 0x4646464646464646) | (word - 0x3030303030303030)) & 0x8080808080808080;
            if (others == 0) {
                value *= powers_of_ten<std::uint64_t, 9>[8];
                at_ += 8;
            } else {
                const int count = std::countr_zero(others) / 8;
                if (count < 4) break;
                word <<= 64 - 8 * count;
                value *= powers_of_ten<std::uint64_t, 9>[count];
                at_ += count;
            }
            word = (word & 0x0F0F0F0F0F0F0F0F) * (10 * 0x100 + 1) >> 8;
            word = (word & 0x00FF00FF00FF00FF) * (100 * 0x10000 + 1) >> 16;
            value += (word & 0x0000FFFF0000FFFF) * (10'000 * 0x100000000 + 1) >> 32;
        }
        for (; is_digit(*at_); ++at_) value = 10 * value + (*at_ - '0');
        return at_ - start;
    }

    bool read_number(double& number, char mark) {
        const bool is_negative = *at_ == '-';
        at_ += is_negative | (*at_ == '+');
        const char* const start = at_;
        std::uint64_t digits = 0;
        for (; is_digit(*at_); ++at_) digits = 10 * digits + (*at_ - '0');
        std::ptrdiff_t count = at_ - start;
        std::ptrdiff_t exponent = 0;
        if (*at_ == mark && mark != 0) {
            ++at_;
            exponent = -add_digits(digits);
            if (exponent == 0) return false;
            count -= exponent;
        }
        if (count == 0) return false;
        if ((*at_ | 0x20) == 'e') {
            const bool is_small = *++at_ == '-';
            at_ += is_small | (*at_ == '+');
            const char* const first = at_;
            std::ptrdiff_t power = 0;
            for (; is_digit(*at_) && at_ - first < 4; ++at_) power = 10 * power + (*at_ - '0');
            if (at_ == first) return false;
            exponent += is_small ? -power : power;
        }
        const std::optional<double> quick = count <= 19 ? scaled_exactly(digits, exponent) : std::nullopt;
        number = quick ? *quick : parse_number({start, at_}).value_or(HUGE_VAL);
        number =
            std::bit_cast<double>(std::bit_cast<std::uint64_t>(number) | std::uint64_t{is_negative} << 63);
        return std::isfinite(number);
    }

    const char* at_;
    const char* end_;
    std::span<const int> slots_;
    std::size_t wanted_;
    char separator_;
    char quoted_mark_;
    char bare_mark_;
};

}  // namespace

void read_plain(std::string_view text, const PlainFormat& format, PlainRows& rows) {
    text = text.substr(0, text.rfind('\n') + 1);
    Cursor cursor(text, format);
    const char* end = text.data();
    std::size_t count = 0;
    rows.stamps.clear();
    for (; !cursor.is_done(); ++count, end = cursor.at()) {
        if (rows.numbers.size() < (count + 1) * format.width)
            rows.numbers.resize(2 * (count + 1) * format.width);
        if (!cursor.read_row(&rows.numbers[count * format.width], rows.stamps)) break;
    }
    rows.count = count;
    rows.bytes = end - text.data();
    rows.start = text.substr(0, std::min(text.find('\n', 32) + 1, rows.bytes));
}

}  // namespace undula::io
