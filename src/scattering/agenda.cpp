#include "scattering/agenda.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <tuple>

namespace undula::scattering {

struct Agenda::Builder {
    Agenda& agenda;
    const Model& model;
    double threshold_momentum;
    std::vector<Channel> varying_channels;
    std::map<double, int> momenta;
    std::map<std::tuple<int, int, int, int>, int> slots;
    std::map<double, int> shares_by_angle;

    int slot(const Channel& channel, double k) {
        const auto [momentum, is_new] = momenta.emplace(k, momenta.size());
        if (is_new) agenda.equations.momenta.push_back(k);
        const auto [entry, is_first] =
            slots.emplace(std::tuple(channel.spin, channel.l, channel.j, momentum->second), 0);
        if (!is_first) return entry->second;
        if (k > 0 && model.varies(channel)) agenda.phases += channel.phases();
        return entry->second = static_cast<int>(agenda.equations.add(channel, momentum->second));
    }

    void add_input(const Channel& channel, double k) {
        constexpr std::array<signed char, 3> terms_up_to{2, 4, 7};
        Input input{.slot = slot(channel, k),
                    .is_coupled = channel.is_coupled(),
                    .terms = 1,
                    .contact = static_cast<signed char>(Interaction::first_contact(channel))};
        for (const Coupling coupling : model.free) {
            if (coupling < contact_count && acts_on(coupling, channel))
                input.terms = std::max(input.terms, terms_up_to[coupling - input.contact]);
        }
        agenda.inputs.push_back(input);
    }

    void add_inputs(const Datum& datum, double k) {
        const Channel& channel = datum.phase.channel;
        if (is_observable(datum.quantity)) {
            for (const Channel& varying : varying_channels) add_input(varying, k);
            for (const Channel& constant : agenda.constant_channels_)
                agenda.constant_slots_.push_back(slot(constant, k));
        } else if (datum.quantity == Quantity::phase) {
            add_input(channel, k);
        } else if (datum.quantity == Quantity::binding) {
            const double kappa = std::sqrt(agenda.equations.mass * datum.value);
            for (int j = 0; j < BindingSearch::nodes; ++j)
                add_input(channel, -kappa * std::exp(BindingSearch::half_width *
                                                     chebyshev_node(j, BindingSearch::nodes)));
        } else {
            for (int n = 1; n <= threshold_points; ++n) add_input(channel, n * k);
        }
    }

    void add_step(int row, bool is_fresh) {
        const Datum& datum = model.data->rows[row];
        Step step{.quantity = datum.quantity,
                  .is_fresh = is_fresh,
                  .is_in_group = datum.group >= 0,
                  .member = static_cast<signed char>(datum.phase.member),
                  .row = row,
                  .first_input =
                      is_fresh ? static_cast<int>(agenda.inputs.size()) : agenda.steps.back().first_input,
                  .momentum = datum.energy > 0 ? model.kinematics.momentum(datum.energy) : threshold_momentum,
                  .value = datum.value,
                  .weight = 1 / datum.error,
                  .stiffness = -1};
        if (is_fresh) add_inputs(datum, step.momentum);
        step.inputs = static_cast<int>(agenda.inputs.size()) - step.first_input;
        if (is_observable(datum.quantity)) {
            const auto [known, is_new] = shares_by_angle.emplace(datum.angle, agenda.shares.size());
            if (is_new)
                std::ranges::copy(angular_shares(varying_channels, datum.angle),
                                  std::back_inserter(agenda.shares));
            step.first_share = known->second;
            step.constant = static_cast<int>(agenda.remainders_.size());
            agenda.remainders_.push_back({datum.angle, static_cast<int>(agenda.constant_slots_.size() -
                                                                        agenda.constant_channels_.size())});
        }
        agenda.steps.push_back(step);
    }
};

Agenda::Agenda(const Model& model, double threshold_momentum) : equations{.mass = model.kinematics.mass()} {
    Builder builder{.agenda = *this, .model = model, .threshold_momentum = threshold_momentum};
    for (const Channel& channel : channels_up_to(model.j_max, true))
        (model.varies(channel) ? builder.varying_channels : constant_channels_).push_back(channel);

    const std::vector<Datum>& rows = model.data->rows;
    const auto inputs_of = [&](int row) {
        const Datum& datum = rows[row];
        const auto [spin, l, j] = datum.phase.channel;
        return std::tuple(datum.group, is_observable(datum.quantity), j, l, spin, datum.energy,
                          datum.energy > 0 ? 0 : row);
    };
    std::vector<int> order(rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int row) { return std::pair(inputs_of(row), row); });
    for (std::size_t n = 0; n < order.size(); ++n) {
        builder.add_step(order[n], n == 0 || inputs_of(order[n]) != inputs_of(order[n - 1]));
        const int group = rows[order[n]].group;
        if (group >= 0 && (n + 1 == order.size() || rows[order[n + 1]].group != group))
            steps.back().stiffness = model.data->groups[group].stiffness();
    }
}

std::vector<SpinMatrix<double>> Agenda::constants(const std::vector<Jost<double>>& solutions) const {
    std::vector<SpinMatrix<double>> matrices;
    std::map<double, std::vector<Shares>> shares_by_angle;
    for (const auto& [angle, first_slot] : remainders_) {
        if (!shares_by_angle.contains(angle))
            shares_by_angle[angle] = angular_shares(constant_channels_, angle);
        auto share = shares_by_angle[angle].begin();
        SpinMatrix<double>& matrix = matrices.emplace_back();
        for (std::size_t n = 0; n < constant_channels_.size(); ++n)
            matrix.add_channel(solutions[constant_slots_[first_slot + n]], constant_channels_[n], share);
    }
    return matrices;
}

}  // namespace undula::scattering
