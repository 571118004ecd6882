// The slope of a two-centre integral, which is only a line integral.
//
// In the distances from the two nuclei, an integral of g(rho_a, rho_b) over all space is 2 pi W(R)/R, where W
// integrates F = r_a r_b g over |r_a - r_b| <= R <= r_a + r_b. F does not depend on R. So dW/dR is the
// integral of F along the edges of that strip, which are the line through the nuclei: outwards from each,
// less the bond.
#pragma once

#include "device/for_each.hpp"
#include "pair/gas.hpp"
#include "pair/profile.hpp"

namespace undula::pair {

/// dW/dR for each integrand. That of `overlap` is rho_a rho_b.
struct Slopes {
    double kinetic = 0;
    double exchange = 0;
    double correlation = 0;
    double overlap = 0;
    double nuclear = 0;  ///< R (Z_a rho_b(R) + Z_b rho_a(R)).
    double blur = 0;     ///< How far rounding and rough densities leave `size` in doubt.

    /// In proportion to their effects on U. The overlap is integrated twice more.
    template <class V>
    UNDULA_HD static V size(const V& kinetic, const V& exchange, const V& correlation, const V& overlap,
                            double distance) {
        return kinetic - exchange - correlation + 2 * pi * distance * (distance + 2) * overlap;
    }
};

/// Gauss's rule on [0, 1], and the null rules for its two highest Legendre coefficients.
struct PanelRule {
    static constexpr int order = 16;
    double x[order];
    double weights[order];
    double nulls[2][order];
};

/// From one nucleus along the line through both: away from the other (direction 1) or towards it (-1).
struct Ray {
    const Profile& own;
    const Profile& other;
    double distance;
    double direction;

    UNDULA_HD double log_total(double r) const {
        const double a = own.log_density(r);
        const double b = other.log_density(distance + direction * r);
        return fmax(a, b) + lane_log(1 + lane_exp(-fabs(a - b)));
    }

    /// Where the total density is least (sign 1) or greatest (-1), by golden sections.
    UNDULA_HD double extremum(double near, double far, double sign) const {
        constexpr double golden = 0.3819660112501051;
        double kept = near + golden * (far - near);
        double best = sign * log_total(kept);
        for (int pass = 0; pass < 18; ++pass) {
            const double trial = kept + golden * (far - kept);
            if (const double found = sign * log_total(trial); found < best) {
                near = kept;
                kept = trial;
                best = found;
            } else {
                far = near;
                near = trial;
            }
        }
        return kept;
    }

    /// `log_total` near a seam, and elsewhere a cheap stand-in on the same side of both.
    UNDULA_HD double level(double r) const {
        const double larger = fmax(own.log_density(r), other.log_density(distance + direction * r));
        return fmin(fabs(larger - seam_log(0)), fabs(larger - seam_log(1))) > 1 ? larger : log_total(r);
    }

    /// Where the total density passes a seam, by the Illinois rule; or else `to`. On the shoulder of a shell,
    /// as argon's, it can pass and come back.
    UNDULA_HD double first_seam(double from, double to) const {
        double kept = from + 1e-9;  // off a seam that `from` may lie on
        const double start = level(kept);
        const double finish = level(to);
        const double seam = start > seam_log(0) || (start > seam_log(1) && finish > seam_log(0) - 0.2)
                                ? seam_log(0)
                                : seam_log(1);
        if (to - kept < 1e-9) return to;
        if ((start > seam) == (finish > seam)) {
            if (direction > 0 || fmax(fabs(start - seam), fabs(finish - seam)) > 0.2) return to;
            const double turn = extremum(kept, to, start > seam ? 1 : -1);
            if ((level(turn) > seam) == (start > seam)) return to;
            to = turn;
        }
        double at_kept = log_total(kept) - seam;
        double at_last = log_total(to) - seam;
        for (int pass = 0; pass < 40 && fabs(at_last) > 1e-11; ++pass) {
            const double r = to - at_last * (to - kept) / (at_last - at_kept);
            const double found = log_total(r) - seam;
            kept = found * at_last < 0 ? to : kept;
            at_kept = found * at_last < 0 ? at_last : at_kept / 2;
            to = r;
            at_last = found;
        }
        return to;
    }
};

struct SlopeTask {
    int a;  ///< The atoms, among the profiles.
    int b;
    double distance;
};

/// A body for `for_each_item_in_vectors`, with a node in each lane.
struct FindSlopes {
    static constexpr int max_panels = 4000;

    const Profile* profiles;
    const PanelRule* rule;
    const SlopeTask* tasks;
    Slopes* slopes;
    Correlation form;
    double tolerance;  ///< Of a panel.

    UNDULA_HD void operator()(const Point& item) const { run<double>(item.offset); }

