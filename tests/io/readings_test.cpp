// Numbers, units, titles and time stamps, each by itself.
#include <fmt/core.h>

#include <random>

#include "io/cells.hpp"
#include "io/plain_rows.hpp"
#include "io/quantity.hpp"
#include "io/stamp.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

TEST(PlainRows, HaveTheBitsThatTheSlowWayGives) {
    std::mt19937_64 random(1);
    std::string text;
    Numbers expected;
    for (int n = 0; n < 200'000; ++n) {
        const double x =
            std::normal_distribution<>()(random) * std::pow(10.0, static_cast<int>(random() % 41) - 20);
        const auto digits = random() % 21;
        const std::string cell =
            n % 2 == 0 ? fmt::format("{:.{}e}", x, digits) : fmt::format("{:+.{}f}", x, digits);
        text += cell + (n % 2 == 0 ? " ,unused, " : "\r\n");
        expected.push_back(io::parse_number(cell).value_or(0));
    }
    io::PlainRows rows;
    io::read_plain(text, {.slots = {0, io::PlainFormat::ignored, 1}, .width = 2}, rows);
    ASSERT_EQ(rows.bytes, text.size());
    rows.numbers.resize(2 * rows.count);
    EXPECT_TRUE(rows.numbers == expected);
}

TEST(PlainRows, EndAtAnyOtherLine) {
    for (const std::string line :
         {"", "1", "1,", "1,2,3", "1,2 V", "1,nan", "1,1e999", "1,2.5.1", "1,-", "#1,2", "1,2\r3,4", "1,2e",
          R"(1,"2)", R"(1,"2""3")", R"(1,"2,5")", R"(1,2," 3")", "1,2,x # y,3"}) {
        io::PlainRows rows;
        io::read_plain("1,2\n" + line + "\n3,4\n", {.slots = {0, 1, io::PlainFormat::no_number}, .width = 2},
                       rows);
        EXPECT_EQ(rows.count, 1) << line;
    }
}

TEST(PlainRows, MayHaveQuotesAndStamps) {
    io::PlainRows rows;
    io::read_plain(
        "\"1.1.1970 0:01:00,5\",\"a, b\",\"-2,5\"\r\n1970-01-03,\"\",7\n1970-01-04,,7,5\n",
        {.decimal_mark = ',',
         .slots = {io::PlainFormat::stamp, io::PlainFormat::ignored, 0, io::PlainFormat::no_number},
         .width = 1},
        rows);
    ASSERT_EQ(rows.count, 2);
    EXPECT_EQ(rows.numbers[0], -2.5);
    EXPECT_EQ(rows.numbers[1], 7);
    EXPECT_EQ(rows.stamps[0].seconds, 60.5);
    EXPECT_EQ(rows.stamps[1].days[0], 2);
}

TEST(Title, GivesItsNameAndItsUnit) {
    using Expected = std::tuple<const char*, std::string, std::string, double>;
    for (const auto& [text, name, base, size] :
         std::vector<Expected>{{"Time (ms)", "Time", "s", 1e-3},
                               {"TIME [MS]", "TIME", "s", 1e-3},
                               {"U [MV]", "U", "V", 1e6},
                               {"t / \u00b5s", "t", "s", 1e-6},
                               {"C1 in millivolts", "C1", "V", 1e-3},
                               {"a (m/s^2)", "a", "m/s^2", 1},
                               {"p_kPa", "p", "Pa", 1e3},
                               {"Second", "Second", "s", 1},
                               {"I(mA)", "I", "A", 1e-3},
                               {"V(ms)", "V(ms)", "V", 1},
                               {"Kanal A", "Kanal A", "", 1},
                               {"CH_MA", "CH_MA", "", 1},
                               {"A", "A", "", 1},
                               {"T (\u00b0C)", "T (\u00b0C)", "", 1}}) {
        const io::Title title = io::split_title(text);
        const io::Measure unit = title.unit.value_or(io::Measure());
        EXPECT_EQ(std::tie(title.name, unit.base, unit.size), std::tie(name, base, size)) << text;
    }
}

double seconds_between(const char* first, const char* second) {
    io::Calendar calendar;
    const double start = calendar.seconds_at(io::parse_stamp(first).value_or(io::Stamp()));
    return calendar.seconds_at(io::parse_stamp(second).value_or(io::Stamp())) - start;
}

TEST(Calendar, CountsAcrossDaysMonthsAndZones) {
    EXPECT_EQ(seconds_between("2024-02-28T23:00:00Z", "2024-03-01T00:00:00.5Z"), 25 * 3600 + 0.5);
    EXPECT_EQ(seconds_between("2024-03-31 01:59:59+01:00", "2024-03-31 03:00:00+02:00"), 1);
    EXPECT_EQ(seconds_between("01/02/2024 23:59", "01/03/2024 00:01"), 120);
    EXPECT_EQ(seconds_between("01/02/2024 23:59", "02/02/2024 00:01"), 120);
    EXPECT_EQ(seconds_between("31-Dec-23 11:59:59 PM", "01-Jan-24 12:00:00 AM"), 1);
    EXPECT_EQ(seconds_between("11:59:59 AM", "12:00:00 PM"), 1);
    EXPECT_EQ(seconds_between("23:59:59,75", "00:00:00,25"), 0.5);
    EXPECT_LT(seconds_between("2024-03-02 10:00", "2024-03-01 10:01"), 0);
}

TEST(Stamp, IsNothingElse) {
    for (const char* text : {"", "12", "1.5", "1.2.3", "2024-13-01", "12:75", "CH1:0.5", "10:00 on", "1e-3"})
        EXPECT_FALSE(io::parse_stamp(text)) << text;
}

}  // namespace
}  // namespace undula::test
