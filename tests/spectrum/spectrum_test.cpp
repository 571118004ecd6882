// The parts of a spectrum that the program's tests, against SciPy, cannot see by themselves.
#include <fmt/core.h>

#include <fstream>
#include <numeric>
#include <random>

#include "fft/reference.hpp"
#include "spectrum/resampler.hpp"
#include "spectrum/window.hpp"

namespace undula::test {
namespace {

using namespace spectrum;

UNDULA_ON_EACH_DEVICE(Spectrum);

TEST(Window, HasTheTransformOfItsValues) {
    for (std::size_t kind = 0; kind < window_names().size(); ++kind) {
        for (const Index length : {2, 5, 64}) {
            const Window window(static_cast<WindowKind>(kind), length, 1);
            const Numbers& w = window.values();
            EXPECT_NEAR(window.sum_of_squares(), std::inner_product(w.begin(), w.end(), w.begin(), 0.0),
                        1e-13);
            for (const auto& [bin, fraction] :
                 {std::pair(0, 0.0), {1, -1.0}, {-2, 0.3}, {63, 1.5}, {3, 1e-9}}) {
                std::complex<double> sum;
                for (Index n = 0; n < length; ++n)
                    sum += std::polar(1.0, -2 * pi * (bin + fraction) * static_cast<double>(n) /
                                               static_cast<double>(length)) *
                           w[n];
                EXPECT_LT(std::abs(window.transform(bin, fraction) - sum),
                          1e-12);  // the sum's angles reach 400
            }
        }
    }
}

TEST(Spool, ReadsAcrossItsFileAndItsMemory) {
    constexpr Index size = 1'200'000;
    Spool spool;
    for (Index n = 0; n < size; ++n) spool.add(static_cast<double>(n));
    Numbers found(size - 7);
    Numbers expected(size - 7);
    std::iota(expected.begin(), expected.end(), 7);
    spool.read(7, size - 7, found.data());
    EXPECT_TRUE(found == expected);
}

TEST(Resampler, IsExactForACubicOnAnyUnevenSteps) {
    const auto cubic = [](double t) { return 1 + t * (2 - t * (3 - t)); };
    std::mt19937 random(1);
    std::uniform_real_distribution<double> step(3e-4, 1e-3);
    Spool times;
    Spool values;
    double end = 0;
    for (int row = 0; row < 5000; ++row) {
        end += row == 0 ? 0 : step(random);
        times.add(end);
        values.add(cubic(end));
    }
    Resampler resampler({.spool = &times, .first = 0, .count = 5000, .quantum = 0}, values, 1);
    for (int n = 0; n <= 7000; ++n)
        ASSERT_NEAR(resampler.at(end * n / 7000)[0], cubic(end * n / 7000), 1e-13);
}

class Recorded {
public:
    explicit Recorded(const Values& samples) {
        const std::filesystem::path file = folder_.path() / "x.txt";
        std::ofstream out(file);
        for (const auto& sample : samples) out << fmt::format("{} {}\n", sample.real(), sample.imag());
        case_.settings = Value::Table{{"solver", "spectrum"}, {"file", file.string()}, {"rate", 50}};
    }

    Case with(const std::vector<std::string>& assignments) const { return test::with(case_, assignments); }

private:
    ScratchFolder folder_;
    Case case_;
};

/// With a rectangular window and no overlap, the density sums to the mean square.
TEST_P(Spectrum, KeepsParsevalsIdentity) {
    const Recorded recorded(random_values(6000, 5));
    for (const char* segment : {"segment=6000", "segment=125", "segment=2"}) {
        for (const bool iq : {false, true}) {
            const Result result = run(recorded.with({"window=rectangular", "keep_mean=true", "overlap=0",
                                                     segment, iq ? "iq=true" : "iq=false"}),
                                      {.resources = resources()});
            const Numbers& density = column(result, "spectrum", iq ? "density_1+i2" : "density_1");
            EXPECT_NEAR(std::accumulate(density.begin(), density.end(), 0.0) *
                            result.summary.at("bin_width").number(),
                        std::pow(result.summary.at("channels.0.rms").number(), 2), 1e-13);
        }
    }
}

TEST(SpectrumRun, StopsWhileItReadsText) {
    const Recorded recorded(random_values(40'000, 6));
    const Result result = run(recorded.with({}), {.on_progress = [](const Progress&) { return false; }});
    EXPECT_EQ(result.summary.at("status").text(), "stopped");
    EXPECT_FALSE(result.summary.find("samples"));
}

TEST(SpectrumRun, StopsWithTheAverageOfTheSegmentsSoFar) {
    const Recorded recorded(random_values(40'000, 6));
    const auto while_reading = [](const Progress& progress) {
        return std::string(progress.unit) != "segment";
    };
    const RunOptions options{.resources = {.device = "cpu", .threads = 1}, .on_progress = while_reading};
    const Result part = run(recorded.with({"segment=100", "overlap=99"}), options);
    const auto segments = static_cast<Index>(part.summary.at("segments").number());
    ASSERT_EQ(part.summary.at("status").text(), "stopped");
    const Result whole =
        run(recorded.with({"segment=100", "overlap=99", fmt::format("lines=\":{}\"", segments + 99)}),
            {.resources = options.resources});
    EXPECT_THAT(column(part, "spectrum", "power_2"), are_near(column(whole, "spectrum", "power_2"), 1e-15));
}

}  // namespace
}  // namespace undula::test
