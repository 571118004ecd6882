#include "io/ordered_file.hpp"

#include <algorithm>
#include <utility>

#include "undula/error.hpp"

namespace undula::io {
namespace {

/// Without the file's name, which may have changed.
std::string reason_of(const RunError& error) {
    const std::string message = error.what();
    return message.substr(message.rfind(": ") + 2);
}

}  // namespace

OrderedFile::OrderedFile(BinaryFile file, const Outline& outline)
    : file_(std::move(file)), length_(outline.length) {
    std::span<const std::byte> rest = outline.bytes;
    for (std::size_t n = 0; n + 2 < outline.places.size(); n += 3) {
        const Index offset = outline.places[n];
        const Index size = outline.places[n + 1];
        if (offset < 0 || size < 0 || size > std::ssize(rest) || offset > length_ - size)
            throw RunError("its outline is damaged");
        structure_[offset] = {size, outline.places[n + 2]};
        changes_[offset] = {-outline.places[n + 2], {rest.begin(), rest.begin() + size}};
        rest = rest.subspan(size);
    }
    if (file_.size() < length_) throw RunError("it has become shorter");
}

void OrderedFile::read(Index offset, std::span<std::byte> bytes) const {
    const Index stored = std::clamp<Index>(file_.size() - offset, 0, std::ssize(bytes));
    file_.read(offset, bytes.data(), stored);
    std::ranges::fill(bytes.subspan(stored), std::byte{});
    for (const auto& [place, change] : changes_) {
        const Index first = std::max(place, offset);
        const Index end = std::min<Index>(place + std::ssize(change.bytes), offset + std::ssize(bytes));
        if (first < end) std::copy_n(&change.bytes[first - place], end - first, &bytes[first - offset]);
    }
}

void OrderedFile::write_data(Index offset, std::span<const std::byte> bytes) {
    const Index end = offset + std::ssize(bytes);
    lengthen(end);
    if (!failure_.empty()) return;
    try {
        // Room that the structure has given up may be used again.
        if (std::any_of(changes_.begin(), changes_.lower_bound(end), [&](const auto& entry) {
                return entry.first + std::ssize(entry.second.bytes) > offset;
            }))
            apply_changes();
        file_.write(offset, bytes.data(), std::ssize(bytes));
    } catch (const RunError& error) {
        failure_ = reason_of(error);
    }
}

void OrderedFile::write_structure(Index offset, std::span<const std::byte> bytes, int turn) {
    const bool is_new = !structure_.contains(offset);  // so nothing on the disk points to it yet
    structure_[offset] = {std::ssize(bytes), turn};
    if (is_new) write_data(offset, bytes);
    lengthen(offset + std::ssize(bytes));
    if (!is_new || !failure_.empty()) changes_[offset] = {turn, {bytes.begin(), bytes.end()}};
}

void OrderedFile::extend() {
    if (file_.size() < length_) file_.resize(length_);
}

void OrderedFile::apply_changes() {
    extend();
    std::vector<std::pair<Index, Index>> order;
    order.reserve(changes_.size());
    for (const auto& [offset, change] : changes_) order.emplace_back(change.turn, offset);
    std::ranges::sort(order);
    for (const auto& [turn, offset] : order)
        file_.write(offset, changes_[offset].bytes.data(), std::ssize(changes_[offset].bytes));
    changes_.clear();
}

void OrderedFile::flush() {
    try {
        if (failure_.empty()) apply_changes();
    } catch (const RunError& error) {
        failure_ = reason_of(error);
    }
    if (!failure_.empty()) throw RunError(failure_);
}

void OrderedFile::roll_back() {
    flush();
    file_.resize(length_);
}

Outline OrderedFile::outline() const {
    Outline outline{.length = length_};
    for (const auto& [offset, piece] : structure_) {
        const auto [size, turn] = piece;
        outline.places.insert(outline.places.end(), {offset, size, turn});
        outline.bytes.resize(outline.bytes.size() + size);
        file_.read(offset, &outline.bytes[outline.bytes.size() - size], size);
    }
    return outline;
}

}  // namespace undula::io
