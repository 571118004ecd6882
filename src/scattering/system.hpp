#pragma once

#include <vector>

#include "scattering/reduction.hpp"
#include "scattering/tables.hpp"

namespace undula::scattering {

/// Equations that are set up on a device, and solved for any number of samples.
class System {
public:
    System(const Device& device, const Potential& potential, const MeshRule& rule, const Equations& equations,
           bool keeps_all_nodes = false);

    Index slots() const { return slots_; }
    /// Roughly the operations for one sample.
    double cost() const { return cost_; }

    /// Writes [slot][part of a Jost][sample]. Unless it is 1, the CPU needs the stride padded to whole
    /// vectors. Derivatives are for the CPU alone.
    template <class T>
    void solve(const Samples<T>& samples, T* results, Index stride);

    /// By slot, for a potential of which nothing varies.
    std::vector<Jost<double>> solve_once();
    /// The same by the complex LU of 1 - V G at each energy. Only the branch is taken from `solve`.
    std::vector<Jost<double>> solve_by_lu();

private:
    /// The tasks on one mesh that have one number of waves.
    struct Crew {
        Layout layout;
        int waves;
        int order;
        int columns;
        Buffer<Task> tasks;
    };

    void add_crew(const Tables& tables, int waves);
    template <int Waves, class T>
    void solve_on_cpu(const Crew& crew, const Batch<T>& batch);
    /// That of reduction.cuh, or null where it does not serve.
    gpu::Kernel* register_kernel(const Crew& crew, Index stride) const;
    template <int Waves>
    void solve_on_gpu(const Crew& crew, const Batch<double>& batch);
    /// At least so many bytes, which keep their place until the next call.
    std::byte* work(Index bytes);

    Device device_;
    bool regulates_;
    Index slots_;
    double cost_ = 0;
    std::vector<Tables> tables_;
    std::vector<Crew> crews_;
    Buffer<std::byte> work_;
};

/// The rows of a matrix as `Samples::values`, with a stride that is padded to whole vectors.
Buffer<double> by_columns(const Device& device, const Matrix& samples);

/// One block of threads for each item in turn, with `work_size` numbers for each block.
template <int Waves>
void solve_in_blocks(gpu::Context& context, const gpu::Launch& launch, const Batch<double>& batch,
                     Index items, double* work, Index work_size);

}  // namespace undula::scattering
