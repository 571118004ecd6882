#include "pair/problem.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "pair/supplied.hpp"
#include "quadrature/effort.hpp"

namespace undula::pair {
namespace {

using io::Setting;

constexpr std::size_t max_atoms = 200;
constexpr std::size_t max_pairs = max_atoms * max_atoms;
constexpr std::size_t longest_name = 60;
constexpr double max_rows = 5e7;

constexpr auto known_keys = std::to_array<io::Key>({
    {"solver", "required", "`\"pair\"`"},
    {"constants.*", "", "A number that formulas may use by its name"},
    {"pairs", "", "Up to 40,000, such as `[[\"Ar\", \"Ar\"], [\"Na+\", \"Cl-\"]]`"},
    {"elements", "", "Or a list of up to 200 atoms, for every pair of them"},
    {"distances", "1 to 20 by 0.05",
     "From 10⁻⁶ to 10⁹ bohr: a list of up to 10⁶, `{ from, to, count }` or `{ from, to, step }`"},
    {"atom.*.term", "`\"hund\"`", "Or `\"average\"`, for the configuration average"},
    {"atom.*.z", "", "The nuclear charge of an atom with a density of your own, up to 200"},
    {"atom.*.a", "",
     "Strand and Bonham's first sum, `[[gamma, lambda], ...]`, with γ within ±10⁶ and λ up to 10⁴"},
    {"atom.*.b", "none", "Their second sum. The two have up to 100 terms"},
    {"atom.*.density", "", "Or a table of 8 to 10⁶ rows, `{ file = \"rho.csv\" }`"},
    {"model.correlation", "`\"gordon-kim\"`", "Or `\"pw92\"` (Perdew and Wang) or `\"none\"`"},
    {"model.scale.kinetic", "1", "A factor on that part, from 0 to 100"},
    {"model.scale.exchange", "1", ""},
    {"model.scale.correlation", "1", ""},
    {"model.rae_electrons", "none", "Scales the exchange by Rae's factor for so many electrons, from 2 up"},
    {"model.dispersion.b", "required with the others",
     "The damping, up to 1000/bohr. Dispersion replaces the correlation"},
    {"model.dispersion.c6", "required with `b`", "In atomic units. Each C_n is from 0 to 10²ⁿ"},
    {"model.dispersion.c8", "0", ""},
    {"model.dispersion.c10", "0", ""},
    {"model.dispersion.c12", "0", ""},
    {"model.dispersion.c14", "0", ""},
    {"model.dispersion.c16", "0", ""},
    {"quadrature.rule", "`\"gauss\"`",
     "Or, for `distances` alone, `\"midpoint\"`, `\"trapezoid\"` or `\"simpson\"`"},
    {"quadrature.tolerance", "1e-10", "In Ha, down to 10⁻¹²"},
    {"quadrature.max_evaluations", "2e10", "For each integral of a uniform rule, up to 10¹⁴"},
    {"virial.temperatures", "required", "From 10⁻³ to 10⁶ K: a list of up to 10⁴"},
    {"lammps.units", "`\"metal\"`", "Or `\"real\"`"},
    {"lammps.from", "0.5", "In Å, down to 10⁻⁴"},
    {"lammps.to", "12", "The cut-off, up to 10⁴"},
    {"lammps.points", "2000", "From 2 to 10⁶"},
    {"lammps.spacing", "`\"r\"`", "Or `\"rsq\"`"},
    {"lammps.switch", "`[10, 12]` if `to` is left out", "Energy and force go smoothly to 0 between these"},
    {"lammps.charges", "`\"included\"`", "Or `\"long-range\"`, which leaves the ions' 1/R to LAMMPS"},
});

/// It stands in messages, in the titles of a sweep's columns, and in the LAMMPS table.
bool is_fit_name(std::string_view name) {
    return !name.empty() && name.size() <= longest_name &&
           std::ranges::none_of(name, [](unsigned char c) { return c < ' ' || c == 127; });
}

/// Gives each name its place among the atoms.
class Roster {
public:
    Roster(const Setting& sections, Problem& problem) : sections_(sections.entries()), problem_(&problem) {
        if (sections_.size() > max_atoms)
            sections.fail(fmt::format("a case has at most {} atoms", max_atoms));
        for (auto& [name, section] : sections_) {
            if (!is_fit_name(name))
                section.fail(fmt::format(
                    "an atom's name has 1 to {} bytes, and no line break or other control character",
                    longest_name));
            if (!section.is_table())
                section.fail("an atom is a table: write the heading [atom.NAME], with its keys below it");
            section.allow_only({"term", "z", "a", "b", "density"});
            if (!Species::named(name) && !section["z"])
                section.fail("no element from H to Xe has this name, so it needs z and a density");
            name = plain_name(name);
        }
        for (const auto& [name, section] : sections_) {
            if (std::ranges::count(sections_, name, &Section::first) > 1)
                section.fail(name + " has two sections");
        }
    }

