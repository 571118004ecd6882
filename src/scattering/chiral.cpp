#include "scattering/chiral.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "device/buffer.hpp"

namespace undula::scattering {
namespace {

constexpr const char* leading = "1e4/GeV^2";
constexpr const char* subleading = "1e4/GeV^4";

constexpr std::array<CouplingInfo, coupling_count> known{{
    {"Ct_1S0", leading, Order::lo},
    {"C_1S0", subleading, Order::nlo},
    {"Ct_3S1", leading, Order::lo},
    {"C_3S1", subleading, Order::nlo},
    {"C_3S1_3D1", subleading, Order::nlo},
    {"C_3P0", subleading, Order::nlo},
    {"C_1P1", subleading, Order::nlo},
    {"C_3P1", subleading, Order::nlo},
    {"C_3P2", subleading, Order::nlo},
    {"c1", "1/GeV", Order::nnlo},
    {"c3", "1/GeV", Order::nnlo},
    {"c4", "1/GeV", Order::nnlo},
    {"g_A", "1", Order::lo},
    {"cutoff", "MeV", Order::lo},
    {"regulator_power", "1", Order::lo},
    {"spectral_cutoff", "MeV", Order::nlo},
}};

}  // namespace

const CouplingInfo& describe(Coupling coupling) {
    return known[coupling];
}

std::vector<std::string> coupling_names() {
    std::vector<std::string> names(known.size());
    std::ranges::transform(known, names.begin(), &CouplingInfo::name);
    return names;
}

std::optional<Coupling> find_coupling(std::string_view name) {
    std::string plain = lower_case(name);
    std::ranges::replace_if(plain, [](char c) { return c == '-' || c == ' '; }, '_');
    const auto found =
        std::ranges::find(known, plain, [](const auto& info) { return lower_case(info.name); });
    return found == known.end() ? std::nullopt : std::optional(static_cast<Coupling>(found - known.begin()));
}

std::pair<double, double> limits(Coupling coupling) {
    if (coupling == cutoff) return {50, 1e5};
    if (coupling == regulator_power) return {1, 100};
    if (coupling == spectral_cutoff) return {280, HUGE_VAL};  // two pion masses
    return {-1e6, 1e6};
}

double natural_size(Coupling coupling) {
    return describe(coupling).order == Order::lo ? 0.15 : 1;
}

std::string objection(Coupling coupling, double value) {
    const auto [least, most] = limits(coupling);
    if (value >= least && value <= most) return {};
    const std::string_view unit = describe(coupling).unit;
    return fmt::format("it must be from {:g} to {:g}{}{}", least, most, unit == "1" ? "" : ", in ",
                       unit == "1" ? "" : unit);
}

Chiral Chiral::lo450() {
    Chiral chiral{.constants = {.order = Order::lo,
                                .decay_constant = 92.2,
                                .neutral_mass = 138.039,
                                .charged_mass = 138.039,
                                .nucleon_mass = 2 * 938.272 * 939.565 / (938.272 + 939.565)}};
    return chiral.with(std::array{ct_1s0, ct_3s1, g_a, cutoff, regulator_power, spectral_cutoff},
                       std::array{-0.112927, -0.087340, 1.289, 450.0, 6.0, HUGE_VAL});
}

Chiral Chiral::nnlo_opt() {
    return {.constants = {.order = Order::nnlo,
                          .decay_constant = 92.4,
                          .neutral_mass = 134.9766,
                          .charged_mass = 139.5702,
                          .nucleon_mass = 938.9184},
            .couplings = {-0.152141088, 2.404021944, -0.158434177, 0.928384663, 0.618141419, 1.263390763,
                          0.417045542, -0.782658500, -0.677808511, -0.918639529, -3.888687493, 4.310327161,
                          1.29, 500, 6, 700}};
}

Chiral Chiral::with(std::span<const Coupling> free, std::span<const double> values) const {
    Chiral changed = *this;
    for (std::size_t n = 0; n < free.size(); ++n) changed.couplings[free[n]] = values[n];
    return changed;
}

std::vector<double> Chiral::values_of(std::span<const Coupling> free) const {
    std::vector<double> values(free.size());
    std::ranges::transform(free, values.begin(), [&](Coupling coupling) { return couplings[coupling]; });
    return values;
}

double Chiral::reach(double depth) const {
    return couplings[cutoff] * std::pow(depth, 1 / couplings[regulator_power]);
}

/// The mesh ends where f^2 is 1e-10. A soft regulator leaves the potential room to grow, so it ends later.
Scales Chiral::scales() const {
    const double depth = 11.4 + std::max(0.0, 30 / couplings[regulator_power] - 5);
    return {
        .mesh = {.kind = MeshRule::Kind::finite, .scale = reach(depth)}, .tangent = 100, .threshold = 1.5};
}

bool acts_on(Coupling coupling, const Channel& channel) {
    const int place = coupling - Interaction::first_contact(channel);
    return coupling >= contact_count || (place >= 0 && place < Interaction::contacts(channel));
}

ChiralPotential::ChiralPotential(const Chiral& chiral, std::span<const Coupling> free) : chiral_(chiral) {
    for (const Coupling coupling : free) {
        if (coupling < g_a) varies_[coupling] = true;
        regulator_varies_ = regulator_varies_ || coupling > g_a;
        if (coupling != g_a) continue;
        varies_[plain_pions + 1] = true;
        varies_[plain_pions + 2] = chiral.constants.order >= Order::nlo;
        for (const Coupling c : {c1, c3, c4}) varies_[c] = chiral.has(c);
    }
}

std::vector<int> ChiralPotential::varying_terms(const Channel& channel) const {
    std::vector<int> terms;
    for (int term = 0; term < operator_count; ++term) {
        if (varies_[term] && acts_on(static_cast<Coupling>(term), channel)) terms.push_back(term);
    }
    return terms;
}

void ChiralPotential::tabulate(const Device& device, const Layout& layout) const {
    std::vector<Sheet> sheets(layout.sheet_count);
    device.copy(sheets.data(), layout.sheets, sheets.size() * sizeof(Sheet));
    int highest = 0;
    for (const Sheet& sheet : sheets) highest = std::max(highest, sheet.channel.j + 2);
    const Buffer<quadrature::Node> rule(
        device, quadrature::gauss_legendre(10 + 3 * highest / 2 +
                                           static_cast<int>(2 * std::log(chiral_.reach(12) / 50))));

    const Samples<double> couplings = chiral_.samples<double>({});
    for (int term = -1; term < operator_count; ++term) {
        if (term >= 0 && !varies_[term]) continue;
        Interaction interaction{.constants = chiral_.constants,
                                .spectral_cutoff = chiral_.couplings[spectral_cutoff]};
        for (int n = 0; n < operator_count; ++n)
            interaction.weight[n] = term >= 0 ? n == term : (varies_[n] ? 0 : couplings.weight<double>(n, 0));
        const bool is_contact = term >= 0 && term < contact_count;
        for_each_item(device, layout.pair_count(),
                      TabulateChiral{.layout = layout,
                                     .interaction = interaction,
                                     .term = term,
                                     .couplings = couplings,
                                     .regulates = !regulator_varies_,
                                     .highest = highest,
                                     .rule = rule.data(),
                                     .rule_size = is_contact ? 0 : static_cast<int>(rule.size())},
                      200 * rule.size());
    }
    device.synchronize();
}

}  // namespace undula::scattering
