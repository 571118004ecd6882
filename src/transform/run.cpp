#include "transform/run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <fstream>
#include <limits>

#include "core/text.hpp"
#include "fft/stream.hpp"
#include "io/npy.hpp"
#include "transform/problem.hpp"

namespace undula::transform {
namespace {

namespace fs = std::filesystem;

/// An earlier array is replaced, as by numpy.save. Anything else is more likely a slip.
std::string obstacle_to_writing(const Problem& problem, bool force) {
    const fs::path& file = problem.output;
    std::error_code error;
    const fs::path folder = fs::absolute(file, error).parent_path();
    if (fs::equivalent(file, problem.input, error))
        return "it is the input, which is never altered; name another file";
    if (!fs::is_directory(folder, error)) return "its folder does not exist";
    if (access(folder.c_str(), W_OK) != 0) return "its folder is read-only";
    if (fs::exists(file, error)) {
        if (!fs::is_regular_file(file, error)) return "it is a folder, a pipe or a device; name a file";
        const bool is_protected =
            access(file.c_str(), W_OK) != 0 ||
            (fs::status(file, error).permissions() & fs::perms::owner_write) == fs::perms::none;
        if (!force && is_protected) return "it is write-protected; name another, or replace it with --force";
        std::string start(io::npy_magic.size(), '\0');
        if (!force && std::ifstream(file).read(start.data(), std::ssize(start)).gcount() > 0 &&
            start != io::npy_magic)
            return "it exists and is not a .npy file; name another, or replace it with --force";
    }
    const fs::space_info space = fs::space(folder, error);
    if (error || space.capacity == 0 || static_cast<std::uintmax_t>(problem.output_bytes()) < space.available)
        return {};
    return fmt::format("it needs {} of disk, but {} is free",
                       describe_bytes(static_cast<double>(problem.output_bytes())),
                       describe_bytes(static_cast<double>(space.available)));
}

template <class Real>
bool are_finite(const Real* numbers, Index count, int threads) {
    std::atomic<bool> finite = true;
    for_each_run({count}, {1}, {1}, threads, [&](const Run& run) {
        int faults = 0;
        for (Index n = run.from; n < run.from + run.count; ++n)
            faults += !(std::abs(numbers[n]) <= std::numeric_limits<Real>::max());
        if (faults > 0) finite = false;
    });
    return finite;
}

/// Reads the box, with zeros where it reaches past the array.
template <class Real>
void read_padded(const Problem& problem, Region box, Real* copy, int threads) {
    const int parts = problem.takes_reals() ? 1 : 2;
    const int last = problem.geometry.axes.back();
    if (box.shape[last] > problem.array->shape()[last]) {
        std::fill_n(copy, parts * (last_offset(box.shape, box.strides) + 1), 0);
        box.shape[last] = problem.array->shape()[last];
    }
    problem.array->read(box, copy, parts, threads);
}

/// For a box of the output that is not finite: the first value of its input that is not, if there is one.
std::optional<Extents> find_cause(const Problem& problem, Region box, int threads) {
    for (const int axis : problem.geometry.axes) box.shape[axis] = problem.array->shape()[axis];
    const Extents end = box.shape;
    const Index rows = std::max<Index>((1 << 20) / product(end, 1), 1);
    box.strides = dense_strides(end);
    for (Index row = 0; row < end[0]; row += rows, box.first[0] += rows) {
        box.shape[0] = std::min(rows, end[0] - row);
        std::vector<double> numbers(2 * product(box.shape));
        problem.array->read(box, numbers.data(), 2, threads);
        const auto found =
            std::ranges::find_if(numbers, [](double number) { return !std::isfinite(number); });
        if (found == numbers.end()) continue;
        Extents index = index_of((found - numbers.begin()) / 2, box.shape);
        std::ranges::transform(index, box.first, index.begin(), std::plus());
        return index;
    }
    return {};
}

template <class Real>
void compute(const Problem& problem, const Device& device, io::Job& job) {
    const auto pieces = fft::Pieces::suited_to(device, problem.geometry, problem.direction, sizeof(Real));
    const io::NpyWriter<Real> writer(problem.output, problem.output_shape(), !problem.gives_reals());
    job.begin({});

    const int threads = device.threads();
    const Stopwatch stopwatch;
    Index done = 0;
    bool has_warned = false;
    const auto write = [&](const Region& box, const Real* copy) {
        if (!has_warned && !are_finite(copy, pieces.piece.numbers_out(problem.direction), threads)) {
            const std::optional<Extents> cause = find_cause(problem, box, threads);
            if (!cause)
                throw RunError(sizeof(Real) == 4 ? "the result overflows f32; use --precision f64"
                                                 : "the result overflows f64; scale the input down");
            job.warn(fmt::format(
                "The input is not finite at [{}], so neither is any transform that has such a value.",
                fmt::join(*cause, ", ")));
            has_warned = true;
        }
        writer.write(box, copy, threads);
        ++done;
        return job.report({.done = done,
                           .total = pieces.size.pieces,
                           .seconds = stopwatch.seconds(),
                           .unit = "piece"}) ||
               done == pieces.size.pieces;
    };
    const auto read = [&](const Region& box, Real* copy) { read_padded(problem, box, copy, threads); };
    if (!fft::Stream<Real>(device, pieces, false).run(read, write)) return;
    writer.commit();
    job.summary().set("output", problem.output.string());
}

}  // namespace

void run_case(const Case& description, io::Job& job) {
    const Problem problem = read_case(description, job);
    const fft::Geometry& geometry = problem.geometry;
    job.set_precision(problem.precision);
    const auto footprint = [&](const Device& device) {
        return fft::Pieces::suited_to(device, geometry, problem.direction, problem.number_bytes())
            .footprint(device);
    };
    const Device device = job.admit(
        {.method = fmt::format("{}{}fftn", problem.is_inverse() ? "i" : "", geometry.real ? "r" : ""),
         .demand =
             {.footprint = footprint,
              .gpu_pays = fft::gpu_pays(geometry, threads_of(job.resources())),
              .cure =
                  "one transform must fit, so name fewer --axes, or use --precision f32 or another --device"},
         .output_bytes = static_cast<double>(problem.output_bytes()),
         .files = {problem.input}});
    if (const std::string obstacle = obstacle_to_writing(problem, job.may_replace_files()); !obstacle.empty())
        job.object(fmt::format("cannot write {}: {}", problem.output.string(), obstacle));

    const Extents shape = problem.output_shape();
    job.summary().set("axes", Value::List(geometry.axes.begin(), geometry.axes.end()));
    job.summary().set("shape", Value::List(shape.begin(), shape.end()));
    job.summary().set("dtype", fmt::format("{}{}", problem.gives_reals() ? "float" : "complex",
                                           problem.number_bytes() * (problem.gives_reals() ? 8 : 16)));
    if (job.is_dry_run()) return;
    if (problem.precision == Precision::f32) return compute<float>(problem, device, job);
    compute<double>(problem, device, job);
}

}  // namespace undula::transform
