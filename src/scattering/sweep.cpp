#include "scattering/sweep.hpp"

#include <algorithm>

namespace undula::scattering {
namespace {

/// Calls `body(first, end)` for a share of [0, count) on each thread.
void in_shares(int threads, Index count, Index cost, const auto& body) {
    const int shares = threads_for_items(count, cost, threads);
    parallel_for(shares, shares,
                 [&](Index share, int) { body(count * share / shares, count * (share + 1) / shares); });
}

}  // namespace

std::vector<Channel> solved_channels(const Problem& problem) {
    std::vector<Channel> channels = problem.channels;
    for (const Channel& channel : channels_up_to(problem.angles ? problem.j_max : -1, problem.has_spin())) {
        if (std::ranges::count(channels, channel) == 0) channels.push_back(channel);
    }
    return channels;
}

Sweep::Sweep(const Problem& problem, const Method& method, const Device& device, bool may_interpolate)
    : problem_(&problem),
      method_(&method),
      threads_(device.threads()),
      channels_(solved_channels(problem)),
      staged_(device, 0),
      rows_(count_phases(channels_)) {
    const Index count = std::ssize(problem.energies);
    const Curves::Domain domain{problem.lowest_energy, problem.highest_energy, count};
    if (may_interpolate && Curves::pay(domain))
        curves_.emplace(device, domain, problem.mesh.tolerance / 20,
                        [&](auto energies) { return solve(energies); });
    batch_ = std::min<Index>(
        count, curves_ ? (Index{1} << 22) / phases_per_energy() : (problem.has_spin() ? 4096 : 512));
    if (curves_ && device.gpu()) staged_ = {device, 2 * batch_};

    phases_.columns = {{"energy", "MeV", {}}, {"momentum", "1/fm", zeros(count, threads_)}};
    for (const std::string& name : phase_names(problem.channels))
        phases_.columns.push_back({name, "deg", zeros(count, threads_)});
    unlisted_.resize((rows_.size() + 2 - phases_.columns.size()) * batch_);
    if (!problem.angles) return;
    shares_.push_back(angular_shares(channels_, 0));
    for (const double angle : *problem.angles) shares_.push_back(angular_shares(channels_, angle));
    total_.resize(count);
    differential_.resize(count * problem.angles->size());
    analysing_.resize(differential_.size());
}

void Sweep::advance() {
    const Index count = std::min(batch_, std::ssize(problem_->energies) - done_);
    const auto energies = std::span(problem_->energies).subspan(done_, count);
    const Index listed = std::ssize(phases_.columns) - 2;
    for (Index n = 0; n < phases_per_energy(); ++n)
        rows_[n] = n < listed ? &phases_.columns[n + 2].values[done_] : &unlisted_[(n - listed) * batch_];
    if (curves_) interpolate(energies);
    if (!curves_ || curves_->has_gaps()) fill_gaps(energies);

    const Index cost = 16 + 12 * phases_per_energy() * std::ssize(shares_);
    in_shares(threads_, count, cost, [&](Index first, Index end) {
        for (Index n = first; n < end; ++n) {
            phases_.columns[1].values[done_ + n] = problem_->momenta.empty()
                                                       ? problem_->kinematics.momentum(energies[n]) / hbar_c
                                                       : problem_->momenta[done_ + n];
        }
        for (Index n = first; n < end && problem_->angles; ++n) observe(n);
    });
    auto row = rows_.begin();
    for (const Channel& channel : channels_) {
        for (Index n = 0; n < count && problem_->angles && channel.j == problem_->j_max; ++n)
            last_phase_ = std::max(last_phase_, std::abs(std::remainder((*row)[n], 180)));
        row += channel.phases();
    }
    done_ += count;
}

std::vector<double> Sweep::solve(std::span<const double> energies) const {
    std::vector<double> phases =
        method_->phases(problem_->kinematics.momenta(energies), problem_->convention);
    if (!std::ranges::all_of(phases, [](double phase) { return std::isfinite(phase); }))
        throw RunError("a phase is not finite; the potential is too strong for this mesh");
    return phases;
}

void Sweep::interpolate(std::span<const double> energies) {
    const Index count = std::ssize(energies);
    const Device& device = staged_.device();
    if (device.gpu()) staged_.write(0, energies);
    for (int curve = 0; curve < phases_per_energy(); ++curve) {
        if (device.gpu()) {
            curves_->evaluate(curve, staged_.data(), count, staged_.data() + batch_);
            device.copy(rows_[curve], staged_.data() + batch_, count * sizeof(double));
        } else {
            curves_->evaluate(curve, energies.data(), count, rows_[curve]);
        }
    }
}

void Sweep::fill_gaps(std::span<const double> energies) {
    std::vector<Index> places;
    std::vector<double> missing;
    for (Index n = 0; n < std::ssize(energies); ++n) {
        if (curves_ && !std::isnan(rows_[0][n])) continue;
        places.push_back(n);
        missing.push_back(energies[n]);
    }
    const std::vector<double> solved = solve(missing);
    for (std::size_t n = 0; n < solved.size(); ++n)
        rows_[n / places.size()][places[n % places.size()]] = solved[n];
}

void Sweep::observe(Index place) {
    std::vector<Complex<double>> elements(rows_.size());
    Index curve = 0;
    for (const Channel& channel : channels_) {
        const auto phase = [&](int member) {
            return member < channel.phases() ? rows_[curve + member][place] : 0;
        };
        const Jost<double> f =
            from_phases({phase(0), phase(1), phase(2)}, channel.is_coupled(), problem_->convention);
        if (channel.j <= problem_->j_max) transition_elements(f, channel.is_coupled(), &elements[curve]);
        curve += channel.phases();
    }
    const auto matrix_at = [&](const std::vector<Shares>& shares) {
        SpinMatrix<double> matrix;
        for (std::size_t n = 0; n < elements.size(); ++n) matrix.add(shares[n], elements[n]);
        return matrix;
    };
    const Index row = done_ + place;
    const Index angles = std::ssize(shares_) - 1;
    const double k = problem_->kinematics.momentum(problem_->energies[row]);
    total_[row] = matrix_at(shares_[0]).total(k);
    for (Index angle = 0; angle < angles; ++angle) {
        const SpinMatrix<double> matrix = matrix_at(shares_[angle + 1]);
        differential_[row * angles + angle] = matrix.differential(k);
        analysing_[row * angles + angle] = matrix.analysing_power();
    }
}

std::map<std::string, Table> Sweep::tables(std::vector<double> energies) && {
    std::map<std::string, Table> tables;
    const auto add = [&](const char* name, std::vector<Column> columns, Index rows) {
        for (Column& column : columns) column.values.resize(rows);
        if (rows > 0) tables[name].columns = std::move(columns);
    };
    if (const auto& angles = problem_->angles) {
        add("cross_sections", {{"energy", "MeV", energies}, {"sigma_total", "mb", total_}}, done_);
        std::vector<Column> columns{{"energy", "MeV", {}}, {"angle", "deg", {}}};
        columns.push_back({"dsigma", "mb/sr", std::move(differential_)});
        columns.push_back({"ay", "1", std::move(analysing_)});
        for (Index n = 0; n < done_ * std::ssize(*angles); ++n) {
            columns[0].values.push_back(energies[n / angles->size()]);
            columns[1].values.push_back((*angles)[n % angles->size()]);
        }
        add("angular", std::move(columns), done_ * std::ssize(*angles));
    }
    phases_.columns[0].values = std::move(energies);
    add("phases", std::move(phases_.columns), done_);
    return tables;
}

}  // namespace undula::scattering
