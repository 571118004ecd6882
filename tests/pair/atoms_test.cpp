#include <cmath>

#include "pair/hartree_fock.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

using namespace pair;

HartreeFock solve(const char* name, Term term = Term::hund) {
    return solve_hartree_fock(*Species::named(name), term);
}

TEST(Species, AreNamedAsChemistsWriteThem) {
    for (const auto& [typed, name, shells] : {std::tuple("he", "He", "1s2"),
                                              {"NA+", "Na+", "1s2 2s2 2p6"},
                                              {"Mg++", "Mg2+", "1s2 2s2 2p6"},
                                              {"Cl-", "Cl-", "1s2 2s2 2p6 3s2 3p6"},
                                              {"Cr", "Cr", "1s2 2s2 2p6 3s2 3p6 3d5 4s1"},
                                              {"Fe2+", "Fe2+", "1s2 2s2 2p6 3s2 3p6 3d6"}}) {
        EXPECT_EQ(Species::named(typed)->name(), name);
        EXPECT_EQ(describe(Species::named(typed)->configuration()), shells);
    }
    for (const char* name : {"", "Xx", "Ar+-", "2Ar", "Na+x"}) EXPECT_FALSE(Species::named(name)) << name;
}

TEST(HartreeFock, IsExactForOneElectron) {
    for (const char* name : {"H", "Ne9+"}) {
        const auto [energy, orbital, density] = solve(name);
        const double z = density.z();
        EXPECT_NEAR(energy / (z * z), -0.5, 1e-12);
        EXPECT_NEAR(density.r2() * z * z, 3, 1e-9);
        for (const double x : {0.0, 0.3, 1.0, 5.0})
            EXPECT_NEAR(density(x / z) * pi / (z * z * z) * std::exp(2 * x), 1, 1e-8) << name << x;
    }
}

/// Published limits of numerical Hartree-Fock, to 1e-9 Ha or better.
TEST(HartreeFock, ReachesTheLimit) {
    for (const auto& [name, limit] : {std::pair("He", -2.861679995612),
                                      {"Be", -14.573023168316},
                                      {"C", -37.688618962962},
                                      {"N", -54.400934208503},
                                      {"Ar", -526.817512802723},
                                      {"Zn", -1777.848116191361},
                                      {"Xe", -7232.138363871841},
                                      {"Li+", -7.236415201452},
                                      {"H-", -0.487929734371}})
        EXPECT_NEAR(solve(name).energy, limit, 1e-8) << name;
    EXPECT_NEAR(solve("C", Term::average).energy, -37.659698065, 1e-8);
}

/// The energies of Koga, Kanayama, Watanabe and Thakkar are upper bounds, within 1e-5 Ha of the limit.
TEST(HartreeFock, LiesJustBelowKogasOpenShells) {
    for (const auto& [name, bound] : {std::pair("Li", -7.432726929),
                                      {"Si", -288.854362454},
                                      {"Cr", -1043.356375551},
                                      {"Fe", -1262.443664689},
                                      {"I-", -6918.075874765}}) {
        EXPECT_THAT(bound - solve(name).energy, testing::AllOf(testing::Gt(-1e-9), testing::Lt(1e-5)))
            << name;
    }
}

TEST(HartreeFock, GivesEveryElementItsElectronsAndKatosCusp) {
    for (int z = 1; z <= 54; ++z) {
        const Density density = solve_hartree_fock({.z = z}, Term::hund).density;
        const double step = 1e-5 / z;
        EXPECT_NEAR(density.electrons(), z, 1e-10);
        EXPECT_NEAR(std::log(density(step) / density(2 * step)) / step / (2 * z), 1, 1e-4) << z;
    }
}

TEST(HartreeFock, IsConvergedInItsBasis) {
    const Density usual = solve("K").density;
    const Density finer = solve_hartree_fock({.z = 19}, Term::hund, 13, 18).density;
    for (const double r : {0.01, 0.3, 1.0, 4.0, 12.0}) EXPECT_NEAR(usual(r) / finer(r), 1, 1e-7) << r;
}

TEST(HartreeFock, ReportsAnElectronThatIsNotBound) {
    EXPECT_THAT([] { solve("Ne-"); }, testing::ThrowsMessage<RunError>(testing::HasSubstr("Ne-")));
}

}  // namespace
}  // namespace undula::test
