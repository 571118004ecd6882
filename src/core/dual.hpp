// Exact derivatives of any code that is written for numbers and vector lanes.
#pragma once

#include <compare>

#include "core/complex.hpp"

namespace undula {

/// A number and its derivative along one direction. Comparisons see the number alone.
struct Dual {
    double value = 0;
    double slope = 0;

    Dual(double number = 0, double derivative = 0) : value(number), slope(derivative) {}

    friend Dual operator-(Dual a) { return {-a.value, -a.slope}; }
    friend Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
    friend Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.slope - b.slope}; }
    friend Dual operator*(Dual a, Dual b) {
        return {a.value * b.value, a.slope * b.value + a.value * b.slope};
    }
    friend Dual operator/(Dual a, Dual b) {
        const double ratio = a.value / b.value;
        return {ratio, (a.slope - ratio * b.slope) / b.value};
    }
    Dual& operator+=(Dual b) { return *this = *this + b; }
    Dual& operator-=(Dual b) { return *this = *this - b; }

    friend bool operator==(Dual a, Dual b) { return a.value == b.value; }
    friend auto operator<=>(Dual a, Dual b) { return a.value <=> b.value; }
};

template <>
struct Lanes<Dual> {
    using Real = double;
    static constexpr int count = 1;
};

inline Dual square_root(Dual x) {
    const double root = std::sqrt(x.value);
    return {root, root == 0 ? 0 : x.slope / (2 * root)};
}

inline Dual exponential(Dual x) {
    const double power = std::exp(x.value);
    return {power, power * x.slope};
}

inline Dual logarithm(Dual x) {
    return {std::log(x.value), x.slope / x.value};
}

inline Dual nearest_integer(Dual x) {
    return std::rint(x.value);
}

inline Dual arg_pi(const Complex<Dual>& z) {
    const Complex<double> plain{z.re.value, z.im.value};
    const double turn = z.re.value * z.im.slope - z.im.value * z.re.slope;
    return {arg_pi(plain), turn == 0 ? 0 : turn / (pi * norm(plain))};
}

}  // namespace undula
