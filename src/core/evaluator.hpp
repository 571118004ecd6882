// Runs an Expression on the CPU.
#pragma once

#include <span>
#include <vector>

#include "core/expression.hpp"

namespace undula {

/// One operation on single numbers.
double operate(Op op, double a, double b, double c);

/// The real part of an expression at one point.
double evaluate(const Expression& expression, std::span<const double> variables);

/// Evaluates an expression at a block of points that differ in one variable.
///
/// What does not depend on that variable is computed once for the block. The rest runs in whole
/// vectors, padded at the end, so a point's bits do not depend on where the block begins or ends.
class BlockEvaluator {
public:
    static constexpr int block_size = 256;

    BlockEvaluator(const Expression& expression, int varying);

    /// Evaluates with `values` (at most `block_size`) in place of `variables[varying]`.
    void run(std::span<const double> variables, std::span<const double> values);

    const double* real() const { return block(expression_->real); }
    /// Null for a real expression.
    const double* imaginary() const {
        return expression_->imaginary < 0 ? nullptr : block(expression_->imaginary);
    }

private:
    const double* block(int id) const { return &blocks_[static_cast<std::size_t>(id) * block_size]; }
    double* block(int id) { return &blocks_[static_cast<std::size_t>(id) * block_size]; }

    const Expression* expression_;
    std::uint32_t varying_;
    std::vector<double> blocks_;
    std::vector<bool> spread_;  ///< Nodes that are the same at all points but are read as a block.
};

}  // namespace undula
