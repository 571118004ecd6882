#include "scattering/problem.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "undula/error.hpp"

namespace undula::scattering {
namespace {

using io::Setting;

constexpr Index max_energies = 100'000'000;
constexpr Index max_angles = 100'000;
constexpr Index max_angular_values = 10'000'000;
/// Beyond this order of the matrix, its determinants could leave the range of f64.
constexpr int max_order = 1000;

constexpr auto known_keys = std::to_array<io::Key>({
    {"solver", "required", "`\"scattering\"`"},
    {"constants.*", "", "A number that formulas may use by its name"},
    {"potential.preset", "", "A chiral np potential: `\"lo450\"` or `\"nnlo-opt\"`"},
    {"potential.order", "the preset's", "`\"lo\"`, `\"nlo\"` or `\"nnlo\"` cuts it short"},
    {"potential.couplings.*", "the preset's", "Any of its couplings"},
    {"potential.local", "", "Or V(r) in MeV with r in fm: a formula, or `{ file = \"v.csv\" }`"},
    {"potential.momentum", "", "Or an S-wave V(p, pp) in MeV⁻², with p and pp in MeV"},
    {"kinematics.energies", "",
     "In the laboratory, from 10⁻³⁰ to 10⁹ MeV: a list of up to 10⁸, `{ from, to, count }` or `{ from, to, "
     "step }`"},
    {"kinematics.momenta", "", "Or the relative momenta, likewise, in 1/fm"},
    {"kinematics.beam", "`\"neutron\"`", "Or `\"proton\"`"},
    {"kinematics.hbar2_over_2mu", "that of np", "ħ²/2μ for other particles, from 10⁻⁶ to 10⁸ MeV fm²"},
    {"kinematics.mass_ratio", "1",
     "With it and instead of `beam`: the beam's mass over the target's, from 10⁻⁹ to 10⁹"},
    {"channels.names", "all up to `j_max`",
     "Such as `[\"1S0\", \"3S1-3D1\"]`, or without spin `[\"S\", \"P\"]`"},
    {"channels.j_max", "4; for observables 20",
     "The highest J, up to 30, or without spin the highest L, up to 100"},
    {"channels.convention", "`\"stapp\"`", "Or `\"blatt-biedenharn\"`, for results and data alike"},
    {"mesh.kind", "chosen", "`\"finite\"` or `\"tangent\"`"},
    {"mesh.points", "until converged", "Up to 500, or without spin 1000"},
    {"mesh.scale", "chosen",
     "The end of a finite mesh, or the middle of a tangent one, from 10⁻⁹ to 10⁹ MeV"},
    {"mesh.tolerance", "1e-5", "The error allowed in a phase, in degrees, down to 10⁻⁸"},
    {"mesh.study", "none",
     "A list of `points`, no longer than their limit, for a table of the phases and their errors at up to "
     "1000 energies"},
    {"scheme.method", "`\"tridiagonal\"`", "Or `\"lu\"`, the textbook's complex solve at each energy"},
    {"observables.angles", "none",
     "In degrees, in the centre of mass: up to 10⁵, and 10⁷ over all energies. The heading alone gives the "
     "total cross section"},
    {"data.file", "", "Measurements to compare with, up to 10⁵"},
    {"data.text", "", "Or what such a file would hold"},
    {"fit.free", "required", "The couplings to fit"},
    {"fit.max_iterations", "500", "Up to 10⁶"},
    {"scan.file", "", "A table of samples, with a column for each coupling"},
    {"scan.ranges.*", "", "Or `[lower, upper]` for each coupling to draw evenly"},
    {"scan.count", "required with ranges", "Up to 10¹⁰", true},
    {"scan.seed", "0", "Up to 2⁵³"},
    {"scan.keep", "100", "How many of the best samples go to the table, up to 10⁶"},
    {"posterior.free", "`fit.free`", "The couplings to sample"},
    {"posterior.priors.*", "flat", "`{ normal = [mean, sd] }` or `{ uniform = [lower, upper] }`"},
    {"posterior.chains", "64", "Up to 2²⁰"},
    {"posterior.draws", "1000", "For each chain, after the warm-up, from 4 to 10⁸", true},
    {"posterior.warmup", "1000, or 32,000 over all chains",
     "Draws that tune the moves and are thrown away, up to 10⁸"},
    {"posterior.thin", "1", "Pairs of moves between two draws, up to 10⁶"},
    {"posterior.seed", "0", "Up to 2⁵³"},
    io::checkpoint_key,
});

Kinematics read_masses(const Setting& section) {
    Kinematics kinematics;
    const Setting beam = section["beam"];
    const Setting ratio = section["mass_ratio"];
    if (beam && beam.choice({"neutron", "proton"}) == 1) std::swap(kinematics.beam, kinematics.target);
    const Setting unit = section["hbar2_over_2mu"];
    if (ratio && (beam || !unit)) ratio.fail("it needs hbar2_over_2mu, and takes the place of beam");
    if (!unit) return kinematics;
    if (unit.positive() < 1e-6 || unit.positive() > 1e8)
        unit.fail("it is in MeV fm^2, from 1e-6 to 1e8; that of np is 41.47");
    const double x = beam ? kinematics.beam / kinematics.target : (ratio ? ratio.positive() : 1);
    if (x < 1e-9 || x > 1e9) ratio.fail("it must be from 1e-9 to 1e9");
    const double reduced = hbar_c * hbar_c / (2 * unit.positive());
    return {.beam = reduced * (1 + x), .target = reduced * (1 + 1 / x)};
}

void read_energies(const Setting& section, bool is_needed, Problem& problem) {
    const Setting momenta = section["momenta"];
    if (momenta && section["energies"]) momenta.fail("give energies or momenta, not both");
    const Setting list = momenta ? momenta : section["energies"];
    if (!list && is_needed)
        list.fail("this key is missing; give energies in MeV, such as [10, 50], or momenta in 1/fm");
    if (!list) return;

    problem.energies = list.values(max_energies);
    if (problem.energies.empty()) list.fail("the list is empty; give at least one");
    const auto [lowest, highest] = std::ranges::minmax(problem.energies);
    if (lowest < least_energy || highest > max_energy)
        list.fail(
            fmt::format("found {}, but each must be positive, from 1e-30 to 1e9; the summary gives the limit "
                        "at 0 as the scattering length",
                        lowest < least_energy ? lowest : highest));
    const auto energy_of = [&](double value) {
        return momenta ? problem.kinematics.energy(hbar_c * value) : value;
    };
    problem.lowest_energy = energy_of(lowest);
    problem.highest_energy = energy_of(highest);
    if (!momenta) return;
    problem.momenta = problem.energies;
    std::ranges::transform(problem.momenta, problem.energies.begin(), energy_of);
}

void read_channels(const Setting& section, Problem& problem) {
    const bool has_spin = problem.has_spin();
    const bool has_s_wave_alone = std::holds_alternative<Problem::Momentum>(problem.potential);
    const Setting j_max = section["j_max"];
    if (has_s_wave_alone) problem.j_max = 0;
    if (j_max) problem.j_max = static_cast<int>(j_max.integer(0, has_spin ? max_j : max_spinless_l));
    if (has_s_wave_alone && problem.j_max > 0)
        j_max.fail("a momentum-space formula is an S wave, so it must be 0");
    if (const Setting convention = section["convention"])
        problem.convention = static_cast<Convention>(convention.choice({"stapp", "blatt-biedenharn"}));

    const Setting names = section["names"];
    if (!names) {
        problem.channels = channels_up_to(j_max ? problem.j_max : std::min(problem.j_max, 4), has_spin);
        return;
    }
    for (const Setting& name : names.items(has_spin ? R"(["1S0", "3S1-3D1"])" : R"(["S", "P"])")) {
        const std::optional<Channel> channel = find_channel(name.text(), has_spin);
        if (!channel || (has_s_wave_alone && channel->l > 0)) {
            const char* const choice =
                has_spin ? "those of np are 1S0, 3P0, 1P1, 3P1, 3S1-3D1, 1D2, 3D2, 3P2-3F2 and so on"
                : has_s_wave_alone
                    ? "a momentum-space formula has only S"
                    : "a local potential has no spin, and its channels are S, P, D, F and so on";
            name.fail(fmt::format("there is no channel \"{}\"; {}", abridged(name.text()), choice));
        }
        if (std::ranges::count(problem.channels, *channel) == 0) problem.channels.push_back(*channel);
    }
    if (problem.channels.empty()) names.fail("the list is empty; name a channel");
}

void read_mesh(const Setting& section, Problem& problem) {
    MeshRequest& mesh = problem.mesh;
    const int most = max_order / (problem.has_spin() ? 2 : 1);
    if (const Setting kind = section["kind"])
        mesh.kind = static_cast<MeshRule::Kind>(kind.choice({"finite", "tangent"}));
    if (const Setting points = section["points"]) mesh.points = points.integer(1, most);
    if (const Setting tolerance = section["tolerance"]) {
        mesh.tolerance = tolerance.positive();
        if (mesh.tolerance < 1e-8) tolerance.fail("rounding errors allow no less than 1e-8 degrees");
    }
    if (const Setting study = section["study"]) {
        for (const double points : study.values(most)) {
            if (points < 1 || points > most || std::abs(points - std::round(points)) > 1e-9)
                study.fail(
                    fmt::format("found {}, but each must be a whole number from 1 to {}", points, most));
            problem.study.push_back(static_cast<int>(std::lround(points)));
        }
        if (problem.energies.empty() || problem.energies.size() > 1000)
            study.fail("it takes from 1 to 1000 energies");
    }
    const Setting scale = section["scale"];
    if (scale) mesh.scale = scale.positive();
    if (scale && (*mesh.scale < 1e-9 || *mesh.scale > 1e9)) scale.fail("it is in MeV, from 1e-9 to 1e9");
    if (mesh.kind == MeshRule::Kind::finite && !scale && !problem.has_spin())
        scale.fail("a finite mesh for this potential needs its end, in MeV");
    if (scale && !mesh.kind)
        mesh.kind = problem.has_spin() ? MeshRule::Kind::finite : MeshRule::Kind::tangent;
}

/// No on-shell momentum may lie beyond a finite mesh, or so far beyond the cutoff that nothing scatters.
void check_reach(const Setting& root, Problem& problem) {
    double energy = problem.energies.empty() ? 0 : problem.highest_energy;
    std::string place = root["kinematics"][problem.momenta.empty() ? "energies" : "momenta"].label();
    for (const Datum& datum : problem.data ? std::span(problem.data->rows) : std::span<const Datum>()) {
        if (datum.energy <= energy) continue;
        energy = datum.energy;
        place = fmt::format("{}:{}", problem.data->file.string(), datum.line);
    }
    const double k = problem.kinematics.momentum(
        problem.energies.empty() ? std::max(energy, problem.highest_energy) : energy);
    const std::string there =
        fmt::format("momentum at {:.6g} MeV is {:.4g} MeV", problem.kinematics.energy(k), k);
    if (problem.mesh.kind == MeshRule::Kind::finite && problem.mesh.scale && k >= *problem.mesh.scale)
        throw InputError(
            fmt::format("{}: the {}, beyond the end of the mesh; raise mesh.scale above it", place, there));
    if (const auto* chiral = std::get_if<Chiral>(&problem.potential);
        chiral && k > chiral->couplings[cutoff]) {
        if (k > 3 * chiral->scales().mesh.scale)
            throw InputError(fmt::format(
                "{}: the {}, far beyond the cutoff and the mesh; energies are in MeV and momenta in 1/fm",
                place, there));
        problem.warnings.push_back(fmt::format(
            "The {}, above the cutoff, where the potential no longer describes nucleons.", there));
    }
}

/// A mesh must hold the momenta of the threshold, which `clear_threshold_momentum` may raise by a quarter. A
/// local potential is integrated against their waves, and against that of the lowest node.
void check_mesh(const Setting& section, const Problem& problem) {
    const Scales scales = problem.scales();
    const double near_threshold = 1.25 * threshold_points * scales.threshold;
    MeshRule rule = problem.mesh.rule(scales);
    if (problem.mesh.scale && rule.kind == MeshRule::Kind::finite && rule.scale <= near_threshold)
        section["scale"].fail(fmt::format(
            "the scattering length needs momenta up to {:.3g} MeV, so the mesh must end above that",
            near_threshold));
    if (rule.scale < 1e-3 * scales.threshold)  // such meshes would agree with one another, and all be wrong
        section["scale"].fail(
            fmt::format("the nodes would miss the potential; about {:.3g} MeV suits it", scales.tangent));

    const auto* const local = std::get_if<Problem::Local>(&problem.potential);
    if (!local || !(problem.mesh.is_given() || problem.by_lu || !problem.study.empty())) return;
    rule.points = problem.mesh.points.value_or(MeshRequest::first_points);
    for (const int points : problem.study) rule.points = std::min(rule.points, points);
    const double needed = std::max(Mesh(rule).momenta().back(), 2 * near_threshold);
    if (needed > (*local)->most_momentum())
        section.fail(fmt::format(
            "it needs a momentum of {:.3g} MeV, but a potential that reaches {:.3g} fm allows {:.3g}; lower "
            "mesh.scale, cut the tail, or leave out [mesh] and [scheme] for the radial equation",
            needed, (*local)->edges().back(), (*local)->most_momentum()));
}

std::vector<double> read_angles(const Setting& list, const Problem& problem) {
    std::vector<double> angles = list ? list.values(max_angles) : std::vector<double>();
    if (std::ranges::any_of(angles, [](double angle) { return angle < 0 || angle > 180; }))
        list.fail("each must be from 0 to 180 degrees");
    if (std::ssize(angles) * std::ssize(problem.energies) > max_angular_values)
        list.fail(fmt::format("angles times energies may be at most {}", max_angular_values));
    return angles;
}

}  // namespace

Scales Problem::scales() const {
    if (const auto* chiral = std::get_if<Chiral>(&potential)) return chiral->scales();
    if (const auto* local = std::get_if<Problem::Local>(&potential)) return (*local)->scales();
    return std::get<Problem::Momentum>(potential)->scales();
}

std::span<const io::Key> keys() {
    return known_keys;
}

Problem read_case(const Case& description) {
    const Setting root(description);
    root["solver"].choice({"scattering"});
    io::check_keys(description.settings, keys());

    Problem problem{.kinematics = read_masses(root["kinematics"])};
    read_energies(root["kinematics"], !root["data"] || root["observables"], problem);
    read_potential(root["potential"], problem);
    read_channels(root["channels"], problem);
    read_mesh(root["mesh"], problem);
    if (const Setting method = root["scheme"]["method"])
        problem.by_lu = method.choice({"tridiagonal", "lu"}) == 1;
    if (const Setting section = root["observables"]) problem.angles = read_angles(section["angles"], problem);
    read_calibration(root, problem);
    check_reach(root, problem);
    check_mesh(root["mesh"], problem);
    return problem;
}

}  // namespace undula::scattering
