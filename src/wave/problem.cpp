#include "wave/problem.hpp"

#include <fmt/core.h>

#include <array>

#include "io/field_reader.hpp"
#include "wave/scene.hpp"

namespace undula::wave {
namespace {

using io::Setting;

constexpr std::array components{fdtd::Component{.name = "u", .unit = "u"}};

constexpr auto own_keys = std::to_array<io::Key>({
    {"solver", "required", "`\"wave\"`"},
    {"medium.speed", "required", "c, a positive field"},
    {"scheme.order", "2", "In space: 2, 4, 6 or 8"},
    {"initial.u", "0", "A field; a formula is taken at t = 0 and t = −dt"},
    {"source.N.kind", "`\"soft\"`", "A soft source is f; a `\"hard\"` one sets u"},
    {"output.fields", "`[\"u\"]`",
     "`[]` for no frames, which is the default above 2²⁷ nodes without `fields_every`"},
});

int read_order(const Setting& setting) {
    const double order = setting.number();
    if (order != 2 && order != 4 && order != 6 && order != 8)
        setting.fail(fmt::format("found {:g}, but the orders are 2, 4, 6 and 8", order));
    return static_cast<int>(order);
}

}  // namespace

std::span<const io::Key> keys() {
    static const std::vector all = fdtd::with_common_keys(own_keys);
    return all;
}

Problem read_case(const Case& description) {
    const Setting root(description);
    root["solver"].choice({"wave"});
    io::check_keys(description.settings, keys());

    Problem problem{{.components = components, .grid = fdtd::read_grid(root["grid"])}};
    const Grid& grid = problem.grid;
    if (!root["medium"]["speed"])
        root["medium"]["speed"].fail("this key is missing; give a number, a formula or { file = \"c.npy\" }");
    problem.speed = io::read_field(root["medium"]["speed"], grid, {});
    if (const Setting order = root["scheme"]["order"]) problem.order = read_order(order);
    if (const Setting u = root["initial"]["u"]) problem.initial = io::read_field(u, grid, {.moving = true});
    fdtd::read_sources(root, problem, max_profiles, [](const Setting& entry) {
        if (!entry["position"] && !entry["profile"]) entry.fail("give it a position or a profile");
    });
    problem.sources_label = root["source"].label();
    fdtd::read_common(root, problem);
    return problem;
}

}  // namespace undula::wave
