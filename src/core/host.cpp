#include "core/host.hpp"

#include <omp.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

namespace undula {
namespace {

namespace fs = std::filesystem;

/// The number that follows the word `label` in a kernel file, or its first word if there is no label.
std::optional<double> number_in(const fs::path& file, const std::string& label = {}) {
    std::ifstream in(file);
    for (std::string word; !label.empty() && in >> word && word != label;) {
    }
    double number = 0;
    return in >> number ? std::optional(number) : std::nullopt;
}

/// This process's control group and those above it: Docker and Slurm set their limits there.
std::vector<fs::path> control_groups() {
    const fs::path root = "/sys/fs/cgroup";
    std::vector<fs::path> groups{root};
    std::ifstream in("/proc/self/cgroup");
    for (std::string line; std::getline(in, line);) {
        if (!line.starts_with("0::/")) continue;
        for (const fs::path& part : fs::path(line.substr(4))) groups.push_back(groups.back() / part);
    }
    return groups;
}

/// OpenMP ends the threads that a loop does not use, and the next has to start them again. So a team keeps
/// its size until it has been too large for a while.
int team_for(int threads) {
    thread_local int size = 0;
    thread_local Stopwatch since_needed;
    if (threads >= size || since_needed.seconds() > 0.1) {
        size = threads;
        since_needed = {};
    }
    return size;
}

}  // namespace

int available_threads(int core_sharers, int container_sharers) {
    int threads = omp_get_max_threads() / (std::getenv("OMP_NUM_THREADS") ? 1 : core_sharers);
    for (const fs::path& group : control_groups()) {
        double quota = 0;
        double period = 0;
        if (std::ifstream(group / "cpu.max") >> quota >> period) {
            threads = std::min(threads, static_cast<int>(std::ceil(quota / period / container_sharers)));
        }
    }
    return std::max(threads, 1);
}

double machine_bytes() {
    const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
    double bytes = page * static_cast<double>(sysconf(_SC_PHYS_PAGES));
    if (const auto kib = number_in("/proc/meminfo", "MemAvailable:")) bytes = *kib * 1024;
    for (const fs::path& group : control_groups()) {
        if (const auto limit = number_in(group / "memory.max")) {
            bytes = std::min(bytes, *limit - number_in(group / "memory.stat", "anon").value_or(0));
        }
    }
    return bytes;
}

double available_host_bytes() {
    const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
    double bytes = machine_bytes();
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        const double mapped = page * number_in("/proc/self/statm").value_or(0);
        bytes = std::min(bytes, static_cast<double>(limit.rlim_cur) - mapped);
    }
    return std::max(bytes, 0.0);
}

void parallel_for(int threads, Index count, const std::function<void(Index, int)>& body) {
    if (threads <= 1 || count <= 1) {
        for (Index item = 0; item < count; ++item) body(item, 0);
        return;
    }
    std::exception_ptr failure;
    Index failed_item = count;
#pragma omp parallel num_threads(team_for(threads))
    {
        const int worker = omp_get_thread_num();
        const Index workers = std::min(threads, omp_get_num_threads());
        const auto first_of = [&](Index n) {
            return n < workers ? n * (count / workers) + std::min(n, count % workers) : count;
        };
        for (Index item = first_of(worker), end = first_of(worker + 1); item < end; ++item) {
            try {
                body(item, worker);
            } catch (...) {
#pragma omp critical(undula_failure)
                if (item < failed_item) {
                    failed_item = item;
                    failure = std::current_exception();
                }
            }
        }
    }
    if (failure) std::rethrow_exception(failure);
}

void parallel_for_when_free(int threads, Index count, const std::function<void(Index, int)>& body) {
    std::atomic<Index> next = 0;
    parallel_for(threads, std::min<Index>(threads, count), [&](Index, int worker) {
        for (Index item = next++; item < count; item = next++) body(item, worker);
    });
}

void dismiss_threads() {
    omp_pause_resource_all(omp_pause_soft);
}

std::vector<double> zeros(Index count, int threads) {
    constexpr Index huge_page = Index{2} << 20;
    constexpr Index page = 4096;
    std::vector<double> values;
    values.reserve(count);
    char* const start = reinterpret_cast<char*>(values.data());
    const auto skip = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(start) % huge_page);
    const Index pieces = std::max<Index>((8 * count - skip) / huge_page, 0);
    if (pieces > 0) madvise(start + skip, pieces * huge_page, MADV_HUGEPAGE);  // advice, free to be ignored
    parallel_for(threads, pieces, [&](Index piece, int) {
        for (Index byte = 0; byte < huge_page; byte += page) start[skip + piece * huge_page + byte] = 0;
    });
    values.resize(count);
    return values;
}

int threads_for(Index points, int threads) {
    constexpr Index points_per_thread = 2048;
    return static_cast<int>(std::clamp<Index>(points / points_per_thread, 1, threads));
}

}  // namespace undula
