#include "io/checkpoints.hpp"

#include <fmt/core.h>

#include <utility>

#include "io/binary_file.hpp"
#include "undula/error.hpp"

namespace undula::io {

namespace fs = std::filesystem;

Checkpoints::Found Checkpoints::find() {
    Found found;
    for (const char* const name : std::span(names).first(2)) {
        const fs::path path = folder_ / name;
        std::error_code error;
        if (!device_.team().of_first<int>(fs::exists(path, error))) continue;
        try {
            found.archive = Archive::open(path, device_);
            break;
        } catch (const RunError& damage) {
            latest_is_damaged_ |= path == latest();
            if (found.damage.empty())
                found.damage = fmt::format("{} is damaged: {}", path.string(), damage.what());
        }
    }
    return found;
}

void Checkpoints::tidy() {
    if (!device_.team().is_first()) return;
    std::error_code error;
    if (std::exchange(latest_is_damaged_, false)) fs::rename(latest(), folder_ / names[3], error);
    fs::remove(folder_ / names[2], error);
}

void Checkpoints::remove_all() const {
    std::error_code error;
    for (const char* const name : names) fs::remove(folder_ / name, error);
}

void Checkpoints::add(double bytes, const Keeper& keeper, Durability durability) {
    const fs::path previous = folder_ / names[1];
    const fs::path draft = folder_ / names[2];
    const bool is_first = device_.team().is_first();
    std::error_code error;
    const bool has_latest = is_first && fs::exists(latest(), error);
    if (has_latest && free_bytes(folder_) < 1.1 * bytes) fs::remove(previous, error);

    Archive::save(draft, device_, keeper, durability);
    device_.team().together([&] {
        if (!is_first) return;
        error.clear();
        if (has_latest) fs::rename(latest(), previous, error);
        if (!error) fs::rename(draft, latest(), error);
        if (error) throw RunError(fmt::format("cannot write {}: {}", latest().string(), error.message()));
        if (durability == Durability::synced) sync_folder(folder_);
    });
}

}  // namespace undula::io
