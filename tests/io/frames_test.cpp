#include <future>

#include "io/result_folder.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

UNDULA_ON_EACH_DEVICE(WrittenFrames);

Values stored(const ScratchFolder& folder, const std::string& name) {
    const io::hdf5::Dataset dataset = io::hdf5::File::open(folder.path() / io::result_name).dataset(name);
    return dataset.read(io::hdf5::Extent(dataset.shape().size()), dataset.shape());
}

io::ResultFolder::Contents three_nodes() {
    return {
        .layout = {.grid = {.rank = 1, .axes = {Axis{.points = 3, .upper = 3}}}, .fields = {{.name = "u"}}},
        .precision = Precision::f32};
}

TEST(FramesBehind, LeaveTheRunFreeAndStayInOrder) {
    if (!io::hdf5::is_thread_safe()) GTEST_SKIP() << "this HDF5 has one thread only";
    const ScratchFolder scratch;
    {
        io::ResultFolder folder(scratch.path(), three_nodes());
        std::promise<void> release;
        folder.write_frame_behind(0.5, [gate = release.get_future().share()](std::size_t, const Slab&) {
            gate.wait();
            return std::vector{1.0F, 2.0F, 3.0F};
        });
        EXPECT_TRUE(folder.is_busy());
        release.set_value();
        folder.write_frames(Numbers{1}, [](std::size_t, const Slab&) { return Numbers{4, 5, 6}; });
        EXPECT_FALSE(folder.is_busy());
        folder.write_frame_behind(2, [](std::size_t, const Slab&) { return Values{{7, 1}, 8, 9}; });
    }
    EXPECT_EQ(stored(scratch, "t"), (Values{0.5, 1, 2}));
    EXPECT_EQ(stored(scratch, "u"), (Values{1, 2, 3, 4, 5, 6, 7, 8, 9}));
}

TEST(FramesBehind, HandTheirFailureToTheNextCallOnce) {
    if (!io::hdf5::is_thread_safe()) GTEST_SKIP() << "this HDF5 has one thread only";
    const ScratchFolder scratch;
    io::ResultFolder folder(scratch.path(), three_nodes());
    folder.write_frame_behind(0, [](std::size_t, const Slab&) -> io::Numbers { throw RunError("it broke"); });
    EXPECT_THAT([&] { folder.write_tables({}, 1); },
                testing::ThrowsMessage<RunError>(testing::HasSubstr("result.h5: it broke")));
    EXPECT_NO_THROW(folder.write_summary(Value::Table{{"status", "failed"}}));
}

/// Its pieces are written by another thread, and begin in the middle of a chunk.
TEST(LargeFrames, KeepEveryComponentAndTheSumOfTheirSquares) {
    const Grid grid{.rank = 2, .axes = {Axis{.points = 1201, .upper = 1}, Axis{.points = 1001, .upper = 1}}};
    const io::ResultFolder::Contents contents{
        .layout = {.grid = grid, .fields = {{.name = "u", .square_for_vtk = "square", .components = 2}}},
        .precision = Precision::f32};
    const auto value = [](Index n) { return static_cast<double>(n % 1013); };
    const io::FrameSource source = [&](std::size_t, const Slab& slab) {
        Numbers values(slab.size());
        for (Index n = 0; n < slab.size(); ++n) values[n] = value(slab.offset + n);
        return values;
    };
    const ScratchFolder scratch;
    io::ResultFolder(scratch.path(), contents).write_frames(Numbers{0}, source);

    const Values u = stored(scratch, "u");
    const Values square = stored(scratch, io::VtkImage::path_of("square"));
    ASSERT_EQ(u.size(), 2 * grid.size());
    for (Index n = 0; n < grid.size(); ++n) {
        ASSERT_EQ(u[n], value(n));
        ASSERT_EQ(u[n + grid.size()], value(n + grid.size()));
        ASSERT_EQ(square[n], std::norm(u[n]) + std::norm(u[n + grid.size()]));
    }

    const ScratchFolder other;
    io::ResultFolder folder(other.path(), contents);
    const io::FrameSource failing = [&](std::size_t field, const Slab& slab) {
        if (slab.box.first[0] > 0) throw RunError("it broke");
        return source(field, slab);
    };
    EXPECT_THAT([&] { folder.write_frames(Numbers{0}, failing); },
                testing::ThrowsMessage<RunError>(testing::HasSubstr("result.h5: it broke")));
}

/// On a GPU the first go through a copy and another thread, while the steps change the fields.
TEST_P(WrittenFrames, AreThoseThatARunKeepsInMemory) {
    const std::string grid = R"(grid = { points = [41, 36, 30], box = [[0, 4], [0, 3], [0, 3]] }
        boundary = { all = "fixed", x_low = "periodic", x_high = "periodic", z_low = "periodic", z_high = "periodic" }
        time = { dt = 0.02, t_end = 0.6 }
        output.fields_every = 0.1
    )";
    const std::vector cases{
        condensate({32, 30, 24}, {7, 7, 6},
                   {"model={ trap = [1, 1, 1], contact = [[3, 2], [2, 4]] }",
                    "initial.psi=['exp(-(x - 1)^2/2 - y^2 - z^2)', 'exp(-x^2 - y^2/2 - z^2 + i*y)']",
                    "evolve={ t_end = 0.2, dt = 0.02 }", "output.fields_every=0.04",
                    "output.fields=['psi', 'density', 'column_x', 'column_z', 'momentum_density']"}),
        parse_case(grid + "solver = 'wave'\nmedium.speed = 1\ninitial.u = 'sin(pi*x/2 + y*z)'"),
        parse_case(grid +
                   "solver = 'maxwell'\ninitial.ez = 'sin(pi*x/2 + y*z)'\noutput.fields = ['ez', 'hx']")};
    for (const Case& description : cases) {
        for (const Precision precision : {Precision::f64, Precision::f32}) {
            const ScratchFolder folder;
            run(description, {.resources = resources(precision), .out = folder.path()});
            const Frames kept =
                run(description, {.resources = resources(precision), .keep_frames = true}).frames;
            ASSERT_GE(kept.axes.front().values.size(), 6);
            for (const Frames::Field& field : kept.fields)
                EXPECT_TRUE(stored(folder, field.name) == io::converted<std::complex<double>>(field.values))
                    << field.name;
        }
    }
}

}  // namespace
}  // namespace undula::test
