#include <fmt/core.h>

#include <algorithm>

#include "scattering/report.hpp"
#include "scattering/sample_file.hpp"

namespace undula::scattering {

bool report_scan(const Problem& problem, const Device& device, io::Job& job, ScanState& state) {
    const ScanRequest& request = *problem.scan;
    const Stopwatch stopwatch(state.seconds);
    const auto [likelihood, error] = resolve(problem.model(request.free), request.probes, device);
    inference::Scan scan(*likelihood, request.count, request.keep, state.tally);
    std::optional<SampleFile> file;
    if (const auto* path = std::get_if<std::filesystem::path>(&request.source)) file.emplace(*path);
    const auto read = [&](Index most) {
        Matrix samples = file->read(std::min<Index>(most, 1 << 18));
        if (samples.rows() == 0) throw RunError("the file of samples has become shorter during the scan");
        return samples;
    };
    for (Index skipped = 0; file && skipped < scan.count();) skipped += read(scan.count() - skipped).rows();

    const io::Keeper keeper = [&](const io::Archive& archive) {
        archive.put("scan", ScanState{scan.tally(), stopwatch.seconds()});
    };
    for (bool goes_on = true; goes_on && scan.count() < request.count;) {
        const Index size = std::min(scan.room(), request.count - scan.count());
        if (file) {
            scan.add(read(size));
        } else {
            scan.add(std::get<inference::Box>(request.source), size);
        }
        goes_on = job.pause(
            {.done = scan.count(), .total = request.count, .seconds = stopwatch.seconds(), .unit = "sample"},
            keeper);
        if (scan.count() == request.count) job.leave_checkpoint(keeper);
    }

    if (scan.count() > state.tally.count) state = {scan.tally(), stopwatch.seconds()};
    const auto& [count, failures, best] = state.tally;
    const double rate = static_cast<double>(count) / state.seconds;
    job.summary().set(
        "scan", Value::Table{{"count", count},
                             {"failures", failures},
                             {"path", path_of(likelihood->model())},
                             {"samples_per_s", rate},
                             {"phases_per_s", rate * static_cast<double>(likelihood->phases_per_sample())},
                             {"best", {}}});
    if (best.empty()) throw RunError("no sample of the scan has a finite chi2");
    if (failures > 0) job.warn(fmt::format("{} samples have no finite chi2, and are left out.", failures));

    Table& table = job.table("scan");
    table.columns = {{"rank", "1", {}}, {"sample", "1", {}}, {"chi2", "1", {}}};
    add_coupling_columns(table, request.free);
    Matrix leaders(std::min<Index>(probe_count, std::ssize(best)), std::ssize(request.free));
    for (Index rank = 0; rank < std::ssize(best); ++rank) {
        table.columns[0].values.push_back(static_cast<double>(rank));
        table.columns[1].values.push_back(static_cast<double>(best[rank].number));
        table.columns[2].values.push_back(best[rank].chi2);
        for (Index d = 0; d < leaders.columns(); ++d)
            table.columns[3 + d].values.push_back(best[rank].point[d]);
        if (rank < leaders.rows()) std::copy_n(best[rank].point, leaders.columns(), &leaders(rank, 0));
    }
    Value::Table winner = by_coupling(request.free, [&](Index d) { return best.front().point[d]; });
    winner.insert(winner.begin(), {"chi2", best.front().chi2});
    job.summary().set("scan.best", std::move(winner));
    const double worst = worse(error, audit(*likelihood, leaders));
    job.summary().set("scan.mesh", describe_mesh(likelihood->rule(), worst));
    judge_mesh("scan's samples", worst, problem.mesh, job);
    return count == request.count;
}

}  // namespace undula::scattering
