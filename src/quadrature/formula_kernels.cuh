// The loops around a user's formula on a GPU. NVRTC compiles them; `lattice_sum.cpp` and `region_rule.cpp`
// have the same for the CPU.
#pragma once

#include "quadrature/launches.hpp"

namespace undula::quadrature {

/// The compiler takes what does not depend on the first variable out of the loop.
template <class Integrand>
__device__ __forceinline__ Sums sum_strand(const Lattice& lattice, Index number) {
    using Real = typename Integrand::Real;
    const Comb& along = lattice.axes[0];
    const Strand strand(lattice, Integrand::dimensions, number);
    Real x[Integrand::dimensions];
    for (int axis = 1; axis < Integrand::dimensions; ++axis) x[axis] = static_cast<Real>(strand.x[axis]);
    const auto at = [&](double steps) -> double {
        x[0] = static_cast<Real>(strand.x[0] + steps * along.step);
        return Integrand::at(x);
    };
    double sum = 0;
    double magnitude = 0;
    const auto add = [&](double value) {
        sum += value;
        magnitude += fabs(value);
    };
    if (along.table) {
        for (Index i = strand.node; i < along.inner; i += lattice.spacing)
            add(along.table[i].weight * at(along.table[i].x));
    } else {
        const auto leap = static_cast<double>(along.stride * lattice.spacing);
        double steps = strand.steps;
        for (int n = 0; n < strand.length; ++n, steps += leap) add(at(steps));
    }
    return strand.weigh(sum, magnitude);
}

template <class Integrand>
__device__ __forceinline__ void sum_strands(const StrandLaunch& launch) {
    constexpr int numbers = ages + 1;
    constexpr int warps = threads_per_block / 32;
    __shared__ static double of_warp[numbers][warps];
    const Index number = launch.first + Index{blockIdx.x} * threads_per_block + threadIdx.x;
    const Sums own =
        number < launch.lattice.strands() ? sum_strand<Integrand>(launch.lattice, number) : Sums{};
    UNDULA_UNROLL
    for (int n = 0; n < numbers; ++n) {
        double sum = n < ages ? own.by_age[n] : own.magnitude;
        for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
        if (threadIdx.x % 32 == 0) of_warp[n][threadIdx.x / 32] = sum;
    }
    __syncthreads();
    if (threadIdx.x >= numbers) return;
    double sum = 0;
    for (const double part : of_warp[threadIdx.x]) sum += part;
    Sums& total = launch.sums[blockIdx.x];
    (threadIdx.x < ages ? total.by_age[threadIdx.x] : total.magnitude) = sum;
}

template <class Integrand>
__device__ __forceinline__ void sample_regions(const PointLaunch& launch) {
    const int number = static_cast<int>(blockIdx.x * threads_per_block + threadIdx.x);
    const int region = number / launch.points;
    if (region >= launch.regions) return;
    const Code code = launch.codes[number % launch.points];
    double x[Integrand::dimensions];
    for (int axis = 0; axis < Integrand::dimensions; ++axis)
        x[axis] =
            launch
                .coordinates[(region * Integrand::dimensions + axis) * launch.places + place_on(axis, code)];
    launch.values[number] = Integrand::at(x);
}

}  // namespace undula::quadrature
