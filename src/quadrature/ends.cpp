#include "quadrature/ends.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>
#include <optional>

#include "core/text.hpp"

namespace undula::quadrature {
namespace {

/// Each rung of a ladder towards an end is this much nearer, or for an infinite one further out.
constexpr double rung = 16;
/// An exponent that moves more than this from rung to rung is no law.
constexpr double max_drift = 0.02;
/// One that moves more than this may hide a logarithm.
constexpr double drift_of_a_logarithm = 1e-6;
/// Nearer than this to -1, an exponent leaves most of the integral beyond the range of doubles.
constexpr double least_excess = 0.002;

/// |f| goes as a power of the distance, from `distance` on.
struct Law {
    double exponent = 0;
    double drift = 0;  ///< Of the exponent, from rung to rung.
    double distance = 0;
    double blur = 0;  ///< The relative rounding error there, if it is known.
};

struct Sample {
    double distance;
    double value;
    double blur;
};

/// Rounding blurs the last rungs if the end is not 0, or if the formula cancels there. So the law is taken
/// where its drift puts the least at stake, unless the later rungs leave it by more than that.
std::optional<Law> fit_law(const std::vector<Sample>& ladder) {
    std::vector<Law> laws;
    for (std::size_t n = 1; n < ladder.size(); ++n) {
        const double growth = ladder[n].value / ladder[n - 1].value;
        if (growth < 0) {
            laws.clear();
            continue;
        }
        const double exponent = std::log(growth) / std::log(ladder[n].distance / ladder[n - 1].distance);
        double drift = laws.size() < 2 ? HUGE_VAL : 0;
        if (drift == 0)
            drift = std::max({std::abs(exponent - laws.back().exponent),
                              std::abs(exponent - laws.end()[-2].exponent) / 16, 1e-16});
        laws.push_back({exponent, drift, ladder[n].distance, ladder[n].blur});
    }
    if (laws.size() < 3) return {};
    const bool is_outward = laws[1].distance > laws[0].distance;
    const auto risk = [&](const Law& law) {
        const double beyond = std::clamp(1 + law.exponent, is_outward ? -1.0 : 0.0, is_outward ? 0.0 : 1.0);
        return law.drift < max_drift ? law.drift * std::pow(law.distance, beyond) : HUGE_VAL;
    };
    auto best = std::ranges::min_element(laws.rbegin(), laws.rend(), {}, risk);
    const auto strays = [&](const Law& law) {
        const double blur = law.blur + (is_outward ? 0 : laws.back().distance / law.distance);
        return std::abs(law.exponent - best->exponent) > blur + 20 * best->drift + 1e-14;
    };
    if (std::any_of(laws.rbegin(), best, strays)) best = laws.rbegin();
    return best->drift < max_drift ? std::optional(*best) : std::nullopt;
}

class Scout {
public:
    Scout(const Integrand& integrand, const std::vector<std::vector<double>>& cuts, Effort& effort)
        : integrand_(&integrand), effort_(&effort), allowance_(effort.budget() / 4) {
        // Where the infinite axes carry their weight, for lines through other places may see only zeros.
        const auto infinite = std::ranges::count_if(
            cuts, [](const auto& axis) { return std::isinf(axis.back() - axis.front()); });
        const auto weight = [&](double scale) {
            return std::pow(scale, infinite) * at(base(cuts, 0, scale));
        };
        const double scale = infinite > 1 ? heaviest(weight) : 1;
        for (int line = 0; line < std::min(integrand.dimensions(), 2); ++line)
            bases_.push_back(base(cuts, line, scale));
    }

