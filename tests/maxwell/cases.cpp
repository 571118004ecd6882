#include "cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace undula::test {

using maxwell::components;

Case maxwell_case(const std::vector<int>& points, const std::vector<std::string>& assignments) {
    return with(case_on_cells("maxwell", points), assignments);
}

Case random_case(const MaxwellFamily& family, int most_planes, std::mt19937& random) {
    RandomGrid grid(family.rank, family.layers, most_planes, random);
    std::vector<std::string>& keys = grid.keys;
    for (int n = 0; n < 6; ++n)
        keys.push_back(
            fmt::format("initial.{0}=sin({1} + {2}) + cos(0.37*({1})^2)", components[n].name, grid.phase, n));
    if (family.matter) {
        const auto somewhere = [&] {
            std::string formula = "1";
            for (int a = 0; a < family.rank; ++a) {
                const int centre = grid.between(0, grid.points[a]);
                formula += fmt::format("*(abs({} - {}) < {})", axis_names[a], centre,
                                       grid.between(2, grid.points[a]));
            }
            return formula;
        };
        keys.push_back(
            fmt::format("medium={{ epsilon = '2 + sin(1.7*({0}))', mu = '1.5 + 0.5*cos({0})', "
                        "conductivity = '0.02 + 0.02*sin(0.6*({0}))' }}",
                        grid.phase));
        const std::string metal = somewhere();
        keys.push_back(
            fmt::format("medium.pole=[{{ plasma_frequency = '0.2*{}', linewidth = 0.01 }}, "
                        "{{ plasma_frequency = '0.1*abs(sin({}))*{}', frequency = 0.1 }}]",
                        metal, grid.phase, somewhere()));
    }

    std::vector<std::string> sources(grid.between(1, 6));
    for (std::string& source : sources) {
        const int component = grid.between(0, 5);
        const char* const kind = component < 3 && grid.between(0, 2) == 0 ? "hard" : "soft";
        source = fmt::format("{{ {}, component = '{}', kind = '{}' }}", grid.source(),
                             components[component].name, kind);
    }
    std::vector<std::string> receivers(grid.between(1, 20));
    for (std::string& receiver : receivers) {
        const int component = grid.between(0, 5);
        receiver =
            fmt::format("{{ position = {}, component = '{}' }}", grid.position(), components[component].name);
    }
    keys.push_back(fmt::format("source=[{}]", fmt::join(sources, ", ")));
    keys.push_back(fmt::format("receiver=[{}]", fmt::join(receivers, ", ")));
    return maxwell_case(grid.points, keys);
}

}  // namespace undula::test
