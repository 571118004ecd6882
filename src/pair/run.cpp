#include "pair/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "pair/report.hpp"
#include "pair/uniform.hpp"

namespace undula::pair {
namespace {

/// Those of the case, the like pairs that the mixing rule needs, and for LAMMPS, which does not mix, all.
std::vector<Couple> needed_couples(const Problem& problem) {
    std::set<Couple> couples;
    for (const auto [a, b] : problem.pairs) couples.insert({std::min(a, b), std::max(a, b)});
    for (int a = 0; a < std::ssize(problem.atoms); ++a) {
        for (int b = a; b < (problem.lammps ? std::ssize(problem.atoms) : a + 1); ++b) couples.insert({a, b});
    }
    return {couples.begin(), couples.end()};
}

io::Plan plan_of(const Problem& problem, std::size_t couples, int threads) {
    const auto curves = static_cast<double>(couples);
    const double rows = static_cast<double>(problem.pairs.size() * problem.distances.size());
    const double table_bytes = problem.lammps ? 70 * curves * static_cast<double>(problem.lammps->points) : 0;
    const auto results = static_cast<double>(std::max(couples, problem.pairs.size()));  // a pair may repeat
    const double host_bytes = 3e8 + 1e5 * results + (problem.uniform ? 120 : 88) * rows + 2 * table_bytes;
    const double seconds = 0.035 * curves + (problem.uniform ? rows : 0);  // on one core
    io::Plan plan{
        .method = problem.uniform ? "double integrals on uniform grids" : "line integrals on Gauss panels",
        .demand = {.footprint =
                       [=](const Device& device) { return Footprint{host_bytes, device.gpu() ? 2e8 : 0}; },
                   .gpu_pays = seconds > 0.4 * threads},
        .output_bytes = 330 * rows + table_bytes + 7e4 * static_cast<double>(problem.atoms.size()),
        .tables = {"curves", "wells", "densities"},
        .files = problem.inputs};
    if (!problem.temperatures.empty()) plan.tables.emplace_back("virial");
    if (problem.lammps) plan.exports.emplace_back(LammpsTable::file_name);
    return plan;
}

/// The most by which the model magnifies the error of a part.
double magnification(const Model& model) {
    return std::max({1.0, model.scale.kinetic, model.scale.exchange, model.scale.correlation});
}

/// Each step returns whether to go on.
class Run {
public:
    Run(const Problem& problem, const Device& device, io::Job& job)
        : problem_(&problem), device_(device), job_(&job) {}

    bool solve_atoms() {
        const std::vector<Atom>& atoms = problem_->atoms;
        const Index count = std::ssize(atoms);
        std::vector<std::optional<HartreeFock>> solved(count);
        const Stopwatch stopwatch;
        const Index batch = 4 * device_.threads();
        for (Index first = 0; first < count; first += batch) {
            const Index end = std::min(first + batch, count);
            parallel_for_when_free(device_.threads(), end - first, [&](Index item, int) {
                const Index n = end - 1 - item;  // from the last, which in the periodic table is the dearest
                if (!atoms[n].supplied) solved[n] = solve_hartree_fock(atoms[n].species, atoms[n].term);
            });
            if (end < count &&
                !job_->report({.done = end, .total = count, .seconds = stopwatch.seconds(), .unit = "atom"}))
                return false;
        }
        for (Index n = 0; n < count; ++n)
            solution_.densities.push_back(solved[n] ? solved[n]->density : *atoms[n].supplied);
        report_atoms(*problem_, solved, solution_.densities, *job_);
        for (Index n = 0; n < count; ++n) {
            thinned_.push_back(static_cast<int>(atoms[n].thinned ? std::ssize(solution_.densities) : n));
            if (atoms[n].thinned) solution_.densities.push_back(*atoms[n].thinned);
        }
        profiles_.emplace(device_, solution_.densities);
        return true;
    }

