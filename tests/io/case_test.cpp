#include "gpe/read_case.hpp"
#include "io/setting.hpp"
#include "io/toml.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

constexpr std::string_view plain = R"(# ψ in a trap
solver = "gpe"
[grid]
points = [64]
box = [[-8, 8]]
[model]
trap = [1]
[evolve]
t_end = 1
dt = 0.01
)";

std::string replaced(std::string_view from, std::string_view to, std::string text = std::string(plain)) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

void read(std::string_view text, const std::vector<std::string>& assignments = {}) {
    gpe::read_case(with(parse_case(text, "a.toml"), assignments));
}

TEST(CaseFile, ReadsTheSameHoweverItWasSaved) {
    const std::string latin = replaced("ψ", "\xB5m");
    std::string little = "\xFF\xFE";
    std::string big = "\xFE\xFF";
    for (const char c : replaced("\n", "\r\n", latin)) {
        little += {c, '\0'};
        big += {'\0', c};
    }
    const std::string expected = to_json(parse_case(plain).settings);
    for (const std::string& text : {"\xEF\xBB\xBF" + replaced("\n", "\r\n"), replaced("\n", "\r"), latin,
                                    little, big, replaced(" = ", "\xC2\xA0=\t")}) {
        EXPECT_EQ(to_json(parse_case(text).settings), expected);
    }
}

TEST(CaseFile, SlipsOfSyntaxGetTheLineAndAHint) {
    const std::vector<std::array<std::string, 2>> cases = {{"dt = 0,01", "Decimals take a point"},
                                                           {"dt = .01", "digit on each side"},
                                                           {"dt = 1/100", "go in quotes"},
                                                           {"dt = “0.01”", "straight quotes"},
                                                           {"t_end = 2", "once"},
                                                           {R"(dt = "C:\data")", "single quotes"}};
    for (const auto& [line, hint] : cases) {
        EXPECT_THAT([&] { read(replaced("dt = 0.01", line)); }, is_refused("a.toml:10", hint));
    }
}

TEST(CaseFile, AnUnknownKeyGetsItsLineAndTheNearestKnownOne) {
    EXPECT_THAT([] { read(replaced("points", "pionts")); },
                is_refused("a.toml:4", "grid.pionts", "\"points\""));
    EXPECT_THAT([] { read(replaced("[model]", "[Model]")); }, is_refused("a.toml:6", "\"model\""));
    EXPECT_THAT([] { read(replaced("[evolve]\n", "")); }, is_refused("a.toml:8", "belongs in [evolve]"));
    EXPECT_THAT([] { read(plain, {"evolve.contact=2"}); }, is_refused("is written model.contact"));
    EXPECT_THAT([] { read(plain, {"model.potential={ fiel = 'a' }"}); }, is_refused("--set", "\"file\""));
}

TEST(CaseFile, ABadValueIsRefusedByItsKey) {
    const std::vector<std::array<std::string, 2>> cases = {{"evolve.dt=0", "positive"},
                                                           {"evolve.dt=nan", "finite"},
                                                           {"evolve.dt=1e-20", "limit"},
                                                           {"evolve.t_end=-1", "positive"},
                                                           {"evolve.order=3", "2, 4 and 6"},
                                                           {"evolve.scheme=adi", "splitting"},
                                                           {"grid.points=[64.5]", "whole"},
                                                           {"grid.points=[1]", "at least 2"},
                                                           {"grid.points=64", "list"},
                                                           {"grid.points=[2, 2, 2, 2]", "axes"},
                                                           {"grid.points=[1e9]", "memory"},
                                                           {"grid.box=[-8, 8]", "[[-8,8]]"},
                                                           {"grid.box=[[8, -8]]", "lower end"},
                                                           {"model.trap=[1, 1]", "list of 1"},
                                                           {"model.trap=[-1]", "negative"},
                                                           {"model.rotation=0.5", "two axes"},
                                                           {"model.contact=1/t", "t = 0"},
                                                           {"model.contact=x", "no meaning"},
                                                           {"model.contact=true", "number"},
                                                           {"model.kinetic=0", "positive"},
                                                           {"model.potential=y", "no meaning"},
                                                           {"model.potential=v.npy", "file ="},
                                                           {"model.dipolar=1", "[model.dipolar]"},
                                                           {"initial.mass=0", "positive"},
                                                           {"initial.psi=t", "no meaning"},
                                                           {"output.every=0", "positive"},
                                                           {"output.fields=['phi']", "psi"},
                                                           {"constants.x=1", "meaning"},
                                                           {"constants.a=2*a", "circle"},
                                                           {"solver=waves", "gpe"}};
    for (const auto& [assignment, cure] : cases) {
        EXPECT_THAT([&] { read(plain, {assignment}); },
                    is_refused(assignment.substr(0, assignment.find('=')), cure));
    }
    EXPECT_THAT([] { read(replaced("dt = 0.01", "")); }, is_refused("a.toml:8", "evolve.dt", "missing"));
    EXPECT_THAT([] { read(plain, {"evolve.scheme=predictor-corrector", "evolve.order=4"}); },
                is_refused("order 2"));
}

