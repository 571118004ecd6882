#include "transform/problem.hpp"

#include <fmt/core.h>

#include <array>

#include "io/npy.hpp"
#include "io/setting.hpp"

namespace undula::transform {
namespace {

constexpr auto known_keys = std::to_array<io::Key>({
    {"solver", "required", "`\"fft\"`"},
    {"input", "required", "A `.npy` file"},
    {"output", "required", "The `.npy` file to write"},
    {"inverse", "`false`", "NumPy's `ifftn` in place of `fftn`"},
    {"real", "`false`", "`rfftn` or `irfftn`, which halve the last of `axes`"},
    {"axes", "all", "A list, counted from 0, or from -1 backwards. The others are a batch"},
    {"norm", "`\"backward\"`", "Or `\"ortho\"`, `\"forward\"`, or `\"none\"` to scale neither direction"},
    {"length", "2 (bins − 1)", "Of the real result of an inverse, along the last of `axes`. Up to 2⁴⁰"},
    {"precision", "that of the file", "`\"f64\"` or `\"f32\"`. Integers take f64"},
});

/// Calls `step`, and puts `place` before what it refuses.
template <class Step>
auto at(const std::string& place, const Step& step) {
    try {
        return step();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", place, error.what()));
    }
}

Index read_length(const io::Setting& length, Index bins, io::Job& job) {
    if (!length && bins == 1) length.fail("one bin gives no default length; give --length 1");
    const Index points = length ? length.integer(1, Index{1} << 40) : 2 * (bins - 1);
    if (const Index used = points / 2 + 1; used != bins) {
        job.warn(fmt::format("A length of {} has {} bins and the input {}, so {}, as NumPy does.", points,
                             used, bins, used < bins ? "the highest are cut off" : "zeros are added"));
    }
    return points;
}

}  // namespace

std::span<const io::Key> keys() {
    return known_keys;
}

Problem read_case(const Case& description, io::Job& job) {
    io::check_keys(description.settings, known_keys);
    const io::Setting top(description);
    Problem problem{.input = top["input"].file(), .output = top["output"].file()};
    problem.direction = top["inverse"].flag() ? fft::Direction::inverse : fft::Direction::forward;
    fft::Geometry& geometry = problem.geometry;
    geometry.real = top["real"].flag();
    if (top["norm"])
        geometry.norm = static_cast<fft::Norm>(top["norm"].choice({"backward", "ortho", "forward", "none"}));
    if (top["length"] && !problem.gives_reals())
        top["length"].fail(
            "only the result of --real --inverse has a length to choose; nothing else is padded or cut");

    at(problem.input.string(), [&] {
        problem.array = io::open_npy(problem.input);
        geometry.shape = problem.array->shape();
        fft::check_shape(geometry.shape);
        if (problem.takes_reals() && problem.array->is_complex())
            throw InputError(
                "its values are complex; leave out --real, or add --inverse if they are half a spectrum");
    });
    if (top["axes"]) {
        for (const io::Setting& axis : top["axes"].items("[0, 1]"))
            geometry.axes.push_back(static_cast<int>(axis.integer(-64, 64)));
        if (geometry.axes.empty()) top["axes"].fail("name at least one axis, or leave the key out for all");
    }
    geometry.axes = at(top["axes"].label(), [&] { return fft::resolve_axes(geometry.axes, geometry.shape); });
    if (problem.gives_reals()) {
        Index& length = geometry.shape[geometry.axes.back()];
        length = read_length(top["length"], length, job);
        at(top["length"].label(), [&] { fft::check_shape(geometry.shape); });
    }
    const bool is_single = problem.array->is_single() || job.resources().precision == Precision::f32;
    problem.precision = is_single ? Precision::f32 : Precision::f64;
    if (top["precision"]) problem.precision = static_cast<Precision>(top["precision"].choice({"f64", "f32"}));
    return problem;
}

}  // namespace undula::transform
