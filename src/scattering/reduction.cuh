// The reduction of reduction.hpp for many samples on a GPU, with the matrix in registers.
//
// A block takes one task and one sample, and each thread one column. After each reflection a column moves up
// by one row, so the registers have fixed names. The row that drops out goes to shared memory, where it
// serves as the next reflection's vector, and in the end as a row of the tridiagonal matrix and its borders.
#pragma once

#include "scattering/reduction.hpp"

extern __shared__ __align__(16) char shared[];

namespace undula::scattering {

template <int Waves, int Order, int Threads>
class RegisterReduction {
public:
    __device__ __forceinline__ explicit RegisterReduction(const Batch<double>& batch) {
        const auto samples = static_cast<unsigned>(batch.samples.count);
        const Bordered<Waves, double, double> matrix(batch, blockIdx.x / samples, blockIdx.x % samples);
        assemble(matrix);
        reflect_from<rows>(1);
        keep_top_row(Order - 1);
        __syncthreads();
        const auto reduced = [&](int i, int t) {
            return t < Order ? diagonal()[i] : borders()[i * spare + t - Order];
        };
        if (thread_ < matrix.task.count) finish(matrix, thread_, reduced, links());
    }

private:
    /// Reflections go in groups that share their code. Rows beyond the last are zeros.
    static constexpr int group = 4;
    static constexpr int rows = ceil_div(Order - 1, group) * group;
    static constexpr int spare = Threads - Order;
    static constexpr int length = ceil_div(rows + 1, 32) * 32;

    struct alignas(16) Two {
        double at[2];
    };

    __device__ static double* memory() { return reinterpret_cast<double*>(shared); }
    /// The vector v of a reflection, in two copies that take turns, and p = tau H v.
    __device__ static double* v(int k) { return memory() + k % 2 * length; }
    __device__ static double* p() { return memory() + 2 * length; }
    __device__ static double* diagonal() { return memory() + 3 * length; }
    __device__ static double* links() { return memory() + 4 * length; }
    __device__ static double* borders() { return memory() + 5 * length; }

    __device__ __forceinline__ void assemble(const Bordered<Waves, double, double>& matrix) {
        const int t = min(thread_, matrix.columns() - 1);
        const auto width = static_cast<int>(matrix.sheet.width());
        const double regulator = matrix.regulator(t);
        for (int plane = 0; plane <= matrix.sheet.terms; ++plane) {
            const double weight = matrix.weight(plane) * regulator;
            const double* const source = matrix.source(plane, t);
            UNDULA_UNROLL
            for (int i = 0; i < Order; ++i) column_[i] += weight * source[i * width];
        }
        if (matrix.batch.regulates) {
            if (t < Order) p()[t] = regulator;
            __syncthreads();
            UNDULA_UNROLL
            for (int i = 0; i < Order; ++i) column_[i] *= p()[i];
        }
        const double kinetic = matrix.kinetic(t);
        UNDULA_UNROLL
        for (int i = 0; i < Order; ++i) column_[i] += i == t ? kinetic : 0;
    }

    __device__ __forceinline__ void keep_top_row(int row) const {
        if (thread_ == row) diagonal()[row] = column_[0];
        if (thread_ >= Order) borders()[row * spare + thread_ - Order] = column_[0];
    }

    /// Each warp works it out for itself, which saves a barrier.
    template <int Rows>
    __device__ __forceinline__ double dot(const double* x, const double* y) const {
        double sum = 0;
        UNDULA_UNROLL
        for (int first = 0; first < Rows; first += 32)
            sum += x[first + thread_ % 32] * y[first + thread_ % 32];
        UNDULA_UNROLL
        for (int distance = Rows > 16 ? 16 : (Rows > 8 ? 8 : 4); distance > 0; distance /= 2)
            sum += __shfl_xor_sync(~0U, sum, distance);
        return Rows > 16 ? sum : __shfl_sync(~0U, sum, 0);
    }

    /// Reflects the rows from k on, of which there are at most `Rows`.
    template <int Rows>
    __device__ __forceinline__ void reflect(int k) {
        const int place = thread_ - k;
        const bool is_inner = place >= 0 && thread_ < Order;
        keep_top_row(k - 1);
        // The threads outside the matrix fill the rest with zeros.
        const int slot = (place + Threads) % Threads;
        if (slot < length) v(k)[slot] = is_inner ? column_[0] : 0;
        __syncthreads();

        double sums[2] = {};
        double squares[2] = {};
        UNDULA_UNROLL
        for (int i = 0; i < Rows; i += 2) {
            const Two x = reinterpret_cast<const Two*>(v(k))[i / 2];
            sums[0] += x.at[0] * column_[i + 1];
            sums[1] += x.at[1] * column_[i + 2];
            squares[0] += x.at[0] * x.at[0];
            squares[1] += x.at[1] * x.at[1];
        }
        const Reflection<double> reflection(v(k)[0], squares[0] + squares[1]);
        const double own = reflection.tau * (sums[0] + sums[1] - reflection.beta * column_[1]);
        if (slot < length) p()[slot] = is_inner ? own : 0;
        if (place == 0) links()[k] = reflection.beta;
        __syncthreads();

        const double overlap = reflection.tau * (dot<Rows>(v(k), p()) - reflection.beta * p()[0]);
        const double across = place == 0 ? reflection.head : (is_inner ? column_[0] : 0);
        const double along = own - overlap * across;
        UNDULA_UNROLL
        for (int i = 0; i < Rows; i += 2) {
            const Two x = reinterpret_cast<const Two*>(v(k))[i / 2];
            const Two y = reinterpret_cast<const Two*>(p())[i / 2];
            column_[i] = column_[i + 1] - (i == 0 ? reflection.head : x.at[0]) * along - y.at[0] * across;
            column_[i + 1] = column_[i + 2] - x.at[1] * along - y.at[1] * across;
        }
        column_[Rows] = 0;
    }

    template <int Rows>
    __device__ __forceinline__ void reflect_from(int k) {
#pragma unroll 1
        for (; Order - k > Rows - group; ++k) reflect<Rows>(k);
        if constexpr (Rows > group) reflect_from<Rows - group>(k);
    }

    const int thread_ = static_cast<int>(threadIdx.x);
    double column_[rows + 1] = {};
};

}  // namespace undula::scattering
