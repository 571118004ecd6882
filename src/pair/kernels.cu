// The pair solver's kernels.
#include "device/for_each.cuh"
#include "pair/rays.hpp"
#include "pair/uniform_kernels.hpp"

namespace undula::gpu {

template void for_each(Context&, const Shape&, const pair::FindSlopes&);
template pair::CoulombRows::Result reduce(Context&, const Shape&, const pair::CoulombRows&);
template pair::GasRows::Result reduce(Context&, const Shape&, const pair::GasRows&);

}  // namespace undula::gpu
