// One step of an absorbing layer, node by node. NVRTC compiles this file too.
#pragma once

#include "wave/scene.hpp"

namespace undula::wave {

/// The planes of a ring from one of them on, for less than a turn.
template <class T>
class Stretch {
public:
    Stretch() = default;
    /// It points `offset` values into each plane.
    UNDULA_HD Stretch(const Planes<T>& ring, Index first, Index offset)
        : first_(ring[first] + offset),
          stride_(ring.stride),
          turn_(ring.capacity * ring.stride),
          unbroken_(
              static_cast<int>(ring.unbroken_from(first) < longest ? ring.unbroken_from(first) : longest)) {}

    UNDULA_HD explicit operator bool() const { return first_ != nullptr; }
    UNDULA_HD T* operator[](int n) const { return first_ + (n * stride_ - (n < unbroken_ ? 0 : turn_)); }

private:
    static constexpr int longest = 0x7fffffff;

    T* first_ = nullptr;
    Index stride_ = 0;
    Index turn_ = 0;
    int unbroken_ = 0;
};

/// What one layer adds to some planes that the stencil has just taken on from `level`. Nodes count from the
/// corner of that part, in ints: a GPU would spend most of its time on the grid's own indices.
template <class Real>
class LayerStep {
public:
    LayerStep() = default;
    UNDULA_HD LayerStep(const Scene<Real>& scene, int axis, int side, Index level, const Range& wanted,
                        int reach) {
        const Layer<Real>& layer = scene.layers[axis][side];
        Box part = layer.box;
        part[0] = part[0] & wanted;
        if (part.size() == 0) return;
        const Index x = part[0].begin;
        const Index corner = scene.place_of({x, part[1].begin, part[2].begin});
        planes = static_cast<int>(part[0].size());
        area = static_cast<int>(part.plane_size());
        columns = static_cast<int>(part[2].size());
        pitch_ = scene.pitch;
        lead_ = axis > 0 ? 0 : static_cast<int>(x < reach ? x : reach);
        wall_ = static_cast<int>((side == 0 ? 0 : scene.lines[axis].nodes - 1) - part[axis].begin);
        thickness_ = static_cast<int>(layer.box[axis].size());
        current_ = {scene.u[level & 1], x - lead_, corner};
        next_ = {scene.u[~level & 1], x, corner};
        if (scene.k.data) k_ = {scene.k, x, corner};
        memories_ = {layer.values, x, 0};
        coefficients_ = layer.coefficients + (part[axis].begin - layer.box[axis].begin);
        uniform_k_ = scene.uniform_k;
        scale_ = scene.scale[axis];
    }

    /// The only wall within reach of a layer is the fixed one behind it.
    template <int Reach, int Axis>
    UNDULA_HD void apply(int side, int plane, int row, int column) const {
        const int depth = Axis == 0 ? plane : (Axis == 1 ? row : column);
        const int to_wall = wall_ - depth;
        const int place = row * pitch_ + column;
        Real taps[2 * Reach + 1];
        UNDULA_UNROLL
        for (int m = -Reach; m <= Reach; ++m) {
            const bool is_beyond = side == 0 ? m < 0 && m < to_wall : m > 0 && m > to_wall;
            const int image = is_beyond ? 2 * to_wall - m : m;
            const Real value = Axis == 0 ? current_[lead_ + plane + image][place]
                                         : current_[plane][place + image * (Axis == 1 ? pitch_ : 1)];
            taps[Reach + m] = is_beyond ? -value : value;
        }
        Real* const memories = memories_[plane] + (row * columns + column);
        Real memory[memory_count];
        for (int n = 0; n < memory_count; ++n) memory[n] = memories[Index{n} * area];
        Real& next = next_[plane][place];
        next = absorb<Reach>(
            next, k_ ? k_[plane][place] : uniform_k_, scale_, memory,
            [&](int n) { return coefficients_[n * thickness_ + depth]; },
            [&](int m) { return taps[Reach + m]; });
        for (int n = 0; n < memory_count; ++n) memories[Index{n} * area] = memory[n];
    }

    int planes = 0;
    int area = 0;  ///< The nodes in each.
    int columns = 0;

private:
    int pitch_ = 0;
    int lead_ = 0;  ///< The planes of `current_` before the first.
    int wall_ = 0;
    int thickness_ = 0;
    Stretch<Real> current_;
    Stretch<Real> next_;
    Stretch<Real> k_;
    Stretch<Real> memories_;
    const Real* coefficients_ = nullptr;
    Real uniform_k_ = 0;
    Real scale_ = 0;
};

}  // namespace undula::wave
