// The chiral np potential up to NNLO, in the scheme of Machleidt and Entem (2011), and its partial waves.
#pragma once

#include "device/for_each.hpp"
#include "quadrature/gauss.hpp"
#include "scattering/sheet.hpp"

namespace undula::scattering {

enum class Order : unsigned char { lo, nlo, nnlo };

/// What a fit leaves alone.
struct PionConstants {
    Order order = Order::lo;
    double decay_constant = 0;
    double neutral_mass = 0;
    double charged_mass = 0;
    double nucleon_mass = 0;
};

/// V = central + spin s1.s2 + orbit (-i S.(q x k)) + tensor (s1.q)(s2.q)
struct Amplitudes {
    double central;
    double spin;
    double orbit;
    double tensor;
};

/// The sum of the operators of samples.hpp, with given weights.
struct Interaction {
    PionConstants constants;
    double spectral_cutoff = 0;
    double weight[operator_count] = {};

    /// At the momentum transfer q, for isospin 0 and 1.
    UNDULA_HD void pion_exchange(double q2, Amplitudes (&u)[2]) const {
        const double f2 = constants.decay_constant * constants.decay_constant;
        const double g0 = weight[plain_pions];
        const double g2 = weight[plain_pions + 1];
        const double g4 = weight[plain_pions + 2];
        const double charged = 1 / (q2 + constants.charged_mass * constants.charged_mass);
        const double neutral = 1 / (q2 + constants.neutral_mass * constants.neutral_mass);
        for (int isospin = 0; isospin < 2; ++isospin)
            u[isospin] = {.tensor = -g2 / (4 * f2) * ((4 * isospin - 2) * charged - neutral)};
        if (constants.order == Order::lo) return;

        const double m = (constants.neutral_mass + 2 * constants.charged_mass) / 3;
        const double m2 = m * m;
        const double w2 = 4 * m2 + q2;
        const double v2 = 2 * m2 + q2;
        const double q = sqrt(q2);
        const double s = 1 / spectral_cutoff;
        const double loop_l =
            sqrt(w2) / q * asinh(q / (2 * m) * sqrt((1 - 4 * m2 * s * s) / (1 + q2 * s * s)));
        const double loop_a = atan(q * (1 - 2 * m * s) / (q2 * s + 2 * m)) / (2 * q);
        const double pole = g4 * m2 * m2 / w2;
        const double f4 = pi * f2 * f2;
        for (int isospin = 0; isospin < 2; ++isospin) {
            const double tau = 4 * isospin - 3;
            double central = -tau * loop_l / (384 * pi * f4) *
                             (4 * m2 * (5 * g4 - 4 * g2 - g0) + q2 * (23 * g4 - 10 * g2 - g0) + 48 * pole);
            double tensor = -3 * g4 * loop_l / (64 * pi * f4);
            if (constants.order == Order::nnlo) {
                // The c_i are in GeV^-1.
                central -= 3e-3 / (16 * f4) * (4 * m2 * weight[c1] - v2 * weight[c3]) * v2 * loop_a;
                tensor -= 1e-3 * tau / (32 * f4) * weight[c4] * w2 * loop_a;

                const double recoil = 1 / (512 * f4 * constants.nucleon_mass);
                central += recoil *
                           (6 * (m * pole + 3 * g4 * q2 * v2 * loop_a) +
                            4 * tau * (3 * m * pole - (2 * g2 * v2 - g4 * (4 * m2 + 3 * q2)) * v2 * loop_a));
                tensor += recoil * (9 * g4 * v2 - 2 * tau * (2 * g2 * w2 - g4 * (10 * m2 + 3 * q2))) * loop_a;
                u[isospin].orbit = 16 * recoil * (3 * g4 * v2 + tau * (g2 - g4) * w2) * loop_a;

                const double iterated = (3 - 2 * tau) * g4 * recoil;
                central -= 2 * iterated * (m * w2 + v2 * v2 * loop_a);
                tensor += iterated * (m + w2 * loop_a);
            }
            u[isospin].central = central;
            u[isospin].spin = -q2 * tensor;
            u[isospin].tensor += tensor;
        }
    }

    /// Between the waves a at p and b at pp. The Ct are in 10^4 GeV^-2, and the C in 10^4 GeV^-4.
    UNDULA_HD double contact(const Channel& channel, int a, int b, double p, double pp) const {
        const int first = first_contact(channel);
        if (first < 0 || (channel.l == 1 && a + b > 0) || a + b == 2) return 0;
        if (channel.l == 1) return 1e-8 * weight[first] * p * pp;
        if (a != b) return 1e-8 * weight[c_3s1_3d1] * (a == 1 ? p * p : pp * pp);
        return 1e-2 * weight[first] + 1e-8 * weight[first + 1] * (p * p + pp * pp);
    }

