#include "undula/run.hpp"

#include <fmt/format.h>

#include <cmath>
#include <fstream>

#include "cases.hpp"
#include "undula/wave.hpp"

namespace undula::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

UNDULA_ON_EACH_DEVICE(WaveRuns);

Case pulse(const std::vector<std::string>& assignments = {}) {
    return with(
        wave_case({201, 41}, {"boundary.all=pml", "time={dt = 0.5, steps = 150}",
                              "source=[{position = [60, 20], signal = {ricker = 0.05}}]",
                              "receiver=[{positions = {from = [70, 20], to = [80, 25], count = 4}}]"}),
        assignments);
}

std::vector<std::string> warnings_of(const Case& description) {
    std::vector<std::string> warnings;
    run(description,
        {.dry_run = true, .on_warning = [&](const std::string& text) { warnings.push_back(text); }});
    return warnings;
}

TEST_P(WaveRuns, KeepToACapWithTheSameAnswer) {
    const Value whole = run(pulse(), {.resources = resources()}).summary;
    EXPECT_EQ(whole.at("schedule.kind").text(), "plain");
    for (const char* kind : {"auto", "skewed", "pyramid"}) {
        for (const double cap : {40e3, 200e3}) {
            const Value capped = run(pulse({fmt::format("schedule={{kind = '{}', memory = {}}}", kind, cap)}),
                                     {.resources = resources()})
                                     .summary;
            EXPECT_LE(capped.at("schedule.window_bytes").number(), cap);
            EXPECT_GE(capped.at("schedule.tiles").number(), 2);
            for (const char* part : {"final", "receivers"})
                EXPECT_EQ(to_json(capped.at(part)), to_json(whole.at(part)));
        }
    }
}

TEST_P(WaveRuns, WriteTracesAndFramesWithoutChangingABit) {
    const ScratchFolder folder;
    const Result every =
        run(pulse({"output.frequencies={from = 0, to = 0.1, step = 0.05}"}), {.resources = resources()});
    const Result some = run(pulse({"output={traces_every = 20, fields_every = 7}"}),
                            {.resources = resources(), .out = folder.path()});
    EXPECT_EQ(to_json(some.summary.at("final")), to_json(every.summary.at("final")));
    EXPECT_THAT(some.tables.at("traces").columns[0].values, testing::ElementsAre(0, 20, 40, 60, 75));

    const std::vector<double>& trace = every.tables.at("traces").columns[4].values;
    ASSERT_EQ(trace.size(), 151);
    EXPECT_EQ(some.tables.at("traces").columns[4].values[3], trace[120]);
    EXPECT_EQ(every.summary.at("receivers.3.final").number(), trace.back());
    std::complex<double> sum;
    for (int k = 0; k <= 150; ++k) sum += 0.5 * trace[k] * std::polar(1.0, -2 * pi * 0.1 * 0.5 * k);
    EXPECT_NEAR(every.summary.at("receivers.3.spectrum.2.0").number(), sum.real(), 1e-13);
    EXPECT_NEAR(every.summary.at("receivers.3.spectrum.2.1").number(), sum.imag(), 1e-13);
}

TEST_P(WaveRuns, EndOnceTheFieldHasDecayedAtAStepThatNoScheduleChanges) {
    const Case open =
        pulse({"time={until_decayed = 1e-3}", "source.0.signal=exp(-((t - 400)/15)^2)*sin(0.3*t)"});
    const Value whole = run(open, {.resources = resources()}).summary;
    EXPECT_TRUE(whole.at("decayed").flag());
    EXPECT_THAT(whole.at("t").number(),
                testing::AllOf(testing::Gt(550), testing::Lt(750)));  // the far end is 130 away
    const Value tiled =
        run(with(open, {"schedule={width = 30, height = 7}"}), {.resources = resources()}).summary;
    EXPECT_EQ(to_json(tiled.at("final")), to_json(whole.at("final")));

    const Value cut_short = run(with(open, {"time.t_end=500"}), {.resources = resources()}).summary;
    EXPECT_FALSE(cut_short.at("decayed").flag());
    EXPECT_THAT(to_json(cut_short.at("warnings")), HasSubstr("before the field had decayed"));
}

