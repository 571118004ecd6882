#include "wave/fill.hpp"

#include <algorithm>
#include <limits>

#include "core/host.hpp"

namespace undula::wave {
namespace {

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
    Filler(const Scheme& scheme, fdtd::Store& store, int threads)
        : scheme_(&scheme), store_(&store), threads_(threads) {}

    /// Calls `use` for each slab of this rank's part of an array that covers `box` in each of its planes.
    void write(std::size_t array, Box box, Index pitch,
               const std::function<void(const Block<Real>&)>& use) const {
        box[0] = scheme_->layout.arrays[array].planes & scheme_->layout.share;
        const Index stride = scheme_->layout.arrays[array].plane_bytes / scheme_->value_bytes;
        for (const Box& slab : fdtd::slabs_of(box))
            store_->write(array, slab[0], [&](std::byte* bytes) {
                use({slab, stride, pitch, reinterpret_cast<Real*>(bytes)});
            });
    }

    /// Takes the field at time `t` to the nodes of `box` that the block has.
    void sample(const Field& field, double t, Box box, const Block<Real>& block) const {
        box[0] = box[0] & block.box[0];
        fdtd::read_rows(field, box, t, threads_, [&](const Node& first, Index count, const double* values) {
            fdtd::check_size(field, first, count, values, std::numeric_limits<Real>::max());
            std::copy_n(values, count, block.at(first));
        });
    }

    /// A layer is matched to the medium at its inner edge, so that medium is continued through it.
    void sample_k(const Block<Real>& block) const {
        const Problem& problem = scheme_->problem;
        Box inner = scheme_->stored_nodes();
        for (int a = 0; a < scheme_->rank(); ++a) {
            Range& nodes = inner[fdtd::memory_axis(scheme_->rank(), a)];
            nodes = nodes & problem.boundary.interior(problem.grid, a);
        }
        const auto read = [&](const Range& planes, Index shift) {
            fdtd::read_rows(*problem.speed, {{planes, inner[1], inner[2]}}, 0, threads_,
                            [&](Node first, Index count, const double* speeds) {
                                first[0] += shift;
                                std::transform(speeds, speeds + count, block.at(first), [&](double c) {
                                    return rounded_down<Real>(scheme_->k_of(c));
                                });
                            });
        };
        const Range planes = block.box[0];
        read(planes & inner[0], 0);
        for (Index x = planes.begin; x < std::min(planes.end, inner[0].begin); ++x)
            read({inner[0].begin, inner[0].begin + 1}, x - inner[0].begin);
        for (Index x = std::max(planes.begin, inner[0].end); x < planes.end; ++x)
            read({inner[0].end - 1, inner[0].end}, x - inner[0].end + 1);
        if (inner.plane_size() < block.box.plane_size()) continue_across(block, inner);
    }

private:
    static void continue_across(const Block<Real>& block, const Box& inner) {
        const Index columns = block.box[2].size();
        for (Index x = block.box[0].begin; x < block.box[0].end; ++x) {
            for (Index y = inner[1].begin; y < inner[1].end; ++y) {
                Real* const row = block.at({x, y, 0});
                std::fill(row, row + inner[2].begin, row[inner[2].begin]);
                std::fill(row + inner[2].end, row + columns, row[inner[2].end - 1]);
            }
            for (Index y = 0; y < block.box[1].size(); ++y) {
                if (!inner[1].contains(y))
                    std::copy_n(block.at({x, std::clamp(y, inner[1].begin, inner[1].end - 1), 0}), columns,
                                block.at({x, y, 0}));
            }
        }
    }

    const Scheme* scheme_;
    fdtd::Store* store_;
    int threads_;
};

}  // namespace

template <class Real>
void fill(const Scheme& scheme, fdtd::Store& store, int threads) {
    const Filler<Real> filler(scheme, store, threads);
    const Problem& problem = scheme.problem;
    for (int level = 0; level < 2 && problem.initial; ++level) {
        filler.write(level, scheme.stored_nodes(), scheme.pitch, [&](const Block<Real>& block) {
            filler.sample(*problem.initial, -level * scheme.dt, scheme.free_nodes(), block);
        });
    }
    if (!scheme.is_uniform())
        filler.write(Scheme::k_array, scheme.stored_nodes(), scheme.pitch,
                     [&](const Block<Real>& block) { filler.sample_k(block); });
    for (const ProfilePlan& profile : scheme.profiles) {
        filler.write(profile.array, profile.box, profile.box[2].size(), [&](const Block<Real>& block) {
            filler.sample(*problem.sources[profile.source].profile, 0, profile.box, block);
        });
    }
    store.complete();
}

template void fill<float>(const Scheme&, fdtd::Store&, int);
template void fill<double>(const Scheme&, fdtd::Store&, int);

}  // namespace undula::wave
