#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "fdtd/tables.hpp"
#include "maxwell/plane_wave.hpp"

namespace undula::maxwell {

/// When in a step a source acts: before H is taken on, after E is, or last of all.
enum class Moment : std::uint8_t { magnetic, soft, hard };

inline Moment moment_of(int component, bool hard) {
    return component >= 3 ? Moment::magnetic : (hard ? Moment::hard : Moment::soft);
}

/// The currents at single nodes, and the signals of all sources.
class Sources {
public:
    struct List {
        std::vector<Injection> entries;  ///< In the order of their taps.
        const Injection* for_kernels = nullptr;
    };

    Sources(const Scheme& scheme, Index batch, fdtd::Tables& tables);

    /// The signals of a step: one for each source, and then the plane waves'.
    static Index channels(const Scheme& scheme);
    static double injection_count(const Scheme& scheme);

    const List& injections(Moment moment) const { return lists_[static_cast<int>(moment)]; }
    const std::vector<IncidentWave>& waves() const { return waves_; }

    /// Works out the signals for up to a batch of steps.
    void begin_batch(Index level, Index steps, int threads);
    /// Those of a step in that batch, for the kernels.
    const double* signals(Index step) const { return signals_.for_kernels + step * channels_; }
    void keep(const io::Archive& archive);

private:
    const Scheme* scheme_;
    const fdtd::Tables* tables_;
    Index channels_;
    std::array<List, 3> lists_;
    std::vector<IncidentWave> waves_;
    fdtd::Tables::Place<double> signals_;
};

}  // namespace undula::maxwell
