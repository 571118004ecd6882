// Where the surface of a dispersive material runs into a layer.
//
// A metal's surface carries waves whose energy runs against their phase, and a perfectly matched layer
// amplifies those. They have as much E across the surface as along it, whereas the waves that the layer is to
// absorb hardly enter the metal with that component. So a conductivity for it alone, graded like the layer,
// damps the first and reflects little of the second. A transparent material would reflect a tenth.
#pragma once

#include <array>

#include "maxwell/property.hpp"

namespace undula::maxwell {

struct Scheme;

struct Surfaces {
    bool enter_layers = false;
    /// By the component of E that crosses a metal's surface, and by the layer's axis and side.
    std::array<std::array<std::array<bool, 2>, 3>, 3> is_damped{};

    bool damps(int axis) const { return is_damped[axis] != decltype(is_damped)::value_type{}; }
    bool damps_any() const { return damps(0) || damps(1) || damps(2); }
};

/// Of a scheme that has its matter, its clock and its layers.
Surfaces find_surfaces(const Scheme& scheme, int threads);

/// The medium's conductivity for the component along `axis`, and in the layers that of the damping.
Samples damped_conductivity(const Scheme& scheme, int axis, const Box& box, int threads);

}  // namespace undula::maxwell
