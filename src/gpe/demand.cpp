#include "gpe/demand.hpp"

#include <algorithm>
#include <cmath>

#include "gpe/convolution.hpp"
#include "gpe/splitting.hpp"
#include "parallel/mpi.hpp"

namespace undula::gpe {
namespace {

/// Counts the memory on each device that does the work, in complex values.
struct Ledger {
    const Problem* problem;
    bool overlap;
    bool is_single;
    bool on_gpu;
    int threads;
    int ranks;

    /// At most, on either side.
    double points_of(const Grid& grid) const {
        double share = 0;
        for (const Index points : grid.extents())
            share = std::max(
                share, static_cast<double>(ceil_div<Index>(points, ranks)) / static_cast<double>(points));
        return share * static_cast<double>(grid.size());
    }

    double hamiltonian(const Stage& stage) const {
        const Model& model = stage.model;
        const int sampled = (model.has_potential() ? model.count() : 0) + (model.absorber ? 2 : 0);
        // Ranks have those on both sides, a turned state, and room to pack a field unless the host has that.
        const bool packs = !on_gpu || parallel::messages_reach_cards();
        const int real_fields = 1 + sampled + (ranks > 1 ? sampled + 2 * model.count() + (packs ? 2 : 0) : 0);
        return real_fields * points_of(stage.grid) / 2 +
               convolution_values(stage.grid, model, on_gpu, threads, ranks) +
               fft::workspace_values(stage.grid.shape(), stage.grid.rank, on_gpu, threads);
    }

    double condensate(const Stage& stage) const {
        int states = stage.evolve ? 2 : 1;
        if (stage.evolve && stage.model.damping > 0) states += 1;
        if (stage.evolve && stage.evolve->scheme == Scheme::predictor_corrector)
            states += stage.model.rotates() ? 2 : 1;
        const double vortex_marks =
            points_of(stage.grid) / static_cast<double>(16 * stage.grid.axes[2].points);
        return states * stage.model.count() * points_of(stage.grid) + vortex_marks + hamiltonian(stage);
    }

    /// It is in f64, whatever the state is.
    double search(const Stage& stage) const {
        const double state = stage.model.count() * points_of(stage.grid);
        const double own = (problem->search.starts > 1 ? 5.5 : 4.5) * state + points_of(stage.grid) / 2;
        return is_single ? 2 * (own + state + hamiltonian(stage)) : own;
    }

    /// Besides the state that it goes into.
    double move(const Grid& from, const Grid& to, int components) const {
        return components * points_of(from) +
               (from == to ? 0 : (ranks > 1 ? 5 : 2) * std::max(points_of(from), points_of(to)));
    }

    double frame(const Stage& stage) const {
        const Grid& last = problem->stages.back().grid;
        const int components = stage.model.count();
        const bool has_momenta = std::ranges::count(problem->output.fields, FrameField::momentum_density) > 0;
        return (has_momenta ? (components + (ranks > 1 ? 3 : 1)) * points_of(last) +
                                  fft::workspace_values(last.shape(), last.rank, on_gpu, threads)
                            : 0) +
               (stage.grid == last ? 0 : move(last, stage.grid, components));
    }

    double peak() const {
        const Stage& first = problem->stages.front();
        double passing = problem->relaxes ? search(first) : 0;
        for (const FieldPointer& psi : problem->initial.psi) {
            if (psi->grid() != first.grid) passing = std::max(passing, move(psi->grid(), first.grid, 1));
        }
        double most = 0;
        for (const Stage& stage : problem->stages) {
            const int components = stage.model.count();
            if (&stage != &first)
                passing = move((&stage - 1)->grid, stage.grid, components) +
                          (overlap ? condensate(*(&stage - 1)) : 0);
            if (&stage != &problem->stages.back())
                passing = std::max(passing, components * points_of(stage.grid));
            most = std::max(most, condensate(stage) + std::max(passing, frame(stage)));
        }
        return most;
    }
};

/// In points kicked. A ground state takes some 60 iterations, or 1,500 if vortices have to find their places,
/// and each is worth 3 kicks. A step of the predictor-corrector is worth 4.
double work_of(const Problem& problem) {
    double work = 0;
    for (const Stage& stage : problem.stages) {
        double kicks = 1;
        if (problem.relaxes && &stage == &problem.stages.front())
            kicks += 3.0 * (stage.model.rotates() ? 1500 : 60) * problem.search.starts;
        if (stage.evolve)
            kicks += static_cast<double>(stage.steps()) *
                     (stage.evolve->scheme == Scheme::splitting ? kicks_per_step(stage.evolve->order) : 4);
        work += stage.model.count() * static_cast<double>(stage.grid.size()) * kicks *
                (stage.model.has_long_range() ? 4 : 1);
    }
    return work;
}

}  // namespace

Demand demand_of(const Problem& problem, const Resources& resources, bool overlap) {
    // Starting a GPU takes a third of a second, in which a core kicks some 5e7 points. On a small grid
    // each launch takes longer than the CPU's whole pass.
    constexpr double break_even_points = 5e7;
    constexpr Index smallest_gpu_grid = 4096;

    const int threads = threads_of(resources);
    const bool is_single = resources.precision == Precision::f32;
    const double value_bytes = is_single ? 8 : 16;
    const Grid grid = std::ranges::max_element(problem.stages, {}, [](const Stage& stage) {
                          return stage.grid.size();
                      })->grid;
    const auto footprint = [=, &problem](const Device& device) {
        const Ledger ledger{
            &problem, overlap, is_single, device.gpu() != nullptr, threads, device.team().size()};
        const auto [nx, ny, nz] = grid.shape();
        const double own = ledger.points_of(grid);
        // Slabs on their way in or out, of which the nonlocal kernel's are four times as large; or the marks
        // of the plane in which vortices are looked for.
        const double staging = std::max(4 * 16 *
                                            std::min(std::max(4.0 * static_cast<double>(ny * nz), 0x1p20),
                                                     4.0 * static_cast<double>(grid.size())),
                                        own / static_cast<double>(nz));
        const double bytes = value_bytes * ledger.peak();
        if (!device.gpu()) return Footprint{.host_bytes = bytes + staging};
        return Footprint{.host_bytes = (ledger.ranks > 1 ? 2 * 16 : value_bytes) * own + staging,
                         .device_bytes = bytes};
    };
    return {.footprint = footprint,
            .gpu_pays = grid.size() >= smallest_gpu_grid &&
                        work_of(problem) >= break_even_points * std::sqrt(threads_for(grid.size(), threads))};
}

}  // namespace undula::gpe
