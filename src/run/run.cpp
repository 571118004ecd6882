#include "run/run.hpp"

#include <fmt/core.h>

#include <exception>
#include <new>

#include "device/trace.hpp"
#include "io/setting.hpp"
#include "run/solvers.hpp"
#include "run/sweep.hpp"

namespace undula {

Result run_unless_done(const Case& description, const RunOptions& options, const io::Venue& venue) {
    const Trace trace("run");
    std::vector<std::string> names;
    for (const Solver& solver : solvers()) names.emplace_back(solver.name);
    const Solver& solver = solvers()[io::Setting(description)["solver"].choice(names)];

    io::Job job(description, options, solver.name, solver.keys(), venue);
    std::exception_ptr already_done;
    try {
        job.team().together([&] {
            try {
                if (description.settings.find("sweep")) {
                    run_sweep(description, options, venue, job);
                } else if (solver.is_shared || job.enlist(1, "this solver does not share its work")) {
                    solver.run(description, job);
                }
            } catch (const io::AlreadyDone&) {
                already_done = std::current_exception();
            }
        });
        if (already_done) std::rethrow_exception(already_done);
        return job.finish();
    } catch (const InputError& error) {
        if (!job.has_begun()) throw;
        job.fail(error.what());
    } catch (const Error& error) {
        job.fail(error.what());
    } catch (const std::bad_alloc&) {
        job.fail("the host ran out of memory");
    }
}

Result run(const Case& description, const RunOptions& options, const io::Venue& venue) try {
    return run_unless_done(description, options, venue);
} catch (const io::AlreadyDone& done) {
    if (venue.on_note) venue.on_note(fmt::format("the run in {} is done already", options.out.string()));
    return {.summary = *done.summary};
}

Result run(const Case& description, const RunOptions& options) {
    return run(description, options, {});
}

const char* version() {
    return UNDULA_VERSION;
}

}  // namespace undula
