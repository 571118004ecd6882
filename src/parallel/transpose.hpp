// Moves a field between its home and its turned layout (see domain.hpp).
//
// What one rank has for another is evenly spaced runs at home, and one block when turned. A CPU sends long
// runs from where they lie. Short ones are packed first, and so are a GPU's. Unless MPI can reach the card,
// all that a GPU sends or receives passes through page-locked memory.
#pragma once

#include <optional>
#include <vector>

#include "core/grid.hpp"
#include "device/buffer.hpp"
#include "device/host_buffer.hpp"

namespace undula::parallel {

class Transposer {
public:
    /// The turned grid is cut along the axis `cut`.
    Transposer(const Device& device, const Shape& shape, int cut)
        : device_(device), shape_(shape), cut_(cut) {}

    template <class T>
    void turn(const T* home, T* turned) {
        move(const_cast<T*>(home), turned, sizeof(T), true);
    }
    template <class T>
    void turn_back(const T* turned, T* home) {
        move(home, const_cast<T*>(turned), sizeof(T), false);
    }

private:
    struct Runs {
        std::byte* first;
        Index count;
        Index bytes;
        Index stride;
    };
    struct Copy {
        Runs to;
        Runs from;
    };

    void move(void* home, void* turned, Index value_bytes, bool turning);
    /// The part of `holder`'s home that is `taker`'s when turned: at home, and there.
    Runs at_home(void* home, int holder, int taker, Index value_bytes) const;
    Runs when_turned(void* turned, int holder, int taker, Index value_bytes) const;
    void copy(const std::vector<Copy>& copies) const;
    void copy_in_one_pass(const std::vector<Copy>& copies) const;

    Device device_;
    Shape shape_;
    int cut_;
    std::optional<HostBuffer> host_staging_;
    std::optional<Buffer<std::byte>> own_staging_;
    Index staging_bytes_ = 0;
};

}  // namespace undula::parallel
