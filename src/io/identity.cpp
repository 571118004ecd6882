#include "io/identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <functional>
#include <optional>

#include "core/attachment.hpp"
#include "core/text.hpp"
#include "io/checksum.hpp"
#include "io/json.hpp"
#include "parallel/domain.hpp"

namespace undula::io {
namespace {

namespace fs = std::filesystem;

std::uint64_t checksum_of(const Field& field, const Device& device) {
    std::atomic<std::uint64_t> sum = 0;
    const Slab home = parallel::home_of(field.grid().shape(), device.team());
    for (const Slab& slab : slabs_in(home.box)) {
        field.read(slab.box, 0, device.threads(), [&](const FieldRun& run) {
            const Index offset = 8 * (home.offset + slab.offset + run.offset);
            sum += checksum(offset, std::as_bytes(std::span(run.re, run.count)));
            if (run.im)
                sum += checksum(offset + (Index{1} << 60), std::as_bytes(std::span(run.im, run.count)));
        });
    }
    return device.team().sum(sum.load());
}

/// A long file is known by its size and by evenly spread pieces.
std::uint64_t checksum_of(const fs::path& path, int threads) {
    constexpr Index pieces = 256;
    constexpr Index longest_piece = 1 << 20;
    const BinaryFile file = BinaryFile::open(path);
    const Index size = file.size();
    const Index spacing = 4 * ceil_div(size + 1, 4 * pieces);
    auto sum = static_cast<std::uint64_t>(size);
    for (Index first = 0; first < size; first += spacing)
        sum += checksum(file, first, std::min({spacing, longest_piece, size - first}), threads);
    return sum;
}

std::string joined(const std::string& path, const std::string& key) {
    return path.empty() ? key : path + "." + key;
}

void each_leaf(const Value& value, const std::string& path,
               const std::function<void(const Value&, const std::string&)>& use) {
    if (value.is_table()) {
        for (const auto& [key, item] : value.table()) each_leaf(item, joined(path, key), use);
    } else if (value.is_list()) {
        for (int n = 0; const Value& item : value.list())
            each_leaf(item, joined(path, std::to_string(n++)), use);
    } else {
        use(value, path);
    }
}

struct Difference {
    std::string path;
    const Value* now;
    const Value* before;
};

/// Finds the first place where two cases differ, besides the keys that are free to.
class Comparison {
public:
    explicit Comparison(std::vector<std::string> free) : free_(std::move(free)) {}

    /// `key` is the path without the places in lists.
    std::optional<Difference> operator()(const Value* now, const Value* before, const std::string& path = {},
                                         const std::string& key = {}) const {
        if (std::ranges::count(free_, key) > 0 || (!now && !before)) return {};
        const Value empty = Value::Table{};
        if (key == "output" || key == "schedule") {  // which say nothing by being there
            if (!now && before->is_table()) return in_tables(empty, *before, path, key);
            if (!before && now->is_table()) return in_tables(*now, empty, path, key);
        }
        if (!now || !before) return Difference{path, now, before};
        if (now->is_table() && before->is_table()) return in_tables(*now, *before, path, key);
        if (now->is_list() && before->is_list() && now->list().size() == before->list().size()) {
            for (std::size_t n = 0; n < now->list().size(); ++n) {
                if (auto found =
                        (*this)(&now->list()[n], &before->list()[n], joined(path, std::to_string(n)), key))
                    return found;
            }
            return {};
        }
        const bool are_equal = now->is_number() && before->is_number() ? now->number() == before->number()
                                                                       : to_json(*now) == to_json(*before);
        return are_equal ? std::nullopt : std::optional(Difference{path, now, before});
    }

private:
    /// A sweep's keys have dots of their own.
    static const Value* entry(const Value& table, const std::string& name) {
        const auto found = std::ranges::find(table.table(), name, &Value::Entry::key);
        return found == table.table().end() ? nullptr : &found->value;
    }

