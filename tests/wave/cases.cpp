#include "cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wave/tiling.hpp"

namespace undula::test {

Case wave_case(const std::vector<int>& points, const std::vector<std::string>& assignments) {
    return with(with(case_on_cells("wave", points), {"medium.speed=1"}), assignments);
}

Case random_case(const Family& family, int most_planes, std::mt19937& random) {
    RandomGrid grid(family.rank, family.layers, most_planes, random);
    std::vector<std::string>& keys = grid.keys;
    keys.push_back(fmt::format("scheme.order={}", family.order));
    keys.push_back(fmt::format("initial.u=sin({0} - 0.3*t) + cos(0.37*({0})^2)", grid.phase));
    if (family.variable) keys.push_back(fmt::format("medium.speed=0.75 + 0.25*sin(1.7*({}))", grid.phase));

    std::vector<std::string> sources(grid.between(1, 4));
    for (std::string& source : sources) {
        const char* const kind = grid.between(0, 2) == 0 ? "hard" : "soft";
        source = fmt::format("{{ {}, kind = '{}' }}", grid.source(), kind);
    }
    std::vector<std::string> positions(grid.between(1, 20));
    std::ranges::generate(positions, [&] { return grid.position(); });
    keys.push_back(fmt::format("source=[{}]", fmt::join(sources, ", ")));
    keys.push_back(fmt::format("receiver=[{{ positions = [{}] }}]", fmt::join(positions, ", ")));
    return wave_case(grid.points, keys);
}

wave::Plan plan_with_bricks(const wave::Scheme& scheme, const Device& device) {
    wave::Plan plan = wave::plan_for(scheme, device);
    if (device.gpu())
        plan.bricks = *wave::find_bricks(
            scheme, wave::bricking_for(scheme, wave::tiling_for(scheme, device.gpu()->card(), true)));
    return plan;
}

wave::Scheme scheme_of(const Case& description, Precision precision) {
    return wave::discretise(wave::read_case(description), {.precision = precision});
}

}  // namespace undula::test
