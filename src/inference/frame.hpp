// The coordinates in which a posterior looks like a standard normal distribution.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/dense.hpp"
#include "inference/objective.hpp"

namespace undula::inference {

/// x = mean + root u, where u_d is z_d times a width, plus a quadratic in the u before it. The quadratics
/// straighten curved ridges (Parno and Marzouk, 2018), and leave the Jacobian constant.
struct Frame {
    /// 1, u0, u0 u0, u1, u1 u0, u1 u1, u2 ...
    static constexpr int monomials(int variables) { return (variables + 1) * (variables + 2) / 2; }

    int dimensions = 0;
    double mean[max_dimensions] = {};
    double root[max_dimensions][max_dimensions] = {};  ///< A lower triangle.
    double width[max_dimensions] = {};
    bool is_bent[max_dimensions] = {};
    double bend[max_dimensions][max_dimensions * (max_dimensions + 1) / 2] = {};

    /// A normal distribution, if the covariance is positive definite.
    static std::optional<Frame> normal(std::span<const double> mean, const Matrix& covariance);

    /// Fits the quadratics to the rows of `points`, where they stand out from the noise of so many `distinct`
    /// ones.
    void learn_bends(const Matrix& points, double distinct);

    /// Both have a coordinate at every `stride`.
    UNDULA_HD void to_x(const double* z, double* x, Index stride) const {
        double u[max_dimensions];
        for (int d = 0; d < dimensions; ++d) {
            u[d] = width[d] * z[d * stride] + ridge(d, u);
            double sum = mean[d];
            for (int e = 0; e <= d; ++e) sum += root[d][e] * u[e];
            x[d * stride] = sum;
        }
    }
    void to_z(const double* x, double* z, Index stride) const;

    void keep(const auto& archive) {
        archive("mean", mean);
        archive("root", root);
        archive("width", width);
        archive("is_bent", is_bent);
        archive("bend", bend);
    }

private:
    void to_u(const double* x, Index stride, double* u) const;

    UNDULA_HD double ridge(int d, const double* u) const {
        if (!is_bent[d]) return 0;
        const double* coefficient = bend[d];
        double sum = *coefficient++;
        for (int e = 0; e < d; ++e) {
            double factor = *coefficient++;
            for (int f = 0; f <= e; ++f) factor += *coefficient++ * u[f];
            sum += factor * u[e];
        }
        return sum;
    }
};

}  // namespace undula::inference
