// A state as kernels see it.
#pragma once

#include "core/complex.hpp"

namespace undula::gpe {

inline constexpr int max_components = 4;

/// A field for each component, one after another in memory.
template <class Real>
struct Components {
    Complex<Real>* data = nullptr;
    Index points = 0;
    int count = 1;

    UNDULA_HD Complex<Real>* operator[](int component) const { return data + component * points; }
    UNDULA_HD Components only(int component) const { return {(*this)[component], points, 1}; }
    UNDULA_HD Index size() const { return count * points; }

    /// Of all together.
    UNDULA_HD Real density(Index offset) const {
        Real rho = norm(data[offset]);
        for (int j = 1; j < count; ++j) rho += norm((*this)[j][offset]);
        return rho;
    }
};

/// A vortex to be imprinted.
struct Core {
    double x = 0;
    double y = 0;
    int charge = 1;
};

}  // namespace undula::gpe
