#include "io/field_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <mutex>
#include <utility>

#include "core/host.hpp"
#include "core/text.hpp"
#include "io/hdf5.hpp"
#include "io/npy.hpp"
#include "io/result_file.hpp"
#include "io/text_file.hpp"
#include "undula/error.hpp"

namespace undula::io {
namespace {

using Values = std::span<const std::complex<double>>;
using Take = std::function<void(Index offset, Values values)>;
/// Hands over the values of a box in runs, from up to so many threads at once.
using Loader = std::function<void(const IndexBox& box, int threads, const Take& take)>;

/// What an array or a file holds.
struct Source {
    Grid grid;
    std::vector<Loader> components;
};

/// An array in a file or in memory.
class StoredField final : public Field {
public:
    StoredField(const Grid& grid, std::string label, std::string file, Loader load, bool complex)
        : Field(grid, std::move(label)), file_(std::move(file)), load_(std::move(load)), complex_(complex) {}

    std::string file() const override { return file_; }

    void read(const IndexBox& box, double /*t*/, int threads, const Consumer& consume) const override {
        const auto take = [&](Index offset, Values values) {
            std::vector<double> re(values.size());
            std::vector<double> im(values.size());
            std::ranges::transform(values, re.begin(), [](const auto& value) { return value.real(); });
            std::ranges::transform(values, im.begin(), [](const auto& value) { return value.imag(); });
            if (!complex_ && std::ranges::any_of(im, [](double part) { return part != 0; }))
                throw InputError(
                    fmt::format("{}: it holds complex values, but this field must be real", label()));
            consume({.offset = offset,
                     .count = std::ssize(re),
                     .re = re.data(),
                     .im = complex_ ? im.data() : nullptr});
        };
        try {
            load_(box, threads, take);
        } catch (const RunError& error) {
            throw InputError(fmt::format("{}: {}", label(), error.what()));
        }
    }

private:
    std::string file_;
    Loader load_;
    bool complex_;
};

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

Source source_of(const Array& array, const Grid& grid, bool is_state) {
    constexpr Index most_components = 64;
    const Extents& shape = array.shape();
    if (!is_state || shape.empty() || shape[0] > most_components ||
        shape != joined({shape[0]}, grid.extents())) {
        check_shape(shape, grid);
        return {grid, {loader_of(array, {})}};
    }
    Source source{grid, std::vector<Loader>(shape[0])};
    for (Index n = 0; n < shape[0]; ++n) source.components[n] = loader_of(array, {n});
    if (source.components.empty()) throw InputError("it holds no values");
    return source;
}

std::vector<FieldPointer> fields_of(const Source& source, const std::string& label, const std::string& file,
                                    bool complex) {
    std::vector<FieldPointer> fields(source.components.size());
    std::ranges::transform(source.components, fields.begin(), [&](const Loader& load) {
        return std::make_shared<StoredField>(source.grid, label, file, load, complex);
    });
    return fields;
}

/// A function gets the whole grid at once, since it need not be pointwise.
class FunctionField final : public Field {
public:
    FunctionField(const Grid& grid, std::string label, Attachment held, bool complex)
        : Field(grid, std::move(label)), held_(std::move(held)), complex_(complex) {}

    bool moves() const override { return held_.moves; }
    FieldPointer moved_to(const Grid& grid) const override {
        return std::make_shared<FunctionField>(grid, label(), held_, complex_);
    }

    void read(const IndexBox& box, double t, int threads, const Consumer& consume) const override {
        at(moves() ? t : 0)->read(box, t, threads, consume);
    }

private:
    FieldPointer at(double t) const try {
        const std::scoped_lock lock(mutex_);
        if (latest_ && time_ == t) return latest_;
        latest_.reset();
        const std::vector<std::vector<double>> nodes = grid().nodes();
        const Array values =
            held_.function({.coordinates = {nodes.begin(), nodes.end()}, .span_a_grid = true, .t = t});
        time_ = t;
        return latest_ = fields_of(source_of(values, grid(), false), label(), "", complex_).front();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", label(), error.what()));
    }

