#include "scattering/run.hpp"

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

}  // namespace

void run_case(const Case& description, io::Job& job) {
    Problem problem = read_case(description);
    const Device device = job.admit(plan_of(problem, threads_of(job.resources())));
    job.insist_on_f64("Scattering has no f32, which could not hold its phases to 1e-5 degrees");
    for (const std::string& warning : problem.warnings) job.warn(warning);
    if (job.is_dry_run()) return;

    job.begin({});
    if (problem.fit && !report_fit(problem, device, job)) return;
    if (const auto* chiral = std::get_if<Chiral>(&problem.potential)) report_couplings(*chiral, job);
    if (problem.data) report_data(problem, device, job);
    if (!report_phases(problem, device, job)) return;
    if (problem.scan && !report_scan(problem, device, job)) return;
    if (problem.posterior) report_posterior(problem, device, job);
}

}  // namespace undula::scattering
