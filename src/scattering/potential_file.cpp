#include "scattering/potential_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/spline.hpp"
#include "core/text.hpp"
#include "io/table_reader.hpp"
#include "io/titles.hpp"
#include "scattering/kinematics.hpp"
#include "undula/error.hpp"

namespace undula::scattering {
namespace {

constexpr std::size_t max_rows = 1'000'000;

struct Row {
    double r;
    double v;
};

std::pair<std::size_t, std::size_t> find_columns(const io::TableReader& table, const std::string& file) {
    const std::vector<std::size_t> numeric = table.numeric_columns();
    std::optional<std::size_t> r = table.column("r");
    if (!r) r = table.column("radius");
    if (numeric.size() == 2)
        return r == numeric[1] ? std::pair(numeric[1], numeric[0]) : std::pair(numeric[0], numeric[1]);
    if (r && table.column("v")) return {*r, *table.column("v")};
    throw InputError(fmt::format(
        "{}: it has {} column{} of numbers, but a potential has two, or two with the titles r and V", file,
        numeric.size(), numeric.size() == 1 ? "" : "s"));
}

void check_titles(const io::TableReader& table, std::size_t radius, std::size_t value) {
    if (table.titles().empty()) return;
    for (const auto& [column, wanted] : {std::pair(radius, "fm"), std::pair(value, "mev")}) {
        if (const std::string unit = table.unit(column); !unit.empty() && unit != "r" && unit != wanted)
            table.fail_at_header(fmt::format("\"{}\" is in another unit; give r in fm and V in MeV",
                                             abridged(table.titles()[column])));
    }
    if (const std::string title = io::bare_title(table.titles()[value]);
        title == "rv" || title == "r*v" || title == "r v")
        table.fail_at_header("the second column is r V; divide it by r");
}

/// With r rising, whichever way the file runs.
std::vector<Row> read_rows(const std::filesystem::path& file) {
    io::TableReader table(file);
    const auto [radius, value] = find_columns(table, file.string());
    check_titles(table, radius, value);
    std::vector<Row> rows;
    double direction = 0;
    while (table.next()) {
        const double r = table.number(radius);
        if (r < 0 || r > 1e11) table.fail(fmt::format("r is {}, but it must be from 0 to 1e11 fm", r));
        if (rows.size() == max_rows) table.fail(fmt::format("a potential has at most {} rows", max_rows));
        const double step = rows.empty() ? 0 : r - rows.back().r;
        if (step * direction < 0 || (rows.size() > 1 && r == rows.end()[-2].r))
            table.fail(fmt::format("r = {} follows {}; sort the rows by r, and repeat an r only for a jump",
                                   r, rows.back().r));
        if (direction == 0) direction = step;
        rows.push_back({r, table.number(value)});
    }
    if (direction == 0) throw InputError(file.string() + ": a potential needs at least two radii");
    if (direction < 0) std::ranges::reverse(rows);
    return rows;
}

/// Whether V changes far faster between the rows n and n + 1 than on either side. A spline would ring there.
bool is_step(const std::vector<Row>& rows, std::size_t n) {
    const auto slope = [&](std::size_t from) {
        return from + 1 >= rows.size()
                   ? 0
                   : std::abs(rows[from + 1].v - rows[from].v) / (rows[from + 1].r - rows[from].r);
    };
    return n > 0 && n + 1 < rows.size() && slope(n) > 20 * std::max(slope(n - 1), slope(n + 1));
}

/// A jump ends a piece, and a step is a straight piece of its own.
std::vector<Spline> pieces_of(const std::vector<Row>& rows) {
    std::vector<Spline> pieces;
    for (std::size_t first = 0, last = 1; last < rows.size(); ++last) {
        const bool jumps = last + 1 < rows.size() && rows[last + 1].r == rows[last].r;
        if (last + 1 < rows.size() && !jumps && !is_step(rows, last) && !is_step(rows, last - 1) &&
            rows[last].r > rows[first].r)
            continue;
        std::vector<double> radii;
        std::vector<double> values;
        for (const auto& [r, v] : std::span(rows).subspan(first, last + 1 - first)) {
            radii.push_back(r);
            values.push_back(r * v);
        }
        if (radii.back() > radii.front()) pieces.emplace_back(radii, values);
        first = last;
    }
    return pieces;
}

/// The first place where the curve swings well beyond its rows, and by enough to matter.
std::optional<Row> find_swing(const std::vector<Row>& rows, const RadialFunction& function, double strength) {
    for (std::size_t n = 1; n + 1 < rows.size(); ++n) {
        const double r = (rows[n].r + rows[n + 1].r) / 2;
        const auto [low, high] = std::minmax(rows[n].v, rows[n + 1].v);
        const double excess = std::abs(function.value(r) - std::clamp(function.value(r), low, high));
        if (excess > 0.1 * std::max(-low, high) && strength * excess * r * (rows[n + 1].r - rows[n].r) > 0.02)
            return Row{r, function.value(r)};
    }
    return {};
}

}  // namespace

RadialFunction read_potential_file(const std::filesystem::path& file, double mass,
                                   std::vector<std::string>& warnings) {
    const std::vector<Row> rows = read_rows(file);
    std::vector<Spline> pieces = pieces_of(rows);
    // Within the first row, r V goes on along its tangent.
    const double first = rows.front().r;
    const double step = 1e-4 * (pieces.front().knots()[1] - first);
    const double slope = (pieces.front()(first + step) - pieces.front()(first)) / step;
    auto value = [first, slope, pieces = std::move(pieces)](double r) {
        const auto piece = std::ranges::lower_bound(
            pieces, r, {}, [](const Spline& spline) { return spline.knots().back(); });
        if (piece == pieces.end()) return 0.0;
        return ((*piece)(std::max(r, first)) + slope * std::min(r - first, 0.0)) / r;
    };
    RadialFunction function{.value = std::move(value), .label = file.string()};

    const double strength = mass / (hbar_c * hbar_c);
    const auto importance = [&](const Row& row) { return strength * std::abs(row.v) * row.r * row.r; };
    const std::string name = file.filename().string();
    if (importance(rows.back()) > 1e-3) {
        warnings.push_back(
            fmt::format("{} ends at {:g} fm with {:.3g} MeV, and the potential drops to 0 there; add rows, "
                        "or a last one with 0.",
                        name, rows.back().r, rows.back().v));
    }
    if (first > 0.02 * rows.back().r && (rows.front().v < 0 || importance(rows.front()) < 100))
        warnings.push_back(fmt::format(
            "{} begins at {:g} fm, and the potential within is a guess; add rows down to 0.", name, first));
    if (const std::optional<Row> swing = find_swing(rows, function, strength)) {
        warnings.push_back(
            fmt::format("The spline through {} swings to {:.3g} MeV at {:g} fm; add rows there, or repeat an "
                        "r for a jump.",
                        name, swing->v, swing->r));
    }
    return function;
}

}  // namespace undula::scattering
