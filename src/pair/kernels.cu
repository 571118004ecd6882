// The pair solver's kernels.
#include "device/for_each.cuh"
#include "pair/rays.hpp"
#include "pair/uniform_kernels.hpp"

namespace undula::gpu {

template void for_each(Context&, const IndexBox&, const pair::FindSlopes&);
template void for_each(Context&, const IndexBox&, const pair::SumStrands<pair::CoulombIntegrand>&);
template void for_each(Context&, const IndexBox&, const pair::SumStrands<pair::GasIntegrand>&);

}  // namespace undula::gpu
