// What a sweep says of its runs.
#pragma once

#include <string>
#include <vector>

#include "io/job.hpp"
#include "run/combinations.hpp"

namespace undula {

/// What the sweep keeps of one run's summary.
struct Outcome {
    Index number = 0;
    std::string status;  ///< Empty if it has not begun.
    std::string failure;
    Value::List warnings;
    Value::Table setting;  ///< What it ran on.
    Value::Table numbers;  ///< By their dotted paths.
    Value::List left_out;  ///< The paths of the lists of numbers that are too long for the table.
    Value plan;
    bool was_done = false;  ///< Before this call.
};

Outcome outcome_of(Index number, const Value& summary);

/// For the way between ranks.
Value to_value(const Outcome& outcome);
Outcome outcome_from(const Value& value);

/// The summary's `plan` gets the most memory that any run needs, and the largest checkpoint.
void report_needs(const std::vector<Outcome>& plans, io::Job& job);

/// The summary's `sweep` and `runs`, and the table `sweep`. Throws RunError if all have ended, and some
/// failed.
void report_sweep(const Combinations& runs, const std::vector<Outcome>& outcomes, io::Job& job);

}  // namespace undula
