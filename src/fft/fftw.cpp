// The only file that uses FFTW, which is under the GPL.
#include <fftw3.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <string_view>

#include "core/host.hpp"
#include "device/buffer.hpp"
#include "device/kernel_cache.hpp"
#include "device/simd.hpp"
#include "fft/library_plan.hpp"
#include "undula/error.hpp"

namespace undula::fft {
namespace {

template <class Real>
struct Fftw;

// FFTW has a set of names for each precision.
#define UNDULA_FFTW(Real, prefix)                                                 \
    template <>                                                                   \
    struct Fftw<Real> {                                                           \
        using Plan = prefix##_plan_s;                                             \
        using Value = prefix##_complex;                                           \
        static constexpr auto plan = prefix##_plan_guru64_dft;                    \
        static constexpr auto plan_from_real = prefix##_plan_guru64_dft_r2c;      \
        static constexpr auto plan_to_real = prefix##_plan_guru64_dft_c2r;        \
        static constexpr auto execute = prefix##_execute_dft;                     \
        static constexpr auto execute_from_real = prefix##_execute_dft_r2c;       \
        static constexpr auto execute_to_real = prefix##_execute_dft_c2r;         \
        static constexpr auto destroy = prefix##_destroy_plan;                    \
        static constexpr auto init_threads = prefix##_init_threads;               \
        static constexpr auto threads = prefix##_planner_nthreads;                \
        static constexpr auto set_threads = prefix##_plan_with_nthreads;          \
        static constexpr auto export_wisdom = prefix##_export_wisdom_to_string;   \
        static constexpr auto import_wisdom = prefix##_import_wisdom_from_string; \
        static constexpr auto forget_wisdom = prefix##_forget_wisdom;             \
    }
UNDULA_FFTW(double, fftw);
UNDULA_FFTW(float, fftwf);

/// FFTW's planner is one global object.
std::unique_lock<std::mutex> lock_planner() {
    static std::mutex mutex;
    return std::unique_lock(mutex);
}

/// The planner, with these threads and this wisdom alone. It is left as it was found, so that one measured
/// plan does not change how later estimated ones round, nor the plans of a program that uses FFTW itself.
template <class Real>
class Planner {
    using Api = Fftw<Real>;

public:
    Planner(int threads, const std::string& own_wisdom) {
        Api::init_threads();
        threads_ = Api::threads();
        wisdom_ = wisdom();
        set(threads, own_wisdom);
    }
    Planner(const Planner&) = delete;
    Planner& operator=(const Planner&) = delete;
    ~Planner() { set(threads_, wisdom_); }

    static std::string wisdom() {
        const std::unique_ptr<char, decltype(&std::free)> text(Api::export_wisdom(), std::free);
        return text ? text.get() : "";
    }

private:
    static void set(int threads, const std::string& text) {
        Api::set_threads(threads);
        Api::forget_wisdom();
        Api::import_wisdom(text.c_str());
    }

    int threads_ = 1;
    std::string wisdom_;
};

/// A long batch goes to our threads in blocks, each of which is scaled while it is still in cache.
/// A short one is a single block, for FFTW's threads.
template <class Real>
class FftwPlan final : public LibraryPlan<Real> {
    using Api = Fftw<Real>;
    using Handle = typename Api::Plan*;

    /// What FFTW needs a plan of its own for.
    struct Call {
        Index count;
        bool inverse;
        bool in_place;
        bool aligned;
    };

public:
    FftwPlan(const Device& device, const PlanLayout& layout)
        : instructions_(device.instructions()),
          layout_(layout),
          threads_(threads_for(layout.outer * layout.spectrum_size() / 4, device.threads())),
          block_(layout.outer) {
        constexpr Index block_bytes = 16 << 10;
        const Index fitting = block_bytes / (layout.spectrum_size() * Index{sizeof(Complex<Real>)});
        if (threads_ == 1 || layout.outer % threads_ == 0 || layout.outer >= Index{4} * threads_)
            block_ = std::clamp<Index>(fitting - fitting % 4, 1, layout.outer);  // fours keep the alignment
    }
    FftwPlan(const FftwPlan&) = delete;
    FftwPlan& operator=(const FftwPlan&) = delete;
    ~FftwPlan() override {
        const auto lock = lock_planner();
        for (const auto& plan : plans_) Api::destroy(plan);
    }

    void run(const Real* from, Real* to, Direction direction, Real scale) const override {
        const bool inverse = direction == Direction::inverse;
        Index from_pitch = layout_.sample_pitch(from == to);
        Index to_pitch = 2 * layout_.spectrum_size();
        if (inverse) std::swap(from_pitch, to_pitch);
        const auto run_block = [&](Index block, int threads) {
            const Index first = block * block_;
            const Index count = std::min(block_, layout_.outer - first);
            execute(const_cast<Real*>(from) + first * from_pitch, to + first * to_pitch, count, inverse);
            if (scale != 1) multiply(to + first * to_pitch, count * to_pitch, scale, threads);
        };
        if (block_ == layout_.outer) return run_block(0, threads_);
        parallel_for(threads_, ceil_div(layout_.outer, block_),
                     [&](Index block, int) { run_block(block, 1); });
    }

private:
    static typename Api::Value* values(Real* numbers) {
        return reinterpret_cast<typename Api::Value*>(numbers);
    }

