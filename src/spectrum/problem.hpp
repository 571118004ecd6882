#pragma once

#include <cstdint>
#include <span>

#include "io/keys.hpp"
#include "spectrum/recording.hpp"
#include "spectrum/window.hpp"
#include "undula/case.hpp"

namespace undula::spectrum {

enum class Method : std::uint8_t { periodogram, welch, spectrogram };

/// In the order of `Method`.
std::vector<std::string> method_names();

/// Every method is a row of windowed segments. A periodogram has one.
struct Problem {
    std::filesystem::path file;
    Recording recording;
    Method method = Method::periodogram;
    WindowKind window = WindowKind::hann;
    Index length = 0;  ///< Of a segment.
    Index hop = 0;     ///< From the start of one to the next.
    bool keep_mean = false;
    Index peaks = 10;

    Index channels() const { return std::ssize(recording.channels); }
    Index segments() const { return (recording.samples - length) / hop + 1; }
    Index bins() const { return recording.complex ? length : length / 2 + 1; }
    /// Bins are numbered by their frequency, so a complex recording has negative ones.
    Index lowest_bin() const { return recording.complex ? -(length / 2) : 0; }
    /// Where a transform puts a bin.
    Index place_of(Index bin) const { return (bin % length + length) % length; }
    double frequency(double bin) const { return bin * recording.rate / static_cast<double>(length); }
    /// 2 for a bin that stands for its negative frequency too.
    double sides(Index bin) const { return recording.complex || bin == 0 || 2 * bin == length ? 1 : 2; }
};

std::span<const io::Key> keys();

/// Opens the recording too. Throws InputError.
Problem read_case(const Case& description, const Reading& reading);

}  // namespace undula::spectrum
