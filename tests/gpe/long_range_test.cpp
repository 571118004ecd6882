#include <fmt/core.h>

#include <cmath>

#include "gpe/hamiltonian.hpp"
#include "gpe/read_case.hpp"
#include "support.hpp"
#include "undula/gpe.hpp"

namespace undula::test {
namespace {

using Triple = std::array<double, 3>;

UNDULA_ON_EACH_DEVICE(LongRange);

/// The first long-range term's potential, for the case's initial state as given.
std::vector<double> potential_of(const Case& description, const Device& device) {
    const gpe::Problem problem = gpe::read_case(description);
    gpe::Hamiltonian<double> hamiltonian(device, problem.stages[0].grid, problem.stages[0].model);
    gpe::State<double> psi = hamiltonian.new_state();
    psi.prepare(problem.initial);
    std::vector<double> phi(psi.grid().size());
    device.copy(phi.data(), hamiltonian.long_range(psi.components(), 0), phi.size() * sizeof(double));
    return phi;
}

/// The dipolar potential of a Gaussian density of unit mass and widths s, as an integral over its spreading:
/// -rho - 3/2 int G_t [(sum n x/v)^2 - sum n^2/v] dt, where G_t has the variances v = s^2 + t.
double gaussian_potential(const Triple& s, const Triple& n, const Triple& x) {
    const auto spread = [&](long double t, bool differentiate) {
        long double gaussian = 1;
        long double slope = 0;
        long double curvature = 0;
        for (int a = 0; a < 3; ++a) {
            const long double v = s[a] * s[a] + t;
            gaussian *= std::exp(-x[a] * x[a] / (2 * v)) / std::sqrt(2 * pi * v);
            slope += n[a] * x[a] / v;
            curvature += n[a] * n[a] / v;
        }
        return differentiate ? gaussian * (slope * slope - curvature) : gaussian;
    };
    long double integral = 0;
    for (int node = -600; node < 400; ++node)
        integral += std::exp(node / 10.0L) * spread(std::exp(node / 10.0L), true) / 10;
    return static_cast<double>(-spread(0, false) - 1.5 * integral);
}

Case gaussian(const std::vector<int>& points, const Triple& s, double widths) {
    return condensate(
        points, {widths * s[0], widths * s[1], widths * s[2]},
        {"model.dipolar.strength=1",
         fmt::format("initial.psi=exp(-((x/{0})^2 + (y/{1})^2 + (z/{2})^2)/4)/sqrt((2*pi)^1.5*{0}*{1}*{2})",
                     s[0], s[1], s[2])});
}

TEST(GaussianPotential, MatchesTabulatedValues) {
    EXPECT_NEAR(gaussian_potential({1, 1, 1}, {0, 0, 1}, {0, 0, 2}), -2.689225448271152e-2, 1e-16);
    EXPECT_NEAR(gaussian_potential({1, 1, 0.125}, {0, 0, 1}, {0, 0, 0}), 7.581705546829457e-1, 1e-15);
}

TEST_P(LongRange, TheDipolarPotentialIsAtRoundOffForAnyAxisAndBox) {
    struct Trial {
        std::vector<int> points;
        Triple widths;
        Triple axis;
    };
    const std::vector<Trial> trials = {{{60, 60, 60}, {1, 0.8, 0.5}, {0, 0, 1}},
                                       {{59, 63, 61}, {1, 0.8, 0.5}, {2.0 / 3, -1.0 / 3, 2.0 / 3}},
                                       {{60, 60, 60}, {1, 1, 1e-3}, {0.6, 0, 0.8}},
                                       {{60, 60, 60}, {1e-2, 1, 30}, {0.6, 0.8, 0}},
                                       {{60, 60, 60}, {1e3, 1, 1}, {1, 0, 0}}};
    const Device on = device();
    for (const auto& [points, s, n] : trials) {
        const Case description =
            with(gaussian(points, s, 9), {fmt::format("model.dipolar.axis=[{}, {}, {}]", n[0], n[1], n[2])});
        const Grid grid = gpe::read_case(description).stages[0].grid;
        const std::vector<double> phi = potential_of(description, on);
        const double peak_density = 1 / (std::pow(2 * pi, 1.5) * s[0] * s[1] * s[2]);
        for (const Shape& at : std::vector<Shape>{
                 {30, 30, 30}, {33, 27, 35}, {0, 0, 0}, {58, 0, 31}, {30, 31, 59}, {12, 40, 30}}) {
            const Triple x{grid.axes[0].node(at[0]), grid.axes[1].node(at[1]), grid.axes[2].node(at[2])};
            EXPECT_NEAR(phi[(at[0] * points[1] + at[1]) * points[2] + at[2]] / peak_density,
                        gaussian_potential(s, n, x) / peak_density, 1e-13)
                << testing::PrintToString(s) << " at " << testing::PrintToString(at);
        }
    }
}

TEST_P(LongRange, ATubeHasImagesAlongZAlone) {
    constexpr int images = 300;
    const Triple s{1, 0.5, 0.4};
    const Triple n{2.0 / 7, -3.0 / 7, 6.0 / 7};
    const Case tube =
        with(gaussian({60, 63, 59}, s, 9), {"model.dipolar.boundary=tube", "model.dipolar.axis=[2, -3, 6]"});
    const Grid grid = gpe::read_case(tube).stages[0].grid;
    const double period = grid.axes[2].period();
    const std::vector<double> phi = potential_of(tube, device());
    for (const Shape& at : std::vector<Shape>{{30, 31, 29}, {0, 62, 0}, {35, 20, 58}}) {
        // The farther images are point dipoles on the axis; what that leaves out falls as images^-4.
        double expected =
            3 / (4 * pi) * (1 - 3 * n[2] * n[2]) / std::pow(period, 3) / std::pow(images + 0.5, 2);
        for (int image = -images; image <= images; ++image)
            expected += gaussian_potential(s, n,
                                           {grid.axes[0].node(at[0]), grid.axes[1].node(at[1]),
                                            grid.axes[2].node(at[2]) + image * period});
        EXPECT_NEAR(phi[(at[0] * 63 + at[1]) * 59 + at[2]], expected, 1e-11);
    }
}

TEST_P(LongRange, AUniformTubeHasTheEnergyOfItsDipolesAngle) {
    // For a round cross section the kernel averages to -1 along the tube and 1/2 across it, times the
    // contact's.
    const Case tube = condensate({48, 48, 4}, {8, 8, 1},
                                 {"model={ contact = 1, dipolar = { strength = 1, boundary = 'tube' } }",
                                  "initial.psi=exp(-(x^2 + y^2)/4)"});
    const auto ratio = [&](const char* axis) {
        const gpe::EnergyParts parts = gpe::Simulation(with(tube, {axis}), resources()).observables().parts;
        return parts.dipolar / parts.contact;
    };
    EXPECT_NEAR(ratio("model.dipolar.axis=[0, 0, 1]"), -1, 1e-11);
    EXPECT_NEAR(ratio("model.dipolar.axis=[1, 2, 0]"), 0.5, 1e-11);
}

TEST_P(LongRange, TheSphericalCutIsExactForASmallCloud) {
    const Case small = with(gaussian({72, 72, 72}, {1, 0.8, 0.7}, 1),
                            {"grid.box=[[-14, 14], [-14, 14], [-14, 14]]", "model.dipolar.axis=[1, 0, 1]"});
    const double free = gpe::Simulation(small, resources()).observables().parts.dipolar;
    const double cut = gpe::Simulation(with(small, {"model.dipolar.boundary=sphere"}), resources())
                           .observables()
                           .parts.dipolar;
    EXPECT_NEAR(cut, free, 1e-14);
}

TEST_P(LongRange, ThePeriodicKernelActsOnADensityWaveByItsAngle) {
    const Case wave = condensate({16, 12, 20}, {2, 1.5, 1},
                                 {"model.dipolar={ strength = 2, axis = [1, 0, 1], boundary = 'periodic' }",
                                  "initial.psi=sqrt(1 + 0.5*cos(2*pi*(x/4 + z/2)))"});
    // strength/2 volume 0.5^2/2 (3 cos^2 - 1), with cos^2 = 0.9.
    EXPECT_NEAR(gpe::Simulation(wave, resources()).observables().parts.dipolar, 5.1, 1e-13);
}

TEST_P(LongRange, ALopsidedKernelEqualsTheDirectSum) {
    const std::array kernels = {"exp(0.2*x)", "exp(0.2*x)*sin(1 + y - x)",
                                "exp(0.2*x)*sin(1 + y - x) + z*(1 + x*y)"};
    const std::array states = {"2 + sin(3*x)", "2 + sin(3*x + y^2)", "2 + sin(3*x + y^2 - z)"};
    const Device on = device();
    for (const std::vector<int>& points :
         std::vector<std::vector<int>>{{30}, {17}, {9, 14}, {10, 11}, {6, 7, 8}, {11, 5, 13}}) {
        const std::size_t rank = points.size();
        const Case description = condensate(
            points, std::vector(rank, 1.5),
            {"model.nonlocal.strength=3", fmt::format("model.nonlocal.kernel={}", kernels[rank - 1]),
             fmt::format("initial.psi={}", states[rank - 1])});
        const Grid grid = gpe::read_case(description).stages[0].grid;
        const Formula kernel(kernels[rank - 1], {.variables = {"x", "y", "z"}});
        const Formula psi(states[rank - 1], {.variables = {"x", "y", "z"}});
        const auto position = [&, shape = grid.shape()](Index n) {
            return Triple{grid.axes[0].node(n / shape[2] / shape[1]),
                          grid.axes[1].node(n / shape[2] % shape[1]), grid.axes[2].node(n % shape[2])};
        };
        Values expected(grid.size());
        for (Index n = 0; n < grid.size(); ++n) {
            for (Index m = 0; m < grid.size(); ++m) {
                const Triple a = position(n);
                const Triple b = position(m);
                expected[n] += 3 * grid.cell_volume() *
                               kernel(Triple{a[0] - b[0], a[1] - b[1], a[2] - b[2]}) * std::pow(psi(b), 2);
            }
        }
        const std::vector<double> phi = potential_of(description, on);
        EXPECT_LT(distance(Values(phi.begin(), phi.end()), expected), 1e-14)
            << testing::PrintToString(points);
    }
}

TEST_P(LongRange, BothTermsWithAPotentialConserveTheEnergy) {
    for (const char* boundary : {"free", "sphere", "periodic"}) {
        gpe::Simulation simulation(
            condensate(
                {36, 36, 36}, {7, 7, 7},
                {"model={ trap = [1, 1, 1.2], contact = 5, potential = '0.3*x' }",
                 "model.nonlocal={ strength = 4, kernel = 'exp(-x^2 - z^2/3)' }",
                 fmt::format("model.dipolar={{ strength = 3, axis = [1, 1, 0], boundary = '{}' }}", boundary),
                 "evolve={ t_end = 1, dt = 0.025 }"}),
            resources());
        const gpe::Observables start = simulation.observables();
        simulation.advance_to(0.5);
        const gpe::Observables end = simulation.observables();
        EXPECT_GT(std::abs(end.parts.nonlocal - start.parts.nonlocal), 1e-2);
        EXPECT_GT(std::abs(end.parts.dipolar - start.parts.dipolar), 1e-4);
        EXPECT_NEAR(end.energy, start.energy, 1e-7) << boundary;  // dt^4
    }
}

}  // namespace
}  // namespace undula::test
