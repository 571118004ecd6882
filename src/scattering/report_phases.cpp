#include <fmt/core.h>

#include <algorithm>

#include "scattering/curves.hpp"
#include "scattering/report.hpp"
#include "scattering/resolve.hpp"

namespace undula::scattering {
namespace {

/// The channels that are asked for by name, and then the others that the observables need.
std::vector<Channel> solved_channels(const Problem& problem) {
    std::vector<Channel> channels = problem.channels;
    for (const Channel& channel : channels_up_to(problem.angles ? problem.j_max : -1, problem.has_spin())) {
        if (std::ranges::count(channels, channel) == 0) channels.push_back(channel);
    }
    return channels;
}

/// The tables of a run, which grow by a batch of energies at a time.
class Sweep {
public:
    Sweep(const Problem& problem, const std::vector<Channel>& channels, const Method& method,
          const Device& device, io::Job& job)
        : problem_(&problem),
          channels_(&channels),
          method_(&method),
          job_(&job),
          curve_count_(std::ssize(phase_names(channels))) {
        const Curves::Domain domain{problem.lowest_energy, problem.highest_energy,
                                    std::ssize(problem.energies)};
        if (!problem.mesh.points && !problem.by_lu && Curves::pay(domain))
            curves_.emplace(device, domain, problem.mesh.tolerance / 20,
                            [&](auto energies) { return solve(energies); });
        batch_ = std::min(
            domain.count,
            curves_ ? std::max<Index>((device.gpu() ? 1 << 22 : 1 << 18) / curve_count_, 4096) : 4096);
        if (curves_) staged_.emplace(device, (curve_count_ + 1) * batch_);

        Table& table = job.table("phases");
        table.columns = {{"energy", "MeV", {}}, {"momentum", "1/fm", {}}};
        for (const std::string& name : phase_names(problem.channels))
            table.columns.push_back({name, "deg", {}});
        for (Column& column : table.columns) column.values.reserve(domain.count);
        if (!problem.angles) return;
        job.table("cross_sections").columns = {{"energy", "MeV", {}}, {"sigma_total", "mb", {}}};
        if (!problem.angles->empty())
            job.table("angular").columns = {
                {"energy", "MeV", {}}, {"angle", "deg", {}}, {"dsigma", "mb/sr", {}}, {"ay", "1", {}}};
        shares_.push_back(angular_shares(channels, 0));
        for (const double angle : *problem.angles) shares_.push_back(angular_shares(channels, angle));
    }

    bool is_interpolated() const { return curves_.has_value(); }

    /// Adds the next batch, and returns its size.
    Index advance(Index first) {
        const auto energies = std::span(problem_->energies)
                                  .subspan(first, std::min(batch_, std::ssize(problem_->energies) - first));
        const std::vector<double> phases = curves_ ? interpolate(energies) : solve(energies);
        const Index count = std::ssize(energies);
        if (!std::ranges::all_of(phases, [](double phase) { return std::isfinite(phase); }))
            throw RunError("a phase is not finite; the potential is too strong for this mesh");

        std::vector<Column>& columns = job_->table("phases").columns;
        columns[0].values.insert(columns[0].values.end(), energies.begin(), energies.end());
        for (Index n = 0; n < count; ++n) {
            columns[1].values.push_back(problem_->momenta.empty()
                                            ? problem_->kinematics.momentum(energies[n]) / hbar_c
                                            : problem_->momenta[first + n]);
        }
        for (Index curve = 0; curve + 2 < std::ssize(columns); ++curve)
            columns[curve + 2].values.insert(columns[curve + 2].values.end(), &phases[curve * count],
                                             &phases[curve * count] + count);
        for (Index n = 0; n < count && problem_->angles; ++n) observe(energies[n], &phases[n], count);
        return count;
    }

    /// The largest phase of the last wave in the observables.
    double last_phase() const { return last_phase_; }

private:
    std::vector<double> solve(std::span<const double> energies) const {
        return method_->phases(problem_->kinematics.momenta(energies), problem_->convention);
    }

    std::vector<double> interpolate(std::span<const double> energies) {
        const Index count = std::ssize(energies);
        staged_->write(0, energies);
        curves_->evaluate(staged_->data(), count, staged_->data() + batch_);
        std::vector<double> phases = staged_->read(batch_, curve_count_ * count);
        if (!curves_->has_gaps()) return phases;

        std::vector<Index> places;
        std::vector<double> missing;
        for (Index n = 0; n < count; ++n) {
            if (!std::isnan(phases[n])) continue;
            places.push_back(n);
            missing.push_back(energies[n]);
        }
        const std::vector<double> solved = solve(missing);
        for (std::size_t n = 0; n < solved.size(); ++n)
            phases[n / places.size() * count + places[n % places.size()]] = solved[n];
        return phases;
    }

