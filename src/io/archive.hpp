// A run's state in a file, whose layout docs/long-runs.md describes.
//
// One function both saves an object and loads it, by showing each of its parts to an archive:
//
//     void keep(const Archive& archive, Clock& clock) {
//         archive("steps", clock.steps);
//     }
//
// All ranks make the same calls. The first rank's values are saved, and all ranks load them. A field goes
// into a `Block`, of which each rank keeps its own part.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/host.hpp"
#include "device/buffer.hpp"
#include "undula/run.hpp"

namespace undula::io {

inline constexpr int archive_version = 1;

class Archive;

/// Waiting for the disk can take longer than a short run. What is `unsynced` may not survive a cut in the
/// power.
enum class Durability : std::uint8_t { synced, unsynced };
using Keeper = std::function<void(const Archive&)>;

class Archive {
    struct File;

public:
    /// Far above any count of steps or points, and far from overflow.
    static constexpr Index max_count = Index{1} << 58;

    /// Bytes, of which a rank saves or loads any part that begins at a multiple of 4.
    class Block {
    public:
        void keep(Index offset, std::span<std::byte> bytes) const;
        /// For values on a device.
        void keep(Index offset, const Device& device, void* memory, Index bytes) const;

    private:
        friend class Archive;
        Block(File* file, Index offset) : file_(file), offset_(offset) {}

        File* file_;
        Index offset_;
    };

    /// Writes a new file. Throws RunError, and then leaves none.
    static void save(const std::filesystem::path& path, const Device& device, const Keeper& keeper,
                     Durability durability = Durability::synced);
    /// Throws RunError with the bare reason if the file is damaged, and InputError if its format is newer.
    static Archive open(const std::filesystem::path& path, const Device& device);

    bool is_saving() const;
    /// The entries under a name.
    Archive operator[](std::string_view name) const { return {file_, path_of(name) + "/"}; }
    /// Whether a file that is being loaded has an entry of that name, or under it.
    bool has(std::string_view name) const;
    Block block(std::string_view name, Index bytes) const;

    /// Saves or loads a number, a flag, an enumerator, text, a `Value`, a stopwatch, a type with a function
    /// `keep`, or an optional, an array or a vector of any of these. Throws InputError if the file lacks it.
    template <class T>
    void operator()(std::string_view name, T& value) const {
        if constexpr (std::is_enum_v<T> || (std::is_integral_v<T> && !std::is_same_v<T, Index>)) {
            auto number = static_cast<Index>(value);
            keep_plain(name, number);
            value = static_cast<T>(number);
        } else if constexpr (requires { keep_plain(name, value); }) {
            keep_plain(name, value);
        } else if constexpr (requires { value.has_value(); }) {
            if (!is_saving()) value = has(name) ? T(typename T::value_type{}) : T();
            if (value) (*this)(name, *value);
        } else if constexpr (std::ranges::range<T>) {
            keep_items(name, value);
        } else if constexpr (requires { value.keep(*this); }) {
            value.keep((*this)[name]);
        } else {
            keep((*this)[name], value);
        }
    }
    /// The same for a vector of numbers whose length is known.
    template <class T>
    void fixed(std::string_view name, std::vector<T>& numbers) const {
        keep_bytes(name, std::as_writable_bytes(std::span(numbers)));
    }
    /// The same for a whole number from 0 to `most`.
    template <class T>
    void count(std::string_view name, T& number, Index most = max_count) const {
        auto wide = static_cast<Index>(number);
        keep_plain(name, wide);
        require(name, wide >= 0 && wide <= most);
        number = static_cast<T>(wide);
    }
    /// A right checksum does not show that the entries agree, with each other or with the case. When loading,
    /// this throws InputError unless they do.
    void require(std::string_view name, bool agrees) const;
    /// When loading, it only checks that the file has such a value.
    template <class T>
    void put(std::string_view name, T value) const {
        (*this)(name, value);
    }
    template <class T>
    T get(std::string_view name) const {
        T value{};
        (*this)(name, value);
        return value;
    }

private:
    Archive(std::shared_ptr<File> file, std::string prefix)
        : file_(std::move(file)), prefix_(std::move(prefix)) {}

    std::string path_of(std::string_view name) const { return prefix_ + std::string(name); }
    void keep_plain(std::string_view name, Index& number) const;
    void keep_plain(std::string_view name, double& number) const;
    void keep_plain(std::string_view name, std::string& text) const;
    void keep_plain(std::string_view name, Value& value) const;
    void keep_plain(std::string_view name, Stopwatch& stopwatch) const;
    void keep_bytes(std::string_view name, std::span<std::byte> bytes) const;
    /// Keeps the length of a list. One that the file could not hold is refused.
    std::size_t keep_count(std::string_view name, std::size_t count) const;

    template <class Items>
    void keep_items(std::string_view name, Items& items) const {
        using Item = std::remove_all_extents_t<std::ranges::range_value_t<Items>>;
        const Archive list = (*this)[name];
        if constexpr (requires { items.resize(0); }) items.resize(list.keep_count("count", items.size()));
        if constexpr (std::is_scalar_v<Item>) {
            const auto bytes = std::as_writable_bytes(std::span(items));
            list.keep_bytes("values", bytes);
            if constexpr (std::is_same_v<Item, bool>) {
                for (const std::byte flag : bytes) require(name, flag <= std::byte{1});
            }
        } else {
            for (std::size_t n = 0; auto& item : items) list(std::to_string(n++), item);
        }
    }

    std::shared_ptr<File> file_;
    std::string prefix_;
};

/// How long work that is no solver's own comes to be kept.
struct Bookmark {
    /// As `Job::pause`, at a moment from which the work could go on.
    std::function<bool(const Progress&, const Keeper&)> report = [](const Progress&, const Keeper&) {
        return true;
    };
    /// As `Job::leave_checkpoint`.
    std::function<void(const Keeper&)> leave = [](const Keeper&) {};
    /// What the keeper saved there, if the work is to go on from it.
    std::optional<Archive> earlier;
};

}  // namespace undula::io
