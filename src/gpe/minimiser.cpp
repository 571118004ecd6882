#include "gpe/minimiser.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "gpe/derivative_passes.hpp"
#include "gpe/descent.hpp"

namespace undula::gpe {
namespace {

constexpr double widest_angle = 0.2;

}  // namespace

Minimiser::Minimiser(Hamiltonian<double>& hamiltonian, State<double>& psi, double t, Index& iterations)
    : hamiltonian_(&hamiltonian),
      psi_(&psi),
      time_(t),
      iterations_(&iterations),
      masses_(kept_masses(hamiltonian.model(), psi.masses())),
      mass_(std::accumulate(masses_.begin(), masses_.end(), 0.0)),
      linear_(hamiltonian.new_state()),
      direction_(hamiltonian.new_state()),
      work_(hamiltonian.new_state()),
      z_(hamiltonian.new_state()),
      weights_(psi.device(), psi.values().size()),
      long_range_(psi.device(), hamiltonian.model().has_long_range() ? psi.home().size() : 0),
      groups_(masses_.size()),
      shifts_(psi.count()) {
    prepare(hamiltonian);
    for (const Symmetry& symmetry : symmetries_of(psi.grid(), hamiltonian.model(), t))
        valleys_.push_back({symmetry});
}

void Minimiser::prepare(Hamiltonian<double>& hamiltonian) {
    for (int axis = 0; axis < hamiltonian.grid().rank; ++axis) {
        hamiltonian.slabs().along(axis).prepare<LinearPass<double>>(axis);
        hamiltonian.slabs().along(axis).prepare<SpectralPass<double>>(axis);
    }
}

Operator Minimiser::operator_on(int component, const State<double>& field, const State<double>& linear) {
    return {.potential = hamiltonian_->mean_field(psi_->components(), component, time_, long_range_.data()),
            .coupling = hamiltonian_->coupling(component, time_),
            .psi = field[component],
            .linear = linear[component]};
}

Descent Minimiser::descend(double tolerance, Index max_iterations, const Monitor& monitor) {
    if (!std::exchange(is_loaded_, false)) {
        course_ = {};
        largest_angle_ = widest_angle;
        begin_afresh();
    }
    std::optional<Verdict> verdict;
    for (Index& iteration = course_.iteration;; ++iteration) {
        if (!std::isfinite(residual_)) return {Verdict::overflowed, iteration, residual_};
        if (!monitor(residual_, true)) verdict = Verdict::stopped;
        if (iteration >= max_iterations) verdict = Verdict::exhausted;
        if (has_stalled()) verdict = Verdict::stalled;
        if (course_.edge_pull > tolerance / 2 && residual_ < 10 * course_.edge_pull)
            verdict = Verdict::adrift;
        if (iteration > 0 && (verdict || residual_ <= tolerance)) begin_afresh();
        if (residual_ <= tolerance) verdict = Verdict::converged;
        if (verdict) return {*verdict, iteration, residual_};

        step();
        if (iteration % 100 == 99 && residual_ < 1e-4 * scale_)
            course_.edge_pull = std::max(course_.edge_pull, slide_all(tolerance, monitor));
        take_residual();
    }
}

bool Minimiser::has_stalled() {
    if (residual_ < 0.9 * course_.residual || energy_ < course_.energy - round_off()) {
        course_.residual = std::min(course_.residual, residual_);
        course_.energy = std::min(course_.energy, energy_);
        course_.last_gain = course_.iteration;
    }
    return course_.iteration - course_.last_gain > 400 + course_.last_gain / 2;
}

void Minimiser::keep(const io::Archive& archive) {
    archive("psi", *psi_);
    archive("linear", linear_);
    archive("residuals", work_);
    archive("z", z_);
    archive("has_direction", has_direction_);
    if (has_direction_) archive("direction", direction_);
    keep_fields(archive["weights"], psi_->grid(), weights_);
    keep_fields(archive["long_range"], psi_->grid(), long_range_);
    archive("masses", masses_);
    archive("shifts", shifts_);
    archive.require("masses", masses_.size() == groups_.size() && std::ssize(shifts_) == psi_->count());
    archive.count("iteration", course_.iteration);
    archive.count("last_gain", course_.last_gain);
    for (const auto& [name, number] :
         std::to_array<std::pair<const char*, double*>>({{"edge_pull", &course_.edge_pull},
                                                         {"lowest_residual", &course_.residual},
                                                         {"lowest_energy", &course_.energy},
                                                         {"mass", &mass_},
                                                         {"energy", &energy_},
                                                         {"residual", &residual_},
                                                         {"scale", &scale_},
                                                         {"largest_angle", &largest_angle_},
                                                         {"angle", &angle_},
                                                         {"staleness", &staleness_},
                                                         {"residual_on_z", &residual_on_z_},
                                                         {"residual_on_old_z", &residual_on_old_z_},
                                                         {"residual_on_direction", &residual_on_direction_}}))
        archive(name, *number);
    for (int n = 0; Group& each : groups_) {
        const io::Archive part = archive["groups"][std::to_string(n++)];
        part("mass", each.mass);
        part("mu", each.mu);
        part("along_psi", each.along_psi);
    }
    for (int n = 0; Valley& valley : valleys_) {
        const io::Archive part = archive["valleys"][std::to_string(n++)];
        part("stiffness", valley.stiffness);
        part("is_open", valley.is_open);
    }
    is_loaded_ = !archive.is_saving();
}

void Minimiser::step() {
    ++*iterations_;
    const double highest = energy_ + uncertainty();
    advance(choose_direction());
    if (staleness_ * scale_ > residual_ / 20) refresh_long_range();
    take_expectations();
    const bool has_overshot = energy_ - uncertainty() > highest;
    largest_angle_ = has_overshot ? angle_ / 2 : std::min(2 * largest_angle_, widest_angle);
    has_direction_ = !has_overshot;
}

double Minimiser::begin_afresh() {
    const Model& model = hamiltonian_->model();
    for (int j = 0; j < psi_->count(); ++j)
        hamiltonian_->apply_linear((*psi_)[j], linear_[j], model.components[j].kinetic,
                                   model.rotation.at(time_));
    refresh_long_range();
    has_direction_ = false;
    take_expectations();
    return take_residual();
}

void Minimiser::refresh_long_range() {
    staleness_ = 0;
    if (long_range_.data())
        hamiltonian_->convolve(hamiltonian_->convolutions(), hamiltonian_->density(psi_->components()), time_,
                               long_range_.data());
}

void Minimiser::take_expectations() {
    const Grid& grid = psi_->grid();
    std::ranges::fill(groups_, Group{});
    energy_ = scale_ = 0;
    for (int j = 0; j < psi_->count(); ++j) {
        const auto sums = integrate(Expectation{operator_on(j, *psi_, linear_)});
        group(j).mass += sums[Expectation::mass];
        group(j).mu += sums[Expectation::hamiltonian];
        energy_ += sums[Expectation::energy];

        const double lowest_mode = lowest_kinetic_energy(grid, hamiltonian_->model().components[j]);
        const double size = lowest_mode * sums[Expectation::mass] + std::abs(sums[Expectation::motion]) +
                            sums[Expectation::size];
        shifts_[j] = size > 0 ? 2 * size / sums[Expectation::mass] : 1;
        scale_ += size / mass_;
    }
    for (Group& each : groups_) each.mu = each.mass > 0 ? each.mu / each.mass : 0;
}

double Minimiser::take_residual() {
    double square = 0;
    residual_on_old_z_ = residual_on_direction_ = 0;
    for (int j = 0; j < psi_->count(); ++j) {
        const auto sums = integrate(Residual{.h = operator_on(j, *psi_, linear_),
                                             .mu = group(j).mu,
                                             .shift = shifts_[j],
                                             .direction = has_direction_ ? direction_[j] : nullptr,
                                             .residual = work_[j],
                                             .z = z_[j],
                                             .weight = weights_.data() + j * psi_->home().size()});
        square += sums[Residual::square];
        residual_on_old_z_ += sums[Residual::on_old_z];
        residual_on_direction_ += sums[Residual::on_old_direction];
        group(j).along_psi += sums[Residual::psi_on_old_direction];
    }
    return residual_ = std::sqrt(square / mass_);
}

void Minimiser::precondition(int component) {
    const Grid& grid = psi_->grid();
    fft::LineGrid<double>& lines = hamiltonian_->lines();
    const double root = std::sqrt(hamiltonian_->model().components[component].kinetic);
    std::array<double, 3> steps{};
    std::array<int, 3> lengths{};
    for (int a = 0; a < 3; ++a) {
        steps[a] = root * 2 * pi / grid.axes[a].period();
        lengths[a] = static_cast<int>(grid.axes[a].points);
    }
    const int last = grid.rank - 1;
    const auto pass = [&](int axis, bool forward, const LineView<Complex<double>>& field) {
        return SpectralPass<double>{.field = field,
                                    .forward = forward,
                                    .inverse = !forward || axis == last,
                                    .shift = shifts_[component],
                                    .step = lines.arrange(axis, steps),
                                    .length = lines.arrange(axis, lengths)};
    };
    Complex<double>* const z = z_[component];
    hamiltonian_->slabs().run(0, z, std::bind_front(pass, 0, true));
    if (last == 0) return;
    lines.by_planes([&](const std::optional<fft::Planes>& planes) {
        for (int axis = 1; axis <= last; ++axis)
            lines.run(axis, pass(axis, true, lines.view(axis, z)), planes);
        if (last == 2) lines.run(1, pass(1, false, lines.view(1, z)), planes);
    });
    hamiltonian_->slabs().run(0, z, std::bind_front(pass, 0, false));
}

/// Polak and Ribiere's, made orthogonal to psi, and begun anew if it does not descend.
double Minimiser::choose_direction() {
    const Grid& grid = psi_->grid();
    const double earlier = std::exchange(residual_on_z_, 0);
    std::vector<double> psi_on_z(psi_->count());
    for (int j = 0; j < psi_->count(); ++j) {
        precondition(j);
        const auto sums = integrate(Reweigh{.z = z_[j],
                                            .weight = weights_.data() + j * psi_->home().size(),
                                            .factor = shifts_[j] / static_cast<double>(grid.size()),
                                            .residual = work_[j],
                                            .psi = (*psi_)[j]});
        residual_on_z_ += sums[Reweigh::on_residual];
        psi_on_z[j] = sums[Reweigh::on_psi];
    }
    double beta = has_direction_ ? std::max((residual_on_z_ - residual_on_old_z_) / earlier, 0.0) : 0;
    if (beta * residual_on_direction_ >= residual_on_z_) beta = 0;

    for (Group& each : groups_) each.along_psi *= beta;
    for (int j = 0; j < psi_->count(); ++j) group(j).along_psi -= psi_on_z[j];
    for (int j = 0; j < psi_->count(); ++j) {
        psi_->for_each(Redirect{.direction = direction_[j],
                                .beta = beta,
                                .z = z_[j],
                                .along_psi = group(j).mass > 0 ? group(j).along_psi / group(j).mass : 0,
                                .psi = (*psi_)[j],
                                .sigma = long_range_.data() ? hamiltonian_->scratch() : nullptr,
                                .accumulate = j > 0});
    }
    return beta * residual_on_direction_ - residual_on_z_;
}

void Minimiser::advance(double slope) {
    const Model& model = hamiltonian_->model();
    double* const sigma = hamiltonian_->scratch();
    const double* const convolved = hamiltonian_->convolve(hamiltonian_->convolutions(), sigma, time_, sigma);
    double curvature = 0;
    for (int j = 0; j < psi_->count(); ++j) {
        hamiltonian_->apply_linear(direction_[j], work_[j], model.components[j].kinetic,
                                   model.rotation.at(time_));
        const auto sums = integrate(Curvature{.h = operator_on(j, direction_, work_),
                                              .mu = group(j).mu,
                                              .directions = direction_.components(),
                                              .component = j,
                                              .convolved_sigma = convolved});
        curvature += sums[Curvature::curvature];
        group(j).direction_mass += sums[Curvature::square];
    }

    double angle_per_step = 1e-300;
    for (const Group& each : groups_) {
        if (each.mass > 0)
            angle_per_step = std::max(angle_per_step, std::sqrt(each.direction_mass / each.mass));
    }
    const double step =
        std::min(curvature > 0 ? -slope / curvature : HUGE_VAL, largest_angle_ / angle_per_step);
    angle_ = step * angle_per_step;
    if (convolved) staleness_ += angle_ * angle_;

    for (int j = 0; j < psi_->count(); ++j) {
        const double mass = group(j).mass + step * step * group(j).direction_mass;
        psi_->for_each(Advance{.step = step,
                               .factor = mass > 0 ? std::sqrt(masses_[group_of(j)] / mass) : 1,
                               .psi = (*psi_)[j],
                               .direction = direction_[j],
                               .linear = linear_[j],
                               .linear_direction = work_[j],
                               .long_range = j == 0 ? long_range_.data() : nullptr,
                               .convolved_sigma = convolved});
    }
}

}  // namespace undula::gpe
