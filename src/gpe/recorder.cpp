#include "gpe/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "device/trace.hpp"
#include "gpe/report.hpp"
#include "undula/error.hpp"

namespace undula::gpe {

Recorder::Recorder(const Problem& problem, io::Job& job)
    : problem_(&problem),
      job_(&job),
      listener_{.on_warning = [this](const std::string& text) { job_->warn(warnings_.emplace_back(text)); }},
      frame_listener_{.on_warning = [this](const std::string& text) { warn_once("frames", text); }} {}

void Recorder::keep(const io::Archive& archive) {
    archive("warnings", warnings_);
    archive("warned", warned_);
}

void Recorder::repeat_warnings() const {
    for (const std::string& warning : warnings_) job_->warn(warning);
}

void Recorder::warn_once(const std::string& subject, const std::string& warning) {
    if (std::ranges::count(warned_, subject) > 0) return;
    warned_.push_back(subject);
    listener_.on_warning(warning);
}

Record Recorder::record(Condensate& condensate, Observables measured) {
    measured.vortices = condensate.vortices();
    return {condensate.time(), in_units(std::move(measured), problem_->units), integrals(condensate)};
}

std::vector<double> Recorder::integrals(Condensate& condensate) {
    std::vector<double> values;
    for (const auto& [name, integrand] : problem_->output.integrals) {
        values.push_back(condensate.integrate(integrand));
        if (std::isfinite(values.back())) continue;
        warn_once("integral " + name, fmt::format("The integral {} is not finite at t = {:g}; give its "
                                                  "formula a value at every point, with where(c, a, b).",
                                                  name, condensate.time()));
    }
    return values;
}

Value Recorder::describe(const Record& record) const {
    Value section = to_summary(record.observables);
    for (std::size_t n = 0; n < record.integrals.size(); ++n)
        section.set("integrals." + problem_->output.integrals[n].name, record.integrals[n]);
    return section;
}

void Recorder::write_rows(const Record& record) const {
    io::Row row = to_row(record.observables, record.t, problem_->units);
    for (std::size_t n = 0; n < record.integrals.size(); ++n)
        row.push_back({problem_->output.integrals[n].name, "1", record.integrals[n]});
    if (frame_grid().rank > 1)
        append_vortices(job_->table("vortices"), record.observables, record.t, problem_->units);
    job_->add_row("observables", row);
}

void Recorder::write_rows_around(Condensate& condensate, Observables measured,
                                 const std::function<void()>& steps) {
    Record found{condensate.time(), in_units(std::move(measured), problem_->units), integrals(condensate)};
    std::future<std::vector<Vortex>> vortices = condensate.vortices_later();
    const auto write = [&] {
        found.observables.vortices = vortices.get();
        write_rows(found);
    };
    try {
        steps();
    } catch (const Error&) {
        try {
            write();
        } catch (const Error& second) {
            job_->warn(fmt::format("The row at t = {:g} is lost: {}", found.t, second.what()));
        }
        throw;
    }
    write();
}

void Recorder::write_frame(Condensate& condensate) const {
    const Trace trace("write frame");
    if (problem_->output.fields.empty()) return;
    if (!job_->try_frame_behind(condensate.time(), copy_bytes(condensate.stage()),
                                [&] { return copy_frame(condensate); }))
        write_frame_now(condensate);
}

void Recorder::write_last_frame(Condensate& condensate) const {
    const Trace trace("last frame");
    write_frame_now(condensate);
}

void Recorder::write_frame_now(Condensate& condensate) const {
    Image image;
    std::optional<std::size_t> shown;
    job_->add_frame(condensate.time(), [&](std::size_t field, const Slab& slab) {
        if (shown != field) {
            image = nullptr;  // its memory goes first
            image = condensate.image(problem_->output.fields[field], frame_grid(), frame_listener_);
            shown = field;
        }
        return image(slab);
    });
}

/// At most: a copy of the state, and two arrays as large for each field.
double Recorder::copy_bytes(const Stage& stage) const {
    const Index points = std::max(stage.grid.size(), frame_grid().size());
    return 16.0 *
           static_cast<double>(points * stage.model.count() * (1 + 2 * std::ssize(problem_->output.fields)));
}

io::FrameSource Recorder::copy_frame(Condensate& condensate) const {
    const auto psi = std::make_shared<const AnyState>(condensate.snapshot());
    std::vector<Image> images;
    for (const FrameField field : problem_->output.fields) {
        const auto show = [&](const auto& state) {
            return image_of(state, field, frame_grid(), frame_listener_);
        };
        images.push_back(std::visit(show, *psi));
    }
    return [psi, images](std::size_t field, const Slab& slab) { return images[field](slab); };
}

}  // namespace undula::gpe
