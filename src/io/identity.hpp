// What makes a run the same as an earlier one: its case, its precision, and the contents of its input.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/field.hpp"
#include "device/device.hpp"
#include "io/keys.hpp"
#include "undula/case.hpp"
#include "undula/resources.hpp"

namespace undula::io {

struct Identity {
    Value settings;  ///< As JSON keeps them.
    Value inputs;    ///< The precision, and checksums.
};

/// Each with the dotted key that names it.
std::vector<std::pair<std::string, std::filesystem::path>> files_named_in(const Case& description);

/// Takes a run's identity, and names what another lacks of it.
class Fingerprint {
public:
    /// Reads every field that is no formula, and every other file that the case names. The case must outlive
    /// it.
    Fingerprint(const Case& description, std::span<const Key> keys, std::span<const FieldPointer> fields,
                Precision precision, const Device& device);

    const Identity& identity() const { return identity_; }

    /// How this run differs from that one in what a resumed run must keep; empty if it does not.
    std::string change_from(const Identity& earlier) const;
    /// The same in anything that changes the results.
    bool differs_from(const Identity& earlier) const;

private:
    const Case* description_;
    std::span<const Key> keys_;
    Identity identity_;
    std::vector<std::string> labels_;  ///< Of the checksums.
};

}  // namespace undula::io
