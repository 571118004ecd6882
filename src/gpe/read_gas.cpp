// Reads `[gas]`, and the units that a case in laboratory units may give its numbers.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "gpe/gas.hpp"
#include "gpe/read_model.hpp"

namespace undula::gpe {
namespace {

using io::Setting;

// In each list the first unit is that of a bare number, and the sizes are the solver's.
constexpr double bohr = units::bohr / 1000;
constexpr double hertz = laboratory_units.energy_size;
constexpr auto lengths = std::to_array<Unit>({{"um", 1},
                                              {"\u00b5m", 1},
                                              {"\u03bcm", 1},
                                              {"a0", bohr},
                                              {"a_0", bohr},
                                              {"bohr", bohr},
                                              {"Bohr", bohr},
                                              {"nm", 1e-3},
                                              {"mm", 1e3},
                                              {"m", 1e6}});
constexpr auto times =
    std::to_array<Unit>({{"ms", 1}, {"s", 1e3}, {"us", 1e-3}, {"\u00b5s", 1e-3}, {"\u03bcs", 1e-3}});
constexpr auto frequencies = std::to_array<Unit>({{"Hz", hertz}, {"kHz", 1e3 * hertz}});
constexpr auto loss_rates = std::to_array<Unit>({{"um^6/ms", 1}, {"m^6/s", 1e33}, {"cm^6/s", 1e21}});

/// A number with a unit, or a ramp; 0 if it is absent.
Parameter read_quantity(const Setting& setting, std::span<const Unit> units, double start) {
    if (!setting) return {};
    if (setting.is_table()) {
        setting.allow_only({"formula", "unit"});
        std::vector<std::string> names(units.size());
        std::ranges::transform(units, names.begin(), &Unit::name);
        return units[setting["unit"].choice(names)].size * setting["formula"].parameter(start);
    }
    if (setting.is_text() && std::ranges::count(Formula::names_in(setting.text()), "t") > 0)
        setting.fail(R"(write a ramp as { formula = "...", unit = "..." })");
    return {units[0].size * setting.measured_in(units[0].size, units).number(), setting.label()};
}

/// A number far outside what atoms have has most likely lost its unit.
Parameter read_atomic_length(const Setting& setting, double start) {
    Parameter length = read_quantity(setting, lengths, start);
    const double size = std::abs(length.at(start));
    if (size > 1 || (size > 0 && size < 1e-6 && !setting.is_text() && !setting.is_table()))
        setting.fail(
            fmt::format("that is {:g} um; give the unit that you mean, as in \"92 a0\"", length.at(start)));
    return length;
}

Parameter read_loss(const Setting& setting, double start) {
    Parameter loss = read_quantity(setting, loss_rates, start);
    if (!loss.varies() && loss.at(start) > 0 && loss.at(start) < 1e-20)
        setting.fail(fmt::format("that is {:g} um^6/ms; give the unit that you mean, as in \"1.3e-41 m^6/s\"",
                                 loss.at(start)));
    return loss;
}

Parameter read_frequency(const Setting& setting, double start) {
    std::string text = setting.is_text() ? setting.text() : "";
    std::erase(text, ' ');
    if (text.starts_with("2*pi*") || text.starts_with("2pi"))
        setting.fail("a frequency in Hz is omega/(2 pi) already; leave out the 2 pi");
    return read_quantity(setting, frequencies, start);
}

/// "Dy164" may also be written "164Dy" or "dy-164".
Species read_atom(const Setting& setting) {
    const auto plain = [](std::string_view name) {
        std::string letters;
        std::string digits;
        for (const char c : lower_case(name)) {
            if (c != '-' && c != ' ') (is_digit(c) ? digits : letters) += c;
        }
        return letters + digits;
    };
    std::vector<std::string> names;
    for (const Species& atom : species) {
        if (setting.is_text() && plain(setting.text()) == plain(atom.name)) return atom;
        names.emplace_back(atom.name);
    }
    return species[setting.choice(names)];
}

/// A grid of fewer than three axes stands for a cloud that the trap freezes into its ground state along the
/// rest.
class FrozenAxes {
public:
    FrozenAxes(const std::array<Parameter, 3>& trap, int rank) : count_(3 - rank) {
        for (int a = rank; a < 3; ++a)
            product_ = Parameter([=, earlier = product_](double t) { return earlier.at(t) * trap[a].at(t); },
                                 {trap[a], product_});
    }

