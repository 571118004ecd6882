#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/evaluator.hpp"
#include "core/expression.hpp"

namespace undula {

using Constants = std::map<std::string, double, std::less<>>;

/// The names that a formula may use, besides the functions and `pi`.
struct Vocabulary {
    std::vector<std::string> variables;  ///< In the order of their values; an empty name keeps a place.
    Constants constants;
    bool complex = false;  ///< Whether `i` is the imaginary unit.
};

/// A user's formula, parsed once.
class Formula {
public:
    static constexpr std::size_t max_length = 20'000;
    static constexpr int max_depth = 200;

    Formula(double constant = 0);
    explicit Formula(Expression expression) : expression_(std::move(expression)) {}
    /// Throws InputError, with the column and the cure, if `text` is not a formula in `vocabulary`.
    Formula(std::string_view text, const Vocabulary& vocabulary);

    const Expression& expression() const { return expression_; }
    bool depends_on(int variable) const { return (variables() >> variable & 1U) != 0; }
    bool is_constant() const { return variables() == 0; }
    /// The real part at one point.
    double operator()(std::span<const double> variables = {}) const {
        return evaluate(expression_, variables);
    }

    /// The real part times a number, and the imaginary part, each as a real formula.
    Formula times(double factor) const;
    Formula imaginary_part() const;

    /// Whether `word` has the form of a name, and whether the language itself gives it a meaning.
    static bool is_name(std::string_view word);
    static bool is_built_in(std::string_view name);
    /// The names that occur in `text`, whether or not it parses.
    static std::vector<std::string> names_in(std::string_view text);

private:
    std::uint32_t variables() const;

    Expression expression_;
};

}  // namespace undula
