#include "gpe/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "fft/butterfly.hpp"
#include "gpe/demand.hpp"
#include "gpe/images.hpp"
#include "gpe/splitting.hpp"

namespace undula::gpe {
namespace {

/// The longest that a stage goes unmeasured. Measuring costs about five kicks, so at least fifty lie between.
double watch_interval(const Stage& stage) {
    const Index steps = std::max(ceil_div<Index>(stage.steps(), 100),
                                 ceil_div<Index>(50, kicks_per_step(stage.evolve->order)));
    return static_cast<double>(steps) * stage.evolve->dt;
}

std::string method_of(const Problem& problem) {
    const auto stages =
        std::ranges::count_if(problem.stages, [](const Stage& stage) { return stage.evolve.has_value(); });
    if (stages == 0 && !problem.relaxes) return "initial state only";
    std::string method = problem.relaxes ? "conjugate gradients, " : "";
    if (stages > 1) {
        method += fmt::format("{} stages, ", stages);
    } else if (const auto& evolve = problem.stages.back().evolve) {
        method += fmt::format("{} of order {}, ",
                              evolve->scheme == Scheme::splitting ? "splitting" : "predictor-corrector",
                              evolve->order);
    }
    const bool fused = std::ranges::all_of(problem.stages, [](const Stage& stage) {
        return std::ranges::all_of(stage.grid.extents(), fft::is_fused_length);
    });
    return method + (fused ? "fused transforms" : "library FFT on some axes");
}

/// A search keeps several fields, all in f64.
double checkpoint_bytes(const Problem& problem, Precision precision) {
    double most = 0;
    for (const Stage& stage : problem.stages) {
        const bool relaxes = problem.relaxes && &stage == &problem.stages.front();
        const double point_bytes =
            relaxes ? (problem.search.starts > 1 ? 7 : 6) * 16 : (precision == Precision::f32 ? 8 : 16);
        most = std::max(most, point_bytes * stage.model.count() * static_cast<double>(stage.grid.size()));
    }
    return most;
}

}  // namespace

Index most_ranks(const Problem& problem) {
    Index most = problem.stages.front().grid.size();
    for (const Stage& stage : problem.stages)
        most = std::min(most, most_ranks(stage.grid, turned_cut(stage.grid, stage.model)));
    for (const FieldPointer& psi : problem.initial.psi) most = std::min(most, most_ranks(psi->grid()));
    return most;
}

Cadences cadences_of(const Problem& problem, const Stage& stage) {
    const Output& output = problem.output;
    const double dt = stage.evolve->dt;
    const Index steps = stage.steps();
    const double watch = watch_interval(stage);
    const Cadence rows =
        output.every ? Cadence(dt, steps, *output.every, stage.start) : Cadence(dt, steps, watch);
    // A frame ends the last stage alone. One that is due past the end of a shortened step is the next
    // stage's.
    const double end = stage.evolve->t_end;
    const double every = std::max(output.fields_every.value_or(4 * std::max(end, dt)), 1e-15 * dt);
    const double last_due = std::floor(end / every + 1e-9) * every;
    const bool ends_with_frame =
        &stage == &problem.stages.back() || steps_to_cover(last_due - stage.start, dt) == steps;
    const double look = std::max(watch, 20 * dt);  // each costs as much as three steps of order 2
    return {.rows = rows,
            .frames = Cadence(dt, steps, every, stage.start),
            .looks = output.every > (1 + 1e-9) * look ? Cadence(dt, steps, look) : rows,
            .ends_with_frame = ends_with_frame};
}

io::FrameLayout frame_layout(const Problem& problem) {
    const Stage& last = problem.stages.back();
    io::FrameLayout layout{
        .grid = last.grid, .length_unit = problem.units.length, .time_unit = problem.units.time};
    for (const FrameField field : problem.output.fields) {
        layout.fields.push_back(layout_of(field, last.grid, last.model.count(), problem.units));
        if (problem.output.is_default) layout.fields.back().square_for_vtk = "density";
    }
    return layout;
}

io::Plan plan_of(const Problem& problem, const Resources& resources) {
    constexpr double row_bytes = 700;  // of observables, as CSV and in result.h5
    io::Plan plan{.method = method_of(problem),
                  .demand = demand_of(problem, resources),
                  .tables = {"observables"},
                  .fields = problem.initial.psi};
    if (problem.stages.front().grid.rank > 1) plan.tables.emplace_back("vortices");
    if (problem.initial.psi.size() == 1) plan.state = problem.initial.psi.front();

    double frames = 1;
    for (const Stage& stage : problem.stages) {
        for (const FieldPointer& field : stage.model.fields()) {
            if (stage.start == 0 || !field->moves()) plan.fields.push_back(field);
        }
        if (!stage.evolve) continue;
        const Cadences cadences = cadences_of(problem, stage);
        plan.steps = plan.steps.value_or(0) + stage.steps();
        plan.output_bytes += row_bytes * cadences.rows.count();
        if (problem.output.fields_every) frames += cadences.frames.count() - 1;
    }
    const io::FrameLayout layout = frame_layout(problem);
    plan.frame_bytes = frames * io::frame_bytes(layout.grid, layout.fields, resources.precision);
    plan.checkpoint_bytes = checkpoint_bytes(problem, resources.precision) + plan.output_bytes / 3;
    plan.sequel = io::Sequel::appends;
    return plan;
}

}  // namespace undula::gpe
