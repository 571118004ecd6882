#include "core/field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/host.hpp"
#include "undula/error.hpp"

namespace undula {
namespace {

class ScaledField final : public Field {
public:
    ScaledField(FieldPointer field, double factor)
        : Field(field->grid(), field->label()), field_(std::move(field)), factor_(factor) {
        if (const Formula* formula = field_->moving_formula()) formula_ = formula->times(factor);
    }

    bool moves() const override { return field_->moves(); }
    const Formula* moving_formula() const override { return formula_ ? &*formula_ : nullptr; }
    std::string file() const override { return field_->file(); }
    FieldPointer on(const Grid& grid) const override { return scaled(field_->on(grid), factor_); }

    void read(const IndexBox& box, double t, int threads, const Consumer& consume) const override {
        field_->read(box, t, threads, [&](const FieldRun& run) {
            std::vector<double> values(run.re, run.re + run.count);
            for (double& value : values) value *= factor_;
            consume({.offset = run.offset, .count = run.count, .re = values.data()});
        });
    }

private:
    FieldPointer field_;
    double factor_;
    std::optional<Formula> formula_;
};

}  // namespace

FieldPointer scaled(FieldPointer field, double factor) {
    return !field || factor == 1 ? field : std::make_shared<ScaledField>(std::move(field), factor);
}

void Field::refuse_value(const std::string& point, bool is_finite) const {
    throw InputError(
        fmt::format("{}: the value at {} is {}", label_, point,
                    is_finite ? "too large for this precision; rescale it"
                              : "not finite; give that point a value (in a formula, with where(c, a, b))"));
}

void Field::check(const FieldRun& run, const IndexBox& box, double limit) const {
    for (Index n = 0; n < run.count; ++n) {
        const std::complex<double> value = run[n];
        if (std::abs(value.real()) <= limit && std::abs(value.imag()) <= limit) continue;
        const auto& [first, shape] = box;
        const Index row = (run.offset + n) / shape[2];
        const Index line = (first[0] + row / shape[1]) * grid_.axes[1].points + first[1] + row % shape[1];
        refuse_value(
            grid_.describe_point(line * grid_.axes[2].points + first[2] + (run.offset + n) % shape[2]),
            std::isfinite(value.real()) && std::isfinite(value.imag()));
    }
}

std::vector<std::string> FormulaField::variables(int rank, bool with_time) {
    std::vector<std::string> names(time + 1);
    std::copy_n(axis_names.begin(), rank, names.begin());
    if (with_time) names[time] = "t";
    return names;
}

void FormulaField::read(const IndexBox& box, double t, int threads, const Consumer& consume,
                        const Supplier& supply) const {
    constexpr Index block = BlockEvaluator<>::block_size;
    const auto& axes = grid().axes;
    const int last = grid().rank - 1;
    const Index row_length = box.shape[last];
    const Index blocks_per_row = ceil_div(row_length, block);
    const Index rows = volume(box.shape) / row_length;

    threads = threads_for(volume(box.shape), threads);
    const auto along = std::make_unique_for_overwrite<double[]>(row_length);
    parallel_for(threads_for(row_length, threads), blocks_per_row, [&](Index n, int) {
        for (Index j = n * block; j < std::min((n + 1) * block, row_length); ++j)
            along[j] = axes[last].node(box.first[last] + j);
    });

    std::vector<std::optional<BlockEvaluator<>>> evaluators(threads);
    parallel_for(threads, rows * blocks_per_row, [&](Index item, int worker) {
        const Index row = item / blocks_per_row;
        const Index first = item % blocks_per_row * block;
        const Index count = std::min(block, row_length - first);

        std::array<double, other + 1> position{0, 0, 0, t, 0};
        Index rest = row;
        for (int a = last - 1; a >= 0; --a) {
            position[a] = axes[a].node(box.first[a] + rest % box.shape[a]);
            rest /= box.shape[a];
        }
        auto& evaluator = evaluators[worker];
        if (!evaluator) evaluator.emplace(formula_.expression(), 1U << last | (supply ? 1U << other : 0));
        if (supply) supply(row * row_length + first, count, evaluator->input(other));
        std::copy_n(&along[first], count, evaluator->input(last));
        evaluator->run(static_cast<int>(count), position);
        consume({row * row_length + first, count, evaluator->real(), evaluator->imaginary()});
    });
}

}  // namespace undula
