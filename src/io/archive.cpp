#include "io/archive.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <map>

#include "device/trace.hpp"
#include "io/checksum.hpp"
#include "io/json.hpp"
#include "undula/error.hpp"

namespace undula::io {
namespace {

static_assert(std::endian::native == std::endian::little);

/// The blocks follow it, and then the entries as JSON, up to the file's end.
struct Head {
    std::array<char, 8> magic{'U', 'N', 'D', 'U', 'L', 'A', 'C', 'P'};
    Index version = archive_version;
    Index entries = 0;
    Index length = 0;
    std::uint64_t checksum = 0;  ///< Of all that follows.
};

Head read_head(const BinaryFile& file, const std::filesystem::path& path) {
    Head head;
    if (file.size() < Index{sizeof(Head)}) throw RunError("it is cut short");
    file.read(0, &head, sizeof(head));
    if (head.magic != Head().magic) throw RunError("it does not begin as a checkpoint does");
    if (head.version > archive_version && head.version < 1 << 16) {
        throw InputError(
            fmt::format("{} has format version {}, and this Undula reads up to {}; update Undula",
                        path.string(), head.version, archive_version));
    }
    if (file.size() < head.length) throw RunError("it is cut short");
    if (head.version != archive_version || file.size() > head.length || head.entries < Index{sizeof(Head)} ||
        head.entries > head.length)
        throw RunError("its contents have changed");
    return head;
}

}  // namespace

struct Archive::File {
    BinaryFile bytes;
    std::string name;
    Team team;
    int threads = 1;
    bool is_saving = false;
    Durability durability = Durability::synced;
    std::map<std::string, Value> entries;
    Index end = sizeof(Head);  ///< Of the blocks.
    std::uint64_t checksum = 0;

    void transfer(Index offset, std::span<std::byte> part) {
        if (!is_saving) return bytes.read(offset, part.data(), std::ssize(part));
        bytes.write(offset, part.data(), std::ssize(part));
        checksum += io::checksum(offset, part, threads);
    }

    [[noreturn]] void refuse(const std::string& path) const {
        throw InputError(
            fmt::format("{} has no {} that suits this case; start again, with --force in place of "
                        "--resume",
                        name, path));
    }

    const Value& at(const std::string& path) const {
        const auto entry = entries.find(path);
        if (entry == entries.end()) refuse(path);
        return entry->second;
    }

    /// Where a block lies.
    Index place(const std::string& path, Index size) {
        if (is_saving) {
            entries[path] = Value::List{end, size};
            return std::exchange(end, end + ceil_div<Index>(size, 8) * 8);
        }
        const Value& entry = at(path);
        if (!entry.find("1") || entry.at("1").integer() != size) refuse(path);
        const Index offset = entry.at("0").integer();
        if (offset < 0 || offset > end - size) refuse(path);
        return offset;
    }

