// The operators and functions of the formula language. Complex ones are written out in real
// operations here, so that neither the CPU's evaluator nor the GPU's source knows complex numbers.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/expression.hpp"

namespace undula {

/// A part of a formula: the nodes that hold its value.
struct Term {
    int re = 0;
    int im = -1;  ///< Negative for a real term.

    bool is_complex() const { return im >= 0; }
};

class Algebra {
public:
    Term number(double value) { return {.re = builder_.constant(value)}; }
    Term variable(int position) { return {.re = builder_.variable(position)}; }
    Term imaginary_unit() { return {.re = builder_.constant(0), .im = builder_.constant(1)}; }

    Term negate(Term a);
    Term add(Term a, Term b);
    Term subtract(Term a, Term b);
    Term multiply(Term a, Term b);
    Term divide(Term a, Term b);
    Term power(Term base, Term exponent);
    /// Throws InputError if either side is complex.
    Term compare(Op op, Term a, Term b);
    /// Throws InputError if the arguments do not suit the function.
    Term call(std::string_view name, std::span<const Term> arguments);

    static const std::vector<std::string>& function_names();

    Expression finish(Term result) const { return builder_.finish(result.re, result.im); }

private:
    Term real(Op op, Term a, Term b = {.re = -1}) { return {.re = builder_.apply(op, a.re, b.re)}; }
    static Term real_part(Term a) { return {.re = a.re}; }
    Term imaginary_part(Term a) { return a.is_complex() ? Term{.re = a.im} : number(0); }
    Term modulus(Term a);
    Term argument(Term a) { return real(Op::atan2, imaginary_part(a), a); }
    Term polar(Term modulus, Term angle);
    Term where(Term condition, Term a, Term b);
    Term integer_power(Term base, int exponent);
    Term function(Op op, Term a, std::string_view name);
    std::optional<Term> complex_function(Op op, Term a);

    ExpressionBuilder builder_;
};

}  // namespace undula
