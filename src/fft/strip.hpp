// Lines in a CPU's cache. A strip is a few tiles of neighbouring lines: wide enough that a strided
// axis is read in whole runs of cache lines.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "fft/lines.hpp"
#include "fft/tile.hpp"
#include "fft/transfer.hpp"

namespace undula::fft {

/// `V` is what a tile is made of; `Wide` is the widest vector, which fills tables of factors.
template <class V, class Wide>
class Strip {
    using Real = RealOf<V>;
    static constexpr int width = Lanes<V>::count;
    static constexpr int filters_per_slot = 2;  ///< Whose factors are kept from one strip to the next.

public:
    struct Values {
        Complex<V>* tiles;
    };
    struct Reals {
        const Complex<V>* tiles;
        Index step;  ///< 0 where one element stands for all.
    };

    /// The memory that a strip of `lines` lines needs.
    static std::size_t bytes(int length, int lines, int slots) {
        return (slots + 1) * slot_size(length, lines) * sizeof(Complex<V>) +
               (filters_per_slot * slots + 1) * 2 * table_size(length) * sizeof(Real);
    }

    Strip(const TilePlan<Real>& plan, int lines, int slots, void* memory)
        : plan_(&plan),
          slot_size_(slot_size(plan.length, lines)),
          slots_(static_cast<Complex<V>*>(memory)),
          reals_(slots_ + slots * slot_size_),
          tables_(reinterpret_cast<Real*>(reals_ + slot_size_)),
          kept_filters_(filters_per_slot * slots),
          block_{.length = plan.length, .major = -1, .pitch = pitch(plan.length)} {}

    /// Prepares for one run of the program, on these lines.
    void move_to(int major, int first_minor, int lines) {
        same_major_ = major == block_.major;
        filters_ = 0;
        block_.major = major;
        block_.first_minor = first_minor;
        block_.lines = lines;
    }

    Values values(int slot) const { return {slots_ + slot * slot_size_}; }
    void park(int /*slot*/, Values /*a*/) const {}
    Values parked(int slot) const { return values(slot); }
    Values resume(int slot) const { return values(slot); }

    template <class T>
    void load(Values a, const LineView<T>& from) const {
        Transfer<V>::load(a.tiles, LineView<const T>{from.data, from.stride}, block_);
    }
    template <class T>
    void load_modes(Values a, const LineView<T>& from) const {
        Transfer<V>::load(a.tiles, LineView<const T>{from.data, from.stride}, block_of_modes());
    }
    template <class T>
    void store(const LineView<T>& to, Values a) const {
        Transfer<V>::store(to, a.tiles, block_);
    }
    template <class T>
    void store_modes(const LineView<T>& to, Values a) const {
        Transfer<V>::store(to, a.tiles, block_of_modes());
    }
    Reals read(const LineView<const Real>& from) const {
        if (from.data) {
            Transfer<V>::load(reals_, from, block_);
        } else {
            reals_->re = V{};
        }
        return {reals_, from.data ? 1 : 0};
    }

    template <class F, class... Arrays>
    void each_point(const F& f, const Arrays&... arrays) const {
        visit([](int position) { return position; }, f, arrays...);
    }
    template <class F, class... Arrays>
    void each_mode(const F& f, const Arrays&... arrays) const {
        visit([modes = plan_->mode_at.data()](int position) { return modes[position]; }, f, arrays...);
    }

    void forward(Values a) const {
        for (int tile = 0; tile < tiles(); ++tile) Tile<V>::forward(*plan_, a.tiles + tile * block_.pitch);
    }
    void inverse(Values a) const {
        for (int tile = 0; tile < tiles(); ++tile) Tile<V>::inverse(*plan_, a.tiles + tile * block_.pitch);
    }

    template <class F>
    void filter(Values a, bool by_line, const F& f) {
        if (by_line) {
            forward(a);
            const int length = block_.length;
            each_mode([=](const Site<V>& at, Complex<V>& v) { v = v * filter_factor(f, at, length); }, a);
            inverse(a);
            return;
        }
        const int table = std::min(filters_++, kept_filters_);
        Real* const re = tables_ + 2 * table * table_size(block_.length);
        const Factors<Real> factors{.re = re, .im = re + table_size(block_.length)};
        if (!same_major_ || table == kept_filters_) tabulate(factors, f);
        for (int tile = 0; tile < tiles(); ++tile)
            Tile<V>::filter(*plan_, a.tiles + tile * block_.pitch, factors);
    }

private:
    /// Whole cache lines, and an odd number of them, so that the tiles fall into different cache sets.
    static Index pitch(int length) {
        constexpr Index per_line = ceil_div<Index>(64, sizeof(Complex<V>));
        return (ceil_div<Index>(length, per_line) | 1) * per_line;
    }
    static Index slot_size(int length, int lines) { return ceil_div(lines, width) * pitch(length); }
    static Index table_size(int length) { return ceil_div(length, 16) * Index{16}; }

    int tiles() const { return ceil_div(block_.lines, width); }

    Block block_of_modes() const {
        Block block = block_;
        block.order = plan_->position_of.data();
        return block;
    }

    /// `f` and the arrays come by value, so that the compiler can see that no store changes them.
    template <class IndexAt, class F, class... Arrays>
    void visit(IndexAt index_at, const F f, const Arrays... arrays) const {
        const Block block = block_;
        for (int tile = 0; tile < tiles(); ++tile) {
            Site<V> at{.along = 0,
                       .major = block.major,
                       .minor = {},
                       .first_minor = block.first_minor + tile * width,
                       .last_minor = block.first_minor + block.lines - 1};
            at.minor = at.gather([](int minor) { return static_cast<Real>(minor); });
            for (int position = 0; position < block.length; ++position) {
                at.along = index_at(position);
                f(at, element(arrays, tile * block.pitch + position)...);
            }
        }
    }

    template <class F>
    void tabulate(Factors<Real> factors, const F f) const {
        const Real normalisation = Real{1} / static_cast<Real>(block_.length);
        for (int first = 0; first < block_.length; first += Lanes<Wide>::count) {
            Mode<Wide> mode{.number = {}, .odd_number = {}, .major = block_.major, .minor = {}};
            std::memcpy(&mode.number, &plan_->numbers[first], sizeof(Wide));
            std::memcpy(&mode.odd_number, &plan_->odd_numbers[first], sizeof(Wide));
            const Complex<Wide> factor = scaled(f(mode), normalisation);
            std::memcpy(factors.re + first, &factor.re, sizeof(Wide));
            std::memcpy(factors.im + first, &factor.im, sizeof(Wide));
        }
    }

    static Complex<V>& element(Values a, Index n) { return a.tiles[n]; }
    static V element(Reals a, Index n) { return a.tiles[n * a.step].re; }

    const TilePlan<Real>* plan_;
    Index slot_size_;
    Complex<V>* slots_;
    Complex<V>* reals_;
    Real* tables_;
    int kept_filters_;
    Block block_;
    int filters_ = 0;
    bool same_major_ = false;
};

}  // namespace undula::fft