    /// Appends the pieces between two neighbouring cuts, of which one may be infinite.
    void cover(int axis, double lower, double upper, std::vector<Piece>& pieces) {
        if (std::isinf(upper - lower)) {
            const double anchor = std::isinf(upper) ? lower : upper;
            const double sign = std::isinf(upper) ? 1 : -1;
            const double scale =
                std::max(0x1p-20 * std::abs(anchor), 4 * heaviest([&](double distance) {
                                                         return distance * along(bases_[0], axis,
                                                                                 anchor + sign * distance);
                                                     }));
            std::optional<Piece> near = end_piece(axis, anchor, sign * scale);
            // A plain piece resolves more beside the anchor than the tail's map, and one dimension can afford
            // it.
            if (!near && integrand_->dimensions() == 1)
                near =
                    Piece{std::min(anchor, anchor + sign * scale), std::max(anchor, anchor + sign * scale)};
            if (near) pieces.push_back(*near);
            return pieces.push_back(tail_piece(axis, near ? anchor : anchor - sign * scale, sign * scale));
        }
        std::optional<Piece> low = end_piece(axis, lower, upper - lower);
        std::optional<Piece> high = end_piece(axis, upper, lower - upper);
        if (!low && !high) return pieces.push_back({.lower = lower, .upper = upper});
        for (std::optional<Piece>* end : {&low, &high}) {
            if (!*end) continue;
            if (low && high) (*end)->upper = std::pow(0.5, 1 / (*end)->power);
            pieces.push_back(**end);
        }
    }

private:
    /// A point with nothing special about it.
    static Coordinates base(const std::vector<std::vector<double>>& cuts, int line, double scale) {
        Coordinates point{};
        for (std::size_t axis = 0; axis < cuts.size(); ++axis) {
            const double share =
                0.05 +
                0.9 * std::fmod(0.4142136 + 0.618034 * static_cast<double>(axis) + 0.4472136 * line, 1);
            const double lower = cuts[axis].front();
            const double upper = cuts[axis].back();
            point[axis] = std::isinf(upper) ? cuts[axis].end()[-2] + share * scale
                                            : (std::isinf(lower) ? cuts[axis][1] - share * scale
                                                                 : std::lerp(lower, upper, share));
        }
        return point;
    }

    /// The power of two at which `weight` is largest, or 1 if it has no peak. The far ones are tried only if
    /// the near ones have none.
    template <class Weight>
    static double heaviest(const Weight& weight) {
        constexpr int near = 100;
        constexpr int far = 250;
        constexpr int edge = 10;
        int best = 0;
        double most = 0;
        for (int size = 0; size <= far; ++size) {
            for (const int exponent : {-size, size + 1}) {
                const double found = std::abs(weight(std::ldexp(1, exponent)));
                if (!(found > 1.01 * most && found < HUGE_VAL)) continue;
                most = found;
                best = exponent;
            }
            if (size >= near && most > 0 && std::abs(best) < size - edge) return std::ldexp(1, best);
        }
        return 1;
    }

    double at(const Coordinates& point) {
        if (effort_->spent() >= allowance_) return NAN;
        effort_->spend(1);
        return (*integrand_)(point);
    }

    double along(Coordinates point, int axis, double x) {
        point[axis] = x;
        return at(point);
    }

    /// From `origin + first` on, until the distance has changed by `factor` or the values have no digits
    /// left.
    std::vector<Sample> climb(Coordinates point, int axis, double origin, double first, double factor) {
        std::vector<Sample> ladder;
        for (int n = 0; n <= std::abs(std::log(factor) / std::log(rung)); ++n) {
            point[axis] = origin + first * std::pow(rung, factor > 1 ? n : -n);
            const double value = at(point);
            const double blur = std::isnormal(value) ? integrand_->blur(point) / std::abs(value) : HUGE_VAL;
            if (blur < max_drift) {
                ladder.push_back({std::abs(point[axis] - origin), value, blur});
            } else if (!ladder.empty()) {
                break;
            }
        }
        return ladder;
    }

    /// A part of the integrand may overflow, and spoil the whole, long after that has died away. This is a
    /// distance between the two, or else infinity. In several dimensions, a line or two could not vouch for
    /// the rest.
    double reach(double origin, double scale) {
        if (integrand_->dimensions() > 1) return HUGE_VAL;
        double heaviest = 0;
        double dead_from = HUGE_VAL;
        std::feclearexcept(FE_OVERFLOW);
        for (int n = -4; n < 24; ++n) {
            const double distance = std::abs(scale) * std::exp2(n / 2.0);
            const double weight = distance * std::abs(at({origin + std::copysign(distance, scale)}));
            const bool has_overflowed = std::fetestexcept(FE_OVERFLOW) != 0;
            if (!std::isfinite(weight)) return has_overflowed ? dead_from : HUGE_VAL;
            heaviest = std::max(heaviest, weight);
            if (weight >= 1e-24 * heaviest) {
                dead_from = HUGE_VAL;
            } else if (!has_overflowed) {
                dead_from = distance;
            }
        }
        return HUGE_VAL;
    }

