#include "maxwell/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "fdtd/report.hpp"
#include "maxwell/links.hpp"

namespace undula::maxwell {
namespace {

/// A field that is left at the end spoils a spectrum by about its share of the peak, and by far more if it is
/// the slow leak of a resonator.
void check_convergence(const Scheme& scheme, const Fluxes::Spectra& spectra, Index level, io::Job& job) {
    if (job.is_stopped() || (spectra.remainder <= 1e-3 && spectra.tail <= 1e-2)) return;
    const bool has_decayed = scheme.problem.timing.until_decayed && level < scheme.steps;
    job.warn(fmt::format(
        "The field on the fluxes is still at {:.2g} of its peak, so their spectra are not converged; {}.",
        spectra.remainder,
        has_decayed ? "lower time.until_decayed" : "run for longer, or give time.until_decayed"));
}

/// The sum over the plane waves.
std::vector<double> incident_intensity(const Scheme& scheme, std::span<const IncidentWave> waves, Index level,
                                       io::Job& job) {
    const std::vector<double>& frequencies = scheme.problem.output.frequencies;
    std::vector<double> intensity(frequencies.size());
    std::vector<double> share(frequencies.size());
    for (const IncidentWave& wave : waves) {
        const IncidentWave::Spectrum spectrum = wave.spectrum(frequencies, level);
        for (std::size_t n = 0; n < frequencies.size(); ++n) {
            intensity[n] += spectrum.intensity[n];
            if (spectrum.intensity[n] > 0) share[n] = std::max(share[n], spectrum.share[n]);
        }
    }
    const auto is_weak = [](double size) { return size < 1e-3; };
    if (const auto weak = std::ranges::find_if(share, is_weak); weak != share.end()) {
        const double frequency = frequencies[weak - share.begin()];
        job.warn(fmt::format(
            "The plane wave has next to nothing at {} of the frequencies, such as {:g} (a wavelength of "
            "{:g}), so the cross sections there are mostly error; move its signal's spectrum, or widen it.",
            std::ranges::count_if(share, is_weak), frequency, 1 / frequency));
    }
    return intensity;
}

const char* area_unit(int rank) {
    return std::array{"1", "l", "l^2"}.at(rank - 1);
}

}  // namespace

void Scheme::add_outputs(io::Plan& plan) const {
    const auto frequencies = static_cast<double>(problem.output.frequencies.size());
    plan.tables.emplace_back("fluxes");
    plan.output_bytes += 300 * frequencies * static_cast<double>(problem.fluxes.size());
    plan.checkpoint_bytes += 16 * frequencies * flux_tap_count(*this);
}

void report_fluxes(const Scheme& scheme, const Fluxes::Spectra& spectra, std::span<const IncidentWave> waves,
                   Index level, io::Job& job) {
    const Problem& problem = scheme.problem;
    const std::vector<double>& frequencies = problem.output.frequencies;
    check_convergence(scheme, spectra, level, job);
    const bool is_lit = !waves.empty() && !spectra.power.empty();
    const std::vector<double> incident =
        is_lit ? incident_intensity(scheme, waves, level, job) : std::vector<double>();
    const char* const area = area_unit(scheme.rank());
    const std::string intensity_unit = "E^2 t^2";
    const std::string power_unit =
        scheme.rank() == 1 ? intensity_unit : fmt::format("{} {}", intensity_unit, area);

    Value::List fluxes;
    for (const std::vector<double>& power : spectra.power) {
        Value flux = Value::Table{{"name", problem.fluxes[fluxes.size()].name}, {"power", power}};
        Value::List cross_sections;
        for (std::size_t n = 0; n < power.size(); ++n) {
            io::Row row{{"flux", "1", static_cast<double>(fluxes.size())},
                        {"frequency", fmt::format("1/{}", fdtd::time_unit), frequencies[n]},
                        {"wavelength", fdtd::length_unit, 1 / frequencies[n]},
                        {"power", power_unit, power[n]}};
            if (is_lit) {
                const double ratio = incident[n] > 0 ? power[n] / incident[n] : NAN;
                cross_sections.push_back(std::isfinite(ratio) ? Value(ratio) : Value());
                row.insert(row.end(),
                           {{"incident", intensity_unit, incident[n]}, {"cross_section", area, ratio}});
            }
            io::append(job.table("fluxes"), row);
        }
        flux.set("incident", is_lit ? Value(incident) : Value());
        flux.set("cross_section", is_lit ? Value(std::move(cross_sections)) : Value());
        fluxes.push_back(std::move(flux));
    }
    job.summary().set("fluxes", std::move(fluxes));
}

}  // namespace undula::maxwell
