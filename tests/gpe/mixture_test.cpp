#include <fmt/core.h>

#include <cmath>

#include "support.hpp"
#include "undula/gpe.hpp"

namespace undula::test {
namespace {

UNDULA_ON_EACH_DEVICE(Mixtures);

Values evolved(const Case& description, double t, const Resources& resources) {
    gpe::Simulation simulation(description, resources);
    simulation.advance_to(t);
    return simulation.psi();
}

Case line(const std::vector<std::string>& assignments) {
    return with(condensate({128}, {12}, {"model.trap=[1]"}), assignments);
}

TEST_P(Mixtures, ComponentsThatDoNotMeetEvolveAsIfAlone) {
    const std::array psi = {"exp(-(x - 1)^2 - y^2)", "exp(-x^2 - y^2 + i*y)", "x*exp(-x^2 - y^2)",
                            "exp(-x^2 - 2*y^2)"};
    const std::array potentials = {"0", "sin(x - t)", "y", "cos(x*y)"};
    const Case shared =
        condensate({40, 37}, {6, 6}, {"model={ trap = [1, 1.2], rotation = 0.3 }", "evolve.dt=0.05"});
    for (int count = 2; count <= 4; ++count) {
        Case mixture = shared;
        Values expected;
        Value::List states;
        Value::List fields;
        Value::List kinetic;
        Value::List contact;
        for (int j = 0; j < count; ++j) {
            Numbers row(count);
            row[j] = 3.0 * j;
            states.emplace_back(psi[j]);
            fields.emplace_back(potentials[j]);
            kinetic.emplace_back(0.5 / (j + 1));
            contact.emplace_back(row);
            const Values alone = evolved(with(shared, {fmt::format("initial.psi={}", psi[j]),
                                                       fmt::format("model.potential={}", potentials[j]),
                                                       fmt::format("model.kinetic={}", 0.5 / (j + 1)),
                                                       fmt::format("model.contact={}", row[j])}),
                                         0.2, resources());
            expected.insert(expected.end(), alone.begin(), alone.end());
        }
        mixture.settings.set("initial.psi", states);
        mixture.settings.set("model.potential", fields);
        mixture.settings.set("model.kinetic", kinetic);
        mixture.settings.set("model.contact", contact);
        EXPECT_LT(distance(evolved(mixture, 0.2, resources()), expected), 1e-14) << count;
        EXPECT_LT(distance(evolved(mixture, 0.2, resources(Precision::f32)), expected), 2e-5) << count;
    }
}

TEST_P(Mixtures, TheTermsOfTheTotalDensityActAsOnOneComponent) {
    const Case single =
        condensate({24, 20, 18}, {5, 5, 5},
                   {"model={ trap = [1, 1, 1.5], contact = 10, lhy = 5, loss = 2, absorber = 'x^2/20' }",
                    "evolve.dt=0.02", "initial.psi=exp(-(x - 1)^2 - y^2 - z^2)"});
    for (const char* const more : {"model.rotation=0", "model.dipolar.strength=3", "model.damping=0.1"}) {
        const Values one = evolved(with(single, {more}), 0.1, resources());
        Values expected = one;
        for (auto& value : expected) value *= 0.6;
        for (const auto& value : one) expected.push_back(value * std::complex(0.0, 0.8));
        const Case pair = with(
            single,
            {more, "initial.psi=['0.6*exp(-(x - 1)^2 - y^2 - z^2)', '0.8*i*exp(-(x - 1)^2 - y^2 - z^2)']"});
        // One component's fused kick takes the mean density of the step, and a mixture's the middle one.
        EXPECT_LT(distance(evolved(pair, 0.1, resources()), expected),
                  more == std::string("model.rotation=0") ? 1e-4 : 1e-13)
            << more;
    }
}

TEST_P(Mixtures, ARabiOscillationHasItsExactPopulations) {
    const Value summary = summary_of(
        line({"model.contact=10", "model.coupling=[[0.5, 1], [1, -0.5]]",
              "initial.psi=['pi^(-1/4)*exp(-(x - 1)^2/2)', 0]", "evolve={ t_end = 1, dt = 0.01 }"}),
        resources());
    const double moved = 0.8 * std::pow(std::sin(std::sqrt(5.0) / 2), 2);
    EXPECT_THAT(numbers(summary.at("final.masses")), are_near({1 - moved, moved}, 1e-12));
    EXPECT_NEAR(summary.at("energy_drift").number(), 0, 1e-9);
}

TEST_P(Mixtures, EachSchemeKeepsItsOrderUnderAPulse) {
    const Case pulsed = with(
        line({"model.contact=[[3, 1, 0], [1, 2, '1 + t'], [0, '1 + t', 0]]", "model.kinetic=[0.5, 0.3, 0.4]",
              "model.coupling=[[0, 'exp(2*i*t)', 0], ['exp(-2*i*t)', 't', 1], [0, 1, 0]]",
              "model.potential=['x', 0, '-x']", "initial.psi=['exp(-x^2/2)', '0', 'exp(-x^2)']"}),
        {"grid.points=[64]", "grid.box=[[-9, 9]]"});
    const auto after = [&](int order, int steps) {
        return evolved(with(pulsed, {fmt::format("evolve={{ dt = {}, order = {} }}", 0.5 / steps, order)}),
                       0.5, resources());
    };
    const Values exact = after(6, 100);
    for (const int order : {2, 4, 6})
        EXPECT_NEAR(std::log2(distance(after(order, 10), exact) / distance(after(order, 20), exact)), order,
                    0.35);
}

TEST_P(Mixtures, AGroundStateKeepsEachMassOrWithCouplingTheTotal) {
    const Value apart = summary_of(line({"model.contact=[[10, 0, 5], [0, 0.5, 5], [5, 5, 5]]",
                                         "initial.mass=[1, 2, 0]", "ground_state={}"}),
                                   resources());
    EXPECT_THAT(numbers(apart.at("ground_state.masses")), are_near({1, 2, 0}, 1e-13));
    EXPECT_NEAR(apart.at("ground_state.energy").number(), 1.9471272151 + 2 * 0.6894870340, 1e-9);

    // The cloud takes the matrix's lower eigenvector, of eigenvalue -5 and populations 0.2 and 0.8.
    const Case coupled = line({"model.contact=10", "model.coupling=[[3, '4*i'], ['-4*i', -3]]",
                               "initial.mass=[1, 0]", "ground_state={}"});
    const Value together = summary_of(coupled, resources());
    EXPECT_THAT(numbers(together.at("ground_state.masses")), are_near({0.2, 0.8}, 1e-9));
    EXPECT_NEAR(together.at("ground_state.energy").number(), 1.9471272151 - 5, 1e-9);
    EXPECT_NEAR(together.at("ground_state.parts.coupling").number(), -5, 1e-12);
}

TEST_P(Mixtures, TheSearchLeavesTheSaddleOfEqualComponents) {
    const Case immiscible =
        line({"model.contact=[[20, 40], [40, 20]]", "grid.points=[256]", "ground_state={}"});
    const Value mixed = summary_of(
        with(immiscible, {"initial={ psi = 'exp(-x^2/2)', mass = [1, 1] }", "ground_state.starts=6"}),
        resources());
    EXPECT_LT(mixed.at("ground_state.energy").number(), mixed.at("starts.0.energy").number() - 0.5);
    EXPECT_NEAR(mixed.at("ground_state.virial").number(), 0, 1e-6);
    EXPECT_LT(summary_of(immiscible, resources()).at("ground_state.energy").number(),
              mixed.at("starts.0.energy").number() - 0.5);

    const Case upper = line({"model.contact=10", "model.coupling=[[0, 1], [1, 0]]",
                             "initial={ psi = 'exp(-x^2/2)', mass = 1 }", "ground_state={}"});
    EXPECT_NEAR(summary_of(upper, resources()).at("ground_state.energy").number(), 1.9471272151 - 1, 1e-9);
}

TEST(Mixture, KeysThatDisagreeAreRefused) {
    const auto reading = [](const std::vector<std::string>& assignments) {
        return [=] { summary_of(line(assignments)); };
    };
    EXPECT_THAT(reading({"model.contact=[[1, 2], [3, 1]]"}), is_refused("model.contact.1.0", "symmetric"));
    EXPECT_THAT(reading({"model.contact=[[1, 't'], ['2*t', 1]]"}), is_refused("symmetric"));
    EXPECT_THAT(reading({"model.contact=[1, 2]"}), is_refused("model.contact", "matrix"));
    EXPECT_THAT(reading({"model.coupling=[[0, 'i'], ['i', 0]]"}),
                is_refused("model.coupling.1.0", "Hermitian"));
    EXPECT_THAT(reading({"model.coupling=[['i', 0], [0, 0]]"}), is_refused("diagonal"));
    EXPECT_THAT(reading({"model.coupling=1"}), is_refused("only one"));
    EXPECT_THAT(reading({"initial.psi=[1, 1]", "model.kinetic=[1, 1, 1]"}),
                is_refused("model.kinetic", "list of 2"));
    EXPECT_THAT(reading({"initial.mass=[1, 1, 1, 1, 1]"}), is_refused("initial.mass", "from 1 to 4"));
    EXPECT_THAT(reading({"initial.psi=[]"}), is_refused("initial.psi", "from 1 to 4"));
    EXPECT_THAT(reading({"initial={ psi = [1, 0], mass = [1, 1] }"}), is_refused("initial.psi.1", "mass"));
    EXPECT_THAT(
        reading({"initial.mass=[1, 1]", "evolve={ t_end = 1, dt = 1, scheme = 'predictor-corrector' }"}),
        is_refused("mixture"));
}

}  // namespace
}  // namespace undula::test
