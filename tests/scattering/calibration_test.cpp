#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "io/text_file.hpp"
#include "scattering/cases.hpp"
#include "scattering/fit.hpp"

namespace undula::test {
namespace {

using namespace scattering;

UNDULA_ON_EACH_DEVICE(Calibration);

/// PWA93 (Stoks et al., 1993).
constexpr const char* singlet =
    "1,1S0,,62.068,0.03\n10,1S0,,59.96,0.11\n50,1S0,,40.54,0.28\n100,1S0,,26.78,0.38\n";
constexpr const char* threshold = ",a_1S0,,-23.740,0.02\n,binding,,2.224575,0.000009\n";
constexpr const char* every_kind = R"(10,1S0,,59.96,0.11
    50,3S1,,62.77,0.1
    50,3D1,,-6.433,0.017
    50,E1,,2.109,0.048
    100,1P1,,-14.52,0.14
    100,3P0,,8.46,0.1
    100,3P1,,-13.24,0.1
    100,E2,,-2.58,0.1
    100,3D2,,17.28,0.06
    49.15,sigma_total,,171,0.5,total,0.01
    50,dsigma,30,14.8,0.1,float,inf
    101,sigma_total,,74.43,0.35,total
    50,dsigma,150,16.1,0.1,float
    50,ay,60,0.2,0.01
    ,a_1S0,,-23.74,0.02
    ,r_1S0,,2.77,0.05
    ,a_3S1,,5.419,0.007
    ,r_3S1,,1.753,0.008
    ,binding,,2.224575,0.001)";

std::vector<Coupling> contacts() {
    return {c_3p2, ct_1s0, c_1s0, ct_3s1, c_3s1, c_3s1_3d1, c_3p0, c_1p1, c_3p1};
}

std::vector<Coupling> everything() {
    std::vector<Coupling> free = contacts();
    free.insert(free.end(), {c1, c3, c4, g_a, cutoff, regulator_power});
    return free;
}

Likelihood likelihood_of(const Device& device, const std::vector<Coupling>& free) {
    return {device, read_case(calibration(every_kind, {})).model(free), {.points = 36, .scale = 820}};
}

Matrix random_samples(const std::vector<Coupling>& free, Index count, double spread) {
    std::mt19937 random(3);
    Matrix samples(count, std::ssize(free));
    for (Index n = 0; n < count; ++n) {
        for (Index d = 0; d < samples.columns(); ++d)
            samples(n, d) = Chiral::nnlo_opt().couplings[free[d]] *
                            std::uniform_real_distribution(1 - spread, 1 + spread)(random);
    }
    return samples;
}

TEST_P(Calibration, PredictsWhatAPlainRunGivesOnBothPaths) {
    for (const std::vector<Coupling>& free : {contacts(), everything(), std::vector{c_3s1_3d1}}) {
        const Matrix samples = random_samples(free, 3, 0.005);
        const Matrix predictions = likelihood_of(device(), free).predict(samples);
        for (Index n = 0; n < samples.rows(); ++n) {
            Case plain = chiral({"channels.j_max=2", "kinematics.energies=[10, 50, 100, 49.15, 101]",
                                 "observables.angles=[30, 150, 60]"});
            for (Index d = 0; d < samples.columns(); ++d)
                plain.settings.set(std::string("potential.couplings.") + describe(free[d]).name,
                                   samples(n, d));
            const Value summary = summary_of(plain, resources());
            Index row = 0;
            for (const char* path :
                 {"phases.1S0.0", "phases.3S1.1", "phases.3D1.1", "phases.E1.1", "phases.1P1.2",
                  "phases.3P0.2", "phases.3P1.2", "phases.E2.2", "phases.3D2.2", "sigma_total.3",
                  "dsigma.1.0", "sigma_total.4", "dsigma.1.1", "ay.1.2", "threshold.1S0.a", "threshold.1S0.r",
                  "threshold.3S1.a", "threshold.3S1.r", "bound.3S1.binding"})
                EXPECT_NEAR(predictions(n, row++) / summary.at(path).number(), 1, 1e-6) << path;
        }
    }
}

TEST_P(Calibration, HasALowRankPathThatIsExactForFarSamples) {
    std::vector<Coupling> free = contacts();
    const Matrix samples = random_samples(free, 70, 3);
    free.push_back(c4);
    Matrix wider(samples.rows(), samples.columns() + 1);
    for (Index n = 0; n < samples.rows(); ++n) {
        std::ranges::copy(samples.row(n), &wider(n, 0));
        wider(n, samples.columns()) = Chiral::nnlo_opt().couplings[c4];
    }
    const Matrix fast = likelihood_of(device(), contacts()).predict(samples);
    const Matrix full = likelihood_of(device(), free).predict(wider);
    for (Index n = 0; n < samples.rows(); ++n) {
        for (Index row = 0; row < fast.columns(); ++row) {
            // Effective ranges, and a binding energy that is extrapolated, are derivatives, which amplify
            // rounding.
            const bool is_derivative =
                row == 15 || row == 17 || (row == 18 && (full(n, row) < 0.1 || full(n, row) > 50));
            EXPECT_NEAR(fast(n, row), full(n, row),
                        (is_derivative ? 1e-5 : 1e-8) * (1 + std::abs(full(n, row))))
                << row;
        }
    }
}

TEST(Gradient, IsTheLimitOfDifferences) {
    for (const std::vector<Coupling>& free : {contacts(), everything()}) {
        Likelihood likelihood = likelihood_of(Device(2), free);
        const Matrix centre = random_samples(free, 1, 0.005);
        const Matrix jacobian = likelihood.differentiate(centre.row(0)).jacobian;
        for (Index d = 0; d < centre.columns(); ++d) {
            constexpr double step = 3e-4;  // an effective range carries a rounding error of 1e-8
            const auto at = [&](double steps) {
                Matrix moved = centre;
                moved(0, d) *= 1 + steps * step;
                return likelihood.predict(moved);
            };
            const std::array values{at(-2), at(-1), at(1), at(2)};
            for (Index row = 0; row < jacobian.rows(); ++row) {
                const double slope = jacobian(row, d) * centre(0, d);
                const double difference =
                    (values[0](0, row) - 8 * values[1](0, row) + 8 * values[2](0, row) - values[3](0, row)) /
                    (12 * step);
                EXPECT_NEAR(slope, difference, 1e-4 * (1 + std::abs(slope)))
                    << describe(free[d]).name << ", row " << row;
            }
        }
    }
}

TEST_P(Calibration, FitsTheSingletPhases) {
    const Value fit =
        summary_of(calibration(singlet, {"fit.free=['Ct_1S0', 'C_1S0']"}), resources()).at("fit");
    EXPECT_NEAR(fit.at("values.Ct_1S0").number(), -0.1510096, 1e-7);
    EXPECT_NEAR(fit.at("errors.C_1S0").number(), 0.00592, 1e-5);
    EXPECT_NEAR(fit.at("correlation.0.1").number(), -0.9991, 1e-4);
    EXPECT_NEAR(fit.at("chi2").number(), 1.4328, 1e-4);
    EXPECT_EQ(fit.at("dof").integer(), 2);
}

TEST(Fit, FindsTheLeadingContactsAtAnyCutoff) {
    const Case leading = calibration(threshold, {"potential.preset=lo450", "fit.free=['Ct_1S0', 'Ct_3S1']"});
    EXPECT_NEAR(summary_of(leading).at("fit.values.Ct_1S0").number(), -0.11307970, 1e-8);
    EXPECT_NEAR(summary_of(leading).at("fit.values.Ct_3S1").number(), -0.08905715, 1e-8);
    for (const int cutoff : {300, 600, 900}) {
        const Value summary =
            summary_of(with(leading, {fmt::format("potential.couplings.cutoff={}", cutoff)}));
        EXPECT_NEAR(summary.at("threshold.1S0.a").number(), -23.74, 1e-4);
        EXPECT_NEAR(summary.at("bound.3S1.binding").number(), 2.224575, 1e-6);
    }
}

TEST(Fit, RecoversPionCouplingsAndTheCutoffFromTheirOwnPhases) {
    const Value truth = summary_of(chiral({"kinematics.energies=[20, 100, 250]", "channels.j_max=2"}));
    std::string rows;
    for (const auto& [name, phases] : truth.at("phases").table()) {
        for (int n = 0; n < 3; ++n)
            rows += fmt::format("{},{},,{},0.01\n", truth.at("energies").list()[n].number(), name,
                                phases.list()[n].number() + (name[0] == 'E' ? 0 : 180 * n));
    }
    const Value fit =
        summary_of(calibration(rows, {"fit.free=['c3', 'c4', 'g_A', 'cutoff']",
                                      "potential.couplings={c3=-3.5, c4=4, g_A=1.27, cutoff=430}"}))
            .at("fit");
    for (const auto& [name, value] : fit.at("values").table())
        EXPECT_NEAR(value.number(), truth.at("couplings").at(name).number(),
                    0.01 * fit.at("errors").at(name).number())
            << name;
}

/// At a minimum, chi^2 rises by 1 at one error from it, if all else follows.
TEST(Fit, ProfilesTheNormalisationsOut) {
    const Value truth = summary_of(
        chiral({"kinematics.energies=[50]", "channels.j_max=2", "observables.angles=[20, 60, 100, 140]"}));
    const auto rows = [&](const char* norm_error) {
        std::string text;
        for (int n = 0; n < 4; ++n)
            text += fmt::format("50,dsigma,{},{},0.002,Run 1.a,{}\n", 20 + 40 * n,
                                1.05 * truth.at("dsigma.0").list()[n].number(), norm_error);
        return text;
    };
    const Value floating = summary_of(calibration(rows("inf"), {"fit.free=['C_1P1']"})).at("fit");
    EXPECT_EQ(floating.at("norms").table().at(0).key, "Run 1.a");
    EXPECT_NEAR(floating.at("norms").table().at(0).value.number(), 1.05, 1e-6);
    EXPECT_EQ(floating.at("dof").integer(), 2);
    const double moved = floating.at("values.C_1P1").number() + floating.at("errors.C_1P1").number();
    EXPECT_NEAR(summary_of(calibration(rows("inf"), {fmt::format("potential.couplings.C_1P1={}", moved)}))
                    .at("data.chi2")
                    .number(),
                1, 0.01);
    EXPECT_NEAR(summary_of(calibration(rows("0.025"), {})).at("data.chi2").number(), 4, 1e-3);
}

TEST(Fit, SaysSoIfItHasNotConverged) {
    const auto failure = [](const Case& description) {
        try {
            summary_of(description);
        } catch (const RunFailure& failed) {
            EXPECT_FALSE(failed.partial().summary.at("fit.converged").flag());
            EXPECT_TRUE(failed.partial().summary.at("fit.errors.C_1S0").is_null());
            return std::string(failed.what());
        }
        return std::string();
    };
    EXPECT_THAT(failure(calibration(singlet, {"fit={free=['Ct_1S0', 'C_1S0'], max_iterations=1}"})),
                testing::HasSubstr("still moving"));
    EXPECT_THAT(failure(calibration(threshold, {"fit.free=['Ct_1S0', 'C_1S0']"})),
                testing::HasSubstr("do not fix Ct_1S0 and C_1S0"));
}

TEST_P(Calibration, ScansARangeAsItsSamplesScoreOneByOne) {
    for (const char* ranges : {"scan.ranges={C_1P1=[0, 1], Ct_3S1=[-0.16, -0.157]}",
                               "scan.ranges={c3=[-3.9, -3.88], cutoff=[499, 501]}"}) {
        const Case description =
            calibration(every_kind, {ranges, "scan.count=5001", "scan.keep=7", "scan.seed=5"});
        const Result result = run(description, {.resources = resources()});
        const Numbers& chi2 = column(result, "scan", "chi2");
        ASSERT_EQ(chi2.size(), 7);
        EXPECT_TRUE(std::ranges::is_sorted(chi2));
        EXPECT_EQ(column(result, "scan", "sample"),
                  column(run(description, {.resources = {.device = "cpu", .threads = 1}}), "scan", "sample"));
        Case best = calibration(every_kind, {});
        for (const auto& [name, value] : result.summary.at("scan.best").table()) {
            if (name != "chi2") best.settings.set("potential.couplings." + name, value);
        }
        EXPECT_NEAR(summary_of(best).at("data.chi2").number() / chi2[0], 1, 1e-4);
    }
}

TEST_P(Calibration, ScansAFileAndCountsOnlyThePhasesThatVary) {
    const ScratchFolder folder;
    const std::string rows = std::string(singlet) + "10,1P1,,-3.039,0.012\n";
    const Result first =
        run(calibration(rows, {"scan={ranges={Ct_1S0=[-0.16, -0.14]}, count=9000, keep=9000}"}),
            {.resources = resources(), .out = folder.path()});
    EXPECT_NEAR(
        first.summary.at("scan.phases_per_s").number() / first.summary.at("scan.samples_per_s").number(), 4,
        1e-9);
    Case again = calibration(rows, {"scan={file='scan.csv', keep=9000}"});
    again.folder = folder.path();
    const Result second = run(again, {.resources = resources()});
    EXPECT_EQ(column(second, "scan", "Ct_1S0"), column(first, "scan", "Ct_1S0"));
    EXPECT_THAT(column(second, "scan", "chi2"), are_near(column(first, "scan", "chi2"), 1e-6));
}

/// The binding energy leaves a curved sheet a thousand times thinner than it is wide. Along it, the posterior
/// is the prior, but for the slope of the binding energy, which changes by under 1 %.
TEST_P(Calibration, SamplesAThinCurvedPosterior) {
    const Result result = run(
        calibration(threshold, {"posterior.free=['Ct_3S1', 'C_3S1', 'C_3P0']", "posterior.chains=32",
                                "posterior.priors={C_3S1={normal=[0.93, 0.01]}, C_3P0={uniform=[1, 2]}}"}),
        {.resources = resources()});
    const Value& posterior = result.summary.at("posterior");
    EXPECT_THAT(result.summary.at("warnings").list(), testing::IsEmpty());
    EXPECT_GT(posterior.at("ess.Ct_3S1").number(), 5000);
    EXPECT_NEAR(posterior.at("mean.C_3S1").number(), 0.93, 6e-4);  // four standard errors, here and below
    EXPECT_NEAR(posterior.at("sd.C_3S1").number(), 0.01, 4e-4);
    EXPECT_NEAR(posterior.at("q16.C_3P0").number(), 1.1587, 0.02);
    EXPECT_EQ(column(result, "posterior", "chi2").size(), 32000);
    EXPECT_GE(std::ranges::min(column(result, "posterior", "C_3P0")), 1);
}

TEST_P(Calibration, SamplesAPosteriorThatAgreesWithTheFitOnTheFullPath) {
    const Value summary =
        summary_of(calibration(std::string(singlet) + "50,3D2,,8.966,0.017\n",
                               {"fit.free=['Ct_1S0', 'c4']", "posterior={draws=200, warmup=100}"}),
                   resources());
    EXPECT_EQ(summary.at("posterior.path").text(), "full");
    for (const auto& [name, error] : summary.at("fit.errors").table()) {
        EXPECT_NEAR(summary.at("posterior.mean").at(name).number(),
                    summary.at("fit.values").at(name).number(), 0.1 * error.number());
        EXPECT_NEAR(summary.at("posterior.sd").at(name).number() / error.number(), 1, 0.05);
    }
}

TEST(Posterior, StaysWithinTheLimitsOfACoupling) {
    const Result result =
        run(calibration("1,3D2,,0.006,1\n",
                        {"posterior={free=['regulator_power'], priors={regulator_power={normal=[3, 2]}}, "
                         "chains=8, draws=500, warmup=100}"}),
            {.resources = {.device = "cpu"}});
    EXPECT_NEAR(std::ranges::min(column(result, "posterior", "regulator_power")), 1.02, 0.02);
}

TEST(Posterior, FailsIfItsChainsAreTooShort) {
    EXPECT_THAT(
        [] {
            summary_of(calibration(singlet, {"posterior={free=['Ct_1S0', 'C_1S0'], chains=2, draws=10}"}));
        },
        testing::ThrowsMessage<RunFailure>(testing::HasSubstr("not converged")));
}

}  // namespace
}  // namespace undula::test
