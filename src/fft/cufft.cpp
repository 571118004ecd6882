#include <cufftXt.h>
#include <fmt/core.h>

#include <map>
#include <type_traits>
#include <utility>

#include "device/buffer.hpp"
#include "device/shared_library.hpp"
#include "fft/library_plan.hpp"
#include "fft/pointwise.hpp"
#include "undula/error.hpp"

namespace undula::fft {
namespace {

struct Cufft {
    SharedLibrary library{fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR)};
    UNDULA_IMPORT(cufftGetVersion);
    UNDULA_IMPORT(cufftCreate);
    UNDULA_IMPORT(cufftMakePlanMany64);
    UNDULA_IMPORT(cufftSetStream);
    UNDULA_IMPORT(cufftXtExec);
    UNDULA_IMPORT(cufftDestroy);
};

const Cufft& cufft() {
    static const Cufft functions;
    return functions;
}

void check(cufftResult result, const char* action) {
    if (result == CUFFT_SUCCESS) return;
    const std::string reason = result == CUFFT_ALLOC_FAILED
                                   ? "out of GPU memory"
                                   : fmt::format("error {}", static_cast<int>(result));
    throw RunError(fmt::format("cuFFT could not {}: {}", action, reason));
}

class Handle {
public:
    Handle() { check(cufft().cufftCreate(&handle_), "make a plan"); }
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { cufft().cufftDestroy(handle_); }

    cufftHandle operator*() const { return handle_; }

private:
    cufftHandle handle_ = 0;
};

/// For a batch that lies all before the transformed axes, or all after them.
template <class Real>
class CufftPlan final : public LibraryPlan<Real> {
public:
    CufftPlan(Device device, PlanLayout layout) : device_(std::move(device)), layout_(std::move(layout)) {}

    void run(const Real* from, Real* to, Direction direction, Real scale) const override {
        const bool inverse = direction == Direction::inverse;
        auto* const stream = static_cast<cudaStream_t>(device_.gpu()->stream());
        std::unique_ptr<Handle>& plan = plans_[{layout_.real && inverse, layout_.real && from == to}];
        if (!plan) plan = make(inverse, from == to, stream);
        check(
            cufft().cufftXtExec(**plan, const_cast<Real*>(from), to, inverse ? CUFFT_INVERSE : CUFFT_FORWARD),
            "transform");
        const Index pitch = inverse ? layout_.sample_pitch(from == to) : 2 * layout_.spectrum_size();
        if (scale != 1) for_each(device_, {layout_.outer * pitch, 1, 1}, Scale<Real>{to, to, scale});
    }

private:
    cufftType type(bool inverse) const {
        constexpr bool single = std::is_same_v<Real, float>;
        if (!layout_.real) return single ? CUFFT_C2C : CUFFT_Z2Z;
        if (inverse) return single ? CUFFT_C2R : CUFFT_Z2D;
        return single ? CUFFT_R2C : CUFFT_D2Z;
    }

    std::unique_ptr<Handle> make(bool inverse, bool in_place, cudaStream_t stream) const {
        Extents lengths = layout_.lengths;
        Extents from = lengths;
        Extents to = lengths;
        if (layout_.real) {
            to[0] = lengths[0] / 2 + 1;
            if (in_place) from[0] = 2 * to[0];
            if (inverse) std::swap(from, to);
        }
        const Index stride = layout_.inner;
        auto plan = std::make_unique<Handle>();
        std::size_t work_bytes = 0;
        check(cufft().cufftMakePlanMany64(**plan, static_cast<int>(lengths.size()), lengths.data(),
                                          from.data(), stride, stride > 1 ? 1 : product(from), to.data(),
                                          stride, stride > 1 ? 1 : product(to), type(inverse),
                                          layout_.outer * layout_.inner, &work_bytes),
              "make a plan");
        check(cufft().cufftSetStream(**plan, stream), "take our stream");
        // The plan's tables are sent on the default stream, which ours does not wait for.
        device_.gpu()->synchronize_card();
        return plan;
    }

    Device device_;
    PlanLayout layout_;
    mutable std::map<std::pair<bool, bool>, std::unique_ptr<Handle>> plans_;
};

/// cuFFT knows one axis of batch. So what lies before the transformed axes is moved after them, and back.
template <class Real>
class RegroupedPlan final : public LibraryPlan<Real> {
public:
    RegroupedPlan(const Device& device, const PlanLayout& layout)
        : device_(device),
          layout_(layout),
          plan_(device,
                {.lengths = layout.lengths, .inner = layout.outer * layout.inner, .real = layout.real}) {}

    void run(const Real* from, Real* to, Direction direction, Real scale) const override {
        struct Side {
            Index points;
            Index inner;  ///< In numbers.
        };
        const Index outer = layout_.outer;
        Side in{product(layout_.lengths), (layout_.real ? 1 : 2) * layout_.inner};
        Side out{layout_.spectrum_size() / layout_.inner, 2 * layout_.inner};
        if (direction == Direction::inverse) std::swap(in, out);

        const Index room = 2 * outer * layout_.spectrum_size();
        auto* const before =
            static_cast<Real*>(device_.gpu()->scratch((layout_.real ? 2 : 1) * room * sizeof(Real)));
        Real* const after = layout_.real ? before + room : before;
        for_each(device_, {outer * in.points * in.inner, 1, 1},
                 SwapAxes<Real>{from, before, outer, in.points, in.inner});
        plan_.run(before, after, direction, scale);
        for_each(device_, {outer * out.points * out.inner, 1, 1},
                 SwapAxes<Real>{after, to, out.points, outer, out.inner});
    }

private:
    Device device_;
    PlanLayout layout_;
    CufftPlan<Real> plan_;
};

}  // namespace

template <class Real>
std::unique_ptr<LibraryPlan<Real>> plan_cufft(const Device& device, const PlanLayout& layout) {
    cufft();  // so that its absence shows before any work
    if (layout.outer > 1 && layout.inner > 1) return std::make_unique<RegroupedPlan<Real>>(device, layout);
    return std::make_unique<CufftPlan<Real>>(device, layout);
}

template std::unique_ptr<LibraryPlan<float>> plan_cufft(const Device&, const PlanLayout&);
template std::unique_ptr<LibraryPlan<double>> plan_cufft(const Device&, const PlanLayout&);

std::string cufft_library_version() {
    int version = 0;
    check(cufft().cufftGetVersion(&version), "report its version");
    return fmt::format("{}.{}", version / 1000, version % 1000 / 100);
}

}  // namespace undula::fft
