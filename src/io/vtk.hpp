#pragma once

#include <string>

#include "core/grid.hpp"
#include "io/hdf5.hpp"

namespace undula::io {

/// The group that makes a file's frames a moving image in the VTKHDF format, which ParaView reads.
class VtkImage {
public:
    static constexpr const char* group = "VTKHDF";

    /// `times` is the path of the frames' times.
    VtkImage(const hdf5::File& file, const Grid& grid, const std::string& times);
    /// The one that the file has.
    explicit VtkImage(const hdf5::File& file);

    /// Where a real field of the image belongs, or a link to one. It is indexed (t, x, y, z).
    static std::string path_of(const std::string& field);
    void set_frames(Index count) const;

private:
    hdf5::Object steps_;
};

}  // namespace undula::io
