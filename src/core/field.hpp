// Functions of position that a case supplies, whether as formulas, arrays or code.
#pragma once

#include <complex>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/formula.hpp"
#include "core/grid.hpp"

namespace undula {

/// Values at consecutive points of a box.
struct FieldRun {
    Index offset = 0;  ///< Of the first, in the box's memory order.
    Index count = 0;
    const double* re = nullptr;
    const double* im = nullptr;  ///< Null if the field is real.

    std::complex<double> operator[](Index n) const { return {re[n], im ? im[n] : 0}; }
};

/// An object that fills any box of its grid.
class Field {
public:
    using Consumer = std::function<void(const FieldRun&)>;

    /// `label` names the field in messages, as in "case.toml:7: model.potential".
    Field(const Grid& grid, std::string label) : grid_(grid), label_(std::move(label)) {}
    virtual ~Field() = default;

    const Grid& grid() const { return grid_; }
    const std::string& label() const { return label_; }

    /// Whether it changes with time.
    virtual bool moves() const { return moving_formula() != nullptr; }
    /// Its formula, if it moves and has one.
    virtual const Formula* moving_formula() const { return nullptr; }
    /// Its formula, if it is just that.
    virtual const Formula* formula() const { return nullptr; }

    /// The value, if it is the same everywhere and at all times.
    virtual std::optional<double> uniform_value() const { return {}; }

    /// The file that holds the values, if one does.
    virtual std::string file() const { return {}; }

    /// The same function on another grid, or null if its values are known on this one alone.
    virtual std::shared_ptr<const Field> on(const Grid& /*grid*/) const { return nullptr; }

    /// The same at other places, for as many points. A caller's function can be asked for those too.
    virtual std::shared_ptr<const Field> moved_to(const Grid& grid) const { return on(grid); }

    /// Hands every value in `box` at time `t` to `consume`, from up to `threads` threads at once.
    virtual void read(const IndexBox& box, double t, int threads, const Consumer& consume) const = 0;

    /// The same, but throws InputError, naming the point, if a value is not finite in `Real`.
    template <class Real>
    void read_finite(const IndexBox& box, double t, int threads, const Consumer& consume) const {
        read(box, t, threads, [&](const FieldRun& run) {
            check(run, box, std::numeric_limits<Real>::max());
            consume(run);
        });
    }

    /// Those of a slab, checked likewise.
    template <class Real>
    std::vector<std::complex<double>> values(const Slab& slab, int threads, double t = 0) const {
        std::vector<std::complex<double>> values(slab.size());
        read_finite<Real>(slab.box, t, threads, [&](const FieldRun& run) {
            for (Index n = 0; n < run.count; ++n) values[run.offset + n] = run[n];
        });
        return values;
    }

    /// Throws the InputError for a value that is not finite, or else too large.
    [[noreturn]] void refuse_value(const std::string& point, bool is_finite) const;

private:
    void check(const FieldRun& run, const IndexBox& box, double limit) const;

    Grid grid_;
    std::string label_;
};

using FieldPointer = std::shared_ptr<const Field>;

/// A real field in another unit.
FieldPointer scaled(FieldPointer field, double factor);

/// A formula in the variables x, y, z and t, in that order. A fifth may stand for another field's value.
class FormulaField final : public Field {
public:
    static constexpr int time = 3;
    static constexpr int other = 4;
    /// Puts `count` values of the other field, from `offset` in the box on, into `to`.
    using Supplier = std::function<void(Index offset, Index count, double* to)>;

    FormulaField(const Grid& grid, std::string label, Formula formula)
        : Field(grid, std::move(label)), formula_(std::move(formula)) {}

    /// The variables of such a formula on a grid of `rank` axes.
    static std::vector<std::string> variables(int rank, bool with_time);

    const Formula* moving_formula() const override { return formula_.depends_on(time) ? &formula_ : nullptr; }
    const Formula* formula() const override { return &formula_; }
    std::optional<double> uniform_value() const override {
        return formula_.is_constant() ? std::optional(formula_()) : std::nullopt;
    }
    FieldPointer on(const Grid& grid) const override {
        return std::make_shared<FormulaField>(grid, label(), formula_);
    }
    void read(const IndexBox& box, double t, int threads, const Consumer& consume) const override {
        read(box, t, threads, consume, {});
    }
    void read(const IndexBox& box, double t, int threads, const Consumer& consume,
              const Supplier& supply) const;

private:
    Formula formula_;
};

}  // namespace undula
