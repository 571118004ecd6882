#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pair/supplied.hpp"

namespace undula::pair {
namespace {

/// (constant + linear r) exp(-lambda r), in 4 pi r rho/Z.
struct Exponential {
    double lambda;
    double constant;
    double linear;
};

/// The second derivative of the screening function, sum gamma exp(-lambda r) + r sum gamma exp(-lambda r).
class Curvature {
public:
    explicit Curvature(std::vector<Exponential> terms)
        : terms_(std::move(terms)), slowest_(std::ranges::min(terms_, {}, &Exponential::lambda).lambda) {
        double size = 0;
        for (const Exponential& term : terms_) {
            at_nucleus_ += term.constant;
            size += std::abs(term.constant);
        }
        if (std::abs(at_nucleus_) < 1e-13 * size) at_nucleus_ = 0;  // a set that is meant to be finite there
    }

    double slowest() const { return slowest_; }

    /// Divided by exp(-slowest r), which could underflow.
    double operator()(double r) const {
        const bool is_near = r < 1e-3;
        double sum = is_near ? at_nucleus_ : 0;
        for (const auto& [lambda, constant, linear] : terms_) {
            const double exponent = (slowest_ - lambda) * r;
            sum += constant * (is_near ? std::expm1(exponent) : std::exp(exponent)) +
                   linear * r * std::exp(exponent);
        }
        return sum;
    }

private:
    std::vector<Exponential> terms_;
    double slowest_;
    double at_nucleus_ = 0;
};

}  // namespace

Density read_strand_bonham(const io::Setting& atom, int z) {
    std::vector<Exponential> terms;
    double total = 0;
    for (const std::string_view family : {"a", "b"}) {
        if (family == "b" && !atom[family]) continue;
        for (const io::Setting& item : atom[family].items("[[gamma, lambda], ...]")) {
            const std::vector<io::Setting> numbers = item.items(2, "[gamma, lambda]");
            const double gamma = numbers[0].number();
            const double lambda = numbers[1].positive();
            if (lambda > 1e4) numbers[1].fail("lambda is in 1/bohr, and at most 10000");
            if (std::abs(gamma) > 1e6 || terms.size() == 100)
                item.fail("there may be 100 terms, each with a gamma within 1e6 of 0");
            total += family == "a" ? gamma : 0;
            if (gamma != 0)
                terms.push_back(family == "a"
                                    ? Exponential{lambda, gamma * lambda * lambda, 0}
                                    : Exponential{lambda, -2 * gamma * lambda, gamma * lambda * lambda});
        }
    }
    if (std::abs(total - 1) > 2e-4)
        atom["a"].fail(fmt::format(
            "the gammas sum to {:.6g}, which makes {:.6g} electrons; they must sum to 1", total, z * total));

    const Curvature curvature(std::move(terms));
    Density density(z, [&](double r) {
        const double log_scale = std::log(z / (4 * pi * r)) - curvature.slowest() * r;
        if (curvature(r) < 0 && log_scale + std::log(-curvature(r)) > -40) {
            atom.fail(fmt::format("the density is negative {}; refit the terms, or give a table",
                                  r < 1e-9 ? "at the nucleus" : fmt::format("at r = {:.3g} bohr", r)));
        }
        return log_scale + std::log(std::max(curvature(r), 1e-100));
    });
    density.scale_to(z);  // first, for one that lies wholly beyond the cells has no reach yet
    if (density.reach() > max_reach)
        atom.fail(fmt::format("the density reaches beyond {} bohr; lambda is in 1/bohr", max_reach));
    return density;
}

}  // namespace undula::pair
