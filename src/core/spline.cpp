#include "core/spline.hpp"

#include <algorithm>
#include <utility>

namespace undula {

Spline::Spline(std::vector<double> x, std::vector<double> y)
    : x_(std::move(x)), y_(std::move(y)), curvature_(x_.size()) {
    std::vector<double> upper(x_.size());  // the tridiagonal system, by elimination
    for (std::size_t n = 1; n + 1 < x_.size(); ++n) {
        const double before = x_[n] - x_[n - 1];
        const double after = x_[n + 1] - x_[n];
        const double kink = (y_[n + 1] - y_[n]) / after - (y_[n] - y_[n - 1]) / before;
        const double pivot = 2 * (before + after) - before * upper[n - 1];
        upper[n] = after / pivot;
        curvature_[n] = (6 * kink - before * curvature_[n - 1]) / pivot;
    }
    for (std::size_t n = x_.size() - 2; n > 0; --n) curvature_[n] -= upper[n] * curvature_[n + 1];
}

double Spline::operator()(double x) const {
    const std::size_t n = std::upper_bound(x_.begin() + 1, x_.end() - 1, x) - x_.begin();
    const double h = x_[n] - x_[n - 1];
    const double b = (x - x_[n - 1]) / h;
    const double a = 1 - b;
    return a * y_[n - 1] + b * y_[n] +
           h * h / 6 * ((a * a - 1) * a * curvature_[n - 1] + (b * b - 1) * b * curvature_[n]);
}

}  // namespace undula
