#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "scattering/problem.hpp"
#include "scattering/sample_file.hpp"

namespace undula::scattering {
namespace {

using io::Setting;

constexpr Index max_samples = 10'000'000'000;
constexpr Index max_seed = Index{1} << 53;

void check_may_vary(Coupling coupling, const Setting& place, const Problem& problem) {
    const char* const name = describe(coupling).name;
    if (coupling == spectral_cutoff)
        place.fail("spectral_cutoff cannot vary within a run; set it in [potential.couplings]");
    if (!std::get<Chiral>(problem.potential).has(coupling))
        place.fail(fmt::format(
            "{} is above the potential's order, so it has no effect; leave it out, or raise the order",
            name));
}

void add_free(std::vector<Coupling>& free, std::string_view name, const Setting& place,
              const Problem& problem) {
    const std::optional<Coupling> coupling = find_coupling(name);
    if (!coupling)
        place.fail(fmt::format("there is no coupling \"{}\"; {}", abridged(name),
                               suggestion(name, coupling_names())));
    if (std::ranges::count(free, *coupling) > 0) place.fail(fmt::format("{} is named twice", name));
    check_may_vary(*coupling, place, problem);
    free.push_back(*coupling);
}

bool is_seen(Coupling coupling, const Problem& problem) {
    const std::vector<Channel> channels = channels_up_to(problem.j_max, true);
    const bool moves_observables =
        std::ranges::any_of(channels, [&](const Channel& channel) { return acts_on(coupling, channel); });
    return std::ranges::any_of(problem.data->rows, [&](const Datum& datum) {
        return is_observable(datum.quantity) ? moves_observables : acts_on(coupling, datum.phase.channel);
    });
}

/// The couplings have no prior, so the data alone must fix them.
void check_determined(const std::vector<Coupling>& free, const Setting& list, const Problem& problem,
                      const char* cure) {
    for (const Coupling coupling : free) {
        if (!is_seen(coupling, problem))
            list.fail(fmt::format("no row of the data depends on {}; add data of its channel, or {}",
                                  describe(coupling).name, cure));
    }
    const Index floating = problem.data->floating_groups();
    if (std::ssize(problem.data->rows) < std::ssize(free) + floating) {
        list.fail(fmt::format("{} row{} of data cannot fix {} unknowns; add data, or for some coupling {}",
                              problem.data->rows.size(), problem.data->rows.size() == 1 ? "" : "s",
                              std::ssize(free) + floating, cure));
    }
}

std::pair<double, double> read_interval(const Setting& setting, Coupling coupling) {
    const std::vector<Setting> ends = setting.items(2, "[lower, upper]");
    for (const Setting& end : ends) {
        if (const std::string why = objection(coupling, end.number()); !why.empty())
            end.fail(fmt::format("found {}, but {}", end.number(), why));
    }
    if (ends[0].number() > ends[1].number()) setting.fail("the lower end comes first");
    return {ends[0].number(), ends[1].number()};
}

void read_ranges(const Setting& section, const Problem& problem, ScanRequest& scan) {
    inference::Box box;
    // The draws must not depend on the order of the keys.
    auto ranges = section["ranges"].entries();
    std::ranges::sort(ranges, {}, [](const auto& entry) { return find_coupling(entry.first); });
    for (const auto& [name, range] : ranges) {
        add_free(scan.free, name, range, problem);
        const auto [lower, upper] = read_interval(range, scan.free.back());
        box.lower[box.dimensions] = lower;
        box.width[box.dimensions++] = upper - lower;
    }
    if (scan.free.empty())
        section["ranges"].fail("it is empty; give a range such as Ct_1S0 = [-0.16, -0.14]");
    if (const Setting seed = section["seed"]) box.seed = seed.integer(0, max_seed);
    scan.count = section["count"].integer(1, max_samples);
    scan.source = box;
    scan.probes = {std::min(probe_count, scan.count), box.dimensions};
    for (Index n = 0; n < scan.probes.rows(); ++n) box.draw(n, &scan.probes(n, 0), 1);
    for (int d = 0; d < box.dimensions; ++d) {  // the first needs the longest mesh
        if (scan.free[d] > g_a)
            scan.probes(0, d) = box.lower[d] + (scan.free[d] == cutoff ? box.width[d] : 0);
    }
}

/// Reads the whole file, so that a bad row shows before any work. The probes are a fair draw of its rows, by
/// reservoir sampling, and the row that needs the longest mesh.
void survey(SampleFile& file, const Chiral& chiral, ScanRequest& scan) {
    std::vector<Matrix> probes;
    Matrix longest;
    double reach = 0;
    for (Matrix row = file.read(1); row.rows() > 0; row = file.read(1)) {
        if (const double own = chiral.with(scan.free, row.values()).scales().mesh.scale; own > reach) {
            reach = own;
            longest = row;
        }
        ++scan.count;
        const auto lot =
            static_cast<Index>(Random(0, scan.count).uniform() * static_cast<double>(scan.count));
        if (scan.count < probe_count) {
            probes.push_back(row);
        } else if (lot < std::ssize(probes)) {
            probes[lot] = row;
        }
    }
    probes.push_back(longest);
    scan.probes = {std::ssize(probes), std::ssize(scan.free)};
    for (Index n = 0; n < scan.probes.rows(); ++n) std::ranges::copy(probes[n].values(), &scan.probes(n, 0));
}

void read_samples(const Setting& section, const Problem& problem, ScanRequest& scan) {
    for (const char* key : {"count", "seed"}) {
        if (section[key]) section[key].fail("this goes with ranges; all the samples of a file are used");
    }
    scan.source = section["file"].file();
    SampleFile file(section["file"].file());
    scan.free = file.couplings();
    for (const Coupling coupling : scan.free) check_may_vary(coupling, section["file"], problem);

    survey(file, std::get<Chiral>(problem.potential), scan);
}

ScanRequest read_scan(const Setting& section, Problem& problem) {
    ScanRequest scan;
    if (!section["file"] == !section["ranges"]) section.fail("give either file or ranges");
    if (const Setting keep = section["keep"]) scan.keep = keep.integer(1, 1'000'000);
    (section["file"] ? read_samples : read_ranges)(section, problem, scan);
    for (const Coupling coupling : scan.free) {
        if (!is_seen(coupling, problem))
            problem.warnings.push_back(
                fmt::format("No row of the data depends on {}, so the scan says nothing about it.",
                            describe(coupling).name));
    }
    return scan;
}

inference::Prior read_prior(const Setting& setting, Coupling coupling) {
    if (!setting.is_table() || (!setting["normal"] && !setting["uniform"]))
        setting.fail("a prior is { normal = [mean, sd] } or { uniform = [lower, upper] }");
    setting.allow_only({"normal", "uniform"});
    inference::Prior prior;
    if (const Setting normal = setting["normal"]) {
        const std::vector<Setting> numbers = normal.items(2, "[mean, sd]");
        prior.mean = numbers[0].number();
        prior.sd = numbers[1].positive();
    }
    if (const Setting uniform = setting["uniform"]) {
        std::tie(prior.lower, prior.upper) = read_interval(uniform, coupling);
        if (prior.lower == prior.upper)
            uniform.fail("the ends are equal; to fix a coupling, leave it out of free");
    }
    return prior;
}

PosteriorRequest read_posterior(const Setting& section, const Problem& problem) {
    PosteriorRequest posterior{.free = !section["free"] && problem.fit ? problem.fit->free
                                                                       : read_free(section["free"], problem)};
    inference::Sampling& sampling = posterior.sampling;
    sampling.priors.resize(posterior.free.size());
    std::vector<Coupling> flat = posterior.free;
    std::vector<Coupling> named;
    for (const auto& [name, prior] : section["priors"].entries()) {
        add_free(named, name, prior, problem);
        if (std::erase(flat, named.back()) == 0) prior.fail("this coupling is not in posterior.free");
        sampling.priors[std::ranges::find(posterior.free, named.back()) - posterior.free.begin()] =
            read_prior(prior, named.back());
    }
    check_determined(flat, section["free"], problem, "give it a prior");
    if (const Setting chains = section["chains"]) sampling.chains = chains.integer(1, 1 << 20);
    if (const Setting draws = section["draws"]) sampling.draws = draws.integer(4, 100'000'000);
    sampling.warmup = std::max(sampling.warmup, 32'000 / sampling.chains);
    if (const Setting warmup = section["warmup"]) sampling.warmup = warmup.integer(0, 100'000'000);
    if (const Setting thin = section["thin"]) sampling.thin = thin.integer(1, 1'000'000);
    if (const Setting seed = section["seed"]) sampling.seed = seed.integer(0, max_seed);
    return posterior;
}

}  // namespace

std::vector<Coupling> read_free(const Setting& list, const Problem& problem) {
    std::vector<Coupling> free;
    for (const Setting& name : list.items(R"(["Ct_1S0", "C_1S0"])"))
        add_free(free, name.text(), name, problem);
    if (free.empty()) list.fail("the list is empty; name a coupling");
    return free;
}

void read_calibration(const Setting& root, Problem& problem) {
    for (const char* name : {"data", "fit", "scan", "posterior"}) {
        if (root[name] && !problem.has_spin())
            root[name].fail("only a chiral preset can be compared with data");
        if (root[name] && !root["data"])
            root[name].fail("it needs measurements; add [data] with file = \"data.csv\"");
    }
    if (!root["data"]) return;
    if (problem.by_lu)
        problem.warnings.emplace_back(
            "Only the phases and observables are solved by LU; the data are compared by the tridiagonal "
            "method.");
    const Setting text = root["data"]["text"];
    if (text && root["data"]["file"]) text.fail("give either file or text");
    problem.data = std::make_shared<Data>(
        read_data(text ? io::TextSource(text.label(), text.text()) : root["data"]["file"].file()));
    if (!text) problem.inputs.push_back(problem.data->file);
    for (const Group& group : problem.data->groups) {
        if (group.error >= 1 && group.error < 100)
            problem.warnings.push_back(
                fmt::format("The group \"{}\" has a norm_error of {:g} %; write 0.03 for 3 %.",
                            abridged(group.name), 100 * group.error));
    }
    if (const Setting fit = root["fit"]) {
        problem.fit = {.free = read_free(fit["free"], problem)};
        check_determined(problem.fit->free, fit["free"], problem, "leave it out");
        if (const Setting most = fit["max_iterations"])
            problem.fit->max_iterations = static_cast<int>(most.integer(1, 1'000'000));
    }
    if (const Setting posterior = root["posterior"]) problem.posterior = read_posterior(posterior, problem);
    if (const Setting scan = root["scan"]) problem.scan = read_scan(scan, problem);
    if (const Setting file = root["scan"]["file"]) problem.inputs.push_back(file.file());
}

}  // namespace undula::scattering
