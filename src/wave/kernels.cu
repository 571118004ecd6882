// The wave solver's kernels that are compiled ahead of time.
#include "device/for_each.cuh"
#include "wave/largest.hpp"

namespace undula::gpu {

template Totals<1, 1> reduce(Context&, const Shape&, const wave::Largest<float>&);
template Totals<1, 1> reduce(Context&, const Shape&, const wave::Largest<double>&);

}  // namespace undula::gpu
