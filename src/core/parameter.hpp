#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <utility>

#include "core/formula.hpp"

namespace undula {

/// A number of a model that may be a formula in t.
class Parameter {
public:
    Parameter(double constant = 0) : formula_(constant) {}
    /// `label` names it in messages, as in "case.toml:7: model.contact".
    Parameter(Formula formula, std::string label) : formula_(std::move(formula)), label_(std::move(label)) {}
    /// One that `rule` works out from the values of `sources` at each time.
    Parameter(std::function<double(double)> rule, std::initializer_list<Parameter> sources);

    bool varies() const { return rule_ || !formula_.is_constant(); }
    bool is_zero() const { return !varies() && formula_() == 0; }
    const std::string& label() const { return label_; }

    /// Throws RunError if the value is not finite.
    double at(double t) const;
    /// From `start` over `duration`, which may be negative. The rule is of eighth order.
    double integral(double start, double duration) const;

private:
    Formula formula_;
    std::function<double(double)> rule_;  ///< If set, it takes the formula's place.
    std::string label_;
};

Parameter operator*(double factor, const Parameter& parameter);

}  // namespace undula
