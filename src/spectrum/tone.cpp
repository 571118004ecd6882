#include "spectrum/tone.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace undula::spectrum {
namespace {

using Vector = std::vector<double>;
constexpr std::complex<double> i(0, 1);

double dot(std::span<const double> a, std::span<const double> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

bool is_near_zero(const Window& window, Index bin) {
    return std::abs(bin) < window.lobe();
}

/// For a given frequency the model is linear, so the fit is a projection of the bins on its columns.
class ToneModel {
public:
    ToneModel(const Problem& problem, const Window& window, const Neighbourhood& around,
              const Matrix& products)
        : window_(&window), around_(&around), products_(&products), complex_(problem.recording.complex) {
        for (Index n = 0; n < products.rows(); ++n) power_ += products(n, n);
        if (std::ranges::none_of(around.bins(), [&](Index bin) { return is_near_zero(window, bin); })) return;
        for (const std::complex<double> factor : {std::complex(1.0), i}) {
            if (factor == i && !complex_) break;
            Vector offset = column([&](Index bin) { return factor * window.transform(bin, 0); });
            const double norm = std::sqrt(dot(offset, offset));
            for (double& x : offset) x /= norm;
            power_ -= form(offset, offset);
            offsets_.push_back(std::move(offset));
        }
    }

    /// In the bins, besides that of the offset.
    double power() const { return power_; }
    Index unknowns() const { return 3 + std::ssize(offsets_); }

    /// The power that a tone `shift` bins from the peak leaves unexplained.
    double residual(double shift) const {
        const auto [p, q] = orthonormal(shift).columns;
        return power_ - form(p, p) - form(q, q);
    }

    Tone tone(double shift, std::span<const double> first) const {
        const auto [columns, r] = orthonormal(shift);
        const auto& [p, q] = columns;
        // The rows of the pseudo-inverse give the parts of a.
        Vector re(p.size());
        Vector im(p.size());
        for (std::size_t n = 0; n < p.size(); ++n) {
            im[n] = q[n] / r[2];
            re[n] = (p[n] - r[1] * im[n]) / r[0];
        }
        return {.bin = static_cast<double>(around_->peak()) + shift,
                .amplitude = (complex_ ? 1 : 2) * std::sqrt(form(re, re) + form(im, im)),
                .phase = std::atan2(dot(im, first), dot(re, first))};
    }

private:
    struct Basis {
        std::array<Vector, 2> columns;
        std::array<double, 3> triangle;  ///< R₁₁, R₁₂ and R₂₂ of QR.
    };

    template <class Value>
    Vector column(const Value& value) const {
        Vector x;
        x.reserve(2 * around_->bins().size());
        for (const Index bin : around_->bins()) {
            const std::complex<double> z = value(bin);
            x.insert(x.end(), {z.real(), z.imag()});
        }
        return x;
    }

    double form(const Vector& a, const Vector& b) const {
        double sum = 0;
        for (Index row = 0; row < products_->rows(); ++row) sum += a[row] * dot(products_->row(row), b);
        return sum;
    }

    /// Removes the part of `x` along a unit vector, and returns its size.
    static double project_out(Vector& x, const Vector& unit) {
        const double along = dot(x, unit);
        for (std::size_t n = 0; n < x.size(); ++n) x[n] -= along * unit[n];
        return along;
    }

    /// At 0 and at the Nyquist frequency a column vanishes. It then counts as infinitely long.
    double normalise(Vector& x) const {
        const double length = std::sqrt(dot(x, x));
        const double norm = length > 1e-10 * window_->sum() ? length : HUGE_VAL;
        for (double& part : x) part /= norm;
        return norm;
    }

    Basis orthonormal(double shift) const {
        const Index peak = around_->peak();
        const Vector own = column([&](Index bin) { return window_->transform(bin - peak, -shift); });
        const Vector image =
            column([&](Index bin) { return complex_ ? 0 : window_->transform(bin + peak, shift); });
        Vector p(own.size());
        Vector q(own.size());
        for (std::size_t n = 0; n < own.size(); ++n) {
            p[n] = own[n] + image[n];
            q[n ^ 1U] = (n % 2 == 0 ? 1 : -1) * (own[n] - image[n]);  // times i
        }
        for (const Vector& offset : offsets_) {
            project_out(p, offset);
            project_out(q, offset);
        }
        const double first = normalise(p);
        const double mixed = project_out(q, p);
        const double second = normalise(q);
        return {.columns = {std::move(p), std::move(q)}, .triangle = {first, mixed, second}};
    }

    const Window* window_;
    const Neighbourhood* around_;
    const Matrix* products_;
    bool complex_;
    double power_ = 0;
    std::vector<Vector> offsets_;
};

/// A scan, golden sections, and then parabolas, which find a flat minimum to twice as many digits.
double best_shift(const ToneModel& model, double lowest, double highest) {
    constexpr int scan = 16;
    const double spacing = (highest - lowest) / scan;
    std::array<double, scan + 1> residuals{};
    for (int n = 0; n <= scan; ++n) residuals[n] = model.residual(lowest + n * spacing);
    const double best =
        lowest + static_cast<double>(std::ranges::min_element(residuals) - residuals.begin()) * spacing;

    double a = std::max(best - spacing, lowest);
    double b = std::min(best + spacing, highest);
    double x = b - (b - a) / std::numbers::phi;
    double at_x = model.residual(x);
    while (std::abs(b - a) > 1e-4) {
        const double y = a + b - x;
        if (const double at_y = model.residual(y); at_y < at_x) {
            a = std::exchange(x, y);
            at_x = at_y;
        } else {
            b = std::exchange(a, y);
        }
    }
    for (int pass = 0; pass < 2; ++pass) {
        constexpr double h = 2e-5;
        const double below = model.residual(x - h);
        const double above = model.residual(x + h);
        const double move = h * (below - above) / (2 * (below + above - 2 * model.residual(x)));
        if (std::abs(move) < 1e-4) x += move;
    }
    return std::abs(x) < 1e-8 ? 0 : x;
}

}  // namespace

Neighbourhood::Neighbourhood(const Problem& problem, const Window& window, Index peak) : peak_(peak) {
    const bool is_real = !problem.recording.complex;
    Index reach = std::max<Index>(window.lobe() - 2, 1);
    if (is_near_zero(window, std::max<Index>(std::abs(peak) - reach, 0)) ||
        (is_real && peak + 2 >= problem.bins()))
        reach = std::max<Index>(reach, 2);
    const Index count = std::min(2 * reach + 1, problem.bins());
    const Index first =
        is_real ? std::clamp<Index>(peak - reach, 0, problem.bins() - count) : peak - count / 2;
    for (Index bin = first; bin < first + count; ++bin) {
        bins_.push_back(bin);
        places_.push_back(problem.place_of(bin));
    }
}

void add_outer_product(Matrix& sum, std::span<const double> x) {
    for (Index row = 0; row < sum.rows(); ++row) {
        for (Index column = 0; column < sum.columns(); ++column) sum(row, column) += x[row] * x[column];
    }
}

std::optional<Tone> fit_tone(const Problem& problem, const Window& window, const Neighbourhood& around,
                             const Matrix& products, std::span<const double> first) {
    const ToneModel model(problem, window, around, products);
    const Index peak = around.peak();
    const bool is_real = !problem.recording.complex;
    if (std::min(problem.length * problem.recording.parts(), products.rows()) <= model.unknowns() ||
        (peak == 0 && problem.keep_mean))
        return {};

    constexpr double margin = 0.02;  // nearer to its image, a tone's amplitude is lost in round-off
    const double to_zero = margin - static_cast<double>(peak);
    const double to_nyquist = static_cast<double>(problem.length) / 2 - static_cast<double>(peak);
    const double reach = std::max(static_cast<double>(around.bins().size()) / 2 - 1, 1.0);
    const double lowest = is_real ? std::max(-reach, to_zero) : -reach;
    const double highest = is_real ? std::min(reach, to_nyquist - margin) : reach;
    const double shift = best_shift(model, lowest, highest);
    if (shift < lowest + 1e-3 || shift > highest - 1e-3) return {};

    const Tone tone = model.tone(shift, first);
    const Index at = 2 * (peak - around.bins().front());
    const double raw =
        problem.sides(peak) * std::sqrt(products(at, at) + products(at + 1, at + 1)) / window.sum();
    const double residual = model.residual(shift);
    const bool is_at_end = peak == 0 || (is_real && to_nyquist == 0);
    if (is_at_end && model.residual(0) < std::max(100 * residual, 1e-12 * model.power())) return {};
    // A slow drift is much like a small part of a huge tone, so a large correction needs a close fit.
    const bool is_lone = residual <= (tone.amplitude < 4 * raw ? 1e-3 : 1e-9) * model.power();
    const bool is_plausible = !is_at_end && std::abs(shift) < 1 && tone.amplitude < 2 * raw;
    return is_lone || is_plausible ? std::optional(tone) : std::nullopt;
}

}  // namespace undula::spectrum
