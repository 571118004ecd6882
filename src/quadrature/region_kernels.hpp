// The stages of `RegionRule`, for host and device.
#pragma once

#include "device/for_each.hpp"
#include "quadrature/launches.hpp"
#include "quadrature/region.hpp"

namespace undula::quadrature {

inline constexpr int max_order = 20;

/// A region's points are its nodes, with the last axis running fastest, and then the extra points of the
/// watched lines of each axis: two guards, and any checks.
struct RegionLayout {
    static constexpr int lines_per_bundle = 128;

    int dimensions;
    int order;
    int lines;  ///< Along one axis.
    int watch_every;
    int checks;

    UNDULA_HD int places() const { return order + 2 + checks; }
    UNDULA_HD int bundles() const { return ceil_div(lines, lines_per_bundle); }
    UNDULA_HD int points() const { return extras(dimensions, 0); }
    UNDULA_HD int extras(int axis, int line) const {
        return order * lines + (2 + checks) * (axis * ceil_div(lines, watch_every) + line / watch_every);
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
    /// Six coefficients from the highest down, and the values on the faces.
    static constexpr int readings = 8;

    Node nodes[3 * max_order + 2];  ///< By place.
    double shares[max_order][readings];
};

/// The sizes of six coefficients from the highest down, two by two, since symmetry can cancel every other.
struct Spectrum {
    double last = 0;
    double middle = 0;
    double first = 0;

    /// 1 unless each pair is less than half of the one before.
    UNDULA_HD double fall() const {
        if (!(2 * last <= middle && 2 * middle < first)) return 1;
        return 2 * (last > middle * (middle / first) ? last / middle : middle / first);
    }
};

/// Over some lines, each with its weight.
struct LineSums {
    double value = 0;
    double magnitude = 0;
    double variation = 0;
    Spectrum spectrum;
    double mismatch = 0;  ///< At the guards.
    double forecast = 0;  ///< In proportion to the errors, as far as each line's spectrum tells.
    double watched_forecast = 0;
    double watched_error = 0;  ///< By the checks.

    UNDULA_HD void merge(const LineSums& more) {
        value += more.value;
        magnitude += more.magnitude;
        variation += more.variation;
        spectrum = {spectrum.last + more.spectrum.last, spectrum.middle + more.spectrum.middle,
                    spectrum.first + more.spectrum.first};
        mismatch += more.mismatch;
        forecast += more.forecast;
        watched_forecast += more.watched_forecast;
        watched_error += more.watched_error;
    }
};

struct RegionBatch {
    RegionLayout layout;
    const Piece* pieces;
    const LineRule* rule;
    const Code* codes;
    const Region* regions;
    double* coordinates;  ///< By region, axis and place: the nodes, the two faces, and the checks.
    double* factors;      ///< Likewise. A guard at the end of a piece is marked by a minus sign.
    const double* values;
    LineSums* sums;
    Estimate* estimates;
};

/// For each region and axis. The ends of a piece are never sampled: their guards stand a little inside.
struct PlaceNodes : RegionBatch {
    UNDULA_HD void operator()(const Point& item) const {
        const Region& region = regions[item.offset / layout.dimensions];
        const Index axis = item.offset % layout.dimensions;
        const Piece& piece = pieces[region.piece[axis]];
        const double lower = region.lower[axis];
        const double upper = region.upper[axis];
        const double inset = fmax(1e-5 * (upper - lower), 0x1p-50 * fmax(fabs(lower), fabs(upper)));
        for (int place = 0; place < layout.places(); ++place) {
            const bool is_upper = place == layout.order + 1;
            const double t = is_upper ? upper : lower + (upper - lower) * rule->nodes[place].x;
            const bool is_end =
                is_upper ? upper == piece.upper : place == layout.order && lower == piece.lower;
            const Node node = piece.at(is_end ? t + (is_upper ? -inset : inset) : t);
            coordinates[item.offset * layout.places() + place] = node.x;
            factors[item.offset * layout.places() + place] =
                (is_end ? -1 : 1) * node.weight * (upper - lower);
        }
    }
};

/// For each region, axis and bundle.
struct ReadLines : RegionBatch {
    struct Line {
        double value = 0;
        double magnitude = 0;
        double variation = 0;
        double readings[LineRule::readings] = {};
    };

    template <class V>
    UNDULA_HD Line read(const double* f, int stride, const double* along) const {
        constexpr int lanes = Lanes<V>::count;
        Line line;
        V readings[LineRule::readings / lanes] = {};
        double previous = f[0] * along[0];
        for (int i = 0; i < layout.order; ++i) {
            const double g = f[i * stride] * along[i];
            UNDULA_UNROLL
            for (int n = 0; n < LineRule::readings; n += lanes)
                readings[n / lanes] += load_lanes<V>(rule->shares[i] + n) * g;
            line.value += rule->nodes[i].weight * g;
            line.magnitude += rule->nodes[i].weight * fabs(g);
            line.variation += fabs(g - previous);
            previous = g;
        }
        __builtin_memcpy(line.readings, readings, sizeof readings);
        return line;
    }

