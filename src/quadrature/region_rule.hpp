// A product Gauss rule with an estimate of its error, for many regions at once.
//
// Every line of nodes gives its six highest Legendre coefficients. Their sizes, summed over the lines of an
// axis so that nothing cancels, show how well that axis is resolved. A jump could hide between the last node
// and the face, so lines also carry two guards on the faces, which their polynomial must meet.
//
// That estimate is safe, and dear: the rule's degree is twice that of the coefficients. So in several
// dimensions some of the lines are watched. Only those have guards, and they are integrated again with twice
// the nodes, which shows the true error for a given size of the coefficients.
//
// The margins in these estimates are not derived. They are what it takes to cover the true error on Genz's
// families and on ridges of every smoothness, as in the tests.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "device/buffer.hpp"
#include "quadrature/integrand.hpp"
#include "quadrature/region_kernels.hpp"

namespace undula::quadrature {

class RegionRule {
public:
    /// `order` is the number of nodes on an axis, from 8 to `max_order`. `budget` caps the points of a batch.
    RegionRule(const Integrand& integrand, const std::vector<Piece>& pieces, int order, const Device& device,
               Index budget);

    static Index points_of(int order, int dimensions);
    Index points() const { return layout_.points(); }
    /// The most regions that `apply` takes.
    Index batch() const { return batch_; }

    /// Throws Halt at a node whose value is not finite.
    std::vector<Estimate> apply(std::span<const Region> regions);

private:
    void sample(Index regions);
    [[noreturn]] void blame(Index region) const;

    const Integrand* integrand_;
    Device device_;
    RegionLayout layout_;
    Index batch_;
    gpu::Kernel* kernel_ = nullptr;
    std::vector<std::optional<Sampler<double>>> samplers_;
    Buffer<Piece> pieces_;
    Buffer<LineRule> rule_;
    Buffer<Code> codes_;
    Buffer<Region> regions_;
    Buffer<double> coordinates_;
    Buffer<double> factors_;
    Buffer<double> values_;
    Buffer<LineSums> sums_;
    Buffer<Estimate> estimates_;
};

}  // namespace undula::quadrature
