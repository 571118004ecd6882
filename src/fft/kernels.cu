#include "device/for_each.cuh"
#include "fft/pointwise.hpp"

namespace undula::gpu {

template void for_each(Context&, const IndexBox&, const fft::Scale<float>&);
template void for_each(Context&, const IndexBox&, const fft::Scale<double>&);
template void for_each(Context&, const IndexBox&, const fft::MakeEndsReal<float>&);
template void for_each(Context&, const IndexBox&, const fft::MakeEndsReal<double>&);
template void for_each(Context&, const IndexBox&, const fft::SwapAxes<float>&);
template void for_each(Context&, const IndexBox&, const fft::SwapAxes<double>&);

}  // namespace undula::gpu
