#include "io/stored_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/host.hpp"
#include "core/text.hpp"
#include "io/hdf5.hpp"
#include "io/result_file.hpp"
#include "undula/error.hpp"

namespace undula::io {
namespace {

using Loader = StoredValues::Loader;
using Take = StoredValues::Take;

std::vector<Index> leading(const Shape& values, int rank) {
    return {values.begin(), values.begin() + rank};
}

Extents joined(Extents first, const Extents& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

std::string describe(const std::vector<Index>& shape) {
    return abridged(to_json(Value::List(shape.begin(), shape.end())));
}

void check_shape(const std::vector<Index>& found, const Grid& grid) {
    const std::vector<Index> wanted = grid.extents();
    if (found == wanted) return;
    throw InputError(
        fmt::format("its shape is {}, but grid.points is {}{}", describe(found), describe(wanted),
                    std::ranges::is_permutation(found, wanted)
                        ? "; arrays are indexed [x, y, z], as numpy.meshgrid makes them with indexing=\"ij\""
                        : "; they must be the same"));
}

/// The values of `array` that have `outer` as their first indices.
Loader loader_of(const Array& array, const Extents& outer) {
    return [array, outer](const IndexBox& box, int threads, const Take& take) {
        constexpr Index run = 2048;
        const Index size = volume(box.shape);
        const auto rank = static_cast<int>(array.shape().size() - outer.size());
        const Extents shape = joined(Extents(outer.size(), 1), leading(box.shape, rank));
        std::vector<std::complex<double>> values(size);
        array.read({joined(outer, leading(box.first, rank)), shape, dense_strides(shape)},
                   reinterpret_cast<double*>(values.data()), 2, threads);
        parallel_for(threads_for(size, threads), ceil_div(size, run), [&](Index number, int) {
            take(number * run, std::span(values).subspan(number * run, std::min(run, size - number * run)));
        });
    };
}

/// The grid of a result of ours that has so many `points`. An axis that is `wanted`'s but for rounding is
/// that.
Grid grid_of(const hdf5::File& file, const Extents& points, const Grid& wanted) {
    Grid grid = wanted;
    for (int a = 0; a < grid.rank; ++a) {
        Axis& axis = grid.axes[a];
        const auto node = [&](Index j) { return file.dataset(axis_names[a]).read({j}, {1})[0].real(); };
        const double first = node(0);
        const double last = node(points[a] - 1);
        if (points[a] == axis.points &&
            std::abs(first - axis.lower) + std::abs(last - axis.node(axis.points - 1)) <=
                1e-6 * axis.spacing())
            continue;
        axis = {.points = points[a], .lower = first, .upper = last, .closed = axis.closed};
        if (!axis.closed) axis.upper += (last - first) / static_cast<double>(points[a] - 1);
        if (!(axis.period() > 0 && std::isfinite(axis.period())))
            throw InputError(fmt::format("its coordinates in {} are damaged", axis_names[a]));
    }
    return grid;
}

/// Using a field in another box would silently stretch it.
void check_box(const Grid& found, const Grid& wanted) {
    for (int a = 0; a < wanted.rank; ++a) {
        if (found.axes[a] == wanted.axes[a]) continue;
        throw InputError(
            fmt::format("its box in {} is [{:g}, {:g}], but grid.box has [{:g}, {:g}]; they must be the same",
                        axis_names[a], found.axes[a].lower, found.axes[a].upper, wanted.axes[a].lower,
                        wanted.axes[a].upper));
    }
}

std::string choose_field(const hdf5::File& file, const std::optional<std::string>& name, bool is_ours,
                         bool is_state) {
    std::vector<std::string> names = file.datasets();
    if (is_ours)
        std::erase_if(names, [&](const std::string& other) {
            return other.find('/') != std::string::npos || file.dataset(other).shape().size() < 2;
        });
    if (names.empty()) throw InputError("it holds no field");
    if (!name && is_ours && is_state) {
        if (std::ranges::count(names, "psi") > 0) return "psi";
        throw InputError("it holds no psi; write the result with \"psi\" among output.fields");
    }
    if (!name && names.size() > 1) throw InputError("add dataset = \"...\"; " + suggestion("", names));
    std::string chosen = name ? name->substr(name->starts_with('/') ? 1 : 0) : names.front();
    if (std::ranges::count(names, chosen) == 0) {
        throw InputError(
            fmt::format("it has no field \"{}\"; {}", abridged(chosen), suggestion(chosen, names)));
    }
    if (!file.dataset(chosen).is_numeric())
        throw InputError(fmt::format("\"{}\" does not hold real or complex numbers", chosen));
    return chosen;
}

Loader loader_of(const hdf5::Dataset& dataset, const Extents& outer, int rank) {
    return [=](const IndexBox& box, int, const Take& take) {
        take(0, dataset.read(joined(outer, leading(box.first, rank)),
                             joined(Extents(outer.size(), 1), leading(box.shape, rank))));
    };
}

}  // namespace

StoredValues values_of(const Array& array, const Grid& grid, bool is_state) {
    constexpr Index max_components = 64;
    const Extents& shape = array.shape();
    if (!is_state || shape.empty() || shape[0] > max_components ||
        shape != joined({shape[0]}, grid.extents())) {
        check_shape(shape, grid);
        return {grid, {loader_of(array, {})}};
    }
    StoredValues stored{grid, std::vector<Loader>(shape[0])};
    for (Index n = 0; n < shape[0]; ++n) stored.components[n] = loader_of(array, {n});
    if (stored.components.empty()) throw InputError("it holds no values");
    return stored;
}

StoredValues open_hdf5(const std::filesystem::path& path, const std::optional<std::string>& name,
                       const Grid& grid, bool is_state) {
    const auto file = hdf5::File::open(path);
    const std::optional<Index> our_frames = complete_frames(file);
    const std::string chosen = choose_field(file, name, our_frames.has_value(), is_state);
    const hdf5::Dataset dataset = file.dataset(chosen);

    Extents shape = dataset.shape();
    const auto take_axis = [&] {
        const Index length = shape.front();
        shape.erase(shape.begin());
        return length;
    };
    Extents last_frame;
    if (!shape.empty() && (our_frames || std::ssize(shape) == grid.rank + 1)) {
        const Index frames = take_axis();
        last_frame = {std::min(frames, our_frames.value_or(frames)) - 1};
        if (last_frame[0] < 0) throw InputError(fmt::format("\"{}\" holds no frame", chosen));
    }
    const bool may_differ = our_frames && is_state && chosen == "psi";
    const bool is_mixture = may_differ && std::ranges::count(file.datasets(), "component") > 0;
    const Index components = is_mixture ? take_axis() : 1;
    if (!may_differ || std::ssize(shape) != grid.rank) check_shape(shape, grid);

    StoredValues stored{our_frames ? grid_of(file, shape, grid) : grid, std::vector<Loader>(components)};
    if (!may_differ) check_box(stored.grid, grid);
    for (Index n = 0; n < components; ++n)
        stored.components[n] =
            loader_of(dataset, is_mixture ? joined(last_frame, {n}) : last_frame, grid.rank);
    return stored;
}

}  // namespace undula::io
