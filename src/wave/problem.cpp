#include "wave/problem.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/field_reader.hpp"
#include "wave/scene.hpp"

namespace undula::wave {
namespace {

using io::Setting;

constexpr Index max_frequencies = 100'000;
constexpr Index max_spectral_values = 10'000'000;
/// A grid with more writes no frame unasked.
constexpr Index largest_default_frame = Index{1} << 27;

constexpr auto known_keys = std::to_array<io::Key>({
    {"solver", "required", "`\"wave\"`"},
    {"constants.*", "", "A number that formulas may use by its name"},
    {"grid.points", "required", "Nodes along each of 1 to 3 axes, both walls included"},
    {"grid.box", "required", "`[lower, upper]` for each axis"},
    {"medium.speed", "required", "c, a positive field"},
    {"scheme.order", "2", "In space: 2, 4, 6 or 8"},
    {"boundary.all", "`\"fixed\"`",
     "`\"fixed\"` (also `\"pressure-release\"` or `\"pec\"`), `\"rigid\"`, `\"periodic\"` or `\"pml\"`"},
    {"boundary.x", "`all`", "Both ends of an axis"},
    {"boundary.y", "`all`", ""},
    {"boundary.z", "`all`", ""},
    {"boundary.x_low", "`x`", "One end"},
    {"boundary.x_high", "`x`", ""},
    {"boundary.y_low", "`y`", ""},
    {"boundary.y_high", "`y`", ""},
    {"boundary.z_low", "`z`", ""},
    {"boundary.z_high", "`z`", ""},
    {"boundary.pml_cells", "10", "The thickness of each layer, which lies inside the grid"},
    {"boundary.pml_frequency", "the sources' lowest, or 0",
     "The layers absorb less below it, and stay quieter at late times"},
    {"initial.u", "0", "A field; a formula is taken at t = 0 and t = −dt"},
    {"time.dt", "0.99 of the limit", "The time step"},
    {"time.courant", "", "Or that as c_max dt over the smallest cell"},
    {"time.steps", "", "The length of the run", true},
    {"time.t_end", "", "Or the time that it must reach", true},
    {"time.until_decayed", "",
     "Ends the run once the sources are over and the field is below this share of its peak"},
    {"source.N.position", "", "A point, on or off the grid"},
    {"source.N.profile", "", "Or a field, which multiplies the signal"},
    {"source.N.signal", "required", "A formula in t, `{ ricker = f0 }` or `{ file = \"wavelet.csv\" }`"},
    {"source.N.kind", "`\"soft\"`", "A soft source is f; a `\"hard\"` one sets u"},
    {"receiver.N.position", "", "A point, on or off the grid"},
    {"receiver.N.positions", "", "Or a list of points, `{ from, to, count }` or `{ file = \"line.csv\" }`"},
    {"schedule.kind", "`\"auto\"`", "`\"plain\"`, `\"pyramid\"` or `\"skewed\"`", true},
    {"schedule.height", "chosen", "Steps in a sweep; 1 with `\"plain\"` takes one step a pass", true},
    {"schedule.width", "chosen", "x planes in a tile", true},
    {"schedule.memory", "what is free", "The most that the window may take, as in `\"2GiB\"`", true},
    {"output.frequencies", "none",
     "Of the receivers' spectra: a list, `{ from, to, count }` or `{ from, to, step }`"},
    {"output.traces_every", "every step", "Time between rows of the traces", true},
    {"output.fields_every", "the last state", "Time between frames, from t = 0", true},
    io::checkpoint_key,
    {"output.fields", "`[\"u\"]`",
     "`[]` for no frames, which is the default above 2²⁷ nodes without `fields_every`"},
});

int read_order(const Setting& setting) {
    const double order = setting.number();
    if (order != 2 && order != 4 && order != 6 && order != 8)
        setting.fail(fmt::format("found {:g}, but the orders are 2, 4, 6 and 8", order));
    return static_cast<int>(order);
}

std::vector<fdtd::Source> read_sources(const Setting& entries, const Grid& grid) {
    std::vector<fdtd::Source> sources;
    int profiles = 0;
    for (const Setting& entry : entries.items("[[source]]")) {
        if (sources.emplace_back(fdtd::read_source(entry, grid)).profile && ++profiles > max_profiles)
            entry.fail(fmt::format("at most {} sources may have a profile; add up those with one signal",
                                   max_profiles));
    }
    return sources;
}

Output read_output(const Setting& section, const Problem& problem) {
    Output output;
    if (const Setting frequencies = section["frequencies"]) {
        output.frequencies = frequencies.values(max_frequencies);
        if (std::ranges::any_of(output.frequencies, [](double f) { return f < 0; }))
            frequencies.fail("a frequency cannot be negative");
        if (std::ssize(output.frequencies) * std::ssize(problem.receivers) > max_spectral_values)
            frequencies.fail(
                fmt::format("frequencies times receivers may be at most {}; transform the traces instead",
                            max_spectral_values));
    }
    if (const Setting every = section["traces_every"]) output.traces_every = every.positive();
    if (const Setting every = section["fields_every"]) output.fields_every = every.positive();
    output.has_frames = output.fields_every || problem.grid.size() <= largest_default_frame;
    if (const Setting fields = section["fields"]) {
        const std::vector<Setting> names = fields.items(R"(["u"], or [] for none)");
        for (const Setting& name : names) name.choice({"u"});
        output.has_frames = !names.empty();
    }
    return output;
}

}  // namespace

std::span<const io::Key> keys() {
    return known_keys;
}

Problem read_case(const Case& description) {
    const Setting root(description);
    root["solver"].choice({"wave"});
    io::check_keys(description.settings, keys());

    Problem problem{.grid = fdtd::read_grid(root["grid"])};
    const Grid& grid = problem.grid;
    if (!root["medium"]["speed"])
        root["medium"]["speed"].fail("this key is missing; give a number, a formula or { file = \"c.npy\" }");
    problem.speed = io::read_field(root["medium"]["speed"], grid, {});
    if (const Setting order = root["scheme"]["order"]) problem.order = read_order(order);
    problem.boundary = fdtd::read_boundary(root["boundary"], grid);
    if (const Setting u = root["initial"]["u"]) problem.initial = io::read_field(u, grid, {.moving = true});
    problem.timing = fdtd::read_timing(root["time"]);
    if (const Setting sources = root["source"]) problem.sources = read_sources(sources, grid);
    if (const Setting receivers = root["receiver"]) problem.receivers = fdtd::read_receivers(receivers, grid);
    problem.schedule = fdtd::read_schedule(root["schedule"]);
    problem.output = read_output(root["output"], problem);
    return problem;
}

}  // namespace undula::wave
