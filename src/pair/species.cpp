#include "pair/species.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/text.hpp"

namespace undula::pair {
namespace {

constexpr auto symbols = std::to_array<const char*>(
    {"H",  "He", "Li", "Be", "B",  "C",  "N",  "O",  "F",  "Ne", "Na", "Mg", "Al", "Si",
     "P",  "S",  "Cl", "Ar", "K",  "Ca", "Sc", "Ti", "V",  "Cr", "Mn", "Fe", "Co", "Ni",
     "Cu", "Zn", "Ga", "Ge", "As", "Se", "Br", "Kr", "Rb", "Sr", "Y",  "Zr", "Nb", "Mo",
     "Tc", "Ru", "Rh", "Pd", "Ag", "Cd", "In", "Sn", "Sb", "Te", "I",  "Xe"});

constexpr auto filling_order = std::to_array<Shell>(
    {{1, 0}, {2, 0}, {2, 1}, {3, 0}, {3, 1}, {4, 0}, {3, 2}, {4, 1}, {5, 0}, {4, 2}, {5, 1}, {6, 0}});

/// The outer s electrons of the species that break the rules below, to the gain or cost of the d shell.
struct Exception {
    int z;
    int charge;
    int s_electrons;
};
constexpr auto exceptions = std::to_array<Exception>(
    {{24, 0, 1}, {29, 0, 1}, {41, 0, 1}, {42, 0, 1}, {44, 0, 1}, {45, 0, 1}, {46, 0, 0},
     {47, 0, 1}, {23, 1, 0}, {24, 1, 0}, {27, 1, 0}, {28, 1, 0}, {29, 1, 0}, {39, 1, 2},
     {41, 1, 0}, {42, 1, 0}, {44, 1, 0}, {45, 1, 0}, {46, 1, 0}, {47, 1, 0}, {46, -1, 1}});

/// Of "", "+", "2+", "+2" or "++".
std::optional<int> charge_of(std::string_view text) {
    if (text.empty()) return 0;
    const char sign = text.front() == '+' || text.front() == '-' ? text.front() : text.back();
    if (sign != '+' && sign != '-') return {};
    int size = static_cast<int>(std::min<std::size_t>(text.size(), 1000));
    if (text.find_first_not_of(sign) != std::string::npos) {
        const std::string_view digits = text.substr(text.front() == sign ? 1 : 0, text.size() - 1);
        const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size);
        if (error != std::errc{} || end != digits.end() || size <= 0) return {};
    }
    return sign == '+' ? size : -size;
}

}  // namespace

std::optional<Species> Species::named(std::string_view name) {
    const std::size_t letters = std::min(name.find_first_of("+-0123456789"), name.size());
    const auto found = std::ranges::find(symbols, lower_case(name.substr(0, letters)), lower_case);
    const std::optional<int> charge = charge_of(name.substr(letters));
    if (found == symbols.end() || !charge) return {};
    return Species{.z = static_cast<int>(found - symbols.begin()) + 1, .charge = *charge};
}

std::string Species::name() const {
    return symbols[z - 1] + (std::abs(charge) > 1 ? std::to_string(std::abs(charge)) : "") +
           (charge == 0 ? "" : (charge > 0 ? "+" : "-"));
}

std::string Species::obstacle() const {
    if (charge >= z) return name() + " has no electrons";
    if (charge >= -1) return {};
    return fmt::format(
        "a free {} is not bound, so it has no Hartree-Fock density; give it z and a density of your own, "
        "such as that in a Watson sphere",
        name());
}

/// Shells fill in Madelung's order, and a cation loses its outermost electrons first.
std::vector<Shell> Species::configuration() const {
    std::vector<Shell> shells(filling_order.begin(), filling_order.end());
    int left = z - std::min(charge, 0);
    for (Shell& shell : shells) left -= shell.electrons = std::min(left, shell.capacity());
    std::ranges::sort(shells, {}, [](const Shell& shell) { return 4 * shell.n + shell.l; });
    for (int lost = 0; lost < charge; ++lost)
        --std::ranges::find_if(shells.rbegin(), shells.rend(), [](const Shell& shell) {
              return shell.electrons > 0;
          })->electrons;
    for (const Exception& exception : exceptions) {
        if (exception.z != z || exception.charge != charge) continue;
        const auto electrons = [&](int n, int l) -> int& {
            return std::ranges::find_if(shells,
                                        [&](const Shell& shell) { return shell.n == n && shell.l == l; })
                ->electrons;
        };
        const int n = z <= 36 ? 4 : 5;
        electrons(n - 1, 2) += electrons(n, 0) - exception.s_electrons;
        electrons(n, 0) = exception.s_electrons;
    }
    std::erase_if(shells, [](const Shell& shell) { return shell.electrons == 0; });
    return shells;
}

std::string describe(const std::vector<Shell>& shells) {
    std::string text;
    for (const Shell& shell : shells)
        text += fmt::format("{}{}{}{}", text.empty() ? "" : " ", shell.n, "spd"[shell.l], shell.electrons);
    return text;
}

}  // namespace undula::pair
