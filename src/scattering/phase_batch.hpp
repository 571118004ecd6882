#pragma once

#include <vector>

#include "scattering/model.hpp"
#include "scattering/system.hpp"

namespace undula::scattering {

/// The phases of some channels at some energies, on Levinson's branch, for many samples on one mesh.
class PhaseBatch {
public:
    struct Wanted {
        std::vector<Channel> channels;
        std::vector<double> energies;
    };

    PhaseBatch(const Device& device, const Model& model, const Wanted& wanted, const MeshRule& rule);

    const MeshRule& rule() const { return rule_; }
    /// Enough samples to keep the device busy for a moment.
    Index batch() const;
    /// A row for each row of `samples`, which is [phase][energy] in degrees.
    Matrix predict(const Matrix& samples);

private:
    Device device_;
    Model model_;
    Wanted wanted_;
    MeshRule rule_;
    System system_;
};

}  // namespace undula::scattering
