#include "scattering/likelihood.hpp"

#include <algorithm>
#include <array>

#include "core/dual.hpp"
#include "device/lanes.hpp"

namespace undula::scattering {
namespace {

std::vector<double> binding_table() {
    constexpr int nodes = BindingSearch::nodes;
    std::vector<double> table;
    for (int order = -1; order < nodes; ++order) {
        for (int j = 0; j < nodes; ++j)
            table.push_back(order < 0 ? chebyshev_node(j, nodes) : chebyshev_share(order, j, nodes));
    }
    return table;
}

/// The place of a contact among those of its channel: x, y or z.
int variable_of(Coupling contact) {
    return contact == c_3s1_3d1 ? 2 : (contact == c_1s0 || contact == c_3s1 ? 1 : 0);
}

}  // namespace

Likelihood::Likelihood(const Device& device, Model model, const MeshRule& rule)
    : device_(device),
      model_(std::move(model)),
      rule_(rule),
      agenda_(model_, clear_threshold_momentum(rule, model_.chiral.scales().threshold)),
      system_(std::in_place, device, ChiralPotential(model_.chiral, model_.free), rule, agenda_.equations),
      steps_(device, agenda_.steps),
      inputs_(device, agenda_.inputs),
      shares_(device, agenda_.shares),
      binding_table_(device, binding_table()),
      constants_(device, 0),
      coefficients_(device, 0),
      results_(device, 0) {
    if (model_.is_low_rank()) {
        expand_in_contacts();
    } else {
        constants_ = {device, agenda_.constants({})};
    }
}

/// Differences are exact for a polynomial, whatever their step. All channels take theirs at once.
void Likelihood::expand_in_contacts() {
    constexpr double h = 0.25;
    constexpr Index stride = 8;
    constexpr std::array<std::array<double, stride>, 3> moves{
        {{0, h, 0, 0, 0, 0, 0, 0}, {0, 0, h, -h, 0, 0, h, 0}, {0, 0, 0, 0, h, -h, h, 0}}};
    std::vector<double> values;
    for (const Coupling contact : model_.free) {
        for (const double move : moves[variable_of(contact)])
            values.push_back(model_.chiral.couplings[contact] + move);
    }
    const Buffer<double> points(device_, values);
    const Buffer<double> solved(device_, system_->slots() * Jost<double>::size * stride);
    Samples<double> samples = model_.chiral.samples<double>(model_.free);
    samples.values = points.data();
    samples.count = model_.free.empty() ? 1 : LowRank::monomials;
    samples.stride = stride;
    system_->solve(samples, solved.data(), stride);
    const std::vector<double> results = solved.read();

    std::vector<Jost<double>> centres;
    std::vector<LowRank::Coefficient> coefficients;
    for (Index slot = 0; slot < system_->slots(); ++slot) {
        const double* const first = &results[slot * Jost<double>::size * stride];
        centres.push_back(Jost<double>::load(first, stride));
        const auto part = [&](int n) {
            const double* const f = first + n * stride;
            return std::array{f[0],
                              (f[1] - f[0]) / h,
                              (f[2] - f[3]) / (2 * h),
                              (f[2] + f[3] - 2 * f[0]) / (2 * h * h),
                              (f[4] - f[5]) / (2 * h),
                              (f[6] - f[2] - f[4] + f[0]) / (h * h),
                              (f[4] + f[5] - 2 * f[0]) / (2 * h * h)};
        };
        const std::array parts{part(0), part(1), part(2), part(3), part(4)};
        for (int n = 0; n < LowRank::monomials; ++n)
            coefficients.push_back({parts[0][n], parts[1][n], parts[2][n], parts[3][n], parts[4][n]});
    }
    coefficients_ = {device_, coefficients};
    constants_ = {device_, agenda_.constants(centres)};
    system_.reset();
}

Index Likelihood::batch() const {
    const double cost =
        (system_ ? system_->cost() : 0) + 100 * static_cast<double>(steps_.size() + inputs_.size());
    const double budget = device_.gpu() ? 1e11 : 1e8 * device_.threads();
    const Index most = device_.gpu() ? Index{1} << 22 : Index{8192} * device_.threads();
    const Index room = system_ ? (Index{1} << 26) / (system_->slots() * Jost<double>::size) : most;
    return padded_to_lanes(std::max<Index>(std::min({static_cast<Index>(budget / cost), most, room}), 1));
}

template <class T>
void Likelihood::score(const T* values, Index count, Index stride, T* chi2, T* predictions) {
    Samples<T> samples = model_.chiral.samples<T>(model_.free);
    samples.values = values;
    samples.count = count;
    samples.stride = stride;
    const auto run = [&]<class Source>(const Source& source, Index first) {
        const Score<Source, T> body{.source = source,
                                    .samples = samples,
                                    .steps = steps_.data(),
                                    .step_count = static_cast<int>(steps_.size()),
                                    .inputs = inputs_.data(),
                                    .shares = shares_.data(),
                                    .constants = constants_.data(),
                                    .binding = {binding_table_.data()},
                                    .convention = model_.convention,
                                    .chi2 = chi2 + first,
                                    .predictions = predictions ? predictions + first : nullptr};
        if constexpr (std::is_same_v<T, Dual>) {
            for (Index sample = 0; sample < samples.count; ++sample) body.template run<Dual>(sample);
        } else {
            for_each_lane(device_, samples.count, 50 * (steps_.size() + inputs_.size()), body);
        }
    };
    if (!system_) return run(LowRank{coefficients_.data()}, 0);

    const Index most = std::min(stride, batch());
    const Index bytes = system_->slots() * Jost<double>::size * most * static_cast<Index>(sizeof(T));
    if (results_.size() < bytes) results_ = {device_, bytes};
    T* const results = reinterpret_cast<T*>(results_.data());
    for (Index first = 0; first < count; first += most) {
        samples.values = values + first;
        samples.count = std::min(most, count - first);
        system_->solve(samples, results, most);
        run(Solved<T>{results, most}, first);
    }
}

void Likelihood::chi2(const inference::Points& points, double* chi2) {
    score<double>(points.values, points.count, points.stride, chi2, nullptr);
}

std::vector<double> Likelihood::chi2(const Matrix& samples) {
    const Buffer<double> points = by_columns(device_, samples);
    const Buffer<double> found(device_, padded_to_lanes(samples.rows()));
    score<double>(points.data(), samples.rows(), found.size(), found.data(), nullptr);
    return found.read(0, samples.rows());
}

Matrix Likelihood::predict(const Matrix& samples) {
    const Index stride = padded_to_lanes(samples.rows());
    const Buffer<double> points = by_columns(device_, samples);
    const Buffer<double> found(device_, (steps_.size() + 1) * stride);
    score(points.data(), samples.rows(), stride, found.data(), found.data() + stride);
    const std::vector<double> values = found.read(stride, steps_.size() * stride);

    Matrix predictions(samples.rows(), steps_.size());
    for (Index n = 0; n < samples.rows(); ++n) {
        for (Index row = 0; row < steps_.size(); ++row) predictions(n, row) = values[row * stride + n];
    }
    return predictions;
}

/// Sample n is the same point, with the derivative by coupling n.
Likelihood::Slopes Likelihood::differentiate(std::span<const double> sample) {
    const Index count = std::ssize(sample);
    std::vector<Dual> values;
    for (Index column = 0; column < count; ++column) {
        for (Index n = 0; n < count; ++n) values.emplace_back(sample[column], n == column);
    }
    std::vector<Dual> found((steps_.size() + 1) * count);
    score(values.data(), count, count, found.data(), found.data() + count);

    Slopes slopes{.predictions = {}, .jacobian = {steps_.size(), count}};
    for (Index row = 0; row < steps_.size(); ++row) {
        slopes.predictions.push_back(found[(row + 1) * count].value);
        for (Index n = 0; n < count; ++n) slopes.jacobian(row, n) = found[(row + 1) * count + n].slope;
    }
    return slopes;
}

}  // namespace undula::scattering
