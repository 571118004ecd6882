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

Loader loader_of(const Array& array, const Grid& grid) {
    check_shape(array.shape(), grid);
    return [array, rank = grid.rank](const IndexBox& box, int threads, const Take& take) {
        constexpr Index run = 2048;
        const Index size = volume(box.shape);
        const Extents shape = leading(box.shape, rank);
        std::vector<std::complex<double>> values(size);
        array.read({leading(box.first, rank), shape, dense_strides(shape)},
                   reinterpret_cast<double*>(values.data()), 2, threads);
        parallel_for(threads_for(size, threads), ceil_div(size, run), [&](Index number, int) {
            take(number * run, std::span(values).subspan(number * run, std::min(run, size - number * run)));
        });
    };
}

/// A function gets the whole grid at once, since it need not be pointwise.
class FunctionField final : public Field {
public:
    FunctionField(const Grid& grid, std::string label, Attachment held, bool complex)
        : Field(grid, std::move(label)), held_(std::move(held)), complex_(complex) {}

    bool moves() const override { return held_.moves; }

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
        return latest_ =
                   std::make_shared<StoredField>(grid(), label(), "", loader_of(values, grid()), complex_);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", label(), error.what()));
    }

    Attachment held_;
    bool complex_;
    mutable std::mutex mutex_;
    mutable FieldPointer latest_;
    mutable double time_ = 0;
};

/// A result of ours knows its box, and using it on another would silently stretch it.
void check_box(const hdf5::File& file, const Grid& grid) {
    for (int a = 0; a < grid.rank; ++a) {
        const Axis& axis = grid.axes[a];
        const auto node = [&](Index j) { return file.dataset(axis_names[a]).read({j}, {1})[0].real(); };
        const double first = node(0);
        const double last = node(axis.points - 1);
        if (std::abs(first - axis.lower) + std::abs(last - axis.node(axis.points - 1)) <=
            1e-6 * axis.spacing())
            continue;
        throw InputError(fmt::format(
            "its box in {} is [{:g}, {:g}], but grid.box has [{:g}, {:g}]; they must be the same",
            axis_names[a], first, axis.closed ? last : last + node(1) - first, axis.lower, axis.upper));
    }
}

Loader open_hdf5(const std::filesystem::path& path, const std::optional<std::string>& name,
                 const Grid& grid) {
    const auto file = hdf5::File::open(path);
    std::vector<std::string> names = file.datasets();
    const std::optional<Index> our_frames = complete_frames(file);
    if (our_frames)
        std::erase_if(names, [&](const std::string& other) {
            return other.find('/') != std::string::npos || file.dataset(other).shape().size() < 2;
        });
    if (names.empty()) throw InputError("it holds no field");
    if (!name && names.size() > 1) throw InputError("add dataset = \"...\"; " + suggestion("", names));
    const std::string chosen = name ? name->substr(name->starts_with('/') ? 1 : 0) : names.front();
    if (std::ranges::count(names, chosen) == 0) {
        throw InputError(
            fmt::format("it has no field \"{}\"; {}", abridged(chosen), suggestion(chosen, names)));
    }
    const hdf5::Dataset dataset = file.dataset(chosen);
    if (!dataset.is_numeric())
        throw InputError(fmt::format("\"{}\" does not hold real or complex numbers", chosen));

    std::vector<Index> shape = dataset.shape();
    std::optional<Index> frames;
    if (!shape.empty() && (our_frames || std::ssize(shape) == grid.rank + 1)) {
        frames = std::min(shape.front(), our_frames.value_or(shape.front()));
        shape.erase(shape.begin());
    }
    if (frames == 0) throw InputError(fmt::format("\"{}\" holds no frame", chosen));
    check_shape(shape, grid);
    if (our_frames) check_box(file, grid);

    return [dataset, frames, rank = grid.rank](const IndexBox& box, int, const Take& take) {
        std::vector<Index> first = leading(box.first, rank);
        std::vector<Index> count = leading(box.shape, rank);
        if (frames) {
            first.insert(first.begin(), *frames - 1);
            count.insert(count.begin(), 1);
        }
        take(0, dataset.read(first, count));
    };
}

/// Tells the format by the content, since files are often misnamed.
Loader open_array(const std::filesystem::path& path, const std::optional<std::string>& dataset,
                  const Grid& grid) {
    if (const std::string obstacle = obstacle_to_reading(path); !obstacle.empty()) throw InputError(obstacle);
    std::string start(npy_magic.size(), '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    if (start == npy_magic) {
        if (dataset) throw InputError("a .npy file has no datasets; leave out the key dataset");
        return loader_of(open_npy(path), grid);
    }
    if (hdf5::File::recognises(path)) return open_hdf5(path, dataset, grid);
    throw InputError(start.starts_with("PK")
                         ? "it is a .npz archive; save the one array with numpy.save"
                         : "it is neither a .npy nor an HDF5 file; save the array with numpy.save");
}

}  // namespace

FieldPointer array_field(const Array& array, const Grid& grid, const std::string& label, FieldKind kind) try {
    return std::make_shared<StoredField>(grid, label, "", loader_of(array, grid), kind.complex);
} catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", label, error.what()));
}

FieldPointer read_field(const Setting& setting, const Grid& grid, FieldKind kind) {
    if (const Attachment* held = setting.attachment()) {
        if (held->array) return array_field(*held->array, grid, setting.label(), kind);
        if (held->moves && !kind.moving)
            setting.fail("this field cannot change with time; take the argument t out of the function");
        return std::make_shared<FunctionField>(grid, setting.label(), *held, kind.complex);
    }
    if (!setting.is_table()) {
        if (setting.is_text() && (setting.text().ends_with(".npy") || setting.text().ends_with(".h5"))) {
            setting.fail(fmt::format("text is read as a formula; for a file, write {{ file = \"{}\" }}",
                                     abridged(setting.text())));
        }
        return std::make_shared<FormulaField>(
            grid, setting.label(),
            setting.formula(FormulaField::variables(grid.rank, kind.moving), kind.complex));
    }
    setting.allow_only({"file", "dataset"});
    const std::filesystem::path path = setting["file"].file();
    const auto dataset = setting["dataset"] ? std::optional(setting["dataset"].text()) : std::nullopt;
    const std::string label = fmt::format("{}: {}", setting.label(), path.string());
    try {
        return std::make_shared<StoredField>(grid, label, path, open_array(path, dataset, grid),
                                             kind.complex);
    } catch (const Error& error) {
        throw InputError(fmt::format("{}: {}", label, error.what()));
    }
}

}  // namespace undula::io
