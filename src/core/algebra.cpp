#include "core/algebra.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "undula/error.hpp"

namespace undula {
namespace {

constexpr int largest_multiplied_power = 64;

struct Function {
    std::string_view name;
    std::size_t arguments = 1;
    std::optional<Op> op;  ///< Empty for those that `Algebra::call` builds from others.
};

constexpr auto functions = std::to_array<Function>({
    {"abs", 1, {}},          {"acos", 1, Op::acos},   {"acosh", 1, Op::acosh}, {"arg", 1, {}},
    {"asin", 1, Op::asin},   {"asinh", 1, Op::asinh}, {"atan", 1, Op::atan},   {"atan2", 2, Op::atan2},
    {"atanh", 1, Op::atanh}, {"ceil", 1, Op::ceil},   {"conj", 1, {}},         {"cos", 1, Op::cos},
    {"cosh", 1, Op::cosh},   {"erf", 1, Op::erf},     {"erfc", 1, Op::erfc},   {"exp", 1, Op::exp},
    {"expm1", 1, Op::expm1}, {"floor", 1, Op::floor}, {"imag", 1, {}},         {"log", 1, Op::log},
    {"log10", 1, Op::log10}, {"log1p", 1, Op::log1p}, {"max", 2, Op::max},     {"min", 2, Op::min},
    {"real", 1, {}},         {"sech", 1, {}},         {"sin", 1, Op::sin},     {"sinh", 1, Op::sinh},
    {"sqrt", 1, Op::sqrt},   {"tan", 1, Op::tan},     {"tanh", 1, Op::tanh},   {"where", 3, {}},
});

Term join(Term re, Term im) {
    return {.re = re.re, .im = im.re};
}

void require_real(Term term, std::string_view user) {
    if (term.is_complex()) {
        throw InputError(fmt::format("{} needs real values; take real(), imag() or abs() first", user));
    }
}

}  // namespace

const std::vector<std::string>& Algebra::function_names() {
    static const std::vector<std::string> names = [] {
        std::vector<std::string> result(functions.size());
        std::ranges::transform(functions, result.begin(), &Function::name);
        return result;
    }();
    return names;
}

Term Algebra::negate(Term a) {
    const Term re = real(Op::negate, a);
    return a.is_complex() ? join(re, real(Op::negate, imaginary_part(a))) : re;
}

Term Algebra::add(Term a, Term b) {
    const Term re = real(Op::add, a, b);
    if (a.is_complex() && b.is_complex()) return join(re, add(imaginary_part(a), imaginary_part(b)));
    return {.re = re.re, .im = std::max(a.im, b.im)};
}

Term Algebra::subtract(Term a, Term b) {
    const Term re = real(Op::subtract, a, b);
    if (!b.is_complex()) return {.re = re.re, .im = a.im};
    return join(re, subtract(imaginary_part(a), imaginary_part(b)));
}

Term Algebra::multiply(Term a, Term b) {
    if (!a.is_complex() && !b.is_complex()) return real(Op::multiply, a, b);
    if (!a.is_complex()) return multiply(b, a);
    const Term x = real_part(a);
    const Term y = imaginary_part(a);
    if (!b.is_complex()) return join(multiply(x, b), multiply(y, b));
    const Term u = real_part(b);
    const Term v = imaginary_part(b);
    return join(subtract(multiply(x, u), multiply(y, v)), add(multiply(x, v), multiply(y, u)));
}

Term Algebra::divide(Term a, Term b) {
    if (b.is_complex()) {
        const Term size = modulus(b);  // dividing by it twice cannot overflow where |b|^2 would
        return divide(multiply(a, divide(join(b, negate(imaginary_part(b))), size)), size);
    }
    const Term re = real(Op::divide, a, b);
    return a.is_complex() ? join(re, real(Op::divide, imaginary_part(a), b)) : re;
}

Term Algebra::integer_power(Term base, int exponent) {
    if (exponent < 0) return divide(number(1), integer_power(base, -exponent));
    if (exponent <= 1) return exponent == 0 ? number(1) : base;
    const Term half = integer_power(base, exponent / 2);
    const Term square = multiply(half, half);
    return exponent % 2 == 0 ? square : multiply(square, base);
}

Term Algebra::power(Term base, Term exponent) {
    if (exponent.is_complex()) {
        const Term logarithm = join(real(Op::log, modulus(base)), argument(base));
        return function(Op::exp, multiply(exponent, logarithm), "^");
    }
    const bool varies = base.is_complex() || builder_.node(base.re).op != Op::constant;
    const Node n = builder_.node(exponent.re);
    if (varies && n.op == Op::constant && n.value == std::round(n.value) &&
        std::abs(n.value) <= largest_multiplied_power) {
        return integer_power(base, static_cast<int>(n.value));
    }
    if (!base.is_complex()) return real(Op::pow, base, exponent);
    return polar(real(Op::pow, modulus(base), exponent), multiply(exponent, argument(base)));
}

Term Algebra::compare(Op op, Term a, Term b) {
    require_real(a, "a comparison");
    require_real(b, "a comparison");
    return real(op, a, b);
}

Term Algebra::modulus(Term a) {
    return a.is_complex() ? real(Op::hypot, a, imaginary_part(a)) : real(Op::abs, a);
}

Term Algebra::polar(Term modulus, Term angle) {
    return multiply(join(real(Op::cos, angle), real(Op::sin, angle)), modulus);
}

Term Algebra::where(Term condition, Term a, Term b) {
    require_real(condition, "the condition of where");
    const Term re{.re = builder_.apply(Op::where, condition.re, a.re, b.re)};
    if (!a.is_complex() && !b.is_complex()) return re;
    return join(re, where(condition, imaginary_part(a), imaginary_part(b)));
}

std::optional<Term> Algebra::complex_function(Op op, Term a) {
    const Term x = real_part(a);
    const Term y = imaginary_part(a);
    const auto product = [&](Op of_x, Op of_y) { return multiply(real(of_x, x), real(of_y, y)); };
    switch (op) {
    case Op::exp: return polar(real(Op::exp, x), y);
    case Op::log: return join(real(Op::log, modulus(a)), argument(a));
    case Op::sqrt: return power(a, number(0.5));
    case Op::sin: return join(product(Op::sin, Op::cosh), product(Op::cos, Op::sinh));
    case Op::cos: return join(product(Op::cos, Op::cosh), negate(product(Op::sin, Op::sinh)));
    case Op::sinh: return join(product(Op::sinh, Op::cos), product(Op::cosh, Op::sin));
    case Op::cosh: return join(product(Op::cosh, Op::cos), product(Op::sinh, Op::sin));
    // By the addition theorems, which stay finite far from the axes.
    case Op::tan:
        return divide(join(real(Op::tan, x), real(Op::tanh, y)),
                      join(number(1), negate(product(Op::tan, Op::tanh))));
    case Op::tanh:
        return divide(join(real(Op::tanh, x), real(Op::tan, y)), join(number(1), product(Op::tanh, Op::tan)));
    default: return {};
    }
}

Term Algebra::function(Op op, Term a, std::string_view name) {
    if (a.is_complex()) {
        if (const auto result = complex_function(op, a)) return *result;
    }
    require_real(a, name);
    return real(op, a);
}

Term Algebra::call(std::string_view name, std::span<const Term> arguments) {
    const Function& called = *std::ranges::find(functions, name, &Function::name);
    const bool takes_more = name == "min" || name == "max";
    if (arguments.size() < called.arguments || (arguments.size() > called.arguments && !takes_more)) {
        throw InputError(fmt::format("{} takes {}{} argument{}, not {}", name, takes_more ? "at least " : "",
                                     called.arguments, called.arguments > 1 ? "s" : "", arguments.size()));
    }
    Term a = arguments[0];
    if (called.op) {
        if (called.arguments == 1) return function(*called.op, a, name);
        for (const Term term : arguments) require_real(term, name);
        for (const Term next : arguments.subspan(1)) a = real(*called.op, a, next);
        return a;
    }
    if (name == "where") return where(a, arguments[1], arguments[2]);
    if (name == "sech") return divide(number(1), function(Op::cosh, a, name));
    if (name == "abs") return modulus(a);
    if (name == "arg") return argument(a);
    if (name == "real") return real_part(a);
    if (name == "imag") return imaginary_part(a);
    return a.is_complex() ? join(a, negate(imaginary_part(a))) : a;  // conj
}

}  // namespace undula
