#pragma once

#include <span>
#include <vector>

#include "spectrum/clock.hpp"

namespace undula::spectrum {

/// The values between unevenly spaced rows, by Lagrange's polynomial through up to three on either side.
/// Rows much closer together than the step in question would make it swing, so they are passed over; across a
/// long gap, that leaves a straight line.
class Resampler {
public:
    /// `values` has `width` numbers for each stamp.
    Resampler(const Stamps& stamps, const Spool& values, Index width);

    /// For times that never fall.
    std::span<const double> at(double t);

private:
    void load(Index first);
    void choose_nodes();
    double time(Index row) const { return times_[row - loaded_]; }

    Stamps stamps_;
    const Spool* values_;
    Index width_;
    Index loaded_ = 0;  ///< The first row in `times_` and `rows_`.
    std::vector<double> times_;
    std::vector<double> rows_;
    Index row_ = 0;  ///< The last at or before t.
    std::vector<Index> nodes_;
    std::vector<double> result_;
};

}  // namespace undula::spectrum
