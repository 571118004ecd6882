// A field of the medium, as the components of E or H see it at their own nodes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/host.hpp"
#include "fdtd/sampling.hpp"
#include "maxwell/problem.hpp"
#include "maxwell/scene.hpp"
#include "maxwell/subpixel.hpp"

namespace undula::maxwell {

/// Values on a box, which go on unchanged beyond it.
struct Samples {
    Box box = Box::at({});
    std::vector<double> values;
    fdtd::Extremes extremes;

    double operator[](Node node) const {
        for (int axis = 0; axis < 3; ++axis)
            node[axis] = std::clamp(node[axis], box[axis].begin, box[axis].end - 1);
        return values[place_of(node)];
    }
    Index place_of(const Node& node) const {
        return (node[0] - box[0].begin) * box.plane_size() + box.place_of(node);
    }
};

class Property {
public:
    enum class Role : std::uint8_t { epsilon, mu, conductivity, plasma_frequency };

    Property() = default;
    Property(FieldPointer field, Role role, const Problem& problem);

    bool is_uniform() const { return field_->uniform_value().has_value(); }
    /// For the component along `axis`. A layer is matched to the medium at its inner edge, so that medium is
    /// continued through it. Throws InputError, naming the place, at a value that no medium has.
    Samples sample(int axis, const Box& box, int threads) const;

private:
    const fdtd::Component& component(int axis) const {
        return components[role_ == Role::mu ? 3 + axis : axis];
    }
    bool allows(double value) const;
    [[noreturn]] void refuse(double value, const std::string& place) const;
    std::vector<double> read(const Field& field, const Box& box, int threads) const;
    std::vector<double> between_nodes(int axis, const Box& box, int threads) const;
    double blended(int axis, double centre, const Blend& blend) const;
    fdtd::Extremes checked(const Grid& grid, const Box& box, const std::vector<double>& values,
                           int threads) const;

    FieldPointer field_;
    Role role_ = Role::epsilon;
    bool subpixel_ = false;
    fdtd::Boundary boundary_;
    std::array<FieldPointer, 3> moved_;  ///< To each component's nodes; null for an array.
};

/// Calls `body(node, n, worker)` for the nodes of a box, n counting them in order.
template <class Body>
void each_node(const Box& box, int threads, const Body& body) {
    constexpr Index piece = 4096;
    parallel_for(threads_for(box.size(), threads), ceil_div(box.size(), piece), [&](Index item, int worker) {
        Node node = box.node_at(item * piece);
        for (Index n = item * piece; n < std::min((item + 1) * piece, box.size()); ++n) {
            body(node, n, worker);
            for (int axis = 2; ++node[axis] == box[axis].end && axis > 0; --axis)
                node[axis] = box[axis].begin;
        }
    });
}

}  // namespace undula::maxwell
