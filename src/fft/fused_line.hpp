// Lines in a GPU's registers. A few threads share a line, each holding up to 24 of its values, and
// trade them through shared memory between the stages of a Stockham transform.
#pragma once

#include "fft/butterfly.hpp"
#include "fft/lines.hpp"

namespace undula::fft {

/// How a block of threads holds its lines.
struct BlockShape {
    int length;
    int lines;
    bool contiguous;  ///< Whether the points of a line are neighbours in memory.
    int value_bytes;
    int parked = 0;    ///< The slots that wait in shared memory.
    int largest = 16;  ///< Of the radices.

    constexpr Radices radices() const { return choose_radices(length, largest); }

    /// A butterfly of the last stage. With radices like 5, 9 and 9 that would leave nearly half the threads
    /// idle in two stages, so there it is two of the first.
    constexpr int values_per_thread() const {
        const auto [count, radix] = radices();
        const bool is_lopsided =
            count == 3 && radix[0] == 5 && radix[1] == radix[2] && radix[2] > 5 && radix[2] < 10;
        return is_lopsided ? 10 : radix[count - 1];
    }

    /// The radix of a stage; the inverse takes them backwards, to end in the layout that `forward` began in.
    constexpr int radix(int stage, bool inverse) const {
        return radices().radix[inverse ? radices().count - 1 - stage : stage];
    }

    /// The length of the transforms that are complete before a stage.
    constexpr int done(int stage, bool inverse) const {
        return stage == 0 ? 1 : done(stage - 1, inverse) * radix(stage - 1, inverse);
    }

    constexpr int threads_per_line() const {
        int threads = 1;
        for (int stage = 0; stage < radices().count; ++stage) {
            const int r = radix(stage, false);
            const int needed = ceil_div(length / r, values_per_thread() / r);
            threads = needed > threads ? needed : threads;
        }
        return threads;
    }

    constexpr int threads() const { return lines * threads_per_line(); }

    /// After the first stage, threads write runs of `radix` values. A gap after each run spreads them over
    /// the banks, unless the run is odd or the lines side by side already fill the banks.
    constexpr bool has_gaps(bool inverse) const {
        return radix(0, inverse) % 2 == 0 && (contiguous || lines * value_bytes < 128);
    }

    /// The room for one line in shared memory.
    constexpr int pitch() const {
        if (radices().count == 1) return 0;
        int values = length + (has_gaps(false)  ? length / radix(0, false)
                               : has_gaps(true) ? length / radix(0, true)
                                                : 0);
        while (contiguous && (values - threads_per_line()) * value_bytes % 128 != 0) ++values;
        return values;
    }

    /// Whether a filter's factors are computed once for the block, into shared memory.
    constexpr bool shares_factors() const { return lines > 2 && radices().count > 1; }
    constexpr int working_values() const { return lines * pitch() + (shares_factors() ? length : 0); }
    constexpr int shared_bytes() const {
        return (working_values() + parked * threads() * values_per_thread()) * value_bytes;
    }
};

/// `Block` gives this thread's place and the block's barrier and shared memory. Tests supply their own.
template <class Real, int Length, int LineCount, bool Contiguous, class Block, int Largest = 16>
class FusedLine {
    using Value = Complex<Real>;
    static constexpr BlockShape shape{Length, LineCount, Contiguous, sizeof(Value), 0, Largest};
    static constexpr int stages = shape.radices().count;
    static constexpr int threads = shape.threads_per_line();
    static constexpr int pitch = shape.pitch();
    static constexpr int working_values = shape.working_values();
    static constexpr int held = shape.values_per_thread();
    static constexpr int point_radix = shape.radix(0, false);
    static constexpr int mode_radix = shape.radix(0, true);

public:
    struct Values {
        Value v[held];
    };
    struct Reals {
        const Real* line;
        Index stride;
    };
    struct Parked {
        Value* first;
        int stride;
    };

