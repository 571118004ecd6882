// Every way to solve the same equations must give the same phases, to rounding.
#include <fmt/core.h>

#include <random>

#include "device/simd.hpp"
#include "emulated_gpu.hpp"
#include "scattering/cases.hpp"
#include "scattering/kinematics.hpp"

namespace undula::test {
namespace {

using namespace scattering;

UNDULA_ON_EACH_DEVICE(Reduction);

std::vector<Coupling> all_kinds() {
    return {ct_1s0, c_3s1, c_3s1_3d1, c_3p0, c1, c4, g_a, cutoff, regulator_power};
}

TEST_P(Reduction, AgreesWithTheComplexLuForRandomCouplingsAndMeshes) {
    std::mt19937 random(1);
    const auto draw = [&](double size) { return std::uniform_real_distribution(-size, size)(random); };
    for (int trial = 0; trial < 8; ++trial) {
        const Case description =
            chiral({fmt::format("potential.couplings={{Ct_1S0={}, Ct_3S1={}, C_3S1={}, C_3S1_3D1={}, "
                                "C_3P0={}, C_3P2={}, c3={}}}",
                                draw(0.4), draw(0.4), draw(2), draw(2), draw(5), draw(3), draw(6)),
                    fmt::format("mesh={{kind='{}', points={}}}", trial % 2 == 0 ? "finite" : "tangent",
                                3 + 5 * trial),
                    "kinematics.energies=[0.01, 3, 40, 170, 340]", "channels.j_max=2"});
        const Value fast = summary_of(description, resources());
        const Value slow = summary_of(with(description, {"scheme.method=lu"}), resources());
        for (const auto& [name, phases] : slow.at("phases").table())
            EXPECT_THAT(numbers(fast.at("phases").at(name)), are_near(numbers(phases), 1e-7))
                << name << " in trial " << trial;
    }
}

TEST_P(Reduction, GivesEachSampleItsOwnPhasesAtAnyOrder) {
    for (const int points : {1, 2, 5, 16, 21, 31, 33, 48, 70}) {
        const MeshRule rule{.points = points, .scale = 800, .is_given = true};
        EXPECT_THAT(
            solve_random_samples(device(), rule, all_kinds(), 11),
            are_near(solve_random_samples(Device(1, InstructionSet::baseline), rule, all_kinds(), 11), 1e-7))
            << points << " points";
    }
}

TEST(ReductionInRegisters, AgreesWithTheCpuOnAnEmulatedGpu) {
    for (const auto& [points, free] : {std::pair(20, std::vector{c3, c_3s1}), std::pair(31, all_kinds())}) {
        const MeshRule rule{.points = points, .scale = 800, .is_given = true};
        EXPECT_THAT(solve_random_samples(emulated_gpu(), rule, free, 3),
                    are_near(solve_random_samples(Device(1), rule, free, 3), 1e-7));
    }
}

TEST_P(Reduction, IsSafeOnAndBesideEveryNode) {
    const Mesh mesh({.points = 24, .scale = 750});
    std::vector<double> momenta;
    for (const double node : mesh.momenta()) {
        for (const double offset : {0.0, 1e-12, -1e-8, 1e-5, -9.9e-4, 1.01e-3}) {
            if (node < 480) momenta.push_back(node * (1 + offset) / hbar_c);
        }
    }
    Case description = chiral({"channels.names=['1S0', '3S1']", "kinematics={}"});
    description.settings.set("kinematics.momenta", momenta);
    const Value given = summary_of(with(description, {"mesh={points=24, scale=750}"}), resources());
    const Value converged = summary_of(with(description, {"mesh={points=61, scale=777}"}), resources());
    ASSERT_FALSE(given.at("mesh.interpolated").flag());
    for (const auto& [name, phases] : converged.at("phases").table())
        EXPECT_THAT(numbers(given.at("phases").at(name)), are_near(numbers(phases), 2e-6)) << name;
}

/// The 3P2 wave has a narrow resonance here, and the Blatt-Biedenharn labels swap.
TEST_P(Reduction, InterpolatesADenseSweepThroughResonancesAndJumps) {
    for (const char* convention : {"stapp", "blatt-biedenharn"}) {
        const Case sweep = chiral({"potential.couplings.C_3P2=-1.22", "channels.j_max=2",
                                   std::string("channels.convention=") + convention,
                                   "kinematics.energies={from=0.001, to=350, count=20001}"});
        const Result dense = run(sweep, {.resources = resources()});
        EXPECT_TRUE(dense.summary.at("mesh.interpolated").flag());
        EXPECT_EQ(dense.summary.find("phases"), nullptr);

        const auto thinned = [](const Numbers& all) {
            Numbers few;
            for (std::size_t n = 0; n < all.size(); n += 1 + n / 10) few.push_back(all[n]);
            return few;
        };
        Case single = with(sweep, {"mesh.points=60"});
        single.settings.set("kinematics.energies", thinned(column(dense, "phases", "energy")));
        const Value direct = summary_of(single, resources());
        ASSERT_FALSE(direct.at("mesh.interpolated").flag());
        for (const auto& [name, phases] : direct.at("phases").table())
            EXPECT_THAT(thinned(column(dense, "phases", name)), are_near(numbers(phases), 1e-5))
                << name << " by " << convention;
    }
}

}  // namespace
}  // namespace undula::test
