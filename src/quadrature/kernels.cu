// Adaptive cubature's kernels that are compiled ahead of time.
#include "device/for_each.cuh"
#include "quadrature/region_kernels.hpp"

namespace undula::gpu {

template void for_each(Context&, const IndexBox&, const quadrature::PlaceNodes&);
template void for_each(Context&, const IndexBox&, const quadrature::ReadLines&);
template void for_each(Context&, const IndexBox&, const quadrature::JudgeRegions&);

}  // namespace undula::gpu
