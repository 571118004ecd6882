// The boxes that adaptive cubature works on, and the changes of variable that they lie under.
#pragma once

#include "core/portable.hpp"
#include "quadrature/node.hpp"

namespace undula::quadrature {

/// A stretch of an axis, with a variable t of its own. On a plain piece, x = t.
///
/// Otherwise x = origin + scale u with u = t^power, and t = 0 is a singular end, or with a negative power an
/// infinite one. There the integrand goes as u^exponent, and the power makes that regular in t. The same law
/// carries a value from where x can be represented to where the node really is.
struct Piece {
    double lower = 0;  ///< Of t.
    double upper = 1;
    double origin = 0;
    double scale = 0;
    double power = 0;
    double exponent = 0;
    double least = 0;  ///< The integrand is sampled between these values of u.
    double most = HUGE_VAL;
    double doubt = 0;  ///< The relative error of the law beyond them.

    UNDULA_HD bool is_plain() const { return power == 0; }

    /// The point for t, and what to multiply the integrand by.
    UNDULA_HD Node at(double t) const {
        if (is_plain()) return {t, 1};
        const double x = origin + scale * fmin(fmax(pow(t, power), least), most);
        return {x, fabs(power * scale) * pow(t, power * (1 + exponent) - 1) *
                       pow((x - origin) / scale, -exponent)};
    }

    /// Below this t, the law stands in for the integrand.
    UNDULA_HD double unsampled() const {
        return is_plain() ? lower : pow(power > 0 ? least : most, 1 / power);
    }

    /// The share of the leading term between two values of t that the law stands in for.
    UNDULA_HD double unsampled_share(double from, double to) const {
        if (!(from < unsampled())) return 0;
        const double degree = power * (1 + exponent);
        const double below = pow(from / to, degree);
        return (pow(fmin(unsampled() / to, 1.0), degree) - below) / (1 - below);
    }
};

struct Region {
    double lower[max_dimensions];  ///< In t.
    double upper[max_dimensions];
    short piece[max_dimensions];  ///< Among those of all axes.
};

/// What a rule finds in a region. The errors are of three kinds.
struct Estimate {
    double value = 0;
    double magnitude = 0;   ///< The integral of |f|.
    double error = 0;       ///< It shrinks if the region is cut.
    double noise = 0;       ///< From rounding, and independent from region to region.
    double doubt = 0;       ///< From the laws at the ends.
    unsigned axes = 0;      ///< A bit for each that is worth cutting.
    bool is_rough = false;  ///< Whether the worst axis shows no sign of converging.
};

}  // namespace undula::quadrature
