#include "io/result_file.hpp"
#include "core/array.hpp"
#include "io/checksum.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <utility>

namespace undula::io {
namespace {

constexpr const char* format_attribute = "undula_format";
constexpr Index rows_per_chunk = 256;
constexpr Index points_at_once = 1 << 19;

/// Something for each axis of a field.
hdf5::Extent in_order(const FieldLayout& field, int grid_rank, Index time, Index component,
                      const Shape& space) {
    hdf5::Extent extent{time};
    if (field.components > 1) extent.push_back(component);
    extent.insert(extent.end(), space.begin(),
                  space.begin() + (field.axes.empty() ? grid_rank : std::ssize(field.axes)));
    return extent;
}

/// Contiguous pieces of a frame, of even size so that the last wastes no room.
Shape chunk_of(const Shape& shape) {
    Shape chunk{};
    Index room = Index{1} << 16;
    for (int a = 2; a >= 0; --a) {
        chunk[a] = ceil_div(shape[a], ceil_div(shape[a], room));
        room = std::max<Index>(room / shape[a], 1);
    }
    return chunk;
}

void write_scale(const hdf5::Dataset& scale, const std::function<double(Index)>& value) {
    for (const Slab& slab : slabs({scale.shape()[0], 1, 1})) {
        std::vector<std::complex<double>> values(slab.size());
        for (Index n = 0; n < slab.size(); ++n) values[n] = value(slab.offset + n);
        scale.write({slab.offset}, {slab.size()}, values);
    }
}

/// HDF5 lists a group by name, so each dataset records its own place.
void describe(const hdf5::Dataset& dataset, const std::string& unit, std::size_t position) {
    dataset.set_attribute("units", unit);
    dataset.set_attribute("position", static_cast<int>(position));
}

/// Those that are a dataset each.
std::span<const Column> plain_columns(const Table& table) {
    return std::span(table.columns).first(table.quantity.empty() ? table.columns.size() : 1);
}

bool is_in_space(const FrameLayout& layout) {
    return layout.axes.front() == std::string_view("x");
}

hdf5::Type type_of(const FieldLayout& field, Precision precision) {
    if (precision == Precision::f32) return field.complex ? hdf5::Type::c32 : hdf5::Type::f32;
    return field.complex ? hdf5::Type::c64 : hdf5::Type::f64;
}

template <class Number>
void add_squares(const std::vector<Number>& values, std::vector<float>& sum) {
    sum.resize(values.size());
    for (std::size_t n = 0; n < sum.size(); ++n) {
        const std::complex<double> value = values[n];
        sum[n] += static_cast<float>(value.real() * value.real() + value.imag() * value.imag());
    }
}

}  // namespace

ResultFile::ResultFile(const std::filesystem::path& path, const FrameLayout& layout, Precision precision)
    : file_(hdf5::File::create(path)), layout_(layout), precision_(precision) {
    file_.set_attribute(format_attribute, format_version);
    if (layout.fields.empty()) return;

    std::map<std::string, hdf5::Dataset> scales;
    const auto add_scale = [&](const std::string& name, const std::string& unit, Index length,
                               const hdf5::Extent& chunk) {
        const hdf5::Dataset scale = file_.add_dataset(name, hdf5::Type::f64, {length}, chunk);
        scale.make_scale(name);
        scale.set_attribute("units", unit);
        return scales.emplace(name, scale).first->second;
    };
    times_ = add_scale("t", layout.time_unit, 0, {rows_per_chunk});
    for (const FrameAxis& axis : layout.all_axes())
        write_scale(add_scale(axis.name, axis.unit, axis.nodes.points, {}),
                    [&](Index j) { return axis.nodes.node(j); });

    const auto add_field = [&](const std::string& name, const FieldLayout& field, hdf5::Type type) {
        const Shape shape = shape_of(field, layout.grid);
        hdf5::Dataset dataset =
            file_.add_dataset(name, type, in_order(field, layout.grid.rank, 0, field.components, shape),
                              in_order(field, layout.grid.rank, layout.frames_per_chunk, 1, chunk_of(shape)));
        dataset.attach(0, *times_);
        int place = 0;
        for (const FrameAxis& axis : layout.axes_of(field)) dataset.attach(++place, scales.at(axis.name));
        return dataset;
    };
    if (is_in_space(layout)) image_.emplace(file_, layout.grid, "/t");
    for (const FieldLayout& field : layout.fields) {
        if (!field.square_for_vtk.empty())
            squares_.emplace(fields_.size(),
                             add_field(VtkImage::path_of(field.square_for_vtk), {}, hdf5::Type::f32));
        if (image_ && !field.complex && field.components == 1 && field.axes.empty())
            file_.add_link(VtkImage::path_of(field.name), "/" + field.name);
        fields_.push_back(add_field(field.name, field, type_of(field, precision)));
        describe(fields_.back(), field.unit, fields_.size() - 1);
    }
}

ResultFile::ResultFile(const std::filesystem::path& path, FrameLayout layout, Precision precision,
                       const Outline& outline, const std::map<std::string, Table>& tables)
    : file_(hdf5::File::reopen(path, outline, true)), layout_(std::move(layout)), precision_(precision) {
    for (const auto& [name, table] : tables) {
        if (table.columns.empty() || table.columns.front().values.empty()) continue;
        for (const Column& column : plain_columns(table))
            tables_[name].push_back(file_.dataset(name + "/" + column.name));
        if (!table.quantity.empty()) tables_[name].push_back(file_.dataset(name + "/" + table.quantity));
    }
    if (layout_.fields.empty()) return;
    times_ = file_.dataset("t");
    if (is_in_space(layout_)) image_.emplace(file_);
    for (const FieldLayout& field : layout_.fields) {
        if (!field.square_for_vtk.empty())
            squares_.emplace(fields_.size(), file_.dataset(VtkImage::path_of(field.square_for_vtk)));
        fields_.push_back(file_.dataset(field.name));
    }
}

std::vector<hdf5::Dataset> ResultFile::add_table(const std::string& name, const Table& table) const {
    std::vector<hdf5::Dataset> datasets;
    const auto add = [&](const std::string& title, const std::string& unit, const hdf5::Extent& shape,
                         const hdf5::Extent& chunk) {
        const auto& dataset =
            datasets.emplace_back(file_.add_dataset(name + "/" + title, hdf5::Type::f64, shape, chunk));
        describe(dataset, unit, datasets.size() - 1);
        if (datasets.size() == 1) {  // the first column labels the rows of the others
            dataset.make_scale(title);
        } else {
            dataset.attach(0, datasets.front());
        }
    };
    for (const Column& column : plain_columns(table))
        add(column.name, column.unit, {0},
            {std::clamp<Index>(std::ssize(column.values), rows_per_chunk, 1 << 16)});
    if (table.quantity.empty()) return datasets;

    const Index members = std::ssize(table.columns) - 1;
    add(table.quantity, table.columns[1].unit, {0, members},
        {rows_per_chunk, ceil_div(members, ceil_div<Index>(members, 64))});
    const hdf5::Dataset numbers = file_.add_dataset(name + "/" + table.member, hdf5::Type::f64, {members});
    write_scale(numbers, [](Index n) { return static_cast<double>(n); });
    describe(numbers, "1", datasets.size());
    numbers.make_scale(table.member);
    datasets.back().attach(1, numbers);
    return datasets;
}

void ResultFile::write_rows(const std::string& name, const Table& table, std::size_t first) {
    if (!tables_.contains(name)) tables_[name] = add_table(name, table);
    const std::vector<hdf5::Dataset>& datasets = tables_[name];
    for (std::size_t n = 0; n < plain_columns(table).size(); ++n)
        datasets[n].append(std::span(table.columns[n].values).subspan(first));
    if (table.quantity.empty()) return;

    const Index members = std::ssize(table.columns) - 1;
    const Index rows = std::ssize(table.columns.front().values);
    datasets.back().resize(rows);
    for (const Slab& slab : slabs({rows - static_cast<Index>(first), members, 1})) {
        const Index row = static_cast<Index>(first) + slab.box.first[0];
        std::vector<std::complex<double>> values(slab.size());
        for (Index member = 0; member < members; ++member) {
            for (Index n = 0; n < slab.box.shape[0]; ++n)
                values[n * members + member] = table.columns[member + 1].values[row + n];
        }
        datasets.back().write({row, 0}, {slab.box.shape[0], members}, values);
    }
}

void ResultFile::write_field(std::size_t field, Index frame, Index frames, const FrameSource& source) {
    const FieldLayout& kind = layout_.fields[field];
    const int rank = layout_.grid.rank;
    const Shape shape = shape_of(kind, layout_.grid);
    const auto square = squares_.find(field);
    const bool has_square = square != squares_.end();
    fields_[field].resize(frame + frames);
    if (has_square) square->second.resize(frame + frames);
    const auto write_as = [&]<class Number>(const std::vector<Number>&) {
        const auto write = [&](const IndexBox& box, int component, const std::vector<Number>& values,
                               const std::vector<float>& squares) {
            hdf5::silence();
            fields_[field].write_as_stored(in_order(kind, rank, frame, component, box.first),
                                           in_order(kind, rank, frames, 1, box.shape), values.data());
            if (!squares.empty())
                square->second.write_as_stored(in_order({}, rank, frame, 0, box.first),
                                               in_order({}, rank, frames, 0, box.shape), squares.data());
        };
        // Another thread writes each piece of a large field while this one fetches the next.
        const std::vector<Slab> pieces = slabs(shape, points_at_once);
        const bool overlaps = pieces.size() > 1 && hdf5::is_thread_safe();
        std::future<void> writing;
        for (const auto& [box, offset] : pieces) {
            std::vector<float> sum;
            for (int component = 0; component < kind.components; ++component) {
                auto values = converted<Number>(source(field, {box, component * volume(shape) + offset}));
                if (has_square) add_squares(values, sum);
                if (writing.valid()) writing.get();
                writing = std::async(
                    overlaps ? std::launch::async : std::launch::deferred, write, box, component,
                    std::move(values),
                    component + 1 == kind.components ? std::exchange(sum, {}) : std::vector<float>());
            }
        }
        if (writing.valid()) writing.get();
    };
    std::visit(write_as, no_values(kind, precision_));
}

void ResultFile::write_frames(std::span<const double> times, const FrameSource& source) {
    if (!times_) return;
    const Index frame = times_->shape()[0];
    for (std::size_t n = 0; n < fields_.size(); ++n) write_field(n, frame, std::ssize(times), source);
    file_.flush();  // so that a frame with a time is whole
    times_->append(times);
    if (image_) image_->set_frames(frame + std::ssize(times));
}

std::optional<Index> complete_frames(const hdf5::File& file) {
    const std::optional<int> version = file.integer_attribute(format_attribute);
    if (!version) return {};
    if (*version > format_version) {
        throw InputError(
            fmt::format("it has format version {}, and this Undula reads up to {}; update Undula", *version,
                        format_version));
    }
    return std::ranges::count(file.datasets(), "t") > 0 ? file.dataset("t").shape().at(0) : 0;
}

std::uint64_t witness_of(const hdf5::File& file) {
    std::uint64_t sum = 0;
    for (const std::string& path : file.datasets()) {
        const hdf5::Dataset dataset = file.dataset(path);
        const hdf5::Extent shape = dataset.shape();
        if (product(shape) == 0) continue;
        hdf5::Extent first = shape;
        hdf5::Extent count(shape.size(), 1);
        for (Index& index : first) index /= 2;
        first.front() = shape.front() - 1;
        count.back() = std::min<Index>(shape.back() - first.back(), 1024);
        const std::vector<std::complex<double>> values = dataset.read(first, count);
        sum += checksum(0, std::as_bytes(std::span(values)));
    }
    return sum;
}

}  // namespace undula::io
