#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/spline.hpp"
#include "core/text.hpp"
#include "io/cells.hpp"
#include "io/table_reader.hpp"
#include "pair/supplied.hpp"
#include "undula/error.hpp"

namespace undula::pair {
namespace {

constexpr std::size_t max_radii = 1'000'000;

struct Samples {
    std::vector<double> r;
    std::vector<double> log_rho;
};

/// Whether a later word of a title, as in r_angstrom, is a length that is not the bohr.
bool names_another_length(std::string title) {
    std::ranges::replace_if(title, [](char c) { return c == '_' || c == '-' || c == ','; }, ' ');
    title = lower_case(title) + " ";
    return std::ranges::any_of(std::array{" a ", " aa ", " ang", " nm", " pm", "\u00c5", "\u212b"},
                               [&](const char* word) { return title.find(word) != std::string::npos; }) &&
           title.find(" a 0") == std::string::npos;
}

std::pair<std::size_t, std::size_t> find_columns(const io::TableReader& table, const std::string& file) {
    const auto either = [&](const char* one, const char* other) {
        return table.column(one) ? table.column(one) : table.column(other);
    };
    const std::optional<std::size_t> r = either("r", "radius");
    const std::optional<std::size_t> rho = either("rho", "density");
    const std::vector<std::size_t> numeric = table.numeric_columns();
    if (!(r && rho) && numeric.size() != 2)
        throw InputError(
            fmt::format("{}: a density has two columns of numbers, or two with the titles r and rho", file));
    if (r && rho) return {*r, *rho};
    return r == numeric[1] || rho == numeric[0] ? std::pair(numeric[1], numeric[0])
                                                : std::pair(numeric[0], numeric[1]);
}

void check_unit(const io::TableReader& table, std::size_t column) {
    if (table.titles().empty()) return;
    const std::string unit = table.unit(column);
    const auto mentions = [&](const char* word) { return unit.find(word) != std::string::npos; };
    const bool is_atomic = unit.empty() || unit == "r" ||
                           std::ranges::any_of(std::array{"bohr", "a0", "a_0", "au", "a.u"}, mentions);
    if (!is_atomic || names_another_length(table.titles()[column]))
        table.fail_at_header(
            fmt::format("\"{}\" is in another unit; give r in bohr and rho in electrons/bohr^3",
                        abridged(table.titles()[column])));
}

/// With r rising, and without the zeros that a tail has been rounded to.
Samples read_samples(const std::filesystem::path& file) {
    io::TableReader table(file);
    const auto [radius, density] = find_columns(table, file.string());
    check_unit(table, radius);
    check_unit(table, density);
    std::vector<std::pair<double, double>> rows;
    while (table.next()) {
        const std::pair row(table.number(radius), table.number(density));
        if (row.first < 0) table.fail(fmt::format("r is {}, but it cannot be negative", row.first));
        if (row.second < 0)
            table.fail(fmt::format(
                "the density is negative ({}) at r = {}; if that is noise in its tail, end the table sooner",
                row.second, row.first));
        if (rows.size() == max_radii) table.fail(fmt::format("a density has at most {} rows", max_radii));
        if (!rows.empty() && row == rows.back()) continue;
        if (!rows.empty() &&
            (row.first == rows.back().first ||
             (rows.size() > 1 && (row.first < rows.back().first) != (rows[1].first < rows[0].first))))
            table.fail(
                fmt::format("r = {} follows {}; sort the rows by r, and give each r once, for one atom",
                            row.first, rows.back().first));
        rows.push_back(row);
    }
    std::ranges::sort(rows);
    while (!rows.empty() && rows.back().second == 0) rows.pop_back();
    Samples samples;
    for (const auto& [r, rho] : rows) {
        if (rho == 0) {
            throw InputError(fmt::format(
                "{}: the density is 0 at r = {}, but it must be positive up to its tail{}", file.string(), r,
                samples.r.empty() ? "; if the column is 4 pi r^2 rho, divide that out" : ""));
        }
        samples.r.push_back(r);
        samples.log_rho.push_back(std::log(rho));
    }
    if (rows.size() < 8) throw InputError(file.string() + ": a density needs at least 8 rows that are not 0");
    return samples;
}

/// How far each row lies off the cubic through its four neighbours. That shows both rounded digits and a
/// coarse grid.
std::vector<double> scatter_of(const Samples& samples) {
    const auto& [r, y] = samples;
    const Index count = std::ssize(r);
    std::vector<double> scatter(count);
    for (Index n = 2; n + 2 < count; ++n) {
        double guess = 0;
        for (const Index j : {n - 2, n - 1, n + 1, n + 2}) {
            double term = y[j];
            for (const Index k : {n - 2, n - 1, n + 1, n + 2})
                term *= k == j ? 1 : (r[n] - r[k]) / (r[j] - r[k]);
            guess += term;
        }
        for (Index near = std::max<Index>(n - 4, 0); near < std::min(n + 5, count); ++near)
            scatter[near] = std::max(scatter[near], std::abs(guess - y[n]));
    }
    return scatter;
}

/// The first row of the last stretch over which the density falls by a factor of 20. Rounded digits do not
/// upset its slope.
std::size_t start_of_tail(const Samples& samples) {
    std::size_t n = samples.r.size() - 2;
    while (n > 0 && samples.log_rho[n] < samples.log_rho.back() + 3) --n;
    return n;
}

double tail_slope(const Samples& samples) {
    const std::size_t n = start_of_tail(samples);
    return (samples.log_rho.back() - samples.log_rho[n]) / (samples.r.back() - samples.r[n]);
}

Samples thinned(const Samples& samples) {
    Samples fewer;
    for (std::size_t n = 1; n <= std::max<std::size_t>(start_of_tail(samples), 7); n += 2) {
        fewer.r.push_back(samples.r[n]);
        fewer.log_rho.push_back(samples.log_rho[n]);
    }
    return fewer;
}

Density density_of(const Samples& samples, int z) {
    const std::vector<double>& r = samples.r;
    const std::vector<double> scatter = scatter_of(samples);
    const Spline spline(r, samples.log_rho);
    const double step = 1e-4 * (r[1] - r[0]);
    const double inner_slope = (spline(r[0] + step) - spline(r[0])) / step;
    const double outer_slope = tail_slope(samples);
    return Density(
        z,
        [&](double x) {
            return spline(std::clamp(x, r.front(), r.back())) + inner_slope * std::min(x - r.front(), 0.0) +
                   outer_slope * std::max(x - r.back(), 0.0);
        },
        [&](double x) {
            return std::min(scatter[std::lower_bound(r.begin(), r.end() - 1, x) - r.begin()] / 4, 0.1) +
                   1e-30;
        });
}

DensityTable read(const std::filesystem::path& file, int z, std::vector<std::string>& warnings) {
    const Samples samples = read_samples(file);
    const std::vector<double>& r = samples.r;
    Density density = density_of(samples, z);
    const double electrons = density.electrons();
    if (!(tail_slope(samples) < 0) || density.reach() > max_reach)
        throw InputError(fmt::format(
            "{}: the density has not died away by {} bohr; extend the table, and check that r is in bohr",
            file.string(), max_reach));
    const double miss = std::abs(electrons - std::round(electrons));
    if (!(miss <= std::min(0.05, 0.004 * electrons)) || electrons > z + 3.5) {
        throw InputError(fmt::format(
            "{}: the density is not normalised: it holds {:.6g} electrons, where z is {}. It must be a whole "
            "number, from 1 to z + 3; check that the rows resolve the core, that r is in bohr, and that rho "
            "is in electrons/bohr^3 without a factor 4 pi r^2",
            file.string(), electrons, z));
    }
    const std::string name = file.filename().string();
    if (miss > 1e-4 * electrons)
        warnings.push_back(fmt::format("{} holds {:.6g} electrons, and is scaled to {}.", name, electrons,
                                       std::round(electrons)));
    if (density.beyond(r.back()) > 1e-3)
        warnings.push_back(
            fmt::format("{} ends at {:g} bohr with {:.1g} electrons still outside, so the well rests on a "
                        "guessed tail; carry it on until it has died away.",
                        name, r.back(), density.beyond(r.back())));
    // Near a nucleus, log rho falls at 2 Z for each bohr, which is 3.8 Z for each angstrom.
    if (const double fall = std::log(density(0.05 / z) / density(0.2 / z)) / 0.15; fall > 3.2 && fall < 4)
        warnings.push_back(
            fmt::format("{} falls from the nucleus as if r were in angstrom, but it is read in bohr.", name));
    const Samples fewer = thinned(samples);
    DensityTable table{density, density_of(fewer, z)};
    if (!(table.thinned.reach() < max_reach))
        throw InputError(fmt::format(
            "{}: the tail is too rough to be continued; add rows, or end the table sooner", file.string()));
    if (!(table.thinned.electrons() < 1e3 * electrons))
        throw InputError(
            fmt::format("{}: the first rows are too steep to be continued inwards; add rows nearer to r = 0",
                        file.string()));
    table.density.scale_to(std::round(electrons));
    table.thinned.scale_to(std::round(electrons));
    return table;
}

}  // namespace

DensityTable read_density_file(const io::Setting& file, int z, std::vector<std::string>& warnings) {
    const std::filesystem::path path = file.file();
    try {
        return read(path, z, warnings);
    } catch (const InputError& error) {
        file.fail(error.what());
    }
}

}  // namespace undula::pair
