#pragma once

#include <optional>
#include <vector>

#include "io/binary_file.hpp"

namespace undula::spectrum {

/// A list of numbers that grows in constant memory: all but the last few go to a temporary file.
class Spool {
public:
    Index size() const { return stored_ + std::ssize(recent_); }

    /// Makes room at the end, to be filled before the next call.
    double* extend(Index count) {
        if (recent_.size() >= max_in_memory) store();
        recent_.resize(recent_.size() + count);
        return recent_.data() + recent_.size() - count;
    }
    void add(double number) { *extend(1) = number; }

    /// Several threads may call this at once.
    void read(Index first, Index count, double* to) const;
    double at(Index n) const;

private:
    static constexpr std::size_t max_in_memory = 1 << 17;

    void store();

    std::optional<io::BinaryFile> file_;
    Index stored_ = 0;
    std::vector<double> recent_;
};

}  // namespace undula::spectrum
