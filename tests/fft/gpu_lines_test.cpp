// The GPU's line code, run on the CPU: a thread of the host stands in for each thread of a block.
#include <barrier>
#include <numeric>
#include <thread>

#include "fft/reference.hpp"
#include "fft/roots.hpp"
#include "fft/transform_pass.hpp"
#include "gpe/mixture_pass.hpp"

namespace undula::test {
namespace {

struct HostBlock {
    unsigned block;
    unsigned number;
    std::barrier<>* meeting;
    void* memory;

    unsigned index() const { return block; }
    unsigned thread() const { return number; }
    void barrier() const { meeting->arrive_and_wait(); }
    void* shared() const { return memory; }
};

template <int Length, int LineCount, bool Contiguous, int Largest = 16, class Program>
void launch_fused(const Program& program, const fft::Lines& lines) {
    constexpr fft::BlockShape shape{
        Length, LineCount, Contiguous, sizeof(Complex<double>), fft::parked_slots<Program>(), Largest};
    const std::vector<Complex<double>> twiddles = fft::fused_twiddles<double>(shape);
    for (int block = 0; block < lines.majors * ceil_div(lines.minors, LineCount); ++block) {
        std::vector<Complex<double>> memory(std::max<std::size_t>(
            shape.shared_bytes() / sizeof(Complex<double>), 1));  // never null, as on a GPU
        std::barrier<> meeting(shape.threads());
        std::vector<std::jthread> threads(shape.threads());
        for (unsigned number = 0; number < threads.size(); ++number) {
            threads[number] = std::jthread([&, number] {
                const HostBlock host{static_cast<unsigned>(block), number, &meeting, memory.data()};
                fft::FusedLine<double, Length, LineCount, Contiguous, HostBlock, Largest> line(
                    host, lines, twiddles.data());
                program(line);
            });
        }
    }
}

/// Filters of both kinds, through `launch(program, lines)`.
template <class Launch>
void check_filters(Index length, bool contiguous, const Launch& launch) {
    SCOPED_TRACE(length);
    const int axis = contiguous ? 2 : 0;
    const Shape shape = contiguous ? Shape{2, 5, length} : Shape{length, 2, 5};
    const fft::LineGrid<double> grid(Device(1), shape, 3);
    const Values field = random_values(volume(shape), 7);
    for (const bool by_line : {false, true}) {
        std::vector<Complex<double>> values = narrowed<double>(field);
        const gpe::Drift<double> drift = sample_drift<double>(length, by_line);
        launch(gpe::DriftPass<double>{grid.view<const Complex<double>>(axis, values.data()),
                                      grid.view(axis, values.data()), drift},
               fft::lines_along(shape, 3, axis));
        EXPECT_LT(distance(widened(values), direct_drift(field, shape, 3, axis, drift)),
                  transform_tolerance<double>);
    }
}

template <int Length, int LineCount, bool Contiguous, int Largest = 16>
void check_fused() {
    check_filters(Length, Contiguous,
                  launch_fused<Length, LineCount, Contiguous, Largest, gpe::DriftPass<double>>);
}

TEST(FusedLine, InvertsARealTransformWhateverTheImaginaryPartsOfItsEnds) {
    constexpr int half = 30;
    constexpr int rows = 3;
    Values samples = random_values(Index{rows} * 2 * half, 5);
    for (std::complex<double>& sample : samples) sample.imag(0);
    std::vector<Complex<double>> spectrum = narrowed<double>(direct_dft(samples, {rows, 2 * half, 1}, 2, 1));
    spectrum[0].im = 3;
    spectrum[half].im = -2;
    std::vector<Complex<double>> roots(half);
    for (int k = 0; k < half; ++k) roots[k] = fft::root_of_unity<double>(k, 2 * half);
    std::vector<Complex<double>> pairs(std::size_t{rows} * half);

    launch_fused<half, 2, true, 16>(fft::ToRealPass<double>{.spectrum = {spectrum.data(), {1, 0, 2 * half}},
                                                            .pairs = {pairs.data(), {1, 0, half}},
                                                            .half = half,
                                                            .roots = roots.data(),
                                                            .scale = 0.5 / half},
                                    {.length = half, .majors = 1, .minors = rows});

    Values found;
    for (const Complex<double>& pair : pairs) found.insert(found.end(), {pair.re, pair.im});
    EXPECT_LT(distance(found, samples), transform_tolerance<double>);
}

TEST(FusedLine, ParksInSharedMemoryUnlessThatWouldSplitASector) {
    const auto block_for = []<int Count>() {
        return fft::choose_block(fft::ProgramType::of<gpe::MixturePass<double, Count>>(), 2048, 2048, false,
                                 16, 227 << 10);
    };
    EXPECT_EQ(block_for.operator()<2>().parked, 1);
    EXPECT_EQ(block_for.operator()<4>().parked, 0);
    EXPECT_EQ(block_for.operator()<4>().lines, 2);
}

TEST(FusedLine, AgreesWithTheDirectSum) {
    check_fused<15, 4, false>();   // one stage
    check_fused<32, 8, false>();   // two butterflies a thread
    check_fused<168, 4, true>();   // idle threads, and gaps
    check_fused<270, 2, false>();  // three stages, without the shared table
    check_fused<256, 1, true, 4>();
    check_fused<360, 2, false, 24>();
    check_fused<504, 2, true, 24>();
    check_fused<405, 2, true>();  // more values than the last radix
}

template <class Program>
void launch_staged(const Program& program, const fft::Lines& lines, bool contiguous) {
    constexpr int count = 4;  // of 10 lines, so the last batch is part empty
    const Index slot_size = Index{count} * lines.length;
    std::vector<Complex<double>> scratch(Program::slots * slot_size);
    const auto plan = fft::plan_fftw<double>(
        Device(1),
        {.lengths = {lines.length}, .outer = contiguous ? count : 1, .inner = contiguous ? 1 : count});
    fft::run_staged(program, lines, fft::Batch<double>{scratch.data(), 0, count, contiguous}, *plan,
                    [&](const fft::Batch<double>& batch, int stretch) {
                        for (Index element = 0; element < slot_size + 3; ++element) {
                            fft::StagedLine<double> line(lines, batch, element, stretch);
                            program(line);
                        }
                    });
}

TEST(StagedLine, AgreesWithTheDirectSum) {
    for (const bool contiguous : {false, true}) {
        check_filters(11, contiguous, [&](const auto& program, const fft::Lines& lines) {
            launch_staged(program, lines, contiguous);
        });
    }
}

/// Takes two fields through passes that between them use every member of a line, and returns both.
template <class Launch>
Values through_every_member(const fft::LineGrid<double>& grid, const Launch& launch) {
    const Index size = volume(grid.shape());
    std::vector<Complex<double>> fields = narrowed<double>(random_values(2 * size, 8));
    const std::vector<Complex<double>> twist = narrowed<double>(random_values(grid.shape()[0], 9));
    std::vector<double> potential(size);
    std::iota(potential.begin(), potential.end(), 0);

    const auto psi = grid.view(0, fields.data());
    const auto modes = grid.view(0, fields.data() + size);
    const auto given = grid.view<const double>(0, potential.data());
    const gpe::Drift<double> drift = sample_drift<double>(grid.shape()[0], false);
    const gpe::Kick<double> kick{
        .active = true, .rate = 1e-4, .local = {.trap = {{1, 2}, {3, 4}, {5, 6}}, .contact = 7, .lhy = 8}};
    const gpe::Decay<double> decay{.loss = 1e-3};
    launch(gpe::KickPass<double, true>{psi, {}, drift, decay, kick, drift});
    launch(gpe::MixturePass<double, 2>{
        .fields = {psi, modes},
        .long_range = given,
        .before = {drift, drift},
        .mixing_before = {.active = true, .matrix = {{{0.6, 0}, {0, 0.8}}, {{0, 0.8}, {0.6, 0}}}},
        .kick = {.active = true,
                 .rate = 1e-4,
                 .first = kick.local,
                 .inertia = {1, 2},
                 .contact = {{3, 4}, {4, 5}},
                 .potentials = {{}, given}},
        .decay_after = decay,
        .after = {{}, drift}});
    launch(gpe::DensityPass<double>{psi, drift, decay, {modes, twist.data()}});
    launch(gpe::PotentialPass<double>{{modes, twist.data()}, given, grid.view(0, potential.data())});
    launch(gpe::LongRangeKickPass<double>{psi, given, {modes, twist.data()}, kick, decay, drift});
    launch(gpe::SplitPass<double>{psi, modes, {twist.data()}});
    launch(gpe::JoinPass<double>{psi, modes, {twist.data()}});
    return widened(fields);
}

TEST(GpuLines, RunTheSolversPassesAsTheCpuDoes) {
    fft::LineGrid<double> grid(Device(1), {24, 2, 5}, 3);
    const fft::Lines lines = fft::lines_along(grid.shape(), 3, 0);
    const Values expected = through_every_member(grid, [&](const auto& pass) { grid.run(0, pass); });
    const auto fused = [&](const auto& pass) { launch_fused<24, 4, false>(pass, lines); };
    const auto staged = [&](const auto& pass) { launch_staged(pass, lines, false); };
    EXPECT_LT(distance(through_every_member(grid, fused), expected), transform_tolerance<double>);
    EXPECT_LT(distance(through_every_member(grid, staged), expected), transform_tolerance<double>);
}

TEST(BlockShape, FitsTheSmallestCardAtEveryFusedLength) {
    constexpr int turing_shared_bytes = 64 << 10;
    for (int length = 2; length <= fft::max_fused_length; ++length) {
        if (!fft::is_fused_length(length)) continue;
        for (int variant = 0; variant < 32; ++variant) {
            const int slots = 1 + variant / 8;
            const fft::ProgramType program{typeid(void), "", slots, slots > 2 ? slots - 1 : 0};
            const fft::BlockShape block =
                fft::choose_block(program, length, (variant & 4) != 0 ? 1 : 1 << 16, (variant & 1) != 0,
                                  (variant & 2) != 0 ? 16 : 8, turing_shared_bytes);
            ASSERT_LE(block.threads(), 1024) << length;
            ASSERT_LE(block.shared_bytes(), turing_shared_bytes) << length;
            for (int stage = 0; stage < block.radices().count; ++stage) {
                const int radix = block.radix(stage, false);
                ASSERT_LE(ceil_div(length / radix, block.threads_per_line()) * radix,
                          block.values_per_thread())
                    << length;
            }
        }
    }
}

}  // namespace
}  // namespace undula::test
