// A transform over any axes of an array that is in a device's memory.
#pragma once

#include <memory>
#include <vector>

#include "device/buffer.hpp"
#include "fft/geometry.hpp"
#include "fft/library_plan.hpp"

namespace undula::fft {

/// An upper bound on the memory that a transform needs besides its arrays, in complex values.
double workspace_values(const Geometry& geometry, const Device& device);

/// It goes axis by axis, or by several at once where FFTW or cuFFT has them all. Other axes are passes over
/// lines (lines.hpp), which need no planning and apply the scale on the way.
template <class Real>
class Transform {
public:
    /// `tune` is as in `PlanOptions`.
    Transform(const Device& device, const Geometry& geometry, bool tune);

    /// The arrays are as `Plan` wants them. On a GPU the work is only queued.
    void run(const Real* from, Real* to, Direction direction);

private:
    using Stage = std::unique_ptr<LibraryPlan<Real>>;

    void run_complex(const Real* from, Real* to, Direction direction, Real scale) const;
    double time_round_trip(Real* values) const;
    void run_to_real(const Real* from, Real* to, Real scale);

    Device device_;
    Geometry geometry_;
    Real forward_scale_;
    Real inverse_scale_;
    Stage halving_;              ///< Null for a complex transform.
    Stage to_real_;              ///< Its inverse where that saves a pass over memory, or null.
    std::vector<Stage> stages_;  ///< The complex ones. The last applies the scale.
    Buffer<Real> spare_;         ///< For a real inverse, which would otherwise overwrite its input.
};

}  // namespace undula::fft
