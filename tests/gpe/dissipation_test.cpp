#include <fmt/core.h>

#include <cmath>

#include "support.hpp"
#include "undula/gpe.hpp"

namespace undula::test {
namespace {

UNDULA_ON_EACH_DEVICE(Dissipation);

Values evolved(const Case& description, double t, int steps, const Resources& resources) {
    gpe::Simulation simulation(with(description, {fmt::format("evolve.dt={}", t / steps)}), resources);
    simulation.advance_to(t);
    return simulation.psi();
}

/// The density falls as 1/q, with q = sqrt(1 + 2 L3 t), and the phase is -contact (q - 1)/L3.
TEST_P(Dissipation, AUniformGasLosesAtomsExactlyAtAnyTimeStep) {
    const Case uniform = condensate({16, 12}, {2, 2}, {"model={ contact = 2, loss = 0.5 }", "initial.psi=1"});
    const Values exact(192, std::polar(std::sqrt(0.5), -4.0));
    for (const int steps : {1, 100, 6000})
        EXPECT_LT(distance(evolved(uniform, 3, steps, resources()), exact), 1e-10) << steps;
}

TEST_P(Dissipation, AQuadraticAbsorberNarrowsAGaussianAsAComplexTrapDoes) {
    // With w^2 = 1 - 2 i c, exp(-w x^2/2) is an eigenstate of energy w/2.
    const Case gaussian = condensate(
        {64}, {8}, {"model={ trap = [1], absorber = '0.3*x^2' }", "initial.psi=exp(-sqrt(1 - 0.6*i)*x^2/2)"});
    Values expected = gpe::Simulation(gaussian, resources()).psi();
    for (auto& value : expected)
        value *= std::exp(std::complex(0.0, -0.5) * std::sqrt(std::complex(1.0, -0.6)) * 1.0005);
    gpe::Simulation simulation(with(gaussian, {"evolve.dt=0.001"}), resources());
    simulation.advance_to(1.0005);
    EXPECT_LT(distance(simulation.psi(), expected), 3e-7);  // dt^2/3
}

/// In a round trap x + i y of the centre goes as exp((i - damping)(1 - rotation) t), if it circles
/// anticlockwise.
TEST_P(Dissipation, DampingSpiralsACloudInAtTheRateOfItsMode) {
    const Case circling = condensate({48, 48}, {8, 8},
                                     {"model={ trap = [1, 1], rotation = 0.6, damping = 0.2 }",
                                      "initial={ psi = 'exp(-((x - 1)^2 + y^2)/2 + i*y)', mass = 3 }",
                                      "evolve={ t_end = 2, dt = 0.002 }"});
    const std::complex<double> centre = std::exp(std::complex(-0.2, 1.0) * 0.4 * 2.0);
    for (const Precision precision : {Precision::f64, Precision::f32}) {
        const Value summary = summary_of(circling, resources(precision));
        const bool is_double = precision == Precision::f64;
        EXPECT_THAT(numbers(summary.at("final.center")),
                    are_near({centre.real(), centre.imag()}, is_double ? 2e-6 : 1e-4));
        EXPECT_NEAR(summary.at("final.mass").number(), 3, is_double ? 1e-13 : 1e-5);
        EXPECT_THAT(summary.at("warnings").list(), testing::IsEmpty());
    }
}

TEST_P(Dissipation, DampingLeavesAGroundStateStillItsPhaseToo) {
    gpe::Simulation simulation(
        condensate({96}, {9},
                   {"model={ trap = [1], contact = [[10, 5], [5, 8]], damping = 0.1 }", "evolve.dt=0.001"}),
        resources());
    simulation.ground_state();
    const Values before = simulation.psi();
    simulation.advance_to(0.5);
    EXPECT_LT(distance(simulation.psi(), before), 1e-5);  // dt^2 times the energies
}

TEST_P(Dissipation, EveryMixOfTermsIsOfSecondOrder) {
    const Case cloud = condensate(
        {20, 18, 16}, {5, 5, 5},
        {"model={ trap = [1, 1.2, 1], contact = '5 + t', lhy = 2, loss = '1 + t', absorber = 'y^2/5' }",
         "initial.psi=exp(-((x - 0.5)^2 + y^2 + z^2)/2)"});
    for (const std::vector<std::string>& more : std::vector<std::vector<std::string>>{
             {},
             {"model.dipolar.strength=2", "model.rotation=0.3"},
             {"model.damping=0.2", "model.dipolar.strength=2"},
             {"model.damping=0.2", "model.coupling=[[0, 1], [1, 1]]", "model.kinetic=[0.5, 0.25]"}}) {
        const auto after = [&](int steps) { return evolved(with(cloud, more), 0.2, steps, resources()); };
        EXPECT_NEAR(std::log2(distance(after(10), after(20)) / distance(after(20), after(40))), 2, 0.1)
            << more.size();
    }
}

TEST_P(Dissipation, LookingAtADampedRunChangesNoBit) {
    const Case damped =
        condensate({32, 24}, {6, 6},
                   {"model={ trap = [1, 1], contact = 5, damping = 0.1, loss = 1 }", "evolve.dt=0.01"});
    gpe::Simulation watched(damped, resources());
    for (int step = 1; step <= 5; ++step) {
        watched.advance_to(0.01 * step);
        watched.observables();
    }
    EXPECT_EQ(watched.psi(), evolved(damped, 0.05, 5, resources()));
}

TEST(Dissipations, NeedOrderTwoAndTheRightSign) {
    const auto reading = [](const std::vector<std::string>& assignments) {
        return
            [=] { summary_of(with(condensate({16}, {4}, {"evolve={ t_end = 1, dt = 0.1 }"}), assignments)); };
    };
    EXPECT_THAT(reading({"model.loss=1", "evolve.order=4"}), is_refused("evolve.order", "order is 2"));
    EXPECT_THAT(reading({"model.loss=-1"}), is_refused("model.loss", "negative"));
    EXPECT_THAT(reading({"model.loss=0.5 - t"}),
                testing::ThrowsMessage<RunError>(testing::HasSubstr("t = 0.55 is negative")));
    EXPECT_THAT(reading({"model.damping=-1"}), is_refused("model.damping", "negative"));
    EXPECT_THAT(reading({"model.absorber=t"}), is_refused("model.absorber"));
}

}  // namespace
}  // namespace undula::test
