// Gives a scheme's arrays their first values.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>

#include "fdtd/scheme.hpp"
#include "fdtd/store.hpp"

namespace undula::fdtd {

/// Some planes of an array in host memory.
template <class Real>
struct Block {
    Box box;
    Index stride = 0;
    Index pitch = 0;
    Real* values = nullptr;

    Real* at(const Node& node) const {
        return values + (node[0] - box[0].begin) * stride + (node[1] - box[1].begin) * pitch + node[2] -
               box[2].begin;
    }
};

template <class Real>
class Filler {
public:
    Filler(const Scheme& scheme, Store& store, int threads)
        : scheme_(&scheme), store_(&store), threads_(threads) {}

    /// Calls `use` for each slab of this rank's part of an array that covers `box` in each of its planes.
    void write(std::size_t array, Box box, Index pitch,
               const std::function<void(const Block<Real>&)>& use) const {
        box[0] = scheme_->layout.arrays[array].planes & scheme_->layout.share;
        const Index stride = scheme_->layout.arrays[array].plane_bytes / scheme_->value_bytes;
        for (const Box& slab : slabs_of(box))
            store_->write(array, slab[0], [&](std::byte* bytes) {
                use({slab, stride, pitch, reinterpret_cast<Real*>(bytes)});
            });
    }

    /// Takes a field at time `t` to some nodes of an array that covers the grid. Throws InputError if it is
    /// not finite in `Real`.
    void sample(std::size_t array, const Field& field, double t, const Box& nodes) const {
        write(array, scheme_->stored_nodes(), scheme_->pitch,
              [&](const Block<Real>& block) { sample(field, t, nodes, block); });
    }

    void sample_profiles() const {
        for (const ProfilePlan& profile : scheme_->profiles) {
            write(profile.array, profile.box, profile.box[2].size(), [&](const Block<Real>& block) {
                sample(*scheme_->common().sources[profile.source].profile, 0, profile.box, block);
            });
        }
    }

private:
    void sample(const Field& field, double t, const Box& nodes, const Block<Real>& block) const {
        read_rows(field, nodes & block.box, t, threads_,
                  [&](const Node& first, Index count, const double* values) {
                      check_size(field, first, count, values, std::numeric_limits<Real>::max());
                      std::copy_n(values, count, block.at(first));
                  });
    }

    const Scheme* scheme_;
    Store* store_;
    int threads_;
};

}  // namespace undula::fdtd
