// What a folder holds of an earlier run, and what a new one may do to it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "undula/value.hpp"

namespace undula::io {

inline constexpr const char* summary_name = "summary.json";
inline constexpr const char* result_name = "result.h5";
/// Writing stops this far short of a full disk, which leaves room for the summary.
inline constexpr double disk_margin = 256 << 10;

struct FolderNeeds {
    double bytes = 0;
    std::vector<std::string> outputs;  ///< The names of its tables' files and exports.
    std::vector<std::string> parts;    ///< The folders within it, for the runs of a sweep.
    /// The files that the run reads, each with the label of its key.
    std::vector<std::pair<std::filesystem::path, std::string>> inputs;
};

/// What a run may do to one that is there.
enum class Leave : std::uint8_t { none, to_resume, to_replace };

/// Why results cannot go to `folder`, or nothing if they can. It changes nothing on disk.
std::string obstacle_to_writing(const std::filesystem::path& folder, Leave leave, const FolderNeeds& needs);

/// Whether it has a result of ours that can be read, or a checkpoint.
bool holds_a_run(const std::filesystem::path& folder);
/// That run's `case` and `inputs`, the `summary` in its file and the `verdict` beside it, as far as it has
/// them.
Value record_in(const std::filesystem::path& folder);

/// Keeps other runs out of a folder while it lives.
using Claim = std::shared_ptr<void>;
/// Makes the folder. Throws InputError if nothing can be written there, or another run is.
Claim claim(const std::filesystem::path& folder);

/// Those that `undula plot` has drawn there, which would pass for a new result's. Throws InputError.
void remove_pictures(const std::filesystem::path& folder);
/// Both throw InputError. The first leaves the checkpoints and the parts, and the second does not.
void remove_results(const std::filesystem::path& folder);
void remove_run(const std::filesystem::path& folder);

}  // namespace undula::io
