#include "gpe/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/host.hpp"
#include "core/listener.hpp"
#include "device/trace.hpp"
#include "fft/butterfly.hpp"
#include "gpe/condensate.hpp"
#include "gpe/read_case.hpp"
#include "gpe/report.hpp"
#include "gpe/splitting.hpp"
#include "gpe/watchdog.hpp"

namespace undula::gpe {
namespace {

Cadence cadence(const Evolution& evolution, double every) {
    return {evolution.dt, steps_to_cover(evolution.t_end, evolution.dt), every};
}

/// The longest that a run goes unmeasured. Measuring costs about five kicks, so at least fifty lie between.
double watch_interval(const Evolution& evolution) {
    const Index steps = std::max(ceil_div<Index>(steps_to_cover(evolution.t_end, evolution.dt), 100),
                                 ceil_div<Index>(50, kicks_per_step(evolution.order)));
    return static_cast<double>(steps) * evolution.dt;
}

Cadence row_cadence(const Evolution& evolution, const Output& output) {
    return cadence(evolution, output.every.value_or(watch_interval(evolution)));
}

Cadence frame_cadence(const Evolution& evolution, const Output& output) {
    return cadence(evolution, output.fields_every.value_or(2 * std::max(evolution.t_end, evolution.dt)));
}

std::vector<io::FieldLayout> frame_fields(const Problem& problem) {
    std::vector<io::FieldLayout> fields;
    for (const FrameField field : problem.output.fields) {
        const bool is_psi = field == FrameField::psi;
        fields.push_back({.name = is_psi ? "psi" : "density",
                          .unit = fmt::format("l^-{:g}", problem.grid.rank * (is_psi ? 0.5 : 1)),
                          .complex = is_psi,
                          .square_for_vtk = problem.output.is_default ? "density" : ""});
    }
    return fields;
}

io::Plan plan_of(const Problem& problem, const Resources& resources) {
    const auto& [grid, model, initial, evolve, output] = problem;
    io::Plan plan{
        .method = "initial state only", .demand = demand_of(problem, resources), .tables = {"observables"}};
    double frames = 1;
    if (evolve) {
        const bool fused = std::all_of(grid.axes.begin(), grid.axes.begin() + grid.rank,
                                       [](const Axis& axis) { return fft::is_fused_length(axis.points); });
        plan.method = fmt::format("{} of order {}, {}",
                                  evolve->scheme == Scheme::splitting ? "splitting" : "predictor-corrector",
                                  evolve->order, fused ? "fused transforms" : "library FFT on some axes");
        plan.steps = steps_to_cover(evolve->t_end, evolve->dt);
        if (output.fields_every) frames = frame_cadence(*evolve, output).count();
        plan.output_bytes = 700 * row_cadence(*evolve, output).count();
    }
    plan.frame_bytes = frames * io::frame_bytes(grid, frame_fields(problem), resources.precision);
    plan.state = initial.psi;
    plan.fields = {initial.psi, model.potential, model.nonlocal ? model.nonlocal->kernel : nullptr};
    return plan;
}

/// One condensate, and everything that is written about it.
class Run {
public:
    Run(const Problem& problem, const Device& device, io::Job& job)
        : problem_(&problem),
          device_(device),
          job_(&job),
          condensate_(make_condensate(problem, device, job.resources().precision)),
          watchdog_(problem) {}

    void execute() {
        const Observables initial = inspect();
        job_->begin({.grid = problem_->grid,
                     .length_unit = length_unit,
                     .time_unit = time_unit,
                     .fields = frame_fields(*problem_)});
        write_row(initial);
        job_->summary().set("initial", to_summary(initial));
        job_->summary().set("final", Value());
        if (!problem_->evolve || problem_->output.fields_every) write_frame();
        if (!problem_->evolve) return job_->summary().set("final", to_summary(initial));

        const Observables last = evolve(*problem_->evolve);
        job_->summary().set("final", to_summary(last));
        job_->summary().set("mass_drift", last.mass - initial.mass);
        job_->summary().set("energy_drift", last.energy - initial.energy);
    }

private:
    Observables evolve(const Evolution& evolution) {
        const Index total = steps_to_cover(evolution.t_end, evolution.dt);
        const Cadence rows = row_cadence(evolution, problem_->output);
        const Cadence frames = frame_cadence(evolution, problem_->output);
        const Cadence looks = cadence(
            evolution, std::min(watch_interval(evolution), problem_->output.every.value_or(evolution.t_end)));
        const Stopwatch wall;
        while (true) {
            const Index row_due = rows.next_after(steps_);
            const Index frame_due = frames.next_after(steps_);
            const Index look_due = looks.next_after(steps_);
            const Index due = std::min({row_due, frame_due, look_due});
            const Index stop = std::min(due, steps_ + pace_.burst());
            step_to(stop, stop == total ? evolution.t_end : static_cast<double>(stop) * evolution.dt,
                    stop == due);

            const bool goes_on = job_->report({.done = steps_, .total = total, .seconds = wall.seconds()});
            if (steps_ == total || !goes_on) {
                Observables last = inspect();
                write_row(last);
                write_frame();
                return last;
            }
            if (steps_ == row_due) {
                write_row(inspect());
            } else if (steps_ == look_due) {
                inspect();
            } else if (steps_ == frame_due || since_check_.seconds() > 2) {
                condensate_->check_finite();
                since_check_ = {};
            }
            if (steps_ == frame_due) write_frame();
        }
    }

    void step_to(Index step, double t, bool for_output) {
        const Stopwatch stopwatch;
        condensate_->advance_to(t);
        if (for_output) condensate_->settle();
        device_.synchronize();
        stepping_seconds_ += stopwatch.seconds();
        pace_.record(step, stepping_seconds_);
        steps_ = step;
        job_->summary().set("steps", steps_);
        job_->summary().set("t", t);
        job_->summary().set("ms_per_step", 1e3 * stepping_seconds_ / static_cast<double>(steps_));
    }

    Observables inspect() {
        const Measurement measurement = condensate_->measure();
        since_check_ = {};
        for (const std::string& warning : watchdog_.inspect(measurement, condensate_->time()))
            job_->warn(warning);
        return measurement.observables;
    }

    void write_row(const Observables& observables) {
        job_->add_row("observables", to_row(observables, condensate_->time()));
    }

    void write_frame() {
        const Trace trace("write frame");
        job_->add_frame(condensate_->time(), [&](std::size_t field, const Slab& slab) {
            std::vector<std::complex<double>> values = condensate_->read(slab);
            if (problem_->output.fields[field] == FrameField::density) {
                for (auto& value : values) value = value.real() * value.real() + value.imag() * value.imag();
            }
            return values;
        });
    }

    const Problem* problem_;
    Device device_;
    io::Job* job_;
    std::unique_ptr<Condensate> condensate_;
    Watchdog watchdog_;
    Pace pace_;
    Index steps_ = 0;
    double stepping_seconds_ = 0;
    Stopwatch since_check_;
};

}  // namespace

void run_case(const Case& description, io::Job& job) {
    const Problem problem = read_case(description);
    for (const std::string& warning : warnings_for(problem)) job.warn(warning);
    const Device device = job.admit(plan_of(problem, job.resources()));
    if (!job.is_dry_run()) Run(problem, device, job).execute();
}

}  // namespace undula::gpe