    /// The ranks take the pairs in turn, since neighbours cost alike. The first gets all the curves.
    bool solve_curves(std::span<const Couple> couples) {
        const Team& team = device_.team();
        const Index total = std::ssize(couples);
        const Index batch = team.size() * team.min<Index>(device_.gpu() ? 2048 : 16 * device_.threads());
        const Stopwatch stopwatch;
        for (Index first = 0; first < total; first += batch) {
            const Index end = std::min(first + batch, total);
            std::vector<Couple> own;
            for (Index n = first + team.rank(); n < end; n += team.size()) own.push_back(couples[n]);
            std::vector<Solved> found = solve(own);
            doubt_tables(own, found);
            gather(own, found);
            const Progress progress{
                .done = end, .total = total, .seconds = stopwatch.seconds(), .unit = "pair"};
            if (end < total && !job_->agree(job_->report(progress))) return false;
        }
        table_error_ = team.max(table_error_);
        table_depth_error_ = team.max(table_depth_error_);
        if (table_error_ > problem_->tolerance)
            job_->warn(
                fmt::format("The rows of a density table fix U at these distances only to about {:.0e} Ha{}; "
                            "more rows or more digits would do better.",
                            table_error_,
                            table_depth_error_ > 1e-3
                                ? fmt::format(", and the depth to {:.2g} %", 100 * table_depth_error_)
                                : ""));
        return true;
    }

    /// If it ends early, it reports what it has, with NaN at the other distances.
    bool solve_uniformly() {
        const Team& team = device_.team();
        const Index distances = std::ssize(problem_->distances);
        const Index total = std::ssize(problem_->pairs) * distances;
        const Stopwatch stopwatch;
        Index place = team.rank();
        IntegrateOptions options = *problem_->uniform;
        options.atol = problem_->tolerance / magnification(problem_->model);
        options.on_progress = [&](const Progress&) {
            return job_->report(
                {.done = place, .total = total, .seconds = stopwatch.seconds(), .unit = "distance"});
        };

        std::vector<std::pair<Index, UniformParts>> own;
        std::string failure;
        try {
            for (; place < total; place += team.size())
                own.emplace_back(place, integrate_uniformly(solution_.densities, *profiles_,
                                                            problem_->pairs[place / distances],
                                                            problem_->distances[place % distances],
                                                            problem_->model.correlation, options));
        } catch (const quadrature::Halt& halt) {
            if (halt.outcome() != quadrature::Outcome::stopped)
                failure = fmt::format(
                    "{} at {:g} bohr: {}. Raise quadrature.tolerance or quadrature.max_evaluations, or use "
                    "the rule gauss",
                    problem_->name_of(problem_->pairs[place / distances]),
                    problem_->distances[place % distances], halt.what());
        }

        solution_.uniform_parts.assign(total, {NAN, NAN, NAN, NAN});
        solution_.uniform_errors.assign(problem_->pairs.size(), NAN);
        Index evaluations = 0;
        for (const auto& [n, found] : team.gather(std::move(own))) {
            solution_.uniform_parts[n] =
                problem_->model.apply({found.parts, {}}, problem_->distances[n % distances]).value;
            double& error = solution_.uniform_errors[n / distances];
            error = std::fmax(error, found.error * magnification(problem_->model));
            evaluations += found.evaluations;
        }
        if (job_->agree(place >= total)) {
            job_->summary().set("evaluations", evaluations);
            return true;
        }
        if (team.is_first()) report_pairs(*problem_, solution_, device_.threads(), *job_);
        if (!failure.empty()) throw RunError(failure);
        return false;
    }

