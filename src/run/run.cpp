#include "undula/run.hpp"

#include <new>

#include "device/trace.hpp"
#include "io/setting.hpp"
#include "run/solvers.hpp"

namespace undula {

Result run(const Case& description, const RunOptions& options) {
    const Trace trace("run");
    std::vector<std::string> names;
    for (const Solver& solver : solvers()) names.emplace_back(solver.name);
    const Solver& solver = solvers()[io::Setting(description)["solver"].choice(names)];

    io::Job job(description, options, solver.name);
    try {
        solver.run(description, job);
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

const char* version() {
    return UNDULA_VERSION;
}

}  // namespace undula
