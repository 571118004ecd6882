// Runs passes along one axis on the CPU.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "core/host.hpp"
#include "device/buffer.hpp"
#include "fft/strip.hpp"

namespace undula::fft {

/// Memory for each thread's strips.
class Workspaces {
public:
    explicit Workspaces(const Device& device) {
        for (int worker = 0; worker < device.threads(); ++worker) buffers_.emplace_back(device, 0);
    }

    void* of(int worker, std::size_t bytes) {
        Buffer<std::byte>& buffer = buffers_[worker];
        if (buffer.size() < static_cast<Index>(bytes)) buffer = {buffer.device(), static_cast<Index>(bytes)};
        return buffer.data();
    }

private:
    std::vector<Buffer<std::byte>> buffers_;
};

template <class Real>
class CpuAxis {
public:
    /// `stride` is the distance between the points of a line. A lone line would fill just one lane
    /// of a tile, so it goes to the library like the lengths that do not split.
    CpuAxis(const Device& device, const Lines& lines, Index stride)
        : instructions_(device.instructions()),
          threads_(device.threads()),
          plan_(lines.length,
                lines.minors == 1 || !is_fused_length(lines.length) ? 0 : largest_radix(instructions_)),
          run_bytes_(stride == 1 ? 0 : (stride > 2048 ? 512 : 256)) {}

    /// Runs on all threads, or on the calling one if that is a `worker` already.
    template <class Program>
    void run(const Program& program, const Lines& lines, Workspaces& workspaces,
             std::optional<int> worker) const {
        with_vector<Real>(instructions_, [&]<class Wide>() {
            if (plan_.fftw) {
                run_strips<Real, Wide>(program, lines, workspaces, worker);
            } else {
                run_strips<Wide, Wide>(program, lines, workspaces, worker);
            }
        });
    }

private:
    static int largest_radix(InstructionSet instructions) {
        return with_vector<Real>(instructions, []<class V>() { return Tile<V>::largest_radix; });
    }

    template <class V, class Wide, class Program>
    void run_strips(const Program& program, const Lines& lines, Workspaces& workspaces,
                    std::optional<int> worker) const {
        constexpr int strip_budget = 256 << 10;  // what stays in the second-level cache
        const int row_bytes = std::min(run_bytes_, strip_budget / lines.length);
        const int tiles =
            std::clamp<int>(row_bytes / sizeof(Complex<V>), 1, ceil_div(lines.minors, Lanes<V>::count));
        const int width = tiles * Lanes<V>::count;
        const int per_major = ceil_div(lines.minors, width);
        const Index strips = Index{lines.majors} * per_major;

        const auto run_range = [&](Index first, Index end, int thread) {
            void* const memory =
                workspaces.of(thread, Strip<V, Wide>::bytes(lines.length, width, Program::slots));
            Target<sizeof(Wide)>::run([&] {
                Strip<V, Wide> strip(plan_, width, Program::slots, memory);
                for (Index n = first; n < end; ++n) {
                    const int minor = static_cast<int>(n % per_major) * width;
                    strip.move_to(lines.first_major + static_cast<int>(n / per_major),
                                  lines.first_minor + minor, std::min(width, lines.minors - minor));
                    program(strip);
                }
            });
        };
        const Index points = Index{lines.majors} * lines.minors * lines.length;
        const int threads = worker ? 1 : threads_for(points, threads_);
        const Index parts = threads * std::clamp<Index>(points / threads >> 14, 1, worker ? 1 : 8);
        parallel_for_when_free(threads, parts, [&](Index part, int thread) {
            run_range(strips * part / parts, strips * (part + 1) / parts, worker.value_or(thread));
        });
    }

    InstructionSet instructions_;
    int threads_;
    TilePlan<Real> plan_;
    int run_bytes_;  ///< How much of each row a strip should read: more where rows lie far apart.
};

}  // namespace undula::fft
