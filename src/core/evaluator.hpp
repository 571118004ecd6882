// Runs an Expression on the CPU.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/expression.hpp"

namespace undula {

/// One operation on single numbers.
double operate(Op op, double a, double b, double c);

/// The real part of an expression at one point.
double evaluate(const Expression& expression, std::span<const double> variables);

/// Evaluates an expression at a block of points that differ in some of its variables.
///
/// What does not depend on those is computed once for the block. The rest runs in whole
/// vectors, padded at the end, so a point's bits do not depend on where the block begins or ends.
template <class Real = double>
class BlockEvaluator {
public:
    static constexpr int block_size = 256;

    /// `varying` has a bit for each variable that differs from point to point.
    BlockEvaluator(const Expression& expression, std::uint32_t varying);

    /// Where the values of a varying variable go.
    Real* input(int variable) { return block(static_cast<int>(expression_->nodes.size()) + variable); }
    /// Evaluates the first `count` points. `variables` has the values of those that do not vary.
    void run(int count, std::span<const double> variables = {});
    /// The same for at most as many points as before, when only the varying variable `changed` has.
    void rerun(int count, int changed);

    const Real* real() const { return &blocks_[places_[expression_->real]]; }
    /// Null for a real expression.
    const Real* imaginary() const {
        return expression_->imaginary < 0 ? nullptr : &blocks_[places_[expression_->imaginary]];
    }

private:
    Real* block(int id) { return &blocks_[static_cast<std::size_t>(id) * block_size]; }
    Real* result(int id) { return &blocks_[places_[id]]; }
    void run_node(int id, int count);

    const Expression* expression_;
    std::uint32_t varying_;
    std::vector<Real> blocks_;         ///< One for each node, and then one for each input.
    std::vector<std::size_t> places_;  ///< Of each node's values among them.
    std::vector<bool> spread_;         ///< Nodes that are the same at all points but are read as a block.
};

}  // namespace undula
