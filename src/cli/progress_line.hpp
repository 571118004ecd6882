#pragma once

#include "undula/run.hpp"

namespace undula::cli {

/// The rate and the time left, on standard error: one line that is rewritten on a terminal, and a
/// new line now and then in a log. Runs that are over in a moment show nothing.
class ProgressLine {
public:
    ProgressLine();
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() { clear(); }

    void show(const Progress& progress);
    /// Makes way for other output.
    void clear();

private:
    bool terminal_;
    bool visible_ = false;
    double due_;  ///< When the next line is, in seconds of the run.
};

}  // namespace undula::cli
