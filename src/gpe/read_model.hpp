// Reads the model of one stage, from `[model]` and `[gas]`.
#pragma once

#include <functional>
#include <vector>

#include "gpe/model.hpp"
#include "io/setting.hpp"

namespace undula::gpe {

/// What a model is read for.
struct Setup {
    Grid grid;
    int components = 1;
    double start = 0;  ///< Of the stage.
    Units units;
};

/// `root` is the top of the case.
Model read_model(const io::Setting& root, const Setup& setup);

/// The terms that `[gas]` sets. The dipoles get only their strength.
Model read_gas(const io::Setting& gas, const Setup& setup);

/// Whether a list is meant as an entry for each component. An array is one field, unless it `holds_numbers`.
bool is_by_component(const io::Setting& setting, bool holds_numbers = true);
/// The entries of such a list, or else the one value for each.
std::vector<io::Setting> by_component(const io::Setting& setting, int components, bool holds_numbers = true);

/// A matrix that is symmetric, or with a `sign` of -1 antisymmetric; or else one value for all its entries.
Matrix<Parameter> read_matrix(const io::Setting& setting, const Setup& setup,
                              const std::function<Parameter(const io::Setting&)>& read, double sign = 1);

/// With laboratory units, the same place where numbers may carry a unit of length or of time.
io::Setting as_length(const io::Setting& setting, const Units& units);
io::Setting as_time(const io::Setting& setting, const Units& units);

}  // namespace undula::gpe
