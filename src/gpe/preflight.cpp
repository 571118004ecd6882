#include "gpe/preflight.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "parallel/domain.hpp"
#include "undula/error.hpp"

namespace undula::gpe {

void check_later_fields(const Problem& problem, Precision precision, const Device& device) {
    const auto read = precision == Precision::f32 ? &Field::read_finite<float> : &Field::read_finite<double>;
    for (const Stage& stage : std::span(problem.stages).subspan(1)) {
        for (const FieldPointer& field : stage.model.fields()) {
            for (const Slab& slab : slabs_in(parallel::part_of(field->grid().shape(), 0, device.team())))
                (*field.*read)(slab.box, stage.start, device.threads(), [](const FieldRun&) {});
        }
    }
}

std::vector<double> ends_up_to(const Problem& problem, std::size_t stage) {
    std::vector<double> ends(stage + 1);
    for (std::size_t n = 0; n <= stage; ++n) ends[n] = problem.stages[n].evolve.value_or(Evolution{}).t_end;
    return ends;
}

void check_ends(const Problem& problem, const io::Archive& saved) {
    const auto number = saved.get<std::size_t>("stage");
    saved.require("stage", number < problem.stages.size() && problem.stages[number].evolve);
    const auto t = saved.get<double>("condensate/time");
    const std::vector<double> ends = ends_up_to(problem, number);
    const auto earlier = saved.get<std::vector<double>>("ends");
    const std::size_t moved = std::ranges::mismatch(ends, earlier).in1 - ends.begin();
    if (moved > number) return;
    const Stage& stage = problem.stages[moved];
    if (moved == number && saved.get<Index>("step") <= stage.whole_steps() &&
        is_whole_steps(t - stage.start, stage.evolve->dt))
        return;
    throw InputError(
        fmt::format("{}.t_end has changed, but the run has reached t = {:g} already; only a stage that it "
                    "has not left can end elsewhere, and no earlier than that",
                    stage.key, t));
}

}  // namespace undula::gpe
