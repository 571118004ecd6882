// The likely mistakes in a case of Maxwell's equations that can be seen before it runs.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/job.hpp"
#include "maxwell/links.hpp"
#include "maxwell/plane_wave.hpp"

namespace undula::maxwell {
namespace {

/// A plane may run into the layers at its edges. A box that does so loses what they absorb.
bool reaches_a_layer(const Flux& flux, const std::vector<FluxFace>& faces, const Problem& problem) {
    const bool is_plane = faces.size() == 1 && flux.ends[faces[0].axis][0] == flux.ends[faces[0].axis][1];
    for (int a = 0; a < problem.grid.rank && !faces.empty(); ++a) {
        if (is_plane && a != faces[0].axis) continue;
        const Range interior = problem.boundary.interior(problem.grid, a);
        if (flux.ends[a][0] < static_cast<double>(interior.begin) ||
            flux.ends[a][1] > static_cast<double>(interior.end - 1))
            return true;
    }
    return false;
}

std::string subject(const Flux& flux) {
    return fmt::format("The flux \"{}\"", abridged(flux.name));
}

void check_flux(const Flux& flux, const Scheme& scheme, io::Job& job) {
    const Problem& problem = scheme.problem;
    const std::string name = subject(flux);
    const std::vector<FluxFace> faces = faces_of(flux, scheme);
    if (reaches_a_layer(flux, faces, problem))
        job.warn(fmt::format(
            "{} has a face in the PML, which takes the outer {} cells of the box and damps what is there.",
            name, problem.boundary.pml_cells));
    if (faces.empty())
        job.warn(name + " encloses the whole grid, which nothing leaves; keep its box inside the layers.");
}

void check_flux_against_waves(const Flux& flux, const Scheme& scheme, io::Job& job) {
    for (const PlaneWave& wave : scheme.problem.plane_waves) {
        std::array<bool, 2> seen{};  // the scattered field, and the total
        each_link(flux, scheme, [&](const Link& link) {
            seen[is_total(wave, scheme, link.e, link.e_node) ? 1 : 0] = true;
            seen[is_total(wave, scheme, link.h, link.h_node) ? 1 : 0] = true;
        });
        if (seen[0] && seen[1])
            job.warn(
                fmt::format("{} sees the total field of source {} in some places and the scattered field in "
                            "others; keep it a cell or more inside the plane wave's box, or outside it.",
                            subject(flux), wave.source));
    }
}

/// The spectra may reach far above the sources' dominant frequency, which has a warning of its own.
void check_resolution(const Scheme& scheme, io::Job& job) {
    constexpr double fewest_points = 10;
    const Problem& problem = scheme.problem;
    const double cell = fdtd::cell_sizes(problem.grid).most;
    const auto points = [&](double frequency) {
        return scheme.slowest_at(frequency) / std::abs(frequency * cell);
    };
    const double worst = std::ranges::min(problem.output.frequencies, {}, points);
    if (points(worst) < fewest_points)
        job.warn(
            fmt::format("The fluxes' wavelength of {:g} is as few as {:.3g} cells in the medium, which puts "
                        "the speed off by 2 % or more; refine the grid.",
                        1 / worst, points(worst)));
}

void check_medium(const Scheme& scheme, io::Job& job) {
    const Matter& matter = scheme.matter;
    if (std::min(matter.epsilons.most, matter.mus.most) < 1e-4)
        job.warn(
            "medium.epsilon and medium.mu are relative, and 1 in a vacuum; this case seems to give one in SI "
            "units.");
    if (scheme.problem.materials.subpixel &&
        std::ranges::any_of(scheme.media(), [](const FieldPointer& field) { return !field->formula(); }))
        job.warn("medium.subpixel averages formulas only; arrays and functions are used as they are.");
    if (scheme.is_sampled) return;

    const auto check_even = [&](const char* key, const FieldPointer& field, const fdtd::Extremes& found) {
        if (field->formula() && !field->uniform_value() && found.least == found.most)
            job.warn(
                fmt::format("medium.{} is a formula of position, but {:g} everywhere outside the layers; "
                            "check its lengths against the box.",
                            key, found.least));
    };
    const Materials& materials = scheme.problem.materials;
    check_even("epsilon", materials.epsilon, matter.epsilons);
    check_even("mu", materials.mu, matter.mus);
    check_even("conductivity", materials.conductivity, matter.conductivities);
    for (int n = 0; n < std::ssize(materials.poles); ++n) {
        if (std::ranges::count(scheme.poles, n, &PolePlan::pole) == 0)
            job.warn(fmt::format(
                "Pole {} has a plasma_frequency of 0 at every node outside the layers, and does nothing.",
                n));
    }
}

}  // namespace

void Scheme::check(io::Job& job) const {
    check_medium(*this, job);
    // A dry run must be quick, and may be of fluxes that no memory could hold.
    const bool may_visit_links = !is_sampled && !(job.is_dry_run() && flux_tap_count(*this) > 1e7);
    for (const Flux& flux : problem.fluxes) {
        check_flux(flux, *this, job);
        if (may_visit_links) check_flux_against_waves(flux, *this, job);
    }
    if (!problem.fluxes.empty()) check_resolution(*this, job);
    for (std::size_t n = 0; n < backgrounds.size(); ++n) {
        const int source = problem.plane_waves[n].source;
        if (backgrounds[n].has_lost_exit)
            job.warn(
                fmt::format("The box of source {} ends in another medium than it begins in, so the total "
                            "field goes on beyond it; let it reach the end of the grid.",
                            source));
        if (backgrounds[n].leaves_out_matter)
            job.warn(
                fmt::format("Some of the structure lies outside the box of source {}, where the plane wave "
                            "does not light it; enclose all of it.",
                            source));
    }
}

}  // namespace undula::maxwell
