#include "device/for_each.cuh"
#include "parallel/copy_runs.hpp"

namespace undula::gpu {

template void for_each(Context&, const IndexBox&, const parallel::CopyRuns<float>&);
template void for_each(Context&, const IndexBox&, const parallel::CopyRuns<double>&);

}  // namespace undula::gpu
