#include "cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wave/tiling.hpp"

namespace undula::test {

Case wave_case(const std::vector<int>& points, const std::vector<std::string>& assignments) {
    Value settings;
    Value::List box;
    for (const int count : points) box.emplace_back(Value::List{0, count - 1});
    settings.set("solver", "wave");
    settings.set("grid.points", Value::List(points.begin(), points.end()));
    settings.set("grid.box", box);
    settings.set("medium.speed", 1);
    return with({.settings = settings, .folder = {}}, assignments);
}

Case random_case(const Family& family, int most_planes, std::mt19937& random) {
    const auto between = [&](int least, int most) {
        return least + static_cast<int>(random() % (most - least + 1));
    };
    const int cells = between(1, 4);
    std::vector<std::string> keys{fmt::format("scheme.order={}", family.order),
                                  fmt::format("boundary.pml_cells={}", cells),
                                  fmt::format("time.steps={}", between(1, family.rank == 1 ? 500 : 40))};
    std::vector<int> points;
    std::vector<double> lengths;
    std::string phase = "0.3";
    for (int a = 0; a < family.rank; ++a) {
        const std::array<const char*, 4> walls{"fixed", "rigid", "pml", "pml"};
        const bool must_absorb = family.layers && a == family.rank - 1;
        std::array<const char*, 2> faces{walls[between(0, family.layers ? 3 : 1)],
                                         must_absorb ? "pml" : walls[between(0, family.layers ? 3 : 1)]};
        if (!must_absorb && between(0, 2) == 0) faces = {"periodic", "periodic"};
        const int most = a == 0 ? most_planes : (family.rank == 2 ? 300 : (between(0, 1) == a - 1 ? 70 : 12));
        points.push_back((family.layers ? 2 * cells + 5 : 3) +
                         (between(0, 5) == 0 ? between(0, 2) : between(0, most)));
        lengths.push_back((points[a] - 1) * (1 + 0.25 * between(0, 2)));
        keys.push_back(fmt::format("grid.box.{}=[0, {}]", a, lengths[a]));
        keys.push_back(fmt::format("boundary.{}_low={}", axis_names[a], faces[0]));
        keys.push_back(fmt::format("boundary.{}_high={}", axis_names[a], faces[1]));
        phase += fmt::format(" + {}*{}", 0.01 * between(20, 200), axis_names[a]);
    }
    keys.push_back(fmt::format("initial.u=sin({0} - 0.3*t) + cos(0.37*({0})^2)", phase));
    if (family.variable) keys.push_back(fmt::format("medium.speed=0.75 + 0.25*sin(1.7*({}))", phase));

    const auto position = [&] {
        std::vector<double> coordinates;
        for (int a = 0; a < family.rank; ++a) {
            const int last = points[a] - 1;
            const std::array<double, 4> places{1.0 * between(0, last), 0.01 * between(0, 100 * last),
                                               0.5 * between(0, 3), last - 0.5 * between(0, 3)};
            coordinates.push_back(places[between(0, 3)] * (lengths[a] / last));
        }
        return fmt::format("[{}]", fmt::join(coordinates, ", "));
    };
    std::vector<std::string> sources;
    for (int n = between(1, 4); n > 0; --n) {
        const std::string where = between(0, 3) > 0
                                      ? "position = " + position()
                                      : fmt::format("profile = 'cos({})*(abs(x - {}) < {})'", phase,
                                                    between(0, points[0]), between(1, 6));
        sources.push_back(fmt::format("{{ {}, kind = '{}', signal = 'cos({}*t)' }}", where,
                                      between(0, 2) == 0 ? "hard" : "soft", 0.1 * between(1, 9)));
    }
    std::vector<std::string> positions(between(1, 20));
    std::ranges::generate(positions, position);
    keys.push_back(fmt::format("source=[{}]", fmt::join(sources, ", ")));
    keys.push_back(fmt::format("receiver=[{{ positions = [{}] }}]", fmt::join(positions, ", ")));
    return wave_case(points, keys);
}

Outcome outcome_of(fdtd::Wavefield& field, Index stretch) {
    const fdtd::Scheme& scheme = field.scheme();
    Outcome outcome{.u = std::vector<double>(scheme.grid().size())};
    while (field.level() < scheme.steps)
        std::ranges::copy(
            field.advance(std::min({stretch, field.plan().batch, scheme.steps - field.level()})),
            std::back_inserter(outcome.samples));
    std::ranges::copy(field.samples(), std::back_inserter(outcome.samples));
    field.read(0, {.box = {.first = {}, .shape = scheme.grid().shape()}, .offset = 0}, outcome.u);
    return outcome;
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
