// The kernels of scans and chains.
#include "device/for_each.cuh"
#include "inference/moves.hpp"
#include "inference/scan.hpp"

namespace undula::gpu {

template void for_each(Context&, const IndexBox&, const inference::DrawFromBox&);
template void for_each(Context&, const IndexBox&, const inference::Sieve&);
template void for_each(Context&, const IndexBox&, const inference::Propose&);
template void for_each(Context&, const IndexBox&, const inference::Decide&);

}  // namespace undula::gpu
