// One Metropolis-Hastings move of every chain, for host and device.
#pragma once

#include <cmath>

#include "core/random.hpp"
#include "device/for_each.hpp"
#include "inference/frame.hpp"

namespace undula::inference {

/// A normal distribution cut to an interval. Either part may be absent.
struct Prior {
    double mean = 0;
    double sd = HUGE_VAL;
    double lower = -HUGE_VAL;
    double upper = HUGE_VAL;

    /// -2 ln(density), to a constant.
    UNDULA_HD double penalty(double x) const {
        return x < lower || x > upper ? HUGE_VAL : (x - mean) / sd * ((x - mean) / sd);
    }
};

/// Where the chains are, or might go. Each array has a row for each dimension.
struct Positions {
    double* x;
    double* z;
    double* chi2;
};

struct Move {
    /// A leap goes anywhere, by Student's t distribution with this many degrees of freedom in the frame.
    static constexpr int freedom = 8;

    const Frame* frame;
    const Prior* priors;
    int dimensions;
    Index stride;
    Positions current;
    Positions proposed;
    std::uint64_t seed;
    Index first_chain;  ///< The number of the one at place 0.
    Index time;
    bool leaps;  ///< Otherwise it is a random walk.
    double walk_size;
};

struct Propose {
    Move move;

    UNDULA_HD void operator()(const Point& point) const {
        const Index chain = point.offset;
        Random random(move.seed, move.first_chain + chain, 2 * move.time);
        double size = move.walk_size;
        if (move.leaps) {
            double product = 1;
            for (int n = 0; n < Move::freedom / 2; ++n) product *= random.uniform();
            size = square_root(Move::freedom / (-2 * logarithm(product)));
        }
        Complex<double> normals{};
        for (int d = 0; d < move.dimensions; ++d) {
            if (d % 2 == 0) normals = random.normals();
            const Index place = d * move.stride + chain;
            move.proposed.z[place] =
                (move.leaps ? 0 : move.current.z[place]) + size * (d % 2 == 0 ? normals.re : normals.im);
        }
        move.frame->to_x(move.proposed.z + chain, move.proposed.x + chain, move.stride);
    }
};

struct Decide {
    Move move;
    double* accepted;  ///< By chain: the moves of this kind that it took.
    double* record;    ///< Gets x and chi^2 as [dimension][chain], unless it is null.
    Index chains;

    /// -2 ln(posterior), over the density of the leap that leads there.
    UNDULA_HD double penalty(const Positions& at, Index chain) const {
        double sum = at.chi2[chain];
        double radius2 = 0;
        for (int d = 0; d < move.dimensions; ++d) {
            sum += move.priors[d].penalty(at.x[d * move.stride + chain]);
            radius2 += at.z[d * move.stride + chain] * at.z[d * move.stride + chain];
        }
        return move.leaps ? sum - (Move::freedom + move.dimensions) * logarithm(1 + radius2 / Move::freedom)
                          : sum;
    }

    UNDULA_HD void operator()(const Point& point) const {
        const Index chain = point.offset;
        const double here = penalty(move.current, chain);
        const double there = penalty(move.proposed, chain);
        const double slack =
            -2 * logarithm(Random(move.seed, move.first_chain + chain, 2 * move.time + 1).uniform());
        if (there < HUGE_VAL && !(there > here + slack)) {
            for (int d = 0; d < move.dimensions; ++d) {
                move.current.x[d * move.stride + chain] = move.proposed.x[d * move.stride + chain];
                move.current.z[d * move.stride + chain] = move.proposed.z[d * move.stride + chain];
            }
            move.current.chi2[chain] = move.proposed.chi2[chain];
            accepted[chain] += 1;
        }
        if (!record) return;
        for (int d = 0; d < move.dimensions; ++d)
            record[d * chains + chain] = move.current.x[d * move.stride + chain];
        record[move.dimensions * chains + chain] = move.current.chi2[chain];
    }
};

}  // namespace undula::inference
