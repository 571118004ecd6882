#include "scattering/system.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/dual.hpp"
#include "device/lanes.hpp"
#include "device/trace.hpp"

namespace undula::scattering {
namespace {

/// A longer column would not fit in a thread's registers.
constexpr int largest_register_order = 96;
/// Fewer samples do not repay compiling a kernel.
constexpr Index fewest_register_samples = 64;

constexpr const char* kernel_source = R"(
#include "scattering/reduction.cuh"
using namespace undula::scattering;
extern "C" __global__ void __launch_bounds__({threads}, {blocks}) kernel(const __grid_constant__ Batch<double> batch) {{
    RegisterReduction<{waves}, {order}, {team}, {each}, {room}> reduction(batch);
}}
)";

/// How the kernel above shares out a matrix.
struct RegisterTeam {
    int order;
    int columns;

    int each() const { return order <= 48 && (columns == 32 || columns % 64 == 0) ? 2 : 1; }
    int threads() const { return columns / each(); }
    int teams() const { return ceil_div(32, threads()); }
    /// Five padded vectors, and the borders. A second team begins half way round the banks.
    int room() const { return ceil_div(5 * (order + 35) + order * (columns - order), 16) * 16 + 8; }
    gpu::Launch launch() const {
        return {.threads = teams() * threads(), .shared_bytes = 8 * teams() * room()};
    }
};

struct Alone {
    static constexpr bool is_parallel = false;

    template <class F>
    void each(int first, int end, const F& f) const {
        for (int n = first; n < end; ++n) f(n);
    }
};

/// Those of the equations whose momenta take, or do not take, the finer mesh.
Equations share_of(const Equations& all, const std::vector<bool>& is_finer, bool finer) {
    Equations share{.mass = all.mass};
    std::vector<int> places;
    for (std::size_t n = 0; n < all.momenta.size(); ++n) {
        places.push_back(static_cast<int>(share.momenta.size()));
        if (is_finer[n] == finer) share.momenta.push_back(all.momenta[n]);
    }
    for (const Request& request : all.requests) {
        Request part{.channel = request.channel};
        for (const auto& [momentum, slot] : request.entries) {
            if (is_finer[momentum] == finer) part.entries.push_back({places[momentum], slot});
        }
        if (!part.entries.empty()) share.requests.push_back(std::move(part));
    }
    return share;
}

}  // namespace

System::System(const Device& device, const Potential& potential, const MeshRule& rule,
               const Equations& equations, bool keeps_all_nodes)
    : device_(device),
      regulates_(potential.has_varying_regulator()),
      slots_(equations.slots),
      work_(device, 0) {
    const std::vector<bool> is_finer = needs_finer_mesh(rule, equations.momenta);
    for (const bool finer : {false, true}) {
        const Equations share = share_of(equations, is_finer, finer);
        if (share.requests.empty()) continue;
        const Mesh mesh({.kind = rule.kind, .points = rule.points + finer, .scale = rule.scale});
        tables_.emplace_back(device, potential, mesh, share,
                             keeps_all_nodes ? HUGE_VAL : potential.horizon());
        for (const int waves : {1, 2}) add_crew(tables_.back(), waves);
    }
}

/// Each task repeats the reduction, so it should have about as many border columns as inner ones. It gets as
/// many as suit the typical sheet, and fill whole warps.
void System::add_crew(const Tables& tables, int waves) {
    std::vector<int> energies;
    for (const Sheet& sheet : tables.sheets()) {
        if (sheet.channel.waves() == waves) energies.push_back(sheet.energies);
    }
    if (energies.empty()) return;
    std::ranges::sort(energies);
    const int nodes = tables.layout().nodes;
    const int typical = std::min(energies[(energies.size() - 1) / 2], std::max(nodes, 32));
    const int columns = 32 * ceil_div(waves * (nodes + typical), 32);
    const int window = columns / waves - nodes;

    std::vector<Task> tasks;
    for (int n = 0; n < std::ssize(tables.sheets()); ++n) {
        const Sheet& sheet = tables.sheets()[n];
        for (int first = 0; first < sheet.energies && sheet.channel.waves() == waves; first += window) {
            tasks.push_back({.sheet = n, .first = first, .count = std::min(window, sheet.energies - first)});
            cost_ += 2.0 * sheet.order * sheet.order * columns;
        }
    }
    crews_.push_back({.layout = tables.layout(),
                      .waves = waves,
                      .order = waves * nodes,
                      .columns = columns,
                      .tasks = {device_, tasks}});
}

std::byte* System::work(Index bytes) {
    if (work_.size() < bytes) {
        device_.synchronize();
        work_ = {device_, bytes};
    }
    return work_.data();
}

