// The measurements that a potential is compared with.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/text_lines.hpp"
#include "scattering/waves.hpp"

namespace undula::scattering {

enum class Quantity : unsigned char { phase, sigma_total, dsigma, ay, length, range, binding };

UNDULA_HD bool is_observable(Quantity quantity) {
    return quantity == Quantity::sigma_total || quantity == Quantity::dsigma || quantity == Quantity::ay;
}

struct Datum {
    Quantity quantity = Quantity::phase;
    Phase phase;        ///< Also the S wave of a length, a range or the binding.
    double energy = 0;  ///< In the laboratory; 0 at threshold.
    double angle = 0;
    double value = 0;
    double error = 0;
    int group = -1;
    std::size_t line = 0;

    /// As in a file.
    std::string name() const;
};

/// Rows whose theory is multiplied by one factor N, which adds ((N - 1)/error)^2 to chi^2.
struct Group {
    std::string name;
    double error = 0;  ///< Infinite if N floats.

    double stiffness() const { return 1 / (error * error); }
};

struct Data {
    static constexpr std::size_t max_rows = 100'000;

    std::filesystem::path file;
    std::vector<Datum> rows;
    std::vector<Group> groups;

    /// Each of them is an unknown of a fit.
    Index floating_groups() const;
};

/// Throws InputError with the line and the cure.
Data read_data(const io::TextSource& source);

}  // namespace undula::scattering
