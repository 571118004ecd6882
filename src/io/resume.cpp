#include "io/resume.hpp"

#include <fmt/core.h>

#include <utility>

#include "io/duration.hpp"
#include "io/json.hpp"
#include "io/result_folder.hpp"
#include "io/setting.hpp"
#include "undula/error.hpp"

namespace undula::io {
namespace {

constexpr const char* afresh = "start again, with --force in place of --resume or with another --out";

}  // namespace

Past look_back(const std::filesystem::path& folder, Checkpoints& checkpoints, const Identifier& identifier,
               const Team& team, bool is_in_parts) {
    const Value record =
        from_json(team.broadcast(team.is_first() ? to_json(ResultFolder::record_in(folder)) : std::string()));
    const Value* const status = record.find("summary.status");
    const bool is_done = status && status->is_text() && status->text() == "done";
    const auto check = [&](const Identity& earlier) {
        if (const std::string change = identifier.change_from(earlier); !change.empty())
            throw InputError(fmt::format("{} in the run that {} holds; put it back to resume that run, or {}",
                                         change, folder.string(), afresh));
    };

    if (record.find("case")) {
        const Identity earlier{record.at("case"), record.at("inputs")};
        check(earlier);
        if (is_in_parts) return {};
        if (is_done && !identifier.differs_from(earlier)) return {.summary = record.at("summary")};
    }
    auto [archive, damage] = checkpoints.find();
    if (archive) {
        check({archive->get<Value>("job/case"), archive->get<Value>("job/inputs")});
        return {.checkpoint = std::move(archive),
                .warning = damage.empty() ? "" : damage + ". The run goes on from the checkpoint before it."};
    }
    if (!damage.empty())
        throw InputError(
            fmt::format("{}, and there is no other; put a copy of it back, or {}", damage, afresh));
    if (is_done)
        throw InputError(
            fmt::format("the run that {} holds is done, and left no checkpoint to go on from; {}",
                        folder.string(), afresh));
    return {};
}

Interval::Interval(const Case& description) {
    const Setting setting = Setting(description)["output"]["checkpoint_every"];
    if (!setting) return;
    is_given = true;
    if (!setting.is_text()) {
        seconds = setting.positive();
    } else {
        seconds = setting.text() == "never" ? std::nullopt
                                            : std::optional(duration_of(setting.text(), setting.label()));
    }
}

bool Deadline::is_near() {
    const double now = clock_.seconds();
    const double burst = now - std::exchange(last_call_, now).value_or(now);
    return limit_ > 0 && now + burst + 1.5 * checkpoint_seconds_ >= limit_;
}

void Deadline::expect_checkpoint(double seconds) {
    checkpoint_seconds_ = seconds;
    last_call_ = clock_.seconds();
}

}  // namespace undula::io
