#include "io/frames.hpp"

#include <algorithm>
#include <cmath>

namespace undula::io {

Numbers no_values(const FieldLayout& field, Precision precision) {
    const auto of = [&]<class Real>(Real) {
        return field.complex ? Numbers(std::vector<std::complex<Real>>()) : std::vector<Real>();
    };
    return precision == Precision::f32 ? of(float{}) : of(double{});
}

std::vector<FrameAxis> FrameLayout::space() const {
    std::vector<FrameAxis> result(grid.rank);
    for (int a = 0; a < grid.rank; ++a) result[a] = {axes[a], length_unit, grid.axes[a]};
    return result;
}

std::vector<FrameAxis> FrameLayout::axes_of(const FieldLayout& field) const {
    std::vector<FrameAxis> result = field.axes.empty() ? space() : field.axes;
    if (field.components > 1) {
        const Axis numbers{.points = field.components, .upper = static_cast<double>(field.components)};
        result.insert(result.begin(), {"component", "1", numbers});
    }
    return result;
}

std::vector<FrameAxis> FrameLayout::all_axes() const {
    std::vector<FrameAxis> result = space();
    for (const FieldLayout& field : fields) {
        for (const FrameAxis& axis : axes_of(field)) {
            if (std::ranges::count(result, axis.name, &FrameAxis::name) == 0) result.push_back(axis);
        }
    }
    return result;
}

Shape shape_of(const FieldLayout& field, const Grid& grid) {
    if (field.axes.empty()) return grid.shape();
    Shape shape{1, 1, 1};
    std::ranges::transform(field.axes, shape.begin(),
                           [](const FrameAxis& axis) { return axis.nodes.points; });
    return shape;
}

double frame_bytes(const Grid& grid, const std::vector<FieldLayout>& fields, Precision precision) {
    double bytes = 0;
    for (const FieldLayout& field : fields) {
        const int per_point =
            field.components * (field.complex ? 2 : 1) * (precision == Precision::f32 ? 4 : 8) +
            (field.square_for_vtk.empty() ? 0 : 4);
        bytes += per_point * static_cast<double>(volume(shape_of(field, grid)));
    }
    return bytes;
}

Frames no_frames(const FrameLayout& layout, Precision precision, double bytes) {
    if (layout.fields.empty()) return {};
    Frames frames{.axes = {{"t", layout.time_unit, {}}}, .fields = {}};
    for (const FrameAxis& axis : layout.all_axes())
        frames.axes.push_back({axis.name, axis.unit, axis.nodes.nodes()});
    const Index count = std::llround(bytes / frame_bytes(layout.grid, layout.fields, precision));
    for (const FieldLayout& field : layout.fields) {
        Frames::Field& added = frames.fields.emplace_back(Frames::Field{
            .name = field.name, .unit = field.unit, .axes = {"t"}, .values = no_values(field, precision)});
        for (const FrameAxis& axis : layout.axes_of(field)) added.axes.push_back(axis.name);
        const Index size = field.components * volume(shape_of(field, layout.grid));
        std::visit([&](auto& values) { values.reserve(count * size); }, added.values);
    }
    return frames;
}

void append(Frames& frames, const FrameLayout& layout, std::span<const double> times,
            const FrameSource& source) {
    if (frames.fields.empty()) return;
    std::vector<double>& clock = frames.axes.front().values;
    for (std::size_t field = 0; field < frames.fields.size(); ++field) {
        const Shape shape = shape_of(layout.fields[field], layout.grid);
        const Index size = layout.fields[field].components * volume(shape);
        const auto add = [&]<class Number>(std::vector<Number>& values) {
            values.resize((clock.size() + times.size()) * size);
            for (const Slab& slab : slabs(shape)) {
                for (Index offset = slab.offset; offset < size; offset += volume(shape)) {
                    const auto part = converted<Number>(source(field, {slab.box, offset}));
                    for (std::size_t n = 0; n < times.size(); ++n)
                        std::ranges::copy(std::span(part).subspan(n * slab.size(), slab.size()),
                                          &values[(clock.size() + n) * size + offset]);
                }
            }
        };
        std::visit(add, frames.fields[field].values);
    }
    clock.insert(clock.end(), times.begin(), times.end());
}

}  // namespace undula::io