/// The mode is 0 everywhere at steps 32, 96, 160 and so on.
TEST_P(WaveRuns, DoNotTakeARingingModeForDecayed) {
    const Case cavity =
        wave_case({65}, {"initial.u=sin(pi*x/64)*cos(pi*t/64)", "time={courant = 1, until_decayed = 1e-3}"});
    EXPECT_FALSE(run(cavity, {.resources = resources()}).summary.at("decayed").flag());
}

TEST_P(WaveRuns, WarnOfAFieldTooWeakForSinglePrecision) {
    const Value summary =
        run(pulse({"source.0.signal=1e-35*sin(0.3*t)"}), {.resources = resources(Precision::f32)}).summary;
    EXPECT_THAT(to_json(summary.at("warnings")), HasSubstr("loses its digits"));
}

TEST_P(WaveRuns, FailWhenTheFieldOverflows) {
    for (const char* change : {"receiver=[]", "schedule.width=40", "time.steps=160"}) {
        EXPECT_THAT(
            [&] {
                run(pulse({"source.0.signal=exp(2*t)", change}), {.resources = resources(Precision::f32)});
            },
            testing::ThrowsMessage<RunFailure>(HasSubstr("finite")));
    }
}

TEST_P(WaveRuns, StopWhenAskedAndKeepTheirTraces) {
    const Result result = run(pulse({"output.fields_every=10"}),
                              {.resources = resources(),
                               .on_progress = [](const Progress& progress) { return progress.done < 40; }});
    EXPECT_EQ(result.summary.at("status").text(), "stopped");
    EXPECT_EQ(result.tables.at("traces").columns[0].values.back(), 20);
}

TEST(WaveCases, TakeAWaveletAndPositionsFromTables) {
    const ScratchFolder folder;
    std::ofstream wavelet(folder.path() / "wavelet.csv");
    wavelet << "amplitude;time\r\n";
    for (int n = 0; n < 90; ++n) {
        const double t = 0.7 * n + 0.1 * std::sin(n);
        const double a = std::pow(pi * (0.05 * t - 1.5), 2);
        wavelet << fmt::format("{};{}\r\n", (1 - 2 * a) * std::exp(-a), t);
    }
    wavelet.close();
    std::ofstream(folder.path() / "line.csv") << "station,number,Y [m],X [m]\nA,1,20,70\nB,2,25,80\n";
    Case measured =
        pulse({"source.0.signal={file = 'wavelet.csv'}", "receiver.0.positions={file = 'line.csv'}"});
    measured.folder = folder.path();

    const Value found = run(measured).summary;
    const Value expected = run(pulse()).summary;
    EXPECT_EQ(to_json(found.at("receivers.1.position")), "[80.0,25.0]");
    // Straight lines between the samples would be 0.5 % off.
    EXPECT_NEAR(found.at("receivers.1.peak").number() / expected.at("receivers.3.peak").number(), 1, 1e-4);
    EXPECT_NEAR(found.at("points_per_wavelength").number(), 20 / std::sqrt(1.25), 0.1);

    std::ofstream(folder.path() / "line.csv") << "70 20\n80 41\n";
    EXPECT_THAT([&] { run(measured); }, is_refused("line.csv:2", "y = 41", "outside"));
    std::ofstream(folder.path() / "wavelet.csv") << "0,1\n1,2\n1,3\n";
    EXPECT_THAT([&] { run(measured); }, is_refused("wavelet.csv:3", "increase"));
}

