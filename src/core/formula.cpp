#include "core/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/algebra.hpp"
#include "core/portable.hpp"
#include "core/text.hpp"
#include "undula/error.hpp"

namespace undula {
namespace {

bool starts_name(char c) {
    return is_letter(c) || c == '_';
}

bool continues_name(char c) {
    return starts_name(c) || is_digit(c);
}

bool is_function(std::string_view name) {
    return std::ranges::count(Algebra::function_names(), name) > 0;
}

/// Recursive descent, from the loosest binding to the tightest:
///
///     comparison = sum [("<" | "<=" | ">" | ">=" | "==" | "!=") sum]
///     sum        = product {("+" | "-") product}
///     product    = unary {("*" | "/") unary}
///     unary      = ("+" | "-") unary | atom [("^" | "**") unary]
///     atom       = number | name | name "(" comparison {"," comparison} ")" | "(" comparison ")"
class Parser {
public:
    Parser(std::string_view text, const Vocabulary& vocabulary) : text_(text), vocabulary_(&vocabulary) {}

    Expression parse() {
        try {
            const Term result = comparison();
            if (!rest().empty()) unexpected("an operator");
            return algebra_.finish(result);
        } catch (const InputError& error) {
            throw InputError(
                fmt::format("in \"{}\" at column {}: {}", abridged(text_), position_ + 1, error.what()));
        }
    }

private:
    Term comparison() {
        const Term left = sum();
        const std::optional<Term> result = compare_with(left);
        if (result && compare_with(*result)) {
            throw InputError("comparisons cannot be chained; write (a < x)*(x < b)");
        }
        return result.value_or(left);
    }

    std::optional<Term> compare_with(Term left) {
        if (take("<=")) return algebra_.compare(Op::less_equal, left, sum());
        if (take(">=")) return algebra_.compare(Op::less_equal, sum(), left);
        if (take("==")) return algebra_.compare(Op::equal, left, sum());
        if (take("!=")) return algebra_.compare(Op::not_equal, left, sum());
        if (take("<")) return algebra_.compare(Op::less, left, sum());
        if (take(">")) return algebra_.compare(Op::less, sum(), left);
        return {};
    }

    Term sum() {
        for (Term result = product();;) {
            if (take("+")) {
                result = algebra_.add(result, product());
            } else if (take("-")) {
                result = algebra_.subtract(result, product());
            } else {
                return result;
            }
        }
    }

    Term product() {
        for (Term result = unary();;) {
            if (take("*")) {
                result = algebra_.multiply(result, unary());
            } else if (take("/")) {
                result = algebra_.divide(result, unary());
            } else {
                return result;
            }
        }
    }

    Term unary() {
        if (++depth_ > Formula::max_depth) {
            throw InputError(fmt::format("the formula nests more than {} deep", Formula::max_depth));
        }
        Term result;
        if (take("-")) {
            result = algebra_.negate(unary());
        } else if (take("+")) {
            result = unary();
        } else {
            result = atom();
            if (take("^") || take("**")) result = algebra_.power(result, unary());
        }
        --depth_;
        return result;
    }

    Term atom() {
        if (take("(")) {
            const Term inner = comparison();
            close_bracket();
            return inner;
        }
        const std::string_view next = rest();
        if (!next.empty() && starts_name(next[0])) return named();
        if (next.empty() || !(is_digit(next[0]) || next[0] == '.')) unexpected("a number, a name or \"(\"");

        double value = 0;
        const auto [end, error] = std::from_chars(next.data(), next.data() + next.size(), value);
        if (error == std::errc::result_out_of_range) throw InputError("this number is out of range");
        if (error != std::errc{}) unexpected("a number");
        position_ += end - next.data();
        return algebra_.number(value);
    }

    Term named() {
        const std::string_view next = rest();
        const std::string_view name(next.begin(), std::ranges::find_if_not(next, continues_name));
        const auto& variables = vocabulary_->variables;
        const auto variable = std::ranges::find(variables, name);
        const auto constant = vocabulary_->constants.find(name);
        Term result;
        if (variable != variables.end()) {
            result = algebra_.variable(static_cast<int>(variable - variables.begin()));
        } else if (constant != vocabulary_->constants.end()) {
            result = algebra_.number(constant->second);
        } else if (name == "pi") {
            result = algebra_.number(pi);
        } else if (name == "i" && vocabulary_->complex) {
            result = algebra_.imaginary_unit();
        } else if (is_function(name)) {
            return call(name);
        } else {
            unknown(name, next.find_first_of("([") == name.size());
        }
        position_ += name.size();
        return result;
    }

    Term call(std::string_view name) {
        position_ += name.size();
        if (!take("(")) throw InputError(fmt::format("{0} is a function; write {0}(...)", name));
        std::vector<Term> arguments{comparison()};
        while (take(",")) arguments.push_back(comparison());
        close_bracket();
        return algebra_.call(name, arguments);
    }

