// The CPU's half step of a box of nodes, in place: the curl, the layers and the poles.
#pragma once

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
        halves_[kind](*this, scene, box, shift);
    }

    /// The stretches of the last axis within which a kind's nodes are all updated alike.
    const std::vector<Range>& stretches(Kind kind) const { return stretches_[kind]; }
    /// A row of what lies beyond a wall.
    const Real* zeros() const { return zeros_.data(); }

private:
    std::array<void (*)(const BoxStep&, const Scene<Real>&, const Box&, Index), 2> halves_;
    std::array<std::vector<Range>, 2> stretches_;
    std::vector<Real> zeros_;
};

}  // namespace undula::maxwell