    std::optional<Difference> in_tables(const Value& now, const Value& before, const std::string& path,
                                        const std::string& key) const {
        for (const Value* table : {&now, &before}) {
            for (const auto& [name, value] : table->table()) {
                if (auto found =
                        (*this)(entry(now, name), entry(before, name), joined(path, name), joined(key, name)))
                    return found;
            }
        }
        return {};
    }

    std::vector<std::string> free_;
};

std::string shown(const Value* value) {
    if (value && value->is_list() && value->find("0") && value->at("0").is_table())
        return fmt::format("a list of {}", value->list().size());
    return value ? abridged(to_json(*value)) : "not given";
}

}  // namespace

std::vector<std::pair<std::string, fs::path>> files_named_in(const Case& description) {
    std::vector<std::pair<std::string, fs::path>> files;
    each_leaf(description.settings, "", [&](const Value& value, const std::string& path) {
        if (value.is_text() && ("." + path).ends_with(".file"))
            files.emplace_back(path, description.folder / value.text());
    });
    return files;
}

Fingerprint::Fingerprint(const Case& description, std::span<const Key> keys,
                         std::span<const FieldPointer> fields, Precision precision, const Device& device)
    : description_(&description),
      keys_(keys),
      identity_{.settings = from_json(case_to_json(description.settings))} {
    Value::List sums;
    const auto add = [&](const std::string& label, std::uint64_t sum) {
        labels_.push_back(label);
        sums.emplace_back(fmt::format("{:016x}", sum));
    };
    std::vector<FieldPointer> stored;
    for (const FieldPointer& field : fields) {
        if (!field || field->on(field->grid()) || std::ranges::count(stored, field) > 0) continue;
        stored.push_back(field);
        add(field->label(), checksum_of(*field, device));
    }
    each_leaf(description.settings, "", [&](const Value& value, const std::string& path) {
        const Attachment* const held = Attachment::in(value);
        if (held && held->is_list() && product(held->array->shape()) <= 1 << 24) {
            const std::vector<double> values = held->array->values();
            add(path, checksum(0, std::as_bytes(std::span(values))));
        }
    });
    for (const auto& entry : files_named_in(description)) {
        const fs::path& file = entry.second;
        std::error_code error;
        const auto holds = [&](const FieldPointer& field) {
            return fs::equivalent(field->file(), file, error);
        };
        if (fs::is_regular_file(file, error) && std::ranges::none_of(stored, holds))
            add(fmt::format("{}: {}", entry.first, file.string()), checksum_of(file, device.threads()));
    }
    identity_.inputs = Value::Table{{"precision", precision == Precision::f32 ? "f32" : "f64"},
                                    {"checksums", std::move(sums)}};
}

std::string Fingerprint::change_from(const Identity& earlier) const {
    std::vector<std::string> free;
    for (const Key& key : keys_) {
        if (key.may_change) free.emplace_back(key.path);
    }
    if (const auto found = Comparison(free)(&identity_.settings, &earlier.settings)) {
        const Value* const written = description_->settings.find(found->path);
        return fmt::format("{}{} is {}, but it was {}",
                           written && !written->origin().empty() ? written->origin() + ": " : "", found->path,
                           shown(found->now), shown(found->before));
    }
    const auto found = Comparison({})(&identity_.inputs, &earlier.inputs);
    if (!found || earlier.inputs.is_null()) return {};
    if (found->path == "precision")
        return fmt::format("the precision is {}, but it was {}", shown(found->now), shown(found->before));
    for (std::size_t n = 0; n < labels_.size(); ++n) {
        if (found->path == fmt::format("checksums.{}", n))
            return labels_[n] + ": its values are not what they were";
    }
    return "the case's files are not what they were";
}

bool Fingerprint::differs_from(const Identity& earlier) const {
    return Comparison({"output.checkpoint_every"})(&identity_.settings, &earlier.settings).has_value();
}

}  // namespace undula::io
