#include "gpe/gas.hpp"

#include <fmt/core.h>

#include <cmath>

#include "support.hpp"

namespace undula::test {
namespace {

UNDULA_ON_EACH_DEVICE(Gas);

// CODATA's, in SI units.
constexpr double hbar = 1.0545718176461565e-34;
constexpr double dalton = 1.66053906660e-27;
constexpr double bohr = 5.29177210903e-11;

Case rubidium(const std::vector<std::string>& assignments) {
    return with(condensate({32, 32, 32}, {7, 7, 7},
                           {"gas={ species = 'Rb87', number = 2000, scattering_length = '100 a0', trap = "
                            "['100 Hz', '100 Hz', '100 Hz'] }"}),
                assignments);
}

TEST(Species, HaveTheirPublishedDipolarLengths) {
    const Numbers expected{0, 0, 0, 0, 0, 15.1, 65.5, 66.3, 129.2, 130.8};
    for (std::size_t n = 0; n < expected.size(); ++n)
        EXPECT_NEAR(gpe::species.at(n).dipolar_length() * 1e-6 / bohr, expected[n], 0.1)
            << gpe::species.at(n).name;
}

TEST(Fluctuations, MatchTabulatedValuesAndAreSmoothThroughZero) {
    EXPECT_NEAR(gpe::exact_fluctuations(1, 0), 1, 1e-15);
    EXPECT_NEAR(gpe::exact_fluctuations(1, 1e-9), 1, 1e-14);
    EXPECT_NEAR(gpe::exact_fluctuations(1, 0.5), 1.38992588054564, 1e-13);
    EXPECT_NEAR(gpe::exact_fluctuations(1, 1), 2.59807621135332, 1e-13);
    EXPECT_NEAR(gpe::exact_fluctuations(4, 5.6), 32 * 4.15363114348718, 1e-11);
    EXPECT_NEAR(gpe::exact_fluctuations(1e-9, 1), gpe::exact_fluctuations(-1e-9, 1), 1e-8);
    EXPECT_EQ(gpe::exact_fluctuations(-3, 1), 0);
    EXPECT_EQ(gpe::quadratic_fluctuations(1, 2), 7);
}

TEST_P(Gas, ACaseInLaboratoryUnitsEqualsItsDimensionlessTwin) {
    const Case laboratory = condensate(
        {32, 32, 40}, {4, 4, 6},
        {"gas={ species = 'Dy164', number = 3000, scattering_length = '140 a0', rotation = '20 Hz' }",
         "gas.dipolar_length=6.9 nm", "gas.trap=['0.15 kHz', 120, '100Hz']",
         "model={ potential = '30*sin(x + t)', dipolar = { axis = [1, 0, 2] } }", "ground_state={}",
         "evolve={ t_end = '500 us', dt = 0.01, model = { absorber = 'z^2' } }",
         "evolve.gas.loss=1e-28 cm^6/s",
         "evolve.gas.scattering_length={ formula = '140 - 20*t', unit = 'a0' }"});

    const double time = 163.9291819 * dalton * 1e-12 / hbar;  // for a length of 1 um
    const double hertz = 2 * pi * time;
    const double ms = time * 1e3;
    const std::string a = fmt::format("((140 - 20*t*{})*{})", ms, bohr * 1e6);
    const Case twin = condensate(
        {32, 32, 40}, {4, 4, 6},
        {fmt::format("constants={{ Hz = {}, ms = {}, N = 3000, add = 6.9e-3 }}", hertz, ms),
         "model={ trap = ['150*Hz', '120*Hz', '100*Hz'], rotation = '20*Hz' }",
         "model.potential=30*Hz*sin(x + t*ms)", "model.dipolar={ strength = '4*pi*N*add', axis = [1, 0, 2] }",
         fmt::format("model.contact=4*pi*N*{}", a),
         fmt::format("model.lhy=128*sqrt(pi)/3*N^1.5*sqrt({0})*({0}^2 + 1.5*add^2)", a), "ground_state={}",
         fmt::format("evolve={{ t_end = '0.5/ms', dt = '0.01/ms', model = {{ absorber = 'Hz*z^2', loss = "
                     "'1e-4*N^2*{}' }} }}",
                     time)});

    const Value found = summary_of(with(laboratory, {"gas.lhy=quadratic"}), resources());
    const Value expected = summary_of(twin, resources());
    const auto ratio = [&](const std::string& key) {
        return found.at(key).number() / expected.at(key).number();
    };
    for (const std::string section : {"ground_state", "final"}) {
        EXPECT_NEAR(ratio(section + ".mass") / 3000, 1, 1e-9);  // the ground states' tolerance
        EXPECT_NEAR(ratio(section + ".energy") * hertz / 3000, 1, 1e-9);
        EXPECT_NEAR(ratio(section + ".parts.lhy") * hertz / 3000, 1, 1e-8);
        EXPECT_NEAR(ratio(section + ".mu") * hertz, 1, 1e-9);
        EXPECT_NEAR(ratio(section + ".width.2"), 1, 1e-8);
    }
    EXPECT_NEAR(found.at("couplings.epsilon_dd").number(), 6.9e-9 / (140 * bohr), 1e-14);
    EXPECT_NEAR(summary_of(with(laboratory, {"evolve=[]"}), resources()).at("couplings.lhy").number() /
                    found.at("couplings.lhy").number(),
                gpe::exact_fluctuations(140 * bohr, 6.9e-9) / gpe::quadratic_fluctuations(140 * bohr, 6.9e-9),
                1e-12);
}

TEST_P(Gas, FrozenAxesGiveTheEnergiesOfTheGaussianThatTheyStandFor) {
    const Case full = rubidium({"gas.trap=[100, 150, 200]", "gas.lhy=exact", "grid.points=[64, 64, 64]",
                                "gas.loss=1e-39 m^6/s", "evolve={ t_end = 1e-5, dt = 1e-5 }"});
    const Case pair =
        with(full, {"gas.lhy=none", "gas.loss=0", "gas.species=['Rb87', 'K39']", "gas.number=[2000, 500]",
                    "gas.scattering_length=[['100 a0', '30 a0'], ['30 a0', '-5 a0']]"});
    for (const char* const grid : {"grid={ points = [64, 64], box = [[-7, 7], [-7, 7]] }",
                                   "grid={ points = [64], box = [[-7, 7]] }"}) {
        const auto ratio = [&](const Case& description, const char* key) {
            return summary_of(with(description, {grid}), resources()).at(key).number() /
                   summary_of(description, resources()).at(key).number();
        };
        EXPECT_NEAR(ratio(full, "initial.parts.contact"), 1, 1e-9);
        EXPECT_NEAR(ratio(full, "initial.parts.lhy"), 1, 1e-9);
        EXPECT_NEAR(ratio(full, "mass_drift"), 1, 1e-4);  // a difference of 1e-7 of the mass
        EXPECT_NEAR(ratio(pair, "initial.parts.contact"), 1, 1e-8);
    }
}

TEST_P(Gas, IdealSpeciesHaveTheZeroPointEnergyWhateverTheirMass) {
    const Value summary = summary_of(rubidium({"gas.species=['Rb87', 'Cs133']", "gas.number=[10, 30]",
                                               "gas.scattering_length=0", "evolve={ t_end = 1, dt = 0.05 }"}),
                                     resources());
    EXPECT_NEAR(summary.at("final.energy").number() / 40, 150, 1e-5);
    EXPECT_NEAR(summary.at("final.width.0").number(), summary.at("initial.width.0").number(), 1e-7);
}

TEST(Gases, AnAxisThatIsNotFrozenDrawsAWarning) {
    const Case flat = rubidium({"gas.species=87rb", "grid={ points = [48, 48], box = [[-8, 8], [-8, 8]] }"});
    EXPECT_THAT(to_json(summary_of(flat).at("warnings")), testing::HasSubstr("not frozen"));
    EXPECT_THAT(summary_of(with(flat, {"gas.trap.2=20 kHz"})).at("warnings").list(), testing::IsEmpty());
}

TEST(Gases, SlipsWithUnitsAreRefusedWithTheCure) {
    const auto reading = [](const std::vector<std::string>& assignments) {
        return [=] { summary_of(rubidium(assignments)); };
    };
    EXPECT_THAT(reading({"gas.scattering_length=100"}), is_refused("gas.scattering_length", "100 um", "a0"));
    EXPECT_THAT(reading({"gas.scattering_length=100 Hz"}), is_refused("no unit here", "a0"));
    EXPECT_THAT(reading({"gas.scattering_length=(100 - t) a0"}), is_refused("formula", "unit"));
    EXPECT_THAT(reading({"gas.rotation={ formula = 't' }"}), is_refused("gas.rotation.unit", "Hz"));
    EXPECT_THAT(reading({"gas.scattering_length=5.3e-9"}), is_refused("give the unit"));
    EXPECT_THAT(reading({"gas.loss=1.3e-41"}), is_refused("gas.loss", "m^6/s"));
    EXPECT_THAT(reading({"gas.trap.0=2*pi*50 Hz"}), is_refused("gas.trap.0", "leave out the 2 pi"));
    EXPECT_THAT(reading({"gas.species=Rb85"}), is_refused("gas.species", "Dy164"));
    EXPECT_THAT(reading({"gas={ species = 'Rb87', scattering_length = 0 }"}), is_refused("gas.number"));
    EXPECT_THAT(reading({"initial.mass=1"}), is_refused("initial.mass", "gas.number"));
    EXPECT_THAT(reading({"model.contact=1"}), is_refused("model.contact", "gas.scattering_length"));
    EXPECT_THAT(reading({"gas.rotation=100 Hz", "ground_state={}"}), is_refused("gas.rotation", "100"));
    EXPECT_THAT(reading({"gas.species=['Rb87', 'Dy164']"}), is_refused("magnetic moment"));
    EXPECT_THAT(reading({"grid={ points = [8], box = [[-1, 1]] }", "gas.trap=[100]"}),
                is_refused("three frequencies"));
    EXPECT_THAT(reading({"evolve={ t_end = 1, dt = 1, gas = { number = 5 } }"}), is_refused("cannot change"));
}

}  // namespace
}  // namespace undula::test
