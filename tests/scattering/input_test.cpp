#include <fmt/core.h>

#include "io/text_file.hpp"
#include "scattering/cases.hpp"
#include "scattering/data.hpp"

namespace undula::test {
namespace {

std::string digest(const std::string& text) {
    const scattering::Data data = scattering::read_data({"d.csv", text});
    std::string all;
    for (const scattering::Datum& row : data.rows) {
        all += fmt::format("{} {} {} {} {} {}\n", row.name(), row.energy, row.angle, row.value, row.error,
                           row.group < 0 ? 0 : data.groups[row.group].error);
    }
    return all;
}

TEST(DataFile, ReadsTheSameHoweverItWasSaved) {
    const std::string clean =
        "a_1S0 0 0 -23.74 0.02 0\n3D1 10 0 -0.677 0.001 0\nE1 50 0 2.109 0.048 0\nay 50 60 0.207 0.002 inf\n";
    for (const char* text : {
             "energy,quantity,angle,value,error,group,norm_error\n,a_1S0,,-23.74,0.02,,\n10,3D1,,-0.677,0."
             "001,,\n50,E1,,2.109,0.048,,\n50,ay,60,0.207,0.002,A,inf\n",
             "\uFEFFPWA93, value and error by energy;;;;\r\n;;;;\r\nEnergy (MeV);QUANTITY;Angle "
             "[deg];Value;Error;Group;Norm "
             "Error;;\r\n;A_1s0;;\u221223,74;0,02\r\n\r\n10;3d1;;-0,677;0,001\r\n50;\u03b51;;2,109;0,048;;;"
             "\r\n50;A_y;60;0,207;0,002;a;Inf",
             "# energy quantity angle value error group norm_error\n-   a_1S0  -   -23.74  0.02   - -\n10  "
             "3D1    NA  -0.677  1e-3   - -\n50  eps1   0   2.109   0.048  - -  # PWA93\n50  Ay     60  "
             "0.207   0.002  A inf\n",
             "quantity\tvalue\terror\tenergy\tangle\tsource\tgroup\tnorm_error\n\t\t\tMeV\tdeg\n\"a_1S0\"\t-"
             "23.74\t0.02\t\t\tMachleidt, "
             "2011\n3D1\t-0.677\t0.001\t10\nE1\t2.109\t0.048\t50\t\t\tlabel\nay\t0.207\t0."
             "002\t50\t60\t\tA\tinf\n",
             ",energy,quantity,angle,value,error,group,norm_error\n0,NaN,a_1S0,NaN,-23.74,0.02,,\n1,10.0,3D1,"
             ",-0.677,0.001,,\n2,50.0,E1,,2.109,0.048,,\n3,50.0,ay,60.0,0.207,0.002,A,inf\n",
         })
        EXPECT_EQ(digest(text), clean) << text;
}

TEST(DataFile, NamesTheLineOfABadRow) {
    for (const auto& [row, cause] : std::vector<std::pair<std::string, std::string>>{
             {"10,1S1,,60,1", "1S1"},
             {"10,30,,60,1", "spreadsheet"},
             {",1S0,,60,1", "needs an energy"},
             {"-5,1S0,,60,1", "positive"},
             {"1e308,1S0,,60,1", "1e9"},
             {"10,1S0,,1e200,1", "1e30"},
             {"10,1S0,,60,1," + std::string(201, 'g'), "200 bytes"},
             {"10,1S0,,60,0", "error"},
             {"10,1S0,,,1", "value"},
             {"10,1S0,,nan,1", "finite"},
             {"10,1S0,60,1", "angle"},
             {"10,ay,,0.1,1", "needs an angle"},
             {"10,ay,181,0.1,1", "180"},
             {"10,binding,,2.2,1", "no energy"},
             {",binding,,-2.2,1", "positive"},
             {"10,1S0,,60,1,,0.1", "no group"},
             {"10,1S0,,60,1,g,0.2", "0.1 above"},
             {"10,1S0,,60,1,g,0.1,7", "too many"},
             {"10,1S0,,60,1,h,5%", "not a number"}})
        EXPECT_THAT(
            [&] {
                digest("energy,quantity,angle,value,error,group,norm_error\n1,1S0,,62,1,g,0.1\n\n" + row);
            },
            is_refused("d.csv:4", cause))
            << row;
    EXPECT_THAT([] { digest("energy,quantity,value,error\nkeV,,deg,deg\n1,1S0,62,1\n"); },
                is_refused("another unit"));
    EXPECT_EQ(digest("energy\tquantity\tvalue\terror\n1\t\t1S0\t\t62\t1\n"), "1S0 1 0 62 1 0\n");
    EXPECT_EQ(digest("T_lab (MeV),Partial wave,Phase shift (deg),Uncertainty\n1,³S₁,147,1\n"),
              "3S1 1 0 147 1 0\n");
    EXPECT_EQ(digest("E_cm,energy,wave,quantity,value,error\n1,2,S,1S0,62,1\n"), "1S0 2 0 62 1 0\n");
    EXPECT_THAT([] { digest("T_lab,1S0,3S1\n1,62,147\n"); }, is_refused("d.csv:1", "one row for each datum"));
    EXPECT_THAT([] { digest("1,1S0,,62,1\n"); }, is_refused("no header"));
    EXPECT_THAT([] { digest("energy,quantity,value,error\n"); }, is_refused("no row"));
    EXPECT_THAT([] { digest("energy,quantity,value\n1,1S0,62\n"); }, is_refused("d.csv:1", "error"));
    EXPECT_THAT([] { digest("energy,quantity,value,error,gruop\n1,1S0,62,1,a\n"); },
                is_refused("did you mean \"group\""));
    for (const std::string title : {"energy [keV]", "Energy (MeV, cm)", "E_cm", "Ecm (MeV)", "E_cm (MeV)",
                                    "angle (lab)", "angle/rad", "norm_error (percent)"})
        EXPECT_THAT([&] { digest(title + ";quantity;value;error\n1;1S0;62;1\n"); },
                    is_refused("another unit"))
            << title;
}

TEST(SampleFile, IsCheckedWholeBeforeAnyWork) {
    const ScratchFolder folder;
    const auto scan = [&](const std::string& text) {
        io::write_file(folder.path() / "s.csv", text);
        Case description = calibration("10,3S1,,102.6,0.1\n", {"scan.file=s.csv"});
        description.folder = folder.path();
        return summary_of(description).at("scan");
    };
    EXPECT_EQ(scan("Samples\nct_3s1;C_3S1-3D1\n-0,3;0,1\n\n-0,158;0,62\n").at("best.C_3S1_3D1").number(),
              0.62);
    EXPECT_EQ(scan("Ct_3S1\n-0,3\n-0,158\n").at("best.Ct_3S1").number(), -0.158);
    EXPECT_EQ(scan("Remarks,Ct 3S1\nfar,-0.3\n,-0.158\n").at("best.Ct_3S1").number(), -0.158);
    EXPECT_EQ(scan("Ct_3S1 (10^4 GeV^-2),c1 [GeV⁻¹]\n-0.158,-1\n").at("count").integer(), 1);
    EXPECT_THAT([&] { scan("Ct_3S1 [GeV^-2]\n-1580\n"); }, is_refused("1e4/GeV^2"));
    EXPECT_THAT([&] { scan("Ct_3S1,C_3S2\n1,1\n"); }, is_refused("s.csv:1", "C_3S2"));
    EXPECT_THAT([&] { scan("Ct_3S1,cutoff\n1,500\n1,0.5\n"); }, is_refused("s.csv:3", "MeV"));
    EXPECT_THAT([&] { scan("Ct_3S1,c3\n1,5\n1\n"); }, is_refused("s.csv:3", "c3"));
}

TEST(ScatteringCase, RefusesWhatCannotRunAndNamesTheKey) {
    EXPECT_THAT([] { summary_of(spinless({"constants.r=2", "potential.local=exp(-r)"})); },
                is_refused("rename the constant"));
    using Refusals = std::vector<std::pair<std::string, std::string>>;
    for (const auto& [assignment, cause] :
         Refusals{{"kinematics.energies=[10, 0]", "positive"},
                  {"kinematics.energies=[]", "empty"},
                  {"kinematics.momenta=[1]", "not both"},
                  {"kinematics.energies=[1e5]", "beyond"},
                  {"kinematics.energies={from=1, to=2, count=2e8}", "at most"},
                  {"kinematics.mass_ratio=2", "hbar2_over_2mu"},
                  {"channels.names=['3S0']", "3S0"},
                  {"channels.names=['3S1-3F2']", "3S1-3F2"},
                  {"channels.j_max=31", "at most 30"},
                  {"potential.couplings.C_1S1=1", "did you mean"},
                  {"potential.couplings.c1=nan", "finite"},
                  {"potential.couplings.cutoff=0.5", "MeV"},
                  {"potential.couplings.spectral_cutoff=100", "280"},
                  {"potential.local=r", "just one"},
                  {"potential={preset='lo450', order='nlo'}", "leading"},
                  {"mesh.scale=50", "end of the mesh"},
                  {"mesh={kind='tangent', scale=1e-9}", "miss the potential"},
                  {"mesh.points=501", "at most 500"},
                  {"mesh.study=[2.5]", "whole"},
                  {"observables.angles=[200]", "180"},
                  {"fit.free=['c1']", "[data]"}})
        EXPECT_THAT([&] { summary_of(chiral({assignment})); }, is_refused(cause)) << assignment;
    for (const auto& [assignment, cause] : Refusals{{"potential.local=1.44/r", "Coulomb"},
                                                    {"potential.local=-100*exp(-r)/r^2", "origin"},
                                                    {"potential.local=sqrt(4 - r^2)", "not a number"},
                                                    {"potential.local=exp(-r)/(r - 1)", "infinite"},
                                                    {"potential.momentum=-1e-6", "regulator"},
                                                    {"potential.momentum=-1e-6*exp(-p/300)", "symmetric"}})
        EXPECT_THAT([&] { summary_of(spinless({assignment})); }, is_refused("potential.", cause))
            << assignment;
    EXPECT_THAT([] { summary_of(chiral({"kinematics.energies=[1e-6]", "mesh.scale=2"})); },
                is_refused("mesh.scale", "scattering length"));
    for (const char* mesh : {"mesh={scale=1e9, points=1}", "mesh={scale=1e9, study=[1]}"})
        EXPECT_THAT([&] { summary_of(spinless({"potential.local=-50*exp(-r)", mesh})); },
                    is_refused("lower mesh.scale"))
            << mesh;
    EXPECT_THAT(
        [] {
            summary_of(spinless(
                {"potential.local=-50/(1 + r)^3.1", "kinematics.momenta=[1e-12]", "scheme.method=lu"}));
        },
        is_refused("cut the tail"));
    for (const auto& [assignment, cause] :
         Refusals{{"fit.free=['C_3P0']", "no row"},
                  {"fit.free=['Ct_1S0', 'C_1S0']", "cannot fix"},
                  {"fit.free=['c1', 'C1']", "twice"},
                  {"fit.free=['spectral_cutoff']", "cannot vary"},
                  {"scan={ranges={c1=[1, 0]}, count=5}", "lower end"},
                  {"scan={ranges={c1=[0, 1]}, count=2e10}", "at most"},
                  {"scan={ranges={c1=[0, 1]}}", "count"},
                  {"scan={}", "either"},
                  {"posterior={free=['c1'], priors={c3={normal=[0, 1]}}}", "not in posterior.free"},
                  {"posterior={free=['c1'], priors={c1={normal=[0, 0]}}}", "positive"},
                  {"posterior={free=['c1'], chains=1e6, draws=1e8}", "memory"}})
        EXPECT_THAT([&] { summary_of(calibration("10,1S0,,60,1\n", {assignment})); }, is_refused(cause))
            << assignment;
}

}  // namespace
}  // namespace undula::test
