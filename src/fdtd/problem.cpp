#include "fdtd/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string_view>

namespace undula::fdtd {
namespace {

using io::Setting;

constexpr Index max_sources = 100'000;
constexpr Index max_frequencies = 100'000;
constexpr Index max_spectral_values = 10'000'000;
/// With more values, no frame is written unasked.
constexpr Index largest_default_frame = Index{1} << 27;

constexpr auto sections =
    std::to_array<std::string_view>({"solver", "constants", "grid", "medium", "scheme", "boundary", "initial",
                                     "time", "source", "receiver", "flux", "schedule", "output"});

constexpr auto common_keys = std::to_array<io::Key>({
    {"constants.*", "", "A number that formulas may use by its name"},
    {"grid.points", "required",
     "Nodes along each of 1 to 3 axes, both walls included; 3 to 2⁴⁰, and at most 2³⁰ in a plane of fixed x"},
    {"grid.box", "required", "`[lower, upper]` for each axis, from 10⁻³⁰ to 10³⁰ long"},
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
    {"boundary.pml_cells", "10", "The thickness of each layer, which lies inside the grid; at most 10⁶"},
    {"boundary.pml_frequency", "the sources' lowest, or 0",
     "The layers absorb less below it, and stay quieter at late times"},
    {"time.dt", "0.99 of the limit", "The time step"},
    {"time.courant", "", "Or that as c_max dt over the smallest cell"},
    {"time.steps", "", "The length of the run, at most 10¹²", true},
    {"time.t_end", "", "Or the time that it must reach", true},
    {"time.until_decayed", "",
     "Ends the run once the sources are over and the field is below this share of its peak"},
    {"source.N.position", "", "A point, on or off the grid"},
    {"source.N.profile", "", "Or a field, which multiplies the signal"},
    {"source.N.signal", "required", "A formula in t, `{ ricker = f0 }` or `{ file = \"wavelet.csv\" }`"},
    {"receiver.N.position", "", "A point, on or off the grid"},
    {"receiver.N.positions", "",
     "Or up to 10⁶ points: a list, `{ from, to, count }` or `{ file = \"line.csv\" }`"},
    {"schedule.kind", "`\"auto\"`", "`\"plain\"`, `\"pyramid\"` or `\"skewed\"`", true},
    {"schedule.height", "chosen", "Steps in a sweep; 1 with `\"plain\"` takes one step a pass", true},
    {"schedule.width", "chosen", "x planes in a tile", true},
    {"schedule.memory", "what is free", "The most that the window may take, as in `\"2GiB\"`", true},
    {"output.frequencies", "none",
     "Of the receivers' spectra, up to 10⁵: a list, `{ from, to, count }` or `{ from, to, step }`"},
    {"output.traces_every", "every step", "Time between rows of the traces", true},
    {"output.fields_every", "the last state", "Time between frames, from t = 0", true},
    io::checkpoint_key,
});

std::vector<double> read_frequencies(const Setting& section, Index receivers) {
    refuse_both(section, "frequencies", "wavelengths");
    const Setting list = section[section["wavelengths"] ? "wavelengths" : "frequencies"];
    if (!list) return {};
    std::vector<double> frequencies = list.values(max_frequencies);
    for (double& value : frequencies) {
        if (section["wavelengths"]) {
            if (!(value > 0 && std::isfinite(value))) list.fail("a wavelength must be positive and finite");
            value = 1 / value;
        }
        checked_frequency(list, value);
    }
    if (std::ssize(frequencies) * receivers > max_spectral_values)
        list.fail(fmt::format("frequencies times receivers may be at most {}; transform the traces instead",
                              max_spectral_values));
    return frequencies;
}

Output read_output(const Setting& section, const Problem& problem) {
    Output output{.frequencies = read_frequencies(section, std::ssize(problem.receivers))};
    if (const Setting every = section["traces_every"]) output.traces_every = every.positive();
    if (const Setting every = section["fields_every"]) output.fields_every = every.positive();
    if (const Setting fields = section["fields"]) {
        for (const Setting& name :
             fields.items(fmt::format(R"(["{}"], or [] for none)", problem.components.front().name))) {
            const int component = read_component(name, problem.components);
            if (std::ranges::count(output.fields, component) == 0) output.fields.push_back(component);
        }
        return output;
    }
    for (int n = 0; n < std::ssize(problem.components); ++n) {
        if (!problem.components[n].lags) output.fields.push_back(n);
    }
    if (!output.fields_every && problem.grid.size() > largest_default_frame / std::ssize(output.fields))
        output.fields.clear();
    return output;
}

}  // namespace

std::vector<io::Key> with_common_keys(std::span<const io::Key> own) {
    const auto path_of = [](const io::Key& key) { return std::string_view(key.path); };
    std::vector<io::Key> keys(common_keys.begin(), common_keys.end());
    for (const io::Key& key : own) {
        const auto same = std::ranges::find(keys, path_of(key), path_of);
        (same == keys.end() ? keys.emplace_back() : *same) = key;
    }
    std::vector<io::Key> in_order;
    for (const std::string_view section : sections) {
        std::ranges::copy_if(keys, std::back_inserter(in_order), [&](const io::Key& key) {
            return path_of(key).substr(0, path_of(key).find('.')) == section;
        });
    }
    return in_order;
}

int read_component(const Setting& setting, std::span<const Component> components) {
    std::vector<std::string> names(components.size());
    std::ranges::transform(components, names.begin(), &Component::name);
    return static_cast<int>(setting.choice(names));
}

void read_common(const Setting& root, Problem& problem, int usual) {
    problem.boundary = read_boundary(root["boundary"], problem.grid);
    problem.timing = read_timing(root["time"]);
    if (const Setting entries = root["receiver"]) {
        for (const Setting& entry : entries.items("[[receiver]]")) {
            const Setting name = entry["component"];
            const int component = name ? read_component(name, problem.components) : usual;
            for (const Position& position : read_receivers(entry, problem.grid))
                problem.receivers.push_back({.position = position, .component = component});
            if (std::ssize(problem.receivers) > max_receivers)
                entry.fail(fmt::format("a case has at most {} receivers", max_receivers));
        }
    }
    problem.schedule = read_schedule(root["schedule"], problem.grid);
    problem.output = read_output(root["output"], problem);
}

void read_sources(const Setting& root, Problem& problem, int max_profiles,
                  const std::function<void(const Setting&)>& complete) {
    if (!root["source"]) return;
    const std::vector<Setting> entries = root["source"].items("[[source]]");
    if (std::ssize(entries) > max_sources)
        entries[max_sources].fail(fmt::format(
            "a case has at most {} sources; give those with one signal as a profile", max_sources));

    WaveletFiles wavelets;
    int profiles = 0;
    for (const Setting& entry : entries) {
        if (entry["profile"] && ++profiles > max_profiles)
            entry.fail(fmt::format("at most {} sources may have a profile; add up those with one signal",
                                   max_profiles));
        problem.sources.push_back(read_source(entry, problem.grid, wavelets));
        complete(entry);
    }
}

}  // namespace undula::fdtd
