// NVRTC needs no GPU, so every kernel that a run would compile is compiled here too.
#include "device/compiler.hpp"

#include "device/device_field.hpp"
#include "emulated_gpu.hpp"
#include "fft/gpu_axis.hpp"
#include "fft/transform_pass.hpp"
#include "gpe/convolution_passes.hpp"
#include "gpe/damping_passes.hpp"
#include "gpe/derivative_passes.hpp"
#include "gpe/mixture_pass.hpp"
#include "maxwell/cases.hpp"
#include "quadrature/formulas.hpp"
#include "scattering/cases.hpp"
#include "support.hpp"
#include "wave/cases.hpp"

namespace undula::test {
namespace {

bool compiles(const std::string& source, int architecture = 90) {
    return gpu::compile(source, architecture, KernelCache("")).starts_with("\177ELF");
}

template <class Real>
std::vector<fft::ProgramType> every_pass() {
    using fft::ProgramType;
    using namespace gpe;
    return {ProgramType::of<DriftPass<Real>>(),
            ProgramType::of<KickPass<Real, false>>(),
            ProgramType::of<KickPass<Real, true>>(),
            ProgramType::of<DensityPass<Real>>(),
            ProgramType::of<LongRangeKickPass<Real>>(),
            ProgramType::of<PotentialPass<Real>>(),
            ProgramType::of<SplitPass<Real>>(),
            ProgramType::of<JoinPass<Real>>(),
            ProgramType::of<MultiplyPass<DipolarMultiplier<Real>>>(),
            ProgramType::of<MultiplyPass<TableMultiplier<Real>>>(),
            ProgramType::of<PowerPass<Real>>(),
            ProgramType::of<LinearPass<Real>>(),
            ProgramType::of<SpectralPass<Real>>(),
            ProgramType::of<SourcePass<Real>>(),
            ProgramType::of<DampedDriftPass<Real>>(),
            ProgramType::of<MixturePass<Real, 2>>(),
            ProgramType::of<MixturePass<Real, 4>>(),
            ProgramType::of<DerivativePass<Real>>(),
            ProgramType::of<fft::TransformPass<Real, false>>(),
            ProgramType::of<fft::TransformPass<Real, true>>()};
}

TEST(Compiler, CompilesEveryPassFusedAndStaged) {
    for (const fft::ProgramType& pass : every_pass<double>()) {
        EXPECT_TRUE(compiles(
            fft::fused_kernel_source(pass, fft::choose_block(pass, 48, 1 << 16, false, 16, 1 << 16))));
        EXPECT_TRUE(compiles(fft::staged_kernel_source(pass)));
    }
    for (const fft::ProgramType& pass : every_pass<float>()) {
        EXPECT_TRUE(
            compiles(fft::fused_kernel_source(pass, fft::choose_block(pass, 35, 35, true, 8, 1 << 16)), 75));
    }
}

TEST(Compiler, CompilesTheRealInverse) {
    const auto pass = fft::ProgramType::of<fft::ToRealPass<float>>();
    EXPECT_TRUE(
        compiles(fft::fused_kernel_source(pass, fft::choose_block(pass, 48, 1 << 16, true, 8, 1 << 16))));
}

/// Turing has the least shared memory.
TEST(Compiler, CompilesTheLargestRadices) {
    const auto pass = fft::ProgramType::of<gpe::DriftPass<double>>();
    const fft::BlockShape block = fft::choose_block(pass, 504, 1 << 16, false, 16, 227 << 10);
    ASSERT_EQ(block.values_per_thread(), 24);
    EXPECT_TRUE(compiles(fft::fused_kernel_source(pass, block)));
}

TEST(Compiler, CompilesEveryWaveKernel) {
    for (int rank = 1; rank <= 3; ++rank) {
        for (const auto& [precision, architecture] :
             {std::pair{Precision::f64, 90}, std::pair{Precision::f32, 75}}) {
            const Device device = emulated_gpu(0, architecture == 75 ? 64 << 10 : 227 << 10);
            std::mt19937 random(rank);
            const Family family{.rank = rank,
                                .order = architecture == 75 ? 2 : 8,
                                .variable = architecture == 90,
                                .layers = architecture == 90};
            const wave::Scheme scheme = scheme_of(random_case(family, 20, random), precision);
            wave::Plan plan = plan_with_bricks(scheme, device);
            plan.schedule = {.depth = plan.bricks.shape.depth, .has_spare = true};
            wave::make_wavefield(scheme, plan, device);
            EXPECT_GE(kernel_sources(device).size(), 3);
            for (const std::string& source : kernel_sources(device))
                EXPECT_TRUE(compiles(source, architecture));
        }
    }
}

TEST(Compiler, CompilesEveryMaxwellKernel) {
    for (const auto& [family, architecture] :
         {std::pair{MaxwellFamily{.rank = 3, .matter = true, .layers = true}, 90},
          std::pair{MaxwellFamily{.rank = 2, .precision = Precision::f32}, 75}}) {
        const Device device = emulated_gpu(0, 64 << 10);
        std::mt19937 random(1);
        const Case description = with(random_case(family, 20, random),
                                      {"source=[{ profile = 1, signal = 1 }]", "output.frequencies=[0.1]",
                                       family.rank == 3 ? "flux=[{ box = [[1, 1], [0, 2], [0, 2]] }]"
                                                        : "source=[{ position = [1, 1], signal = 1 }]"});
        const maxwell::Scheme scheme =
            maxwell::discretise(maxwell::read_case(description), {.precision = family.precision});
        fdtd::Plan plan = scheme.plan_on(device);
        plan.schedule = {.has_spare = true};
        maxwell::make_wavefield(scheme, plan, device);
        EXPECT_GE(kernel_sources(device).size(), 5);
        for (const std::string& source : kernel_sources(device)) EXPECT_TRUE(compiles(source, architecture));
    }
}

TEST(Compiler, CompilesTheReductionInRegisters) {
    const Device device = emulated_gpu();
    solve_random_samples(device, {.points = 20, .scale = 750}, {scattering::c3}, 2);
    EXPECT_EQ(kernel_sources(device).size(), 2);
    for (const std::string& source : kernel_sources(device)) {
        EXPECT_TRUE(compiles(source));
        EXPECT_TRUE(compiles(source, 75));
    }
}

TEST(Compiler, CompilesAFormulaWithoutTheUsersText) {
    const Formula formula("kernel*sin(x*t) + 1/0",
                          {.variables = FormulaField::variables(1, true), .constants = {{"kernel", 2}}});
    const std::string source = sampling_kernel_source(formula, "float");
    EXPECT_THAT(source, testing::Not(testing::HasSubstr("kernel*")));
    EXPECT_TRUE(compiles(source));
}

TEST(Compiler, CompilesTheLoopsAroundAnIntegrand) {
    const quadrature::Integrand integrand = integrand_of("sin(x)*(y < 2)^z + erf(w)/3 + expm1(log1p(u))", 6);
    EXPECT_TRUE(compiles(integrand.kernel_source("double", "sum_strands", "StrandLaunch")));
    EXPECT_TRUE(compiles(integrand.kernel_source("float", "sum_strands", "StrandLaunch"), 75));
    EXPECT_TRUE(compiles(integrand.kernel_source("double", "sample_regions", "PointLaunch")));
}

TEST(Compiler, CompilesAFormulaOfAThousandTerms) {
    std::string series = "x";
    for (int n = 2; n <= 1000; ++n) series += "+sin(x*" + std::to_string(n) + ")";
    EXPECT_TRUE(compiles(integrand_of(series, 1).kernel_source("double", "sum_strands", "StrandLaunch")));
}

TEST(Compiler, KeepsWhatItCompiledAndReportsWhatItCannot) {
    const ScratchFolder folder;
    const std::string source = R"(extern "C" __global__ void kernel() {})";
    const std::string first = gpu::compile(source, 90, KernelCache(folder.path()));
    EXPECT_FALSE(std::filesystem::is_empty(folder.path()));
    EXPECT_EQ(gpu::compile(source, 90, KernelCache(folder.path())), first);
    EXPECT_NE(gpu::compile(source, 80, KernelCache(folder.path())), first);
    EXPECT_THAT([] { compiles("nonsense"); },
                testing::ThrowsMessage<RunError>(testing::HasSubstr("nonsense")));
}

}  // namespace
}  // namespace undula::test
