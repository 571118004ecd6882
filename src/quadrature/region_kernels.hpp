// The stages of `RegionRule`, for host and device.
#pragma once

#include "device/for_each.hpp"
#include "quadrature/launches.hpp"
#include "quadrature/region.hpp"

namespace undula::quadrature {

inline constexpr int max_order = 20;

/// A region's points are its nodes, with the last axis running fastest, and then the guards of each axis.
struct RegionLayout {
    static constexpr int lines_per_bundle = 128;

    int dimensions;
    int order;
    int lines;        ///< Along one axis.
    int guard_every;  ///< From four dimensions on, a sample of the lines has guards.

    UNDULA_HD int places() const { return order + 2; }
    UNDULA_HD int bundles() const { return ceil_div(lines, lines_per_bundle); }
    UNDULA_HD int points() const { return guard(dimensions, 0); }
    UNDULA_HD int guard(int axis, int line) const {
        return order * lines + 2 * (axis * ceil_div(lines, guard_every) + line / guard_every);
    }
    UNDULA_HD int stride(int axis) const {
        int stride = 1;
        for (int later = axis + 1; later < dimensions; ++later) stride *= order;
        return stride;
    }
    UNDULA_HD int first_node(int line, int stride) const {
        return line / stride * stride * order + line % stride;
    }
};

struct LineRule {
    static constexpr int readings =
        8;  ///< Six coefficients from the highest down, and the values on the faces.

    Node nodes[max_order];
    double shares[max_order][readings];
};

/// Over a bundle of lines, each with its weight.
struct LineSums {
    double value = 0;
    double magnitude = 0;
    double variation = 0;
    double pairs[3] =
        {};  ///< The sizes of the coefficients, two by two, since symmetry can cancel every other.
    double mismatch = 0;
};

struct RegionBatch {
    RegionLayout layout;
    const Piece* pieces;
    const LineRule* rule;
    const unsigned* codes;
    const Region* regions;
    double* coordinates;  ///< By region, axis and place: the nodes, and then the two faces.
    double* factors;      ///< Likewise. The end of a piece has no guard, and 0 here.
    const double* values;
    LineSums* sums;
    Estimate* estimates;
};

/// For each region and axis.
struct PlaceNodes : RegionBatch {
    UNDULA_HD void operator()(const Point& item) const {
        const Region& region = regions[item.offset / layout.dimensions];
        const Index axis = item.offset % layout.dimensions;
        const Piece& piece = pieces[region.piece[axis]];
        const double lower = region.lower[axis];
        const double upper = region.upper[axis];
        for (int place = 0; place < layout.places(); ++place) {
            const double t = place < layout.order ? lower + (upper - lower) * rule->nodes[place].x
                                                  : (place == layout.order ? lower : upper);
            const bool is_idle = place >= layout.order && (t == piece.lower || t == piece.upper);
            const Node node = piece.at(is_idle ? lower + 0.382 * (upper - lower) : t);
            coordinates[item.offset * layout.places() + place] = node.x;
            factors[item.offset * layout.places() + place] = is_idle ? 0 : node.weight * (upper - lower);
        }
    }
};

/// For each region, axis and bundle.
struct ReadLines : RegionBatch {
    UNDULA_HD void operator()(const Point& item) const {
        const Index region = item.offset / layout.bundles() / layout.dimensions;
        const auto axis = static_cast<int>(item.offset / layout.bundles() % layout.dimensions);
        const auto first = static_cast<int>(item.offset % layout.bundles()) * RegionLayout::lines_per_bundle;
        const int stride = layout.stride(axis);
        const double* const f = values + region * layout.points();
        const double* const factor = factors + region * layout.dimensions * layout.places();
        const double* const along = factor + axis * layout.places();
        LineSums total;
        for (int line = first; line < layout.lines && line < first + RegionLayout::lines_per_bundle; ++line) {
            const int start = layout.first_node(line, stride);
            double weight = 1;
            for (int other = 0; other < layout.dimensions; ++other) {
                const int place = place_on(other, codes[start]);
                if (other != axis)
                    weight *= rule->nodes[place].weight * factor[other * layout.places() + place];
            }
            double readings[LineRule::readings] = {};
            double value = 0;
            double magnitude = 0;
            double variation = 0;
            double previous = f[start] * along[0];
            for (int i = 0; i < layout.order; ++i) {
                const double g = f[start + i * stride] * along[i];
                UNDULA_UNROLL
                for (int n = 0; n < LineRule::readings; ++n) readings[n] += rule->shares[i][n] * g;
                value += rule->nodes[i].weight * g;
                magnitude += rule->nodes[i].weight * fabs(g);
                variation += fabs(g - previous);
                previous = g;
            }
            total.value += weight * value;
            total.magnitude += weight * magnitude;
            total.variation += weight * variation;
            for (int n = 0; n < 3; ++n)
                total.pairs[n] += weight * (fabs(readings[2 * n]) + fabs(readings[2 * n + 1]));
            for (int side = 0; side < 2 && line % layout.guard_every == 0; ++side) {
                const double face = along[layout.order + side];
                const double miss = fabs(f[layout.guard(axis, line) + side] * face - readings[6 + side]);
                if (face != 0 && miss < HUGE_VAL) total.mismatch += layout.guard_every * weight * miss;
            }
        }
        sums[item.offset] = total;
    }
};

/// For each region.
struct JudgeRegions : RegionBatch {
    /// Coefficients that do not fall are the error. Those that do are carried on, as Berntsen and Espelid do;
    /// but a small kink can lie under them, so only where nodes are dear is the result far below the last of
    /// them.
    UNDULA_HD double error_of(const LineSums& line) const {
        const auto [last, middle, first] = line.pairs;
        const double fall = fmin(2 * fmax(last / middle, middle / first), 1.0);
        const double error = 2 * fmax(last, fmax(middle, first)) * fall * fall * fall;
        return layout.dimensions <= 3 ? fmax(error, last) : error * fall * fall;
    }

