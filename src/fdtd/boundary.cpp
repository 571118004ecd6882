#include "fdtd/boundary.hpp"

#include <cmath>

namespace undula::fdtd {

std::vector<std::pair<int, int>> Boundary::layers() const {
    std::vector<std::pair<int, int>> found;
    for (int a = 0; a < 3; ++a) {
        for (int side = 0; side < 2; ++side) {
            if (faces[a][side] == Face::pml) found.emplace_back(a, side);
        }
    }
    return found;
}

std::array<Line, 3> Boundary::lines(const Grid& grid) const {
    const auto wall = [](Face face) {
        return face == Face::periodic ? Wall::periodic : (face == Face::rigid ? Wall::even : Wall::odd);
    };
    std::array<Line, 3> lines;
    for (int a = 0; a < grid.rank; ++a) {
        lines.at(memory_axis(grid.rank, a)) = {
            .nodes = grid.axes[a].points - (faces[a][0] == Face::periodic ? 1 : 0),
            .low = wall(faces[a][0]),
            .high = wall(faces[a][1])};
    }
    return lines;
}

double Cpml::rate(double depth) const {
    constexpr double reflection = 1e-6;  // of the continuous layer, at normal incidence
    return -2 * speed * std::log(reflection) / thickness * depth * depth * depth;
}

Recursion Cpml::at(double depth) const {
    if (depth <= 0) return {};
    const double sigma = rate(depth);
    const double alpha = pi * frequency * (1 - depth);
    const double loss = std::expm1(-(sigma + alpha) * dt);
    return {.keep = 1 + loss, .gain = sigma * loss / (sigma + alpha)};
}

}  // namespace undula::fdtd
