#pragma once

#include <memory>
#include <vector>

#include "core/complex.hpp"
#include "device/buffer.hpp"

namespace undula {

/// Many complex linear systems of one size, solved by LU with row pivoting: by Eigen, or by batched cuBLAS.
/// Matrices and right-hand sides lie in the device's memory, one after another and column by column.
class BatchedLu {
public:
    BatchedLu(const Device& device, int order, int sides, Index capacity);

    Complex<double>* matrices() const { return matrices_.data(); }
    Complex<double>* sides() const { return sides_.data(); }
    /// After `solve`, `order` numbers a system. Each that differs from its place, counted from 1, is a swap
    /// of two rows, and their count has the parity of the permutation.
    const int* swaps() const { return swaps_.data(); }

    /// Turns the first `count` matrices into their factors, and their sides into the solutions.
    void solve(Index count);

private:
    void solve_with_cublas(Index count);

    int order_;
    int side_count_;
    Buffer<Complex<double>> matrices_;
    Buffer<Complex<double>> sides_;
    Buffer<int> swaps_;
    struct Cublas;
    std::shared_ptr<Cublas> cublas_;
};

}  // namespace undula
