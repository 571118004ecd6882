#include "core/dense.hpp"

#define EIGEN_DONT_PARALLELIZE  // callers say how many threads there are
#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/SVD>

namespace undula {
namespace {

using Dense = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<const Dense> view(const Matrix& a) {
    return {a.values().data(), a.rows(), a.columns()};
}

Matrix from(const Dense& dense) {
    Matrix a(dense.rows(), dense.cols());
    a.values().assign(dense.data(), dense.data() + dense.size());
    return a;
}

}  // namespace

Matrix transposed_product(const Matrix& a, const Matrix& b) {
    return from(view(a).transpose() * view(b));
}

std::optional<Matrix> cholesky(const Matrix& a) {
    const Eigen::LLT<Dense> factors(view(a));
    if (factors.info() != Eigen::Success || !factors.matrixLLT().allFinite()) return {};
    return from(factors.matrixL());
}

/// a + shift has Cholesky factors just when shift exceeds minus the eigenvalue. Bisection brings it within
/// 1 %, and inverse iteration does the rest.
std::optional<Eigenpair> lowest_negative(const Matrix& a) {
    const Dense matrix = view(a);
    Eigen::LLT<Dense> factors;
    const auto lifts = [&](double shift) {
        return factors.compute(matrix + shift * Dense::Identity(a.rows(), a.rows())).info() == Eigen::Success;
    };
    if (a.rows() == 0 || !matrix.allFinite() || lifts(0)) return {};
    double enough = 2 * matrix.cwiseAbs().sum();
    for (double lacking = 1e-40 * enough; enough > 1.01 * lacking;) {
        const double middle = std::sqrt(lacking) * std::sqrt(enough);
        (lifts(middle) ? enough : lacking) = middle;
    }
    const double shift = 1.001 * enough;
    lifts(shift);
    Eigen::VectorXd vector = Eigen::VectorXd::LinSpaced(a.rows(), 1, 2);
    double growth = 0;
    for (int pass = 0; pass < 200; ++pass) {
        vector = factors.solve(vector);
        growth = vector.norm();
        vector /= growth;
    }
    return Eigenpair{.value = 1 / growth - shift, .vector = {vector.begin(), vector.end()}};
}

/// The vectors come from inverse iteration, which keeps their small components where the matrix is graded.
std::vector<Eigenpair> lowest_eigenpairs(const Matrix& a, int count) {
    const Dense matrix = view(a);
    const Eigen::VectorXd values =
        Eigen::SelfAdjointEigenSolver<Dense>(matrix, Eigen::EigenvaluesOnly).eigenvalues();
    std::vector<Eigenpair> pairs;
    for (int n = 0; n < count; ++n) {
        const double shift = values[n] - 1e-10 * std::abs(values[n]) - 1e-100;
        const Eigen::PartialPivLU<Dense> factors(matrix - shift * Dense::Identity(a.rows(), a.rows()));
        Eigen::VectorXd vector = Eigen::VectorXd::LinSpaced(a.rows(), 1, 2);
        for (int pass = 0; pass < 4; ++pass) vector = factors.solve(vector).normalized();
        pairs.push_back({.value = vector.dot(matrix * vector), .vector = {vector.begin(), vector.end()}});
    }
    return pairs;
}

Matrix inverse(const Matrix& a) {
    return from(Eigen::PartialPivLU<Dense>(view(a)).inverse());
}

SingularValues singular_values(const Matrix& a) {
    const Eigen::JacobiSVD<Dense> svd(view(a), Eigen::ComputeThinU | Eigen::ComputeThinV);
    return {.left = from(svd.matrixU()),
            .values = {svd.singularValues().begin(), svd.singularValues().end()},
            .right = from(svd.matrixV())};
}

int solve_by_lu(Index order, std::span<std::complex<double>> a, std::span<std::complex<double>> b) {
    Eigen::Map<Eigen::MatrixXcd> matrix(a.data(), order, order);
    Eigen::Map<Eigen::MatrixXcd> sides(b.data(), order, std::ssize(b) / order);
    const Eigen::PartialPivLU<Eigen::Ref<Eigen::MatrixXcd>> factors(matrix);
    sides = factors.solve(sides).eval();
    return static_cast<int>(factors.permutationP().determinant());
}

}  // namespace undula
