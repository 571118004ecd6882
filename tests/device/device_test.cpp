#include <fstream>
#include <thread>

#include "device/device_field.hpp"
#include "device/kernel_cache.hpp"
#include "device/placement.hpp"
#include "gpe/integrals.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

Demand needing(const Footprint& footprint) {
    return {.footprint = [=](const Device&) { return footprint; }, .gpu_pays = true};
}

UNDULA_ON_EACH_DEVICE(Devices);

TEST_P(Devices, SampleAMovingFormulaAsTheHostDoes) {
    const char* const every_operation =
        "where(x < y, min(x, t), max(z, -t)) + (x <= 0.5) - (y == 0)*(z != 1) + abs(x)^1.5/third + floor(y) "
        "+ ceil(z*t)"
        " + sqrt(1 + x^2) + exp(x*t) + log(2 + y) + log10(3 + z) + erf(x) + erfc(y) + sin(x) + cos(y) + "
        "tan(z/3)"
        " + asin(x/2) + acos(y/2) + atan(z) + atan2(y, x) + sinh(x) + cosh(y) + tanh(z) + asinh(x) + acosh(3 "
        "+ y)"
        " + atanh(z/3)";
    const Grid grid{.rank = 3, .axes = {{{11, -1, 1}, {6, -1, 1}, {35, -2, 2}}}};
    const Formula formula(every_operation,
                          {.variables = FormulaField::variables(3, true), .constants = {{"third", 3}}});
    const Device on = device();
    DeviceField<double> field(on, std::make_shared<FormulaField>(grid, "f", formula), grid.whole());

    for (const double t : {0.0, 0.7, 0.0}) {
        std::vector<double> found(grid.size());
        const double* const values = field.at(t);
        on.copy(found.data(), values, found.size() * sizeof(double));
        for (Index n = 0; n < grid.size(); ++n) {
            const std::array at{grid.axes[0].node(n / 210), grid.axes[1].node(n / 35 % 6),
                                grid.axes[2].node(n % 35), t};
            ASSERT_NEAR(found[n], formula(at), 1e-13)
                << grid.describe_point(n);  // 30 terms of a few ulp each
        }
    }
}

TEST_P(Devices, SumSinglePrecisionInDouble) {
    const Shape shape{129, 65, 33};
    const Buffer<Complex<float>> ones(device(), std::vector(volume(shape), Complex<float>{4097, 0}));
    const gpe::WeightedMass<float> body{.state = {ones.data(), ones.size()}};
    EXPECT_EQ(reduce(ones.device(), shape, body)[0], 4097.0 * 4097.0 * static_cast<double>(volume(shape)));
}

TEST(Placement, NamesTheBytesNeededAndAvailable) {
    const Placement placement = place({.device = "cpu"}, needing({.host_bytes = 0x1p60}));
    EXPECT_THAT(placement.shortage,
                testing::ContainsRegex("1152921504606846976 bytes.*memory.*bytes. is available"));
    EXPECT_EQ(place({.device = "cpu"}, needing({.host_bytes = 1e6})).shortage, "");
}

TEST(Placement, TakesAGpuOnlyWhereItPays) {
    EXPECT_EQ(place({}, {.gpu_pays = false}).device.gpu(), nullptr);
    EXPECT_EQ(place({}, needing({.device_bytes = 1e18})).device.gpu(), nullptr);
    EXPECT_EQ(place({}, {.gpu_pays = true}).device.gpu() == nullptr, gpu::survey().cards.empty());
}

TEST(Placement, SaysWhyItPassesOverAGpuThatWouldPay) {
    Demand demand = needing({.device_bytes = 1e18});
    demand.gpu_pays = true;
    const Placement placement = place({}, demand);
    EXPECT_EQ(placement.device.gpu(), nullptr);
    EXPECT_EQ(placement.warning.empty(), gpu::survey().is_absent) << placement.warning;
}

TEST(Placement, RefusesWhatIsNotThere) {
    EXPECT_THAT([] { place({.device = "gpu:99"}, {}); }, is_refused());
    EXPECT_THAT([] { place({.device = "cuda"}, {}); }, is_refused("cuda", "auto, cpu, gpu"));
    EXPECT_THAT([] { place({.threads = -1}, {}); }, is_refused("threads"));
}

TEST(KernelCache, ReturnsOnlyWhatItKeptWhole) {
    const ScratchFolder folder;
    const KernelCache cache(folder.path() / "new");
    const std::string binary("a\0\nb", 4);
    cache.keep("recipe", binary);
    EXPECT_EQ(cache.find("recipe"), binary);
    EXPECT_EQ(cache.find("another recipe"), std::nullopt);

    for (const auto& file : std::filesystem::directory_iterator(folder.path() / "new")) {
        std::filesystem::resize_file(file, file.file_size() - 1);
    }
    EXPECT_EQ(cache.find("recipe"), std::nullopt);
}

TEST(KernelCache, GivesAWholeEntryWhileAnotherWriterReplacesIt) {
    const ScratchFolder folder;
    const auto use = [&](char letter) {
        const KernelCache cache(folder.path());
        for (int round = 0; round < 50; ++round) {
            cache.keep("recipe", std::string(100'000, letter));
            EXPECT_TRUE(cache.find("recipe"));
        }
    };
    std::jthread other(use, 'a');
    use('b');
    other.join();
    EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder.path())), 1);
}

TEST(KernelCache, MissesQuietlyWhereItCannotWrite) {
    const ScratchFolder folder;
    std::ofstream(folder.path() / "file") << "in the way";
    const KernelCache cache(folder.path() / "file" / "cache");
    cache.keep("recipe", "binary");
    EXPECT_EQ(cache.find("recipe"), std::nullopt);
}

}  // namespace
}  // namespace undula::test
