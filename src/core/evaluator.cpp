#include "core/evaluator.hpp"

#include <algorithm>
#include <cmath>

#include "core/portable.hpp"

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
// glibc has vector forms of these, which its headers admit only under -ffast-math.
extern "C" {
[[gnu::simd("notinbranch")]] double exp(double) noexcept;
[[gnu::simd("notinbranch")]] double log(double) noexcept;
[[gnu::simd("notinbranch")]] double sin(double) noexcept;
[[gnu::simd("notinbranch")]] double cos(double) noexcept;
[[gnu::simd("notinbranch")]] double pow(double, double) noexcept;
}
#define UNDULA_EACH_INSTRUCTION_SET [[gnu::flatten, gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define UNDULA_EACH_INSTRUCTION_SET
#endif

namespace undula {
namespace {

constexpr int widest_vector = 8;

/// Calls `use` with the function that `op` stands for. A NaN is passed on, so that it gets noticed.
template <class Use>
void with_function(Op op, Use use) {
    using D = double;
    switch (op) {
    case Op::add: return use([](D a, D b, D) { return a + b; });
    case Op::subtract: return use([](D a, D b, D) { return a - b; });
    case Op::multiply: return use([](D a, D b, D) { return a * b; });
    case Op::divide: return use([](D a, D b, D) { return a / b; });
    case Op::negate: return use([](D a, D, D) { return -a; });
    case Op::pow: return use([](D a, D b, D) { return std::pow(a, b); });
    case Op::less: return use([](D a, D b, D) { return a < b ? 1.0 : 0.0; });
    case Op::less_equal: return use([](D a, D b, D) { return a <= b ? 1.0 : 0.0; });
    case Op::equal: return use([](D a, D b, D) { return a == b ? 1.0 : 0.0; });
    case Op::not_equal: return use([](D a, D b, D) { return a != b ? 1.0 : 0.0; });
    case Op::where: return use([](D a, D b, D c) { return std::isnan(a) ? a : (a != 0 ? b : c); });
    case Op::min: return use([](D a, D b, D) { return a < b || std::isnan(a) ? a : b; });
    case Op::max: return use([](D a, D b, D) { return a > b || std::isnan(a) ? a : b; });
    case Op::abs: return use([](D a, D, D) { return std::abs(a); });
    case Op::floor: return use([](D a, D, D) { return std::floor(a); });
    case Op::ceil: return use([](D a, D, D) { return std::ceil(a); });
    case Op::sqrt: return use([](D a, D, D) { return std::sqrt(a); });
    case Op::hypot: return use([](D a, D b, D) { return std::hypot(a, b); });
    case Op::exp: return use([](D a, D, D) { return std::exp(a); });
    case Op::log: return use([](D a, D, D) { return std::log(a); });
    case Op::log10: return use([](D a, D, D) { return std::log10(a); });
    case Op::erf: return use([](D a, D, D) { return std::erf(a); });
    case Op::erfc: return use([](D a, D, D) { return std::erfc(a); });
    case Op::sin: return use([](D a, D, D) { return std::sin(a); });
    case Op::cos: return use([](D a, D, D) { return std::cos(a); });
    case Op::tan: return use([](D a, D, D) { return std::tan(a); });
    case Op::asin: return use([](D a, D, D) { return std::asin(a); });
    case Op::acos: return use([](D a, D, D) { return std::acos(a); });
    case Op::atan: return use([](D a, D, D) { return std::atan(a); });
    case Op::atan2: return use([](D a, D b, D) { return std::atan2(a, b); });
    case Op::sinh: return use([](D a, D, D) { return std::sinh(a); });
    case Op::cosh: return use([](D a, D, D) { return std::cosh(a); });
    case Op::tanh: return use([](D a, D, D) { return std::tanh(a); });
    case Op::asinh: return use([](D a, D, D) { return std::asinh(a); });
    case Op::acosh: return use([](D a, D, D) { return std::acosh(a); });
    case Op::atanh: return use([](D a, D, D) { return std::atanh(a); });
    case Op::constant:
    case Op::variable: return;
    }
}

UNDULA_EACH_INSTRUCTION_SET
void operate_on_vectors(Op op, const double* a, const double* b, const double* c, double* out, int vectors) {
    with_function(op, [=](auto function) {
        for (int first = 0; first < vectors * widest_vector; first += widest_vector) {
#pragma omp simd
            for (int lane = 0; lane < widest_vector; ++lane) {
                out[first + lane] = function(a[first + lane], b[first + lane], c[first + lane]);
            }
        }
    });
}

template <class Result>
double value_of(const Node& node, std::span<const double> variables, Result result) {
    if (node.op == Op::constant) return node.value;
    if (node.op == Op::variable) return variables[node.variable];
    return operate(node.op, result(node.operands[0]), result(node.operands[1]), result(node.operands[2]));
}

}  // namespace

double operate(Op op, double a, double b, double c) {
    double result = 0;
    with_function(op, [&](auto function) { result = function(a, b, c); });
    return result;
}

double evaluate(const Expression& expression, std::span<const double> variables) {
    std::vector<double> results;
    results.reserve(expression.nodes.size());
    for (const Node& node : expression.nodes) {
        results.push_back(value_of(node, variables, [&](int id) { return results[id]; }));
    }
    return results[expression.real];
}

BlockEvaluator::BlockEvaluator(const Expression& expression, int varying)
    : expression_(&expression),
      varying_(1U << varying),
      blocks_(expression.nodes.size() * block_size),
      spread_(expression.nodes.size()) {
    spread_[expression.real] = true;
    if (expression.imaginary >= 0) spread_[expression.imaginary] = true;
    for (const Node& node : expression.nodes) {
        if (node.op == Op::variable || (node.variables & varying_) == 0) continue;
        for (const int operand : node.operands) spread_[operand] = true;
    }
}

void BlockEvaluator::run(std::span<const double> variables, std::span<const double> values) {
    const int vectors = ceil_div(static_cast<int>(values.size()), widest_vector);
    const int padded = vectors * widest_vector;
    for (int id = 0; id < std::ssize(expression_->nodes); ++id) {
        const Node& node = expression_->nodes[id];
        double* const out = block(id);
        if ((node.variables & varying_) == 0) {
            const double value = value_of(node, variables, [&](int operand) { return *block(operand); });
            std::fill_n(out, spread_[id] ? padded : 1, value);
        } else if (node.op == Op::variable) {
            std::fill(std::ranges::copy(values, out).out, out + padded, values.back());
        } else {
            const auto [a, b, c] = node.operands;
            operate_on_vectors(node.op, block(a), block(b), block(c), out, vectors);
        }
    }
}

}  // namespace undula
