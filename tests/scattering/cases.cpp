#include "scattering/cases.hpp"

#include <algorithm>
#include <random>

#include "scattering/system.hpp"
#include "scattering/waves.hpp"

namespace undula::test {
namespace {

using namespace scattering;

struct OnHost final : Potential {
    explicit OnHost(ChiralPotential chiral) : inner(std::move(chiral)) {}
    void tabulate(const Device& device, const Layout& layout) const override {
        inner.tabulate(device, layout);
    }
    std::vector<int> varying_terms(const Channel& channel) const override {
        return inner.varying_terms(channel);
    }
    bool has_varying_regulator() const override { return inner.has_varying_regulator(); }

    ChiralPotential inner;
};

}  // namespace

Case chiral(const std::vector<std::string>& assignments) {
    return with(
        parse_case("solver = 'scattering'\npotential.preset = 'nnlo-opt'\nkinematics.energies = [10]"),
        assignments);
}

Case spinless(const std::vector<std::string>& assignments) {
    return with(parse_case("solver = 'scattering'\nkinematics = { hbar2_over_2mu = 41.47, momenta = [0.1, "
                           "0.5, 1, 2] }\nchannels.names = ['S']"),
                assignments);
}

Case calibration(const std::string& rows, const std::vector<std::string>& assignments) {
    Case description = chiral({"channels.j_max=2"});
    description.settings.set("data.text", "energy,quantity,angle,value,error,group,norm_error\n" + rows);
    return with(description, assignments);
}

Numbers solve_random_samples(const Device& device, const MeshRule& rule, const std::vector<Coupling>& free,
                             Index count) {
    constexpr Index stride = 64;
    const Chiral base = Chiral::nnlo_opt();
    Equations equations{.mass = 938.9, .momenta = {11, 47, 93, 160, 222, 301, 405}};
    std::vector<bool> is_coupled;
    for (const Channel& channel : channels_up_to(1, true)) {
        for (int n = 0; n < std::ssize(equations.momenta); ++n) {
            equations.add(channel, n);
            is_coupled.push_back(channel.is_coupled());
        }
    }
    std::mt19937 random(7);
    Numbers values;
    for (const Coupling coupling : free) {
        for (Index n = 0; n < stride; ++n)
            values.push_back(base.couplings[coupling] * std::uniform_real_distribution(0.8, 1.2)(random));
    }
    const Buffer<double> points(device, values);
    const Buffer<double> results(device, equations.slots * Jost<double>::size * stride);
    Samples<double> samples = base.samples<double>(free);
    samples.values = points.data();
    samples.count = count;
    samples.stride = stride;
    System system(device, OnHost(ChiralPotential(base, free)), rule, equations);
    system.solve(samples, results.data(), stride);

    values = results.read();
    Numbers phases;
    for (Index slot = 0; slot < equations.slots; ++slot) {
        for (Index n = 0; n < count; ++n) {
            const auto f = Jost<double>::load(&values[slot * Jost<double>::size * stride + n], stride);
            const auto [lower, upper, mixing] = absolute_phases(f, is_coupled[slot], Convention::stapp);
            phases.insert(phases.end(), {lower, upper, mixing});
        }
    }
    return phases;
}

}  // namespace undula::test
