// Chebyshev series on [-1, 1], for host and device.
#pragma once

#include "core/portable.hpp"

namespace undula {

/// Node j of `count`, from the highest down.
inline double chebyshev_node(int j, int count) {
    return std::cos(pi * (j + 0.5) / count);
}

/// The share of the value at node j in the coefficient of T_order.
inline double chebyshev_share(int order, int j, int count) {
    return (order == 0 ? 1.0 : 2.0) / count * std::cos(pi * order * (j + 0.5) / count);
}

/// Node j of `count` that include both ends, from the highest down.
inline double lobatto_node(int j, int count) {
    return std::cos(pi * j / (count - 1));
}

inline double lobatto_share(int order, int j, int count) {
    const auto half_at_ends = [count](int n) { return n == 0 || n == count - 1 ? 0.5 : 1; };
    return 2 * half_at_ends(j) * half_at_ends(order) * std::cos(pi * order * j / (count - 1)) / (count - 1);
}

template <class V>
struct Tangent {
    V value;
    V slope;
};

/// A series and its derivative, by Clenshaw's recurrence.
template <int Count, class V>
UNDULA_HD Tangent<V> chebyshev_sum(const V* coefficients, const V& x) {
    Tangent<V> last{};
    Tangent<V> before{};
    for (int order = Count - 1; order > 0; --order) {
        const Tangent<V> next{2.0 * x * last.value + (coefficients[order] - before.value),
                              2.0 * x * last.slope + (2.0 * last.value - before.slope)};
        before = last;
        last = next;
    }
    return {x * last.value + (coefficients[0] - before.value), x * last.slope + (last.value - before.slope)};
}

}  // namespace undula
