#pragma once

#include <complex>
#include <span>
#include <vector>

#include "core/cadence.hpp"
#include "core/portable.hpp"
#include "io/archive.hpp"
#include "undula/run.hpp"

namespace undula::fdtd {

/// dt exp(-2 pi i f t), by which a level counts in a spectrum.
std::complex<double> fourier_weight(double frequency, Index level, double dt);

/// Follows the receivers level by level: their peaks, their running spectra and their traces.
class Recorder {
public:
    struct Options {
        Index receivers = 0;
        double dt = 0;
        std::vector<double> frequencies;
        Cadence rows;  ///< Of the traces.
        int threads = 1;
    };

    explicit Recorder(Options options);

    /// Takes whole levels, each with a value for every receiver, from level 0 on. The traces get the rows
    /// that are due, and the last one if `is_last`. Throws RunError at a value that is not finite.
    void add(std::span<const double> samples, bool is_last, Table& traces);

    struct Record {
        double final = 0;
        double peak = 0;  ///< The first value of the largest size.
        double peak_time = 0;
        std::vector<std::complex<double>> spectrum;  ///< dt times the sum of u exp(-2 pi i f t).
    };
    const std::vector<Record>& records() const { return records_; }
    void keep(const io::Archive& archive);

private:
    void add_block(std::span<const double> samples, Index levels);

    Options options_;
    std::vector<Record> records_;
    Index level_ = 0;
    Index row_due_ = 0;
};

}  // namespace undula::fdtd