    template <class V>
    UNDULA_HD void run(Index item) const {
        const auto [first, second, distance] = tasks[item];
        const Profile& a = profiles[first];
        const Profile& b = profiles[second];
        const double saddle =
            first == second ? distance / 2 : Ray{a, b, distance, -1}.extremum(0, distance, 1);
        Slopes sum;
        for (int n = 0; n < (first == second ? 2 : 4); ++n) {
            const Ray ray{n < 2 ? a : b, n < 2 ? b : a, distance, n % 2 == 0 ? 1.0 : -1.0};
            const double slack = ray.other.reach - distance;
            const double start = ray.direction > 0 ? 0 : fmax(-slack, 0.0);
            const double end =
                fmin(ray.own.reach, ray.direction > 0 ? slack : (n < 2 ? saddle : distance - saddle));
            if (start < end) march<V>(ray, start, end, first == second ? 2 : 1, sum);
        }
        const double from_a = distance * b.z * lane_exp(a.log_density(distance));
        const double from_b = distance * a.z * lane_exp(b.log_density(distance));
        sum.nuclear = from_a + from_b;
        sum.blur += distance * (from_a * roughness_at(a, distance) + from_b * roughness_at(b, distance));
        slopes[item] = sum;
    }

private:
    UNDULA_HD static double roughness_at(const Profile& profile, double r) {
        return profile.roughness[Profile::cell_of(r)] + 1e-14;
    }

    /// Takes panels as long as their error allows, and ends them at the seams.
    template <class V>
    UNDULA_HD void march(const Ray& ray, double r, double end, double copies, Slopes& sum) const {
        const double cuts[] = {ray.own.seams[0], ray.direction * (ray.other.seams[0] - ray.distance),
                               ray.own.seams[1], ray.direction * (ray.other.seams[1] - ray.distance)};
        double step = 1.5 / ray.own.z + r;
        for (int panels = 0; r < end; ++panels) {
            double next = end < r + 1.2 * step ? end : r + step;
            if (form == Correlation::gordon_kim) {
                for (const double cut : cuts) next = cut > r + 1e-10 && cut < next ? cut : next;
                next = ray.first_seam(r, next);
            }
            const Panel panel = integrate<V>(ray, r, next);
            const double allowed = tolerance + panel.slopes.blur;
            const bool must_do = next - r < 1e-10 || panels >= max_panels;
            if (panel.error > allowed && !must_do) {
                step = (next - r) * (r == 0 ? 0.25 : 0.5);
                continue;
            }
            const double weight = copies * ray.direction;
            sum.kinetic += weight * panel.slopes.kinetic;
            sum.exchange += weight * panel.slopes.exchange;
            sum.correlation += weight * panel.slopes.correlation;
            sum.overlap += weight * panel.slopes.overlap;
            sum.blur += copies * (panel.error > allowed ? panel.error : panel.slopes.blur);
            // The error goes as the 15th power of the length, if the integrand is smooth. A number's bits are
            // nearly its log2, and (1 + log2(q)/43)² is nearly q^(1/15).
            const auto bits = [](double x) { return __builtin_bit_cast(long long, x); };
            const double root = 0.95 + 0x1p-52 / 43 * static_cast<double>(bits(allowed) - bits(panel.error));
            const double growth = fmin(root * root, 3.0);
            step = fmax(growth * (next - r), next < r + step ? step : 0);
            r = next;
        }
    }

    struct Panel {
        Slopes slopes;
        double error;
    };

    template <class V>
    UNDULA_HD Panel integrate(const Ray& ray, double from, double to) const {
        V sums[6] = {};
        // The CPU reads the tables ahead, since it does that a lane at a time.
        constexpr int ahead = Lanes<V>::count > 1 ? PanelRule::order : 1;
        double logs[2][ahead];
        for (int i = 0; i < PanelRule::order; i += Lanes<V>::count) {
            for (int n = 0; n < ahead && i % ahead == 0; ++n) {
                const double r = from + (to - from) * rule->x[i + n];
                logs[0][n] = ray.own.log_density(r);
                logs[1][n] = ray.other.log_density(ray.distance + ray.direction * r);
            }
            const V r = from + (to - from) * load_lanes<V>(rule->x + i);
            const V across = ray.distance + ray.direction * r;
            const Gas<V> own(load_lanes<V>(logs[0] + i % ahead));
            const Gas<V> other(load_lanes<V>(logs[1] + i % ahead));
            const auto [kinetic, exchange, correlation] = excess_of(own, other, form);
            const V overlap = own.rho * other.rho;
            const V size = r * across * Slopes::size(kinetic, exchange, correlation, overlap, ray.distance);
            const V weight = r * across * load_lanes<V>(rule->weights + i);
            sums[0] += weight * kinetic;
            sums[1] += weight * exchange;
            sums[2] += weight * correlation;
            sums[3] += weight * overlap;
            sums[4] += size * load_lanes<V>(rule->nulls[0] + i);
            sums[5] += size * load_lanes<V>(rule->nulls[1] + i);
        }
        const auto total = [&](int n) { return (to - from) * sum_of_lanes(sums[n]); };
        Slopes found{total(0), total(1), total(2), total(3)};
        const double middle = (from + to) / 2;
        found.blur =
            fabs(
                Slopes::size(found.kinetic, found.exchange, found.correlation, found.overlap, ray.distance)) *
            (roughness_at(ray.own, middle) + roughness_at(ray.other, ray.distance + ray.direction * middle));
        return {found, fabs(total(4)) + fabs(total(5))};
    }
};

}  // namespace undula::pair