    /// The worst law on the lines from `origin` in the direction of `scale`, between two distances.
    std::optional<Law> probe(int axis, double origin, double scale, double first, double last) {
        std::optional<Law> worst;
        for (const Coordinates& point : bases_) {
            const std::vector<Sample> ladder =
                climb(point, axis, origin, std::copysign(first, scale), last / first);
            std::optional<Law> law = effort_->spent() < allowance_ ? fit_law(ladder) : std::nullopt;
            if (law && worst)
                law->drift = worst->drift =
                    std::max({law->drift, worst->drift, 8 * std::abs(law->exponent - worst->exponent)});
            if (law && (!worst || (law->exponent > worst->exponent) == (last > first))) worst = law;
        }
        return worst;
    }

    [[noreturn]] void diverge(int axis, double end, const Law& law) const {
        const double beyond = std::isinf(end) ? law.exponent + 1 : -1 - law.exponent;
        const bool is_sure = beyond > 1e3 * law.drift - 1e-6;
        throw Halt(Outcome::undefined,
                   fmt::format("it diverges{} at {} = {:.12g}: the integrand goes as the power {:.4g}",
                               is_sure ? "" : ", or converges too slowly,", abridged(integrand_->names[axis]),
                               end, law.exponent));
    }

    static double doubt_of(const Law& law) { return 2 * law.drift / std::pow(1 + law.exponent, 2); }

    /// Nothing if the end is regular. Distances are powers of two, so that few formulas round them.
    std::optional<Piece> end_piece(int axis, double end, double length) {
        const double first = std::ldexp(1, std::ilogb(length) - 4);
        if (first == 0) return {};  // too few doubles for a ladder
        // In a corner, the powers of several axes multiply, and must not overflow.
        const double depth = integrand_->dimensions() == 1 && first > 1e-30 ? 0x1p-800 : 0x1p-200;
        const double last =
            std::max({depth * first, 0x1p-50 * std::abs(end), std::numeric_limits<double>::denorm_min()});
        const std::optional<Law> law = probe(axis, end, length, first, last);
        if (!law || law->exponent > 0.95 || std::abs(law->exponent) < 1e-4) return {};
        const double excess = 1 + law->exponent;
        if (excess < least_excess) diverge(axis, end, *law);
        // The leading term becomes a whole power of t, and a high one if a logarithm may come with it.
        const double degree =
            law->drift > drift_of_a_logarithm ? std::ceil(3.9 * excess) : std::ceil(1.99 * excess);
        return Piece{.origin = end,
                     .scale = length,
                     .power = degree / excess,
                     .exponent = law->exponent,
                     .least = law->distance / std::abs(length),
                     .doubt = doubt_of(*law)};
    }

    Piece tail_piece(int axis, double origin, double scale) {
        const std::optional<Law> law =
            probe(axis, origin, scale, rung * std::abs(scale), 0x1p100 * std::abs(scale));
        if (!law || law->exponent < -4)
            return {.lower = std::min(std::abs(scale) / reach(origin, scale), 0.9),
                    .origin = origin,
                    .scale = scale,
                    .power = -1};
        const double excess = -1 - law->exponent;
        if (excess < least_excess) diverge(axis, std::copysign(HUGE_VAL, scale), *law);
        return {.origin = origin,
                .scale = scale,
                .power = -std::ceil((law->drift > drift_of_a_logarithm ? 2.9 : 0.999) * excess) / excess,
                .exponent = law->exponent,
                .most = law->distance / std::abs(scale),
                .doubt = doubt_of(*law)};
    }

    const Integrand* integrand_;
    Effort* effort_;
    Index allowance_;
    std::vector<Coordinates> bases_;
};

}  // namespace

std::vector<std::vector<Piece>> make_pieces(const Integrand& integrand,
                                            const std::vector<std::vector<double>>& cuts, Effort& effort) {
    Scout scout(integrand, cuts, effort);
    std::vector<std::vector<Piece>> pieces(cuts.size());
    for (int axis = 0; axis < integrand.dimensions(); ++axis) {
        for (std::size_t n = 1; n < cuts[axis].size(); ++n)
            scout.cover(axis, cuts[axis][n - 1], cuts[axis][n], pieces[axis]);
    }
    return pieces;
}

}  // namespace undula::quadrature
