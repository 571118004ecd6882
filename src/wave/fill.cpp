#include "wave/fill.hpp"

#include <algorithm>

#include "fdtd/fill.hpp"

namespace undula::wave {
namespace {

using fdtd::Block;

template <class Real>
void continue_across(const Block<Real>& block, const Box& inner) {
    const Index columns = block.box[2].size();
    for (Index x = block.box[0].begin; x < block.box[0].end; ++x) {
        for (Index y = inner[1].begin; y < inner[1].end; ++y) {
            Real* const row = block.at({x, y, 0});
            std::fill(row, row + inner[2].begin, row[inner[2].begin]);
            std::fill(row + inner[2].end, row + columns, row[inner[2].end - 1]);
        }
        for (Index y = 0; y < block.box[1].size(); ++y) {
            if (!inner[1].contains(y))
                std::copy_n(block.at({x, std::clamp(y, inner[1].begin, inner[1].end - 1), 0}), columns,
                            block.at({x, y, 0}));
        }
    }
}

/// A layer is matched to the medium at its inner edge, so that medium is continued through it.
template <class Real>
void sample_k(const Scheme& scheme, const Block<Real>& block, int threads) {
    const Problem& problem = scheme.problem;
    Box inner = scheme.stored_nodes();
    for (int a = 0; a < scheme.rank(); ++a) {
        Range& nodes = inner[fdtd::memory_axis(scheme.rank(), a)];
        nodes = nodes & problem.boundary.interior(problem.grid, a);
    }
    const auto read = [&](const Range& planes, Index shift) {
        fdtd::read_rows(*problem.speed, {{planes, inner[1], inner[2]}}, 0, threads,
                        [&](Node first, Index count, const double* speeds) {
                            first[0] += shift;
                            std::transform(speeds, speeds + count, block.at(first),
                                           [&](double c) { return rounded_down<Real>(scheme.k_of(c)); });
                        });
    };
    const Range planes = block.box[0];
    read(planes & inner[0], 0);
    for (Index x = planes.begin; x < std::min(planes.end, inner[0].begin); ++x)
        read({inner[0].begin, inner[0].begin + 1}, x - inner[0].begin);
    for (Index x = std::max(planes.begin, inner[0].end); x < planes.end; ++x)
        read({inner[0].end - 1, inner[0].end}, x - inner[0].end + 1);
    if (inner.plane_size() < block.box.plane_size()) continue_across(block, inner);
}

}  // namespace

template <class Real>
void fill(const Scheme& scheme, fdtd::Store& store, int threads) {
    const fdtd::Filler<Real> filler(scheme, store, threads);
    for (int level = 0; level < 2 && scheme.problem.initial; ++level)
        filler.sample(level, *scheme.problem.initial, -level * scheme.dt, scheme.free_nodes(0));
    if (!scheme.is_uniform())
        filler.write(Scheme::k_array, scheme.stored_nodes(), scheme.pitch,
                     [&](const Block<Real>& block) { sample_k(scheme, block, threads); });
    filler.sample_profiles();
}

template void fill<float>(const Scheme&, fdtd::Store&, int);
template void fill<double>(const Scheme&, fdtd::Store&, int);

}  // namespace undula::wave
