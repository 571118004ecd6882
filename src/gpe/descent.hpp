// Minimiser's bodies for for_each and reduce, each for one component. kernels.cu instantiates them for the
// GPU.
#pragma once

#include "gpe/mean_field.hpp"

namespace undula::gpe {

/// What H needs at a point.
struct Operator {
    MeanField<double> potential;
    CouplingRow<double> coupling;
    const Complex<double>* psi;
    const Complex<double>* linear;  ///< The kinetic and rotation terms times psi.
};

/// 40 bytes a point.
struct Expectation {
    using Result = Totals<5>;
    static constexpr int mass = 0, hamiltonian = 1, energy = 2, motion = 3, size = 4;

    Operator h;

    UNDULA_HD void operator()(const Point& p, Result& totals) const {
        const Complex<double> psi = h.psi[p.offset];
        const double rho = norm(psi);
        const double moving = overlap(psi, h.linear[p.offset]);
        const double single =
            moving + overlap(psi, h.coupling(h.potential.state, p.offset)) + rho * h.potential.external(p);
        const double contact = rho * h.potential.contact_term(p.offset);
        const double long_range = rho * h.potential.long_range_term(p.offset);
        const double lhy = rho * h.potential.lhy_term(p.offset);
        totals.add(mass, rho);
        totals.add(hamiltonian, single + contact + long_range + lhy);
        totals.add(energy, single + (contact + long_range) / 2 + 0.4 * lhy);
        totals.add(motion, moving);
        totals.add(size, absolute(contact + long_range + lhy));
    }
};

/// r = (H - mu) psi, and the preconditioner's first half: z = S r, with S = 1/sqrt(shift + stiffness). 112
/// bytes.
struct Residual {
    using Result = Totals<4>;
    static constexpr int square = 0, on_old_z = 1, on_old_direction = 2, psi_on_old_direction = 3;

    Operator h;
    double mu;
    double shift;
    const Complex<double>* direction;  ///< Null if there is no earlier one.
    Complex<double>* residual;
    Complex<double>* z;
    double* weight;

    UNDULA_HD void operator()(const Point& p, Result& totals) const {
        const Complex<double> psi = h.psi[p.offset];
        const double contact = h.potential.contact_term(p.offset);
        const double lhy = h.potential.lhy_term(p.offset);
        const double long_range = h.potential.long_range_term(p.offset);
        const double excess = h.potential.external(p) + contact + lhy + long_range - mu;
        const Complex<double> r =
            h.linear[p.offset] + scaled(psi, excess) + h.coupling(h.potential.state, p.offset);
        totals.add(square, norm(r));
        if (direction) {
            totals.add(on_old_z, overlap(r, z[p.offset]));
            totals.add(on_old_direction, overlap(r, direction[p.offset]));
            totals.add(psi_on_old_direction, overlap(psi, direction[p.offset]));
        }
        const double pressure = contact + 1.5 * lhy + long_range;
        const double s = 1 / square_root(shift + (excess > 0 ? excess : 0) + (pressure > 0 ? pressure : 0));
        residual[p.offset] = r;
        weight[p.offset] = s;
        z[p.offset] = scaled(r, s);
    }
};

/// How the energy, halved, and the state change on the short way to `moved`.
struct Displacement {
    using Result = Totals<2>;
    static constexpr int work = 0, square = 1;

    Operator h;
    double mu;
    const Complex<double>* moved;

    UNDULA_HD void operator()(const Point& p, Result& totals) const {
        const Complex<double> psi = h.psi[p.offset];
        const Complex<double> r =
            h.linear[p.offset] + scaled(psi, h.potential(p) - mu) + h.coupling(h.potential.state, p.offset);
        totals.add(work, overlap(r, moved[p.offset] - psi));
        totals.add(square, norm(moved[p.offset] - psi));
    }
};

/// The preconditioner's last part: z *= factor S. 72 bytes.
struct Reweigh {
    using Result = Totals<2>;
    static constexpr int on_residual = 0, on_psi = 1;

    Complex<double>* z;
    const double* weight;
    double factor;
    const Complex<double>* residual;
    const Complex<double>* psi;

    UNDULA_HD void operator()(const Point& p, Result& totals) const {
        const Complex<double> value = scaled(z[p.offset], factor * weight[p.offset]);
        z[p.offset] = value;
        totals.add(on_residual, overlap(value, residual[p.offset]));
        totals.add(on_psi, overlap(value, psi[p.offset]));
    }
};

/// d = beta d - z - along_psi psi, and its part of sigma = Re(conj(psi) d), half the density's slope. 72
/// bytes.
struct Redirect {
    Complex<double>* direction;
    double beta;
    const Complex<double>* z;
    double along_psi;
    const Complex<double>* psi;
    double* sigma;  ///< May be null.
    bool accumulate;

    UNDULA_HD void operator()(const Point& p) const {
        const Complex<double> kept = beta > 0 ? scaled(direction[p.offset], beta) : Complex<double>{};
        const Complex<double> d = kept - z[p.offset] - scaled(psi[p.offset], along_psi);
        direction[p.offset] = d;
        if (sigma) sigma[p.offset] = overlap(psi[p.offset], d) + (accumulate ? sigma[p.offset] : 0);
    }
};

/// Half the energy's second derivative along d, at constant mass. 64 bytes.
struct Curvature {
    using Result = Totals<2>;
    static constexpr int curvature = 0, square = 1;

    Operator h;  ///< With d for psi.
    double mu;
    Components<double> directions;
    int component;
    const double* convolved_sigma;  ///< May be null.

    UNDULA_HD void operator()(const Point& p, Result& totals) const {
        const MeanField<double>& v = h.potential;
        const auto sigma = [&](int k) { return overlap(v.state[k][p.offset], directions[k][p.offset]); };
        double response = 2 * (v.by_contact(sigma) + (convolved_sigma ? convolved_sigma[p.offset] : 0));
        if (v.lhy != 0) {
            const double slope = 3 * v.lhy * square_root(v.state.density(p.offset));
            for (int k = 0; k < v.state.count; ++k) response += slope * sigma(k);
        }
        const Complex<double> d = h.psi[p.offset];
        totals.add(curvature, overlap(d, h.linear[p.offset] + h.coupling(directions, p.offset)) +
                                  norm(d) * (v(p) - mu) + sigma(component) * response);
        totals.add(square, norm(d));
    }
};

/// psi = factor (psi + step d), and the same for its linear terms; Phi follows to first order. 120 bytes.
struct Advance {
    double step;
    double factor;
    Complex<double>* psi;
    const Complex<double>* direction;
    Complex<double>* linear;
    const Complex<double>* linear_direction;
    double* long_range;  ///< May be null.
    const double* convolved_sigma;

    UNDULA_HD void operator()(const Point& p) const {
        const Index n = p.offset;
        psi[n] = scaled(psi[n] + scaled(direction[n], step), factor);
        linear[n] = scaled(linear[n] + scaled(linear_direction[n], step), factor);
        if (long_range) long_range[n] += 2 * step * convolved_sigma[n];
    }
};

}  // namespace undula::gpe
