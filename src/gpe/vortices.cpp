// An edge between two nodes is dark if either is faint, or the phase jumps by over a right angle. Cells that
// dark edges join form a patch, whose bright rim gives it a sure net winding: however wide a core is, and
// even if it lies on a node. The patch that reaches across the box is the outside, and holds no vortex.
//
// Each rank finds the pieces of patches in its own rows, and the first joins them.
#include "gpe/vortices.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <span>
#include <utility>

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

Index wrapped(Index index, Index length) {
    return index >= 0 && index < length ? index : (index % length + length) % length;
}

/// A cell by its lowest corner. The indices run on past the box, so that a patch is all in one piece.
struct Cell {
    Index i;
    Index j;
};

/// The cells of a patch within one rank's rows. It goes by the offset of its first with a core, or else of
/// any.
struct Piece {
    Index name;
    Index cells;
    Cell sum;
    Cell low;
    Cell high;
};

/// Where a dark edge leads from a piece to a cell in other rows.
struct Seam {
    Index piece;
    Cell inside;
    Index beyond;  ///< The other cell's i.
};

struct PieceCore {
    Index piece;
    Vortex core;  ///< In units of the spacing, from the first node.
};

struct Findings {
    std::vector<Piece> pieces;
    std::vector<Seam> seams;
    std::vector<PieceCore> cores;
};

class Rows {
public:
    Rows(std::vector<Number> values, Index nx, Index ny, const Team& team)
        : values_(std::move(values)), own_(team.share(nx)), nx_(nx), ny_(ny), seen_(values_.size()) {
        fetch_neighbours(team);
        double peak = 0;
        for (const Number& value : values_) peak = std::max(peak, density(value));
        peak = team.max(peak);
        threshold_ = std::max(faintest * peak, 2 * noise(team));
    }

    void add_pieces_with_cores(Findings& found) {
        for (Index i = own_.first; i < own_.end(); ++i) {
            for (Index j = 0; j < ny_; ++j) {
                if (!seen_[offset(i, j)] && winding({i, j}) != 0) add_piece({i, j}, found);
            }
        }
    }

    void add_pieces_at_seams(Findings& found) {
        for (const auto& [i, edge] :
             {std::pair(own_.first, own_.first), std::pair(own_.end() - 1, own_.end())}) {
            for (Index j = 0; j < ny_; ++j) {
                if (!seen_[offset(i, j)] && is_dark(at(edge, j), at(edge, j + 1))) add_piece({i, j}, found);
            }
        }
    }

private:
    void fetch_neighbours(const Team& team) {
        const std::span<Number> first = std::span(values_).first(ny_);
        const std::span<Number> last = std::span(values_).last(ny_);
        before_.assign(last.begin(), last.end());
        after_.assign(first.begin(), first.end());
        if (!team.is_shared()) return;
        const int lower = (team.rank() + team.size() - 1) % team.size();
        const int upper = (team.rank() + 1) % team.size();
        team.exchange({{{lower, std::as_writable_bytes(first)}, {upper, std::as_writable_bytes(last)}}},
                      {{{upper, std::as_writable_bytes(std::span(after_))},
                        {lower, std::as_writable_bytes(std::span(before_))}}});
    }

    Index offset(Index i, Index j) const { return (i - own_.first) * ny_ + wrapped(j, ny_); }
    const Number& at(Index i, Index j) const {
        if (i >= own_.first && i < own_.end()) return values_[offset(i, j)];
        return (i < own_.first ? before_ : after_)[wrapped(j, ny_)];
    }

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
    double noise(const Team& team) const {
        const auto second = [&](Index i, Index j) { return at(i, j - 1) - 2.0 * at(i, j) + at(i, j + 1); };
        double sum = 0;
        double count = 0;
        const Index stride = 1 + nx_ / 128;
        for (Index i = ceil_div(own_.first, stride) * stride; i < own_.end(); i += stride) {
            for (Index j = 0; j < ny_; j += 1 + ny_ / 128, ++count)
                sum += density(second(i - 1, j) - 2.0 * second(i, j) + second(i + 1, j));
        }
        sum = team.sum(sum);
        return sum / team.sum(count) / 36;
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
                .y = static_cast<double>(wrapped(cell.j, ny_)) + v,
                .charge = winding(cell)};
    }

    void add_piece(const Cell& first, Findings& found) {
        constexpr std::array<Cell, 4> steps{{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}};  // across each edge in turn
        Piece piece{.name = first.i * ny_ + first.j, .cells = 0, .sum = {}, .low = first, .high = first};
        std::vector<Cell> cells{first};
        seen_[offset(first.i, first.j)] = 1;
        for (; piece.cells < std::ssize(cells); ++piece.cells) {
            const Cell cell = cells[piece.cells];
            piece.sum = {piece.sum.i + cell.i, piece.sum.j + cell.j};
            piece.low = {std::min(piece.low.i, cell.i), std::min(piece.low.j, cell.j)};
            piece.high = {std::max(piece.high.i, cell.i), std::max(piece.high.j, cell.j)};
            const std::array<Number, 4> values = corners(cell);
            for (std::size_t edge = 0; edge < 4; ++edge) {
                const Cell next{cell.i + steps[edge].i, cell.j + steps[edge].j};
                const bool is_own = next.i >= own_.first && next.i < own_.end();
                if ((is_own && seen_[offset(next.i, next.j)]) ||
                    !is_dark(values[edge], values[(edge + 1) % 4]))
                    continue;
                if (is_own) {
                    seen_[offset(next.i, next.j)] = 1;
                    cells.push_back(next);
                } else {
                    found.seams.push_back({piece.name, cell, next.i});
                }
            }
        }
        found.pieces.push_back(piece);
        if (piece.high.j - piece.low.j + 1 >= ny_) return;  // the outside, which may have very many
        for (const Cell& cell : cells) {
            if (winding(cell) != 0) found.cores.push_back({piece.name, core_of(cell)});
        }
    }

    std::vector<Number> values_;
    std::vector<Number> before_;  ///< The row on either side.
    std::vector<Number> after_;
    Share own_;
    Index nx_;
    Index ny_;
    std::vector<std::uint8_t> seen_;
    double threshold_ = 0;
};

