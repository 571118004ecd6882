#include "fft/tile.hpp"

#include <numeric>

#include "fft/roots.hpp"

namespace undula::fft {
namespace {

constexpr int widest_vector = 16;

/// Calls `use.operator()<R>()` with R = radix, which is at most the R given.
template <int R, class Use>
void with_radix(int radix, const Use& use) {
    if constexpr (R >= 2) {
        if constexpr (has_butterfly(R)) {
            if (radix == R) return use.template operator()<R>();
        }
        with_radix<R - 1>(radix, use);
    }
}

/// One butterfly on values `stride` apart. The inverse is the forward one run backwards on swapped parts.
template <int R, bool Inverse, bool Twiddled, class V>
UNDULA_HD void butterfly(Complex<V>* x, Index stride, const Complex<RealOf<V>>* twiddles) {
    Complex<V> v[R];
    UNDULA_UNROLL
    for (int r = 0; r < R; ++r) {
        v[r] = {x[r * stride].re, x[r * stride].im};
        if (Inverse) v[r] = Twiddled && r > 0 ? swapped(v[r]) * twiddles[r - 1] : swapped(v[r]);
    }
    dft<R>(v);
    UNDULA_UNROLL
    for (int r = 0; r < R; ++r) {
        const Complex<V> result =
            Inverse ? swapped(v[r]) : (Twiddled && r > 0 ? v[r] * twiddles[r - 1] : v[r]);
        x[r * stride].re = result.re;
        x[r * stride].im = result.im;
    }
}

/// One stage on all blocks of `block` values.
template <bool Inverse, class V>
void run_stage(Complex<V>* tile, int length, int block, int radix, const Complex<RealOf<V>>* twiddles) {
    with_radix<Tile<V>::largest_radix>(radix, [=]<int R>() {
        Target<sizeof(V)>::run([=] {
            const Index stride = block / R;
            for (Complex<V>* x = tile; x < tile + length; x += block) {
                butterfly<R, Inverse, false>(x, stride, twiddles);
                for (Index j = 1; j < stride; ++j)
                    butterfly<R, Inverse, true>(x + j, stride, twiddles + j * (R - 1));
            }
        });
    });
}

/// The first `stages` stages of the forward transform.
template <class V>
void descend(const TilePlan<RealOf<V>>& plan, Complex<V>* tile, int stages) {
    for (int stage = 0, block = plan.length; stage < stages; block /= plan.radices.radix[stage++]) {
        run_stage<false>(tile, plan.length, block, plan.radices.radix[stage],
                         &plan.twiddles[plan.length - block]);
    }
}

/// Their inverses, from the innermost out.
template <class V>
void ascend(const TilePlan<RealOf<V>>& plan, Complex<V>* tile, int stages) {
    int block = plan.length;
    for (int stage = 0; stage < stages; ++stage) block /= plan.radices.radix[stage];
    for (int stage = stages - 1; stage >= 0; --stage) {
        block *= plan.radices.radix[stage];
        run_stage<true>(tile, plan.length, block, plan.radices.radix[stage],
                        &plan.twiddles[plan.length - block]);
    }
}

template <int R, class V>
UNDULA_HD void filter_block(Complex<V>* x, const RealOf<V>* re, const RealOf<V>* im) {
    Complex<V> v[R];
    UNDULA_UNROLL
    for (int r = 0; r < R; ++r) v[r] = {x[r].re, x[r].im};
    dft<R>(v);
    UNDULA_UNROLL
    for (int r = 0; r < R; ++r) v[r] = swapped(v[r] * Complex<RealOf<V>>{re[r], im[r]});
    dft<R>(v);
    UNDULA_UNROLL
    for (int r = 0; r < R; ++r) {
        x[r].re = v[r].im;
        x[r].im = v[r].re;
    }
}

}  // namespace

template <class Real>
TilePlan<Real>::TilePlan(int points, int largest_radix)
    : length(points), mode_at(points), position_of(points) {
    std::iota(mode_at.begin(), mode_at.end(), 0);
    if (largest_radix == 0) {
        fftw = plan_fftw<Real>(Device(1), {.lengths = {length}});
    } else {
        radices = choose_radices(length, largest_radix);
        mode_at.assign(length, 0);
    }
    for (int stage = 0, block = length; stage < radices.count; block /= radices.radix[stage++]) {
        const int radix = radices.radix[stage];
        const int stride = block / radix;
        for (int j = 0; j < stride; ++j) {
            for (int r = 1; r < radix; ++r) twiddles.push_back(root_of_unity<Real>(Index{j} * r, block));
        }
        for (int position = 0; position < length; ++position) {
            mode_at[position] += position % block / stride * (length / block);
        }
    }
    numbers.resize(length + widest_vector);
    odd_numbers.resize(length + widest_vector);
    for (int position = 0; position < length; ++position) {
        position_of[mode_at[position]] = position;
        numbers[position] = static_cast<Real>(mode_number(mode_at[position], length));
        odd_numbers[position] = static_cast<Real>(odd_mode_number(mode_at[position], length));
    }
}

template <class V>
void Tile<V>::forward(const TilePlan<Real>& plan, Complex<V>* tile) {
    if constexpr (Lanes<V>::count == 1) {
        plan.fftw->run_in_place(tile, Direction::forward);
    } else {
        descend(plan, tile, plan.radices.count);
    }
}

template <class V>
void Tile<V>::inverse(const TilePlan<Real>& plan, Complex<V>* tile) {
    if constexpr (Lanes<V>::count == 1) {
        plan.fftw->run_in_place(tile, Direction::inverse);
    } else {
        ascend(plan, tile, plan.radices.count);
    }
}

template <class V>
void Tile<V>::filter(const TilePlan<Real>& plan, Complex<V>* tile, Factors<Real> factors) {
    const int length = plan.length;
    if constexpr (Lanes<V>::count == 1) {
        forward(plan, tile);
        for (int k = 0; k < length; ++k) tile[k] = tile[k] * Complex<Real>{factors.re[k], factors.im[k]};
        inverse(plan, tile);
    } else {
        const int outer = plan.radices.count - 1;
        descend(plan, tile, outer);
        with_radix<largest_radix>(plan.radices.radix[outer], [=]<int R>() {
            Target<sizeof(V)>::run([=] {
                for (int k = 0; k < length; k += R) filter_block<R>(tile + k, factors.re + k, factors.im + k);
            });
        });
        ascend(plan, tile, outer);
    }
}

template struct TilePlan<float>;
template struct TilePlan<double>;
UNDULA_FOR_EACH_VECTOR(template struct Tile);

}  // namespace undula::fft
