#pragma once

#include <functional>

#include "core/team.hpp"

namespace undula::test {

/// Calls `work` on so many ranks, which are threads. They run one at a time, each until it must wait. A
/// message is read only once its receiver waits for it, so a sender that touches it meanwhile shows.
void on_ranks(int count, const std::function<void(const Team&)>& work);

}  // namespace undula::test