/// Joins pieces along their seams.
class Patches {
public:
    Patches(const Findings& found, Index nx, Index ny) : nx_(nx), ny_(ny) {
        for (const Piece& piece : found.pieces) parts_[piece.name].piece = piece;
        for (const auto& [piece, core] : found.cores) parts_[piece].cores.push_back(core);
        for (const Seam& seam : found.seams) {
            parts_[seam.piece].seams.push_back(seam);
            seams_[{seam.inside.i, wrapped(seam.inside.j, ny)}] = seam;
        }
    }

    /// In the order of each patch's first core.
    std::vector<Vortex> vortices() {
        std::vector<Vortex> found;
        for (auto& [name, part] : parts_) {
            if (!part.is_joined && !part.cores.empty()) add_patch(part, found);
        }
        return found;
    }

private:
    struct Part {
        Piece piece{};
        std::vector<Vortex> cores;
        std::vector<Seam> seams;
        bool is_joined = false;
    };

    /// Its cores one by one if they all turn the same way, and otherwise its net winding, at its middle.
    void add_patch(Part& first, std::vector<Vortex>& found) {
        Piece whole{.name = 0, .cells = 0, .sum = {}, .low = first.piece.low, .high = first.piece.high};
        std::vector<Vortex> cores;
        std::vector<std::pair<Part*, Cell>> open{
            {&first, {}}};  // each with the periods that it is shifted by
        first.is_joined = true;
        while (!open.empty()) {
            const auto [part, shift] = open.back();
            open.pop_back();
            const auto& [name, cells, sum, low, high] = part->piece;
            whole.cells += cells;
            whole.sum = {whole.sum.i + sum.i + cells * shift.i, whole.sum.j + sum.j + cells * shift.j};
            whole.low = {std::min(whole.low.i, low.i + shift.i), std::min(whole.low.j, low.j + shift.j)};
            whole.high = {std::max(whole.high.i, high.i + shift.i), std::max(whole.high.j, high.j + shift.j)};
            cores.insert(cores.end(), part->cores.begin(), part->cores.end());
            for (const Seam& seam : part->seams) {
                const Seam& other = seams_.at({wrapped(seam.beyond, nx_), wrapped(seam.inside.j, ny_)});
                if (Part& next = parts_[other.piece]; !std::exchange(next.is_joined, true))
                    open.push_back(
                        {&next,
                         {shift.i + seam.beyond - other.inside.i, shift.j + seam.inside.j - other.inside.j}});
            }
        }
        if (whole.high.i - whole.low.i + 1 >= nx_ || whole.high.j - whole.low.j + 1 >= ny_) return;

        const auto mean = [&](Index sum) {
            return static_cast<double>(sum) / static_cast<double>(whole.cells) + 0.5;
        };
        Vortex net{.x = mean(whole.sum.i), .y = mean(whole.sum.j)};
        for (const Vortex& core : cores) net.charge += core.charge;
        std::ranges::sort(cores, {},
                          [](const Vortex& core) { return std::pair(std::floor(core.x), core.y); });
        if (std::abs(net.charge) == std::ssize(cores)) {
            found.insert(found.end(), cores.begin(), cores.end());
        } else if (net.charge != 0) {
            found.push_back(net);
        }
    }

    Index nx_;
    Index ny_;
    std::map<Index, Part> parts_;
    std::map<std::pair<Index, Index>, Seam> seams_;  ///< By the cell inside.
};

}  // namespace

std::vector<Vortex> find_vortices(std::vector<Number> rows, const Axis& x, const Axis& y, const Team& team) {
    Rows own(std::move(rows), x.points, y.points, team);
    Findings findings;
    own.add_pieces_with_cores(findings);
    if (!team.any(!findings.cores.empty())) return {};
    own.add_pieces_at_seams(findings);
    findings = {team.gather(findings.pieces), team.gather(findings.seams), team.gather(findings.cores)};

    const auto position = [](double place, const Axis& axis) {
        const auto length = static_cast<double>(axis.points);
        return axis.lower + axis.spacing() * (place - length * std::floor(place / length));
    };
    std::vector<Vortex> found = Patches(findings, x.points, y.points).vortices();
    for (Vortex& vortex : found) {
        vortex.x = position(vortex.x, x);
        vortex.y = position(vortex.y, y);
    }
    return found;
}

}  // namespace undula::gpe
