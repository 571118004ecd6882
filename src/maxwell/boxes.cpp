#include "maxwell/boxes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace undula::maxwell {
namespace {

using fdtd::Face;
using io::Setting;
using Ends = std::array<std::array<double, 2>, 3>;

constexpr Index max_fluxes = 1000;
constexpr Index max_flux_values = 1'000'000;

/// In cells from the grid's lower end.
Ends read_box(const Setting& setting, const Grid& grid) {
    if (!setting) setting.fail("this key is missing; give [lower, upper] for each axis, as in grid.box");
    const std::vector<Setting> axes =
        setting.items(grid.rank, "[lower, upper] for each axis, as in grid.box");
    std::array<fdtd::Position, 2> corners{};
    Ends ends{};
    for (int a = 0; a < grid.rank; ++a) {
        const std::vector<Setting> pair = axes[a].items(2, "[lower, upper]");
        for (int side = 0; side < 2; ++side) {
            corners[side][a] = pair[side].number();
            ends[a][side] = fdtd::in_cells(grid.axes[a], corners[side][a]);
        }
        if (ends[a][0] > ends[a][1])
            axes[a].fail(
                fmt::format("found [{}, {}], but the lower end comes first", corners[0][a], corners[1][a]));
    }
    for (const fdtd::Position& corner : corners) {
        if (const std::string obstacle = fdtd::obstacle_to(corner, grid); !obstacle.empty())
            setting.fail(obstacle);
    }
    return ends;
}

/// The nodes of an axis on which a face may lie: H beside it must be in no layer.
fdtd::Range room_for_faces(const Problem& problem, int a) {
    const fdtd::Range interior = problem.boundary.interior(problem.grid, a);
    return problem.boundary.faces[a][0] == Face::periodic ? interior : interior.widened(-1);
}

[[noreturn]] void refuse_face(const Setting& box, const Problem& problem, int a, const std::string& why) {
    const fdtd::Range room = room_for_faces(problem, a);
    const Axis& axis = problem.grid.axes[a];
    box.fail(fmt::format("{}; keep the box between {} = {:g} and {:g}, clear of the layers and walls", why,
                         axis_names[a], axis.node(room.begin), axis.node(room.end - 1)));
}

/// A box may reach the grid's side only where the wave meets the conditions there.
void place_sides(PlaneWave& wave, int a, const Setting& box, const Problem& problem) {
    const std::array<Index, 2> walls{0, problem.grid.axes[a].cells()};
    const auto& faces = problem.boundary.faces[a];
    if (faces[0] == Face::periodic && wave.corners[a] == walls) return;
    const Face suitable = a == wave.polarisation ? Face::fixed : Face::rigid;
    for (int side = 0; side < 2; ++side) {
        wave.has_face[a][side] = wave.corners[a][side] != walls[side] || faces[side] != suitable;
        if (wave.has_face[a][side] && !room_for_faces(problem, a).contains(wave.corners[a][side]))
            refuse_face(
                box, problem, a,
                fmt::format(R"(this wave can reach the ends of {} only if they are "periodic" or "{}")",
                            axis_names[a], suitable == Face::fixed ? "fixed" : "rigid"));
    }
}

/// Without sides, the total field may go on to the end of the grid.
void place_ends(PlaneWave& wave, const Setting& box, const Problem& problem) {
    const int a = wave.axis;
    const fdtd::Range room = problem.boundary.interior(problem.grid, a).widened(-1);
    for (int side = 0; side < 2; ++side) {
        wave.has_face[a][side] = room.contains(wave.corners[a][side]);
        if (wave.has_face[a][side]) continue;
        if (side == wave.entry_side())
            refuse_face(box, problem, a, "the wave would enter too near the end of the grid");
        if (wave.has_sides() || problem.boundary.faces[a][side] == Face::periodic)
            refuse_face(box, problem, a,
                        wave.has_sides() ? "only a box that spans the grid's whole width can reach its end; "
                                           "span it, or let the wave leave"
                                         : "the wave must leave this box before the end of the grid");
    }
}

}  // namespace

PlaneWave read_plane_wave(const Setting& entry, Problem& problem) {
    const Setting table = entry["plane_wave"];
    const Grid& grid = problem.grid;
    if (!table.is_table()) table.fail(R"(give a table, as in { direction = "+x", box = [[1, 9], [1, 9]] })");
    table.allow_only({"direction", "box"});
    if (!table["direction"])
        table["direction"].fail(R"(this key is missing; give an axis with a sign, as in "+x")");
    const auto direction = static_cast<int>(table["direction"].choice({"+x", "-x", "+y", "-y", "+z", "-z"}));
    PlaneWave wave{.source = static_cast<int>(problem.sources.size()) - 1,
                   .axis = direction / 2,
                   .sign = direction % 2 == 0 ? 1 : -1,
                   .label = table["box"].label()};
    if (wave.axis >= grid.rank)
        table["direction"].fail(fmt::format("the grid has no {} axis", axis_names[wave.axis]));

    int& component = problem.sources.back().component;
    if (!entry["component"] && wave.axis == 2) component = 0;
    if (component % 3 == wave.axis)
        entry["component"].fail(fmt::format("a wave along {} has no {}; give a component across it",
                                            axis_names[wave.axis], components[component].name));
    wave.polarisation = component < 3 ? component : 3 - wave.axis - component % 3;
    for (const PlaneWave& other : problem.plane_waves) {
        if (other.axis == wave.axis && other.sign == wave.sign && other.polarisation == wave.polarisation)
            table.fail(
                fmt::format("source {} has this direction and polarisation too; add the signals up in one",
                            other.source));
    }

    const Ends ends = read_box(table["box"], grid);
    for (int a = 0; a < grid.rank; ++a) {
        wave.corners[a] = {std::llround(ends[a][0]), std::llround(ends[a][1])};
        if (wave.corners[a][0] == wave.corners[a][1])
            table["box"].fail(
                fmt::format("it is flat along {}, but it holds the total field, and needs a cell or more",
                            axis_names[a]));
        if (a != wave.axis) place_sides(wave, a, table["box"], problem);
    }
    place_ends(wave, table["box"], problem);
    return wave;
}

std::vector<Flux> read_fluxes(const Setting& entries, const Problem& problem) {
    std::vector<Flux> fluxes;
    const Index frequencies = std::ssize(problem.output.frequencies);
    for (const Setting& entry : entries.items("[[flux]]")) {
        if (frequencies == 0)
            entry.fail("a flux is a spectrum; give output.frequencies or output.wavelengths");
        if (const Index count = std::ssize(fluxes) + 1;
            count > max_fluxes || count * frequencies > max_flux_values)
            entry.fail(fmt::format("a case has at most {} fluxes, and {} of fluxes times frequencies",
                                   max_fluxes, max_flux_values));
        Flux flux{.name = entry["name"] ? entry["name"].text() : fmt::format("flux {}", fluxes.size()),
                  .ends = read_box(entry["box"], problem.grid)};
        if (std::ranges::count(fluxes, flux.name, &Flux::name) > 0)
            entry["name"].fail(fmt::format(R"(another flux is called "{}" too)", abridged(flux.name)));
        const auto is_flat = [](const std::array<double, 2>& ends) { return ends[0] == ends[1]; };
        if (std::ranges::count_if(std::span(flux.ends).first(problem.grid.rank), is_flat) > 1)
            entry["box"].fail(
                "it has no area; make it flat along one axis for a plane, or along none for a closed box");
        fluxes.push_back(std::move(flux));
    }
    return fluxes;
}

}  // namespace undula::maxwell
