#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "undula/export.hpp"
#include "undula/value.hpp"

namespace undula {

/// The description of a run. Its keys are checked when a solver reads it.
struct Case {
    Value settings;
    std::filesystem::path folder;  ///< File names in `settings` are relative to this.
};

/// Reads a TOML case file.
UNDULA_API Case load_case(const std::filesystem::path& file);

/// Reads a case from TOML text; error messages call it `name`.
UNDULA_API Case parse_case(std::string_view toml, const std::string& name = "case");

}  // namespace undula
