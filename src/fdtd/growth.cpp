#include "fdtd/growth.hpp"

#include <algorithm>
#include <utility>

namespace undula::fdtd {

Growth::Growth(const Scheme& scheme) {
    double time = 0;
    for (const Signal::Character& signal : scheme.signals) time = std::max(time, signal.loud_from);
    settled_ = (time + scheme.crossing_time()) / scheme.dt;
}

bool Growth::has_grown(Index level, double largest) {
    constexpr double beyond_doubt = 100;
    if (level == next_look_) {
        earlier_peak_ = std::exchange(peak_, std::max(peak_, largest));
        next_look_ *= 2;
    }
    return static_cast<double>(next_look_) / 4 >= settled_ && earlier_peak_ > 0 &&
           largest > beyond_doubt * earlier_peak_;
}

void Growth::keep(const io::Archive& archive) {
    archive.count("next_look", next_look_);
    archive("peak", peak_);
    archive("earlier_peak", earlier_peak_);
}

}  // namespace undula::fdtd
