#include "core/evaluator.hpp"

#include <algorithm>
#include <bit>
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
[[gnu::simd("notinbranch")]] float expf(float) noexcept;
[[gnu::simd("notinbranch")]] float logf(float) noexcept;
[[gnu::simd("notinbranch")]] float sinf(float) noexcept;
[[gnu::simd("notinbranch")]] float cosf(float) noexcept;
[[gnu::simd("notinbranch")]] float powf(float, float) noexcept;
#if __GLIBC_PREREQ(2, 35)
[[gnu::simd("notinbranch")]] double expm1(double) noexcept;
[[gnu::simd("notinbranch")]] double log1p(double) noexcept;
#endif
}
#define UNDULA_EACH_INSTRUCTION_SET [[gnu::flatten, gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define UNDULA_EACH_INSTRUCTION_SET
#endif

namespace undula {
namespace {

template <class Real>
constexpr int widest_vector = 64 / sizeof(Real);

/// Calls `use` with the function that `op` stands for. A NaN is passed on, so that it gets noticed.
template <class D, class Use>
void with_function(Op op, Use use) {
    switch (op) {
    case Op::add: return use([](D a, D b, D) { return a + b; });
    case Op::subtract: return use([](D a, D b, D) { return a - b; });
    case Op::multiply: return use([](D a, D b, D) { return a * b; });
    case Op::divide: return use([](D a, D b, D) { return a / b; });
    case Op::negate: return use([](D a, D, D) { return -a; });
    case Op::pow: return use([](D a, D b, D) { return std::pow(a, b); });
    case Op::less: return use([](D a, D b, D) { return a < b ? D{1} : D{0}; });
    case Op::less_equal: return use([](D a, D b, D) { return a <= b ? D{1} : D{0}; });
    case Op::equal: return use([](D a, D b, D) { return a == b ? D{1} : D{0}; });
    case Op::not_equal: return use([](D a, D b, D) { return a != b ? D{1} : D{0}; });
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
    case Op::expm1: return use([](D a, D, D) { return std::expm1(a); });
    case Op::log1p: return use([](D a, D, D) { return std::log1p(a); });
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

template <class Real>
UNDULA_EACH_INSTRUCTION_SET void operate_on_vectors(Op op, const Real* a, const Real* b, const Real* c,
                                                    Real* out, int count) {
    with_function<Real>(op, [=](auto function) {
        for (int first = 0; first < count; first += widest_vector<Real>) {
#pragma omp simd
            for (int lane = 0; lane < widest_vector<Real>; ++lane) {
                out[first + lane] = function(a[first + lane], b[first + lane], c[first + lane]);
            }
        }
    });
}

template <class Real>
int padded(int count) {
    return ceil_div(count, widest_vector<Real>) * widest_vector<Real>;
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
    with_function<double>(op, [&](auto function) { result = function(a, b, c); });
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

template <class Real>
BlockEvaluator<Real>::BlockEvaluator(const Expression& expression, std::uint32_t varying)
    : expression_(&expression),
      varying_(varying),
      blocks_((expression.nodes.size() + std::bit_width(varying)) * block_size),
      places_(expression.nodes.size()),
      spread_(expression.nodes.size()) {
    spread_[expression.real] = true;
    if (expression.imaginary >= 0) spread_[expression.imaginary] = true;
    for (std::size_t id = 0; id < places_.size(); ++id) {
        const Node& node = expression.nodes[id];
        const bool varies = (node.variables & varying) != 0;
        const bool is_input = varies && node.op == Op::variable;
        places_[id] = (is_input ? places_.size() + node.variable : id) * block_size;
        if (!varies || is_input) continue;
        for (const int operand : node.operands) spread_[operand] = true;
    }
}

template <class Real>
void BlockEvaluator<Real>::run_node(int id, int count) {
    const Node& node = expression_->nodes[id];
    Real* const out = result(id);
    if (node.op == Op::variable) {
        std::fill(out + count, out + padded<Real>(count), out[count - 1]);
    } else {
        const auto [a, b, c] = node.operands;
        operate_on_vectors<Real>(node.op, result(a), result(b), result(c), out, count);
    }
}

template <class Real>
void BlockEvaluator<Real>::run(int count, std::span<const double> variables) {
    for (int id = 0; id < std::ssize(places_); ++id) {
        const Node& node = expression_->nodes[id];
        if ((node.variables & varying_) != 0) {
            run_node(id, count);
        } else {
            const double value = value_of(node, variables, [&](int operand) { return *result(operand); });
            std::fill_n(result(id), spread_[id] ? padded<Real>(count) : 1, static_cast<Real>(value));
        }
    }
}

template <class Real>
void BlockEvaluator<Real>::rerun(int count, int changed) {
    for (int id = 0; id < std::ssize(places_); ++id) {
        if ((expression_->nodes[id].variables >> changed & 1U) != 0) run_node(id, count);
    }
}

template class BlockEvaluator<float>;
template class BlockEvaluator<double>;

}  // namespace undula