    const Solution& solution() const { return solution_; }

private:
    void gather(std::span<const Couple> couples, std::span<const Solved> solved) {
        struct Label {
            Couple couple;
            double error;
            std::optional<Well> well;
        };
        std::vector<Label> labels;
        std::vector<double> numbers;
        for (const auto& [potential, error, well] : solved) {
            labels.push_back({couples[labels.size()], error, well});
            potential.curve().pack(numbers);
        }
        numbers = device_.team().gather(std::move(numbers));
        std::span<const double> rest = numbers;
        for (const auto& [couple, error, well] : device_.team().gather(std::move(labels)))
            solution_.curves.emplace(couple, Solved{{Curve::unpack(rest), problem_->model}, error, well});
    }

    /// Throws RunError at a curve that misses the tolerance, unless a table's rows are the cause.
    std::vector<Solved> solve(std::span<const Couple> couples) const {
        const Model& model = problem_->model;
        const double aim = problem_->uniform ? 1e-10 : std::min(problem_->tolerance, 1e-10);
        std::vector<Solved> solved;
        for (Tabulated& found :
             tabulate(*profiles_, couples, model.correlation, aim / magnification(model))) {
            const Couple& couple = couples[solved.size()];
            const double error = found.error * magnification(model);
            const bool is_rough =
                solution_.densities[couple.a].is_rough() || solution_.densities[couple.b].is_rough();
            if (!is_rough && !(error <= std::max(aim, problem_->tolerance)))
                throw RunError(
                    fmt::format("the curve of {} is good only to about {:.0e} Ha; raise quadrature.tolerance",
                                problem_->name_of(couple), error));
            if (!std::isfinite(error)) throw RunError("a density table gives a curve that is not finite");
            solved.push_back({{std::move(found.curve), model}, error, {}});
        }
        parallel_for(device_.threads(), std::ssize(solved),
                     [&](Index n, int) { solved[n].well = solved[n].potential.well(); });
        return solved;
    }

    /// Solves the pairs that have a density table again from fewer rows, and takes the change as their error.
    void doubt_tables(std::span<const Couple> couples, std::span<Solved> solved) {
        std::vector<Couple> twins;
        std::vector<Solved*> originals;
        for (std::size_t n = 0; n < couples.size(); ++n) {
            const Couple twin{thinned_[couples[n].a], thinned_[couples[n].b]};
            if (twin == couples[n]) continue;
            twins.push_back(twin);
            originals.push_back(&solved[n]);
        }
        if (twins.empty()) return;
        for (std::size_t n = 0; const Solved& twin : solve(twins)) {
            auto& [potential, error, well] = *originals[n++];
            for (const double distance : problem_->distances)
                error = std::max(error, std::abs(twin.potential(distance).value - potential(distance).value));
            table_error_ = std::max(table_error_, error);
            if (well)
                table_depth_error_ =
                    std::max(table_depth_error_, std::abs(twin.potential(well->r0).value / well->depth + 1));
        }
    }

    const Problem* problem_;
    Device device_;
    io::Job* job_;
    Solution solution_;
    std::optional<Profiles> profiles_;
    std::vector<int> thinned_;  ///< For each atom, the place of its thinned density, or else its own.
    double table_error_ = 0;
    double table_depth_error_ = 0;  ///< Relative.
};

}  // namespace

void run_case(const Case& description, io::Job& job) {
    const Problem problem = read_case(description);
    const std::vector<Couple> couples = needed_couples(problem);
    const Device device = job.admit(plan_of(problem, couples.size(), threads_of(job.resources())));
    job.insist_on_f64("Pair potentials have no f32, which could not resolve a well");
    for (const std::string& warning : problem.warnings) job.warn(warning);
    report_limits(problem, job);
    if (job.is_dry_run()) return;

    job.begin({});
    Run run(problem, device, job);
    if (!job.agree(run.solve_atoms()) || !run.solve_curves(couples) ||
        (problem.uniform && !run.solve_uniformly()) || !job.team().is_first())
        return;
    report_pairs(problem, run.solution(), device.threads(), job);
    if (problem.lammps) report_lammps(problem, run.solution(), device.threads(), job);
}

}  // namespace undula::pair