template <int Waves, class T>
void System::solve_on_cpu(const Crew& crew, const Batch<T>& batch) {
    const auto solve_with = [&]<class V, int Bytes>() {
        const Index tasks = crew.tasks.size();
        const Index items = tasks * ceil_div<Index>(batch.samples.count, Lanes<V>::count);
        const auto threads = static_cast<int>(std::min<Index>(items, device_.threads()));
        const Index size = padded_to_lanes(work_size(crew.order, crew.columns));
        V* const memory = reinterpret_cast<V*>(work(threads * size * static_cast<Index>(sizeof(V))));
        parallel_for(threads, items, [&](Index item, int worker) {
            const FlushToZero flush;
            Target<Bytes>::run([&] {
                scattering::solve(Bordered<Waves, V, T>(batch, item % tasks, item / tasks * Lanes<V>::count),
                                  memory + worker * size, Alone{});
            });
        });
    };
    if constexpr (std::is_same_v<T, Dual>) {
        solve_with.template operator()<Dual, 16>();
    } else {
        with_vector<double>(device_.instructions(), [&]<class V>() {
            if (batch.stride == 1) return solve_with.template operator()<double, sizeof(V)>();
            solve_with.template operator()<V, sizeof(V)>();
        });
    }
}

gpu::Kernel* System::register_kernel(const Crew& crew, Index stride) const {
    gpu::Context* const context = device_.gpu();
    const RegisterTeam team{crew.order, crew.columns};
    const gpu::Launch launch = team.launch();
    if (!context || stride < fewest_register_samples || crew.order < 2 ||
        crew.order > largest_register_order || launch.shared_bytes > context->card().shared_bytes)
        return nullptr;
    // Given more registers, the compiler keeps each vector v in them too, which costs more warps than it
    // saves loads.
    const int warps = 4 * (512 / (2 * team.each() * crew.order + 48));  // each quarter has its own registers
    const int blocks = std::max(32 * warps / launch.threads, 1);
    return &context->kernel(fmt::format(kernel_source, fmt::arg("waves", crew.waves),
                                        fmt::arg("order", crew.order), fmt::arg("threads", launch.threads),
                                        fmt::arg("blocks", blocks), fmt::arg("team", team.threads()),
                                        fmt::arg("each", team.each()), fmt::arg("room", team.room())));
}

template <int Waves>
void System::solve_on_gpu(const Crew& crew, const Batch<double>& batch) {
    if (gpu::Kernel* const kernel = register_kernel(crew, batch.stride)) {
        const RegisterTeam team{crew.order, crew.columns};
        gpu::Launch launch = team.launch();
        launch.blocks = crew.tasks.size() * ceil_div<Index>(batch.samples.count, team.teams());
        return (*kernel)(launch, batch);
    }
    if constexpr (gpu::built_in) {
        gpu::Context& context = *device_.gpu();
        const Index items = crew.tasks.size() * batch.samples.count;
        const Index size = work_size(crew.order, crew.columns);
        const Index most = std::clamp<Index>((Index{1} << 25) / size, 1, 16 * context.card().multiprocessors);
        const gpu::Launch launch{.blocks = std::min(items, most), .threads = std::min(crew.columns, 512)};
        auto* const memory = reinterpret_cast<double*>(work(8 * launch.blocks * size));
        solve_in_blocks<Waves>(context, launch, batch, items, memory, size);
    }
}

template <class T>
void System::solve(const Samples<T>& samples, T* results, Index stride) {
    const Trace trace("solve");
    for (const Crew& crew : crews_) register_kernel(crew, stride);  // so that they compile side by side
    for (const Crew& crew : crews_) {
        const Batch<T> batch{.layout = crew.layout,
                             .tasks = crew.tasks.data(),
                             .samples = samples,
                             .regulates = regulates_,
                             .results = results,
                             .stride = stride};
        if constexpr (std::is_same_v<T, double>) {
            if (device_.gpu()) {
                crew.waves == 1 ? solve_on_gpu<1>(crew, batch) : solve_on_gpu<2>(crew, batch);
                continue;
            }
        }
        crew.waves == 1 ? solve_on_cpu<1>(crew, batch) : solve_on_cpu<2>(crew, batch);
    }
}

template void System::solve(const Samples<double>&, double*, Index);
template void System::solve(const Samples<Dual>&, Dual*, Index);

Buffer<double> by_columns(const Device& device, const Matrix& samples) {
    const Index stride = padded_to_lanes(samples.rows());
    std::vector<double> values(samples.columns() * stride);
    for (Index n = 0; n < stride; ++n) {
        for (Index column = 0; column < samples.columns(); ++column)
            values[column * stride + n] = samples(std::min(n, samples.rows() - 1), column);
    }
    return {device, values};
}

std::vector<Jost<double>> System::solve_once() {
    const Buffer<Jost<double>> results(device_, slots_);
    solve(Samples<double>{}, reinterpret_cast<double*>(results.data()), 1);
    return results.read();
}

}  // namespace undula::scattering
