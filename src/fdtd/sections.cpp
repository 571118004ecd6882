#include "fdtd/sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/cadence.hpp"
#include "core/text.hpp"
#include "fdtd/sampling.hpp"
#include "io/field_reader.hpp"
#include "io/grid_reader.hpp"
#include "io/table_reader.hpp"
#include "undula/error.hpp"

namespace undula::fdtd {
namespace {

using io::Setting;

/// Kernels count within a plane, padding included, in 32 bits.
constexpr Index max_plane_points = Index{1} << 30;
constexpr Index max_axis_points = Index{1} << 40;
/// Kernels hold its square, in f32 too.
constexpr double max_cell_ratio = 1e15;

Face read_face(const Setting& setting) {
    const std::size_t choice =
        setting.choice({"fixed", "rigid", "periodic", "pml", "pressure-release", "pec", "pmc"});
    return std::array{Face::fixed, Face::rigid, Face::periodic, Face::pml,
                      Face::fixed, Face::fixed, Face::rigid}
        .at(choice);
}

Position read_position(const Setting& setting, const Grid& grid) {
    if (setting.is_list() && std::ranges::any_of(setting.items(""), &Setting::is_list))
        setting.fail(
            "this is one point; a [[receiver]] takes several as positions, and each source has its own "
            "[[source]]");
    const std::vector<Setting> coordinates = setting.items(grid.rank, "one coordinate for each axis");
    Position position{};
    std::ranges::transform(coordinates, position.begin(), &Setting::number);
    if (const std::string obstacle = obstacle_to(position, grid); !obstacle.empty()) setting.fail(obstacle);
    return position;
}

/// Runs `read` on the file that a setting names, and says which setting that was if it fails.
template <class Read>
auto from_file(const Setting& setting, const Read& read) {
    const std::filesystem::path file = setting.file();
    try {
        return read(file);
    } catch (const InputError& error) {
        setting.fail(error.what());
    }
}

/// Those titled x, y and z, or else all that hold numbers.
std::vector<std::size_t> coordinate_columns(const io::TableReader& table, const Grid& grid,
                                            const std::string& file) {
    std::vector<std::size_t> named;
    for (const char* name : axis_names) {
        if (const auto column = table.column(name)) named.push_back(*column);
    }
    if (std::ssize(named) == grid.rank) return named;  // a section in x and z, too
    std::vector<std::size_t> numeric = table.numeric_columns();
    const auto is_misplaced = [&](int a) {
        const auto column = table.column(axis_names[a]);
        return column && column != numeric[a];
    };
    const bool fits = std::ssize(numeric) == grid.rank;
    if (fits && std::ranges::none_of(std::views::iota(0, grid.rank), is_misplaced)) return numeric;
    throw InputError(fmt::format(
        "{}: {}; give a column for each axis, under the titles {}", file,
        fits ? "its titles, " + abridged(listing(table.titles(), " and ")) +
                   ", leave the order of the axes in doubt"
             : fmt::format("it has {} column{} of numbers", numeric.size(), numeric.size() == 1 ? "" : "s"),
        listing({axis_names.begin(), axis_names.begin() + grid.rank}, " and ")));
}

std::vector<Position> positions_in(const std::filesystem::path& file, const Grid& grid) {
    io::TableReader table(file);
    const std::vector<std::size_t> columns = coordinate_columns(table, grid, file.string());
    std::vector<Position> positions;
    while (table.next()) {
        if (std::ssize(positions) == max_receivers)
            table.fail(fmt::format("a case has at most {} receivers", max_receivers));
        Position& position = positions.emplace_back();
        for (int a = 0; a < grid.rank; ++a) position[a] = table.number(columns[a]);
        if (const std::string obstacle = obstacle_to(position, grid); !obstacle.empty()) table.fail(obstacle);
    }
    return positions;
}

std::vector<Position> read_positions(const Setting& setting, const Grid& grid) {
    std::vector<Position> positions;
    if (!setting.is_table()) {
        for (const Setting& item :
             setting.items(R"([[1, 2], [3, 4]]; or { from, to, count }, or { file = "line.csv" })"))
            positions.push_back(read_position(item, grid));
        return positions;
    }
    setting.allow_only({"from", "to", "count", "file"});
    if (setting["file"]) {
        for (const char* key : {"from", "to", "count"}) refuse_both(setting, "file", key);
        return from_file(setting["file"], [&](const auto& file) { return positions_in(file, grid); });
    }
    const Position from = read_position(setting["from"], grid);
    const Position to = read_position(setting["to"], grid);
    positions.assign(setting["count"].integer(from == to ? 1 : 2, max_receivers), from);
    for (int a = 0; a < grid.rank; ++a) {
        const Axis line{.points = std::ssize(positions), .lower = from[a], .upper = to[a], .closed = true};
        for (Index n = 1; from[a] != to[a] && n < line.points; ++n) positions[n][a] = line.node(n);
    }
    return positions;
}

Signal read_signal(const Setting& setting, WaveletFiles& wavelets) {
    if (!setting)
        setting.fail(
            R"(this key is missing; give a formula in t, { ricker = f0 } or { file = "wavelet.csv" })");
    if (setting.is_text() && (setting.text().ends_with(".csv") || setting.text().ends_with(".txt")))
        setting.fail("text is read as a formula; for a file, write { file = \"...\" }");
    if (setting.is_text() && (setting.text() == "ricker" || setting.text().starts_with("ricker(")))
        setting.fail("write a Ricker wavelet as { ricker = f0 }");
    if (!setting.is_table()) return Signal(setting.parameter());
    setting.allow_only({"ricker", "file"});
    refuse_both(setting, "ricker", "file");
    if (const Setting file = setting["file"])
        return from_file(file, [&](const auto& path) { return wavelets.read(path); });
    return Signal::ricker(checked_frequency(setting["ricker"], setting["ricker"].positive()));
}

}  // namespace

void refuse_both(const Setting& section, const char* one, const char* other) {
    if (section[one] && section[other])
        section[other].fail(fmt::format("give {} or {}, not both", one, other));
}

double checked_frequency(const Setting& setting, double value) {
    if (value < 0) setting.fail("a frequency cannot be negative");
    if (!(value <= max_frequency))
        setting.fail(fmt::format("found a frequency of {:g}, and the limit is {:g}; rescale the case", value,
                                 max_frequency));
    return value;
}

std::string obstacle_to(const Position& position, const Grid& grid) {
    for (int a = 0; a < grid.rank; ++a) {
        const Axis& axis = grid.axes[a];
        const double cells = in_cells(axis, position[a]);
        if (cells >= 0 && cells <= static_cast<double>(axis.cells())) continue;
        return fmt::format(
            "{} = {} is outside grid.box, which is [{}, {}] there; positions are coordinates, not indices",
            axis_names[a], position[a], axis.lower, axis.upper);
    }
    return {};
}

Grid read_grid(const Setting& section) {
    const Grid grid = io::read_grid(section, {.most_points = max_axis_points, .closed = true});
    if (grid.axes[1].points * grid.axes[2].points > max_plane_points)
        section["points"].fail(
            "too many points to hold in memory; a plane of fixed x has at most 2^30, so make x the longest "
            "axis");
    if (const auto [least, most] = cell_sizes(grid); most > max_cell_ratio * least)
        section["box"].fail(
            fmt::format("its cells are from {:g} to {:g} long, and may differ by a factor of {:g} at most; "
                        "give all axes one unit",
                        least, most, max_cell_ratio));
    return grid;
}

Boundary read_boundary(const Setting& section, const Grid& grid) {
    Boundary boundary;
    if (const Setting cells = section["pml_cells"]) boundary.pml_cells = cells.integer(1, 1'000'000);
    if (const Setting frequency = section["pml_frequency"])
        boundary.pml_frequency = checked_frequency(frequency, frequency.number());

    for (int a = 0; a < 3; ++a) {
        const std::string name = axis_names[a];
        const std::array sides{section[name + "_low"], section[name + "_high"]};
        for (int side = 0; side < 2; ++side) {
            if (const Setting all = section["all"]) boundary.faces[a][side] = read_face(all);
            for (const Setting& setting : {section[name], sides[side]}) {
                if (setting && a >= grid.rank) setting.fail(fmt::format("the grid has no {} axis", name));
                if (setting) boundary.faces[a][side] = read_face(setting);
            }
        }
        if (a >= grid.rank) {
            boundary.faces[a] = {};
        } else if (std::ranges::count(boundary.faces[a], Face::periodic) == 1) {
            sides[sides[1] ? 1 : 0].fail(
                fmt::format("only one end of {} would be periodic; both must be, or neither", name));
        } else if (const Index inner = boundary.interior(grid, a).size();
                   inner < grid.axes[a].points && inner <= max_reach) {
            section["pml_cells"].fail(
                fmt::format("layers of {} cells lie inside the grid, and must leave {} of the {} points "
                            "along {}; add points, or thin the layers",
                            boundary.pml_cells, max_reach + 1, grid.axes[a].points, name));
        }
    }
    return boundary;
}

Timing read_timing(const Setting& section) {
    refuse_both(section, "dt", "courant");
    refuse_both(section, "steps", "t_end");
    Timing timing{
        .step_label = section[section["courant"] ? "courant" : "dt"].label(),
        .length_label =
            section[section["steps"] ? "steps" : (section["t_end"] ? "t_end" : "until_decayed")].label()};
    if (const Setting dt = section["dt"]) timing.dt = dt.positive();
    if (const Setting courant = section["courant"]) timing.courant = courant.positive();
    if (const Setting steps = section["steps"])
        timing.steps = steps.integer(1, static_cast<Index>(max_steps));
    if (const Setting t_end = section["t_end"]) timing.t_end = t_end.positive();
    if (const Setting ratio = section["until_decayed"]) {
        timing.until_decayed = ratio.positive();
        if (*timing.until_decayed >= 1)
            ratio.fail("it is a share of the field's peak, so it must be below 1, as in 1e-6");
    }
    if (!timing.steps && !timing.t_end && !timing.until_decayed)
        section.fail("say how long to run, with steps, t_end or until_decayed");
    return timing;
}

Source read_source(const Setting& entry, const Grid& grid, WaveletFiles& wavelets) {
    refuse_both(entry, "position", "profile");
    Source source{.signal = read_signal(entry["signal"], wavelets),
                  .is_point = static_cast<bool>(entry["position"])};
    if (const Setting kind = entry["kind"]) source.hard = kind.choice({"soft", "hard"}) == 1;
    if (const Setting position = entry["position"]) source.position = read_position(position, grid);
    if (const Setting profile = entry["profile"]) source.profile = io::read_field(profile, grid, {});
    return source;
}

std::vector<Position> read_receivers(const Setting& entry, const Grid& grid) {
    refuse_both(entry, "position", "positions");
    if (!entry["position"] && !entry["positions"]) entry.fail("give it a position, or positions");
    return entry["position"] ? std::vector{read_position(entry["position"], grid)}
                             : read_positions(entry["positions"], grid);
}

Request read_schedule(const Setting& section, const Grid& grid) {
    // A skewed sweep has a tile for each width that it slides by. Far above the planes' number most of those
    // are empty, and yet each goes through all the steps.
    const Index tallest = std::max<Index>(grid.axes[0].points, 4096);
    Request request{.label = section["memory"].label()};
    if (const Setting kind = section["kind"]) {
        std::vector<std::string> names(kind_names.begin(), kind_names.end());
        names.emplace_back("auto");
        if (const std::size_t n = kind.choice(names); n < kind_names.size())
            request.kind = static_cast<Kind>(n);
    }
    if (const Setting height = section["height"])
        request.height = std::min(height.integer(1, static_cast<Index>(max_steps)), tallest);
    if (const Setting width = section["width"]) request.width = width.integer(1, Index{1} << 53);
    if (const Setting memory = section["memory"]) request.memory = memory.bytes();
    return request;
}

}  // namespace undula::fdtd
