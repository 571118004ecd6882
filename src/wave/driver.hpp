#pragma once

#include "fdtd/driver.hpp"
#include "wave/scheme.hpp"

namespace undula::wave {

class Driver : public fdtd::Driver {
public:
    Driver(const Case& description, const Resources& resources, const Listener& listener = {})
        : fdtd::Driver(discretise(read_case(description), resources), description, resources, listener) {}
};

}  // namespace undula::wave
