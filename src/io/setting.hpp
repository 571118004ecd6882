#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/attachment.hpp"
#include "core/parameter.hpp"
#include "core/portable.hpp"
#include "core/units.hpp"
#include "undula/case.hpp"

namespace undula::io {

/// A place in a case, which may hold nothing. Asking it for a kind of value either gives one or throws
/// an InputError with the line, the key, what was found and what would do. The case must outlive it.
class Setting {
public:
    /// The top of a case. Reads its `[constants]`.
    explicit Setting(const Case& description);

    explicit operator bool() const { return value_ != nullptr; }
    bool is_text() const { return value_ && value_->is_text(); }
    /// An array of real numbers counts as a list.
    bool is_list() const {
        return value_ && (value_->is_list() || (attachment() && attachment()->is_list()));
    }
    bool is_table() const { return value_ && value_->is_table(); }
    const Attachment* attachment() const { return value_ ? Attachment::in(*value_) : nullptr; }
    /// Its value if it is `inf` or `-inf`, bare or in quotes, which no other reading accepts.
    std::optional<double> infinity() const;
    Setting operator[](std::string_view key) const;
    /// Such as "case.toml:7: model.contact".
    std::string label() const;
    [[noreturn]] void fail(std::string_view problem) const;

    /// The same place, where numbers are in `base`, unless they end in another of `units`, as "3 nm" does.
    Setting measured_in(double base, std::span<const Unit> units) const;

    /// A finite number, or a formula of constants.
    double number() const;
    double positive() const;
    Index integer(Index least, Index most) const;
    /// A positive size such as "2GiB" or "500 MB", or a number of bytes.
    double bytes() const;
    /// A list of numbers, `{ from, to, count }` or `{ from, to, step }` with both ends; at most `most`.
    std::vector<double> values(Index most) const;
    /// False if it is absent.
    bool flag() const;
    const std::string& text() const;
    /// The position of the text among `names`.
    std::size_t choice(const std::vector<std::string>& names) const;
    /// A file's name, made relative to the case file.
    std::filesystem::path file() const;

    /// A number, or a formula in `variables`.
    Formula formula(std::vector<std::string> variables, bool complex = false) const;
    /// A number, or a formula in t that is finite at the time from which it applies.
    Parameter parameter(double start = 0) const;

    /// `example` shows a user such a list.
    std::vector<Setting> items(std::string_view example) const;
    std::vector<Setting> items(std::size_t count, std::string_view example) const;
    /// The keys of a table and their values; none if it is absent.
    std::vector<std::pair<std::string, Setting>> entries() const;
    /// For an inline table, whose keys the solver's table does not list.
    void allow_only(const std::vector<std::string>& keys) const;

private:
    struct Scope {
        std::filesystem::path folder;
        Constants constants;
        std::deque<Value::List> lists;  ///< Arrays that have been read as lists.
    };

    Setting child(const Value* value, std::string_view key) const;
    [[noreturn]] void reject(std::string_view wanted) const;
    void read_constants();
    double number_with_unit() const;

    std::shared_ptr<Scope> scope_;
    const Value* value_;
    std::string path_;
    std::string origin_;  ///< Of the value, or else of the nearest table around it.
    std::span<const Unit> units_;
    double base_unit_ = 1;
};

}  // namespace undula::io
