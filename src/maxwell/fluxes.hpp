#pragma once

#include <vector>

#include "maxwell/kernels.hpp"
#include "maxwell/watch.hpp"

namespace undula::maxwell {

/// Keeps the spectra of the taps on the fluxes' surfaces, wherever the tables are. They are brought up to
/// date once a batch, which reads and writes them that much more seldom than a step would.
class Fluxes {
public:
    Fluxes(const Scheme& scheme, Index batch, const Device& device, fdtd::Tables& tables);

    /// For so many taps.
    static double bytes(const Scheme& scheme, double taps, Index batch);

    const Watch& watch() const { return watch_; }
    /// Takes in the samples of a batch that began at `level`.
    void add(Index level, Index steps);
    void keep(const io::Archive& archive);

    struct Spectra {
        std::vector<std::vector<double>> power;  ///< By flux and frequency.
        double remainder = 0;                    ///< The largest field on the surfaces, over its peak.
        /// What that field would add to a spectrum if it rang for half the run again, over the largest
        /// spectrum.
        double tail = 0;
    };
    /// With the level that the store is at. All ranks call it, and the first gets the powers.
    Spectra spectra(fdtd::Store& store, Index level) const;

private:
    void transform(const Transforming& body) const;
    std::vector<double> row(Index n) const;
    /// The largest amplitude of the taps, which have these values now.
    double amplitude(const std::vector<double>& now) const;

    const Scheme* scheme_;
    Team team_;
    Device home_;
    Watch watch_;
    Index frequencies_;  ///< In whole groups.
    Index block_;        ///< The levels whose phases are sent at once.
    fdtd::Tables::Place<double> phases_;
    fdtd::Tables::Place<double> sums_;
    ItemKernel kernel_;
    Index sampled_ = 0;  ///< The levels of the last batch.
};

}  // namespace undula::maxwell
