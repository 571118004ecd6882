#pragma once

#include "scattering/model.hpp"
#include "scattering/score.hpp"
#include "scattering/tables.hpp"

namespace undula::scattering {

/// The equations that a model's data need, each once, and the steps that turn their solutions into chi^2.
struct Agenda {
    Agenda(const Model& model, double threshold_momentum);

    Equations equations;
    std::vector<Step> steps;
    std::vector<Input> inputs;
    std::vector<Shares> shares;
    /// The phases that are computed for each sample, at real energies.
    Index phases = 0;

    /// By `Step::constant`: the amplitudes of the channels that no free coupling acts on.
    std::vector<SpinMatrix<double>> constants(const std::vector<Jost<double>>& solutions) const;

private:
    struct Builder;
    struct Remainder {
        double angle;
        int first_slot;  ///< Among `constant_slots_`.
    };

    std::vector<Channel> constant_channels_;
    std::vector<int> constant_slots_;
    std::vector<Remainder> remainders_;
};

}  // namespace undula::scattering
