// Pair potentials: argon beside Sokurov's route, and the whole periodic table up to xenon.
#include <fmt/core.h>

#include <cmath>

#include "harness.hpp"
#include "pair/hartree_fock.hpp"
#include "pair/potential.hpp"
#include "pair/uniform.hpp"
#include "undula/run.hpp"

namespace undula::bench {
namespace {

using namespace pair;

constexpr int distance_count = 381;

double distance_at(int n) {
    return 1 + n / 20.0;
}

/// The cost of the paper's route falls with the distance, so it is timed at some, and each of the rest is
/// counted as the next one further out. The total is a lower bound.
void argon(const Options& options) {
    const Case description = parse_case("solver = 'pair'\npairs = [['Ar', 'Ar']]");
    const Resources resources{.device = options.device.gpu() ? "gpu" : "cpu",
                              .threads = options.device.threads()};
    const double ms = race({repeated([&] { run(description, {.resources = resources}); })}, 1).front();
    fmt::print("Ar-Ar, {} distances to 1e-10 Ha, with the density and the well: {:.3g} ms\n", distance_count,
               ms);
    if (options.alone) return;

    const std::vector densities{solve_hartree_fock({.z = 18}, Term::hund).density};
    const Profiles profiles(options.device, densities);
    const Curve curve =
        tabulate(profiles, std::vector<Couple>(1), Correlation::gordon_kim, 1e-10).front().curve;
    const IntegrateOptions route{
        .rule = quadrature::Rule::trapezoid, .atol = 1e-6, .max_evaluations = 1'000'000'000'000};
    double total = 0;
    int counted = 0;
    for (const int n : {40, 60, 80, 120, 180, distance_count - 1}) {
        const Stopwatch stopwatch;
        const UniformParts found =
            integrate_uniformly(densities, profiles, {}, distance_at(n), Correlation::gordon_kim, route);
        const double seconds = stopwatch.seconds();
        fmt::print("  trapezoid to 1e-6 Ha at {:2} bohr: {:9.3g} s, {:.1e} evaluations, off by {:.1e} Ha\n",
                   distance_at(n), seconds, static_cast<double>(found.evaluations),
                   found.parts.total() - curve.at(distance_at(n)).value.total());
        total += seconds * (n + 1 - counted);
        counted = n + 1;
    }
    fmt::print("  all distances that way: at least {:.3g} s, {:.0f} times as long\n", total,
               1e3 * total / ms);
}

void elements(const Options& options) {
    constexpr int count = 54;
    const int threads = options.device.threads();
    const Stopwatch stopwatch;
    std::vector<std::optional<HartreeFock>> atoms(count);
    parallel_for(threads, threads, [&](Index share, int) {
        for (Index n = share; n < count; n += threads)
            atoms[n] = solve_hartree_fock({.z = static_cast<int>(n) + 1}, Term::hund);
    });
    fmt::print("{} densities: {:.3g} s\n", count, stopwatch.seconds());
    std::vector<Density> densities;
    std::vector<Couple> couples;
    for (int a = 0; a < count; ++a) {
        densities.push_back(atoms[a]->density);
        for (int b = a; b < count; ++b) couples.push_back({a, b});
    }
    std::vector<Tangent<Parts>> values(couples.size() * distance_count);
    std::vector<std::optional<Well>> wells(couples.size());
    double error = 0;
    const auto all_pairs = [&] {
        std::vector<Tabulated> curves =
            tabulate(Profiles(options.device, densities), couples, Correlation::gordon_kim, 1e-10);
        error = std::ranges::max(curves, {}, &Tabulated::error).error;
        parallel_for(threads, std::ssize(curves), [&](Index pair, int) {
            const Potential potential(std::move(curves[pair].curve), {});
            wells[pair] = potential.well();
            for (int n = 0; n < distance_count; ++n)
                values[pair * distance_count + n] = potential.parts(distance_at(n));
        });
    };
    const double ms = race({repeated(all_pairs)}, 1).front();
    fmt::print("{} pairs, {} distances each and the wells: {:.3g} s, error {:.0e} Ha\n", couples.size(),
               distance_count, ms / 1e3, error);
}

void run_all(const Options& options) {
    fmt::print("{}\n", options.device.description());
    if (options.wants("argon")) argon(options);
    if (options.wants("elements")) elements(options);
}

}  // namespace
}  // namespace undula::bench

int main(int argc, char** argv) {
    return undula::bench::run_program({argv, argv + argc}, undula::bench::run_all);
}
