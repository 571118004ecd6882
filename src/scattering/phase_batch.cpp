#include "scattering/phase_batch.hpp"

#include <algorithm>
#include <array>

#include "core/host.hpp"
#include "device/lanes.hpp"
#include "scattering/waves.hpp"

namespace undula::scattering {

PhaseBatch::PhaseBatch(const Device& device, const Model& model, const Wanted& wanted, const MeshRule& rule)
    : device_(device),
      model_(model),
      wanted_(wanted),
      rule_(rule),
      system_(device, ChiralPotential(model.chiral, model.free), rule,
              Equations::product(model.kinematics.mass(), wanted.channels,
                                 model.kinematics.momenta(wanted.energies))) {}

Index PhaseBatch::batch() const {
    const double budget = device_.gpu() ? 1e11 : 1e8 * device_.threads();
    const Index room = (Index{1} << 23) / (system_.slots() * Jost<double>::size);
    return padded_to_lanes(std::max<Index>(std::min(static_cast<Index>(budget / system_.cost()), room), 1));
}

Matrix PhaseBatch::predict(const Matrix& samples) {
    const Buffer<double> points = by_columns(device_, samples);
    Samples<double> batch = model_.chiral.samples<double>(model_.free);
    batch.values = points.data();
    batch.count = samples.rows();
    batch.stride = padded_to_lanes(samples.rows());
    const Buffer<double> solved(device_, system_.slots() * Jost<double>::size * batch.stride);
    system_.solve(batch, solved.data(), batch.stride);
    const std::vector<double> results = solved.read();

    const Index energies = std::ssize(wanted_.energies);
    Matrix phases(samples.rows(), count_phases(wanted_.channels) * energies);
    const int threads = threads_for(8 * std::ssize(phases.values()), device_.threads());
    parallel_for(threads, samples.rows(), [&](Index sample, int) {
        Index slot = 0;
        Index curve = 0;
        for (const Channel& channel : wanted_.channels) {
            for (Index n = 0; n < energies; ++n, ++slot) {
                const auto f = Jost<double>::load(&results[slot * Jost<double>::size * batch.stride + sample],
                                                  batch.stride);
                const auto [lower, upper, mixing] =
                    absolute_phases(f, channel.is_coupled(), model_.convention);
                for (int member = 0; member < channel.phases(); ++member)
                    phases(sample, (curve + member) * energies + n) =
                        std::array{lower, upper, mixing}[member];
            }
            curve += channel.phases();
        }
    });
    return phases;
}

}  // namespace undula::scattering
