#include "device/kernel_cache.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

namespace undula {
namespace {

namespace fs = std::filesystem;

/// FNV-1a, which unlike std::hash is the same in every build.
std::uint64_t digest(std::string_view bytes) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return hash;
}

std::string first_line(std::string_view binary) {
    return fmt::format("undula kernel, format 1, {:016x}", digest(binary));
}

}  // namespace

fs::path KernelCache::default_folder() {
    if (const char* chosen = std::getenv("UNDULA_CACHE_DIR")) return chosen;
    if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache && *cache) return fs::path(cache) / "undula";
    if (const char* home = std::getenv("HOME")) return fs::path(home) / ".cache" / "undula";
    return {};
}

fs::path KernelCache::file_for(std::string_view recipe) const {
    return folder_ / fmt::format("{:016x}.kernel", digest(recipe));
}

std::optional<std::string> KernelCache::find(std::string_view recipe) const {
    if (folder_.empty()) return {};
    std::ifstream in(file_for(recipe), std::ios::binary);
    std::string header;
    if (!std::getline(in, header)) return {};
    std::ostringstream binary;
    binary << in.rdbuf();
    if (header != first_line(binary.view())) return {};
    return std::move(binary).str();
}

void KernelCache::keep(std::string_view recipe, std::string_view binary) const {
    if (folder_.empty()) return;
    std::error_code ignored;
    fs::create_directories(folder_, ignored);

    // Another process sees the whole file or none of it.
    const fs::path draft = folder_ / fmt::format("{:08x}.draft", std::random_device{}());
    std::ofstream out(draft, std::ios::binary);
    out << first_line(binary) << '\n' << binary;
    out.close();
    if (out) fs::rename(draft, file_for(recipe), ignored);
    fs::remove(draft, ignored);
}

}  // namespace undula
