// The wave solver's kernels that are compiled ahead of time.
#include "device/for_each.cuh"
#include "wave/gather.hpp"
#include "wave/largest.hpp"

namespace undula::gpu {

template void for_each(Context&, const IndexBox&, const wave::Gather<float>&);
template void for_each(Context&, const IndexBox&, const wave::Gather<double>&);
template Totals<1, 1> reduce(Context&, const IndexBox&, const wave::Largest<float>&);
template Totals<1, 1> reduce(Context&, const IndexBox&, const wave::Largest<double>&);

}  // namespace undula::gpu
