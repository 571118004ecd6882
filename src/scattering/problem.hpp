// A scattering case, checked and typed.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "inference/chains.hpp"
#include "inference/scan.hpp"
#include "io/keys.hpp"
#include "io/setting.hpp"
#include "scattering/local.hpp"
#include "scattering/model.hpp"
#include "scattering/momentum_formula.hpp"

namespace undula::scattering {

struct FitRequest {
    std::vector<Coupling> free;
    int max_iterations = 500;
};

struct ScanRequest {
    std::vector<Coupling> free;
    std::variant<inference::Box, std::filesystem::path> source;
    Index count = 0;
    Index keep = 100;
    Matrix probes;  ///< A few samples that stand for all, when the mesh is chosen.
};

struct PosteriorRequest {
    std::vector<Coupling> free;
    inference::Sampling sampling;
};

struct Problem {
    using Local = std::shared_ptr<const LocalPotential>;
    using Momentum = std::shared_ptr<const MomentumFormula>;

    std::variant<Chiral, Local, Momentum> potential;
    Chiral preset;  ///< Before the case changed any coupling.

    Kinematics kinematics;
    std::vector<double> energies;  ///< In the laboratory.
    std::vector<double> momenta;   ///< In 1/fm, if the case gives them.
    /// The span of the energies. Without any, that of a few low ones.
    double lowest_energy = 1;
    double highest_energy = 10;

    std::vector<Channel> channels;
    int j_max = 20;  ///< Of the observables.
    Convention convention = Convention::stapp;
    MeshRequest mesh;
    std::vector<int> study;  ///< Numbers of points, whose phases are set beside the converged ones.
    bool by_lu = false;
    std::optional<std::vector<double>> angles;  ///< If observables are wanted.

    std::shared_ptr<const Data> data;
    std::optional<FitRequest> fit;
    std::optional<ScanRequest> scan;
    std::optional<PosteriorRequest> posterior;

    std::vector<std::filesystem::path> inputs;
    std::vector<std::string> warnings;

    bool has_spin() const { return std::holds_alternative<Chiral>(potential); }
    double highest_momentum() const { return kinematics.momentum(highest_energy); }
    Scales scales() const;
    Model model(std::vector<Coupling> free) const {
        return {std::get<Chiral>(potential), std::move(free), data, kinematics, convention, j_max, mesh};
    }
};

std::span<const io::Key> keys();

/// Throws InputError.
Problem read_case(const Case& description);

/// Its parts, which need the kinematics.
void read_potential(const io::Setting& section, Problem& problem);
void read_calibration(const io::Setting& root, Problem& problem);
/// A list of couplings that may vary.
std::vector<Coupling> read_free(const io::Setting& list, const Problem& problem);

}  // namespace undula::scattering
