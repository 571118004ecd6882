#include "fft/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

namespace undula::fft {
namespace {

constexpr int cache_line = 64;
/// Strides defeat the hardware's prefetcher, so rows are asked for this far ahead.
constexpr int rows_ahead = 8;

/// Lane n of the result is lane `Pick{}(n)` of a and b laid end to end.
template <class Pick, class V>
UNDULA_HD V shuffled(const V& a, const V& b) {
    return [&]<int... n>(std::integer_sequence<int, n...>) {
        return __builtin_shufflevector(a, b, Pick{}(n)...);
    }(std::make_integer_sequence<int, Lanes<V>::count>{});
}

/// Transposes a square of vectors by swapping ever larger blocks across the diagonal.
template <int Size = 1, class V>
UNDULA_HD void transpose(V* rows) {
    constexpr int width = Lanes<V>::count;
    if constexpr (Size < width) {
        using Upper = decltype([](int n) { return (n & Size) != 0 ? n - Size + width : n; });
        using Lower = decltype([](int n) { return (n & Size) != 0 ? n + width : n + Size; });
        UNDULA_UNROLL
        for (int row = 0; row < width; ++row) {
            if ((row & Size) != 0) continue;
            const V upper = rows[row];
            rows[row] = shuffled<Upper>(upper, rows[row + Size]);
            rows[row + Size] = shuffled<Lower>(upper, rows[row + Size]);
        }
        transpose<2 * Size>(rows);
    }
}

/// Copies between a field of `Parts` numbers a point (1 or 2) and tiles, in the direction that const allows.
template <int Parts, class Number, class Element>
class Copier {
    using V = decltype(Element::re);
    using Real = RealOf<V>;
    static constexpr int width = Lanes<V>::count;
    static constexpr bool loading = std::is_const_v<Number>;

public:
    template <class T>
    Copier(const LineView<T>& view, Element* tiles, const Block& block)
        : field_(reinterpret_cast<Number*>(view.line(block.major, block.first_minor))),
          along_(view.stride.along * Parts),
          across_(view.stride.minor * Parts),
          tiles_(tiles),
          block_(block) {}

    void operator()() const {
        const int whole_tiles = block_.lines / width;
        if (along_ == Parts) {
            for (int tile = 0; tile < whole_tiles; ++tile) copy_lines(tile);
        } else {
            for (int j = 0; j < block_.length; ++j) copy_row(j, whole_tiles);
        }
        if (const int rest = block_.lines % width; rest > 0) {
            for (int j = 0; j < block_.length; ++j) copy_singly(whole_tiles, j, rest);
        }
    }

private:
    Element& element(int tile, int j) const {
        return tiles_[tile * block_.pitch + (block_.order ? block_.order[j] : j)];
    }

    static auto& part(Element& value, int n) { return n == 0 ? value.re : value.im; }

    static V load(const Real* from) {
        V v;
        std::memcpy(&v, from, sizeof(V));
        return v;
    }

    static void store(Real* to, const V& v) { std::memcpy(to, &v, sizeof(V)); }

    /// Lines that are contiguous: squares of numbers are transposed.
    void copy_lines(int tile) const {
        int j = 0;
        if constexpr (width > 1) {
            Number* const lines = field_ + tile * width * across_;
            for (; j + width / Parts <= block_.length; j += width / Parts) {
                V square[width];
                UNDULA_UNROLL
                for (int n = 0; n < width; ++n) {
                    square[n] = loading ? load(lines + n * across_ + j * Parts)
                                        : part(element(tile, j + n / Parts), n % Parts);
                }
                transpose(square);
                UNDULA_UNROLL
                for (int n = 0; n < width; ++n) {
                    if constexpr (loading) {
                        part(element(tile, j + n / Parts), n % Parts) = square[n];
                    } else {
                        store(lines + n * across_ + j * Parts, square[n]);
                    }
                }
            }
        }
        for (; j < block_.length; ++j) copy_singly(tile, j, width);
    }

    /// Lines that lie side by side: each vector is in memory already, but for the interleaved parts.
    void copy_row(int j, int tiles) const {
        Number* row = field_ + j * along_;
        if (j + rows_ahead < block_.length) {
            for (int n = 0; n < block_.lines * Parts; n += cache_line / sizeof(Real)) {
                __builtin_prefetch(row + rows_ahead * along_ + n);
            }
        }
        for (int tile = 0; tile < tiles; ++tile, row += width * Parts) {
            Element& value = element(tile, j);
            if constexpr (width == 1) {
                copy_singly(tile, j, 1);
            } else if constexpr (Parts == 1 && loading) {
                value.re = load(row);
            } else if constexpr (Parts == 1) {
                store(row, value.re);
            } else if constexpr (loading) {
                const V low = load(row);
                const V high = load(row + width);
                value.re = shuffled<decltype([](int n) { return 2 * n; })>(low, high);
                value.im = shuffled<decltype([](int n) { return 2 * n + 1; })>(low, high);
            } else {
                using Low = decltype([](int n) { return n % 2 * width + n / 2; });
                using High = decltype([](int n) { return n % 2 * width + (width + n) / 2; });
                const V re = value.re;
                const V im = value.im;
                store(row, shuffled<Low>(re, im));
                store(row + width, shuffled<High>(re, im));
            }
        }
    }

    void copy_singly(int tile, int j, int lanes) const {
        Number* const first = field_ + tile * width * across_ + j * along_;
        for (int n = 0; n < Parts; ++n) {
            Real numbers[width] = {};
            if constexpr (loading) {
                for (int lane = 0; lane < lanes; ++lane) numbers[lane] = first[lane * across_ + n];
                part(element(tile, j), n) = load(numbers);
            } else {
                store(numbers, part(element(tile, j), n));
                for (int lane = 0; lane < lanes; ++lane) first[lane * across_ + n] = numbers[lane];
            }
        }
    }

    Number* field_;
    Index along_;
    Index across_;
    Element* tiles_;
    Block block_;
};

}  // namespace

template <class V>
void Transfer<V>::load(Complex<V>* tiles, const LineView<const Complex<Real>>& from, const Block& block) {
    Target<sizeof(V)>::run(Copier<2, const Real, Complex<V>>(from, tiles, block));
}

template <class V>
void Transfer<V>::store(const LineView<Complex<Real>>& to, const Complex<V>* tiles, const Block& block) {
    Target<sizeof(V)>::run(Copier<2, Real, const Complex<V>>(to, tiles, block));
}

template <class V>
void Transfer<V>::load(Complex<V>* tiles, const LineView<const Real>& from, const Block& block) {
    Target<sizeof(V)>::run(Copier<1, const Real, Complex<V>>(from, tiles, block));
}

template <class V>
void Transfer<V>::store(const LineView<Real>& to, const Complex<V>* tiles, const Block& block) {
    Target<sizeof(V)>::run(Copier<1, Real, const Complex<V>>(to, tiles, block));
}

UNDULA_FOR_EACH_VECTOR(template struct Transfer);

}  // namespace undula::fft