    Attachment held_;
    bool complex_;
    mutable std::mutex mutex_;
    mutable FieldPointer latest_;
    mutable double time_ = 0;
};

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

Source open_hdf5(const std::filesystem::path& path, const std::optional<std::string>& name, const Grid& grid,
                 bool is_state) {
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

    Source source{our_frames ? grid_of(file, shape, grid) : grid, std::vector<Loader>(components)};
    if (!may_differ) check_box(source.grid, grid);
    for (Index n = 0; n < components; ++n)
        source.components[n] =
            loader_of(dataset, is_mixture ? joined(last_frame, {n}) : last_frame, grid.rank);
    return source;
}

/// Tells the format by the content, since files are often misnamed.
Source open_array(const std::filesystem::path& path, const std::optional<std::string>& dataset,
                  const Grid& grid, bool is_state) {
    if (const std::string obstacle = obstacle_to_reading(path); !obstacle.empty()) throw InputError(obstacle);
    std::string start(npy_magic.size(), '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    if (start == npy_magic) {
        if (dataset) throw InputError("a .npy file has no datasets; leave out the key dataset");
        return source_of(open_npy(path), grid, is_state);
    }
    if (hdf5::File::recognises(path)) return open_hdf5(path, dataset, grid, is_state);
    throw InputError(start.starts_with("PK")
                         ? "it is a .npz archive; save the one array with numpy.save"
                         : "it is neither a .npy nor an HDF5 file; save the array with numpy.save");
}

/// Puts the label before any complaint of `open`.
template <class Open>
std::vector<FieldPointer> opened(const std::string& label, const std::string& file, bool complex,
                                 const Open& open) try {
    return fields_of(open(), label, file, complex);
} catch (const Error& error) {
    throw InputError(fmt::format("{}: {}", label, error.what()));
}

std::vector<FieldPointer> read_fields(const Setting& setting, const Grid& grid, FieldKind kind,
                                      bool is_state) {
    if (const Attachment* held = setting.attachment()) {
        if (held->array)
            return opened(setting.label(), "", kind.complex,
                          [&] { return source_of(*held->array, grid, is_state); });
        if (held->moves && !kind.moving)
            setting.fail("this field cannot change with time; take the argument t out of the function");
        return {std::make_shared<FunctionField>(grid, setting.label(), *held, kind.complex)};
    }
    if (!setting.is_table()) {
        if (setting.is_text() && (setting.text().ends_with(".npy") || setting.text().ends_with(".h5"))) {
            setting.fail(fmt::format("text is read as a formula; for a file, write {{ file = \"{}\" }}",
                                     abridged(setting.text())));
        }
        return {std::make_shared<FormulaField>(
            grid, setting.label(),
            setting.formula(FormulaField::variables(grid.rank, kind.moving), kind.complex))};
    }
    setting.allow_only({"file", "dataset"});
    const std::filesystem::path path = setting["file"].file();
    const auto dataset = setting["dataset"] ? std::optional(setting["dataset"].text()) : std::nullopt;
    return opened(fmt::format("{}: {}", setting.label(), path.string()), path, kind.complex,
                  [&] { return open_array(path, dataset, grid, is_state); });
}

}  // namespace

FieldPointer read_field(const Setting& setting, const Grid& grid, FieldKind kind) {
    return read_fields(setting, grid, kind, false).front();
}

std::vector<FieldPointer> read_state(const Setting& setting, const Grid& grid) {
    return read_fields(setting, grid, {.complex = true}, true);
}

std::vector<FieldPointer> array_state(const Array& array, const Grid& grid, const std::string& label) {
    return opened(label, "", true, [&] { return source_of(array, grid, true); });
}

}  // namespace undula::io
