#include <cmath>
#include <fstream>
#include <functional>

#include "pair/cases.hpp"
#include "pair/hartree_fock.hpp"

namespace undula::test {
namespace {

double hydrogen(double r) {
    return std::exp(-2 * r) / pi;
}

/// Rows at r = 0, `step`, ... `end`, each printed by `format`.
std::string rows_of(const std::function<double(double)>& rho, const char* format = "{},{}\n",
                    double step = 0.02, double end = 25) {
    std::string rows;
    for (int n = 0; n * step <= end; ++n) rows += fmt::format(fmt::runtime(format), n * step, rho(n * step));
    return rows;
}

Value from_table(const std::string& text, int z = 1) {
    const ScratchFolder folder;
    std::ofstream(folder.path() / "rho.csv") << text;
    return summary_of(
        pair_case("X", "X",
                  {fmt::format("atom.X={{z = {}, density.file = '{}/rho.csv'}}", z, folder.path().string()),
                   "distances=[1.4, 4]"}));
}

auto is_hydrogen(double tolerance) {
    return testing::ResultOf([](const Value& summary) { return numbers(summary.at("pairs.0.u")); },
                             are_near({8.9608484227e-2, -5.5371006043e-4}, tolerance));
}

TEST(DensityTable, GivesTheSameCurveHoweverItIsLaidOut) {
    EXPECT_THAT(from_table("r,rho\n" + rows_of(hydrogen)), is_hydrogen(1e-10));
    EXPECT_THAT(from_table(rows_of(hydrogen, "{} {}\r\n")), is_hydrogen(1e-10));
    EXPECT_THAT(from_table("Rho;n;R [bohr]\n" + rows_of(hydrogen, "{1};0;{0}\n")), is_hydrogen(1e-10));
    EXPECT_THAT(from_table(rows_of(hydrogen, "{},{}\n", 0.5, 8)), is_hydrogen(1e-10));  // log rho is a line
}

TEST(DensityTable, IsAsGoodAsItsDigitsAndSaysSo) {
    EXPECT_THAT(from_table(rows_of(hydrogen, "{:.2f},{:.5e}\n")),
                testing::AllOf(is_hydrogen(1e-6), warns("digits")));
    EXPECT_THAT(from_table(rows_of(hydrogen, "{:.2f},{:.8f}\n")),
                is_hydrogen(1e-6));  // its tail is rounded to 0
    EXPECT_THAT(from_table(rows_of(hydrogen, "{},{}\n", 0.02, 4)), warns("guessed tail"));
    EXPECT_THAT(from_table(rows_of([](double r) { return 1.002 * hydrogen(r); })),
                testing::AllOf(is_hydrogen(1e-10), warns("scaled to 1")));
}

/// Helium's tail is no plain exponential, so each of these tables leaves something to guess.
TEST(DensityTable, CountsItsRowsAndItsTailInTheError) {
    const pair::Density helium = pair::solve_hartree_fock({.z = 2}, pair::Term::hund).density;
    const Numbers exact = numbers(summary_of(pair_case("He", "He", {"distances=[1.4, 4]"})).at("pairs.0.u"));
    for (const auto& [step, end] : {std::pair(0.1, 15.0), {0.02, 15.0}, {0.002, 5.0}}) {
        const Value found = from_table(rows_of(helium, "{},{}\n", step, end), 2).at("pairs.0");
        EXPECT_THAT(numbers(found.at("u")), are_near(exact, found.at("error").number())) << step;
        EXPECT_LT(found.at("error").number(), 1e-3) << step;
    }
}

TEST(DensityTable, IsNotTakenInAngstromUnawares) {
    const std::string rows = rows_of([](double r) { return hydrogen(r / 0.529177) / std::pow(0.529177, 3); });
    EXPECT_THAT(from_table(rows), warns("angstrom"));
    for (const char* header : {"r [nm],rho\n", "r_angstrom,rho\n", "r_A,rho_A3\n", "r pm,rho\n"})
        EXPECT_THAT([&] { from_table(header + rows); }, is_refused("another unit")) << header;
}

TEST(DensityTable, MakesAnIonOfWhatLacksElectrons) {
    const Value summary = from_table(rows_of([](double r) { return 8 * hydrogen(2 * r); }), 2);
    EXPECT_EQ(summary.at("atoms.X.charge").integer(), 1);
    EXPECT_THAT(numbers(summary.at("pairs.0.u")),
                are_near(numbers(summary_of(pair_case("He+", "He+", {"distances=[1.4, 4]"})).at("pairs.0.u")),
                         1e-10));
}

TEST(DensityTable, IsRefusedWithTheReason) {
    const auto reading = [](const std::string& text) { return [=] { from_table(text); }; };
    EXPECT_THAT(reading(rows_of([](double r) { return r == 1 ? -1e-3 : hydrogen(r); })),
                is_refused("atom.X", "51", "negative"));
    EXPECT_THAT(reading(rows_of([](double r) { return 1.3 * hydrogen(r); })), is_refused("1.3 electrons"));
    EXPECT_THAT(reading(rows_of([](double r) { return 4 * pi * r * r * hydrogen(r); })),
                is_refused("4 pi r^2"));
    EXPECT_THAT(reading(rows_of([](double) { return 1e-3; })), is_refused("died away"));
    EXPECT_THAT(reading(rows_of(hydrogen) + "3,1e-3\n"), is_refused("sort the rows"));
    EXPECT_THAT(reading("0,1\n1,0.1\n"), is_refused("8 rows"));

    // A kink among crowded rows, which without every other row leads steeply up to the nucleus.
    std::string kinked = fmt::format("0,{}\n", hydrogen(0));
    for (int n = 0; n < 60; ++n)
        kinked +=
            fmt::format("{},{}\n", 1e-3 + n * 1e-9, hydrogen(1e-3) * (n == 1 ? 1.001 : (n == 2 ? 0.999 : 1)));
    for (int n = 1; n < 1000; ++n) kinked += fmt::format("{},{}\n", n * 0.02, hydrogen(n * 0.02));
    EXPECT_THAT(reading(kinked), is_refused("too steep"));
}

TEST(PairCase, IsRefusedByItsKey) {
    const auto running = [](const char* atom, const std::vector<std::string>& assignments) {
        return [=] { summary_of(pair_case(atom, "He", assignments)); };
    };
    EXPECT_THAT(running("Xx", {}), is_refused("Xx", "H to Xe"));
    EXPECT_THAT(running("O2-", {}), is_refused("O2-"));
    EXPECT_THAT(running("H+", {}), is_refused("H+"));
    EXPECT_THAT(running("X", {"atom.X={z = 2, a = [[0.9, 2]]}"}), is_refused("atom.X.a", "sum to 1"));
    EXPECT_THAT(running("X", {"atom.X={z = 2, a = [[1.5, 1], [-0.5, 9]]}"}),
                is_refused("atom.X", "negative"));
    EXPECT_THAT(running("X", {"atom.X={z = 2, a = [[1, 1e-20]]}"}), is_refused("atom.X", "400 bohr"));
    EXPECT_THAT(running("He", {"distances=[1, 0]"}), is_refused("distances", "positive"));
    EXPECT_THAT(running("He", {"distances=['3 eV']"}), is_refused("distances"));
    EXPECT_THAT(running("He", {"elements=['He']"}), is_refused("either pairs"));
    EXPECT_THAT(running("He", {"model.dispersion.c6=1"}), is_refused("model.dispersion.b"));
    EXPECT_THAT(running("He", {"quadrature.tolerance=1e-15"}), is_refused("1e-12"));
    EXPECT_THAT(running("He", {"virial.temperatures=[-1]"}), is_refused("temperature"));
    EXPECT_THAT(running("He", {"lammps.from=0"}), is_refused("lammps.from"));
    EXPECT_THAT(running("He", {"lammps={to = 8, switch = [7, 9]}"}), is_refused("lammps.switch"));
}

TEST(PairCase, LimitsItsListsAndItsNames) {
    const auto with_atoms = [](const std::vector<std::string>& names) {
        Value::Table atoms;
        for (const std::string& name : names) atoms.push_back({name, Value::Table{{"z", 2}}});
        Case description = pair_case("He", "He");
        description.settings.set("atom", atoms);
        return [=] { summary_of(description); };
    };
    for (const std::string& name : {std::string(), std::string("a\nb"), std::string(61, 'a')})
        EXPECT_THAT(with_atoms({name}), is_refused("1 to 60 bytes")) << name;
    std::vector<std::string> names(201);
    for (std::size_t n = 0; n < names.size(); ++n) names[n] = fmt::format("X{}", n);
    EXPECT_THAT(with_atoms(names), is_refused("200 atoms"));

    Case repeated = pair_case("He", "He");
    repeated.settings.set("pairs", Value::List(40'001, Value::List{"He", "He"}));
    EXPECT_THAT([&] { summary_of(repeated); }, is_refused("pairs", "40000"));
}

TEST(Profile, HasACellForEveryRadius) {
    for (const double r : {-1.0, 0.0, std::nan(""), -std::nan("")})
        EXPECT_EQ(pair::Profile::cell_of(r), 0) << r;
    EXPECT_EQ(pair::Profile::cell_of(HUGE_VAL), pair::Profile::cell_count - 1);
}

TEST(PairCase, TakesLengthsWithTheirUnits) {
    const Value summary =
        summary_of(pair_case("He", "He", {"distances=[2, '2 bohr', '0.3 nm', '3Å', '300 pm']"}));
    const double bohrs = 0.3 / 0.0529177210903;
    EXPECT_THAT(numbers(summary.at("distances")), are_near({2, 2, bohrs, bohrs, bohrs}, 1e-14));
    const Case named = pair_case("He", "He", {"constants={r = 5, r_nm = 7}", "distances=['r_nm', 'r bohr']"});
    EXPECT_THAT(numbers(summary_of(named).at("distances")), testing::ElementsAre(7, 5));
}

TEST(PairCase, ListsEveryPairOfItsElementsInOrder) {
    const Value summary = summary_of(parse_case("solver = 'pair'\nelements = ['ne', 'He']"));
    std::string names;
    for (const Value& found : summary.at("pairs").list())
        names += found.at("atoms.0").text() + found.at("atoms.1").text() + " ";
    EXPECT_EQ(names, "NeNe NeHe HeHe ");
}

}  // namespace
}  // namespace undula::test
