// Passes over a grid that a team shares (see parallel/domain.hpp). For one rank alone the two sides are the
// same, and nothing is moved.
#pragma once

#include <cstdint>
#include <optional>

#include "fft/line_grid.hpp"
#include "parallel/domain.hpp"
#include "parallel/transpose.hpp"

namespace undula::fft {

enum class Side : std::uint8_t { home, turned };

template <class Real>
class SlabGrid {
public:
    /// When turned, it is cut along the axis `cut`. It has room for so many turned fields.
    SlabGrid(const Device& device, const Shape& shape, int rank, int cut = 1, int spares = 1)
        : home_(device, parallel::part_of(shape, 0, device.team()), rank, device.team().is_shared() ? 0 : -1),
          transposer_(device, shape, cut),
          spare_(device, 0),
          cut_(cut) {
        if (!device.team().is_shared()) return;
        turned_.emplace(device, parallel::part_of(shape, cut, device.team()), rank, cut);
        spare_ = {device, spares * turned_->size()};
    }

    bool is_shared() const { return turned_.has_value(); }
    int cut() const { return cut_; }
    LineGrid<Real>& lines(Side side) { return side == Side::turned && turned_ ? *turned_ : home_; }
    /// Where lines along an axis are whole.
    LineGrid<Real>& along(int axis) { return lines(axis == 0 ? Side::turned : Side::home); }
    const LineGrid<Real>& home() const { return home_; }
    /// The points of a field on the side that has more.
    Index room() const { return std::max(home_.size(), turned_ ? turned_->size() : 0); }

    parallel::Transposer& transposer() { return transposer_; }
    /// For anyone's passing use; the next two use it.
    Complex<Real>* spare() const { return spare_.data(); }

    /// A field that is at home, as `along(axis)` needs it.
    const Complex<Real>* for_reading(int axis, const Complex<Real>* field) {
        if (axis > 0 || !turned_) return field;
        transposer_.turn(field, spare());
        return spare();
    }

    /// Runs the pass `make(view of from, view of to)`. Both fields are at home, and may be the same.
    template <class Make>
    void run(int axis, const Complex<Real>* from, Complex<Real>* to, const Make& make) {
        LineGrid<Real>& grid = along(axis);
        const bool is_turned = &grid != &home_;
        grid.run(axis,
                 make(grid.view(axis, for_reading(axis, from)), grid.view(axis, is_turned ? spare() : to)));
        if (is_turned) transposer_.turn_back(spare(), to);
    }

    /// The same for `make(view of field)`.
    template <class Make>
    void run(int axis, Complex<Real>* field, const Make& make) {
        run(axis, field, field, [&](const auto&, const LineView<Complex<Real>>& view) { return make(view); });
    }

private:
    LineGrid<Real> home_;
    std::optional<LineGrid<Real>> turned_;
    parallel::Transposer transposer_;
    Buffer<Complex<Real>> spare_;
    int cut_;
};

}  // namespace undula::fft
