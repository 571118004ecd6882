#include "maxwell/fluxes.hpp"

#include <algorithm>
#include <complex>

#include "device/trace.hpp"
#include "fdtd/cover.hpp"
#include "fdtd/recorder.hpp"
#include "maxwell/links.hpp"
#include "maxwell/taps.hpp"

namespace undula::maxwell {
namespace {

std::vector<Tap> flux_taps(const Scheme& scheme) {
    std::vector<Tap> taps;
    for (const Flux& flux : scheme.problem.fluxes) {
        each_link(flux, scheme, [&](const Link& link) {
            taps.insert(taps.end(),
                        {tap_at(scheme, link.e, link.e_node), tap_at(scheme, link.h, link.h_node)});
        });
    }
    return taps;
}

Index padded_frequencies(const Scheme& scheme) {
    return ceil_div<Index>(std::ssize(scheme.problem.output.frequencies), Transforming::group) *
           Transforming::group;
}

Index levels_in_block(const Scheme& scheme, Index batch) {
    return std::min(batch, std::clamp<Index>((1 << 16) / (padded_frequencies(scheme) + 1), 1, 128));
}

}  // namespace

Fluxes::Fluxes(const Scheme& scheme, Index batch, const Device& device, fdtd::Tables& tables)
    : scheme_(&scheme),
      team_(device.team()),
      home_(tables.home()),
      watch_(flux_taps(scheme), scheme, batch, tables, tables),
      frequencies_(padded_frequencies(scheme)),
      block_(levels_in_block(scheme, batch)),
      phases_(tables.add<double>(watch_.width() > 0 ? 2 * block_ * frequencies_ : 0)),
      sums_(tables.add<double>((2 * frequencies_ + 1) * watch_.width())) {
    if (home_.gpu() && watch_.width() > 0) kernel_ = {home_, "Transforming", sizeof(double)};
}

double Fluxes::bytes(const Scheme& scheme, double taps, Index batch) {
    if (taps == 0) return 0;
    const auto rows = static_cast<double>(2 * padded_frequencies(scheme));
    return (taps + 8) * (sizeof(Tap) + 8 * (rows + 1 + static_cast<double>(batch))) +
           8 * rows * static_cast<double>(levels_in_block(scheme, batch));
}

void Fluxes::add(Index level, Index steps) {
    const Index width = watch_.width();
    if (width == 0) return;
    const Trace trace("measure");
    sampled_ = steps;
    const std::vector<double>& frequencies = scheme_->problem.output.frequencies;
    const auto address = [&](const fdtd::Tables::Place<double>& place) {
        return home_.gpu() ? place.for_kernels : place.for_copies;
    };
    std::vector<std::complex<double>> phases(block_ * frequencies_);
    for (Index done = 0; done < steps; done += block_) {
        const Index levels = std::min(block_, steps - done);
        for (Index n = 0; n < levels; ++n) {
            for (Index f = 0; f < std::ssize(frequencies); ++f)
                phases[n * frequencies_ + f] =
                    fdtd::fourier_weight(frequencies[f], level + done + n, scheme_->dt);
        }
        home_.copy(phases_.for_copies, phases.data(), levels * frequencies_ * sizeof(phases[0]));
        transform({.count = width * frequencies_ / Transforming::group,
                   .width = width,
                   .levels = levels,
                   .frequencies = frequencies_,
                   .samples = address(watch_.samples()) + done * width,
                   .phases = address(phases_),
                   .sums = address(sums_)});
    }
    home_.synchronize();
}

/// A CPU's thread takes a few taps through all frequencies, while their samples are in its cache.
void Fluxes::transform(const Transforming& body) const {
    if (home_.gpu()) return kernel_(body);
    constexpr Index piece = 64;
    fdtd::with_fusing_vector<double>(home_.instructions(), [&]<class V>() {
        parallel_for(threads_for(body.count * body.levels / 4, home_.threads()), ceil_div(body.width, piece),
                     [&](Index item, int) {
                         Target<sizeof(V)>::run([&] {
                             for (Index first = 0; first < body.count; first += body.width) {
                                 for (Index tap = item * piece;
                                      tap < std::min((item + 1) * piece, body.width); tap += Lanes<V>::count)
                                     body.operator()<V>(first + tap);
                             }
                         });
                     });
    });
}

void Fluxes::keep(const io::Archive& archive) {
    constexpr Index bytes = sizeof(double);
    if (watch_.size() == 0) return;
    const Index used = 2 * std::ssize(scheme_->problem.output.frequencies);
    const io::Archive::Block block = archive.block("spectra", (used + 1) * watch_.size() * bytes);
    for (Index n = 0; n <= used && !watch_.own().empty(); ++n)
        block.keep((n * watch_.size() + watch_.own().begin) * bytes, home_,
                   sums_.for_copies + (n < used ? n : 2 * frequencies_) * watch_.width(),
                   watch_.own().size() * bytes);
}

std::vector<double> Fluxes::row(Index n) const {
    std::vector<double> values(watch_.own().size());
    home_.copy(values.data(), sums_.for_copies + n * watch_.width(), values.size() * sizeof(double));
    return values;
}

/// A ringing field may just be passing through 0, so its change counts too.
double Fluxes::amplitude(const std::vector<double>& now) const {
    std::vector<double> before = now;
    if (sampled_ > 0)
        home_.copy(before.data(), watch_.samples().for_copies + (sampled_ - 1) * watch_.width(),
                   before.size() * sizeof(double));
    double frequency = 1e-3 / scheme_->dt;
    for (const double f : scheme_->problem.output.frequencies) frequency = std::max(frequency, f);
    double largest = 0;
    for (std::size_t n = 0; n < now.size(); ++n)
        largest =
            std::max(largest, std::hypot(now[n], (now[n] - before[n]) / (2 * pi * frequency * scheme_->dt)));
    return team_.max(largest);
}

Fluxes::Spectra Fluxes::spectra(fdtd::Store& store, Index level) const {
    struct Term {
        Index e;
        Index h;
        double area;
    };
    const Scheme& scheme = *scheme_;
    std::vector<std::vector<Term>> terms(team_.is_first() ? scheme.problem.fluxes.size() : 0);
    for (std::size_t n = 0; n < terms.size(); ++n) {
        each_link(scheme.problem.fluxes[n], scheme, [&](const Link& link) {
            terms[n].push_back({watch_.index_of(tap_at(scheme, link.e, link.e_node)),
                                watch_.index_of(tap_at(scheme, link.h, link.h_node)), link.area});
        });
    }

    const std::vector<double> last = watch_.now(store);
    const double left = amplitude(last);
    double peak = left;
    for (const double size : row(2 * frequencies_)) peak = std::max(peak, size);
    peak = team_.max(peak);
    Spectra found{.power = std::vector<std::vector<double>>(terms.size()),
                  .remainder = peak > 0 ? left / peak : 0};

    double strongest = 0;
    for (Index f = 0; const double frequency : scheme.problem.output.frequencies) {
        const std::vector<double> re = row(2 * f);
        const std::vector<double> im = row(2 * f++ + 1);
        const std::complex<double> phase = fdtd::fourier_weight(frequency, level, scheme.dt);
        std::vector<std::complex<double>> own(last.size());
        for (std::size_t n = 0; n < own.size(); ++n) own[n] = std::complex(re[n], im[n]) + last[n] * phase;
        for (const std::complex<double>& sum : own) strongest = std::max(strongest, std::norm(sum));
        const std::vector<std::complex<double>> sums = team_.gather(std::move(own));
        for (std::size_t n = 0; n < terms.size(); ++n) {
            std::complex<double> total;
            for (const auto& [e, h, area] : terms[n]) total += area * sums[e] * std::conj(sums[h]);
            // H was there half a step before its level.
            found.power[n].push_back((total * std::polar(1.0, -pi * frequency * scheme.dt)).real() + 0.0);
        }
    }
    strongest = std::sqrt(team_.max(strongest));
    if (strongest > 0) found.tail = left / 2 * static_cast<double>(level) * scheme.dt / 2 / strongest;
    return found;
}

}  // namespace undula::maxwell
