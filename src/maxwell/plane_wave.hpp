// A plane wave by the method of total and scattered fields.
//
// Where a curl takes a difference across the box's surface, one of its terms lacks the incident wave or has
// it in excess. Currents on the surface make up for that. The incident wave comes from a line with the grid's
// own cells and steps, so it has the grid's dispersion, and only round-off leaks out of the box.
#pragma once

#include <span>
#include <vector>

#include "io/archive.hpp"
#include "maxwell/scheme.hpp"

namespace undula::maxwell {

/// Throws InputError unless the medium is one, and lossless, all over the box's surface. A box without sides
/// is opened instead, if only its far end differs.
Background find_background(PlaneWave& wave, const Scheme& scheme, int threads, const Team& team);

/// Whether a component's node has the total field.
bool is_total(const PlaneWave& wave, const Scheme& scheme, int component, const Node& node);

class IncidentWave {
public:
    /// For the scheme's plane wave `number`.
    IncidentWave(const Scheme& scheme, std::size_t number);

    /// The signals that it gives in each step.
    static Index channels(const PlaneWave& wave);
    /// At most.
    static double injection_count(const PlaneWave& wave, const Scheme& scheme);

    /// Appends the currents on the surface. Its signals begin at `first_channel`.
    void add_injections(std::vector<Injection>& injections, int first_channel) const;
    /// Takes the step that leaves `level`, and writes that step's signals.
    void step(Index level, std::span<double> signals);
    void keep(const io::Archive& archive);

    struct Spectrum {
        /// Re E H*, as a flux counts it.
        std::vector<double> intensity;
        /// The size of E's spectrum, over the most that such a signal could have.
        std::vector<double> share;
    };
    /// Of what has been sent up to `level`.
    Spectrum spectrum(const std::vector<double>& frequencies, Index level) const;

private:
    /// The signal of E so many cells from the entry, or of H half a cell before that.
    int channel_of(Kind kind, Index distance) const;
    double field_at(Index level) const;

    const Scheme* scheme_;
    const PlaneWave* wave_;
    Background background_;
    Index length_;  ///< The cells from the entry to the exit.
    std::vector<double> e_;
    std::vector<double> h_;  ///< Half a cell before each E, and of the sign that makes E H go forwards.
    std::vector<double> memories_;
    std::vector<fdtd::Recursion> absorber_;  ///< Beyond the exit, by half cells.
};

}  // namespace undula::maxwell
