// Each parser of ours as a function of bytes, for libFuzzer and for the tests that replay its finds.
#pragma once

#include <span>
#include <string_view>

namespace undula::test {

struct FuzzTarget {
    const char* name;
    /// Takes the bytes as far into the library as they go. It may throw `Error`; all else is a fault.
    void (*read)(std::string_view bytes);
    /// Whether it goes so far that a fuzzer should build only on inputs that get through.
    bool is_deep = false;
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace undula::test