    UNDULA_HD LineSums gather(Index region, int axis) const {
        const LineSums* const bundles = sums + (region * layout.dimensions + axis) * layout.bundles();
        LineSums total;
        double lost = 0;
        for (int n = 0; n < layout.bundles(); ++n) {
            const double term = bundles[n].value - lost;
            lost = ((total.value + term) - total.value) - term;
            total.value += term;
            total.magnitude += bundles[n].magnitude;
            total.variation += bundles[n].variation;
            for (int pair = 0; pair < 3; ++pair) total.pairs[pair] += bundles[n].pairs[pair];
            total.mismatch += bundles[n].mismatch;
        }
        return total;
    }

    UNDULA_HD void operator()(const Point& item) const {
        const Region& region = regions[item.offset];
        Estimate estimate;
        LineSums lines[max_dimensions];
        double rounding = 0;  // of the values, and through the slope, of the nodes
        for (int axis = 0; axis < layout.dimensions; ++axis) {
            const LineSums& line = lines[axis] = gather(item.offset, axis);
            const double lower = region.lower[axis];
            const double width = region.upper[axis] - lower;
            rounding += 0x1p-52 * (line.magnitude + line.variation * fmin(fabs(lower) / width + 1, 1e9));
            const Piece& piece = pieces[region.piece[axis]];
            estimate.doubt +=
                piece.doubt * line.magnitude * fmin(fmax((piece.unsampled() - lower) / width, 0.0), 1.0);
        }
        double errors[max_dimensions];
        double largest = 0;
        for (int axis = 0; axis < layout.dimensions; ++axis) {
            const LineSums& line = lines[axis];
            const bool is_noise = line.pairs[0] <= 4 * rounding;
            estimate.noise += is_noise ? 2 * line.pairs[0] : 0;
            errors[axis] = is_noise ? 0 : error_of(line);
            if (line.mismatch > 20 * (line.pairs[0] + 4 * rounding))
                errors[axis] += rule->nodes[0].x * line.mismatch;
            estimate.error += errors[axis];
            largest = fmax(largest, errors[axis]);
        }
        for (int axis = 0; axis < layout.dimensions; ++axis)
            estimate.axes |= errors[axis] >= largest / 4 ? 1U << axis : 0;
        estimate.value = lines[0].value;
        estimate.magnitude = lines[0].magnitude;
        estimates[item.offset] = estimate;
    }
};

}  // namespace undula::quadrature
