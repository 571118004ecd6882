// A batch of transforms that is taken through a device piece by piece, so that it need not fit there.
#pragma once

#include <functional>

#include "device/pipeline.hpp"
#include "fft/transform.hpp"

namespace undula::fft {

/// How a batch is cut.
struct Pieces {
    /// Pieces of `bytes` at most, or of one transform each. A number takes `number_bytes`.
    Pieces(Geometry batch, Direction way, Index number_bytes, Index bytes);
    /// Pieces that are large enough to keep the device busy, as far as its memory allows.
    static Pieces suited_to(const Device& device, const Geometry& batch, Direction way, Index number_bytes);

    Footprint footprint(const Device& device) const;

    Geometry whole;
    Geometry piece;  ///< Those at the far ends of the batch may be filled in part.
    Direction direction;
    Extents counts;  ///< Along each axis.
    Pipeline::Size size;
};

/// Whether a GPU, with its start and its copies, does a batch from the host sooner than these threads.
bool gpu_pays(const Geometry& geometry, int threads);

template <class Real>
class Stream {
public:
    /// Both get a box of the whole input or output, and a copy of it. Its strides count complex values, if it
    /// has such.
    using Reader = std::function<void(const Region& region, Real* copy)>;
    /// Returning false stops the stream.
    using Writer = std::function<bool(const Region& region, const Real* copy)>;

    Stream(const Device& device, const Pieces& pieces, bool tune);

    /// Returns whether all was written.
    bool run(const Reader& read, const Writer& write);

private:
    Region region_of(Index piece, bool of_spectrum) const;

    Pieces pieces_;
    Transform<Real> transform_;
    Pipeline pipeline_;
};

}  // namespace undula::fft
