#include "pair/lammps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/host.hpp"
#include "undula/run.hpp"

namespace undula::pair {
namespace {

constexpr int format_version = 1;
constexpr double bohr = units::bohr / units::angstrom;

/// Names in capitals, with nothing that LAMMPS would read as syntax, and no two alike.
std::vector<std::string> keywords_of(std::span<const LammpsType> types) {
    std::vector<std::string> keywords;
    for (const LammpsType& type : types) {
        std::string& word = keywords.emplace_back(type.name);
        for (char& c : word)
            c = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '+' || c == '-'
                    ? static_cast<char>(std::toupper(c))
                    : '.';
        while (std::ranges::count(keywords, word) > 1) word += fmt::format(".{}", keywords.size());
    }
    return keywords;
}

std::string section_of(const LammpsTable& table, const Potential& potential, const std::string& keyword) {
    const auto force_slope = [&](double r) {
        const double h = 1e-5 * r;
        return (table.at(potential, r - h).slope - table.at(potential, r + h).slope) / (2 * h) + 0.0;
    };
    std::string text = fmt::format("\n{}\nN {} {} {} {} FPRIME {:.8g} {:.8g}\n\n", keyword, table.points,
                                   table.by_square ? "RSQ" : "R", table.from, table.to,
                                   force_slope(table.from), force_slope(table.to));
    for (Index n = 0; n < table.points; ++n) {
        const double share = static_cast<double>(n) / static_cast<double>(table.points - 1);
        const double r = table.by_square
                             ? std::sqrt(std::lerp(table.from * table.from, table.to * table.to, share))
                             : std::lerp(table.from, table.to, share);
        const auto [energy, slope] = table.at(potential, r);
        fmt::format_to(std::back_inserter(text), "{} {:.15g} {:.13g} {:.13g}\n", n + 1, r, energy + 0.0,
                       0.0 - slope);
    }
    return text;
}

}  // namespace

LammpsTable LammpsTable::read(const io::Setting& section) {
    const io::Setting lengths = section.measured_in(units::angstrom, units::of_length);
    LammpsTable table;
    table.real_units = section["units"] && section["units"].choice({"metal", "real"}) == 1;
    table.by_square = section["spacing"] && section["spacing"].choice({"r", "rsq"}) == 1;
    table.without_charges = section["charges"] && section["charges"].choice({"included", "long-range"}) == 1;
    if (section["points"]) table.points = section["points"].integer(2, 1'000'000);
    if (lengths["from"]) table.from = lengths["from"].positive();
    if (lengths["to"]) table.to = lengths["to"].positive();
    if (table.from < 1e-4) lengths["from"].fail("a table starts at 1e-4 angstrom or later");
    if (table.to > 1e4) lengths["to"].fail("a table ends at 10000 angstrom or sooner");
    if (table.from >= table.to)
        lengths[lengths["to"] ? "to" : "from"].fail(
            fmt::format("from ({:g} angstrom) must be less than to ({:g})", table.from, table.to));
    if (!lengths["to"] && table.from < 10) table.switching = {10, 12};
    if (const io::Setting range = lengths["switch"]) {
        const std::vector<io::Setting> ends = range.items(2, "[8, 10]");
        const auto [start, end] = table.switching.emplace(ends[0].number(), ends[1].number());
        if (!(table.from <= start * (1 + 1e-12) && start < end && end <= table.to * (1 + 1e-12)))
            range.fail(fmt::format(
                "it must be two rising lengths within the table, which runs from {:g} to {:g} angstrom",
                table.from, table.to));
    }
    return table;
}

/// The switch is the quintic that leaves two derivatives continuous.
Tangent<double> LammpsTable::at(const Potential& potential, double r) const {
    const double distance = r / bohr;
    const double charges = without_charges ? potential.charges() : 0;
    const double unit = units::hartree / (real_units ? units::kcal_per_mol : 1);
    const double energy = unit * (potential(distance).value - charges / distance);
    const double slope = unit / bohr * (potential(distance).slope + charges / (distance * distance));
    if (charges != 0 && std::abs(energy) < 1e-12 * unit)
        return {};  // rounding, which LAMMPS would complain of
    if (!switching) return {energy, slope};
    const double width = switching->second - switching->first;
    const double x = std::clamp((switching->second - r) / width, 0.0, 1.0);
    const double kept = x * x * x * (10 - 15 * x + 6 * x * x);
    return {energy * kept, slope * kept - energy * 30 * std::pow(x * (1 - x), 2) / width};
}

/// Where the file is even in r, it takes more points to match it at `from`.
Index LammpsTable::points_in_lammps() const {
    const double crowding = by_square ? 1 : (from + to) / (2 * from);
    return std::max(points, std::min<Index>(std::llround(crowding * static_cast<double>(points)), 100'000));
}

/// A spline misses the middle of a step by about as much as Hermite's cubic, and rings for a few steps more.
double LammpsTable::poorly_splined_up_to(const Potential& potential) const {
    const auto step_at = [&](double r) {
        const double by_r = by_square ? 0 : (to - from) / static_cast<double>(points - 1);
        return std::max(
            by_r,
            std::sqrt(r * r + (to * to - from * from) / static_cast<double>(points_in_lammps() - 1)) - r);
    };
    double reach = 0;
    for (double r = from; r < to;) {
        const double step = std::min(step_at(r), to - r);
        const Tangent<double> near = at(potential, r);
        const Tangent<double> far = at(potential, r + step);
        const auto [energy, slope] = at(potential, r + step / 2);
        const double cubic = (near.value + far.value) / 2 + step * (near.slope - far.slope) / 8;
        // Where the energy passes 0, its change over 0.2 angstrom is its size. A micro-eV never matters.
        if (std::abs(cubic - energy) > 1e-3 * (std::abs(energy) + std::min(r, 0.2) * std::abs(slope)) + 1e-6)
            reach = std::min(r + step + 4 * step_at(r + step), to);
        r = std::max(r + step, 1.05 * r);
    }
    return reach;
}

std::vector<std::string> lammps_commands(const LammpsTable& table, std::span<const LammpsType> types) {
    const Index points = table.points_in_lammps();
    const std::vector<std::string> keywords = keywords_of(types);
    std::vector<std::string> lines;
    if (table.without_charges) {
        lines = {fmt::format("pair_style hybrid/overlay coul/long {} table spline {}", table.to, points),
                 "pair_coeff * * coul/long"};
    } else {
        lines = {fmt::format("pair_style table spline {}", points)};
    }
    for (std::size_t a = 0; a < types.size(); ++a) {
        for (std::size_t b = a; b < types.size(); ++b)
            lines.push_back(fmt::format("pair_coeff {} {} {}{} {}_{}", a + 1, b + 1,
                                        table.without_charges ? "table " : "", LammpsTable::file_name,
                                        keywords[a], keywords[b]));
    }
    for (std::size_t a = 0; table.without_charges && a < types.size(); ++a)
        lines.push_back(fmt::format("set type {} charge {}", a + 1, types[a].charge));
    return lines;
}

std::string lammps_text(const LammpsTable& table, std::span<const LammpsType> types,
                        const std::function<const Potential&(int, int)>& potential_of, int threads) {
    std::string text =
        fmt::format("# UNITS: {} Electron-gas pair potentials from Undula {}, table format {}\n",
                    table.real_units ? "real" : "metal", version(), format_version);
    for (const std::string& line : lammps_commands(table, types)) text += "# " + line + "\n";
    const std::vector<std::string> keywords = keywords_of(types);
    const auto count = static_cast<int>(types.size());
    for (int a = 0; a < count; ++a) {
        std::vector<std::string> sections(count - a);
        parallel_for(threads, count - a, [&](Index n, int) {
            sections[n] = section_of(table, potential_of(a, a + static_cast<int>(n)),
                                     keywords[a] + "_" + keywords[a + n]);
        });
        for (const std::string& section : sections) text += section;
    }
    return text;
}

}  // namespace undula::pair
