// WAV, FLAC and other sound files. libsndfile does the work, and shows nowhere else.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string_view>

#include "core/portable.hpp"

namespace undula::io {

class SoundFile {
public:
    /// From the first twelve bytes of a file.
    static bool recognises(std::string_view start);

    /// Throws InputError, without naming the file, if it cannot be decoded.
    explicit SoundFile(const std::filesystem::path& file);

    Index frames() const { return frames_; }
    int channels() const { return channels_; }
    double rate() const { return rate_; }
    /// Whether its header promises more than it holds.
    bool is_cut_short() const { return is_cut_short_; }

    /// Frame after frame, with full scale at 1. Several threads may call this. Throws RunError.
    void read(Index first, Index count, double* to) const;

private:
    std::shared_ptr<void> handle_;
    Index frames_ = 0;
    int channels_ = 0;
    double rate_ = 0;
    bool is_cut_short_ = false;
    mutable std::mutex mutex_;
};

}  // namespace undula::io
