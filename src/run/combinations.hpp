// The cases that a `[sweep]` stands for.
#pragma once

#include <string>
#include <vector>

#include "core/portable.hpp"
#include "io/setting.hpp"
#include "undula/run.hpp"

namespace undula {

/// They are numbered with the last key fastest.
class Combinations {
public:
    /// Throws InputError.
    explicit Combinations(const Case& description);

    Index count() const { return count_; }
    bool starts_warm() const { return starts_warm_; }
    /// Those in a row that must run one after another: under a warm start, all values of the last key.
    Index chain_length() const { return starts_warm_ ? std::ssize(keys_.back().values) : 1; }

    /// Throws InputError if a key has no place in the case.
    Case case_of(Index number) const;
    /// Such as "007".
    std::string folder_of(Index number) const;
    /// Such as "run 007 (model.contact = 5)".
    std::string name_of(Index number) const;
    Value::Table values_of(Index number) const;
    /// One for each key. Values that are not all numbers in one unit are given by their places in the list.
    std::vector<Column> columns() const;

private:
    struct Key {
        std::string path;
        Value::List values;
    };

    void read(const io::Setting& setting, const Value& value, const std::string& path);
    void check_effect(const io::Setting& section, const std::string& path) const;
    std::vector<std::size_t> places_of(Index number) const;

    Case base_;
    std::vector<Key> keys_;
    Index count_ = 1;
    bool starts_warm_ = false;
};

}  // namespace undula