    /// `phases` has the energy's own at every `stride`.
    void observe(double energy, const double* phases, Index stride) {
        std::vector<Complex<double>> elements(curve_count_);
        Index curve = 0;
        for (const Channel& channel : *channels_) {
            const auto phase = [&](int member) {
                return member < channel.phases() ? phases[(curve + member) * stride] : 0;
            };
            const Jost<double> f =
                from_phases({phase(0), phase(1), phase(2)}, channel.is_coupled(), problem_->convention);
            if (channel.j <= problem_->j_max) transition_elements(f, channel.is_coupled(), &elements[curve]);
            if (channel.j == problem_->j_max)
                last_phase_ = std::max(last_phase_, std::abs(std::remainder(phase(0), 180)));
            curve += channel.phases();
        }
        const double k = problem_->kinematics.momentum(energy);
        const auto append = [&](const char* table, std::initializer_list<double> row) {
            for (auto column = job_->table(table).columns.begin(); const double value : row)
                (column++)->values.push_back(value);
        };
        for (std::size_t angle = 0; angle < shares_.size(); ++angle) {
            SpinMatrix<double> matrix;
            for (Index n = 0; n < curve_count_; ++n) matrix.add(shares_[angle][n], elements[n]);
            if (angle == 0) append("cross_sections", {energy, matrix.total(k)});
            if (angle > 0)
                append("angular", {energy, (*problem_->angles)[angle - 1], matrix.differential(k),
                                   matrix.analysing_power()});
        }
    }

    const Problem* problem_;
    const std::vector<Channel>* channels_;
    const Method* method_;
    io::Job* job_;
    Index curve_count_;
    Index batch_ = 0;
    std::optional<Curves> curves_;
    std::optional<Buffer<double>> staged_;
    std::vector<std::vector<Shares>> shares_;  ///< Forward, and then at each angle.
    double last_phase_ = 0;
};

void summarise_tables(const Problem& problem, io::Job& job) {
    const std::vector<Column>& columns = job.table("phases").columns;
    if (problem.energies.size() > longest_summary_list) return;
    job.summary().set("energies", columns[0].values);
    job.summary().set("momenta", columns[1].values);
    for (const Column& column : std::span(columns).subspan(2))
        job.summary().set("phases." + column.name, column.values);
    if (!problem.angles) return;
    job.summary().set("sigma_total", job.table("cross_sections").columns[1].values);
    const Index angles = std::ssize(*problem.angles);
    if (angles == 0 || problem.energies.size() * angles > longest_summary_list * longest_summary_list / 5)
        return;
    job.summary().set("angles", *problem.angles);
    for (const Column& column : std::span(job.table("angular").columns).subspan(2)) {
        Value::List rows;
        for (auto first = column.values.begin(); first != column.values.end(); first += angles)
            rows.emplace_back(std::vector(first, first + angles));
        job.summary().set(column.name, std::move(rows));
    }
}

void report_convergence(const Problem& problem, const Device& device, io::Job& job) {
    const std::vector<double> momenta = problem.kinematics.momenta(problem.energies);
    const std::vector<double> converged =
        method_with(0, problem, device)->phases(momenta, problem.convention);
    std::vector<double> errors;
    for (const int points : problem.study) {
        const std::vector<double> phases =
            method_with(points, problem, device)->phases(momenta, problem.convention);
        errors.push_back(0);
        for (std::size_t n = 0; n < momenta.size(); ++n) {
            io::Row row{{"points", "1", static_cast<double>(points)},
                        {"energy", "MeV", problem.energies[n]},
                        {"error", "deg", 0}};
            std::size_t place = n;
            for (const std::string& name : phase_names(problem.channels)) {
                row.push_back({name, "deg", phases[place]});
                row[2].value = std::max(row[2].value, std::abs(phases[place] - converged[place]));
                place += momenta.size();
            }
            job.add_row("convergence", row);
            errors.back() = std::max(errors.back(), row[2].value);
        }
    }
    job.summary().set(
        "convergence",
        Value::Table{{"points", Value::List(problem.study.begin(), problem.study.end())}, {"error", errors}});
}

}  // namespace

bool report_phases(const Problem& problem, const Device& device, io::Job& job) {
    const Stopwatch stopwatch;
    const std::vector<Channel> channels = solved_channels(problem);
    const Resolved resolved = resolve(problem, channels, device);
    job.summary().set("mesh", describe_mesh(resolved.rule, resolved.error));
    const Index count = std::ssize(problem.energies);
    Index done = 0;
    if (count > 0) {
        Sweep sweep(problem, channels, *resolved.method, device, job);
        job.summary().set("mesh.interpolated", sweep.is_interpolated());
        do {
            done += sweep.advance(done);
        } while (done < count &&
                 job.report({.done = done, .total = count, .seconds = stopwatch.seconds(), .unit = "point"}));
        job.summary().set("phases_per_s",
                          static_cast<double>(done * phase_names(channels).size()) / stopwatch.seconds());
        summarise_tables(problem, job);
        if (std::holds_alternative<Problem::Local>(problem.potential) && sweep.last_phase() > 0.01) {
            job.warn(fmt::format(
                "The observables end at L = {}, whose phase is still {:.2g} degrees; raise channels.j_max.",
                problem.j_max, sweep.last_phase()));
        }
    }
    if (!problem.study.empty() && done == count) report_convergence(problem, device, job);
    report_threshold(problem, *resolved.method, job);
    judge_mesh("phases", resolved.error, problem.mesh, job);
    return done == count;
}

}  // namespace undula::scattering
