// What is integrated: a formula, which runs on either device, or a function.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/formula.hpp"
#include "core/portable.hpp"
#include "quadrature/node.hpp"

namespace undula::quadrature {

using Coordinates = std::array<double, max_dimensions>;

struct Integrand {
    std::vector<std::string> names;  ///< Of the variables.
    std::optional<Formula> formula;
    /// If there is no formula: gives the values at some points, from their coordinates along each axis.
    std::function<std::vector<double>(const std::vector<std::span<const double>>&)> function;

    int dimensions() const { return static_cast<int>(names.size()); }
    double operator()(const Coordinates& point) const;
    /// A bound on the rounding error of that value. Of a function, none is known.
    double blur(const Coordinates& point) const;
    /// The rough number of operations for a point.
    Index cost() const { return formula ? 4 * std::ssize(formula->expression().nodes) : 1000; }

    /// Such as "x = 0.5, y = 1".
    std::string describe(const Coordinates& point) const;
    /// Why an integral fails that met `value` there.
    std::string complaint(double value, const Coordinates& point) const;

    /// For NVRTC: the formula as a struct `Integrand`, and a kernel that calls `body<Integrand>(argument)`.
    std::string kernel_source(const char* real, const char* body, const char* argument_type) const;
};

/// One thread's way to evaluate an integrand, a block of points at a time.
template <class Real>
class Sampler {
public:
    static constexpr int block_size = BlockEvaluator<Real>::block_size;

    explicit Sampler(const Integrand& integrand);

    /// Where the points' coordinates along an axis go.
    Real* coordinates(int axis) { return evaluator_ ? evaluator_->input(axis) : &blocks_[axis * block_size]; }
    Coordinates point(int n);
    const Real* values(int count);
    /// For at most as many points as before, which have moved along the first axis alone.
    const Real* values_after_step(int count);

private:
    const Integrand* integrand_;
    std::optional<BlockEvaluator<Real>> evaluator_;
    std::vector<Real> blocks_;  ///< For a function: the coordinates, and then the values.
};

}  // namespace undula::quadrature
