#include "inference/frame.hpp"

#include <algorithm>
#include <cmath>

namespace undula::inference {

std::optional<Frame> Frame::normal(std::span<const double> mean, const Matrix& covariance) {
    const std::optional<Matrix> root = cholesky(covariance);
    if (!root) return {};
    Frame frame{.dimensions = static_cast<int>(mean.size())};
    for (int d = 0; d < frame.dimensions; ++d) {
        frame.mean[d] = mean[d];
        frame.width[d] = 1;
        std::ranges::copy(root->row(d), frame.root[d]);
    }
    return frame;
}

void Frame::to_u(const double* x, Index stride, double* u) const {
    for (int d = 0; d < dimensions; ++d) {
        u[d] = x[d * stride] - mean[d];
        for (int e = 0; e < d; ++e) u[d] -= root[d][e] * u[e];
        u[d] /= root[d][d];
    }
}

void Frame::to_z(const double* x, double* z, Index stride) const {
    double u[max_dimensions];
    to_u(x, stride, u);
    for (int d = 0; d < dimensions; ++d) z[d * stride] = (u[d] - ridge(d, u)) / width[d];
}

/// In the order of the monomials, u_d follows just those that it may depend on. So one Cholesky factor of
/// their products holds every regression: a row is the projection, and its last element what is left over.
void Frame::learn_bends(const Matrix& points, double distinct) {
    const Index count = std::min<Index>(points.rows(), 4096);
    const auto size = static_cast<double>(count);
    Matrix terms(count, monomials(dimensions - 1) + 1);
    for (Index n = 0; n < count; ++n) {
        double u[max_dimensions];
        to_u(points.row(n * points.rows() / count).data(), 1, u);
        double* term = &terms(n, 0);
        *term++ = 1;
        for (int e = 0; e < dimensions; ++e) {
            *term++ = u[e];
            for (int f = 0; f <= e && e + 1 < dimensions; ++f) *term++ = u[e] * u[f];
        }
    }
    Matrix products = transposed_product(terms, terms);
    for (Index n = 0; n < products.rows(); ++n) products(n, n) *= 1 + 1e-11;
    const std::optional<Matrix> factor = cholesky(products);
    for (int d = 1; factor && d < dimensions; ++d) {
        const int row = monomials(d);
        const double noise = 4 * row / std::min(distinct, size);
        const double spread = (*factor)(row, row) * std::sqrt((1 + noise) / size);
        is_bent[d] = noise < 1 && spread < 0.8 * std::sqrt(products(row, row) / size);
        if (!is_bent[d]) continue;
        width[d] = spread;
        for (int n = row - 1; n >= 0; --n) {
            bend[d][n] = (*factor)(row, n);
            for (int later = n + 1; later < row; ++later) bend[d][n] -= (*factor)(later, n) * bend[d][later];
            bend[d][n] /= (*factor)(n, n);
        }
    }
}

}  // namespace undula::inference
