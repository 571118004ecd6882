#include "spectrum/spool.hpp"

#include <algorithm>

namespace undula::spectrum {

constexpr Index number_bytes = sizeof(double);

void Spool::store() {
    if (!file_) file_ = io::BinaryFile::temporary();
    file_->write(stored_ * number_bytes, recent_.data(), std::ssize(recent_) * number_bytes);
    stored_ = size();
    recent_.clear();
}

void Spool::read(Index first, Index count, double* to) const {
    const Index old = std::clamp<Index>(stored_ - first, 0, count);
    if (file_ && old > 0) file_->read(first * number_bytes, to, old * number_bytes);
    if (old < count) std::copy_n(&recent_[first + old - stored_], count - old, to + old);
}

double Spool::at(Index n) const {
    double number = 0;
    read(n, 1, &number);
    return number;
}

}  // namespace undula::spectrum
