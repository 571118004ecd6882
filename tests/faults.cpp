// Preloaded into the program, this kills it or fills its disk after so many calls of pwrite.
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>

namespace {

long setting(const char* name) {
    const char* const text = std::getenv(name);
    return text ? std::strtol(text, nullptr, 10) : LONG_MAX;
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] ssize_t pwrite(int file, const void* bytes, size_t size,
                                                         off_t offset) {
    static std::atomic<long> calls = 0;
    const long call = calls++;
    if (call >= setting("KILL_AT_WRITE")) {
        constexpr size_t page = 4096;  // the system looks for signals between pages
        syscall(SYS_pwrite64, file, bytes, size > 2 * page ? size / 2 / page * page : 0, offset);
        raise(SIGKILL);
    }
    if (call < setting("FULL_AT_WRITE")) return syscall(SYS_pwrite64, file, bytes, size, offset);
    errno = ENOSPC;
    return -1;
}
