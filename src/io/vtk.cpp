#include "io/vtk.hpp"

#include <array>

namespace undula::io {
namespace {

std::string inside(const std::string& path) {
    return VtkImage::group + ("/" + path);
}

}  // namespace

VtkImage::VtkImage(const hdf5::File& file) : steps_(file.group(inside("Steps"))) {}

/// VTK runs its first index fastest, so its axes are ours in reverse, and `Direction` turns them back.
VtkImage::VtkImage(const hdf5::File& file, const Grid& grid, const std::string& times) : VtkImage(file) {
    std::array<Index, 6> extent{};
    std::array<double, 3> origin{};
    std::array<double, 3> spacing{1, 1, 1};
    std::array<double, 9> direction{};
    for (int a = 0; a < 3; ++a) {
        const int theirs = a < grid.rank ? grid.rank - 1 - a : a;
        direction[3 * a + theirs] = 1;
        if (a >= grid.rank) continue;
        extent[2 * theirs + 1] = grid.axes[a].points - 1;
        origin[a] = grid.axes[a].lower;
        spacing[theirs] = grid.axes[a].spacing();
    }
    const hdf5::Object image = file.group(group);
    image.set_attribute("Version", std::array<Index, 2>{2, 0});
    image.set_ascii_attribute("Type", "ImageData");
    image.set_attribute("WholeExtent", extent);
    image.set_attribute("Origin", origin);
    image.set_attribute("Spacing", spacing);
    image.set_attribute("Direction", direction);
    file.add_link(inside("Steps/Values"), times);
    set_frames(0);
}

std::string VtkImage::path_of(const std::string& field) {
    return inside("PointData/" + field);
}

void VtkImage::set_frames(Index count) const {
    steps_.set_attribute("NSteps", static_cast<int>(count));
}

}  // namespace undula::io
