#include "io/sound_file.hpp"

#include <fmt/core.h>
#include <sndfile.h>

#include <algorithm>
#include <array>
#include <string>

#include "undula/error.hpp"

namespace undula::io {

bool SoundFile::recognises(std::string_view start) {
    constexpr auto magics =
        std::to_array<std::string_view>({"RIFF", "RIFX", "RF64", "riff.", "fLaC", "OggS", "ID3\3", "ID3\4"});
    if (start.starts_with("FORM")) return start.find("AIF") == 8;
    return std::ranges::any_of(magics, [&](std::string_view magic) { return start.starts_with(magic); });
}

SoundFile::SoundFile(const std::filesystem::path& file) {
    SF_INFO info{};
    SNDFILE* const sound = sf_open(file.c_str(), SFM_READ, &info);
    if (!sound) {
        std::string reason = sf_strerror(nullptr);
        if (reason.ends_with('.')) reason.pop_back();
        throw InputError(
            fmt::format("it cannot be read as sound ({}); save it as PCM or floating-point WAV", reason));
    }
    handle_ = std::shared_ptr<SNDFILE>(sound, sf_close);
    frames_ = info.frames;
    channels_ = info.channels;
    rate_ = info.samplerate;
    if (frames_ == SF_COUNT_MAX) throw InputError("its length is unknown; save it again, as WAV");

    // libsndfile makes do with what is there, and says so only in its log.
    std::string log(4096, '\0');
    log.resize(sf_command(sound, SFC_GET_LOG_INFO, log.data(), static_cast<int>(log.size())));
    const std::size_t data = log.find("\ndata : ");
    is_cut_short_ = data != std::string::npos && log.find("should be", data) < log.find('\n', data + 1);
}

void SoundFile::read(Index first, Index count, double* to) const {
    const std::scoped_lock lock(mutex_);
    auto* const sound = static_cast<SNDFILE*>(handle_.get());
    if (sf_seek(sound, first, SEEK_SET) != first || sf_readf_double(sound, to, count) != count)
        throw RunError(fmt::format("the sound is damaged or cut short after sample {}", first));
}

}  // namespace undula::io
