#include "maxwell/sources.hpp"

#include <algorithm>
#include <string>
#include <tuple>

namespace undula::maxwell {

Sources::Sources(const Scheme& scheme, Index batch, fdtd::Tables& tables)
    : scheme_(&scheme),
      tables_(&tables),
      channels_(channels(scheme)),
      signals_(tables.add<double>(batch * channels_)) {
    std::vector<Injection> all = scheme.injections;
    Index channel = std::ssize(scheme.problem.sources);
    for (const PlaneWave& wave : scheme.problem.plane_waves) {
        waves_.emplace_back(scheme, waves_.size()).add_injections(all, static_cast<int>(channel));
        channel += IncidentWave::channels(wave);
    }
    std::ranges::sort(all, {}, [](const Injection& entry) {  // a full order, which fixes the rounding
        return std::tuple(entry.plane, entry.place, entry.component, entry.channel, entry.weight);
    });
    for (const Injection& entry : all)
        lists_[static_cast<int>(moment_of(entry.component, entry.hard))].entries.push_back(entry);
    for (List& list : lists_) list.for_kernels = tables.keep(list.entries);
}

Index Sources::channels(const Scheme& scheme) {
    Index count = std::ssize(scheme.problem.sources);
    for (const PlaneWave& wave : scheme.problem.plane_waves) count += IncidentWave::channels(wave);
    return count;
}

double Sources::injection_count(const Scheme& scheme) {
    auto count = static_cast<double>(scheme.injections.size());
    for (const PlaneWave& wave : scheme.problem.plane_waves)
        count += IncidentWave::injection_count(wave, scheme);
    return count;
}

/// Each current is taken in the middle of the half step that it drives. A hard source sets the level that the
/// step arrives at.
void Sources::begin_batch(Index level, Index steps, int threads) {
    const Problem& problem = scheme_->problem;
    const Index count = std::ssize(problem.sources);
    std::vector<double> values(steps * channels_);
    parallel_for(threads_for(count * steps, threads), count, [&](Index n, int) {
        const fdtd::Source& source = problem.sources[n];
        const double delay = 0.5 * static_cast<int>(moment_of(source.component, source.hard));
        const double factor =
            source.hard ? 1 : scheme_->cell() / (source.is_point ? problem.grid.cell_volume() : 1);
        for (Index s = 0; s < steps; ++s)
            values[s * channels_ + n] =
                factor * source.signal((static_cast<double>(level + s) + delay) * scheme_->dt);
    });
    Index channel = count;
    for (std::size_t n = 0; n < waves_.size(); channel += IncidentWave::channels(problem.plane_waves[n++])) {
        for (Index s = 0; s < steps; ++s)
            waves_[n].step(level + s, std::span(values).subspan(s * channels_ + channel));
    }
    tables_->write<double>(signals_, values);
}

void Sources::keep(const io::Archive& archive) {
    for (std::size_t n = 0; n < waves_.size(); ++n) archive["plane_waves"](std::to_string(n), waves_[n]);
}

}  // namespace undula::maxwell
