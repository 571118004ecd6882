// Cuts a recording into windowed segments and transforms them, in memory that does not grow with its length.
#pragma once

#include <complex>
#include <functional>
#include <memory>
#include <vector>

#include "device/pipeline.hpp"
#include "fft/transform.hpp"
#include "spectrum/problem.hpp"

namespace undula::spectrum {

/// Segments that follow one another.
struct Group {
    Index first = 0;
    Index count = 0;
};

/// Segments go in groups, each of which is one batch of transforms. On the CPU a group fits in cache and each
/// thread has a lane of its own; a GPU, or a very long segment, has one lane that all threads feed.
struct Grouping {
    Grouping(const Problem& problem, const Device& device, Index number_bytes);

    Footprint footprint(const Device& device) const;

    Index segments;  ///< In a group. The last may have fewer.
    int lanes;
    Index round;  ///< The groups that are under way at one time.
    fft::Geometry geometry;
    Pipeline::Size size;
    Index row_numbers;  ///< That a group reads.
};

template <class Real>
class Segmenter {
public:
    /// The transforms of a group, by segment, then channel, then place.
    struct Spectra {
        Index slot;  ///< Its place in the round.
        Group group;
        const std::complex<Real>* values;
        int threads;  ///< That the visitor may use.
    };
    using Visitor = std::function<void(const Spectra&)>;
    /// Gets the segments of a round and the number of its groups. Returning false leaves out the rest.
    using Concluder = std::function<bool(const Group& round, Index slots)>;

    Segmenter(const Problem& problem, const Window& window, const Device& device);

    const Grouping& grouping() const { return grouping_; }
    /// Round after round. Within one, the visitor is called from several threads.
    void transform(const Group& all, const Visitor& visit, const Concluder& conclude);

private:
    struct Lane {
        Lane(const Device& device, const Grouping& grouping);

        fft::Transform<Real> transform;
        Pipeline pipeline;
        Buffer<double> rows;
        int threads;
    };

    void fill(Lane& lane, const Group& group, Real* to) const;
    void transform_round(const Group& round, Index slots, const Visitor& visit);

    const Problem* problem_;
    const Window* window_;
    Grouping grouping_;
    std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace undula::spectrum
