#pragma once

#include <span>
#include <vector>

#include "maxwell/watch.hpp"

namespace undula::maxwell {

/// Interpolates between the taps around each receiver. If ranks share the grid, all make each call, and the
/// first gets the values.
class Receivers {
public:
    Receivers(const Scheme& scheme, Index batch, const Device& device, fdtd::Tables& tables);

    const Watch& watch() const { return watch_; }
    /// For the first `levels` of the batch, the value at every receiver.
    std::span<const double> collect(Index levels);
    std::vector<double> now(fdtd::Store& store) const { return combined(watch_.now(store).data(), 1); }

private:
    struct Term {
        Index receiver;
        Index tap;
        double weight;
    };

    std::vector<double> combined(const double* samples, Index levels) const;

    Device device_;
    Index count_;
    fdtd::Tables on_host_;  ///< Kernels reach the samples there: a step's few are not worth a copy.
    Watch watch_;
    std::vector<Term> terms_;
    std::vector<double> collected_;
};

}  // namespace undula::maxwell
