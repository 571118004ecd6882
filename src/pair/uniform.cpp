#include "pair/uniform.hpp"

#include <algorithm>
#include <cmath>

#include "pair/uniform_kernels.hpp"
#include "quadrature/lattice_sum.hpp"

namespace undula::pair {
namespace {

using quadrature::Comb;
using quadrature::Sums;

/// The share of the tolerance that each of the two tails may take.
constexpr double tail_share = 0.02;

template <class Bound>
double first_radius_with(const Bound& bound, double allowed) {
    double radius = 1;
    while (radius < Profile::most && bound(radius) > allowed) radius += 0.25;
    return radius;
}

template <class Integrand>
std::vector<Sums> sum_over(const Integrand& integrand, const quadrature::Lattice& lattice,
                           const Device& device, quadrature::Effort& effort) {
    constexpr int parts = Integrand::parts;
    const Index length = ceil_div(lattice.nodes(), lattice.strands());
    const Index batch = std::min<Index>(device.gpu() ? 1 << 18 : 1 << 15, lattice.strands());
    const Buffer<Sums> sums(device, batch * parts);
    std::vector<Sums> totals(parts);
    effort.spend(lattice.nodes());
    for (Index first = 0; first < lattice.strands(); first += batch) {
        const Index count = std::min(batch, lattice.strands() - first);
        for_each_item_in_vectors(device, count, SumStrands<Integrand>{integrand, lattice, first, sums.data()},
                                 100 * length);
        for (Index n = 0; const Sums& sum : sums.read(0, count * parts)) totals[n++ % parts].merge(sum);
        effort.report();
    }
    return totals;
}

/// Its parts; it adds its error and its evaluations to `result`.
template <class Integrand>
std::vector<double> integrate_parts(const Integrand& integrand, const std::vector<Limits>& limits,
                                    const Device& device, const IntegrateOptions& options,
                                    UniformParts& result) {
    quadrature::Effort effort(options, options.max_evaluations);
    const auto sum = [&](std::span<const Comb> combs) {
        return sum_over(integrand, quadrature::lattice_of(combs), device, effort);
    };
    Integral integral;
    const std::vector<double> parts =
        quadrature::Doubling{
            .rule = options.rule, .limits = limits, .sum = sum, .first_intervals = 32, .foresees = true}
            .run(effort, integral);
    result.error += *integral.error;
    result.evaluations += effort.spent();
    return parts;
}

}  // namespace

UniformParts integrate_uniformly(std::span<const Density> densities, const Profiles& profiles,
                                 const Couple& couple, double distance, Correlation form,
                                 const IntegrateOptions& options) {
    const Density& a = densities[couple.a];
    const Density& b = densities[couple.b];
    const Dimer dimer{profiles[couple.a], profiles[couple.b], distance, form};
    const double tail = tail_share * options.atol;
    IntegrateOptions half = options;
    half.atol = options.atol / 2 - tail;
    half.rtol = 0;
    UniformParts result{.parts = {}, .error = 2 * tail};

    // The kernel is at most (1 + Z_a/N_a + Z_b/N_b)/R.
    const double kernel = (1 + a.z() / a.electrons() + b.z() / b.electrons()) / distance;
    const double side = first_radius_with(
        [&](double r) { return kernel * (a.beyond(r) * b.electrons() + a.electrons() * b.beyond(r)); }, tail);
    result.parts.coulomb =
        a.charge() * b.charge() / distance +
        integrate_parts(CoulombIntegrand{dimer}, {{0, side}, {0, side}}, profiles.device(), half, result)
            .front();

    // Beyond lambda, both nuclei are further than r = R (lambda - 1)/2, and each electron has less than the
    // energy of the gas there.
    const double radius = first_radius_with(
        [&](double r) {
            const double root = std::cbrt(a(r) + b(r));
            return (a.beyond(r) + b.beyond(r)) * root * (kinetic_constant * root - 3 * exchange_constant);
        },
        tail);
    const std::vector<double> gas = integrate_parts(
        GasIntegrand{dimer}, {{1, 1 + 2 * radius / distance}, {-1, 1}}, profiles.device(), half, result);
    result.parts = {result.parts.coulomb, gas[0], gas[1], gas[2]};
    return result;
}

}  // namespace undula::pair
