#include "io/table_reader.hpp"

#include <fmt/core.h>

#include <array>
#include <random>

#include "io/text_file.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

using Rows = std::vector<std::vector<double>>;
using Titles = std::vector<std::string>;

io::TableReader open(std::string_view bytes) {
    const ScratchFolder folder;
    io::write_file(folder.path() / "a.csv", bytes);
    return io::TableReader(folder.path() / "a.csv");
}

Rows rows_in(std::string_view bytes) {
    io::TableReader table = open(bytes);
    Rows rows;
    while (table.next()) {
        rows.emplace_back();
        for (std::size_t n = 0; n < table.width(); ++n) {
            if (table.is_numeric(n)) rows.back().push_back(table.number(n));
        }
    }
    return rows;
}

void expect_read_as(const Rows& expected, const std::vector<std::string>& files) {
    for (const std::string& file : files) {
        SCOPED_TRACE(file.substr(0, 200));
        EXPECT_NO_THROW(EXPECT_EQ(rows_in(file), expected));
    }
}

/// Each case is a file, the line to blame and the cause.
void expect_refused(const std::vector<std::array<std::string, 3>>& cases) {
    for (const auto& refusal : cases) {
        EXPECT_THAT([&] { rows_in(refusal[0]); }, is_refused("a.csv:" + refusal[1], refusal[2]))
            << refusal[0].substr(0, 200);
    }
}

std::string utf16(std::string_view latin, bool big_endian) {
    std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
    for (const char c : latin) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
    return bytes;
}

Rows two_rows() {
    return {{0, -1.5}, {0.25, 20}};
}

TEST(TableReader, ReadsTheSameInAnyEncodingAndWithAnyLineEnds) {
    const std::string latin = "t [\xB5s],v\r\n0,-1.5\r\n0.25,\xA0 20\r\n";
    expect_read_as(two_rows(), {latin, utf16(latin, false), utf16(latin, true), "\uFEFF0,-1.5\n0.25,20",
                                "0,-1.5\r0.25,20\r", "0,-1.5\r\r\n0.25,20\r\n\x1A"});
    EXPECT_EQ(open(latin).titles(), (Titles{"t [µs]", "v"}));
}

TEST(TableReader, FindsTheSeparatorAndTheDecimalMark) {
    expect_read_as(two_rows(),
                   {"0, -1.5\n0.25, 20", "0;-1,5\n0,25;20", "0;-1.5\n0.25;20", "0\t-1,5\n0,25\t20",
                    "  0   -1,5\n0,25 20 ", "0\t\t-1.5\n0.25\t20", "0 -1.5\n0.25\t20", "0,\t-1.5\n0.25,\t20",
                    "0,\"-1,5\"\n\"0,25\",\"20\"", "sep=;\n0;-1,5\n0,25;20", "sep=|\n0|-1.5\n0.25|20",
                    "+0 \u22121.5\n2.5D-01\u00A02E+1", "1e-400 -1.5\n.25 20."});
    expect_read_as({{1, 2}, {3, 4}},
                   {"1,2\n3,4", "x,y\n1,2\n3,4", "# receivers\n1,2\n3,4", "sep=,\nTitle\n1,2\n3,4"});
    expect_read_as({{1.5}, {3.25}},
                   {"x [m]\n1,5\n3,25", "sep=;\n1,5\n3,25", "name x\nA 1,5\nB 3,25", "1.5\n3.25"});
}

TEST(TableReader, PassesOverWhatSurroundsTheNumbers) {
    expect_read_as(two_rows(),
                   {"Ricker wavelet at 25 Hz\n\nt,v\n0,-1.5\n0.25,20", "dt = 0.25\nn: 2\n0 -1.5\n0.25 20",
                    "Length,2\nStep,0.25\nGain,1\nDate,2024-01-05\n,\nt,v\n0,-1.5\n0.25,20",
                    "% a\n0,-1.5 # b, c\n// 1,2\n\n,,\n0.25,20 % d\n# e", "t,v,\n0,-1.5,\n0.25,20,,",
                    ";;t;v\n;;0;-1,5\n;;0,25;20", ",0,-1.5\n,0.25,20", ",t,v\n0,0,-1.5\n1,0.25,20",
                    ",0,1\n0,0,-1.5\n1,0.25,20", ",v\n0.0,-1.5\n0.25,20", "Well 1\t0\t-1.5\nWell 2\t0.25\t20",
                    "Well #1,0,-1.5\n\"a, \"\"b\"\"\",0.25,20"});
}

