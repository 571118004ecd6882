#include "fdtd/decay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace undula::fdtd {
namespace {

/// A formula does not say when it ends, so it is read this many steps ahead.
constexpr Index look_ahead = 1'000'000;

}  // namespace

Decay::Decay(const Grid& grid, const std::vector<Source>& sources, double ratio, double dt, Index steps)
    : sources_(&sources),
      ratio_(ratio),
      dt_(dt),
      steps_(steps),
      interval_(interval(grid)),
      signal_peaks_(sources.size()) {}

Index Decay::interval(const Grid& grid) {
    return 32 * ceil_div<Index>(std::ranges::max(grid.shape()), 256);
}

/// A ringing mode passes through 0 twice a period, so it takes three quiet looks at uneven distances.
bool Decay::is_over(Index level, double largest) {
    peak_ = std::max(peak_, largest);
    is_static_ = std::abs(largest - last_) < 1e-4 * largest;
    last_ = largest;
    quiet_looks_ = peak_ > 0 && largest <= ratio_ * peak_ && sources_are_over(level) ? quiet_looks_ + 1 : 0;
    next_look_ = level + (quiet_looks_ == 1 ? interval_ * 5 / 8 - 1 : interval_);
    return quiet_looks_ == 3;
}

bool Decay::sources_are_over(Index level) {
    if (level <= sent_) return false;
    const Index horizon = std::min(level + look_ahead, steps_ + 1);
    for (std::size_t n = 0; n < sources_->size(); ++n) {
        const Signal& signal = (*sources_)[n].signal;
        if (const auto& pulse = signal.pulse()) {
            sent_ = std::max(
                sent_, static_cast<Index>(std::clamp(pulse->end / dt_, -1.0, static_cast<double>(steps_))));
            continue;
        }
        for (Index step = scanned_; step < horizon; ++step) {
            const double size = std::abs(signal(static_cast<double>(step) * dt_));
            signal_peaks_[n] = std::max(signal_peaks_[n], size);
            if (size > ratio_ * signal_peaks_[n]) sent_ = std::max(sent_, step);
        }
    }
    scanned_ = horizon;
    return level > sent_;
}

void Decay::keep(const io::Archive& archive) {
    archive.count("next_look", next_look_);
    archive.count("quiet_looks", quiet_looks_, 3);
    archive("peak", peak_);
    archive("last", last_);
    archive.count("scanned", scanned_);
    archive("sent", sent_);
    archive.fixed("signal_peaks", signal_peaks_);
}

std::string Decay::shortfall() const {
    if (peak_ == 0) return "The field stayed 0, so it had nothing to decay from; check the sources.";
    if (is_static_ && last_ > ratio_ * peak_)
        return fmt::format(
            "The run ended before the field had decayed: it had come to rest at {:.2g} of its peak. "
            "A signal whose integral is not 0 leaves a static field; use one without, or give time.t_end "
            "alone.",
            last_ / peak_);
    std::string state = fmt::format("it was at {:.2g} of its peak", last_ / peak_);
    if (last_ <= ratio_ * peak_)
        state = quiet_looks_ > 0 ? "it had only just fallen that far" : "a source was still to send";
    return fmt::format(
        "The run ended before the field had decayed: {}. Its spectra are not converged; give a later "
        "time.t_end.",
        state);
}

}  // namespace undula::fdtd
