// Against solutions of the continuum, with nothing fitted. Each tolerance is about twice the grid's error.
#include <fmt/format.h>

#include <cmath>

#include "cases.hpp"
#include "core/embedded.hpp"

namespace undula::test {
namespace {

using Complex = std::complex<double>;
using namespace std::complex_literals;

UNDULA_ON_EACH_DEVICE(Optics);

Case example(const std::string& name) {
    return parse_case(std::ranges::find(embedded::examples(), name + ".toml", &embedded::File::name)->text);
}

Numbers cross_section(const Value& summary, int flux) {
    return numbers(summary.at(fmt::format("fluxes.{}.cross_section", flux)));
}

/// The reflectance and the transmittance of a film between a vacuum and a substrate.
std::array<double, 2> airy(Complex epsilon, double thickness, double substrate, double frequency) {
    const Complex n = std::sqrt(epsilon);
    const Complex front = (1.0 - n) / (1.0 + n);
    const Complex back = (n - substrate) / (n + substrate);
    const Complex delay = std::exp(-2i * pi * frequency * thickness * n);
    const Complex echoes = 1.0 + front * back * delay * delay;
    return {std::norm((front + back * delay * delay) / echoes),
            substrate * std::norm((1.0 + front) * (1.0 + back) * delay / echoes)};
}

/// The scattering efficiency of a sphere of size x = k R, or of a cylinder with E along or across its axis.
enum class Body : std::uint8_t { sphere, cylinder_along, cylinder_across };

double mie(Body body, double index, double x) {
    const bool is_sphere = body == Body::sphere;
    double sum = 0;
    for (int m = is_sphere ? 1 : 0; m < 25; ++m) {
        const auto regular = [&](int n, double z) {
            return is_sphere ? z * std::sph_bessel(n, z) : std::cyl_bessel_j(n, z);
        };
        const auto outgoing = [&](int n, double z) {
            return Complex(regular(n, z), is_sphere ? z * std::sph_neumann(n, z) : std::cyl_neumann(n, z));
        };
        const auto slope = [&](const auto& f, double z) {
            return (m + (is_sphere ? 1 : 0)) / z * f(m, z) - f(m + 1, z);
        };
        const auto term = [&](double contrast) {
            const double inside = contrast * slope(regular, index * x) / regular(m, index * x);
            return std::norm((inside * regular(m, x) - slope(regular, x)) /
                             (inside * outgoing(m, x) - slope(outgoing, x)));
        };
        sum += is_sphere ? (2 * m + 1) / x * (term(index) + term(1 / index))
                         : (m == 0 ? 1 : 2) * term(body == Body::cylinder_along ? index : 1 / index);
    }
    return 2 * sum / x;
}

Case line(const std::vector<std::string>& assignments) {
    return with(maxwell_case({601}, {"boundary={ all = 'pml', pml_cells = 40 }", "time.until_decayed=1e-7",
                                     "source=[{ signal = { ricker = 0.007 } }]",
                                     "source.0.plane_wave={ direction = '+x', box = [[100, 600]] }",
                                     "flux=[{ box = [[70, 70]] }, { box = [[450, 450]] }]",
                                     "output.wavelengths=[420, 210, 170]"}),
                assignments);
}

TEST_P(Optics, FollowsFresnelAtNormalIncidence) {
    for (const char* const medium : {"epsilon", "mu"}) {
        const Value summary =
            summary_of(line({fmt::format("medium.{}=where(x > 300.2, 2.25, 1)", medium)}), resources());
        EXPECT_THAT(cross_section(summary, 0), are_near({-0.04, -0.04, -0.04}, 1e-4));
        EXPECT_THAT(cross_section(summary, 1), are_near({0.96, 0.96, 0.96}, 1e-4));
    }
}

/// Between walls 60 cells apart, a mode of wavelength 60 is two plane waves at 30 degrees.
TEST_P(Optics, FollowsFresnelAtThirtyDegreesInBothPolarisations) {
    for (const auto& [component, shape, reflection] :
         {std::tuple{"ez", "sin", 0.240408}, std::tuple{"hz", "cos", 0.158900}}) {
        const Case empty = maxwell_case(
            {241, 61},
            {"boundary={ x = 'pml', pml_cells = 30 }", "time.t_end=2500", "output.wavelengths=[60]",
             fmt::format("source=[{{ profile = '{}(pi*y/60)*(abs(x - 50.2) < 0.4)', component = '{}', "
                         "signal = 'exp(-((t - 750)/200)^2)*sin(2*pi*(t - 750)/60)' }}]",
                         shape, component),
             fmt::format("receiver=[{{ position = [90, 20], component = '{}' }}]", component)});
        const Complex incident = spectrum(run(empty, {.resources = resources()}), 0);
        const Complex total =
            spectrum(run(with(empty, {"medium={ epsilon = 'where(x > 140.5, 2.25, 1)', subpixel = true }"}),
                         {.resources = resources()}),
                     0);
        EXPECT_NEAR(std::abs(total / incident - 1.0), reflection, 2e-3) << component;
    }
}

TEST_P(Optics, SeesASlabWhoseFacesLieBetweenNodes) {
    for (const double conductivity : {0.0, 0.05}) {
        const Value summary = summary_of(
            line({fmt::format(
                "medium={{ epsilon = '1 + 11.25*{0}', conductivity = '{1}*{0}', subpixel = true }}",
                "(x > 300.2)*(x < 330.9)", conductivity)}),
            resources());
        for (int n = 0; const double f : numbers(summary.at("frequencies"))) {
            const auto [r, t] = airy(12.25 + conductivity / (2i * pi * f), 30.7, 1, f);
            EXPECT_NEAR(-cross_section(summary, 0)[n], r, 5e-3);
            EXPECT_NEAR(cross_section(summary, 1)[n++], t, 5e-3);
        }
    }
}

/// The poles of Rakić et al. are unstable at the step that a vacuum would allow.
TEST_P(Optics, SeesGoldOnAGridOfFiveNanometres) {
    constexpr double ev = 0.806554;
    constexpr std::array<std::array<double, 3>, 6> poles{{{0.760, 0, 0.053},
                                                          {0.024, 0.415, 0.241},
                                                          {0.010, 0.830, 0.345},
                                                          {0.071, 2.969, 0.870},
                                                          {0.601, 4.304, 2.494},
                                                          {4.384, 13.32, 2.214}}};
    for (const Precision precision : {Precision::f64, Precision::f32}) {
        const Value summary = summary_of(example("gold-film"), resources(precision));
        EXPECT_LT(summary.at("dt").number(), 0.97 * 0.005);
        EXPECT_TRUE(summary.at("warnings").list().empty());
        for (int n = 0; const double f : numbers(summary.at("frequencies"))) {
            Complex epsilon = 1;
            for (const auto& [strength, resonance, width] : poles)
                epsilon += strength * 9.03 * 9.03 /
                           (resonance * resonance - std::pow(f / ev, 2) + 1i * width * f / ev);
            const auto [r, t] = airy(epsilon, 0.03, 1.5, f);
            EXPECT_NEAR(-cross_section(summary, 0)[n], r, 4e-3);
            EXPECT_NEAR(cross_section(summary, 1)[n++], t, 4e-3);
        }
    }
}

/// E/J = -(i k/4 pi r)(1 + 1/ikr - 1/(kr)^2) exp(-ikr) beside it, and it radiates k^2 |J|^2/6 pi.
TEST_P(Optics, HasTheFieldAndThePowerOfADipole) {
    const double k = 2 * pi / 24;
    const Complex current = 2 * 24 / std::sqrt(pi) / std::numbers::e * std::exp(-1.5i * k * 24.0);
    const Complex ikr = 10i * k;
    const Complex field =
        -1i * k / (40 * pi) * (1.0 + 1.0 / ikr + 1.0 / (ikr * ikr)) * std::exp(-ikr) * current;
    for (const char* const component : {"ez", "hz"}) {
        const char* const z = component[0] == 'e' ? "21.5" : "21";
        const char* const xy = component[0] == 'e' ? "" : ".5";
        const Result result = run(
            maxwell_case({43, 43, 43},
                         {"boundary={ all = 'pml', pml_cells = 8 }", "time={ dt = 0.5, steps = 240 }",
                          "output={ wavelengths = [24], fields = [] }",
                          "flux=[{ box = [[15, 27], [15, 27], [15, 27]] }]",
                          fmt::format("source=[{{ position = [21{0}, 21{0}, {1}], component = '{2}', signal "
                                      "= {{ ricker = '1/24' }} }}]",
                                      xy, z, component),
                          fmt::format("receiver=[{{ position = [31{0}, 21{0}, {1}], component = '{2}' }}]",
                                      xy, z, component)}),
            {.resources = resources()});
        EXPECT_LT(std::abs(spectrum(result, 0) / field - 1.0), 0.015) << component;
        EXPECT_NEAR(result.summary.at("fluxes.0.power.0").number() / (k * k * std::norm(current) / (6 * pi)),
                    1, 0.01);
    }
}

TEST_P(Optics, ScattersFromACylinderAsMieFound) {
    ASSERT_NEAR(mie(Body::cylinder_along, 1.5, 2 * pi * 15 / 40), 3.251201, 1e-6);
    for (const auto& [component, body] :
         {std::pair{"ez", Body::cylinder_along}, std::pair{"hz", Body::cylinder_across}}) {
        const Value summary = summary_of(
            maxwell_case(
                {81, 81},
                {"medium={ epsilon = 'where((x - 40.3)^2 + (y - 39.9)^2 < 225, 2.25, 1)', subpixel = true }",
                 "boundary.all=pml", "time.until_decayed=1e-5", "output.wavelengths=[40, 55, 80]",
                 "flux=[{ box = [[15, 65], [15, 65]] }]",
                 fmt::format("source=[{{ plane_wave = {{ direction = '-y', box = [[20, 60], [20, 60]] }}, "
                             "component = '{}', "
                             "signal = {{ ricker = 0.02 }} }}]",
                             component)}),
            resources());
        for (int n = 0; const double f : numbers(summary.at("frequencies")))
            EXPECT_NEAR(cross_section(summary, 0)[n++] / (30 * mie(body, 1.5, 2 * pi * 15 * f)), 1, 0.008)
                << component;
    }
}

TEST_P(Optics, ScattersFromASphereAsMieFound) {
    ASSERT_NEAR(mie(Body::sphere, 1.55, 2 * pi * 0.525 / 0.6328), 3.10543,
                1e-5);  // Bohren and Huffman's example
    const Value summary =
        summary_of(with(example("mie-sphere"), {"output.fields=[]"}), resources(Precision::f32));
    for (int n = 0; const double f : numbers(summary.at("frequencies")))
        EXPECT_NEAR(cross_section(summary, 0)[n++] / (pi * 0.09 * mie(Body::sphere, 1.5, 2 * pi * 0.3 * f)),
                    1, 0.015)
            << 1 / f;
}

/// The values are those of Meep 1.25 on the same grid, from `bench/meep_peer.py bend`.
TEST_P(Optics, GoesRoundABendAsInMeep) {
    constexpr std::array entering{1.7781e-5, 6.6745e-5, 1.1495e-4, 1.1682e-4,
                                  8.2940e-5, 4.6190e-5, 2.1860e-5};
    constexpr std::array leaving{0.93976, 0.92647, 0.90592, 0.88285, 0.85867, 0.83560, 0.81119};
    const Value summary = summary_of(
        with(example("waveguide-bend"), {"output={ wavelengths = { from = 1.3, to = 1.9, count = 7 } }"}),
        resources());
    const Numbers before = numbers(summary.at("fluxes.0.power"));
    const Numbers after = numbers(summary.at("fluxes.1.power"));
    for (std::size_t n = 0; n < entering.size(); ++n) {
        EXPECT_NEAR(before[n] / entering[n], 1, 5e-3);
        EXPECT_NEAR(after[n] / before[n], leaving[n], 5e-4);
    }
}

/// Against a box whose walls are not heard.
TEST_P(Optics, HasLayersThatHardlyReflect) {
    const auto heard = [&](int half, const std::string& boundary) {
        return run(maxwell_case({2 * half + 1, 2 * half + 1},
                                {fmt::format("grid.box=[[-{0}, {0}], [-{0}, {0}]]", half), boundary,
                                 "time={ dt = 0.5, steps = 400 }",
                                 "source=[{ position = [0, 0], signal = { ricker = 0.05 } }]",
                                 "receiver=[{ positions = [[28, 0], [-28, 28]] }]"}),
                   {.resources = resources()});
    };
    const Result free = heard(125, "boundary.all=fixed");
    for (const auto& [cells, decibels] : {std::pair{10, -84}, std::pair{20, -108}}) {
        const Result found =
            heard(30 + cells, fmt::format("boundary={{ all = 'pml', pml_cells = {} }}", cells));
        for (const int n : {0, 1})
            EXPECT_LT(20 * std::log10(largest_difference(trace(found, n), trace(free, n)) /
                                      largest_size(trace(free, n))),
                      decibels);
    }
}

/// A dipole at a metal that runs through the layers at the ends of x. The plasma wavelength is 14 cells.
Case on_metal(const std::string& where, int half, const std::vector<std::string>& assignments) {
    return with(
        maxwell_case({2 * half + 1, 41},
                     {fmt::format("grid.box=[[-{0}, {0}], [-20, 20]]", half), "boundary.all=pml",
                      fmt::format("medium.pole=[{{ plasma_frequency = '0.07*({})' }}]", where),
                      "source=[{ position = [0, 0.5], component = 'ey', signal = { ricker = 0.015 } }]",
                      "receiver=[{ position = [6, 0.5], component = 'hz' }]"}),
        assignments);
}

TEST_P(Optics, AbsorbsTheWavesOnALosslessMetal) {
    const std::vector<std::pair<std::string, int>> shapes{{"y < 0", -44},
                                                          {"y < 0.2", -44},
                                                          {"abs(y + 2) < 1.6", -44},
                                                          {"abs(y) > 2.6", -44},
                                                          {"abs(y) > 1.1", -33}};
    for (const auto& [where, decibels] : shapes) {
        const auto after = [&](int steps) {
            return summary_of(on_metal(where, 20, {fmt::format("time.steps={}", steps)}), resources())
                .at("final.max_abs")
                .number();
        };
        EXPECT_LT(after(8000), after(150)) << where;

        const auto heard = [&](int half) {
            return trace(run(on_metal(where, half, {"time.t_end=400"}), {.resources = resources()}), 0);
        };
        const Numbers free = heard(220);
        EXPECT_LT(20 * std::log10(largest_difference(heard(30), free) / largest_size(free)), decibels)
            << where;
    }
}

/// Below its resonance the material is transparent, and so not damped.
TEST_P(Optics, FailsIfALayerAmplifiesASurfaceWave) {
    EXPECT_THAT(
        [&] {
            summary_of(on_metal("y < 0", 20, {"medium.pole.0.frequency=0.03", "time.steps=20000"}),
                       resources());
        },
        testing::ThrowsMessage<RunError>(testing::HasSubstr("end the material before the layer")));
}

}  // namespace
}  // namespace undula::test
