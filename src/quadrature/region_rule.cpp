#include "quadrature/region_rule.hpp"

#include <algorithm>
#include <cmath>

#include "quadrature/effort.hpp"
#include "quadrature/gauss.hpp"

namespace undula::quadrature {
namespace {

RegionLayout layout_of(int order, int dimensions) {
    // Primes, so as to fall on all places of each axis.
    constexpr std::array watch_every{1, 3, 11, 17, 43, 97};
    return {.dimensions = dimensions,
            .order = order,
            .lines = static_cast<int>(std::lround(std::pow(order, dimensions - 1))),
            .watch_every = watch_every[dimensions - 1],
            .checks = dimensions == 1 ? 0 : 2 * order};
}

LineRule line_rule(int order) {
    const std::vector<Node> nodes = gauss_legendre(order);
    LineRule rule{};
    std::ranges::copy(gauss_legendre(2 * order), rule.nodes + order + 2);
    for (int i = 0; i < order; ++i) {
        rule.nodes[i] = nodes[i];
        for (int n = 0; n < 6; ++n)
            rule.shares[i][n] = nodes[i].weight * unit_legendre(order - 1 - n, nodes[i].x);
        for (int side = 0; side < 2; ++side) rule.shares[i][6 + side] = cardinal(nodes, i, side);
    }
    return rule;
}

std::vector<Code> codes_of(const RegionLayout& layout) {
    std::vector<Code> codes(layout.points());
    for (int axis = layout.dimensions - 1; axis >= 0; --axis) {
        const int stride = layout.stride(axis);
        for (int node = stride; node < stride * layout.order; ++node)
            codes[node] = codes[node - stride] + (Code{1} << 8 * axis);
    }
    for (int axis = 0; axis < layout.dimensions; ++axis) {
        for (int line = 0; line < layout.lines; line += layout.watch_every) {
            for (int n = 0; n < 2 + layout.checks; ++n) {
                codes[layout.extras(axis, line) + n] = codes[layout.first_node(line, layout.stride(axis))] +
                                                       (static_cast<Code>(layout.order + n) << 8 * axis);
            }
        }
    }
    return codes;
}

}  // namespace

/// On the CPU a batch's values stay in the cache.
RegionRule::RegionRule(const Integrand& integrand, const std::vector<Piece>& pieces, int order,
                       const Device& device, Index budget)
    : integrand_(&integrand),
      device_(device),
      layout_(layout_of(order, integrand.dimensions())),
      batch_(std::clamp<Index>(
          std::min<Index>(device.gpu() ? 1 << 26 : device.threads() << 16, budget) / points(), 1, 1 << 17)),
      samplers_(device.threads()),
      pieces_(device, pieces),
      rule_(device, std::vector{line_rule(order)}),
      codes_(device, codes_of(layout_)),
      regions_(device, batch_),
      coordinates_(device, batch_ * layout_.dimensions * layout_.places()),
      factors_(device, coordinates_.size()),
      values_(device, batch_ * points()),
      sums_(device, batch_ * layout_.dimensions * layout_.bundles()),
      estimates_(device, batch_) {
    if (device.gpu())
        kernel_ = &device.gpu()->kernel(integrand.kernel_source("double", "sample_regions", "PointLaunch"));
}

Index RegionRule::points_of(int order, int dimensions) {
    return layout_of(order, dimensions).points();
}

void RegionRule::sample(Index regions) {
    const PointLaunch launch{coordinates_.data(), codes_.data(),    values_.data(),
                             layout_.places(),    layout_.points(), static_cast<int>(regions)};
    const Index total = regions * points();
    const Index blocks = ceil_div<Index>(total, threads_per_block);
    if (kernel_) return (*kernel_)({.blocks = blocks, .threads = threads_per_block}, launch);

    const int threads = threads_for_items(blocks, threads_per_block * integrand_->cost(), device_.threads());
    parallel_for(threads, blocks, [&](Index block, int worker) {
        Sampler<double>& sampler =
            samplers_[worker] ? *samplers_[worker] : samplers_[worker].emplace(*integrand_);
        const Index first = block * threads_per_block;
        const auto count = static_cast<int>(std::min<Index>(threads_per_block, total - first));
        for (int n = 0, run = 0; n < count; n += run) {
            const Index region = (first + n) / launch.points;
            const auto point = static_cast<int>((first + n) % launch.points);
            run = std::min(count - n, launch.points - point);
            for (int axis = 0; axis < layout_.dimensions; ++axis) {
                const double* const nodes =
                    launch.coordinates + (region * layout_.dimensions + axis) * launch.places;
                std::transform(launch.codes + point, launch.codes + point + run,
                               sampler.coordinates(axis) + n,
                               [&](Code code) { return nodes[place_on(axis, code)]; });
            }
        }
        std::copy_n(sampler.values(count), count, launch.values + first);
    });
}

void RegionRule::blame(Index region) const {
    const std::vector<double> values = values_.read(region * points(), points());
    const auto worst = std::ranges::max_element(
        values, {}, [](double f) { return std::isfinite(f) ? std::abs(f) : HUGE_VAL; });
    const Code code = codes_.read(worst - values.begin(), 1).front();
    const std::vector<double> coordinates = coordinates_.read(region * layout_.dimensions * layout_.places(),
                                                              layout_.dimensions * layout_.places());
    Coordinates point{};
    for (int axis = 0; axis < layout_.dimensions; ++axis)
        point[axis] = coordinates[axis * layout_.places() + place_on(axis, code)];
    if (std::isfinite(*worst))
        throw Halt(Outcome::undefined, "it overflows near " + integrand_->describe(point));
    const bool is_far =
        std::isnan(*worst) && std::ranges::any_of(point, [](double x) { return std::abs(x) > 100; });
    throw Halt(
        Outcome::undefined,
        integrand_->complaint(*worst, point) +
            (is_far ? "; if only a part of the formula overflows there, rewrite it or draw the limits in"
                    : ""));
}

std::vector<Estimate> RegionRule::apply(std::span<const Region> regions) {
    const Index count = std::ssize(regions);
    const RegionBatch batch{layout_,         pieces_.data(),      rule_.data(),    codes_.data(),
                            regions_.data(), coordinates_.data(), factors_.data(), values_.data(),
                            sums_.data(),    estimates_.data()};
    const int bundle = std::min(layout_.lines, RegionLayout::lines_per_bundle);
    regions_.write(0, regions);
    for_each_item(device_, count * layout_.dimensions, PlaceNodes{batch}, 20 * layout_.places());
    sample(count);
    for_each_item_in_vectors(device_, count * layout_.dimensions * layout_.bundles(), ReadLines{batch},
                             10 * layout_.order * bundle);
    for_each_item(device_, count, JudgeRegions{batch}, 100 * layout_.dimensions);
    std::vector<Estimate> estimates = estimates_.read(0, count);
    for (Index n = 0; n < count; ++n) {
        if (!std::isfinite(estimates[n].magnitude + estimates[n].error)) blame(n);
    }
    return estimates;
}

}  // namespace undula::quadrature
