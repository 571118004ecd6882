#include "maxwell/watch.hpp"

#include <algorithm>
#include <utility>

namespace undula::maxwell {
namespace {

std::vector<Tap> in_order(std::vector<Tap> taps) {
    std::ranges::sort(taps, std::less<>());
    taps.erase(std::ranges::unique(taps).begin(), taps.end());
    taps.shrink_to_fit();
    return taps;
}

}  // namespace

Watch::Watch(std::vector<Tap> taps, const Scheme& scheme, Index batch, fdtd::Tables& for_taps,
             fdtd::Tables& for_samples)
    : value_bytes_(scheme.value_bytes),
      taps_(in_order(std::move(taps))),
      own_(fdtd::places_of(taps_, scheme.layout.own(), &Tap::plane)),
      for_kernels_(for_taps.keep(own_taps())),
      samples_(for_samples.add<double>(batch * width())) {}

Index Watch::index_of(const Tap& tap) const {
    return std::ranges::lower_bound(taps_, tap, std::less<>()) - taps_.begin();
}

/// Plane by plane, since the grid may be on a GPU.
std::vector<double> Watch::now(fdtd::Store& store) const {
    const std::span<const Tap> taps = own_taps();
    std::vector<double> values(taps.size());
    for (int component = 0; component < 6; ++component) {
        const std::byte* plane = nullptr;
        for (Index x = -1, n = 0; n < std::ssize(taps); ++n) {
            const Tap& tap = taps[n];
            if (tap.component != component) continue;
            if (std::exchange(x, tap.plane) != tap.plane) plane = store.read(component, {x, x + 1});
            values[n] = value_bytes_ == sizeof(float) ? reinterpret_cast<const float*>(plane)[tap.place]
                                                      : reinterpret_cast<const double*>(plane)[tap.place];
        }
    }
    return values;
}

}  // namespace undula::maxwell
