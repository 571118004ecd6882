#include "device/for_each.cuh"
#include "gpe/integrals.hpp"
#include "gpe/pointwise.hpp"

namespace undula::gpu {

template void for_each(Context&, const Shape&, const gpe::Product<float>&);
template void for_each(Context&, const Shape&, const gpe::Product<double>&);
template void for_each(Context&, const Shape&, const gpe::GaussianSum<float>&);
template void for_each(Context&, const Shape&, const gpe::GaussianSum<double>&);
template void for_each(Context&, const Shape&, const gpe::CutCoulomb<float>&);
template void for_each(Context&, const Shape&, const gpe::CutCoulomb<double>&);
template void for_each(Context&, const Shape&, const gpe::FrozenStep<float>&);
template void for_each(Context&, const Shape&, const gpe::FrozenStep<double>&);

template auto reduce(Context&, const Shape&, const gpe::WeightedMass<float>&) -> Totals<1>;
template auto reduce(Context&, const Shape&, const gpe::WeightedMass<double>&) -> Totals<1>;
template auto reduce(Context&, const Shape&, const gpe::DensityMoments<float>&) -> Totals<10, 4>;
template auto reduce(Context&, const Shape&, const gpe::DensityMoments<double>&) -> Totals<10, 4>;
template auto reduce(Context&, const Shape&, const gpe::ModeMoments<float>&) -> Totals<3>;
template auto reduce(Context&, const Shape&, const gpe::ModeMoments<double>&) -> Totals<3>;

}  // namespace undula::gpu
