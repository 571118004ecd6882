#include "pair/hartree_fock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <numeric>

#include "pair/radial_basis.hpp"
#include "undula/error.hpp"

namespace undula::pair {
namespace {

using Values = std::vector<double>;

/// The square of the 3j symbol (l k m; 0 0 0).
double angular_factor(int l, int k, int m) {
    const int half = (l + k + m) / 2;
    if ((l + k + m) % 2 != 0 || half < std::max({l, k, m})) return 0;
    const auto factorial = [](int n) { return std::tgamma(n + 1); };
    double factor = std::pow(factorial(half), 2) / factorial(2 * half + 1);
    for (const int j : {l, k, m}) factor *= factorial(2 * (half - j)) / std::pow(factorial(half - j), 2);
    return factor;
}

int unpaired(const Shell& shell) {
    return std::min(shell.electrons, shell.capacity() - shell.electrons);
}

/// The Hund term lies the sum of these, times the Slater integrals F^k, above the average.
double hund_coefficient(const Shell& shell, int k) {
    constexpr std::array<double, 4> of_p{0, 0, -3, -9};
    constexpr std::array<std::array<double, 2>, 6> of_d{
        {{0, 0}, {0, 0}, {-58, 5}, {-93, -30}, {-105, -105}, {-175, -175}}};
    if (shell.l == 1 && k == 2) return of_p[unpaired(shell)] / 25;
    return shell.l == 2 && (k == 2 || k == 4) ? of_d[unpaired(shell)][k / 2 - 1] / 441 : 0;
}

/// The weight of shell b's exchange operator of order k in the Fock operator of shell a.
double exchange_weight(const Shell& a, const Shell& b, int k, Term term) {
    const double factor = angular_factor(a.l, k, b.l);
    const bool is_hund = term == Term::hund && a.is_open() && b.is_open();
    if (a.is_open() && a.n == b.n && a.l == b.l) {
        if (k == 0) return -1;
        return (is_hund ? 2 * hund_coefficient(a, k) / a.electrons : 0) -
               (a.electrons - 1) * (2 * a.l + 1) * factor / (4 * a.l + 1);
    }
    // An open s shell lines its spin up with that of another open shell.
    return -factor / 2 * (b.electrons + (is_hund ? 1.0 * unpaired(a) * unpaired(b) / a.electrons : 0));
}

double dot(std::span<const double> a, std::span<const double> b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

Values times(const Matrix& matrix, const Values& vector) {
    Values result(vector.size());
    for (Index i = 0; i < matrix.rows(); ++i) result[i] = dot(matrix.row(i), vector);
    return result;
}

void add_scaled(Values& to, double factor, const Values& values) {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * values[i];
}

/// Adds a b^T + sign b a^T.
void add_outer(Matrix& to, const Values& a, const Values& b, double sign) {
    for (Index i = 0; i < to.rows(); ++i) {
        for (Index j = 0; j < to.rows(); ++j) to(i, j) += a[i] * b[j] + sign * b[i] * a[j];
    }
}

/// What a set of orbitals gives.
struct Field {
    std::vector<Matrix> operators;  ///< For each l, one whose lowest eigenvectors are all its orbitals.
    Values residual;                ///< The commutators, which vanish at the solution.
    double energy = 0;
    double top_orbital = -HUGE_VAL;
};

class SelfConsistentField {
public:
    SelfConsistentField(const Species& species, Term term, const RadialBasis& basis)
        : species_(species),
          term_(term),
          basis_(&basis),
          shells_(species.configuration()),
          orbitals_(shells_.size()) {
        const int l_max = std::ranges::max(shells_, {}, &Shell::l).l;
        for (int k = 0; k <= 2 * l_max; ++k) multipoles_.push_back(basis.multipole(k));
        for (int l = 0; l <= l_max; ++l) {
            Matrix& bare = bare_.emplace_back(basis.laplacian(l));
            for (double& value : bare.values()) value /= 2;
            for (int i = 0; i < basis.size(); ++i) bare(i, i) -= species.z / basis.radius(i);
        }
    }

    /// The nucleus behind Tietz's screening, but never less than a singly charged ion.
    std::vector<Matrix> first_guess() const {
        const int core = std::max(species_.charge + 1, 1);
        std::vector<Matrix> operators = bare_;
        for (int i = 0; i < basis_->size(); ++i) {
            const double r = basis_->radius(i);
            const double screened = 1 - std::pow(1 + 0.6057 * std::cbrt(species_.z) * r, -2);
            for (Matrix& matrix : operators) matrix(i, i) += (species_.z - core) * screened / r;
        }
        return operators;
    }

    void occupy(const std::vector<Matrix>& operators) {
        for (int l = 0; l < std::ssize(operators); ++l) {
            const std::vector<Eigenpair> pairs =
                lowest_eigenpairs(operators[l], static_cast<int>(std::ranges::count(shells_, l, &Shell::l)));
            for (std::size_t a = 0; a < shells_.size(); ++a) {
                if (shells_[a].l == l) orbitals_[a] = pairs[shells_[a].n - l - 1].vector;
            }
        }
    }

    Field field() const {
        Values charge(basis_->size());
        for (std::size_t a = 0; a < shells_.size(); ++a) {
            for (int i = 0; i < basis_->size(); ++i)
                charge[i] += shells_[a].electrons * orbitals_[a][i] * orbitals_[a][i];
        }
        const Values hartree = times(multipoles_[0], charge);
        Field field;
        for (int l = 0; l < std::ssize(bare_); ++l) add_block(l, hartree, field);
        return field;
    }

    double density(double r) const {
        const auto [first, shares] = basis_->interpolation(r);
        double sum = 0;
        for (std::size_t a = 0; a < shells_.size(); ++a)
            sum += shells_[a].electrons * std::pow(dot(shares, std::span(orbitals_[a]).subspan(first)), 2);
        return sum / (4 * pi);
    }

private:
    Matrix fock(const Shell& shell, const Values& hartree) const {
        Matrix matrix = bare_[shell.l];
        for (int i = 0; i < basis_->size(); ++i) matrix(i, i) += hartree[i];
        for (std::size_t b = 0; b < shells_.size(); ++b) {
            const Values& u = orbitals_[b];
            for (int k = std::abs(shell.l - shells_[b].l); k <= shell.l + shells_[b].l; k += 2) {
                const double weight = exchange_weight(shell, shells_[b], k, term_);
                for (int i = 0; i < basis_->size(); ++i) {
                    for (int j = 0; j < basis_->size(); ++j)
                        matrix(i, j) += weight * u[i] * u[j] * multipoles_[k](i, j);
                }
            }
        }
        return matrix;
    }

    /// Only the last shell of an l can be open. Then Roothaan's coupling joins its operator to that of the
    /// others: F = F_o + M + M^T, with M = P_c (F_c - F_o) (1 - P_c/2 + q_o P_o/(q_c - q_o)).
    void add_block(int l, const Values& hartree, Field& field) const {
        std::vector<std::size_t> members;
        for (std::size_t a = 0; a < shells_.size(); ++a) {
            if (shells_[a].l == l) members.push_back(a);
        }
        const Shell& last = shells_[members.back()];
        const Matrix outer = fock(last, hartree);
        const Matrix closed = last.is_open() ? fock(shells_[members.front()], hartree) : outer;
        Matrix& joined = field.operators.emplace_back(outer);
        Matrix commutator(basis_->size(), basis_->size());
        for (const std::size_t a : members) {
            const Values& u = orbitals_[a];
            const Values image = times(shells_[a].is_open() ? outer : closed, u);
            field.energy += shells_[a].electrons * (dot(u, times(bare_[l], u)) + dot(u, image)) / 2;
            field.top_orbital = std::max(field.top_orbital, dot(u, image));
            Values weighted(u.size());
            add_scaled(weighted, shells_[a].electrons, u);
            add_outer(commutator, image, weighted, -1);
            if (!last.is_open() || shells_[a].is_open()) continue;

            Values difference = image;
            add_scaled(difference, -1, times(outer, u));
            Values row = difference;
            for (const std::size_t b : members) {
                const double share =
                    shells_[b].is_open() ? 1.0 * last.electrons / (last.capacity() - last.electrons) : -0.5;
                add_scaled(row, share * dot(difference, orbitals_[b]), orbitals_[b]);
            }
            add_outer(joined, u, row, 1);
        }
        // Rounding errors crowd at the nucleus, where they do no harm.
        for (int i = 0; i < basis_->size(); ++i) {
            for (int j = 0; j < i; ++j)
                field.residual.push_back(commutator(i, j) * std::min(basis_->radius(i), 1.0) *
                                         std::min(basis_->radius(j), 1.0));
        }
    }

    Species species_;
    Term term_;
    const RadialBasis* basis_;
    std::vector<Shell> shells_;
    std::vector<Values> orbitals_;
    std::vector<Matrix> bare_;
    std::vector<Matrix> multipoles_;
};

/// Pulay's mixture of the operators, which has the least residual.
std::vector<Matrix> extrapolate(const std::deque<Field>& history) {
    const Index count = std::ssize(history);
    Matrix overlaps(count, count);
    for (Index m = 0; m < count; ++m) {
        for (Index n = 0; n <= m; ++n)
            overlaps(m, n) = overlaps(n, m) =
                dot(history[m].residual, history[n].residual) * (m == n ? 1 + 1e-12 : 1);
    }
    const Values weights = times(inverse(overlaps), Values(count, 1));
    const double total = std::reduce(weights.begin(), weights.end());
    std::vector<Matrix> mixture = history.back().operators;
    for (std::size_t l = 0; l < mixture.size(); ++l) {
        for (Index n = 0; n + 1 < count; ++n) {
            Values step = history[n].operators[l].values();
            add_scaled(step, -1, history.back().operators[l].values());
            add_scaled(mixture[l].values(), weights[n] / total, step);
        }
    }
    return mixture;
}

/// The elements hold the tail to some 1e-18. From there on, it is an exponential.
Density density_of(const SelfConsistentField& atom, const Species& species, double wall) {
    constexpr double step = 0.02;
    double end = 1.0 / species.z;
    while (end < 0.75 * wall && atom.density(end) > 1e-18 &&
           atom.density(end * (1 + step)) < atom.density(end))
        end *= 1 + step;
    end /= 1 + step;
    const double last = std::log(atom.density(end));
    const double slope = (last - std::log(atom.density(end * (1 - step)))) / (end * step);
    Density density(species.z,
                    [&](double r) { return r < end ? std::log(atom.density(r)) : last + slope * (r - end); });
    density.scale_to(species.z - species.charge);
    return density;
}

}  // namespace

HartreeFock solve_hartree_fock(const Species& species, Term term, int elements, int degree) {
    const bool is_anion = species.charge < 0;
    const RadialBasis basis(species.z, is_anion ? 160 : 60.0 / (1 + species.charge / 2.0),
                            elements + (is_anion ? 2 : 0), degree);
    SelfConsistentField atom(species, term, basis);
    atom.occupy(atom.first_guess());
    std::deque<Field> history;
    double least = HUGE_VAL;
    for (int iteration = 0, stalled = 0; iteration < 80; ++iteration) {
        const Field& field = history.emplace_back(atom.field());
        const double residual = std::sqrt(dot(field.residual, field.residual));
        if (!std::isfinite(residual)) break;
        stalled = residual < least / 2 ? 0 : stalled + 1;
        least = std::min(least, residual);
        if (residual < 3e-12 * species.z * species.z || (residual < 1e-6 && stalled >= 3)) {
            if (field.top_orbital > -2e-3) break;
            return {field.energy, field.top_orbital, density_of(atom, species, basis.wall())};
        }
        if (history.size() > 8) history.pop_front();
        atom.occupy(extrapolate(history));
    }
    throw RunError(
        fmt::format("Hartree-Fock finds no bound solution for {} ({}); give it z and a density of your own",
                    species.name(), describe(species.configuration())));
}

}  // namespace undula::pair
