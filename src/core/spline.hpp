#pragma once

#include <vector>

namespace undula {

/// The natural cubic spline through two or more points with increasing x. Its end pieces go on beyond them.
class Spline {
public:
    Spline(std::vector<double> x, std::vector<double> y);

    double operator()(double x) const;
    const std::vector<double>& knots() const { return x_; }

private:
    std::vector<double> x_;
    std::vector<double> y_;
    std::vector<double> curvature_;
};

}  // namespace undula
