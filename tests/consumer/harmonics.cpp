#include <cmath>
#include <iostream>
#include <numbers>
#include <undula/fft.hpp>

int main() {
    // Two rows of 100 real samples: a tone in bin 20, and one of half its amplitude.
    std::vector<double> rows(200);
    for (int n = 0; n < 200; ++n) rows[n] = (n < 100 ? 1.35 : 0.675) * std::cos(0.4 * std::numbers::pi * n);

    undula::fft::Plan<double> plan({.shape = {2, 100}, .axes = {-1}, .real = true});
    std::vector<std::complex<double>> spectra(plan.spectrum_size());  // 2 rows of 51
    plan.forward(rows, spectra);
    std::cout << std::abs(spectra[20]) / 50 << ' ' << std::abs(spectra[51 + 20]) / 50 << '\n';
}
