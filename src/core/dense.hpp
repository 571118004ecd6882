// Small dense matrices on the host. Eigen does the work, and shows nowhere else.
#pragma once

#include <complex>
#include <optional>
#include <span>
#include <vector>

#include "core/portable.hpp"

namespace undula {

/// Row by row. It starts out as zeros.
class Matrix {
public:
    Matrix(Index rows = 0, Index columns = 0) : rows_(rows), columns_(columns), values_(rows * columns) {}
    static Matrix of_row(std::span<const double> values) {
        Matrix matrix(1, std::ssize(values));
        matrix.values_.assign(values.begin(), values.end());
        return matrix;
    }

    Index rows() const { return rows_; }
    Index columns() const { return columns_; }
    double& operator()(Index row, Index column) { return values_[row * columns_ + column]; }
    double operator()(Index row, Index column) const { return values_[row * columns_ + column]; }
    std::span<const double> row(Index n) const { return std::span(values_).subspan(n * columns_, columns_); }
    std::vector<double>& values() { return values_; }
    const std::vector<double>& values() const { return values_; }

private:
    Index rows_;
    Index columns_;
    std::vector<double> values_;
};

/// The transpose of `a`, times `b`.
Matrix transposed_product(const Matrix& a, const Matrix& b);

/// The lower triangle L with a = L L^T, if `a` is positive definite.
std::optional<Matrix> cholesky(const Matrix& a);

struct Eigenpair {
    double value = 0;
    std::vector<double> vector;  ///< Of length 1.
};

/// The lowest of a symmetric matrix, if it is negative. A huge diagonal costs it no digits.
std::optional<Eigenpair> lowest_negative(const Matrix& a);

/// The `count` lowest of a symmetric matrix, from the lowest up. No two of them may coincide.
std::vector<Eigenpair> lowest_eigenpairs(const Matrix& a, int count);

Matrix inverse(const Matrix& a);

/// a = left diag(values) right^T, largest value first, for at least as many rows as columns.
struct SingularValues {
    Matrix left;
    std::vector<double> values;
    Matrix right;
};
SingularValues singular_values(const Matrix& a);

/// As LAPACK's zgesv, with both arrays column by column: `a` becomes its LU factors and `b` the solution.
/// Returns the sign of the permutation of the rows.
int solve_by_lu(Index order, std::span<std::complex<double>> a, std::span<std::complex<double>> b);

}  // namespace undula
