// Formulas after parsing: a list of real operations, each on the results of earlier ones.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace undula {

enum class Op : std::uint8_t {
    // clang-format off
    constant, variable,
    add, subtract, multiply, divide, negate, pow,
    less, less_equal, equal, not_equal, where, min, max,
    abs, floor, ceil, sqrt, hypot, exp, expm1, log, log1p, log10, erf, erfc,
    sin, cos, tan, asin, acos, atan, atan2,
    sinh, cosh, tanh, asinh, acosh, atanh,
    // clang-format on
};

/// The operands of an operation, as positions in the list. Unused ones repeat the first.
using Operands = std::array<int, 3>;

struct Node {
    Op op = Op::constant;
    Operands operands{};
    double value = 0;             ///< Of a constant.
    int variable = 0;             ///< Of a variable: its position among the formula's variables.
    std::uint32_t variables = 0;  ///< One bit for each variable that the result depends on.
};

/// A formula's operations in order of evaluation, and which of them are its result.
struct Expression {
    std::vector<Node> nodes;
    int real = 0;
    int imaginary = -1;  ///< Negative for a real formula.
};

/// Builds an Expression, folding constants and computing each repeated part once.
class ExpressionBuilder {
public:
    int constant(double value);
    int variable(int position);
    int apply(Op op, int a, int b = -1, int c = -1);

    const Node& node(int id) const { return nodes_[id]; }
    /// The operations that `real` and `imaginary` need, and no others.
    Expression finish(int real, int imaginary) const;

private:
    int intern(const Node& node);

    std::vector<Node> nodes_;
    std::map<std::tuple<Op, Operands, std::uint64_t, int>, int> known_;
};

/// CUDA statements that define `const real v0, v1, ...`, one for each node, given the names of the
/// variables. The text comes from the operations alone, never from what the user typed.
std::string print_cuda(const Expression& expression, std::span<const std::string> variables,
                       std::string_view real = "double");

}  // namespace undula
