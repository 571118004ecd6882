#include "fft/stream.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/host.hpp"

namespace undula::fft {

Pieces::Pieces(Geometry batch, Direction way, Index number_bytes, Index bytes)
    : whole(std::move(batch)), piece(whole), direction(way), counts(whole.shape.size(), 1) {
    for (std::size_t axis = 0; axis < counts.size(); ++axis) {
        if (whole.transforms(axis)) continue;
        const Index length = whole.shape[axis];
        const Index slice_bytes = piece.numbers_in(Direction::inverse) / length * number_bytes;
        counts[axis] = ceil_div(length, std::max<Index>(bytes / slice_bytes, 1));
        piece.shape[axis] = ceil_div(length, counts[axis]);
        counts[axis] = ceil_div(length, piece.shape[axis]);
    }
    size = {.pieces = product(counts),
            .in_bytes = piece.numbers_in(direction) * number_bytes,
            .out_bytes = piece.numbers_out(direction) * number_bytes,
            .in_place = !whole.real};
}

/// Many transforms to a piece also let it be gathered in whole cache lines, wherever the batch's axes lie.
Pieces Pieces::suited_to(const Device& device, const Geometry& batch, Direction way, Index number_bytes) {
    constexpr Index least = 16 << 20;
    constexpr Index most = 512 << 20;
    for (Index bytes = std::clamp(32 * number_bytes * batch.points(), least, most);; bytes /= 2) {
        Pieces pieces(batch, way, number_bytes, bytes);
        const Footprint needed = pieces.footprint(device);
        if (bytes <= least || (needed.host_bytes < available_host_bytes() / 2 &&
                               (!device.gpu() || needed.device_bytes < device.gpu()->available_bytes() / 2)))
            return pieces;
    }
}

Footprint Pieces::footprint(const Device& device) const {
    const double value_bytes =
        2 * static_cast<double>(size.in_bytes) / static_cast<double>(piece.numbers_in(direction));
    Footprint needed = Pipeline::footprint(device, size);
    (device.gpu() ? needed.device_bytes : needed.host_bytes) += value_bytes * workspace_values(piece, device);
    return needed;
}

/// A thread does a short transform in the time that it takes to copy it, so only long ones gain.
bool gpu_pays(const Geometry& geometry, int threads) {
    return geometry.points() >= 1 << 16 && geometry.operations() > 2e9 * threads;
}

template <class Real>
Stream<Real>::Stream(const Device& device, const Pieces& pieces, bool tune)
    : pieces_(pieces), transform_(device, pieces.piece, tune), pipeline_(device, pieces.size) {}

template <class Real>
Region Stream<Real>::region_of(Index piece, bool of_spectrum) const {
    const Extents whole = of_spectrum ? pieces_.whole.spectrum_shape() : pieces_.whole.shape;
    const Extents full = of_spectrum ? pieces_.piece.spectrum_shape() : pieces_.piece.shape;
    Region region{.first = index_of(piece, pieces_.counts), .shape = full, .strides = dense_strides(full)};
    for (std::size_t axis = 0; axis < whole.size(); ++axis) {
        region.first[axis] *= full[axis];
        region.shape[axis] = std::min(full[axis], whole[axis] - region.first[axis]);
    }
    return region;
}

template <class Real>
bool Stream<Real>::run(const Reader& read, const Writer& write) {
    const Direction direction = pieces_.direction;
    const bool inverse = direction == Direction::inverse;
    return pipeline_.run(
        pieces_.size.pieces,
        {.fill =
             [&](Index piece, std::byte* in) {
                 // A library may pair two transforms in one, so what is not filled must do no harm.
                 if (region_of(piece, false).shape != pieces_.piece.shape)
                     std::memset(in, 0, pieces_.size.in_bytes);
                 read(region_of(piece, inverse), reinterpret_cast<Real*>(in));
             },
         .work =
             [&](const std::byte* in, std::byte* out) {
                 transform_.run(reinterpret_cast<const Real*>(in), reinterpret_cast<Real*>(out), direction);
             },
         .drain =
             [&](Index piece, const std::byte* out) {
                 return write(region_of(piece, !inverse), reinterpret_cast<const Real*>(out));
             }});
}

template class Stream<float>;
template class Stream<double>;

}  // namespace undula::fft
