#include "pair/uniform.hpp"

#include <algorithm>
#include <cmath>

#include "pair/uniform_kernels.hpp"
#include "quadrature/doubling.hpp"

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

/// Its parts; it adds its error and its evaluations to `result`.
template <class Rows>
std::vector<double> integrate_rows(Rows rows, const std::vector<Limits>& limits, const Device& device,
                                   const IntegrateOptions& options, UniformParts& result) {
    quadrature::Effort effort(options, options.max_evaluations);
    const auto sum = [&](std::span<const Comb> combs) {
        rows.outer = combs[0];
        rows.inner = combs[1];
        const Index batch =
            ceil_div<Index>(device.gpu() ? 1 << 28 : device.threads() << 21, rows.inner.size());
        typename Rows::Result totals;
        for (rows.first_row = 0; rows.first_row < rows.outer.size(); rows.first_row += batch) {
            const Shape shape{1, std::min(batch, rows.outer.size() - rows.first_row), rows.inner.size()};
            totals.merge(reduce(device, shape, rows));
            effort.spend(volume(shape));
            effort.report();
        }
        std::vector<Sums> parts;
        for (int n = 0; n < Rows::Result::size; n += Rows::numbers)
            parts.push_back({{totals[n], totals[n + 1], totals[n + 2]}, totals[n + 3]});
        return parts;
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
        integrate_rows(CoulombRows{{profiles[couple.a], profiles[couple.b], distance, form}},
                       {{0, side}, {0, side}}, profiles.device(), half, result)
            .front();

    // Beyond lambda, both nuclei are further than r = R (lambda - 1)/2, and each electron has less than the
    // energy of the gas there.
    const double radius = first_radius_with(
        [&](double r) {
            const double root = std::cbrt(a(r) + b(r));
            return (a.beyond(r) + b.beyond(r)) * root * (kinetic_constant * root - 3 * exchange_constant);
        },
        tail);
    const std::vector<double> gas =
        integrate_rows(GasRows{{profiles[couple.a], profiles[couple.b], distance, form}},
                       {{-1, 1}, {1, 1 + 2 * radius / distance}}, profiles.device(), half, result);
    result.parts = {result.parts.coulomb, gas[0], gas[1], gas[2]};
    return result;
}

}  // namespace undula::pair
