// Evenly spaced samples, from whatever file.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/array.hpp"
#include "io/recording_layout.hpp"

namespace undula::spectrum {

struct Channel {
    std::string name;
    std::string unit;  ///< Empty if the file does not say.
};

struct Recording {
    std::vector<Channel> channels;  ///< Their names differ.
    Index samples = 0;
    double rate = 0;
    std::string rate_from;  ///< Such as "line 3".
    bool complex = false;
    /// Gives `width()` numbers for each sample. Several threads may call it at once.
    std::function<void(Index first, Index count, double* to)> read;

    int parts() const { return complex ? 2 : 1; }
    Index width() const { return std::ssize(channels) * parts(); }
};

/// A file, and what its user says of it.
struct Source {
    std::filesystem::path file;
    std::optional<Array> array;  ///< In place of the file, which then only names it in messages.
    std::optional<double> rate;
    std::vector<std::string> channels;  ///< By title, or by number from 1. All, if there are none.
    bool iq = false;
    std::optional<int> axis;          ///< Of time, in an array.
    std::optional<std::string> time;  ///< A column as for `channels`, or "none".
    std::optional<double> time_unit;  ///< In seconds.
    io::TableHints hints;
    std::string text_option;  ///< One that was given and applies to text alone, for a message.
};

using Warn = std::function<void(const std::string&)>;

/// Who reads a file.
struct Reading {
    Warn warn;
    /// Gets the bytes of text so far, and those of the file or 0. It may throw, to stop.
    std::function<void(std::size_t, std::size_t)> on_progress;
    int threads = 1;
};

inline constexpr Index max_channels = 1024;
inline constexpr Index max_samples = Index{1} << 40;

/// Tells the format by the content. Throws InputError.
Recording open_recording(const Source& source, const Reading& reading);

/// The position among `names` that a user means by a name or a number from 1.
std::optional<std::size_t> find_named(const std::string& word, const std::vector<std::string>& names);
/// The message if there is none.
std::string not_there(const char* option, const std::string& word, std::vector<std::string> names);

/// The warning for a rate that a user puts in the place of a file's.
std::string rate_overridden(double given, double own);

}  // namespace undula::spectrum
