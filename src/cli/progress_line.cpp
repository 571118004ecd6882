#include "cli/progress_line.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "core/text.hpp"

namespace undula::cli {

ProgressLine::ProgressLine() : terminal_(isatty(STDERR_FILENO) != 0), due_(terminal_ ? 0.5 : 2) {}

void ProgressLine::show(const Progress& progress) {
    if (progress.seconds < due_ || progress.done == progress.total) return;
    due_ = progress.seconds + (terminal_ ? 0.2 : std::min(progress.seconds, 60.0));
    const auto done = static_cast<double>(progress.done);
    const auto total = static_cast<double>(progress.total);
    const double rate = done / progress.seconds;
    std::string line = fmt::format("{} {} of {}", progress.unit, progress.done, progress.total);
    if (progress.done > 0)
        line += fmt::format(" ({:.0f} %), {:.{}f} {}s/s, {} left", 100 * done / total, rate,
                            rate < 10 ? 2 : 0, progress.unit, describe_seconds((total - done) / rate));
    std::fputs((terminal_ ? "\r" + line + "\033[K" : line + "\n").c_str(), stderr);
    visible_ = terminal_;
}

void ProgressLine::clear() {
    if (visible_) std::fputs("\r\033[K", stderr);
    visible_ = false;
}

}  // namespace undula::cli
