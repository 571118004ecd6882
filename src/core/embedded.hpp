// Text files that the build copies into the library (cmake/embed.cmake).
#pragma once

#include <span>

namespace undula::embedded {

struct File {
    const char* name;
    const char* text;
};

/// The portable headers, for kernels that are compiled at run time.
std::span<const File> kernel_headers();

/// The case files of examples/.
std::span<const File> examples();

}  // namespace undula::embedded