    int place_of(const Setting& mention) {
        std::vector<Atom>& atoms = problem_->atoms;
        const std::string name = plain_name(mention.text());
        const auto place = static_cast<int>(std::ranges::find(atoms, name, &Atom::name) - atoms.begin());
        if (place < std::ssize(atoms)) return place;
        if (atoms.size() == max_atoms) mention.fail(fmt::format("a case has at most {} atoms", max_atoms));
        const auto section = std::ranges::find(sections_, name, &Section::first);
        const bool has_section = section != sections_.end();
        atoms.push_back(has_section && section->second["z"] ? supplied(name, section->second)
                                                            : built_in(name, mention));
        if (has_section && !section->second["z"]) atoms.back().term = read_term(section->second);
        return place;
    }

    void warn_of_unused() const {
        for (const auto& [name, section] : sections_) {
            if (std::ranges::count(problem_->atoms, name, &Atom::name) == 0)
                problem_->warnings.push_back(
                    fmt::format("No pair has the atom {}, so its section has no effect.", name));
        }
    }

private:
    using Section = std::pair<std::string, Setting>;

    /// An atom of the user's keeps its spelling.
    std::string plain_name(const std::string& name) const {
        const auto section = std::ranges::find(sections_, name, &Section::first);
        const std::optional<Species> species = Species::named(name);
        if (!species || (section != sections_.end() && section->second["z"])) return name;
        return species->name();
    }

    Atom built_in(const std::string& name, const Setting& mention) const {
        const std::optional<Species> species = Species::named(name);
        if (!species) {
            std::vector<std::string> names(sections_.size());
            std::ranges::transform(sections_, names.begin(), &Section::first);
            const std::string near = nearest_word(name, names);
            mention.fail(fmt::format("there is no atom \"{}\"; {}", abridged(name),
                                     near.empty() ? "write a symbol from H to Xe, as in Ar, Na+ or Mg2+, or "
                                                    "give it z and a density under [atom.NAME]"
                                                  : "did you mean " + near + "?"));
        }
        if (!species->obstacle().empty()) mention.fail(species->obstacle());
        return {.name = name, .species = *species};
    }

    static Term read_term(const Setting& section) {
        if (section["a"] || section["b"] || section["density"])
            section["z"].fail("a density of your own needs the nuclear charge");
        return section["term"] ? static_cast<Term>(section["term"].choice({"hund", "average"})) : Term::hund;
    }

