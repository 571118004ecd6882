// The bytes under an HDF5 file that must outlive a kill, a full disk or a cut in the power.
//
// Data are only ever added to such a file, but its structure (indices, headers and heaps) changes in place.
// Those changes are held back until a flush, and then made in an order that keeps the file readable at every
// moment. And a copy of the structure, which is small, takes the file back to what it was.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/binary_file.hpp"

namespace undula::io {

/// The structure of a file at some moment.
struct Outline {
    Index length = 0;
    std::vector<Index> places;  ///< The offset, the size and the turn of each piece.
    std::vector<std::byte> bytes;

    void keep(const auto& archive) {
        archive("length", length);
        archive("places", places);
        archive("bytes", bytes);
    }
};

class OrderedFile {
public:
    explicit OrderedFile(BinaryFile file) : file_(std::move(file)) {}
    /// Reads as the file did at `outline`. It stays as it is until `roll_back`.
    OrderedFile(BinaryFile file, const Outline& outline);

    Index length() const { return length_; }
    void lengthen(Index length) { length_ = std::max(length_, length); }

    void read(Index offset, std::span<std::byte> bytes) const;
    /// These two do not throw: after a failure the disk keeps the file as it was last flushed.
    void write_data(Index offset, std::span<const std::byte> bytes);
    /// Changes are made in the order of their `turn`, and undone in the reverse.
    void write_structure(Index offset, std::span<const std::byte> bytes, int turn);

    /// Throws RunError, with the bare reason, if anything could not be written.
    void flush();
    void roll_back();
    void sync() const { file_.sync(); }
    /// Of a file that has been flushed.
    Outline outline() const;

private:
    struct Piece {
        Index size = 0;
        Index turn = 0;
    };
    struct Change {
        Index turn = 0;
        std::vector<std::byte> bytes;
    };

    void apply_changes();
    void extend();

    BinaryFile file_;
    Index length_ = 0;
    std::map<Index, Piece> structure_;  ///< By their offsets, like the next.
    std::map<Index, Change> changes_;
    std::string failure_;
};

}  // namespace undula::io
