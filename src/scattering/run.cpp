#include "scattering/run.hpp"

#include <fmt/core.h>

#include "scattering/plan.hpp"
#include "scattering/report.hpp"

namespace undula::scattering {
namespace {

void report_couplings(const Chiral& chiral, io::Job& job) {
    for (int n = 0; n < coupling_count; ++n) {
        const auto coupling = static_cast<Coupling>(n);
        if (chiral.has(coupling))
            job.summary().set(std::string("couplings.") + describe(coupling).name, chiral.couplings[n]);
    }
}

/// A scan or a posterior may be resumed with more to do, but not with less than is done.
ScanState resumed_scan(const Problem& problem, const io::Job& job) {
    const std::optional<io::Archive> earlier = job.resumed();
    if (!earlier) return {};
    const auto check = [](const char* key, Index wanted, Index done) {
        if (wanted < done)
            throw InputError(fmt::format("{} is {}, but the run has {} already", key, wanted, done));
    };
    auto scan = earlier->get<ScanState>("scan");
    if (problem.scan) check("scan.count", problem.scan->count, scan.tally.count);
    if (!earlier->has("posterior")) return scan;
    check("posterior.draws", problem.posterior->sampling.draws, inference::draws_in((*earlier)["posterior"]));
    if (problem.scan && problem.scan->count != scan.tally.count)
        throw InputError(
            fmt::format("scan.count is {}, but the run has gone on to its posterior already, after {}; put "
                        "it back, or scan in another folder",
                        problem.scan->count, scan.tally.count));
    return scan;
}

/// What comes before a scan is quick, so a resumed run does it again. Other ranks need only the fit.
bool report_potential(Problem& problem, const Device& device, io::Job& job) {
    if (problem.fit && !report_fit(problem, device, job)) return false;
    if (!job.team().is_first()) return true;
    if (const auto* chiral = std::get_if<Chiral>(&problem.potential)) report_couplings(*chiral, job);
    if (problem.data) report_data(problem, device, job);
    return report_phases(problem, device, job);
}

}  // namespace

void run_case(const Case& description, io::Job& job) {
    Problem problem = read_case(description);
    if (!problem.scan && !problem.posterior && !job.enlist(1, "only scans and posteriors are shared out"))
        return;
    const Device device = job.admit(plan_of(problem, threads_of(job.resources())));
    job.insist_on_f64("Scattering has no f32, which could not hold its phases to 1e-5 degrees");
    for (const std::string& warning : problem.warnings) job.warn(warning);
    ScanState scan = resumed_scan(problem, job);
    if (job.is_dry_run()) return;

    job.begin({});
    if (!job.agree(report_potential(problem, device, job))) return;
    if (problem.scan && !report_scan(problem, device, job, scan)) return;
    if (problem.posterior) report_posterior(problem, device, job, scan);
}

}  // namespace undula::scattering
