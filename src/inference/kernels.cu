// The kernels of scans and chains.
#include "device/for_each.cuh"
#include "inference/moves.hpp"
#include "inference/scan.hpp"

namespace undula::gpu {

template void for_each(Context&, const Shape&, const inference::DrawFromBox&);
template void for_each(Context&, const Shape&, const inference::Sieve&);
template void for_each(Context&, const Shape&, const inference::Propose&);
template void for_each(Context&, const Shape&, const inference::Decide&);

}  // namespace undula::gpu
