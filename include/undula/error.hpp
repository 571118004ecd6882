#pragma once

#include <stdexcept>

#include "undula/export.hpp"

namespace undula {

/// The root of every exception that Undula throws.
class UNDULA_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Bad input, found before any work. The message names the place and the cure.
class UNDULA_API InputError : public Error {
public:
    using Error::Error;
};

/// A failure while working: a field that is no longer finite, a full disk, a device fault.
class UNDULA_API RunError : public Error {
public:
    using Error::Error;
};

}  // namespace undula
