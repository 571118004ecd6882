#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scattering/pion_exchange.hpp"
#include "scattering/potential.hpp"

namespace undula::scattering {

struct CouplingInfo {
    const char* name;
    const char* unit;
    Order order;  ///< The lowest at which it acts.
};

const CouplingInfo& describe(Coupling coupling);
std::vector<std::string> coupling_names();
/// In any letter case, and with a hyphen or a blank for an underscore.
std::optional<Coupling> find_coupling(std::string_view name);
/// The least and the most that it may be.
std::pair<double, double> limits(Coupling coupling);
/// In its own unit, for one that weighs an operator.
double natural_size(Coupling coupling);
/// Why the coupling cannot have that value, or nothing.
std::string objection(Coupling coupling, double value);

struct Chiral {
    PionConstants constants;
    std::array<double, coupling_count> couplings{};

    static Chiral lo450();
    /// Ekström et al. (2013).
    static Chiral nnlo_opt();

    bool has(Coupling coupling) const { return describe(coupling).order <= constants.order; }
    /// With the `free` couplings set to `values`.
    Chiral with(std::span<const Coupling> free, std::span<const double> values) const;
    std::vector<double> values_of(std::span<const Coupling> free) const;
    /// The momentum at which the regulator has fallen to exp(-depth).
    double reach(double depth) const;
    Scales scales() const;

    /// Without values yet. Couplings above the potential's order are 0.
    template <class T>
    Samples<T> samples(std::span<const Coupling> free) const {
        Samples<T> samples;
        for (int n = 0; n < coupling_count; ++n) {
            samples.column[n] = -1;
            samples.fixed[n] = n > c4 || has(static_cast<Coupling>(n)) ? couplings[n] : 0;
        }
        for (int n = 0; n < std::ssize(free); ++n) samples.column[free[n]] = n;
        return samples;
    }
};

bool acts_on(Coupling coupling, const Channel& channel);

class ChiralPotential final : public Potential {
public:
    explicit ChiralPotential(const Chiral& chiral, std::span<const Coupling> free = {});

    void tabulate(const Device& device, const Layout& layout) const override;
    bool runs_on_gpu() const override { return true; }
    double horizon() const override { return regulator_varies_ ? HUGE_VAL : chiral_.reach(47); }
    std::vector<int> varying_terms(const Channel& channel) const override;
    bool has_varying_regulator() const override { return regulator_varies_; }

private:
    Chiral chiral_;
    std::array<bool, operator_count> varies_{};
    bool regulator_varies_ = false;
};

}  // namespace undula::scattering
