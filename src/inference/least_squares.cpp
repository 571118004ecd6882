#include "inference/least_squares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace undula::inference {
namespace {

using Numbers = std::vector<double>;

double squared(const Numbers& x) {
    return std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
}

Numbers moved(Numbers x, double factor, const Numbers& step) {
    for (std::size_t n = 0; n < x.size(); ++n) x[n] += factor * step[n];
    return x;
}

/// The problem near one point, in parameters that are scaled to move the residuals alike.
class LocalModel {
public:
    explicit LocalModel(const Matrix& jacobian) : jacobian_(jacobian), scales_(jacobian.columns(), 1e-150) {
        Matrix scaled = jacobian;
        for (Index p = 0; p < scaled.columns(); ++p) {
            for (Index row = 0; row < scaled.rows(); ++row)
                scales_[p] = std::hypot(scales_[p], scaled(row, p));
            for (Index row = 0; row < scaled.rows(); ++row) scaled(row, p) /= scales_[p];
        }
        svd_ = singular_values(scaled);
        rank_ = std::ranges::count_if(svd_.values, [](double value) { return value > 1e-10; });
    }

    /// What a full step of Gauss and Newton would take off chi^2.
    double promise(const Numbers& residuals) const { return squared(projected(residuals)); }

    Numbers step(const Numbers& residuals, double damping) const {
        const Numbers along = projected(residuals);
        Numbers step(scales_.size());
        for (Index p = 0; p < std::ssize(step); ++p) {
            for (Index n = 0; n < rank_; ++n)
                step[p] -=
                    svd_.right(p, n) * along[n] / (svd_.values[n] + damping / svd_.values[n]) / scales_[p];
        }
        return step;
    }

    double length(Numbers step) const {
        std::ranges::transform(step, scales_, step.begin(), std::multiplies());
        return std::sqrt(squared(step));
    }

    Numbers change(const Numbers& step) const {
        Numbers change(jacobian_.rows());
        for (Index row = 0; row < jacobian_.rows(); ++row) {
            for (Index p = 0; p < jacobian_.columns(); ++p) change[row] += jacobian_(row, p) * step[p];
        }
        return change;
    }

    void describe(Minimum& minimum) const {
        const Index size = std::ssize(scales_);
        Matrix root(size, size);
        for (int p = 0; p < size; ++p) {
            double unfixed = 0;
            for (Index n = 0; n < size; ++n) {
                root(n, p) = svd_.right(p, n) / (svd_.values[n] * scales_[p]);
                if (n >= rank_) unfixed = std::hypot(unfixed, svd_.right(p, n));
            }
            if (unfixed > 0.01) minimum.loose.push_back(p);
        }
        const Matrix covariance = transposed_product(root, root);
        for (int p = 0; p < size && rank_ == size; ++p) {
            if (!(covariance(p, p) < 1e300)) minimum.loose.push_back(p);  // it moves next to nothing
        }
        if (minimum.loose.empty()) {
            minimum.covariance = covariance;
        } else if (minimum.outcome == Minimum::Outcome::converged) {
            minimum.outcome = Minimum::Outcome::degenerate;
        }
    }

private:
    Numbers projected(const Numbers& residuals) const {
        Numbers along(rank_);
        for (Index row = 0; row < svd_.left.rows(); ++row) {
            for (Index n = 0; n < rank_; ++n) along[n] += svd_.left(row, n) * residuals[row];
        }
        return along;
    }

    Matrix jacobian_;
    Numbers scales_;
    SingularValues svd_;
    Index rank_ = 0;
};

/// Moves `at` downhill, with the least damping that does. False if none does.
bool descend(const LeastSquares& problem, const LocalModel& model, const Numbers& residuals, Numbers& at,
             double& damping) {
    constexpr double probe = 0.1;
    while (damping < 1e12) {
        Numbers step = model.step(residuals, damping);
        const Numbers bend = moved(moved(problem.residuals(moved(at, probe, step)), -1, residuals), -probe,
                                   model.change(step));
        const Numbers correction =
            model.step(moved(Numbers(bend.size()), 1 / (probe * probe), bend), damping);
        if (model.length(correction) < 0.4 * model.length(step)) step = moved(step, 1, correction);
        if (squared(problem.residuals(moved(at, 1, step))) < squared(residuals)) {
            at = moved(at, 1, step);
            damping = std::max(damping / 5, 1e-24);
            return true;
        }
        damping *= 4;
    }
    return false;
}

}  // namespace

Minimum minimise(const LeastSquares& problem, std::vector<double> start) {
    using enum Minimum::Outcome;
    Minimum minimum{.values = std::move(start)};
    for (double damping = 1e-3;; ++minimum.iterations) {
        const auto [residuals, jacobian] = problem.linearise(minimum.values);
        minimum.chi2 = squared(residuals);
        if (!std::isfinite(minimum.chi2 + squared(jacobian.values()))) return minimum;

        const LocalModel model(jacobian);
        const double promise = model.promise(residuals);
        if (promise < 1e-12 * std::min(1 + minimum.chi2, 1e6)) {
            minimum.outcome = converged;
        } else if (!problem.goes_on(minimum.iterations)) {
            minimum.outcome = stopped;
        } else if (minimum.iterations == problem.max_iterations) {
            minimum.outcome = promise < 1e-6 ? converged : exhausted;
        } else if (descend(problem, model, residuals, minimum.values, damping)) {
            continue;
        } else {
            minimum.outcome = promise < 1e-4 ? converged : stalled;
        }
        model.describe(minimum);
        return minimum;
    }
}

}  // namespace undula::inference