    /// `extra` and `along` are by place. Formulas often cancel near an end, so there only a gross miss
    /// counts.
    UNDULA_HD void watch(const Line& line, double weight, const double* extra, const double* along,
                         LineSums& total) const {
        for (int place = layout.order; place < layout.order + 2; ++place) {
            const double miss =
                fabs(extra[place] * fabs(along[place]) - line.readings[6 + place - layout.order]);
            if (miss > (along[place] < 0 ? 1e-3 * (line.magnitude + line.variation) : 0) && miss < HUGE_VAL)
                total.mismatch += layout.watch_every * weight * miss;
        }
        double check = 0;
        for (int place = layout.order + 2; place < layout.places(); ++place)
            check += rule->nodes[place].weight * extra[place] * along[place];
        total.watched_error += weight * fabs(line.value - check);
    }

    UNDULA_HD void operator()(const Point& item) const { run<double>(item.offset); }

    template <class V>
    UNDULA_HD void run(Index item) const {
        const Index region = item / layout.bundles() / layout.dimensions;
        const auto axis = static_cast<int>(item / layout.bundles() % layout.dimensions);
        const auto first = static_cast<int>(item % layout.bundles()) * RegionLayout::lines_per_bundle;
        const int stride = layout.stride(axis);
        const double* const f = values + region * layout.points();
        const double* const factor = factors + region * layout.dimensions * layout.places();
        const double* const along = factor + axis * layout.places();
        LineSums total;
        for (int n = first; n < layout.lines && n < first + RegionLayout::lines_per_bundle; ++n) {
            const int start = layout.first_node(n, stride);
            double weight = 1;
            for (int other = 0; other < layout.dimensions; ++other) {
                const int place = place_on(other, codes[start]);
                if (other != axis)
                    weight *= rule->nodes[place].weight * factor[other * layout.places() + place];
            }
            const Line line = read<V>(f + start, stride, along);
            const auto pair = [&](int k) {
                return weight * (fabs(line.readings[k]) + fabs(line.readings[k + 1]));
            };
            const Spectrum own{pair(0), pair(2), pair(4)};
            const double square = layout.checks > 0 ? own.fall() * own.fall() : 0;
            const double forecast = own.last * square * square;
            total.merge(
                {weight * line.value, weight * line.magnitude, weight * line.variation, own, 0, forecast});
            if (n % layout.watch_every != 0) continue;
            total.watched_forecast += forecast;
            watch(line, weight, f + layout.extras(axis, n) - layout.order, along, total);
        }
        sums[item] = total;
    }
};

/// For each region.
struct JudgeRegions : RegionBatch {
    /// Coefficients that do not fall are the error. Those that do are carried on, as Berntsen and Espelid do,
    /// but not below the last of them, under which a small kink can lie. Checks overrule that, if the watched
    /// lines are a fair sample, and as far as they cannot have agreed by luck.
    UNDULA_HD double error_of(const LineSums& lines) const {
        const auto [last, middle, first] = lines.spectrum;
        const double cube = pow(lines.spectrum.fall(), 3);
        if (!(lines.watched_forecast * layout.watch_every > 0.6 * lines.forecast))
            return fmax(2 * fmax(last, fmax(middle, first)) * cube, last);
        return fmax(
            5 * lines.watched_error * fmax(lines.forecast / lines.watched_forecast, 0.5 * layout.watch_every),
            fmax(last, middle / 4) * cube * cube * cube);
    }

    UNDULA_HD LineSums gather(Index region, int axis) const {
        const LineSums* const bundles = sums + (region * layout.dimensions + axis) * layout.bundles();
        LineSums total;
        double lost = 0;  // Kahan's compensation
        for (int n = 0; n < layout.bundles(); ++n) {
            LineSums term = bundles[n];
            term.value -= lost;
            lost = ((total.value + term.value) - total.value) - term.value;
            total.merge(term);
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
            if (piece.doubt > 0)
                estimate.doubt +=
                    piece.doubt * line.magnitude * piece.unsampled_share(lower, region.upper[axis]);
        }
        double errors[max_dimensions];
        double largest = 0;
        for (int axis = 0; axis < layout.dimensions; ++axis) {
            const LineSums& line = lines[axis];
            const bool is_noise = line.spectrum.last <= 4 * rounding;
            estimate.noise += is_noise ? 2 * line.spectrum.last : 0;
            errors[axis] = is_noise ? 0 : error_of(line);
            if (line.mismatch > 20 * (line.spectrum.last + 4 * rounding))
                errors[axis] += 2 * rule->nodes[0].x * line.mismatch;
            estimate.error += errors[axis];
            if (errors[axis] > largest) estimate.is_rough = line.spectrum.fall() == 1;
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