    /// `twiddles` are those of `fused_twiddles`. Slots are parked in the thread's `own` memory if it has any,
    /// and otherwise at the end of the shared memory.
    UNDULA_HD FusedLine(const Block& block, const Lines& lines, const Value* twiddles, Value* own = nullptr)
        : block_(block),
          twiddles_(twiddles),
          parking_(own ? Parked{own, 1}
                       : Parked{shared() + working_values + block.thread(), threads * LineCount}),
          thread_(Contiguous ? block.thread() % threads : block.thread() / LineCount),
          lane_(Contiguous ? block.thread() / threads : block.thread() % LineCount) {
        const unsigned tiles = ceil_div(lines.minors, LineCount);
        const int minor = static_cast<int>(block.index() % tiles) * LineCount + lane_;
        major_ = lines.first_major + static_cast<int>(block.index() / tiles);
        // Threads past the last line repeat it, to keep the barriers whole, and store nothing.
        spare_ = minor >= lines.minors;
        minor_ = lines.first_minor + (spare_ ? lines.minors - 1 : minor);
    }

    UNDULA_HD Values values(int /*slot*/) const { return {}; }

    UNDULA_HD Parked parked(int slot) const {
        return {parking_.first + slot * held * parking_.stride, parking_.stride};
    }
    UNDULA_HD void park(int slot, const Values& a) const {
        visit<point_radix>([&, place = parked(slot)](int n, int j) { element(place, n, j) = a.v[n]; });
    }
    UNDULA_HD Values resume(int slot) const {
        Values a{};
        visit<point_radix>([&, place = parked(slot)](int n, int j) { a.v[n] = element(place, n, j); });
        return a;
    }

    template <class T>
    UNDULA_HD void load(Values& a, const LineView<T>& from) const {
        load_as<point_radix>(a, from);
    }
    template <class T>
    UNDULA_HD void load_modes(Values& a, const LineView<T>& from) const {
        load_as<mode_radix>(a, from);
    }
    template <class T>
    UNDULA_HD void store(const LineView<T>& to, const Values& a) const {
        store_as<point_radix>(to, a);
    }
    template <class T>
    UNDULA_HD void store_modes(const LineView<T>& to, const Values& a) const {
        store_as<mode_radix>(to, a);
    }
    UNDULA_HD Reals read(const LineView<const Real>& from) const {
        return {from.data ? from.line(major_, minor_) : nullptr, step(from)};
    }

    template <class F, class... Arrays>
    UNDULA_HD void each_point(const F& f, Arrays&... arrays) const {
        visit<point_radix>([&](int n, int j) { f(site(j), element(arrays, n, j)...); });
    }
    template <class F, class... Arrays>
    UNDULA_HD void each_mode(const F& f, Arrays&... arrays) const {
        visit<mode_radix>([&](int n, int k) { f(site(k), element(arrays, n, k)...); });
    }

    UNDULA_HD void forward(Values& a) const { transform<0, false>(a); }
    UNDULA_HD void inverse(Values& a) const {
        swap_parts(a);
        transform<0, true>(a);
        swap_parts(a);
    }

    template <class F>
    UNDULA_HD void filter(Values& a, bool by_line, const F& f) const {
        constexpr bool can_share = shape.shares_factors();
        Value* const factors = shared() + LineCount * pitch;
        if (can_share && !by_line) {  // the barriers of the transforms guard this table too
            for (int k = block_.thread(); k < Length; k += threads * LineCount) {
                factors[k] = filter_factor(f, site(k), Length);
            }
        }
        forward(a);
        if (can_share && !by_line) {
            visit<mode_radix>([&](int n, int k) { a.v[n] = a.v[n] * factors[k]; });
        } else {
            visit<mode_radix>([&](int n, int k) { a.v[n] = a.v[n] * filter_factor(f, site(k), Length); });
        }
        inverse(a);
    }

private:
    /// Calls `f(first register, butterfly)` for this thread's butterflies in a stage of radix R.
    template <int R, class F>
    UNDULA_HD void each_butterfly(const F& f) const {
        constexpr int butterflies = Length / R;
        constexpr int each = ceil_div(butterflies, threads);
        UNDULA_UNROLL
        for (int c = 0; c < each; ++c) {
            const int b = thread_ + c * threads;
            if ((c + 1) * threads <= butterflies || b < butterflies) f(c * R, b);
        }
    }

