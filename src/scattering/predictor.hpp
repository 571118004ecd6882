#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/listener.hpp"
#include "scattering/resolve.hpp"
#include "scattering/zones.hpp"

namespace undula::scattering {

/// A case as a function of some couplings, for a sampler or an optimiser that is not ours.
class Predictor {
public:
    enum class Output : std::uint8_t {
        phases,         ///< [phase][energy]
        predictions,    ///< For each datum.
        residuals,      ///< For each datum, and then for each group.
        chi2,           ///< Infinite for a bad sample, whose other outputs above are NaN.
        log_posterior,  ///< To within a constant; -inf for a bad sample.
    };

    /// If `free` is null, they are those of the case's posterior or fit.
    Predictor(Case description, const Value& free, const Resources& resources, const Listener& listener = {});

    const Model& model() const { return model_; }
    const Device& device() const { return device_; }
    /// At the case's energies, or else those of its data.
    const PhaseBatch::Wanted& phases() const { return wanted_; }

    /// The values for one sample. Throws InputError if the case has no data, and the output needs them.
    Index width(Output output) const;
    /// The samples and the result have a row each. If the listener stops it, the values are not all there.
    /// Throws InputError if they, or the tables behind them, would not fit in memory.
    std::vector<double> evaluate(Output output, std::span<const double> samples,
                                 const Listener& listener = {});

private:
    struct Solvers {
        std::unique_ptr<Likelihood> likelihood;
        std::unique_ptr<PhaseBatch> phases;
    };

    bool is_good(Output output, std::span<const double> sample) const;
    void make_room(Output output);
    Solvers& solvers_for(Output output, const Zones::Zone& zone, const Listener& listener);
    Matrix compute(Output output, const Solvers& solvers, const Matrix& samples) const;

    Model model_;
    Zones zones_{model_};
    PhaseBatch::Wanted wanted_;
    std::vector<inference::Prior> priors_;
    Device device_{1};
    std::map<Zones::Zone, Solvers> solvers_;
    double worst_error_ = 0;  ///< Of which it has warned.
};

}  // namespace undula::scattering
