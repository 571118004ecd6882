#include "io/resume.hpp"

#include <fmt/core.h>

#include <utility>

#include "io/folder.hpp"
#include "io/json.hpp"
#include "undula/error.hpp"

namespace undula::io {
namespace {

constexpr const char* afresh = "start again, with --force in place of --resume or with another --out";

bool says(const Value& record, std::string_view path, std::string_view text) {
    const Value* const value = record.find(path);
    return value && value->is_text() && value->text() == text;
}

}  // namespace

Past look_back(const std::filesystem::path& folder, Checkpoints& checkpoints, const Fingerprint& fingerprint,
               const Team& team, Sequel sequel) {
    const Value record =
        from_json(team.broadcast(team.is_first() ? to_json(record_in(folder)) : std::string()));
    const auto check = [&](const Identity& earlier) {
        if (const std::string change = fingerprint.change_from(earlier); !change.empty())
            throw InputError(fmt::format("{} in the run that {} holds; put it back to resume that run, or {}",
                                         change, folder.string(), afresh));
    };

    bool asks_for_more = true;
    if (record.at("case").is_table()) {
        const Identity earlier{record.at("case"), record.at("inputs")};
        check(earlier);
        if (sequel == Sequel::collects) return {};
        asks_for_more = fingerprint.differs_from(earlier);
        if (says(record, "verdict.status", "done") && !asks_for_more)
            return {.summary = record.at("verdict")};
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
    // Starting again may cost no more than the work up to a first checkpoint.
    const bool has_lost_one =
        says(record, "summary.status", "stopped") || says(record, "case.output.checkpoint_every", "never");
    if (says(record, "summary.status", "done") ? asks_for_more : sequel == Sequel::appends && has_lost_one)
        throw InputError(fmt::format("the run that {} holds has left no checkpoint to go on from; {}",
                                     folder.string(), afresh));
    return {};
}

}  // namespace undula::io
