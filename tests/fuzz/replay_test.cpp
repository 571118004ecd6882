// The fuzzers' seeds and finds. An input whose name begins with "bad-" is refused, and any other is read.
#include "fuzz/targets.hpp"
#include "io/text_file.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

using Fuzzed = testing::TestWithParam<FuzzTarget>;

TEST_P(Fuzzed, InputsAreReadOrRefused) {
    const auto folder = std::filesystem::path(UNDULA_SOURCE_DIR) / "tests/fuzz/inputs" / GetParam().name;
    ASSERT_FALSE(std::filesystem::is_empty(folder));
    for (const std::filesystem::path& input : std::filesystem::directory_iterator(folder)) {
        const auto read = [&] { GetParam().read(io::read_file(input, 1 << 20)); };
        if (input.filename().string().starts_with("bad-")) {
            EXPECT_THROW(read(), Error) << input;
        } else {
            EXPECT_NO_THROW(read()) << input;
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Of, Fuzzed, testing::ValuesIn(fuzz_targets()),
                         [](const auto& named) { return std::string(named.param.name); });

}  // namespace
}  // namespace undula::test
