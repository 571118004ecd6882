// The CPU's half step of a box of nodes, in place: the curl, the layers and the poles.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "device/simd.hpp"
#include "maxwell/scheme.hpp"

namespace undula::maxwell {

template <class Real>
class BoxStep {
public:
    BoxStep(const Scheme& scheme, InstructionSet instructions);

    /// The window has the box `shift` planes further on.
    void operator()(const Scene<Real>& scene, Kind kind, const Box& box, Index shift) const {
        halves_[kind](scene, stretches_[kind], box, shift);
    }

private:
    std::array<void (*)(const Scene<Real>&, std::span<const Range>, const Box&, Index), 2> halves_;
    /// The stretches of the last axis within which a kind's nodes are all updated alike.
    std::array<std::vector<Range>, 2> stretches_;
};

}  // namespace undula::maxwell
