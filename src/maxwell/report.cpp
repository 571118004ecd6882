#include "maxwell/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "fdtd/report.hpp"
#include "maxwell/links.hpp"

namespace undula::maxwell {
namespace {

/// A field that is left at the end, as a share of its peak, spoils a spectrum by about as much.
constexpr double largest_remainder = 1e-3;

void check_flux(const Flux& flux, const Scheme& scheme, io::Job& job) {
    const Problem& problem = scheme.problem;
    const std::string name = fmt::format("The flux \"{}\"", abridged(flux.name));
    const std::vector<FluxFace> faces = faces_of(flux, scheme);
    const bool is_in_layer = std::ranges::any_of(faces, [&](const FluxFace& face) {
        const Range interior = problem.boundary.interior(problem.grid, face.axis);
        return face.place < static_cast<double>(interior.begin) ||
               face.place > static_cast<double>(interior.end - 1);
    });
    if (is_in_layer)
        job.warn(fmt::format(
            "{} has a face in the PML, which takes the outer {} cells of the box and damps what is there.",
            name, problem.boundary.pml_cells));
    if (faces.empty())
        job.warn(name + " encloses the whole grid, which nothing leaves; keep its box inside the layers.");
    for (const PlaneWave& wave : problem.plane_waves) {
        std::array<bool, 2> seen{};
        if (scheme.is_sampled) break;
        each_link(flux, scheme, [&](const Link& link) {
            seen[is_total(wave, scheme, link.e, link.e_node) ? 1 : 0] = true;
            seen[is_total(wave, scheme, link.h, link.h_node) ? 1 : 0] = true;
        });
        if (seen[0] && seen[1])
            job.warn(
                fmt::format("{} sees the total field of source {} in some places and the scattered field in "
                            "others; keep it a cell or more inside the plane wave's box, or outside it.",
                            name, wave.source));
    }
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
        job.warn(
            fmt::format("The plane wave has next to nothing at {} of the frequencies, such as {:g} (a "
                        "wavelength of {:g}), so the "
                        "cross sections there are mostly error; move its signal's spectrum, or widen it.",
                        std::ranges::count_if(share, is_weak), frequency, 1 / frequency));
    }
    return intensity;
}

const char* area_unit(int rank) {
    return std::array{"1", "l", "l^2"}.at(rank - 1);
}

}  // namespace

void Scheme::check(io::Job& job) const {
    for (const Flux& flux : problem.fluxes) check_flux(flux, *this, job);
    for (std::size_t n = 0; n < backgrounds.size(); ++n) {
        if (backgrounds[n].has_lost_exit)
            job.warn(
                fmt::format("The box of source {} ends in another medium than it begins in, so the total "
                            "field goes on beyond "
                            "it; let it reach the end of the grid.",
                            problem.plane_waves[n].source));
    }
    for (int n = 0; n < std::ssize(problem.materials.poles) && !is_sampled; ++n) {
        if (std::ranges::count(poles, n, &PolePlan::pole) == 0)
            job.warn(fmt::format(
                "Pole {} has a plasma_frequency of 0 at every node outside the layers, and does nothing.",
                n));
    }
    if (problem.materials.subpixel &&
        std::ranges::any_of(media(), [](const FieldPointer& field) { return !field->formula(); }))
        job.warn("medium.subpixel averages formulas only; arrays and functions are used as they are.");
}

void Scheme::amend(io::Plan& plan) const {
    const auto frequencies = static_cast<double>(problem.output.frequencies.size());
    plan.tables.emplace_back("fluxes");
    plan.output_bytes += 300 * frequencies * static_cast<double>(problem.fluxes.size());
    plan.checkpoint_bytes += 16 * frequencies * flux_tap_count(*this);
}

void report_fluxes(const Scheme& scheme, const Fluxes::Spectra& spectra, std::span<const IncidentWave> waves,
                   Index level, io::Job& job) {
    const Problem& problem = scheme.problem;
    const std::vector<double>& frequencies = problem.output.frequencies;
    if (spectra.remainder > largest_remainder && level == scheme.steps)
        job.warn(
            fmt::format("The field on the fluxes is still at {:.2g} of its peak, so their spectra are not "
                        "converged; run for "
                        "longer, or give time.until_decayed.",
                        spectra.remainder));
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
