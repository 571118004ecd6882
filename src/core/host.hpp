// The cores, memory and clock of the machine that the process runs on.
#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "core/portable.hpp"

namespace undula {

/// The cores that this process may use, given its affinity, OMP_NUM_THREADS and its container.
/// It takes its part of those that it shares with other processes.
int available_threads(int core_sharers = 1, int container_sharers = 1);

/// The bytes that are free, given the machine and this process's container.
double machine_bytes();
/// Those that this process could still take, given its ulimit too.
double available_host_bytes();

/// Calls `body(item, worker)` for each item in [0, count), with `worker` in [0, threads).
/// Rethrows the exception of the lowest item that threw one.
void parallel_for(int threads, Index count, const std::function<void(Index, int)>& body);

/// Here each thread takes the next item when it is free, so that a slow core holds nobody up. If several
/// items throw, it may rethrow any of their exceptions.
void parallel_for_when_free(int threads, Index count, const std::function<void(Index, int)>& body);

/// Ends the threads that wait for this one's next loop. After a fork they would be waited for in vain.
void dismiss_threads();

/// As many of `threads` as repay waking them for a cheap loop over `points` points.
int threads_for(Index points, int threads);

/// Touching fresh memory costs more than filling it, so a long array gets huge pages, on all threads.
std::vector<double> zeros(Index count, int threads);

class Stopwatch {
public:
    Stopwatch() = default;
    /// One that has run for so long already.
    explicit Stopwatch(double seconds) : earlier_(seconds) {}

    double seconds() const { return earlier_ + std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
    double earlier_ = 0;
};

}  // namespace undula
