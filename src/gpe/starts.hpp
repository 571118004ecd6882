// Further starts for a ground state that may be one of many local minima.
#pragma once

#include <cstdint>
#include <set>

#include "gpe/model.hpp"
#include "undula/gpe.hpp"

namespace undula::gpe {

/// Each is a Gaussian of the cloud's size. With rotation it has a number of vortices that has not been tried,
/// and without, random ripples.
class Starts {
public:
    Starts(const Grid& grid, const Model& model, double t, std::uint64_t seed, const Observables& cloud);

    /// Takes the cloud's size from a better state.
    void follow(const Observables& cloud) { cloud_ = cloud; }
    Initial next();

private:
    FieldPointer envelope(int component, bool ripples) const;
    std::vector<Core> lattice();

    Grid grid_;
    const Model* model_;
    double time_;
    std::uint64_t seed_;
    Observables cloud_;
    std::vector<double> masses_;
    int number_ = 0;
    std::set<int> tried_;
};

}  // namespace undula::gpe
