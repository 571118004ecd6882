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

Index phase_count(const std::vector<Channel>& channels) {
    Index count = 0;
    for (const Channel& channel : channels) count += channel.phases();
    return count;
}

/// k cot(delta) has a pole where a vanishes, and its inverse where a is infinite, so the flatter is
/// extrapolated.
Threshold<double> extrapolate(const double* phases, double k) {
    std::array<double, threshold_points> cotangent{};
    std::array<double, threshold_points> tangent{};
    for (int n = 0; n < threshold_points; ++n) {
        tangent[n] = std::tan(pi / 180 * std::remainder(phases[n], 180)) / ((n + 1) * k);
        cotangent[n] = 1 / tangent[n];
    }
    const auto bend = [](const auto& y) {  // the third divided difference in k^2, relative to the first
        return std::abs((-7 * y[0] + 14 * y[1] - 9 * y[2] + 2 * y[3]) / (y[3] - y[0]));
    };
    constexpr std::array<double, threshold_points> ones{1, 1, 1, 1};
    return bend(cotangent) < bend(tangent) ? effective_range(cotangent.data(), ones.data(), k)
                                           : effective_range(ones.data(), tangent.data(), k);
}

void report_threshold(const Problem& problem, const Method& method, io::Job& job) {
    const double k = method.threshold_momentum();
    const std::vector<double> momenta{k, 2 * k, 3 * k, 4 * k, 2 * k, 4 * k, 6 * k, 8 * k};
    const bool is_checked =
        !problem.has_spin() && !problem.mesh.points && 8 * k < problem.mesh.scale.value_or(HUGE_VAL);
    const std::size_t count = is_checked ? 8 : 4;
    const std::vector<double> phases = method.phases(std::span(momenta).first(count), Convention::stapp);
    const std::vector<std::optional<Bound>> states = method.bound_states();
    job.summary().set("threshold", Value::Table{});
    job.summary().set("bound", Value::Table{});
    for (std::size_t n = 0, curve = 0; n < problem.channels.size(); curve += problem.channels[n++].phases()) {
        const std::string name = phase_names(problem.channels[n]).front();
        const bool is_s_wave = problem.channels[n].l == 0;
        if (states[n] || is_s_wave) {
            job.summary().set(
                "bound." + name,
                Value::Table{
                    {"binding", states[n] ? Value(states[n]->binding) : Value()},
                    {"d_state", states[n] && states[n]->d_state ? Value(*states[n]->d_state) : Value()}});
        }
        if (!is_s_wave) continue;
        const auto [a, r] = extrapolate(&phases[curve * count], k / hbar_c);
        const auto [other_a, other_r] =
            is_checked ? extrapolate(&phases[curve * count + 4], 2 * k / hbar_c) : Threshold<double>{a, r};
        const double range = 0.01 * hbar_c / k;
        const bool has_a = std::abs(a - other_a) <= 1e-4 * (range + a * a / range);
        const bool has_r = has_a && std::abs(r - other_r) <= 1e-3 * (std::abs(r) + range);
        job.summary().set("threshold." + name,
                          Value::Table{{"a", has_a ? Value(a) : Value()}, {"r", has_r ? Value(r) : Value()}});
        if (!has_r && a != 0) {
            job.warn(
                fmt::format("The {} does not settle as k goes to 0, as under a tail that is a power of r, "
                            "and is left out.",
                            has_a ? "effective range" : "scattering length"));
        }
    }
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
          curve_count_(phase_count(channels)) {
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
        for (const Channel& channel : problem.channels) {
            for (const std::string& name : phase_names(channel)) table.columns.push_back({name, "deg", {}});
        }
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
        std::vector<double> momenta(energies.size());
        std::ranges::transform(energies, momenta.begin(),
                               [&](double energy) { return problem_->kinematics.momentum(energy); });
        return method_->phases(momenta, problem_->convention);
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
                          static_cast<double>(done * phase_count(channels)) / stopwatch.seconds());
        summarise_tables(problem, job);
        if (std::holds_alternative<Problem::Local>(problem.potential) && sweep.last_phase() > 0.01) {
            job.warn(fmt::format(
                "The observables end at L = {}, whose phase is still {:.2g} degrees; raise channels.j_max.",
                problem.j_max, sweep.last_phase()));
        }
    }
    report_threshold(problem, *resolved.method, job);
    judge_mesh("phases", resolved.error, problem.mesh, job);
    return done == count;
}

}  // namespace undula::scattering
