#include "run/solvers.hpp"

#include <array>

#include "gpe/read_case.hpp"
#include "gpe/run.hpp"
#include "integrate/run.hpp"
#include "maxwell/problem.hpp"
#include "maxwell/run.hpp"
#include "pair/problem.hpp"
#include "pair/run.hpp"
#include "scattering/problem.hpp"
#include "scattering/run.hpp"
#include "spectrum/problem.hpp"
#include "spectrum/run.hpp"
#include "transform/problem.hpp"
#include "transform/run.hpp"
#include "wave/problem.hpp"
#include "wave/run.hpp"

namespace undula {

std::span<const Solver> solvers() {
    static constexpr std::array all{
        Solver{.name = "gpe", .keys = gpe::keys, .run = gpe::run_case, .is_shared = true},
        Solver{.name = "wave", .keys = wave::keys, .run = wave::run_case, .is_shared = true},
        Solver{.name = "maxwell", .keys = maxwell::keys, .run = maxwell::run_case, .is_shared = true},
        Solver{
            .name = "scattering", .keys = scattering::keys, .run = scattering::run_case, .is_shared = true},
        Solver{.name = "pair", .keys = pair::keys, .run = pair::run_case, .is_shared = true},
        Solver{.name = "integrate", .keys = integral::keys, .run = integral::run_case},
        Solver{.name = "spectrum", .keys = spectrum::keys, .run = spectrum::run_case},
        Solver{.name = "fft", .keys = transform::keys, .run = transform::run_case},
    };
    return all;
}

}  // namespace undula
