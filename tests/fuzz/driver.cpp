// libFuzzer's entry points. UNDULA_FUZZ names the target.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <stdexcept>
#include <string>

#include "fuzz/targets.hpp"
#include "undula/error.hpp"

namespace {

using undula::test::FuzzTarget;

const FuzzTarget& chosen_target() {
    const char* const name = std::getenv("UNDULA_FUZZ");
    for (const FuzzTarget& target : undula::test::fuzz_targets()) {
        if (name && std::string_view(name) == target.name) return target;
    }
    throw std::invalid_argument("set UNDULA_FUZZ to the name of a folder in tests/fuzz/inputs");
}

/// Puts a number from the edge of some range in place of one in the text, if it has any.
bool strain_number(std::string& text, std::minstd_rand& random) {
    constexpr auto edges = std::to_array<std::string_view>({"0",
                                                            "1",
                                                            "2",
                                                            "3",
                                                            "-1",
                                                            "0.5",
                                                            "1000",
                                                            "65536",
                                                            "2147483647",
                                                            "2147483648",
                                                            "4294967297",
                                                            "1e9",
                                                            "9223372036854775807",
                                                            "1e19",
                                                            "1e39",
                                                            "1e155",
                                                            "1e308",
                                                            "-1e308",
                                                            "1e-9",
                                                            "1e-39",
                                                            "1e-300",
                                                            "5e-324",
                                                            "inf",
                                                            "nan"});
    const std::size_t digit = text.find_first_of("0123456789", random() % (text.size() + 1));
    if (digit == std::string::npos) return false;
    const std::size_t first = text.find_last_not_of("0123456789.-", digit) + 1;
    text.replace(first, text.find_first_not_of("0123456789.e-", digit) - first,
                 edges[random() % edges.size()]);
    return true;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(char* bytes, std::size_t size, std::size_t room);

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    static const FuzzTarget& target = chosen_target();
    try {
        target.read({bytes, size});
    } catch (const undula::Error&) {
        if (target.is_deep) return -1;
    }
    return 0;
}

/// Changes to single bytes seldom leave a case or a checkpoint that parses, so half the changes are to
/// numbers.
extern "C" std::size_t LLVMFuzzerCustomMutator(char* bytes, std::size_t size, std::size_t room,
                                               unsigned seed) {
    std::minstd_rand random(seed);
    std::string text(bytes, size);
    if (random() % 2 == 0 && strain_number(text, random)) return text.copy(bytes, room);
    return LLVMFuzzerMutate(bytes, size, room);
}
// NOLINTEND(readability-identifier-naming)
