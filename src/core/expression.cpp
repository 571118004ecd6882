#include "core/expression.hpp"

#include <fmt/core.h>

#include <bit>

#include "core/evaluator.hpp"

namespace undula {
namespace {

/// How CUDA spells an operation on operands {0}, {1} and {2}. `evaluator.cpp` has the same on the CPU.
const char* cuda_pattern(Op op) {
    switch (op) {
    case Op::add: return "{0} + {1}";
    case Op::subtract: return "{0} - {1}";
    case Op::multiply: return "{0} * {1}";
    case Op::divide: return "{0} / {1}";
    case Op::negate: return "-{0}";
    case Op::pow: return "pow({0}, {1})";
    case Op::less: return "{0} < {1}";
    case Op::less_equal: return "{0} <= {1}";
    case Op::equal: return "{0} == {1}";
    case Op::not_equal: return "{0} != {1}";
    case Op::where: return "{0} != {0} ? {0} : {0} != 0 ? {1} : {2}";
    case Op::min: return "{0} < {1} || {0} != {0} ? {0} : {1}";
    case Op::max: return "{0} > {1} || {0} != {0} ? {0} : {1}";
    case Op::abs: return "fabs({0})";
    case Op::floor: return "floor({0})";
    case Op::ceil: return "ceil({0})";
    case Op::sqrt: return "sqrt({0})";
    case Op::hypot: return "hypot({0}, {1})";
    case Op::exp: return "exp({0})";
    case Op::log: return "log({0})";
    case Op::expm1: return "expm1({0})";
    case Op::log1p: return "log1p({0})";
    case Op::log10: return "log10({0})";
    case Op::erf: return "erf({0})";
    case Op::erfc: return "erfc({0})";
    case Op::sin: return "sin({0})";
    case Op::cos: return "cos({0})";
    case Op::tan: return "tan({0})";
    case Op::asin: return "asin({0})";
    case Op::acos: return "acos({0})";
    case Op::atan: return "atan({0})";
    case Op::atan2: return "atan2({0}, {1})";
    case Op::sinh: return "sinh({0})";
    case Op::cosh: return "cosh({0})";
    case Op::tanh: return "tanh({0})";
    case Op::asinh: return "asinh({0})";
    case Op::acosh: return "acosh({0})";
    case Op::atanh: return "atanh({0})";
    case Op::constant:
    case Op::variable: break;
    }
    return "";
}

bool is_leaf(const Node& node) {
    return node.op == Op::constant || node.op == Op::variable;
}

}  // namespace

int ExpressionBuilder::constant(double value) {
    return intern({.op = Op::constant, .value = value});
}

int ExpressionBuilder::variable(int position) {
    return intern({.op = Op::variable, .variable = position, .variables = 1U << position});
}

int ExpressionBuilder::apply(Op op, int a, int b, int c) {
    Node result{.op = op, .operands = {a, b < 0 ? a : b, c < 0 ? a : c}};
    for (const int operand : result.operands) result.variables |= nodes_[operand].variables;
    if (result.variables != 0) return intern(result);
    const auto value = [&](int n) { return nodes_[result.operands[n]].value; };
    return constant(operate(op, value(0), value(1), value(2)));
}

int ExpressionBuilder::intern(const Node& node) {
    const std::tuple key{node.op, node.operands, std::bit_cast<std::uint64_t>(node.value), node.variable};
    const auto [entry, is_new] = known_.try_emplace(key, static_cast<int>(nodes_.size()));
    if (is_new) nodes_.push_back(node);
    return entry->second;
}

Expression ExpressionBuilder::finish(int real, int imaginary) const {
    std::vector<bool> needed(nodes_.size());
    needed[real] = true;
    if (imaginary >= 0) needed[imaginary] = true;
    for (auto id = std::ssize(nodes_) - 1; id >= 0; --id) {
        if (!needed[id] || is_leaf(nodes_[id])) continue;
        for (const int operand : nodes_[id].operands) needed[operand] = true;
    }

    Expression expression;
    std::vector<int> new_id(nodes_.size());
    for (std::size_t id = 0; id < nodes_.size(); ++id) {
        if (!needed[id]) continue;
        new_id[id] = static_cast<int>(expression.nodes.size());
        for (int& operand : expression.nodes.emplace_back(nodes_[id]).operands) operand = new_id[operand];
    }
    expression.real = new_id[real];
    expression.imaginary = imaginary >= 0 ? new_id[imaginary] : -1;
    return expression;
}

std::string print_cuda(const Expression& expression, std::span<const std::string> variables,
                       std::string_view real) {
    std::string source;
    for (std::size_t id = 0; id < expression.nodes.size(); ++id) {
        const Node& node = expression.nodes[id];
        const auto operand = [&](int n) { return fmt::format("v{}", node.operands[n]); };
        std::string value;
        if (node.op == Op::constant) {
            value = fmt::format("__longlong_as_double({:#x}ULL)", std::bit_cast<std::uint64_t>(node.value));
        } else if (node.op == Op::variable) {
            value = variables[node.variable];
        } else {
            value = fmt::format(fmt::runtime(cuda_pattern(node.op)), operand(0), operand(1), operand(2));
        }
        source += fmt::format("const {} v{} = {};\n", real, id, value);
    }
    return source;
}

}  // namespace undula
