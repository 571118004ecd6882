// A curve under the user's model, and what follows from it. All is in atomic units.
#pragma once

#include <array>
#include <optional>

#include "pair/curve.hpp"
#include "pair/gas.hpp"

namespace undula::pair {

/// With Tang and Toennies's damping.
struct Dispersion {
    double b = 0;
    std::array<double, 6> c{};  ///< C6, C8 and so on to C16.

    Tangent<double> at(double distance) const;
};

struct Model {
    Correlation correlation = Correlation::gordon_kim;
    Parts scale{1, 1, 1, 1};
    std::optional<Dispersion> dispersion;  ///< It takes the place of the correlation.

    Tangent<Parts> apply(const Tangent<Parts>& bare, double distance) const;
};

/// Rae's factor on the exchange energy, which removes the self-exchange of so many electrons.
double rae_factor(double electrons);

/// Ziegler, Biersack and Littmark's universal repulsion.
double zbl(double z_a, double z_b, double distance);

struct Well {
    double r0 = 0;
    double depth = 0;
    double alpha = 0;  ///< sqrt(U''/(2 depth)).

    double morse(double distance) const;
    double lennard_jones(double distance) const;
};

class Potential {
public:
    Potential(Curve curve, const Model& model) : curve_(std::move(curve)), model_(model) {}

    const Curve& curve() const { return curve_; }
    Tangent<Parts> parts(double distance) const { return model_.apply(curve_.at(distance), distance); }
    Tangent<double> operator()(double distance) const;
    /// The product of the net charges.
    double charges() const { return curve_.charges(); }

    /// The lowest minimum, if it lies below the separated atoms.
    std::optional<Well> well() const;
    /// The classical B2 in cm³/mol, of atoms that are not both ions. It may overflow.
    double second_virial(double kelvin, const std::optional<Well>& well) const;

private:
    Curve curve_;
    Model model_;
};

}  // namespace undula::pair
