// What the search for vortices asks of each cell of a plane. kernels.cu instantiates these bodies for the
// GPU.
#pragma once

#include <cstdint>

#include "core/complex.hpp"
#include "device/for_each.hpp"

namespace undula::gpe {

/// A cell by its lowest corner.
struct Cell {
    Index i;
    Index j;
};

/// Each row of cells has a bit for each cell in each of these lists: whether the phase winds round it, and
/// whether its edge towards the row before, the row after, or the cell before is dark.
namespace mark {
inline constexpr int winds = 0, dark_before = 1, dark_after = 2, dark_beside = 3, count = 4;
}

/// One rank's rows of a periodic plane, counted from its first.
template <class Real>
struct PlaneRows {
    using Number = Complex<double>;

    const Complex<Real>* values;
    Index stride;  ///< Along a row.
    Index rows;
    Index columns;
    const Complex<Real>* neighbours;  ///< The row before and the row after; null if these are all the rows.

    struct Row {
        const Complex<Real>* first;
        Index stride;

        UNDULA_HD Number operator[](Index j) const { return {first[j * stride].re, first[j * stride].im}; }
    };

    /// The index may be one out of its range, here and next.
    UNDULA_HD Row row(Index i) const {
        if (neighbours && wrapped(i, rows) != i) return {neighbours + (i < 0 ? 0 : columns), 1};
        return {values + wrapped(i, rows) * columns * stride, stride};
    }
    UNDULA_HD Number at(Index i, Index j) const { return row(i)[wrapped(j, columns)]; }

    UNDULA_HD static Index wrapped(Index n, Index length) {
        return n < 0 ? length - 1 : (n < length ? n : 0);
    }
};

/// +1 if the phase passes pi upwards between two neighbours, and -1 if downwards. The products are compared
/// and not subtracted, so that both cells at an edge round them alike.
UNDULA_HD int crossing(const Complex<double>& from, const Complex<double>& to) {
    const bool was_above = from.im >= 0;
    const bool is_above = to.im >= 0;
    const double forwards = from.re * to.im;
    const double backwards = from.im * to.re;
    return (int{was_above > is_above} & int{forwards > backwards}) -
           (int{is_above > was_above} & int{backwards > forwards});
}

/// The corners go anticlockwise.
UNDULA_HD int winding(const Complex<double>& a, const Complex<double>& b, const Complex<double>& c,
                      const Complex<double>& d) {
    return crossing(a, b) + crossing(b, c) + crossing(c, d) + crossing(d, a);
}

/// The first row and the last, one after the other.
template <class Real>
struct CopyEdgeRows {
    PlaneRows<Real> plane;
    Complex<Real>* to;

    UNDULA_HD void operator()(const Point& p) const {
        to[p.offset] =
            plane.values[(p.index[0] * (plane.rows - 1) * plane.columns + p.index[1]) * plane.stride];
    }
};

/// The mean density of white noise comes from a mixed fourth difference, which leaves little of a smooth
/// field.
template <class Real>
struct PeakAndNoise {
    using Result = Totals<2, 1>;
    static constexpr int noise = 0, samples = 1, peak = 2;

    PlaneRows<Real> plane;
    int first_row;
    unsigned spacing[2];  ///< Of the samples of the noise.

    UNDULA_HD void operator()(const Point& p, Result& totals) const {
        const int i = p.index[0];
        const int j = p.index[1];
        totals.raise(peak, norm(plane.row(0)[p.offset]));
        if ((first_row + i) % spacing[0] != 0 || j % spacing[1] != 0) return;
        const auto second = [&](int row) {
            return plane.at(row, j - 1) - scaled(plane.at(row, j), 2.0) + plane.at(row, j + 1);
        };
        totals.add(noise, norm(second(i - 1) - scaled(second(i), 2.0) + second(i + 1)) / 36);
        totals.add(samples, 1);
    }
};

/// A point is a row and a byte of its lists.
template <class Real>
struct MarkCells {
    PlaneRows<Real> plane;
    double threshold;  ///< The density up to which a node is faint.
    Index list_bytes;
    std::uint8_t* marks;

    UNDULA_HD void operator()(const Point& p) const {
        const Index i = p.index[0];
        const Index first = Index{8} * p.index[1];
        const auto low = plane.row(i);
        const auto high = plane.row(i + 1);
        Complex<double> a[9];
        Complex<double> b[9];
        unsigned faint_a = 0, faint_b = 0, above = 0;
        UNDULA_UNROLL
        for (int n = 0; n < 9; ++n) {
            const Index j = plane.wrapped(first + n, plane.columns);
            a[n] = low[j];
            b[n] = high[j];
            faint_a |= unsigned{is_faint(a[n])} << n;
            faint_b |= unsigned{is_faint(b[n])} << n;
            above += unsigned{a[n].im >= 0} + unsigned{b[n].im >= 0};
        }
        unsigned bits[mark::count] = {0, faint_a | faint_a >> 1, faint_b | faint_b >> 1, faint_a | faint_b};
        UNDULA_UNROLL
        for (int n = 0; n < 8; ++n) {
            if (above % 18 != 0)
                bits[mark::winds] |= unsigned{winding(a[n], b[n], b[n + 1], a[n + 1]) != 0} << n;
            bits[mark::dark_before] |= unsigned{jumps(a[n], a[n + 1])} << n;
            bits[mark::dark_after] |= unsigned{jumps(b[n], b[n + 1])} << n;
            bits[mark::dark_beside] |= unsigned{jumps(a[n], b[n])} << n;
        }
        const Index cells = plane.columns - first;
        const unsigned inside = cells >= 8 ? 255 : (cells > 0 ? (1U << cells) - 1 : 0);
        for (int list = 0; list < mark::count; ++list)
            marks[(i * mark::count + list) * list_bytes + p.index[1]] =
                static_cast<std::uint8_t>(bits[list] & inside);
    }

    UNDULA_HD static bool jumps(const Complex<double>& a, const Complex<double>& b) {
        return a.re * b.re < -a.im * b.im;
    }
    UNDULA_HD bool is_faint(const Complex<double>& a) const { return norm(a) <= threshold; }
};

/// Where the field vanishes within a cell, in units of the spacing.
struct CellCore {
    Cell cell;
    double u = 0.5;
    double v = 0.5;
    int charge = 0;
};

/// The zero of the bilinear interpolant, by Newton's method.
template <class Real>
struct LocateCores {
    PlaneRows<Real> plane;
    Index first_row;
    CellCore* cores;

    UNDULA_HD void operator()(const Point& p) const {
        const auto cross = [](const auto& x, const auto& y) { return x.re * y.im - x.im * y.re; };
        const auto within = [](double x) { return x < 0 ? 0 : (x > 1 ? 1 : x); };
        CellCore core = cores[p.offset];
        const Index i = core.cell.i - first_row;
        const Index j = core.cell.j;
        const auto a = plane.at(i, j), b = plane.at(i + 1, j), c = plane.at(i + 1, j + 1),
                   d = plane.at(i, j + 1);
        const auto twist = a - b + c - d;
        for (int n = 0; n < 6; ++n) {
            const auto along_u = b - a + scaled(twist, core.v);
            const auto along_v = d - a + scaled(twist, core.u);
            const auto value = a + scaled(along_u, core.u) + scaled(d - a, core.v);
            const double area = cross(along_u, along_v);
            if (area == 0) break;
            core.u = within(core.u - cross(value, along_v) / area);
            core.v = within(core.v - cross(along_u, value) / area);
        }
        core.charge = winding(a, b, c, d);
        cores[p.offset] = core;
    }
};

}  // namespace undula::gpe