    /// The first of a channel's contact couplings, and their number.
    UNDULA_HD static int first_contact(const Channel& channel) {
        if (channel.l > 1) return -1;
        if (channel.l == 0) return channel.spin == 0 ? ct_1s0 : ct_3s1;
        return channel.spin == 0 ? c_1p1 : (channel.j == 0 ? c_3p0 : (channel.j == 1 ? c_3p1 : c_3p2));
    }
    UNDULA_HD static int contacts(const Channel& channel) {
        return channel.l == 0 ? 2 + channel.spin : channel.l == 1;
    }
};

/// 2 pi times the integrals over z of the amplitudes times P_L(z), for one pair of momenta.
class Moments {
public:
    /// The nodes are spread in ln(q^2 + m^2), which removes the pion pole however close it comes.
    UNDULA_HD Moments(const Interaction& interaction, double p, double pp, int highest,
                      const quadrature::Node* rule, int count)
        : p_(p), pp_(pp) {
        for (int l = 0; l <= highest; ++l) moments_[l][0] = moments_[l][1] = {};
        const double x = p * pp;
        const double base =
            (p - pp) * (p - pp) + interaction.constants.neutral_mass * interaction.constants.neutral_mass;
        const double span = log1p(4 * x / base);
        for (int n = 0; n < count; ++n) {
            const double rise = base * expm1(span * rule[n].x);
            const double z = 1 - rise / (2 * x);
            Amplitudes u[2];
            interaction.pion_exchange((p - pp) * (p - pp) + rise, u);
            double legendre = pi * span * rule[n].weight * (base + rise) / x;
            double before = 0;
            for (int l = 0; l <= highest; ++l) {
                for (int isospin = 0; isospin < 2; ++isospin) {
                    Amplitudes& sum = moments_[l][isospin];
                    sum = {sum.central + legendre * u[isospin].central, sum.spin + legendre * u[isospin].spin,
                           sum.orbit + legendre * u[isospin].orbit,
                           sum.tensor + legendre * u[isospin].tensor};
                }
                const double next = (z * legendre - before) * (l / (l + 1.0)) + z * legendre;
                before = legendre;
                legendre = next;
            }
        }
    }

    /// Between the waves a at p and b at pp. It needs the moments up to J + 2.
    UNDULA_HD double element(const Channel& channel, int a, int b) const {
        const int j = channel.j;
        const int l = channel.l + 2 * a;
        const double x = p_ * pp_;
        const double y = p_ * p_ + pp_ * pp_;
        const Amplitudes& here = moments_[l][channel.isospin()];
        const Amplitudes& at_j = moments_[j][channel.isospin()];
        const auto neighbours = [&](int middle, double Amplitudes::* part, double down, double up) {
            return (middle > 0 ? down * (moments_[middle - 1][channel.isospin()].*part) : 0) +
                   up * (moments_[middle + 1][channel.isospin()].*part);
        };
        const auto times_z = [&](double Amplitudes::* part) {
            return neighbours(l, part, l, l + 1) / (2 * l + 1);
        };
        constexpr auto tensor = &Amplitudes::tensor;
        constexpr auto orbit = &Amplitudes::orbit;

        if (channel.spin == 0)
            return here.central - 3 * here.spin - y * here.tensor + 2 * x * times_z(tensor);
        if (a != b) {
            const double upper = a == 1 ? p_ : pp_;
            const double lower = a == 1 ? pp_ : p_;
            return -2 * sqrt(j * (j + 1.0)) / (2 * j + 1) *
                   (neighbours(j, tensor, upper * upper, lower * lower) - 2 * x * at_j.tensor);
        }
        if (l == j) {
            return here.central + here.spin + y * here.tensor + 2 * x * (times_z(orbit) + times_z(tensor)) -
                   x * (neighbours(j, orbit, 1, 1) + 2 * neighbours(j, tensor, 1, 1));
        }
        return here.central + here.spin + x * (times_z(orbit) - at_j.orbit) +
               (l - j) * (2 * x * at_j.tensor - y * here.tensor) / (2 * j + 1);
    }

private:
    double p_;
    double pp_;
    Amplitudes moments_[max_j + 3][2];
};

/// Fills one plane of every sheet that has it. Its items are the layout's pairs, so all channels share the
/// amplitudes.
struct TabulateChiral {
    Layout layout;
    Interaction interaction;
    int term;  ///< Negative for the first plane.
    Samples<double> couplings;
    bool regulates;
    int highest;
    const quadrature::Node* rule;
    int rule_size;

    UNDULA_HD double form_factor(double p) const {
        const double mass = interaction.constants.nucleon_mass;
        return (regulates ? couplings.regulator<double>(p, 0) : 1) * sqrt(mass / sqrt(mass * mass + p * p));
    }

    UNDULA_HD void operator()(const Point& point) const {
        const Layout::Pair pair = layout.pair(point.offset);
        if (pair.i > pair.j) return;
        const double p = layout.momenta[pair.i];
        const double pp = layout.momenta[pair.j];
        const Moments moments(interaction, p, pp, highest, rule, rule_size);
        const double factor = form_factor(p) * form_factor(pp) / (8 * pi * pi * pi);
        for (int n = 0; n < layout.sheet_count; ++n) {
            const Sheet& sheet = layout.sheets[n];
            int plane = term < 0 ? 0 : -1;
            for (int t = 0; t < sheet.terms; ++t) plane = sheet.term[t] == term ? t + 1 : plane;
            if (plane < 0 || !layout.holds(n, pair)) continue;
            const Channel& channel = sheet.channel;
            for (int a = 0; a < channel.waves(); ++a) {
                for (int b = 0; b < channel.waves(); ++b) {
                    layout.put(n, plane, pair, a, b,
                               factor * (moments.element(channel, a, b) +
                                         interaction.contact(channel, a, b, p, pp)));
                }
            }
        }
    }
};

}  // namespace undula::scattering
