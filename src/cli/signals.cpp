#include "cli/signals.hpp"

#include <atomic>
#include <csignal>

namespace undula::cli {
namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
std::atomic<bool> stop = false;
std::atomic<bool> checkpoint = false;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

void catch_signals() {
    for (const int signal : {SIGINT, SIGTERM}) {
        std::signal(signal, [](int) {
            stop = true;
            std::signal(SIGINT, SIG_DFL);
        });
    }
    std::signal(SIGUSR1, [](int) { checkpoint = true; });
    std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit then fails a write, as a full disk does
}

bool is_asked_to_stop() {
    return stop;
}

bool take_checkpoint_request() {
    return checkpoint.exchange(false);
}

}  // namespace undula::cli