TEST(WaveCases, AreRefusedWithThePlaceAndTheCure) {
    const std::vector<std::array<const char*, 3>> mistakes{
        {"medium.speed=where(abs(x - 7) + abs(y - 9) < 0.5, -1, 1)", "medium.speed", "node [7, 9]"},
        {"medium.speed=sqrt(1 - x/199.5)", "no number", "x = 200"},
        {"medium.speed=0", "medium.speed", "positive"},
        {"medium.speed=where(x > 150, 2, 1)", "time.dt", "0.35355"},
        {"initial.u=1/(x - 30)", "initial.u", "x = 30"},
        {"initial.u=sqrt(t)", "initial.u", "not finite"},
        {"source.0.signal=1/(t - 3)", "source.0.signal", "t = 3"},
        {"source.0.signal=wavelet.csv", "source.0.signal", "file ="},
        {"source.0.position=[60, 40.1]", "source.0.position", "outside"},
        {"source.0.position=[60]", "source.0.position", "list of 2"},
        {"source.0.profile=1", "source.0.profile", "not both"},
        {"source.0.kind=firm", "source.0.kind", "\"soft\" or \"hard\""},
        {"source.0.postion=[1, 1]", "postion", "position"},
        {"source={position = [1, 1]}", "source", "[[source]]"},
        {"receiver.0.positions.count=2000000", "count", "1000000"},
        {"boundary.x_low=periodic", "boundary.x_low", "both"},
        {"boundary.z=rigid", "boundary.z", "no z axis"},
        {"boundary.pml_cells=19", "pml_cells", "along y"},
        {"scheme.order=3", "scheme.order", "2, 4, 6 and 8"},
        {"time.courant=0.5", "time.courant", "not both"},
        {"time={dt = 0.5}", "time", "steps, t_end"},
        {"time={t_end = 1e30}", "time.t_end", "limit"},
        {"schedule.memory=2 bananas", "schedule.memory", "GiB"},
        {"schedule.memory=1KiB", "schedule.memory", "needs"},
        {"schedule={kind = 'plain', memory = '100KiB'}", "schedule.memory", "whole grid"},
        {"schedule.height=0", "schedule.height", "at least 1"},
        {"output.frequencies={from = 0, to = 1, step = 1e-9}", "output.frequencies", "limit"},
        {"output.frequencies=[1e308]", "output.frequencies", "1e+100"},
        {"output.frequencies={from = 0, to = 1.7e308, count = 3}", "output.frequencies", "too large"},
        {"output.frequencies={from = 0, to = 1e200, count = 3}", "output.frequencies", "1e+100"},
        {"boundary.pml_frequency=1e308", "boundary.pml_frequency", "1e+100"},
        {"source.0.signal.ricker=1e308", "source.0.signal.ricker", "1e+100"},
        {"source.0.signal=ricker(0.05)", "source.0.signal", "{ ricker = f0 }"},
        {"grid.box.0=[0, 1e25]", "grid.box", "one unit"},
        {"grid.points=[1000000000000, 41]", "time.dt", "unstable"},
        {"grid={points = [1000000000000, 41], box = [[0, 1e12], [0, 40]]}", "memory", "fewer points"},
    };
    for (const auto& mistake : mistakes)
        EXPECT_THAT([&] { run(pulse({mistake[0]}), {.resources = {.device = "cpu"}}); },
                    is_refused(mistake[1], mistake[2]))
            << mistake[0];
}

Case with_sources(Case description, int count, const Value& source) {
    description.settings.set("source", Value::List(count, source));
    return description;
}

