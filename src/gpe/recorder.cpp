#include "gpe/recorder.hpp"

#include <algorithm>
#include <utility>

#include "device/trace.hpp"
#include "gpe/report.hpp"

namespace undula::gpe {

Recorder::Recorder(const Problem& problem, io::Job& job, Listener listener)
    : problem_(&problem), job_(&job), listener_(std::move(listener)) {}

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
            image = condensate.image(problem_->output.fields[field], frame_grid(), listener_);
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
        const auto show = [&](const auto& state) { return image_of(state, field, frame_grid(), listener_); };
        images.push_back(std::visit(show, *psi));
    }
    return [psi, images](std::size_t field, const Slab& slab) { return images[field](slab); };
}

}  // namespace undula::gpe