TEST(TableReader, FindsTheHeaderAmongTitlesCommentsAndUnits) {
    for (const std::string above : {"z,x", "# z x", "# z, x", "Two receivers\n\"Z\" , \"X\"", "z [m],x (m)",
                                    "z/m,x_m", "z,x\nm,m", "z,x\nm,-", "z,x\n[ft],[ft]\n", "z x\n--- ---",
                                    "# z x\n# in metres", "z [m]  x [m]", "z,x\n# 3,4"}) {
        for (const std::string rows : {"\n1.5,2\n3,4", "\n1.5 2\n3 4"}) {
            const io::TableReader table = open(above + rows);
            EXPECT_EQ(table.column("z"), 0) << above << rows;
            EXPECT_EQ(table.column("X"), 1) << above << rows;
            EXPECT_FALSE(table.column("y"));
        }
    }
    EXPECT_EQ(open("1,2\n3,4").titles(), Titles{});
    EXPECT_EQ(open(",name,x\n0,A,1.5").titles(), (Titles{"name", "x"}));
    EXPECT_THAT([] { open("x [m],x [ft]\n1,2").column("x"); }, is_refused("2 columns", "\"x\""));
}

TEST(TableReader, LeavesTextAndEmptyCellsToItsCaller) {
    io::TableReader table = open("name,x,error\nA,1.5,\nB,2.5,0.1\n");
    EXPECT_FALSE(table.is_numeric(0));
    ASSERT_TRUE(table.next());
    EXPECT_EQ(table.number(1), 1.5);
    EXPECT_THAT([&] { table.number(2); }, is_refused("a.csv:2", "column 3 (error)", "empty"));
    ASSERT_TRUE(table.next());
    EXPECT_THAT([&] { table.fail("outside the grid"); }, is_refused("a.csv:3: outside the grid"));
    EXPECT_FALSE(table.next());
}

TEST(TableReader, ASlipInTheFirstOrLastRowIsNoTitleOrFooter) {
    expect_refused({{"O.5,1\n1,2\n2,3", "1", "\"O.5\""},
                    {"t,v\nabc,1\n1,2\n2,3", "2", "\"abc\""},
                    {"0.5 1\n1,2\n2,3", "1", "too few"},
                    {"1.x\n2\n3", "1", "\"1.x\""},
                    {"#N/A,1\n1,2\n2,3", "1", "#N/A"},
                    {"A,1,2\nB,tbd,tbd\nC,3,4", "2", "\"tbd\""},
                    {"name,x,y\nA,,\nB,1,2\nC,3,4", "2", "empty"},
                    {"A,,\nB,1,2\nC,3,4", "1", "empty"},
                    {"name,east,north\nA,-,-\nB,1,2\nC,3,4", "2", "\"-\""},
                    {"t,v\nabc,def\n1,2\n2,3", "2", "\"abc\""},
                    {"Far North Pole Station 1 2\nB 1 2\nC 3 4", "1", "too many"},
                    {"A,1,2\nB,3,4\nTotal,4,6", "3", "summary"},
                    {"1.5,2\n2,3\n3", "3", "too few"},
                    {"1,2\n2,3\n\nthe end", "4", "start it with #"},
                    {"1,2\n2,3\n3,4,5", "3", "too many"},
                    {"1,2\n2,3\n3,\"4", "3", "quote"},
                    {"1,2\n2,3\nt,v\n3,4", "3", "\"t\""}});
}

TEST(TableReader, RefusesWhatIsNotAFiniteNumber) {
    for (const std::string cell :
         {"nan", "-inf", "1e999", "1.#INF", "5 %", "1.2.3", "0x10", "--1", "1 000"}) {
        expect_refused({{"1,2\n3," + cell + "\n5,6", "2", "column 2 has \"" + cell}});
    }
}

