#include "io/field_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <utility>

#include "core/text.hpp"
#include "io/hdf5.hpp"
#include "io/npy.hpp"
#include "io/stored_values.hpp"
#include "io/text_file.hpp"
#include "undula/error.hpp"

namespace undula::io {
namespace {

/// An array in a file or in memory.
class StoredField final : public Field {
public:
    StoredField(const Grid& grid, std::string label, std::string file, StoredValues::Loader load,
                FieldKind kind)
        : Field(grid, std::move(label)), file_(std::move(file)), load_(std::move(load)), kind_(kind) {}

    std::string file() const override { return file_; }

    void read(const IndexBox& box, double /*t*/, int threads, const Consumer& consume) const override {
        const auto take = [&](Index offset, StoredValues::Values values) {
            std::vector<double> re(values.size());
            std::vector<double> im(values.size());
            std::ranges::transform(values, re.begin(), [](const auto& value) { return value.real(); });
            std::ranges::transform(values, im.begin(), [](const auto& value) { return value.imag(); });
            if (!kind_.complex && std::ranges::any_of(im, [](double part) { return part != 0; }))
                throw InputError(fmt::format("{}: it holds complex values, but this field must be real{}",
                                             label(), kind_.complex_cure));
            consume({.offset = offset,
                     .count = std::ssize(re),
                     .re = re.data(),
                     .im = kind_.complex ? im.data() : nullptr});
        };
        try {
            load_(box, threads, take);
        } catch (const RunError& error) {
            throw InputError(fmt::format("{}: {}", label(), error.what()));
        }
    }

private:
    std::string file_;
    StoredValues::Loader load_;
    FieldKind kind_;
};

std::vector<FieldPointer> fields_of(const StoredValues& stored, const std::string& label,
                                    const std::string& file, FieldKind kind) {
    std::vector<FieldPointer> fields(stored.components.size());
    std::ranges::transform(stored.components, fields.begin(), [&](const StoredValues::Loader& load) {
        return std::make_shared<StoredField>(stored.grid, label, file, load, kind);
    });
    return fields;
}

/// A function gets the whole grid at once, since it need not be pointwise.
class FunctionField final : public Field {
public:
    FunctionField(const Grid& grid, std::string label, Attachment held, FieldKind kind)
        : Field(grid, std::move(label)), held_(std::move(held)), kind_(kind) {}

    bool moves() const override { return held_.moves; }
    FieldPointer moved_to(const Grid& grid) const override {
        return std::make_shared<FunctionField>(grid, label(), held_, kind_);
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
        return latest_ = fields_of(values_of(values, grid(), false), label(), "", kind_).front();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", label(), error.what()));
    }

    Attachment held_;
    FieldKind kind_;
    mutable std::mutex mutex_;
    mutable FieldPointer latest_;
    mutable double time_ = 0;
};

/// Tells the format by the content, since files are often misnamed.
StoredValues open_array(const std::filesystem::path& path, const std::optional<std::string>& dataset,
                        const Grid& grid, bool is_state) {
    if (const std::string obstacle = obstacle_to_reading(path); !obstacle.empty()) throw InputError(obstacle);
    std::string start(npy_magic.size(), '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    if (start == npy_magic) {
        if (dataset) throw InputError("a .npy file has no datasets; leave out the key dataset");
        return values_of(open_npy(path), grid, is_state);
    }
    if (hdf5::File::recognises(path)) return open_hdf5(path, dataset, grid, is_state);
    throw InputError(start.starts_with("PK")
                         ? "it is a .npz archive; save the one array with numpy.save"
                         : "it is neither a .npy nor an HDF5 file; save the array with numpy.save");
}

/// Puts the label before any complaint of `open`.
template <class Open>
std::vector<FieldPointer> opened(const std::string& label, const std::string& file, FieldKind kind,
                                 const Open& open) try {
    return fields_of(open(), label, file, kind);
} catch (const Error& error) {
    throw InputError(fmt::format("{}: {}", label, error.what()));
}

std::vector<FieldPointer> read_fields(const Setting& setting, const Grid& grid, FieldKind kind,
                                      bool is_state) {
    if (const Attachment* held = setting.attachment()) {
        if (held->array)
            return opened(setting.label(), "", kind, [&] { return values_of(*held->array, grid, is_state); });
        if (held->moves && !kind.moving)
            setting.fail("this field cannot change with time; take the argument t out of the function");
        return {std::make_shared<FunctionField>(grid, setting.label(), *held, kind)};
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
    return opened(fmt::format("{}: {}", setting.label(), path.string()), path, kind,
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
    return opened(label, "", {.complex = true}, [&] { return values_of(array, grid, true); });
}

}  // namespace undula::io
