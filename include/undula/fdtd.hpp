#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "undula/export.hpp"

namespace undula::fdtd {

class Driver;

/// What `wave::Simulation` and `maxwell::Simulation` have in common: a field that can be advanced and
/// inspected. However it is advanced, the same step has the same bits.
class UNDULA_API Simulation {
public:
    double dt() const;
    std::int64_t steps() const;
    double time() const;
    /// Takes whole steps until the time is at least `t`, which may be past the end that the case gives.
    void advance_to(double t);

    /// The nodes of each axis.
    std::vector<std::vector<double>> coordinates() const;
    /// The field at each of the case's receivers.
    std::vector<double> receivers();

protected:
    explicit Simulation(Driver&& driver);
    Simulation(Simulation&&) noexcept;
    Simulation& operator=(Simulation&&) noexcept;
    ~Simulation();

    std::vector<double> values(int component);

private:
    std::unique_ptr<Driver> driver_;
};

}  // namespace undula::fdtd