TEST(WaveCases, AreRefusedWithTooManySources) {
    const Value point = Value::Table{{"position", Value::List{4.5, 4.5, 4.5}}, {"signal", 1}};
    const Case cube = wave_case({10, 10, 10}, {"time.steps=1", "scheme.order=8"});
    EXPECT_THAT([&] { run(with_sources(cube, 100'001, point)); },
                is_refused("source.100000", "at most 100000"));
    EXPECT_THAT([&] { run(with_sources(cube, 20'000, point)); },
                is_refused("source", "10240000 nodes", "onto nodes"));
    EXPECT_THAT([&] { run(with_sources(cube, 17, Value::Table{{"profile", 1}, {"signal", 1}})); },
                is_refused("source.16", "at most 16"));
}

TEST(WaveCases, ReadAWaveletOnceUnderAnyOfItsNames) {
    const ScratchFolder folder;
    std::ofstream(folder.path() / "a.csv") << "0,1\n1,2\n";
    std::ofstream(folder.path() / "b.csv") << "0,3\n1,4\n";
    fdtd::WaveletFiles wavelets;
    const fdtd::Signal& first = wavelets.read(folder.path() / "a.csv");
    EXPECT_EQ(&wavelets.read(folder.path() / "." / "a.csv"), &first);
    EXPECT_EQ(wavelets.read(folder.path() / "b.csv")(1), 4);
    EXPECT_EQ(first(1), 2);
}

TEST(WaveCases, MayCallAConstantAfterRicker) {
    EXPECT_THAT(warnings_of(pulse({"constants.ricker_peak=2", "source.0.signal=ricker_peak*sin(0.3*t)"})),
                testing::IsEmpty());
}

TEST(WaveCases, TakeASweepFarTallerThanTheGrid) {
    const Case line = wave_case({21}, {"initial.u=exp(-(x - 7)^2)", "time.steps=10000"});
    const Value tall = summary_of(with(line, {"schedule={kind = 'skewed', height = 1e12, width = 20}"}));
    EXPECT_EQ(tall.at("schedule.height").number(), 4096);
    EXPECT_EQ(to_json(tall.at("final")), to_json(summary_of(line).at("final")));
}

/// To the latest end, the frames would take 3 PB and the traces 8 TB.
TEST(WaveCases, AreNotRefusedForOutputThatDecayWillSpare) {
    const Case open = pulse({"time={dt = 0.5, t_end = 1e11, until_decayed = 1e-3}", "output.fields_every=2"});
    const ScratchFolder folder;
    EXPECT_TRUE(run(open, {.out = folder.path()}).summary.at("decayed").flag());
    EXPECT_THAT([&] { run(with(open, {"time={dt = 0.5, t_end = 1e11}"})); }, is_refused("memory"));
}

TEST(WaveCases, KeepEveryFrameOfARunThatOutlastsItsPlan) {
    const Case cavity =
        wave_case({11}, {"initial.u=sin(pi*x/10)", "time={dt = 1, steps = 500, until_decayed = 1e-3}",
                         "output.fields_every=1"});
    const Result result = run(cavity, {.keep_frames = true});
    EXPECT_LT(result.summary.at("plan.output_bytes").number(), 501 * 11 * 8);
    EXPECT_EQ(result.frames.axes.front().values.size(), 501);
}

TEST(WaveCases, WarnOfWhatLooksLikeAMistake) {
    EXPECT_THAT(warnings_of(pulse()), testing::IsEmpty());
    const std::vector<std::array<const char*, 2>> doubts{
        {"source.0.position=[5, 20]", "Source 0 lies in the PML"},
        {"receiver.0.positions.to=[80, 40]", "Receiver 2, like 1 more, lies in the PML"},
        {"source.0.position=[60, 0]", "does nothing"},
        {"source.0={position = [60.5, 20], kind = 'hard', signal = 1}", "nearest"},
        {"source.0={profile = 'x > 500', signal = 1}", "profile that is 0"},
        {"source.0.signal=t > 1000", "signal that is 0"},
        {"source.0.signal.ricker=0.1", "as few as 10 cells"},
        {"source.0.signal=sin(t)", "as few as 12."},
        {"output.frequencies=[1.5]", "aliases"},
        {"source=[]", "stays 0"},
        {"source.0.signal=sin(2*pi*2.05*t)", "check the units"},  // the steps alone would see 0.05
        {"source.0.signal.ricker=0.001", "peak after the end"},
        {"source.0={profile = 'exp(-((x - 60)^2 + y^2)/50)', kind = 'hard', signal = 1}", "most of the grid"},
        {"boundary={x = 'pml', pml_frequency = 5}", "hardly absorb"},
    };
    for (const auto& [change, warning] : doubts)
        EXPECT_THAT(warnings_of(pulse({change})), Contains(HasSubstr(warning))) << change;
}

TEST(WaveCases, PlanAGridOfMoreThanTwoToThe31NodesWithinATenthOfItsFields) {
    for (const std::vector<int>& points :
         {std::vector{1300, 1300, 1300}, std::vector{65536, 65536}, std::vector{2048, 2048, 1024}}) {
        const Value summary =
            run(wave_case(points, {"time.steps=100", "schedule={memory = '4GiB', height = 8}"}),
                {.resources = {.device = "cpu"}, .dry_run = true})
                .summary;
        double fields = 16;
        for (const int count : points) fields *= count;
        EXPECT_THAT(summary.at("plan.host_bytes").number(),
                    testing::AllOf(testing::Ge(fields), testing::Le(1.1 * fields + 0x1p32)));
        EXPECT_LE(summary.at("schedule.window_bytes").number(), 0x1p32);
    }
}

TEST(WaveSimulation, GivesTheSameBitsHoweverItIsAdvanced) {
    wave::Simulation once(pulse());
    wave::Simulation often(pulse({"schedule.width=17"}));
    once.advance_to(100);
    for (int t = 0; t <= 100; t += 4) often.advance_to(t);
    EXPECT_EQ(once.u(), often.u());
    EXPECT_EQ(once.receivers()[0], once.u()[70 * 41 + 20]);
    EXPECT_EQ(once.coordinates()[1].back(), 40);
    EXPECT_THAT([&] { once.advance_to(50); }, is_refused("forwards"));
}

}  // namespace
}  // namespace undula::test
