#include "gpe/vortex_patches.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <utility>

namespace undula::gpe {
namespace {

using Word = std::uint64_t;

Index wrapped(Index index, Index length) {
    return index >= 0 && index < length ? index : (index % length + length) % length;
}

/// The first place in [from, end) whose bit is set in the words that `word(n)` gives, or else `end`.
template <class Words>
Index first_set(Index from, Index end, const Words& word) {
    for (; from < end; from += 64 - from % 64) {
        if (const Word bits = word(from / 64) >> from % 64)
            return std::min(from + std::countr_zero(bits), end);
    }
    return end;
}

/// Fills each piece by runs of cells along a row, so that the wide dark outside costs a step for every 64.
class Flood {
public:
    Flood(std::span<const Word> marks, const Share& rows, Index ny)
        : marks_(marks), own_(rows), ny_(ny), words_(ceil_div<Index>(ny, 64)), seen_(rows.count * words_) {}

    /// From each cell of a row that has such a mark and is in no piece yet.
    void add_pieces(Index i, int kind, Findings& found) {
        const auto fresh = [&](Index n) { return list(i, kind)[n] & ~seen(i)[n]; };
        for (Index j = 0; (j = first_set(j, ny_, fresh)) < ny_;) add_piece({i, j}, found);
    }

private:
    /// The cells [begin, end) of a row, which lie `shift` further on in their piece.
    struct Run {
        Index i;
        Index begin;
        Index end;
        Index shift;
    };

    const Word* list(Index i, int kind) const {
        return &marks_[((i - own_.first) * mark::count + kind) * words_];
    }
    Word* seen(Index i) { return &seen_[(i - own_.first) * words_]; }
    static bool has(const Word* bits, Index j) { return (bits[j / 64] >> j % 64 & 1) != 0; }

    Index end_of_run(Index i, Index j) const {
        return first_set(j + 1, ny_, [&](Index n) { return ~list(i, mark::dark_beside)[n]; });
    }

    Index begin_of_run(Index i, Index j) const {
        for (; j >= 0; j -= j % 64 + 1) {
            if (const Word bright = ~list(i, mark::dark_beside)[j / 64] << (63 - j % 64))
                return j - std::countl_zero(bright);
        }
        return 0;
    }

    /// Adds the run that holds a cell, if it is new.
    void reach(Index i, Index j, Index shift) {
        if (has(seen(i), j)) return;
        const Run run{i, begin_of_run(i, j), end_of_run(i, j), shift};
        for (Index from = run.begin; from < run.end; from += 64 - from % 64)
            seen(i)[from / 64] |= ~Word{0} >> std::max<Index>(64 - (run.end - from), 0) << from % 64;
        runs_.push_back(run);
    }

    void spread(const Run& run, Index name, Findings& found) {
        if (has(list(run.i, mark::dark_beside), 0)) {
            if (run.begin == 0) reach(run.i, ny_ - 1, run.shift - ny_);
            if (run.end == ny_) reach(run.i, 0, run.shift + ny_);
        }
        for (const Index next : {run.i - 1, run.i + 1}) {
            const bool is_own = next >= own_.first && next < own_.end();
            const Word* const dark = list(run.i, next < run.i ? mark::dark_before : mark::dark_after);
            const auto open = [&](Index n) { return is_own ? dark[n] & ~seen(next)[n] : dark[n]; };
            for (Index j = run.begin; (j = first_set(j, run.end, open)) < run.end; ++j) {
                if (is_own) {
                    reach(next, j, run.shift);
                } else {
                    found.seams.push_back({name, {run.i, j + run.shift}, next});
                }
            }
        }
    }

    void add_piece(const Cell& first, Findings& found) {
        Piece piece{.name = first.i * ny_ + first.j, .cells = 0, .sum = {}, .low = first, .high = first};
        const std::size_t earlier_seams = found.seams.size();
        runs_.clear();
        reach(first.i, first.j, 0);
        for (std::size_t done = 0; done < runs_.size();) {
            const Run run = runs_[done++];
            const Index cells = run.end - run.begin;
            const Index low = run.begin + run.shift;
            const Index high = low + cells - 1;
            piece.cells += cells;
            piece.sum = {piece.sum.i + cells * run.i, piece.sum.j + cells * (low + high) / 2};
            piece.low = {std::min(piece.low.i, run.i), std::min(piece.low.j, low)};
            piece.high = {std::max(piece.high.i, run.i), std::max(piece.high.j, high)};
            spread(run, piece.name, found);
        }
        // The outside is left out, since it has very many seams and may have as many cores.
        if (piece.high.j - piece.low.j + 1 >= ny_) return found.seams.resize(earlier_seams);
        found.pieces.push_back(piece);
        for (const Run& run : runs_) {
            const auto winds = [&](Index n) { return list(run.i, mark::winds)[n]; };
            for (Index j = run.begin; (j = first_set(j, run.end, winds)) < run.end; ++j) {
                found.cores.push_back({.cell = {run.i, j}});
                found.owners.push_back(piece.name);
            }
        }
    }

    std::span<const Word> marks_;
    Share own_;
    Index ny_;
    Index words_;  ///< In a list.
    std::vector<Word> seen_;
    std::vector<Run> runs_;  ///< Of the piece in hand.
};

/// Joins pieces along their seams.
class Patches {
public:
    Patches(const Findings& found, Index nx, Index ny) : nx_(nx), ny_(ny) {
        for (const Piece& piece : found.pieces) parts_[piece.name].piece = piece;
        for (std::size_t n = 0; n < found.cores.size(); ++n) {
            const auto& [cell, u, v, charge] = found.cores[n];
            parts_[found.owners[n]].cores.push_back({.x = static_cast<double>(cell.i) + u,
                                                     .y = static_cast<double>(cell.j) + v,
                                                     .charge = charge});
        }
        for (const Seam& seam : found.seams) {
            parts_[seam.piece].seams.push_back(seam);
            seams_[{seam.inside.i, wrapped(seam.inside.j, ny)}] = seam;
        }
    }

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
        // Each with the periods that it is shifted by.
        std::vector<std::pair<Part*, Cell>> open{{&first, {}}};
        first.is_joined = true;
        bool meets_outside = false;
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
                const auto beyond = seams_.find({wrapped(seam.beyond, nx_), wrapped(seam.inside.j, ny_)});
                meets_outside |= beyond == seams_.end();
                if (beyond == seams_.end()) continue;
                const Seam& other = beyond->second;
                if (Part& next = parts_[other.piece]; !std::exchange(next.is_joined, true))
                    open.push_back(
                        {&next,
                         {shift.i + seam.beyond - other.inside.i, shift.j + seam.inside.j - other.inside.j}});
            }
        }
        if (meets_outside || whole.high.i - whole.low.i + 1 >= nx_ || whole.high.j - whole.low.j + 1 >= ny_)
            return;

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

Findings find_pieces(std::span<const Word> marks, const Share& rows, Index ny, const Team& team) {
    Flood flood(marks, rows, ny);
    Findings found;
    for (Index i = rows.first; i < rows.end(); ++i) flood.add_pieces(i, mark::winds, found);
    if (!team.any(!found.cores.empty())) return {};
    flood.add_pieces(rows.first, mark::dark_before, found);
    flood.add_pieces(rows.end() - 1, mark::dark_after, found);
    return found;
}

std::vector<Vortex> join_pieces(const Findings& found, Index nx, Index ny) {
    return Patches(found, nx, ny).vortices();
}

}  // namespace undula::gpe
