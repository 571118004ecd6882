// Maxwell's equations, as a rule for the schedules. The stage must outlive it.
#pragma once

#include <memory>

#include "fdtd/rule.hpp"
#include "maxwell/stage.hpp"

namespace undula::maxwell {

template <class Real>
std::unique_ptr<fdtd::Rule> cpu_rule(const Stage<Real>& stage, const fdtd::Schedule& schedule);

template <class Real>
std::unique_ptr<fdtd::Rule> gpu_rule(const Stage<Real>& stage, const fdtd::Schedule& schedule);

}  // namespace undula::maxwell
