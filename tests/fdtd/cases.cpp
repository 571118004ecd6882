#include "fdtd/cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace undula::test {

Case case_on_cells(const char* solver, const std::vector<int>& points) {
    Value settings;
    Value::List box;
    for (const int count : points) box.emplace_back(Value::List{0, count - 1});
    settings.set("solver", solver);
    settings.set("grid.points", Value::List(points.begin(), points.end()));
    settings.set("grid.box", box);
    return {.settings = settings, .folder = {}};
}

RandomGrid::RandomGrid(int rank, bool layers, int most_planes, std::mt19937& random) : random_(&random) {
    const int cells = between(1, 4);
    keys = {fmt::format("boundary.pml_cells={}", cells),
            fmt::format("time.steps={}", between(1, rank == 1 ? 500 : 40))};
    for (int a = 0; a < rank; ++a) {
        const std::array<const char*, 4> walls{"fixed", "rigid", "pml", "pml"};
        const bool must_absorb = layers && a == rank - 1;
        std::array<const char*, 2> faces{walls[between(0, layers ? 3 : 1)],
                                         must_absorb ? "pml" : walls[between(0, layers ? 3 : 1)]};
        if (!must_absorb && between(0, 2) == 0) faces = {"periodic", "periodic"};
        const int most = a == 0 ? most_planes : (rank == 2 ? 300 : (between(0, 1) == a - 1 ? 70 : 12));
        points.push_back((layers ? 2 * cells + 5 : 3) +
                         (between(0, 5) == 0 ? between(0, 2) : between(0, most)));
        lengths_.push_back((points[a] - 1) * (1 + 0.25 * between(0, 2)));
        keys.push_back(fmt::format("grid.box.{}=[0, {}]", a, lengths_[a]));
        keys.push_back(fmt::format("boundary.{}_low={}", axis_names[a], faces[0]));
        keys.push_back(fmt::format("boundary.{}_high={}", axis_names[a], faces[1]));
        phase += fmt::format(" + {}*{}", 0.01 * between(20, 200), axis_names[a]);
    }
}

std::string RandomGrid::position() {
    std::vector<double> coordinates;
    for (std::size_t a = 0; a < points.size(); ++a) {
        const int last = points[a] - 1;
        const std::array<double, 4> places{1.0 * between(0, last), 0.01 * between(0, 100 * last),
                                           0.5 * between(0, 3), last - 0.5 * between(0, 3)};
        coordinates.push_back(places[between(0, 3)] * (lengths_[a] / last));
    }
    return fmt::format("[{}]", fmt::join(coordinates, ", "));
}

std::string RandomGrid::source() {
    const std::string where = between(0, 3) > 0 ? "position = " + position()
                                                : fmt::format("profile = 'cos({})*(abs(x - {}) < {})'", phase,
                                                              between(0, points[0]), between(1, 6));
    return fmt::format("{}, signal = 'cos({}*t)'", where, 0.1 * between(1, 9));
}

Outcome outcome_of(fdtd::Wavefield& field, Index stretch) {
    const fdtd::Scheme& scheme = field.scheme();
    const Index size = scheme.grid().size();
    const auto components = static_cast<int>(scheme.common().components.size());
    Outcome outcome{.u = std::vector<double>(components * size)};
    while (field.level() < scheme.steps)
        std::ranges::copy(
            field.advance(std::min({stretch, field.plan().batch, scheme.steps - field.level()})),
            std::back_inserter(outcome.samples));
    std::ranges::copy(field.samples(), std::back_inserter(outcome.samples));
    for (int n = 0; n < components; ++n)
        field.read(n, {.box = {.first = {}, .shape = scheme.grid().shape()}, .offset = 0},
                   std::span(outcome.u).subspan(n * size, size));
    return outcome;
}

double largest_difference(std::span<const double> a, std::span<const double> b) {
    double largest = 0;
    for (std::size_t n = 0; n < a.size(); ++n)
        largest = std::abs(a[n] - b[n]) <= largest ? largest : std::abs(a[n] - b[n]);
    return a.size() == b.size() && std::isfinite(largest) ? largest : INFINITY;
}

double largest_size(std::span<const double> values) {
    return largest_difference(values, std::vector<double>(values.size()));
}

const Numbers& trace(const Result& result, int receiver) {
    return result.tables.at("traces").columns.at(receiver + 1).values;
}

std::complex<double> spectrum(const Result& result, int receiver, int frequency) {
    const Value& value = result.summary.at(fmt::format("receivers.{}.spectrum.{}", receiver, frequency));
    return {value.at("0").number(), value.at("1").number()};
}

}  // namespace undula::test