    /// `coupling` times the integral of the density to a `power` along them, for atoms with that kinetic
    /// factor.
    Parameter reduce(const Parameter& coupling, double power, double kinetic) const {
        return {[=, *this](double t) {
                    const double peak = std::sqrt(product_.at(t) / std::pow(2 * pi * kinetic, count_));
                    return coupling.at(t) * std::pow(peak, power - 1) / std::pow(power, count_ / 2.0);
                },
                {coupling, product_}};
    }

private:
    int count_;
    Parameter product_ = 1;  ///< Of their frequencies.
};

std::array<Parameter, 3> read_trap(const Setting& setting, const Setup& setup) {
    std::array<Parameter, 3> trap;
    const int rank = setup.grid.rank;
    if (rank < 3 && (!setting.is_list() || setting.items("").size() != 3))
        setting.fail(fmt::format(
            "give three frequencies, also on a grid of {} {}: the trap along the others sets the couplings",
            rank, rank == 1 ? "axis" : "axes"));
    if (!setting) return trap;
    const std::vector<Setting> each = setting.items(3, R"(["33 Hz", "84 Hz", "167 Hz"])");
    for (int a = 0; a < 3; ++a) {
        trap[a] = read_frequency(each[a], setup.start);
        if (a >= rank && !(trap[a].at(setup.start) > 0))
            each[a].fail("it must be positive, to hold the cloud along an axis that the grid lacks");
    }
    return trap;
}

Parameter read_dipolar_length(const Setting& gas, const std::vector<Species>& atoms, const Setup& setup) {
    const Setting setting = gas["dipolar_length"];
    const auto is_magnetic = [](const Species& atom) { return atom.moment > 0; };
    if (!setting && std::ranges::none_of(atoms, is_magnetic)) return {};
    Parameter length = setting ? read_atomic_length(setting, setup.start) : atoms[0].dipolar_length();
    if (setting && length.is_zero()) return {};
    const Setting culprit = setting ? setting : gas["species"];
    if (length.at(setup.start) < 0) culprit.fail("it cannot be negative");
    if (!std::ranges::all_of(atoms, [&](const Species& atom) { return atom.moment == atoms[0].moment; }))
        culprit.fail(
            "the dipolar term acts alike on all components, so they need one magnetic moment; or set "
            "gas.dipolar_length = 0");
    if (setup.grid.rank < 3)
        culprit.fail(fmt::format(
            "the dipolar term needs three axes, and the grid has {}; or set gas.dipolar_length = 0",
            setup.grid.rank));
    return length;
}

/// The factor of a^(5/2) Q5 is 128 sqrt(pi) hbar/(3 m).
Parameter read_lhy(const Setting& setting, const Parameter& a, const Parameter& dipolar_length,
                   double kinetic, int components) {
    enum Form : std::uint8_t { exact, quadratic, none };
    const Form fallback = dipolar_length.is_zero() || components > 1 ? none : exact;
    const Form form = setting ? static_cast<Form>(setting.choice({"exact", "quadratic", "none"})) : fallback;
    if (form == none) return {};
    if (components > 1) setting.fail("these forms hold for one component; for a mixture write \"none\"");
    const auto fluctuations = form == exact ? exact_fluctuations : quadratic_fluctuations;
    return {[=](double t) {
                return 256 * std::sqrt(pi) / 3 * kinetic * fluctuations(a.at(t), dipolar_length.at(t));
            },
            {a, dipolar_length}};
}

}  // namespace

Setting as_length(const Setting& setting, const Units& units) {
    return units.is_laboratory ? setting.measured_in(1, lengths) : setting;
}

Setting as_time(const Setting& setting, const Units& units) {
    return units.is_laboratory ? setting.measured_in(1, times) : setting;
}

Model read_gas(const Setting& gas, const Setup& setup) {
    std::vector<Species> atoms(setup.components);
    std::ranges::transform(by_component(gas["species"], setup.components), atoms.begin(), read_atom);
    const double kinetic = atoms[0].kinetic();
    if (!gas["scattering_length"])
        gas["scattering_length"].fail("this key is missing; give it as in \"92 a0\"");
    const Matrix<Parameter> a = read_matrix(gas["scattering_length"], setup, [&](const Setting& entry) {
        return read_atomic_length(entry, setup.start);
    });
    const Parameter dipolar_length = read_dipolar_length(gas, atoms, setup);
    const std::array<Parameter, 3> trap = read_trap(gas["trap"], setup);
    const FrozenAxes frozen(trap, setup.grid.rank);

    Model model{.components = std::vector<Component>(atoms.size()),
                .lhy = frozen.reduce(read_lhy(gas["lhy"], a[0][0], dipolar_length, kinetic, setup.components),
                                     2.5, kinetic),
                .rotation = read_frequency(gas["rotation"], setup.start),
                .loss = frozen.reduce(read_loss(gas["loss"], setup.start), 3, kinetic)};
    std::copy_n(trap.begin(), setup.grid.rank, model.trap.begin());
    if (const int rank = setup.grid.rank; rank < 3)
        model.frozen_frequency = Parameter(
            [=](double t) { return std::min(trap[rank].at(t), trap[2].at(t)); }, {trap[rank], trap[2]});
    if (!dipolar_length.is_zero()) model.dipolar = {.strength = 8 * pi * kinetic * dipolar_length};
    for (int j = 0; j < setup.components; ++j) {
        model.components[j] = {.kinetic = atoms[j].kinetic(), .inertia = 1 / (2 * atoms[j].kinetic())};
        for (int k = 0; k < setup.components; ++k) {
            // That is hbar/4 over the reduced mass.
            const double mean = (atoms[j].kinetic() + atoms[k].kinetic()) / 2;
            model.contact[j][k] = frozen.reduce(8 * pi * mean * a[j][k], 2, mean);
        }
    }
    return model;
}

}  // namespace undula::gpe
