// What the program shows a person.
#pragma once

#include <string>

#include "undula/run.hpp"

namespace undula::cli {

/// A summary as a short table. Neighbouring sections with the same keys stand side by side.
std::string tabulate(const Value& summary);

/// A few rows of a table, without the columns that are the same in all rows.
std::string excerpt(const Table& table);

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
