// The two latest checkpoints in a result's folder.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "io/archive.hpp"

namespace undula::io {

class Checkpoints {
public:
    /// The latest, the one before, one that is being written, and one that could not be read.
    static constexpr std::array names = {"checkpoint.bin", "checkpoint.previous.bin", "checkpoint.draft",
                                         "checkpoint.damaged"};

    Checkpoints(std::filesystem::path folder, const Device& device)
        : folder_(std::move(folder)), device_(device) {}

    std::filesystem::path latest() const { return folder_ / names[0]; }

    struct Found {
        std::optional<Archive> archive;  ///< The later of the two that is whole.
        std::string damage;              ///< What is wrong with any that comes after it.
    };
    Found find();

    /// At no moment is there less than one whole checkpoint, if there was one and all are synced. `bytes` is
    /// about its size.
    void add(double bytes, const Keeper& keeper, Durability durability = Durability::synced);
    /// Sets aside one that `find` has passed over, and removes a draft.
    void tidy();
    void remove_all() const;

private:
    std::filesystem::path folder_;
    Device device_;
    bool latest_is_damaged_ = false;
};

}  // namespace undula::io
