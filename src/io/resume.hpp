// Decides where a run that is resumed goes on.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/checkpoints.hpp"
#include "io/identity.hpp"

namespace undula::io {

/// How a run's output stands to that of the run which it resumes.
enum class Sequel : std::uint8_t {
    rewrites,  ///< It writes all again.
    appends,   ///< It takes the rows and frames up where they were.
    collects,  ///< Other runs do its work, each in a folder within its own.
};

/// With neither a checkpoint nor a summary, the run starts again.
struct Past {
    std::optional<Archive> checkpoint;
    std::optional<Value> summary;  ///< If the run is done, and nothing more is asked of it.
    std::string warning;
};

/// Throws InputError if the folder's run is another, or cannot go on. It changes nothing on disk.
Past look_back(const std::filesystem::path& folder, Checkpoints& checkpoints, const Fingerprint& fingerprint,
               const Team& team, Sequel sequel);

}  // namespace undula::io
