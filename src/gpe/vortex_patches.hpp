// An edge between two nodes is dark if either is faint, or the phase jumps by over a right angle. Cells that
// dark edges join form a patch, whose bright rim gives it a sure net winding: however wide a core is, and
// even if it lies on a node. The patch that reaches across the box is the outside, and holds no vortex.
//
// Each rank finds the pieces of patches in its own rows, and the first joins them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/team.hpp"
#include "gpe/vortex_cells.hpp"
#include "undula/gpe.hpp"

namespace undula::gpe {

/// The cells of a patch within one rank's rows. It goes by the offset of its first with a core, or else of
/// any. Their indices run on past the box, so that it is all in one piece.
struct Piece {
    Index name;
    Index cells;
    Cell sum;
    Cell low;
    Cell high;
};

/// Where a dark edge leads from a piece to a cell in other rows. If no seam leads back, that is outside.
struct Seam {
    Index piece;
    Cell inside;
    Index beyond;  ///< The other cell's i.
};

struct Findings {
    std::vector<Piece> pieces;
    std::vector<Seam> seams;
    std::vector<CellCore> cores;
    std::vector<Index> owners;  ///< The piece of each core.
};

/// Those in `rows` of cells, from what `MarkCells` has made of them. The cores have yet to be located.
Findings find_pieces(std::span<const std::uint64_t> marks, const Share& rows, Index ny, const Team& team);

/// From all ranks' findings, in the order of each patch's first core. Places are in units of the spacing,
/// from the first node.
std::vector<Vortex> join_pieces(const Findings& found, Index nx, Index ny);

}  // namespace undula::gpe
