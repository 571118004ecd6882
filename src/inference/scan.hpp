// The best of any number of points, in constant memory.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "core/dense.hpp"
#include "core/random.hpp"
#include "device/buffer.hpp"
#include "device/for_each.hpp"
#include "inference/objective.hpp"
#include "io/archive.hpp"

namespace undula::inference {

/// Points that are spread at random over a box.
struct Box {
    int dimensions = 0;
    double lower[max_dimensions] = {};
    double width[max_dimensions] = {};
    std::uint64_t seed = 0;

    UNDULA_HD void draw(Index number, double* point, Index stride) const {
        Random random(seed, number);
        for (int d = 0; d < dimensions; ++d) point[d * stride] = fused(width[d], random.uniform(), lower[d]);
    }
};

struct Scored {
    double chi2;
    Index number;  ///< From 0, in the order of the scan.
    double point[max_dimensions];
};

/// What a scan has found.
struct Tally {
    Index count = 0;
    Index failures = 0;        ///< The points without a finite chi^2.
    std::vector<Scored> best;  ///< The lowest first, and the earlier of two equals.

    void keep(const io::Archive& archive);
};

/// The ranks of the device's team make the same calls, and each scores a share of the points.
class Scan {
public:
    /// The objective must outlive it. It will see at most `count` points.
    Scan(Objective& objective, Index count, Index keep, const Tally& earlier = {});

    /// The most that the next `add` may take.
    Index room() const;
    void add(const Box& box, Index count);
    /// A point in each row.
    void add(const Matrix& points);

    Index count() const { return count_; }
    Tally tally();

private:
    const Team& team() const { return points_.device().team(); }
    void sift(const Share& own);
    void prune();

    Objective* objective_;
    Index keep_;
    Index stride_;
    Index most_at_once_;  ///< For all ranks together.
    Buffer<double> points_;
    Buffer<double> chi2_;
    Buffer<int> tallies_;
    Buffer<double> passed_;
    Index count_ = 0;
    Index failures_ = 0;  ///< This rank's, like the best.
    double bar_ = HUGE_VAL;
    std::vector<Scored> best_;
};

struct DrawFromBox {
    Box box;
    Index first;
    double* points;
    Index stride;

    UNDULA_HD void operator()(const Point& point) const {
        box.draw(first + point.offset, points + point.offset, stride);
    }
};

/// Lists the points below the bar, which soon are very few, each as its chi^2, its place and its coordinates.
struct Sieve {
    Points points;
    int dimensions;
    const double* chi2;
    double bar;
    int* tallies;  ///< Of the points that pass, and of those that have failed.
    double* passed;

    UNDULA_HD void operator()(const Point& point) const {
        const double score = chi2[point.offset];
        if (!(score < HUGE_VAL)) claim_place(tallies + 1);
        if (!(score < bar)) return;
        double* const entry = passed + Index{claim_place(tallies)} * (dimensions + 2);
        entry[0] = score;
        entry[1] = static_cast<double>(point.offset);
        for (int d = 0; d < dimensions; ++d) entry[2 + d] = points.values[d * points.stride + point.offset];
    }
};

}  // namespace undula::inference