TEST(TableReader, RefusesWhatCouldBeReadInTwoWays) {
    expect_refused({{"0,5;1\n1,5;1.234", "2", "thousands"},
                    {"0.5\t1\n1.5\t1,234", "2", "thousands"},
                    {"1\t1,234\n2\t2,500", "1", "thousands"},
                    {"1;1.234\n2;2.500", "1", "thousands"},
                    {"1;1.234,5\n2;2.500,5", "1", "thousands"},
                    {"1\t1 234\n2\t2 500", "1", "thousands"},
                    {"Receivers\n10,25\n20,75", "2", "sep="},
                    {"1,05\n2,5", "1", "sep="},
                    {"Well 1,10\nWell 2,20", "1", "sep="},
                    {"t,v\n0,5,1,5\n1,5,2,5", "1", "2 titles"},
                    {"z x\nA 1 2\nB 3 4", "1", "2 titles"}});
}

TEST(TableReader, SaysWhyAFileIsNoTable) {
    expect_refused({{"", "", "no row of numbers"},
                    {"t,v\n# 1,2\n", "", "no row of numbers"},
                    {"PK\x03\x04", "", ".xlsx"},
                    {"\x93NUMPY\x01", "", ".npy"},
                    {"ab\x01\x02", "1", "binary"},
                    {"1,2\n" + std::string(1 << 20, '1'), "2", "limit of 65536"}});
    EXPECT_THAT([] { io::TableReader(std::filesystem::path("missing.csv")); },
                is_refused("missing.csv", "no such file"));
}

TEST(TableReader, KeepsRowsAndLineNumbersBeyondItsLookAhead) {
    for (const std::string end : {"\r\n", "\r"}) {
        std::string text;
        Rows expected;
        for (int n = 0; n < 40000; ++n) {
            text += fmt::format("{};{}{}", n, n < 5000 ? "1" : "1.5", end);
            expected.push_back({1.0 * n, n < 5000 ? 1 : 1.5});
        }
        expect_read_as(expected, {text, utf16(text, true)});
        expect_refused({{utf16(text + "1;x", false), "40001", "\"x\""}});
    }
}

TEST(TableReader, ReadsRandomTablesExactlyAndBlamesTheLineOfASlip) {
    std::mt19937 random(1);
    const auto one_of = [&](const Titles& choices) { return choices[random() % choices.size()]; };
    for (int trial = 0; trial < 1000; ++trial) {
        const std::string separator = one_of({",", ", ", ";", "\t", " ", "   "});
        const std::string end = one_of({"", separator, " # checked"}) + one_of({"\n", "\r\n", "\r"});
        const bool has_commas = separator[0] != ',' && random() % 2 == 0;
        const std::string name = one_of({"", "R7" + separator});
        Rows expected(3 + random() % 5, std::vector<double>(2 + random() % 2));
        Titles lines = {one_of({"", "Survey of the 5 March line", "# 1 2"}),
                        name.empty() ? "" : "name" + separator};
        for (std::size_t n = 0; n < expected[0].size(); ++n) lines[1] += (n > 0 ? separator : "") + "xyz"[n];
        if (random() % 2 == 0) lines[1] = one_of({"#", "# " + lines[1]});
        for (auto& row : expected) {
            std::string& line = lines.emplace_back(name);
            for (double& value : row) {
                value = std::ldexp(std::normal_distribution<double>()(random),
                                   static_cast<int>(random() % 60) - 30);
                std::string cell = fmt::format("{}", value);
                if (has_commas) std::ranges::replace(cell, '.', ',');
                line += (&value == row.data() ? "" : separator) + cell;
            }
        }
        const auto file = [&] {
            std::string text;
            for (const std::string& line : lines) text += line + end;
            return text;
        };
        expect_read_as(expected, {file()});
        const std::size_t damaged = 2 + random() % expected.size();
        lines[damaged].insert(name.size() + random() % (lines[damaged].size() - name.size()), "o");
        expect_refused({{file(), std::to_string(damaged + 1), ""}});
    }
}

}  // namespace
}  // namespace undula::test