    void execute(Real* from, Real* to, Index count, bool inverse) const {
        const bool aligned =
            (reinterpret_cast<std::uintptr_t>(from) | reinterpret_cast<std::uintptr_t>(to)) % 16 == 0;
        auto* const plan =
            plan_for({.count = count, .inverse = inverse, .in_place = from == to, .aligned = aligned});
        if (!layout_.real) return Api::execute(plan, values(from), values(to));
        if (inverse) return Api::execute_to_real(plan, values(from), to);
        Api::execute_from_real(plan, from, values(to));
    }

    void multiply(Real* numbers, Index count, Real factor, int threads) const {
        const auto multiply_share = [&](Index share) {
            with_vector<Real>(instructions_, [&]<class V>() {
                Target<sizeof(V)>::run(
                    [=, first = count * share / threads, end = count * (share + 1) / threads] {
                        for (Index n = first; n < end; ++n) numbers[n] *= factor;
                    });
            });
        };
        if (threads == 1) return multiply_share(0);
        parallel_for(threads, threads, [&](Index share, int) { multiply_share(share); });
    }

    Handle plan_for(const Call& call) const {
        std::atomic<Handle>& plan =
            plans_[8 * (call.count != block_) + 4 * call.inverse + 2 * call.in_place + call.aligned];
        if (plan) return plan;
        const auto lock = lock_planner();
        if (plan) return plan;

        const int threads = block_ == layout_.outer ? threads_ : 1;
        const KernelCache cache(layout_.tune ? KernelCache::default_folder() : "");
        const std::string recipe =
            fmt::format("{} {} {} {} {} {} {} {} {} {} {}", fftw_version, name_of(instructions_), threads,
                        sizeof(Real), layout_.real, describe_shape(layout_.lengths), layout_.inner,
                        call.count, call.inverse, call.in_place, call.aligned);
        const std::string known = cache.find(recipe).value_or("");
        const Planner<Real> planner(threads, known);
        plan = make(call);
        if (!plan) throw RunError("FFTW cannot plan a transform of shape " + describe_shape(layout_.lengths));
        if (layout_.tune && known.empty()) cache.keep(recipe, planner.wisdom());
        return plan;
    }

    Handle make(const Call& call) const {
        const Index spectrum = layout_.spectrum_size();
        const auto axis = [&](Index length, Index sample_stride, Index spectrum_stride) {
            return call.inverse ? fftw_iodim64{length, spectrum_stride, sample_stride}
                                : fftw_iodim64{length, sample_stride, spectrum_stride};
        };
        const int rank = static_cast<int>(layout_.lengths.size());
        std::array<fftw_iodim64, 3> axes{};
        for (int a = 0; a < rank; ++a) {
            const Index stride = product(layout_.lengths, a + 1) * layout_.inner;
            axes[a] = axis(layout_.lengths[a], stride, stride);
        }
        const std::array batch{
            axis(call.count, layout_.real ? layout_.sample_pitch(call.in_place) : spectrum, spectrum),
            axis(layout_.inner, 1, 1)};

        // Measuring overwrites its arrays. Estimating reads only their addresses.
        const Index room = 16 * ceil_div<Index>(layout_.tune ? 2 * call.count * spectrum : 1, 16);
        const Buffer<Real> scratch(Device(1), call.in_place ? room : 2 * room);
        Real* const from = scratch.data();
        Real* const to = call.in_place ? from : from + room;
        const unsigned flags = (layout_.tune ? FFTW_MEASURE : FFTW_ESTIMATE) |
                               (call.aligned ? 0 : FFTW_UNALIGNED) |
                               (call.in_place ? 0 : FFTW_PRESERVE_INPUT);
        if (!layout_.real) {
            return Api::plan(rank, axes.data(), 2, batch.data(), values(from), values(to),
                             call.inverse ? FFTW_BACKWARD : FFTW_FORWARD, flags);
        }
        if (call.inverse)
            return Api::plan_to_real(rank, axes.data(), 2, batch.data(), values(from), to, flags);
        return Api::plan_from_real(rank, axes.data(), 2, batch.data(), from, values(to), flags);
    }

    InstructionSet instructions_;
    PlanLayout layout_;
    int threads_;
    Index block_;
    mutable std::array<std::atomic<Handle>, 16> plans_{};
};

}  // namespace

template <class Real>
std::unique_ptr<LibraryPlan<Real>> plan_fftw(const Device& device, const PlanLayout& layout) {
    return std::make_unique<FftwPlan<Real>>(device, layout);
}

template std::unique_ptr<LibraryPlan<float>> plan_fftw(const Device&, const PlanLayout&);
template std::unique_ptr<LibraryPlan<double>> plan_fftw(const Device&, const PlanLayout&);

std::string fftw_library_version() {
    const std::string_view name = fftw_version;  // "fftw-3.3.10-sse2-avx"
    return std::string(name.substr(name.find('-') + 1));
}

}  // namespace undula::fft