    /// Calls `f(register, index in the line)` for the values that those butterflies read.
    template <int R, class F>
    UNDULA_HD void visit(const F& f) const {
        each_butterfly<R>([&](int first, int b) {
            UNDULA_UNROLL
            for (int r = 0; r < R; ++r) f(first + r, b + r * (Length / R));
        });
    }

    template <int Stage, bool Inverse>
    UNDULA_HD void transform(Values& a) const {
        constexpr int R = shape.radix(Stage, Inverse);
        constexpr int done = shape.done(Stage, Inverse);
        each_butterfly<R>([&](int first, int b) {
            if constexpr (Stage > 0) {
                const Value* const w = twiddles_ + (Inverse ? Length : 0) + b % done;
                UNDULA_UNROLL
                for (int r = 1; r < R; ++r) a.v[first + r] = a.v[first + r] * w[r * done];
            }
            dft<R>(a.v + first);
        });
        if constexpr (Stage + 1 < stages) {
            constexpr int next = shape.radix(Stage + 1, Inverse);
            constexpr int gap = Stage == 0 && shape.has_gaps(Inverse) ? 1 : 0;
            block_.barrier();
            each_butterfly<R>([&](int first, int b) {
                const int start = b / done * done * (R + gap) + b % done;
                UNDULA_UNROLL
                for (int r = 0; r < R; ++r) exchanged(start + r * done) = a.v[first + r];
            });
            block_.barrier();
            each_butterfly<next>([&](int first, int b) {
                constexpr int stride = Length / next + gap * Length / next / R;
                UNDULA_UNROLL
                for (int r = 0; r < next; ++r) a.v[first + r] = exchanged(b + gap * b / R + r * stride);
            });
            transform<Stage + 1, Inverse>(a);
        }
    }

    template <int R, class T>
    UNDULA_HD void load_as(Values& a, const LineView<T>& from) const {
        const T* const line = from.line(major_, minor_);
        visit<R>([&](int n, int j) { a.v[n] = line[j * step(from)]; });
    }

    template <int R, class T>
    UNDULA_HD void store_as(const LineView<T>& to, const Values& a) const {
        if (spare_) return;
        T* const line = to.line(major_, minor_);
        visit<R>([&](int n, int j) { assign(line[j * step(to)], a.v[n]); });
    }

    template <class T>
    UNDULA_HD static Index step(const LineView<T>& view) {
        return Contiguous ? 1 : view.stride.along;
    }

    UNDULA_HD static void swap_parts(Values& a) {
        UNDULA_UNROLL
        for (int n = 0; n < held; ++n) a.v[n] = swapped(a.v[n]);
    }

    UNDULA_HD static Value& element(Values& a, int n, int /*j*/) { return a.v[n]; }
    UNDULA_HD static Value& element(const Parked& a, int n, int /*j*/) { return a.first[n * a.stride]; }
    UNDULA_HD static Real element(const Reals& a, int /*n*/, int j) {
        return a.line ? a.line[j * a.stride] : 0;
    }

    UNDULA_HD Site<Real> site(int along) const {
        return {along, major_, static_cast<Real>(minor_), minor_, minor_};
    }
    UNDULA_HD Value* shared() const { return static_cast<Value*>(block_.shared()); }
    UNDULA_HD Value& exchanged(int position) const {
        return shared()[Contiguous ? lane_ * pitch + position : position * LineCount + lane_];
    }

    Block block_;
    const Value* twiddles_;
    Parked parking_;
    int thread_;  ///< Among those that share the line.
    int lane_;    ///< Which of the block's lines that is.
    int major_ = 0;
    int minor_ = 0;
    bool spare_ = false;
};

#ifdef __CUDACC__
struct CudaBlock {
    bool backwards;

    __device__ unsigned index() const { return backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x; }
    __device__ unsigned thread() const { return threadIdx.x; }
    __device__ void barrier() const { __syncthreads(); }
    __device__ void* shared() const {
        extern __shared__ Complex<double> memory[];
        return memory;
    }
};
#endif

}  // namespace undula::fft