    Atom supplied(const std::string& name, const Setting& section) const {
        const auto z = static_cast<int>(section["z"].integer(1, 200));
        const Setting table = section["density"];
        if (section["term"])
            section["term"].fail("it is for Hartree-Fock densities; leave out either term or z");
        if (!table == !(section["a"] || section["b"]))
            section.fail("beside z, give either a (and b) or density");
        Atom atom{.name = name};
        if (table) {
            if (!table.is_table()) table.fail("write it as { file = \"rho.csv\" }");
            table.allow_only({"file"});
            problem_->inputs.push_back(table["file"].file());
            DensityTable found = read_density_file(table["file"], z, problem_->warnings);
            atom.supplied = std::move(found.density);
            atom.thinned = std::move(found.thinned);
        } else {
            atom.supplied = read_strand_bonham(section, z);
        }
        const Species species = atom.species = {.z = z, .charge = static_cast<int>(atom.supplied->charge())};
        if (const std::optional<Species> named = Species::named(name);
            named ? named->charge != species.charge : species.charge != 0)
            problem_->warnings.push_back(
                fmt::format("The density of {} gives it a net charge of {}.", name, species.charge));
        return atom;
    }

    std::vector<Section> sections_;
    Problem* problem_;
};

void read_pairs(const Setting& top, Problem& problem) {
    const Setting elements = top["elements"];
    if (!elements == !top["pairs"])
        top["pairs"].fail(
            R"(give either pairs = [["Ar", "Kr"]], or elements = ["Ar", "Kr"] for every pair of them)");
    Roster roster(top["atom"], problem);
    if (elements) {
        for (const Setting& name : elements.items(R"(["Ar", "Kr"])")) roster.place_of(name);
        for (int a = 0; a < std::ssize(problem.atoms); ++a) {
            for (int b = a; b < std::ssize(problem.atoms); ++b) problem.pairs.push_back({a, b});
        }
    } else {
        const std::vector<Setting> items = top["pairs"].items(R"([["Ar", "Kr"]])");
        if (items.size() > max_pairs)
            top["pairs"].fail(fmt::format("that is {} pairs, and the limit is {}; name each once",
                                          items.size(), max_pairs));
        for (const Setting& item : items) {
            const std::vector<Setting> names = item.items(2, R"(pairs = [["Ar", "Kr"]])");
            problem.pairs.push_back({roster.place_of(names[0]), roster.place_of(names[1])});
        }
    }
    if (problem.pairs.empty())
        (elements ? elements : top["pairs"]).fail("the list is empty; name at least one");
    roster.warn_of_unused();
}

std::vector<double> read_list(const Setting& list, Index most, double lowest, double highest,
                              const char* what) {
    const std::vector<double> values = list.values(most);
    if (values.empty()) list.fail("the list is empty; give at least one");
    for (const double value : values) {
        if (value < lowest || value > highest)
            list.fail(fmt::format("found {}, but each {} must be positive, from {:g} to {:g}", value, what,
                                  lowest, highest));
    }
    return values;
}

double read_size(const Setting& setting, double fallback, double most) {
    const double size = setting ? setting.number() : fallback;
    if (size < 0 || size > most)
        setting.fail(fmt::format("found {}, but it must be from 0 to {:g}", size, most));
    return size;
}

void read_model(const Setting& section, Problem& problem) {
    Model& model = problem.model;
    const Setting scale = section["scale"];
    if (section["correlation"])
        model.correlation =
            static_cast<Correlation>(section["correlation"].choice({"gordon-kim", "pw92", "none"}));
    model.scale = {1, read_size(scale["kinetic"], 1, 100), read_size(scale["exchange"], 1, 100),
                   read_size(scale["correlation"], 1, 100)};
    if (const Setting electrons = section["rae_electrons"]) {
        if (electrons.number() < 2)
            electrons.fail(
                "it counts the valence electrons of both atoms, or all of them, so it is at least 2");
        problem.suits_one_pair = true;
        model.scale.exchange *= rae_factor(electrons.number());
    }
    if (const Setting terms = section["dispersion"]) {
        if (!terms["b"])
            terms["b"].fail("give the rate of the damping in 1/bohr, which is about 2 for argon");
        if (terms["b"].positive() > 1e3) terms["b"].fail("it is in 1/bohr, and at most 1000");
        model.dispersion = {terms["b"].number(), {read_size(terms["c6"], terms["c6"].number(), 1e12)}};
        for (int n = 8; n <= 16; n += 2)
            model.dispersion->c[n / 2 - 3] = read_size(terms[fmt::format("c{}", n)], 0, std::pow(10, 2 * n));
        if (scale["correlation"] || (section["correlation"] && model.correlation != Correlation::none))
            problem.warnings.emplace_back(
                "Dispersion replaces the correlation, whose form and scale have no effect.");
        model.correlation = Correlation::none;
        problem.suits_one_pair = true;
    }
    if (problem.suits_one_pair && problem.atoms.size() > 1 && (problem.pairs.size() > 1 || problem.lammps))
        problem.warnings.emplace_back(
            "Every pair gets the same dispersion and Rae factor, which can suit only one; for a mixture, run "
            "each pair with its own constants, and take only that pair's results from each run.");
}

void read_quadrature(const Setting& section, Problem& problem) {
    if (const Setting tolerance = section["tolerance"].measured_in(units::hartree, units::of_energy)) {
        problem.tolerance = tolerance.positive();
        if (problem.tolerance < 1e-12) tolerance.fail("rounding errors allow no less than 1e-12 Ha");
    }
    using quadrature::Rule;
    constexpr std::array rules{Rule::gauss, Rule::midpoint, Rule::trapezoid, Rule::simpson};
    const Rule rule =
        rules[section["rule"] ? section["rule"].choice({"gauss", "midpoint", "trapezoid", "simpson"}) : 0];
    const Setting budget = section["max_evaluations"];
    const Index most = budget ? budget.integer(1, quadrature::evaluation_limit) : 20'000'000'000;
    if (rule != Rule::gauss) problem.uniform = {.rule = rule, .max_evaluations = most};
    if (budget && !problem.uniform)
        problem.warnings.emplace_back("quadrature.max_evaluations has no effect on the rule gauss.");
    if (problem.uniform && !section["tolerance"])
        problem.warnings.emplace_back(
            "A uniform rule reaches the default tolerance only far out; set quadrature.tolerance, such as "
            "1e-6.");
}

}  // namespace

std::string Problem::name_of(const Couple& couple) const {
    return atoms[couple.a].name + "/" + atoms[couple.b].name;
}

std::span<const io::Key> keys() {
    return known_keys;
}

Problem read_case(const Case& description) {
    io::check_keys(description.settings, known_keys);
    const Setting top(description);
    Problem problem;
    if (top["distances"]) {
        problem.distances = read_list(top["distances"].measured_in(units::bohr, units::of_length), 1'000'000,
                                      1e-6, 1e9, "distance in bohr");
    } else {
        for (int n = 20; n <= 400; ++n) problem.distances.push_back(n / 20.0);
    }
    if (top["virial"])
        problem.temperatures =
            read_list(top["virial"]["temperatures"].measured_in(units::kelvin, units::of_energy), 10'000,
                      1e-3, 1e6, "temperature in K");
    if (top["lammps"]) problem.lammps = LammpsTable::read(top["lammps"]);
    read_quadrature(top["quadrature"], problem);
    read_pairs(top, problem);
    read_model(top["model"], problem);

    const auto check_rows = [](const Setting& cause, std::size_t pairs, std::size_t each, double most) {
        if (const double rows = static_cast<double>(pairs) * static_cast<double>(each); rows > most)
            cause.fail(fmt::format("{} pairs make {:.3g} rows, and the limit is {:g}", pairs, rows, most));
    };
    check_rows(top["distances"], problem.pairs.size(), problem.distances.size(), max_rows);
    check_rows(top["virial"]["temperatures"], problem.pairs.size(), problem.temperatures.size(), 1e6);
    if (problem.lammps)
        check_rows(top["lammps"]["points"], problem.atoms.size() * (problem.atoms.size() + 1) / 2,
                   problem.lammps->points, max_rows);
    return problem;
}

}  // namespace undula::pair
