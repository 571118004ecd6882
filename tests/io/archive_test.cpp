#include "io/archive.hpp"

#include <cmath>
#include <fstream>

#include "io/duration.hpp"
#include "io/text_file.hpp"
#include "support.hpp"
#include "threaded_team.hpp"

namespace undula::test {
namespace {

struct Sample {
    bool flag = false;
    std::uint64_t bits = 0;
    std::vector<double> numbers;
    std::vector<std::optional<double>> odd;
    std::vector<std::string> words;

    void keep(const io::Archive& archive) {
        archive("flag", flag);
        archive("bits", bits);
        archive("numbers", numbers);
        archive("odd", odd);
        archive("words", words);
    }
    bool operator==(const Sample&) const = default;
};

Sample sample() {
    return {true, ~std::uint64_t{5}, {0.1, 1e-320, 3}, {1.0 / 3, {}, -HUGE_VAL, -0.0}, {"a \"b\"\n", ""}};
}

void save_sample(const std::filesystem::path& file) {
    io::Archive::save(file, Device(1), [](const io::Archive& archive) { archive.put("sample", sample()); });
}

TEST(Archives, GiveBackEveryBit) {
    const ScratchFolder folder;
    save_sample(folder.path() / "a");
    const io::Archive archive = io::Archive::open(folder.path() / "a", Device(1));
    const auto found = archive.get<Sample>("sample");
    EXPECT_EQ(found, sample());
    EXPECT_TRUE(std::signbit(*found.odd[3]));
    EXPECT_THAT([&] { archive.get<double>("other"); }, is_refused("other", "--force"));
}

TEST(Archives, NoticeAnyChangedByteAndAnyCut) {
    const ScratchFolder folder;
    const std::filesystem::path file = folder.path() / "a";
    save_sample(file);
    const std::string whole = io::read_file(file, 1 << 20);
    for (std::size_t n = 0; n < whole.size(); ++n) {
        std::string changed = whole;
        changed[n] ^= static_cast<char>(1 << n % 8);
        for (const std::string& bytes : {changed, whole.substr(0, n)}) {
            std::ofstream(file, std::ios::binary) << bytes;
            EXPECT_THROW(io::Archive::open(file, Device(1)), Error) << n;
        }
    }
}

TEST(Archives, AreTheSameFileHoweverManyRanksWriteThem) {
    const ScratchFolder folder;
    for (const int ranks : {1, 4}) {
        on_ranks(ranks, [&](const Team& team) {
            const Share own = team.share(1001);
            std::vector<float> values(own.count);
            for (Index n = 0; n < own.count; ++n) values[n] = std::sqrt(static_cast<float>(own.first + n));
            io::Archive::save(folder.path() / std::to_string(ranks), Device(1).shared_by(team),
                              [&](const io::Archive& archive) {
                                  archive.put("sample", team.is_first() ? sample() : Sample{});
                                  archive.block("field", 4004)
                                      .keep(4 * own.first, std::as_writable_bytes(std::span(values)));
                              });
        });
    }
    EXPECT_EQ(io::read_file(folder.path() / "4", 1 << 20), io::read_file(folder.path() / "1", 1 << 20));
}

TEST(Durations, AreReadAsPeopleAndSlurmWriteThem) {
    const std::vector<std::pair<const char*, double>> good{
        {"90", 90},      {"1.5 h", 5400},    {"10min", 600},   {"1h 30m", 5400},      {"2 Days", 172800},
        {"30:00", 1800}, {"01:30:05", 5405}, {"1-12", 129600}, {"1-00:00:01", 86401}, {"1e-3", 1e-3}};
    for (const auto& [text, seconds] : good) EXPECT_EQ(io::duration_of(text, "time"), seconds) << text;
    for (const char* const text : {"", "0", "-5", "h", "2 weeks", "1:2:3:4", "1h30", "nan", "inf", "1,5h"})
        EXPECT_THAT([&] { io::duration_of(text, "time"); }, is_refused("time: found", "10min")) << text;
}

}  // namespace
}  // namespace undula::test
