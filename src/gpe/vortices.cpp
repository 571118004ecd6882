// An edge between two nodes is dark if either is faint, or the phase jumps by over a right angle. Cells that
// dark edges join form a patch, whose bright rim gives it a sure net winding: however wide a core is, and
// even if it lies on a node. The patch that reaches across the box is the outside, and holds no vortex.
#include "gpe/vortices.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace undula::gpe {
namespace {

using Number = std::complex<double>;

constexpr double faintest = 1e-3;  ///< Of the peak density.

double density(const Number& psi) {
    return psi.real() * psi.real() + psi.imag() * psi.imag();
}

double cross(const Number& a, const Number& b) {
    return a.real() * b.imag() - a.imag() * b.real();
}

/// +1 if the phase passes pi upwards between two neighbours, and -1 if downwards.
int crossing(const Number& from, const Number& to) {
    const bool was_above = from.imag() >= 0;
    if (was_above == (to.imag() >= 0)) return 0;
    return was_above ? (cross(from, to) > 0 ? 1 : 0) : (cross(to, from) > 0 ? -1 : 0);
}

/// A cell by its lowest corner. The indices run on past the box, so that a patch is all in one piece.
struct Cell {
    Index i;
    Index j;
};

class Plane {
public:
    Plane(std::span<const Number> values, Index nx, Index ny)
        : values_(values), nx_(nx), ny_(ny), seen_(values.size()) {
        double peak = 0;
        for (const Number& value : values) peak = std::max(peak, density(value));
        threshold_ = std::max(faintest * peak, 2 * noise());
    }

    /// In units of the spacing, from the first node.
    std::vector<Vortex> vortices() {
        std::vector<Vortex> found;
        for (Index i = 0; i < nx_; ++i) {
            for (Index j = 0; j < ny_; ++j) {
                if (!seen_[i * ny_ + j] && winding({i, j}) != 0) add_patch({i, j}, found);
            }
        }
        return found;
    }

private:
    static Index wrapped(Index index, Index length) {
        return index >= 0 && index < length ? index : (index % length + length) % length;
    }
    Index offset(Index i, Index j) const { return wrapped(i, nx_) * ny_ + wrapped(j, ny_); }
    const Number& at(Index i, Index j) const { return values_[offset(i, j)]; }

    /// Anticlockwise.
    std::array<Number, 4> corners(const Cell& c) const {
        return {at(c.i, c.j), at(c.i + 1, c.j), at(c.i + 1, c.j + 1), at(c.i, c.j + 1)};
    }

    int winding(const Cell& cell) const {
        const auto [a, b, c, d] = corners(cell);
        return crossing(a, b) + crossing(b, c) + crossing(c, d) + crossing(d, a);
    }

    bool is_dark(const Number& a, const Number& b) const {
        return std::min(density(a), density(b)) <= threshold_ ||
               a.real() * b.real() + a.imag() * b.imag() < 0;
    }

    /// The mean density of white noise, from a mixed fourth difference, which leaves little of a smooth
    /// field.
    double noise() const {
        const auto second = [&](Index i, Index j) { return at(i, j - 1) - 2.0 * at(i, j) + at(i, j + 1); };
        double sum = 0;
        double count = 0;
        for (Index i = 0; i < nx_; i += 1 + nx_ / 128) {
            for (Index j = 0; j < ny_; j += 1 + ny_ / 128, ++count)
                sum += density(second(i - 1, j) - 2.0 * second(i, j) + second(i + 1, j));
        }
        return sum / count / 36;
    }

    /// The zero of the bilinear interpolant, by Newton's method.
    Vortex core_of(const Cell& cell) const {
        const auto [a, b, c, d] = corners(cell);
        const Number twist = a - b + c - d;
        double u = 0.5;
        double v = 0.5;
        for (int n = 0; n < 6; ++n) {
            const Number along_u = b - a + v * twist;
            const Number along_v = d - a + u * twist;
            const Number value = a + u * along_u + v * (d - a);
            const double area = cross(along_u, along_v);
            if (area == 0) break;
            u = std::clamp(u - cross(value, along_v) / area, 0.0, 1.0);
            v = std::clamp(v - cross(along_u, value) / area, 0.0, 1.0);
        }
        return {.x = static_cast<double>(cell.i) + u,
                .y = static_cast<double>(cell.j) + v,
                .charge = winding(cell)};
    }

    std::vector<Cell> patch_of(const Cell& first) {
        constexpr std::array<Cell, 4> steps{{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}};  // across each edge in turn
        std::vector<Cell> patch{first};
        seen_[offset(first.i, first.j)] = 1;
        for (std::size_t n = 0; n < patch.size(); ++n) {
            const Cell cell = patch[n];
            const std::array<Number, 4> values = corners(cell);
            for (std::size_t edge = 0; edge < 4; ++edge) {
                const Cell next{cell.i + steps[edge].i, cell.j + steps[edge].j};
                std::uint8_t& seen = seen_[offset(next.i, next.j)];
                if (seen != 0 || !is_dark(values[edge], values[(edge + 1) % 4])) continue;
                seen = 1;
                patch.push_back(next);
            }
        }
        return patch;
    }

    /// Its cores one by one if they all turn the same way, and otherwise its net winding, at its middle.
    void add_patch(const Cell& first, std::vector<Vortex>& found) {
        const std::vector<Cell> patch = patch_of(first);
        const auto [left, right] = std::ranges::minmax(patch, {}, &Cell::i);
        const auto [bottom, top] = std::ranges::minmax(patch, {}, &Cell::j);
        if (right.i - left.i + 1 >= nx_ || top.j - bottom.j + 1 >= ny_) return;

        std::vector<Vortex> cores;
        Vortex whole;
        for (const Cell& cell : patch) {
            whole.x += (static_cast<double>(cell.i) + 0.5) / static_cast<double>(patch.size());
            whole.y += (static_cast<double>(cell.j) + 0.5) / static_cast<double>(patch.size());
            if (winding(cell) == 0) continue;
            cores.push_back(core_of(cell));
            whole.charge += cores.back().charge;
        }
        if (std::abs(whole.charge) == std::ssize(cores)) {
            found.insert(found.end(), cores.begin(), cores.end());
        } else if (whole.charge != 0) {
            found.push_back(whole);
        }
    }

    std::span<const Number> values_;
    Index nx_;
    Index ny_;
    std::vector<std::uint8_t> seen_;
    double threshold_ = 0;
};

}  // namespace

std::vector<Vortex> find_vortices(std::span<const std::complex<double>> plane, const Axis& x, const Axis& y) {
    const auto position = [](double place, const Axis& axis) {
        const auto length = static_cast<double>(axis.points);
        return axis.lower + axis.spacing() * (place - length * std::floor(place / length));
    };
    std::vector<Vortex> found = Plane(plane, x.points, y.points).vortices();
    for (Vortex& vortex : found) {
        vortex.x = position(vortex.x, x);
        vortex.y = position(vortex.y, y);
    }
    return found;
}

}  // namespace undula::gpe
