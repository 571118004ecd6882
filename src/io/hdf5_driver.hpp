// Lets HDF5 work on an OrderedFile.
#pragma once

#include <cstdint>
#include <memory>

#include "io/ordered_file.hpp"

namespace undula::io::hdf5 {

/// Sets a list of file access properties so, and returns HDF5's status. `file` must last until the file is
/// open.
int use_driver(std::int64_t access, const std::shared_ptr<OrderedFile>& file);

}  // namespace undula::io::hdf5