TEST(CaseFile, RefusesWhatIsPastItsLimits) {
    std::string deep = "a";
    for (int n = 0; n < 100000; ++n) deep += ".a";
    for (const std::string& text :
         {deep + " = 1", "[" + deep + "]", "b = { c = [1, 2], " + deep + " = 1 }", "'#*'." + deep + " = 1",
          "a = " + std::string(100000, '['), std::string(2 << 20, '\n')}) {
        EXPECT_THAT([&] { parse_case(text); }, is_refused());
    }
    EXPECT_THAT([&] { read(plain, {deep + "=1"}); }, is_refused("parts"));
}

TEST(CaseFile, SetTakesTomlOrElseText) {
    const Value settings =
        with(parse_case(plain), {"grid.box.0.1=9", "model.potential=x^2 == 1", " a.b = [1, 'c']"}).settings;
    EXPECT_EQ(to_json(settings.at("grid.box")), "[[-8,9]]");
    EXPECT_EQ(settings.at("model.potential").text(), "x^2 == 1");
    EXPECT_EQ(to_json(settings.at("a")), R"({"b":[1,"c"]})");
    EXPECT_THAT([] { read(plain, {"model.contact"}); }, is_refused("KEY=VALUE"));
}

TEST(CaseFile, ConstantsMayUseOneAnotherInAnyOrder) {
    const Case description = parse_case("n = 'a + 1'\n[constants]\na = '2*b'\nb = 'e3 + 1.e3'\ne3 = 4");
    EXPECT_EQ(io::Setting(description)["n"].integer(0, 10000), 2009);
}

TEST(Settings, GiveSizesAndListsOfValues) {
    const Case description = parse_case(R"(
        sizes = [4096, "64KiB", "1.5 GiB", "400mb", "2G"]
        lists = [[1, "1/4"], { from = 1, to = 3, count = 3 }, { from = 0, to = 0.3, step = 0.1 }, { from = 2, to = 1, step = 0.75 }]
        bad = ["2 Gbit", "-1GiB", "1,5GiB", { from = 0, to = 1 }, { from = 0, to = 1, step = 0 }]
    )");
    const io::Setting root(description);
    std::vector<double> sizes;
    for (const io::Setting& size : root["sizes"].items("")) sizes.push_back(size.bytes());
    EXPECT_THAT(sizes, testing::ElementsAre(4096, 65536, 1.5 * 0x1p30, 4e8, 0x1p31));

    const std::vector<io::Setting> lists = root["lists"].items("");
    EXPECT_THAT(lists[0].values(9), testing::ElementsAre(1, 0.25));
    EXPECT_THAT(lists[1].values(9), testing::ElementsAre(1, 2, 3));
    EXPECT_THAT(lists[2].values(9), testing::Pointwise(testing::DoubleEq(), {0.0, 0.1, 0.2, 0.3}));
    EXPECT_THAT(lists[3].values(9), testing::ElementsAre(2, 1.25));
    EXPECT_THAT([&] { lists[2].values(3); }, is_refused("lists.2", "limit"));

    const std::vector<io::Setting> bad = root["bad"].items("");
    for (const int n : {0, 1, 2}) EXPECT_THAT([&] { bad[n].bytes(); }, is_refused("512MiB"));
    for (const int n : {3, 4}) EXPECT_THAT([&] { bad[n].values(9); }, is_refused("step"));
}

}  // namespace
}  // namespace undula::test
