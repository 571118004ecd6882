// The kernels that are compiled ahead of time.
#include "device/for_each.cuh"
#include "fdtd/gather.hpp"
#include "fdtd/largest.hpp"

namespace undula::gpu {

template void for_each(Context&, const IndexBox&, const fdtd::Gather<float>&);
template void for_each(Context&, const IndexBox&, const fdtd::Gather<double>&);
template Totals<1, 1> reduce(Context&, const IndexBox&, const fdtd::Largest<float>&);
template Totals<1, 1> reduce(Context&, const IndexBox&, const fdtd::Largest<double>&);

}  // namespace undula::gpu
