#include "device/for_each.cuh"
#include "gpe/damping.hpp"
#include "gpe/descent.hpp"
#include "gpe/integrals.hpp"
#include "gpe/pointwise.hpp"
#include "gpe/projections.hpp"
#include "gpe/resample.hpp"
#include "gpe/vortex_cells.hpp"

namespace undula::gpu {

template void for_each(Context&, const IndexBox&, const gpe::Product<float>&);
template void for_each(Context&, const IndexBox&, const gpe::Product<double>&);
template void for_each(Context&, const IndexBox&, const gpe::GaussianSum<float>&);
template void for_each(Context&, const IndexBox&, const gpe::GaussianSum<double>&);
template void for_each(Context&, const IndexBox&, const gpe::CutCoulomb<float>&);
template void for_each(Context&, const IndexBox&, const gpe::CutCoulomb<double>&);
template void for_each(Context&, const IndexBox&, const gpe::FrozenStep<float>&);
template void for_each(Context&, const IndexBox&, const gpe::FrozenStep<double>&);
template void for_each(Context&, const IndexBox&, const gpe::TotalDensity<float>&);
template void for_each(Context&, const IndexBox&, const gpe::TotalDensity<double>&);
template void for_each(Context&, const IndexBox&, const gpe::Imprint<float>&);
template void for_each(Context&, const IndexBox&, const gpe::Imprint<double>&);
template void for_each(Context&, const IndexBox&, const gpe::AddNoise<float>&);
template void for_each(Context&, const IndexBox&, const gpe::AddNoise<double>&);
template void for_each(Context&, const IndexBox&, const gpe::AbsorbedShare<float>&);
template void for_each(Context&, const IndexBox&, const gpe::AbsorbedShare<double>&);
template void for_each(Context&, const IndexBox&, const gpe::PointDecay<float>&);
template void for_each(Context&, const IndexBox&, const gpe::PointDecay<double>&);
template void for_each(Context&, const IndexBox&, const gpe::PointMixing<float>&);
template void for_each(Context&, const IndexBox&, const gpe::PointMixing<double>&);
template void for_each(Context&, const IndexBox&, const gpe::Interpolate<float>&);
template void for_each(Context&, const IndexBox&, const gpe::Interpolate<double>&);
template void for_each(Context&, const IndexBox&, const gpe::ColumnSum<float>&);
template void for_each(Context&, const IndexBox&, const gpe::ColumnSum<double>&);
template void for_each(Context&, const IndexBox&, const gpe::CentredPower<float>&);
template void for_each(Context&, const IndexBox&, const gpe::CentredPower<double>&);
template void for_each(Context&, const IndexBox&, const gpe::CopyEdgeRows<float>&);
template void for_each(Context&, const IndexBox&, const gpe::CopyEdgeRows<double>&);
template void for_each(Context&, const IndexBox&, const gpe::MarkCells<float>&);
template void for_each(Context&, const IndexBox&, const gpe::MarkCells<double>&);
template void for_each(Context&, const IndexBox&, const gpe::LocateCores<float>&);
template void for_each(Context&, const IndexBox&, const gpe::LocateCores<double>&);
template void for_each(Context&, const IndexBox&, const gpe::Convert<float, double>&);
template void for_each(Context&, const IndexBox&, const gpe::Convert<double, float>&);
template void for_each(Context&, const IndexBox&, const gpe::Redirect&);
template void for_each(Context&, const IndexBox&, const gpe::Advance&);

template auto reduce(Context&, const IndexBox&, const gpe::Sum<float>&) -> Totals<1>;
template auto reduce(Context&, const IndexBox&, const gpe::Sum<double>&) -> Totals<1>;
template auto reduce(Context&, const IndexBox&, const gpe::WeightedMass<float>&) -> Totals<1, 1>;
template auto reduce(Context&, const IndexBox&, const gpe::WeightedMass<double>&) -> Totals<1, 1>;
template auto reduce(Context&, const IndexBox&, const gpe::ComponentEnergies<float>&) -> Totals<4>;
template auto reduce(Context&, const IndexBox&, const gpe::ComponentEnergies<double>&) -> Totals<4>;
template auto reduce(Context&, const IndexBox&, const gpe::DensityMoments<float>&) -> Totals<8, 4>;
template auto reduce(Context&, const IndexBox&, const gpe::DensityMoments<double>&) -> Totals<8, 4>;
template auto reduce(Context&, const IndexBox&, const gpe::ModeMoments<float>&) -> Totals<3>;
template auto reduce(Context&, const IndexBox&, const gpe::ModeMoments<double>&) -> Totals<3>;
template auto reduce(Context&, const IndexBox&, const gpe::PeakAndNoise<float>&) -> Totals<2, 1>;
template auto reduce(Context&, const IndexBox&, const gpe::PeakAndNoise<double>&) -> Totals<2, 1>;
template auto reduce(Context&, const IndexBox&, const gpe::DampedKick<float>&) -> Totals<1>;
template auto reduce(Context&, const IndexBox&, const gpe::DampedKick<double>&) -> Totals<1>;
template auto reduce(Context&, const IndexBox&, const gpe::Expectation&) -> Totals<5>;
template auto reduce(Context&, const IndexBox&, const gpe::Residual&) -> Totals<4>;
template auto reduce(Context&, const IndexBox&, const gpe::Displacement&) -> Totals<2>;
template auto reduce(Context&, const IndexBox&, const gpe::Reweigh&) -> Totals<2>;
template auto reduce(Context&, const IndexBox&, const gpe::Curvature&) -> Totals<2>;

}  // namespace undula::gpu
