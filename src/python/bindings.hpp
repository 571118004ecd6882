// The parts of the module `undula._core`. The package around it holds the defaults and the documentation.
#pragma once

#include <nanobind/nanobind.h>

namespace undula::python {

void bind_simulations(nanobind::module_& module);
void bind_scattering(nanobind::module_& module);
void bind_fft(nanobind::module_& module);

}  // namespace undula::python
