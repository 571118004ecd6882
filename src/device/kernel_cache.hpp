#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace undula {

/// Compiled kernels on disk. It only saves time: whatever goes wrong with it counts as a miss.
class KernelCache {
public:
    /// An empty `folder` keeps nothing.
    explicit KernelCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// $UNDULA_CACHE_DIR, or else undula/ in the user's cache folder.
    static std::filesystem::path default_folder();

    /// `recipe` is everything that the binary depends on.
    std::optional<std::string> find(std::string_view recipe) const;
    void keep(std::string_view recipe, std::string_view binary) const;

private:
    std::filesystem::path file_for(std::string_view recipe) const;

    std::filesystem::path folder_;
};

}  // namespace undula
