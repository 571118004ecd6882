// The equations of docs/waves.md in the plainest way: one thread, whole arrays, textbook weights, and layers
// with a memory on each face and each node. It shares no arithmetic with the solver.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "wave/scheme.hpp"

namespace undula::test {

class ReferenceWave {
public:
    /// Takes from the scheme only the problem, the time step and the largest speed.
    explicit ReferenceWave(const wave::Scheme& scheme)
        : problem_(scheme.problem),
          dt_(scheme.dt),
          c_max_(scheme.speed.most),
          shape_(problem_.grid.shape()),
          speed_(sampled(*problem_.speed, 0)),
          u_(sampled(*problem_.initial, 0)),
          older_(sampled(*problem_.initial, -dt_)) {
        for (const fdtd::Source& source : problem_.sources)
            profiles_.push_back(source.profile ? sampled(*source.profile, 0) : point(source));
        face_memory_.fill(Array(u_.size()));
        node_memory_ = face_memory_;
        apply_walls(u_);
        apply_walls(older_);
    }

    const std::vector<double>& u() const { return u_; }

    double at(const fdtd::Position& position) const {
        double sum = 0;
        each_tap(position, [&](const Shape& place, double weight) { sum += weight * value(u_, place); });
        return sum;
    }

    void step() {
        Array laplacian(u_.size());
        for (int a = 0; a < problem_.grid.rank; ++a) add_axis(a, laplacian);
        each_node([&](Shape node, Index n) {
            for (std::size_t s = 0; s < profiles_.size(); ++s) {
                if (!problem_.sources[s].hard)
                    laplacian[n] += profiles_[s][n] * problem_.sources[s].signal(level_ * dt_);
            }
            for (int a = 0; a < 3; ++a)
                node[a] = std::clamp(node[a], problem_.boundary.layer_cells(a, 0),
                                     shape_[a] - 1 - problem_.boundary.layer_cells(a, 1));
            older_[n] = 2 * u_[n] - older_[n] + std::pow(speed_[offset(node)] * dt_, 2) * laplacian[n];
        });
        ++level_;
        for (const bool is_point : {false, true}) {
            for (std::size_t s = 0; s < profiles_.size(); ++s) {
                const fdtd::Source& source = problem_.sources[s];
                if (!source.hard || !source.profile != is_point) continue;
                each_node([&](const Shape&, Index n) {
                    if (profiles_[s][n] != 0) older_[n] = profiles_[s][n] * source.signal(level_ * dt_);
                });
            }
        }
        apply_walls(older_);
        std::swap(u_, older_);
    }

private:
    using Array = std::vector<double>;
    using Face = fdtd::Face;

    Index offset(const Shape& node) const { return (node[0] * shape_[1] + node[1]) * shape_[2] + node[2]; }

    template <class Visit>
    void each_node(const Visit& visit) const {
        for (Index n = 0; n < volume(shape_); ++n)
            visit(Shape{n / shape_[2] / shape_[1], n / shape_[2] % shape_[1], n % shape_[2]}, n);
    }

    Array sampled(const Field& field, double t) const {
        Array values(volume(shape_));
        field.read({.first = {}, .shape = shape_}, t, 1,
                   [&](const FieldRun& run) { std::copy_n(run.re, run.count, &values[run.offset]); });
        return values;
    }

    /// The node that a place is an image of, and the sign.
    std::pair<Index, double> original(Shape place) const {
        double sign = 1;
        for (int a = 0; a < problem_.grid.rank; ++a) {
            const Index last = shape_[a] - 1;
            const auto& faces = problem_.boundary.faces[a];
            if (faces[0] == Face::periodic) place[a] = (place[a] % last + last) % last;
            while (place[a] < 0 || place[a] > last) {
                if (faces[place[a] < 0 ? 0 : 1] != Face::rigid) sign = -sign;
                place[a] = place[a] < 0 ? -place[a] : 2 * last - place[a];
            }
        }
        return {offset(place), sign};
    }

    double value(const Array& field, const Shape& place) const {
        const auto [n, sign] = original(place);
        return sign * field[n];
    }

    void apply_walls(Array& field) const {
        each_node([&](const Shape& node, Index n) {
            field[n] = value(field, node);
            for (int a = 0; a < problem_.grid.rank; ++a) {
                const Face face = problem_.boundary.faces[a][node[a] == 0 ? 0 : 1];
                if (node[a] % (shape_[a] - 1) == 0 && (face == Face::fixed || face == Face::pml))
                    field[n] = 0;
            }
        });
    }

