#include "maxwell/receivers.hpp"

#include "maxwell/taps.hpp"

namespace undula::maxwell {
namespace {

std::vector<Tap> receiver_taps(const Scheme& scheme) {
    std::vector<Tap> taps;
    for (const fdtd::Receiver& receiver : scheme.problem.receivers) {
        for (const Weighted& entry : nodes_of(scheme, receiver))
            taps.push_back(tap_at(scheme, receiver.component, entry.node));
    }
    return taps;
}

}  // namespace

Receivers::Receivers(const Scheme& scheme, Index batch, const Device& device, fdtd::Tables& tables)
    : device_(device),
      count_(std::ssize(scheme.problem.receivers)),
      on_host_(device, false),
      watch_(receiver_taps(scheme), scheme, batch, tables, on_host_) {
    for (Index n = 0; n < count_; ++n) {
        const fdtd::Receiver& receiver = scheme.problem.receivers[n];
        for (const auto& [node, weight] : nodes_of(scheme, receiver))
            terms_.push_back({n, watch_.index_of(tap_at(scheme, receiver.component, node)), weight});
    }
}

std::span<const double> Receivers::collect(Index levels) {
    return collected_ = combined(watch_.samples().for_copies, levels);
}

std::vector<double> Receivers::combined(const double* samples, Index levels) const {
    if (count_ == 0) return {};
    std::vector<double> own(watch_.own().size() * levels);
    for (Index level = 0; level < levels; ++level) {
        for (Index tap = 0; tap < watch_.own().size(); ++tap)
            own[tap * levels + level] = samples[level * watch_.width() + tap];
    }
    const std::vector<double> by_tap = device_.team().gather(std::move(own));
    if (!device_.team().is_first()) return {};
    std::vector<double> values(levels * count_);
    for (const auto& [receiver, tap, weight] : terms_) {
        for (Index level = 0; level < levels; ++level)
            values[level * count_ + receiver] += weight * by_tap[tap * levels + level];
    }
    return values;
}

}  // namespace undula::maxwell