    void finish() {
        if (durability == Durability::synced) bytes.sync();
        Head head{.entries = end, .checksum = team.sum(checksum)};
        if (!team.is_first()) return;
        Value::Table table;
        for (auto& [key, value] : entries) table.push_back({key, std::move(value)});
        const std::string text = to_json(table) + "\n";
        head.length = end + std::ssize(text);
        head.checksum += io::checksum(end, std::as_bytes(std::span(text)));
        bytes.write(end, text.data(), std::ssize(text));
        bytes.write(0, &head, sizeof(head));
        if (durability == Durability::synced) bytes.sync();
    }
};

void Archive::save(const std::filesystem::path& path, const Device& device, const Keeper& keeper,
                   Durability durability) {
    const Trace trace("checkpoint");
    const Team& team = device.team();
    std::error_code error;
    try {
        std::optional<BinaryFile> bytes;
        team.together([&] {
            if (!team.is_first()) return;
            std::filesystem::remove(path, error);
            bytes = BinaryFile::create(path);
        });
        team.together([&] {
            const auto file = std::make_shared<File>(File{bytes ? *bytes : BinaryFile::update(path), path,
                                                          team, device.threads(), true, durability});
            keeper({file, ""});
            file->finish();
        });
    } catch (const Error&) {
        if (team.is_first()) std::filesystem::remove(path, error);
        throw;
    }
}

Archive Archive::open(const std::filesystem::path& path, const Device& device) {
    const Team& team = device.team();
    std::shared_ptr<File> file;
    team.together([&] {
        try {
            file = std::make_shared<File>(File{BinaryFile::open(path), path, team, device.threads()});
        } catch (const InputError& error) {
            throw InputError(fmt::format("cannot read {}: {}; all ranks must see the folder", path.string(),
                                         error.what()));
        }
        const Head head = read_head(file->bytes, path);
        const Share words = team.share(ceil_div<Index>(head.length - Index{sizeof(Head)}, 4));
        const Index first = std::min(Index{sizeof(Head)} + 4 * words.first, head.length);
        const Index size = std::min(4 * words.count, head.length - first);
        if (team.sum(checksum(file->bytes, first, size, device.threads())) != head.checksum)
            throw RunError("its contents have changed");
        std::string text(head.length - head.entries, ' ');
        file->bytes.read(head.entries, text.data(), std::ssize(text));
        const Value entries = from_json(text);
        if (!entries.is_table()) throw RunError("its contents have changed");
        for (const auto& [key, value] : entries.table()) file->entries[key] = value;
        file->end = head.entries;
    });
    return {file, ""};
}

bool Archive::is_saving() const {
    return file_->is_saving;
}

bool Archive::has(std::string_view name) const {
    const std::string path = path_of(name);
    const auto next = file_->entries.lower_bound(path + "/");
    return file_->entries.contains(path) ||
           (next != file_->entries.end() && next->first.starts_with(path + "/"));
}

Archive::Block Archive::block(std::string_view name, Index bytes) const {
    return {file_.get(), file_->team.of_first(file_->place(path_of(name), bytes))};
}

void Archive::Block::keep(Index offset, std::span<std::byte> bytes) const {
    file_->transfer(offset_ + offset, bytes);
}

void Archive::Block::keep(Index offset, const Device& device, void* memory, Index bytes) const {
    constexpr Index piece = 16 << 20;
    auto* const start = static_cast<std::byte*>(memory);
    if (!device.gpu()) return keep(offset, std::span(start, bytes));
    std::vector<std::byte> staged;
    for (Index done = 0; done < bytes; done += piece) {
        staged.resize(std::min(piece, bytes - done));
        if (file_->is_saving) device.copy(staged.data(), start + done, staged.size());
        keep(offset + done, staged);
        if (!file_->is_saving) device.copy(start + done, staged.data(), staged.size());
    }
}

void Archive::keep_plain(std::string_view name, Value& value) const {
    if (is_saving()) {
        file_->entries[path_of(name)] = value;
    } else {
        value = file_->at(path_of(name));
    }
}

void Archive::keep_plain(std::string_view name, Index& number) const {
    Value value = number;
    keep_plain(name, value);
    number = value.integer();
}

/// JSON has no numbers that are not finite.
void Archive::keep_plain(std::string_view name, double& number) const {
    Value value = std::isfinite(number) ? Value(number) : Value(fmt::format("{}", number));
    keep_plain(name, value);
    number = value.is_text() ? std::strtod(value.text().c_str(), nullptr) : value.number();
}

void Archive::keep_plain(std::string_view name, std::string& text) const {
    Value value = text;
    keep_plain(name, value);
    text = value.text();
}

void Archive::keep_plain(std::string_view name, Stopwatch& stopwatch) const {
    double seconds = stopwatch.seconds();
    keep_plain(name, seconds);
    stopwatch = Stopwatch(seconds);
}

void Archive::keep_bytes(std::string_view name, std::span<std::byte> bytes) const {
    if (!is_saving() || file_->team.is_first())
        file_->transfer(file_->place(path_of(name), std::ssize(bytes)), bytes);
}

std::size_t Archive::keep_count(std::string_view name, std::size_t count) const {
    (*this)(name, count);
    require(name, count <= file_->end + file_->entries.size());
    return count;
}

void Archive::require(std::string_view name, bool agrees) const {
    if (!is_saving() && !agrees) file_->refuse(path_of(name));
}

}  // namespace undula::io
