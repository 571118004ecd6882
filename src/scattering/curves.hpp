// Phases at very many energies, from few solutions.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/chebyshev.hpp"
#include "device/buffer.hpp"
#include "device/for_each.hpp"

namespace undula::scattering {

/// Smooth functions of a positive x, as Chebyshev series on panels that are halved until the series converge.
/// A phase on Levinson's branch is such a function, and no resonance can hide in it: it leaves a step of 180
/// degrees however narrow it is.
class Curves {
public:
    static constexpr int terms = 16;

    /// Gives [curve][x].
    using Solve = std::function<std::vector<double>(std::span<const double>)>;

    struct Domain {
        double lowest;
        double highest;
        Index count;  ///< Of the points that will be asked for. Panels with too few of them are given up.
    };

    /// Whether the points are many more than the solutions that the series need.
    static bool pay(const Domain& domain);

    Curves(const Device& device, const Domain& domain, double tolerance, const Solve& solve);

    /// On the device. In a panel that was given up, as at a jump, the values are not numbers.
    void evaluate(int curve, const double* x, Index count, double* values) const;
    bool has_gaps() const { return has_gaps_; }

private:
    int curves_ = 0;
    bool has_gaps_ = false;
    Buffer<double> edges_;
    Buffer<double> coefficients_;
};

struct EvaluateCurve {
    const double* edges;
    int panels;
    const double* coefficients;  ///< Of the first panel.
    int stride;
    const double* x;
    double* values;

    UNDULA_HD void operator()(const Point& point) const {
        const double at = x[point.offset];
        int panel = 0;
        for (int end = panels; end - panel > 1;) {
            const int middle = (panel + end) / 2;
            panel = at < edges[middle] ? panel : middle;
            end = at < edges[middle] ? middle : end;
        }
        const double t = (2 * at - edges[panel] - edges[panel + 1]) / (edges[panel + 1] - edges[panel]);
        values[point.offset] = chebyshev_sum<Curves::terms>(coefficients + Index{panel} * stride, t).value;
    }
};

}  // namespace undula::scattering
