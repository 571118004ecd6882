#include "io/frames.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace undula::io {
namespace {

template <class Real>
Frames::Field empty_field(const FieldLayout& layout) {
    if (layout.complex) return {layout.name, layout.unit, std::vector<std::complex<Real>>()};
    return {layout.name, layout.unit, std::vector<Real>()};
}

template <class Number>
Number narrowed(std::complex<double> value) {
    if constexpr (std::is_floating_point_v<Number>) {
        return static_cast<Number>(value.real());
    } else {
        return static_cast<Number>(value);
    }
}

}  // namespace

double frame_bytes(const Grid& grid, const std::vector<FieldLayout>& fields, Precision precision) {
    double bytes = 0;
    for (const FieldLayout& field : fields) {
        bytes += (field.complex ? 2 : 1) * (precision == Precision::f32 ? 4 : 8);
        if (!field.square_for_vtk.empty()) bytes += 4;
    }
    return bytes * static_cast<double>(grid.size());
}

Frames no_frames(const FrameLayout& layout, Precision precision, double bytes) {
    if (layout.fields.empty()) return {};
    Frames frames{.axes = {{"t", layout.time_unit, {}}}, .fields = {}};
    for (int a = 0; a < layout.grid.rank; ++a)
        frames.axes.push_back({layout.axes[a], layout.length_unit, layout.grid.axes[a].nodes()});
    const Index count = std::llround(bytes / frame_bytes(layout.grid, layout.fields, precision));
    for (const FieldLayout& field : layout.fields) {
        frames.fields.push_back(precision == Precision::f32 ? empty_field<float>(field)
                                                            : empty_field<double>(field));
        std::visit([&](auto& values) { values.reserve(count * layout.grid.size()); },
                   frames.fields.back().values);
    }
    return frames;
}

void append(Frames& frames, std::span<const double> times, const FrameSource& source) {
    if (frames.fields.empty()) return;
    Shape shape{1, 1, 1};
    for (std::size_t a = 1; a < frames.axes.size(); ++a) shape[a - 1] = std::ssize(frames.axes[a].values);
    std::vector<double>& clock = frames.axes.front().values;
    for (std::size_t field = 0; field < frames.fields.size(); ++field) {
        const auto add = [&]<class Number>(std::vector<Number>& values) {
            values.resize((clock.size() + times.size()) * volume(shape));
            for (const Slab& slab : slabs(shape)) {
                const std::vector<std::complex<double>> part = source(field, slab);
                for (std::size_t n = 0; n < times.size(); ++n)
                    std::ranges::transform(std::span(part).subspan(n * slab.size(), slab.size()),
                                           &values[(clock.size() + n) * volume(shape) + slab.offset],
                                           narrowed<Number>);
            }
        };
        std::visit(add, frames.fields[field].values);
    }
    clock.insert(clock.end(), times.begin(), times.end());
}

}  // namespace undula::io