    void close_bracket() {
        if (!take(")")) unexpected("\")\"");
    }

    [[noreturn]] void unknown(std::string_view name, bool called) const {
        if (called) {
            static const std::map<std::string_view, std::string_view> rewrites{
                {"sign", "where(x < 0, -1, 1)"},
                {"ln", "log(x)"},
                {"pow", "x^y"},
                {"cot", "1/tan(x)"},
                {"coth", "1/tanh(x)"},
                {"csch", "1/sinh(x)"},
                {"sec", "1/cos(x)"},
                {"csc", "1/sin(x)"}};
            throw InputError(fmt::format("there is no function \"{}\"; {}", abridged(name),
                                         rewrites.contains(name)
                                             ? fmt::format("write {}", rewrites.at(name))
                                             : suggestion(name, Algebra::function_names())));
        }
        if (name == "i") throw InputError("this value must be real, so it cannot use the imaginary unit i");
        if (name == "e") throw InputError("write exp(x) for e^x, or add e to [constants]");
        if (name == "np" || name == "numpy" || name == "math")
            throw InputError("write functions without a module, as in sin(x)");
        std::vector<std::string> known;
        std::ranges::copy_if(vocabulary_->variables, std::back_inserter(known),
                             [](const std::string& variable) { return !variable.empty(); });
        for (const auto& constant : vocabulary_->constants) known.push_back(constant.first);
        known.emplace_back("pi");
        if (vocabulary_->complex) known.emplace_back("i");
        throw InputError(
            fmt::format("\"{}\" has no meaning here; {}", abridged(name), suggestion(name, known)));
    }

    [[noreturn]] void unexpected(std::string_view wanted) {
        const std::string_view next = rest();
        if (next.empty()) throw InputError(fmt::format("the formula ends where {} should follow", wanted));
        const char c = next[0];
        std::string_view hint;
        if (continues_name(c) || c == '(') hint = "; a product needs \"*\"";
        if (c == 'j') hint = "; the imaginary unit is i, as in 2*i";
        if (c == '&' || c == '|') hint = "; conditions are 1 or 0, so write * for and, and max for or";
        if (c == ',') hint = "; decimals take a point, as in 0.5";
        if (c == ')') hint = "; check the brackets";
        if (c == '=') hint = "; a comparison is \"==\"";
        if (static_cast<unsigned char>(c) > 127) hint = "; retype this character in plain ASCII";
        throw InputError(fmt::format("expected {} before \"{}\"{}", wanted, abridged(next), hint));
    }

    /// What is left, from the next character that is not a space.
    std::string_view rest() {
        position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
        return text_.substr(position_);
    }

    bool take(std::string_view symbol) {
        const bool found = rest().starts_with(symbol);
        if (found) position_ += symbol.size();
        return found;
    }

    std::string_view text_;
    const Vocabulary* vocabulary_;
    Algebra algebra_;
    std::size_t position_ = 0;
    int depth_ = 0;
};

}  // namespace

Formula::Formula(double constant) : expression_{.nodes = {{.op = Op::constant, .value = constant}}} {}

Formula::Formula(std::string_view text, const Vocabulary& vocabulary) {
    if (text.size() > max_length) {
        throw InputError(
            fmt::format("the formula has {} characters, and the limit is {}", text.size(), max_length));
    }
    expression_ = Parser(text, vocabulary).parse();
}

bool Formula::is_name(std::string_view word) {
    return !word.empty() && starts_name(word[0]) && std::ranges::all_of(word, continues_name);
}

bool Formula::is_built_in(std::string_view name) {
    return name == "pi" || name == "i" || is_function(name);
}

std::vector<std::string> Formula::names_in(std::string_view text) {
    std::vector<std::string> names;
    const auto in_word = [](char c) { return continues_name(c) || c == '.'; };  // "1.e3" is one word
    while (!text.empty()) {
        const std::string_view word(text.begin(), std::ranges::find_if_not(text, in_word));
        if (is_name(word)) names.emplace_back(word);
        text.remove_prefix(std::max<std::size_t>(word.size(), 1));
    }
    return names;
}

Formula Formula::times(double factor) const {
    std::vector<Node> nodes = expression_.nodes;
    const int real = expression_.real;
    const auto count = static_cast<int>(nodes.size());
    nodes.push_back({.op = Op::constant, .value = factor});
    nodes.push_back(
        {.op = Op::multiply, .operands = {real, count, real}, .variables = nodes[real].variables});
    return Formula(Expression{.nodes = std::move(nodes), .real = count + 1});
}

Formula Formula::imaginary_part() const {
    if (expression_.imaginary < 0) return 0;
    return Formula(Expression{.nodes = expression_.nodes, .real = expression_.imaginary});
}

std::uint32_t Formula::variables() const {
    const auto& [nodes, real, imaginary] = expression_;
    return nodes[real].variables | (imaginary >= 0 ? nodes[imaginary].variables : 0);
}

}  // namespace undula
