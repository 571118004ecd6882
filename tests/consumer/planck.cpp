#include <cmath>
#include <iostream>
#include <undula/integrate.hpp>

int main() {
    const auto planck = [](std::span<const double> x) { return std::pow(x[0], 3) / std::expm1(x[0]); };
    const undula::Integral found = undula::integrate(planck, {{0, HUGE_VAL}}, {.rtol = 1e-12});
    if (!found.is_good()) {
        std::cerr << found.failure << '\n';
        return 1;
    }
    std::cout << found.value << '\n';
}
