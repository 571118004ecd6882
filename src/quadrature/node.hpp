#pragma once

namespace undula::quadrature {

inline constexpr int max_dimensions = 6;

struct Node {
    double x = 0;
    double weight = 0;
};

}  // namespace undula::quadrature
