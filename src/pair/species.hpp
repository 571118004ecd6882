// The atoms from H to Xe, their ions, and their ground configurations.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace undula::pair {

struct Shell {
    int n = 0;
    int l = 0;
    int electrons = 0;

    int capacity() const { return 4 * l + 2; }
    bool is_open() const { return electrons < capacity(); }
};

struct Species {
    int z = 0;
    int charge = 0;

    /// From a name such as "Ar", "mg2+" or "Fe+++".
    static std::optional<Species> named(std::string_view name);
    /// Such as "Mg2+".
    std::string name() const;
    /// Why it has no Hartree-Fock density, or nothing.
    std::string obstacle() const;
    /// By n and then by l.
    std::vector<Shell> configuration() const;
};

/// Such as "1s2 2s1".
std::string describe(const std::vector<Shell>& shells);

}  // namespace undula::pair
