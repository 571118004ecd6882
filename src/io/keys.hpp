// A solver's table of keys: what a case is checked against, and what the manual lists.
#pragma once

#include <span>
#include <string>

#include "undula/value.hpp"

namespace undula::io {

struct Key {
    const char* path;  ///< Dotted. A part "N" stands for the places of a list, and a last "*" for any name.
    const char* fallback;
    const char* meaning;
    bool may_change = false;  ///< In a run that is resumed.
};

/// Of every solver that writes checkpoints.
inline constexpr Key checkpoint_key{"output.checkpoint_every", "`\"10min\"`",
                                    "Wall-clock time between checkpoints, or `\"never\"`", true};

/// Throws InputError at the first unknown key, naming its line and the nearest known one.
void check_keys(const Value& settings, std::span<const Key> keys);

/// The keys as a Markdown table.
std::string key_reference(std::span<const Key> keys);

}  // namespace undula::io
