// Runs passes (see lines.hpp) over a grid, on either device.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "core/grid.hpp"
#include "fft/cpu_axis.hpp"
#include "fft/gpu_axis.hpp"

namespace undula::fft {

/// Some x planes of a 3D grid, for passes along y and z.
struct Planes {
    int first = 0;
    int count = 0;
    std::optional<int> worker;  ///< The CPU thread that has them to itself.
};

/// The grid's axes in the roles that they play in a pass along `axis`.
Across<int> roles(int rank, int axis);
Lines lines_along(const Shape& shape, int rank, int axis);

/// How many x planes `LineGrid::by_planes` works on at a time.
Index planes_at_once(const Shape& shape, int rank, bool on_gpu, int threads);

/// An upper bound on what passes over a grid need besides its fields, in complex values.
double workspace_values(const Shape& shape, int rank, bool on_gpu, int threads);

template <class Real>
class LineGrid {
public:
    LineGrid(const Device& device, const Shape& shape, int rank)
        : LineGrid(device, {.shape = shape}, rank, -1) {}
    /// On a part of a grid, which has no whole lines along the axis `cut`.
    LineGrid(const Device& device, const IndexBox& box, int rank, int cut);

    const Device& device() const { return device_; }
    const IndexBox& box() const { return box_; }
    const Shape& shape() const { return box_.shape; }
    Index size() const { return volume(shape()); }

    /// Puts what is given for x, y and z into the roles of a pass along `axis`.
    template <class T>
    Across<T> arrange(int axis, const std::array<T, 3>& values) const {
        const Across<int> role = roles(rank_, axis);
        return {values[role.along], values[role.major], values[role.minor]};
    }

    /// A view takes the whole grid's indices.
    template <class T>
    LineView<T> view(int axis, T* field) const {
        const Shape strides{shape()[1] * shape()[2], shape()[2], 1};
        const Index corner = box_.first[0] * strides[0] + box_.first[1] * strides[1] + box_.first[2];
        return {field ? field - corner : nullptr, arrange(axis, strides)};
    }

    /// Starts compiling a pass's kernel, so that several compile at once. Running it does so otherwise.
    template <class Program>
    void prepare(int axis) {
        if (device_.gpu()) on_gpu_[axis]->prepare(ProgramType::of<Program>());
    }

    template <class Program>
    void run(int axis, const Program& program, const std::optional<Planes>& planes = {}) {
        Lines lines = lines_along(shape(), rank_, axis);
        lines.first_major = static_cast<int>(arrange(axis, box_.first).major);
        lines.first_minor = static_cast<int>(arrange(axis, box_.first).minor);
        if (planes) {
            lines.first_major = planes->first;
            lines.majors = planes->count;
        }
        if (device_.gpu()) {
            on_gpu_[axis]->run(program, lines, backwards_);
            backwards_ = !backwards_;
        } else {
            on_cpu_[axis]->run(program, lines, workspaces_, planes ? planes->worker : std::nullopt);
        }
    }

    /// Calls `passes` on parts of the grid that together cover it. On the CPU a part is one x plane, which
    /// stays in cache through all of them. They must not run along x.
    void by_planes(const std::function<void(const std::optional<Planes>&)>& passes) const;

    /// The size of a field that holds something only during `by_planes`, and its view there.
    Index scratch_size() const {
        return planes_at_once(shape(), rank_, device_.gpu(), device_.threads()) * shape()[1] * shape()[2];
    }
    template <class T>
    LineView<T> scratch_view(int axis, T* scratch, const std::optional<Planes>& planes) const {
        LineView<T> result = view(axis, scratch);
        if (scratch && planes && planes->worker) {
            result.data = scratch + *planes->worker * result.stride.major;
            result.stride.major = 0;
        }
        return result;
    }

private:
    Device device_;
    IndexBox box_;
    int rank_;
    std::array<std::optional<CpuAxis<Real>>, 3> on_cpu_;
    std::array<std::optional<GpuAxis<Real>>, 3> on_gpu_;
    Workspaces workspaces_;
    /// Every other pass on a GPU runs backwards, and so begins with what the last has left in the cache.
    bool backwards_ = false;
};

}  // namespace undula::fft