    template <class Use>
    void each_tap(const fdtd::Position& position, const Use& use, Shape place = {}, double weight = 1,
                  int a = 0) const {
        if (a == problem_.grid.rank) return use(place, weight);
        const double cells = fdtd::in_cells(problem_.grid.axes[a], position[a]);
        const Index first = static_cast<Index>(cells) + 1 - problem_.order / 2;
        for (place[a] = first; place[a] < first + problem_.order; ++place[a]) {
            double lagrange = 1;
            for (Index j = first; j < first + problem_.order; ++j) {
                if (j != place[a])
                    lagrange *= (cells - static_cast<double>(j)) / static_cast<double>(place[a] - j);
            }
            each_tap(position, use, place, weight * lagrange, a + 1);
        }
    }

    /// A point source as a profile. A node on a rigid wall also gets the tap of the image, if there is one.
    Array point(const fdtd::Source& source) const {
        const Grid& grid = problem_.grid;
        Array profile(volume(shape_));
        Shape nearest{};
        for (int a = 0; a < grid.rank; ++a)
            nearest[a] = std::llround(fdtd::in_cells(grid.axes[a], source.position[a]));
        if (source.hard) {
            profile[original(nearest).first] = 1;
            return profile;
        }
        each_tap(source.position, [&](const Shape& place, double weight) {
            for (int a = 0; a < grid.rank; ++a) {
                const bool is_between =
                    fdtd::in_cells(grid.axes[a], source.position[a]) != static_cast<double>(nearest[a]);
                if (is_between && problem_.boundary.faces[a][0] != Face::periodic &&
                    place[a] % (shape_[a] - 1) == 0)
                    weight *= 2;
            }
            const auto [n, sign] = original(place);
            profile[n] += sign * weight / grid.cell_volume();
        });
        return profile;
    }

    /// Returns d plus its memory, at a place along an axis.
    double stretched(double d, double& memory, int a, double place) const {
        const auto low = static_cast<double>(problem_.boundary.layer_cells(a, 0));
        const auto high = static_cast<double>(shape_[a] - 1 - problem_.boundary.layer_cells(a, 1));
        const auto cells = static_cast<double>(problem_.boundary.pml_cells);
        const double depth = std::max(low - place, place - high) / cells;
        if (depth <= 0 || problem_.boundary.faces[a][place < low ? 0 : 1] != Face::pml) return d;
        const double sigma =
            -4 * c_max_ * std::log(1e-6) / (2 * cells * problem_.grid.axes[a].spacing()) * std::pow(depth, 3);
        const double alpha = pi * *problem_.boundary.pml_frequency * (1 - depth);
        const double b = std::exp(-(sigma + alpha) * dt_);
        memory = b * memory + sigma * (b - 1) / (sigma + alpha) * d;
        return d + memory;
    }

    void add_axis(int a, Array& laplacian) {
        static const std::array<Array, 4> weights{{{1},
                                                   {5.0 / 4, -1.0 / 12},
                                                   {49.0 / 36, -5.0 / 36, 1.0 / 90},
                                                   {205.0 / 144, -127.0 / 720, 17.0 / 720, -1.0 / 560}}};
        const double dx = problem_.grid.axes[a].spacing();
        const auto moved = [&](Shape node, Index by) { return node[a] += by, node; };
        const auto flux_above = [&](const Shape& node) {
            double sum = 0;
            for (int m = 1; m <= problem_.order / 2; ++m)
                sum += weights[problem_.order / 2 - 1][m - 1] *
                       (value(u_, moved(node, m)) - value(u_, moved(node, 1 - m)));
            return sum / dx;
        };
        Array flux(u_.size());
        each_node([&](const Shape& node, Index n) {
            flux[n] = stretched(flux_above(node), face_memory_[a][n], a, static_cast<double>(node[a]) + 0.5);
        });
        each_node([&](const Shape& node, Index n) {
            const double below = node[a] > 0 ? flux[offset(moved(node, -1))] : flux_above(moved(node, -1));
            laplacian[n] +=
                stretched((flux[n] - below) / dx, node_memory_[a][n], a, static_cast<double>(node[a]));
        });
    }

    wave::Problem problem_;
    double dt_;
    double c_max_;
    Shape shape_;
    Array speed_;
    Array u_;
    Array older_;
    std::vector<Array> profiles_;
    std::array<Array, 3> face_memory_;
    std::array<Array, 3> node_memory_;
    int level_ = 0;
};

}  // namespace undula::test
