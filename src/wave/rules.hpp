// The scalar wave equation, as a rule for the schedules. The stage must outlive it.
#pragma once

#include <memory>

#include "fdtd/rule.hpp"
#include "wave/stage.hpp"

namespace undula::wave {

template <class Real>
std::unique_ptr<fdtd::Rule> cpu_rule(const Stage<Real>& stage, const Plan& plan);

template <class Real>
std::unique_ptr<fdtd::Rule> gpu_rule(Stage<Real>& stage, const Plan& plan);

}  // namespace undula::wave
