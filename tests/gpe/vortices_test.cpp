#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "gpe/condensate.hpp"
#include "gpe/read_case.hpp"
#include "io/result_folder.hpp"
#include "support.hpp"
#include "undula/gpe.hpp"

namespace undula::test {
namespace {

using testing::IsEmpty;

UNDULA_ON_EACH_DEVICE(Vortices);

Case cloud(const std::vector<std::string>& assignments) {
    return with(condensate({128, 120}, {10, 10}, {"initial.psi=exp(-(x^2 + y^2)/8)"}), assignments);
}

std::vector<gpe::Vortex> vortices_in(const Case& description, const Resources& resources) {
    return gpe::Simulation(description, resources).observables().vortices;
}

TEST_P(Vortices, ImprintedOnesAreFoundWhereTheyWerePutEvenUnderNoise) {
    std::mt19937 random(3);
    std::uniform_real_distribution<double> offset(-0.4, 0.4);
    for (int trial = 0; trial < 12; ++trial) {
        Value::List cores;
        for (int x = -1; x <= 1; ++x) {
            for (int y = -1; y <= 1; ++y)
                cores.emplace_back(
                    Numbers{2 * x + offset(random), 2 * y + offset(random), offset(random) > 0 ? 1.0 : -1.0});
        }
        const double noise = std::array{0.0, 1e-6, 0.02}[trial % 3];
        Case description =
            cloud({fmt::format("initial.noise={}", noise), fmt::format("initial.seed={}", trial)});
        description.settings.set("initial.vortices", cores);
        const std::vector<gpe::Vortex> found = vortices_in(description, resources());
        ASSERT_EQ(found.size(), cores.size()) << trial;
        for (const Value& core : cores) {
            const Numbers put = numbers(core);
            EXPECT_TRUE(std::ranges::any_of(
                found,
                [&](const gpe::Vortex& v) {
                    return v.charge == put[2] && std::hypot(v.x - put[0], v.y - put[1]) <
                                                     (noise > 0.01 ? 0.15 : 0.02);  // of a spacing of 0.16
                }))
                << trial << " " << to_json(core);
        }
    }
}

TEST_P(Vortices, ACoreMayLieOnANodeBeWideOrWindSeveralTimes) {
    const auto count = [&](const std::vector<std::string>& assignments) {
        return summary_of(cloud(assignments), resources()).at("initial.vortices").integer();
    };
    EXPECT_EQ(count({"initial.vortices=[[0, 0]]"}), 1);
    EXPECT_EQ(count({"initial.vortices=[[0, 0.05], [1.25, 0, -1]]"}), 2);
    EXPECT_EQ(count({"initial.vortices=[[0.3, 0.2, -3]]"}), 3);
    EXPECT_EQ(count({"initial.psi=(x + i*y)^7*exp(-(x^2 + y^2)/2)", "initial.noise=1e-3"}), 7);
}

TEST_P(Vortices, NodalLinesNoiseAndFarCoresAreNone) {
    for (const char* const assignment :
         {"initial.psi=x*y*(x - 1.03)*exp(-(x^2 + y^2)/8 + 0.7*i)", "initial.noise=0.1",
          "initial.vortices=[[8, 0]]", "initial.psi=exp(i*pi*x)"})
        EXPECT_THAT(vortices_in(cloud({"initial.noise=1e-12", assignment}), resources()), IsEmpty())
            << assignment;
}

/// Rows are searched in words of 64 cells, and the dark between these vortices crosses words and the box's
/// edge.
TEST_P(Vortices, MoveWithAPeriodicFieldAtAnyLengthOfRow) {
    for (const int ny : {63, 64, 65, 128, 150}) {
        const Values modes = random_values(25, ny);
        const auto find = [&](int shift) {
            Values psi(std::size_t{40} * ny);
            for (int n = 0; n < 40 * ny; ++n) {
                const int i = n / ny;
                for (int m = 0; m < 25; ++m) {
                    const int along_x = m / 5 - 2;
                    psi[n] +=
                        modes[m] *
                        std::polar(1.0, 2 * pi * (along_x * i / 40.0 + (m % 5 - 2.0) * (n - shift) / ny));
                }
                psi[n] *= std::abs(psi[n]);
            }
            gpe::Simulation simulation(condensate({40, ny}, {20, ny / 2.0}, {"initial.psi=1"}), resources());
            simulation.set_psi(psi);
            return simulation.observables().vortices;
        };
        const std::vector<gpe::Vortex> unmoved = find(0);
        ASSERT_FALSE(unmoved.empty());
        for (const int shift : {1, 17, 40}) {
            const std::vector<gpe::Vortex> moved = find(shift);
            ASSERT_EQ(moved.size(), unmoved.size()) << ny;
            for (const gpe::Vortex& a : unmoved) {
                EXPECT_TRUE(std::ranges::any_of(moved,
                                                [&](const gpe::Vortex& b) {
                                                    return a.charge == b.charge &&
                                                           std::hypot(std::remainder(a.x - b.x, 40),
                                                                      std::remainder(a.y + shift - b.y, ny)) <
                                                               1e-9;
                                                }))
                    << ny << " by " << shift;
            }
        }
    }
}

TEST_P(Vortices, TheTableFollowsACoreInTheMiddlePlaneOfEachComponent) {
    // In an ideal gas the core circles at the trap frequency; the other component's sits still.
    const Result result =
        run(condensate({64, 64, 24}, {7, 7, 6},
                       {"model.trap=[1, 1, 1]", "evolve={ t_end = 1, dt = 0.05 }", "output.every=0.5",
                        "initial.psi=['(x - 0.5 - z + i*y)*exp(-(x^2 + y^2 + z^2)/2)', '(x - i*y)*exp(-(x^2 "
                        "+ y^2 + z^2)/2)']"}),
            {.resources = resources()});
    EXPECT_THAT(column(result, "vortices", "t"), are_near({0, 0, 0.5, 0.5, 1, 1}, 1e-14));
    EXPECT_THAT(column(result, "vortices", "component"), are_near({0, 1, 0, 1, 0, 1}, 0));
    EXPECT_THAT(column(result, "vortices", "charge"), are_near({1, -1, 1, -1, 1, -1}, 0));
    EXPECT_THAT(column(result, "vortices", "x"),
                are_near({0.5, 0, 0.5 * std::cos(0.5), 0, 0.5 * std::cos(1), 0}, 0.01));
    EXPECT_THAT(column(result, "vortices", "y"),
                are_near({0, 0, 0.5 * std::sin(0.5), 0, 0.5 * std::sin(1), 0}, 0.01));
    EXPECT_THAT(column(result, "observables", "vortices"), are_near({2, 2, 2}, 0));
}

/// On a GPU, a plane this large is searched while the next steps run, if there are ten of them before the
/// next row.
Case large_plane(const std::vector<std::string>& assignments) {
    return with(
        condensate(
            {512, 512}, {8, 8},
            {"model={ trap = [1, 1], contact = [[5, 4], [4, 5]] }",
             "initial.psi=['(x - 0.5 + i*y)*exp(-(x^2 + y^2)/2)', '(x - i*y + i)*exp(-(x^2 + y^2)/2)']",
             "evolve={ t_end = 0.05, dt = 0.001, order = 2 }", "output.every=0.01",
             "output.integrals={ moment = 'x*density' }"}),
        assignments);
}

TEST_P(Vortices, RowsDoNotDependOnWhatRunsBesideTheSearch) {
    const Result sparse = run(large_plane({}), {.resources = resources()});
    const Result dense = run(large_plane({"output.every=0.005"}), {.resources = resources()});
    for (const auto& [table, name, per_row] : {std::tuple{"vortices", "t", 2},
                                               {"vortices", "x", 2},
                                               {"vortices", "y", 2},
                                               {"vortices", "component", 2},
                                               {"observables", "energy", 1},
                                               {"observables", "moment", 1}}) {
        const Numbers all = column(dense, table, name);
        Numbers expected;
        for (Index n = 0; n < std::ssize(all); ++n) {
            if (n / per_row % 2 == 0) expected.push_back(all[n]);
        }
        ASSERT_EQ(expected.size(), 6 * per_row);
        EXPECT_THAT(column(sparse, table, name), are_near(expected, 0)) << name;
    }
}

/// At first the state that is searched is the one that the steps change, and later a copy.
TEST_P(Vortices, FetchedLaterAreThoseOfTheStateBeforeTheSteps) {
    for (const char* const scheme : {"evolve.order=2", "evolve.scheme=predictor-corrector"}) {
        const gpe::Problem problem =
            gpe::read_case(cloud({"model.trap=[1, 1]", "initial.vortices=[[0.5, 0.2]]",
                                  "evolve={ t_end = 1, dt = 0.01 }", scheme}));
        const auto gas = gpe::make_condensate(problem, device(), Precision::f64);
        for (const double t : {0.1, 0.2}) {
            const gpe::Vortex before = gas->vortices().at(0);
            auto later = gas->vortices_later();
            gas->advance_to(t);
            gas->settle();
            const std::vector<gpe::Vortex> fetched = later.get();
            ASSERT_EQ(fetched.size(), 1);
            EXPECT_EQ(fetched[0].x, before.x);
            EXPECT_EQ(fetched[0].y, before.y);
            EXPECT_NE(gas->vortices().at(0).y, before.y);
        }
    }
}

TEST_P(Vortices, TheLastRowBeforeAFailureIsKept) {
    const ScratchFolder folder;
    EXPECT_THROW(run(large_plane({"model.potential=sqrt(0.025 - t)*x"}),
                     {.resources = resources(), .out = folder.path()}),
                 RunError);
    const io::hdf5::Dataset times =
        io::hdf5::File::open(folder.path() / io::result_name).dataset("observables/t");
    EXPECT_EQ(times.read({0}, times.shape()), (Values{0, 0.01, 0.02}));
}

}  // namespace
}  // namespace undula::test
