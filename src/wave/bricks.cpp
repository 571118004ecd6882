#include "wave/bricks.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace undula::wave {
namespace {

constexpr double max_bricks = 1 << 22;

using Corner = std::array<Index, 3>;
/// The corners along each axis of the bricks that cover a box.
using Cover = std::array<std::vector<Index>, 3>;

/// A mirror image is never nearer than the node itself, but a periodic one may be.
Cover cover(const Scheme& scheme, const Bricking& shape, const Box& box) {
    Cover corners;
    for (int a = 0; a < 3; ++a) {
        scheme.lines[a].each_period(box[a].widened(shape.halo(a)), [&](const Range& nodes, Index) {
            for (Index i = nodes.begin - nodes.begin % shape.core[a]; i < nodes.end; i += shape.core[a])
                corners[a].push_back(i);
        });
    }
    return corners;
}

}  // namespace

std::optional<Bricks> find_bricks(const Scheme& scheme, const Bricking& shape) {
    std::vector<Box> boxes;
    boxes.reserve(scheme.layers.size() + scheme.profiles.size() + scheme.injections.size());
    for (const LayerPlan& layer : scheme.layers) boxes.push_back(layer.box);
    for (const ProfilePlan& profile : scheme.profiles) boxes.push_back(profile.box);
    double count = 0;
    for (const Box& box : boxes) {
        double bricks = 1;
        for (int a = 0; a < 3; ++a)
            bricks *= static_cast<double>(ceil_div<Index>(box[a].size() + 2 * shape.halo(a), shape.core[a]));
        count += bricks;
    }
    if (count > max_bricks) return {};
    for (const Injection& entry : scheme.injections) boxes.push_back(Box::at(entry.node));

    std::vector<Corner> corners;
    Cover last;
    for (const Box& box : boxes) {
        const Cover found = cover(scheme, shape, box);
        if (found == last) continue;
        for (const Index x : found[0]) {
            for (const Index y : found[1]) {
                for (const Index z : found[2]) corners.push_back({x, y, z});
            }
        }
        last = found;
    }
    const auto corner_of = [&](int probe) {
        Corner corner{};
        for (int a = 0; a < 3; ++a)
            corner[a] = scheme.probes[probe].anchor[a] / shape.core[a] * shape.core[a];
        return corner;
    };
    Bricks bricks{.shape = shape, .probes = std::vector<int>(scheme.probes.size())};
    std::iota(bricks.probes.begin(), bricks.probes.end(), 0);
    std::ranges::sort(bricks.probes, {}, corner_of);
    for (const int probe : bricks.probes) corners.push_back(corner_of(probe));

    std::ranges::sort(corners);
    corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
    for (const Corner& corner : corners) {
        const auto own = std::ranges::equal_range(bricks.probes, corner, {}, corner_of);
        bricks.list.push_back({.corner = {corner[0], corner[1], corner[2]},
                               .first_probe = static_cast<int>(own.begin() - bricks.probes.begin()),
                               .probe_count = static_cast<int>(own.size())});
    }
    return bricks;
}

}  // namespace undula::wave
