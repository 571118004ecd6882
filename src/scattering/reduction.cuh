// The reduction of reduction.hpp for many samples on a GPU, with the matrix in registers.
//
// A team of threads takes one task and one sample, and each thread a few columns. After each reflection a
// column moves up by one row, so the registers have fixed names. The row that drops out goes to shared
// memory, where it serves as the next reflection's vector, and in the end as a row of the tridiagonal matrix
// and its borders. Reading those vectors costs more than the arithmetic, unless a thread has two columns to
// use them on.
#pragma once

#include "scattering/reduction.hpp"

extern __shared__ __align__(16) char shared[];

namespace undula::scattering {

/// A team of 16 `Threads` shares its warp with the next sample's. `Room` is a team's shared memory, in
/// numbers.
template <int Waves, int Order, int Threads, int Each, int Room>
class RegisterReduction {
public:
    __device__ __forceinline__ explicit RegisterReduction(const Batch<double>& batch) {
        const auto samples = static_cast<unsigned>(batch.samples.count);
        const unsigned blocks = ceil_div<unsigned>(samples, teams);
        const unsigned sample = blockIdx.x % blocks * teams + team_;
        const Bordered<Waves, double, double> matrix(batch, blockIdx.x / blocks, min(sample, samples - 1));
        assemble(matrix);
        reflect_from<rows>(1);
        keep_top_row(Order - 1);
        __syncthreads();
        const auto reduced = [&](int i, int t) {
            return t < Order ? diagonal()[i] : borders()[i * spare + t - Order];
        };
        for (int energy = thread_; energy < matrix.task.count && sample < samples; energy += Threads)
            finish(matrix, energy, reduced, links());
    }

private:
    static constexpr int lanes = Threads < 32 ? Threads : 32;
    static constexpr int teams = 32 / lanes;
    static constexpr int columns = Each * Threads;
    /// Reflections go in groups that share their code. Rows beyond the last are zeros.
    static constexpr int group = 4;
    static constexpr int rows = ceil_div(Order - 1, group) * group;
    static constexpr int rows_at_once = 10;  ///< Whose loads are in flight together.
    static constexpr int spare = columns - Order;
    static constexpr int length = ceil_div(rows + 1, lanes) * lanes;

    struct alignas(16) Two {
        double at[2];
    };

    __device__ double* memory() const { return reinterpret_cast<double*>(shared) + team_ * Room; }
    /// The vector v of a reflection, in two copies that take turns, and p = tau H v.
    __device__ double* v(int k) const { return memory() + k % 2 * length; }
    __device__ double* p() const { return memory() + 2 * length; }
    __device__ double* diagonal() const { return memory() + 3 * length; }
    __device__ double* links() const { return memory() + 4 * length; }
    __device__ double* borders() const { return memory() + 5 * length; }

    /// The threads' first columns are the matrix's last, so that their others soon are all borders.
    __device__ __forceinline__ int column(int c) const {
        return (thread_ + c * Threads + (Order > Threads ? Order - Threads : 0)) % columns;
    }

    __device__ __forceinline__ void assemble(const Bordered<Waves, double, double>& matrix) {
        const auto width = static_cast<unsigned>(matrix.sheet.width());
        double regulators[Each];
        unsigned places[Each];  // in a row of the sheet
        UNDULA_UNROLL
        for (int c = 0; c < Each; ++c) {
            const int t = min(column(c), matrix.columns() - 1);
            regulators[c] = matrix.regulator(t);
            places[c] = static_cast<unsigned>(matrix.source(0, t) - matrix.source(0, 0));
            if (t < Order) p()[t] = regulators[c];
        }
        if (thread_ <= matrix.sheet.terms) links()[thread_] = matrix.weight(thread_);
        __syncthreads();
        UNDULA_UNROLL
        for (int first = 0; first < Order; first += rows_at_once) {
            const double* top = matrix.source(0, 0) + first * width;
#pragma unroll 1
            for (int plane = 0; plane <= matrix.sheet.terms; ++plane, top += matrix.sheet.plane_size()) {
                const double weight = links()[plane];
                UNDULA_UNROLL
                for (int n = 0; n < Each * rows_at_once; ++n) {
                    const int i = n / Each;
                    if (first + i < Order)
                        values_[n % Each][first + i] += weight * (top + i * width)[places[n % Each]];
                }
            }
        }
        UNDULA_UNROLL
        for (int c = 0; c < Each; ++c) {
            if (matrix.batch.regulates) {
                UNDULA_UNROLL
                for (int i = 0; i < Order; ++i) values_[c][i] *= p()[i] * regulators[c];
            }
            const double kinetic = column(c) < Order ? matrix.kinetic(column(c)) : 0;
            UNDULA_UNROLL
            for (int i = 0; i < Order; ++i) values_[c][i] += i == column(c) ? kinetic : 0;
        }
    }

    __device__ __forceinline__ void keep_top_row(int row) const {
        UNDULA_UNROLL
        for (int c = 0; c < Each; ++c) {
            if (column(c) == row) diagonal()[row] = values_[c][0];
            if (column(c) >= Order) borders()[row * spare + column(c) - Order] = values_[c][0];
        }
    }

    /// Makes `vector` the values of the columns from k on. Those outside the matrix fill the rest with zeros.
    template <class F>
    __device__ __forceinline__ void publish(double* vector, int k, const F& value_of) const {
        UNDULA_UNROLL
        for (int c = 0; c < Each; ++c) {
            const int slot = (column(c) - k + columns) % static_cast<unsigned>(columns);
            if (slot < length) vector[slot] = slot < Order - k ? value_of(c) : 0;
        }
        __syncthreads();
    }

    /// Each warp works it out for itself, which saves a barrier.
    template <int Rows>
    __device__ __forceinline__ double dot(const double* x, const double* y) const {
        constexpr int spread = Rows > 16 ? lanes : (Rows > 8 ? 16 : 8);
        double sum = 0;
        UNDULA_UNROLL
        for (int first = 0; first < Rows; first += spread)
            sum += x[first + thread_ % spread] * y[first + thread_ % spread];
        UNDULA_UNROLL
        for (int distance = spread / 2; distance > 0; distance /= 2)
            sum += __shfl_xor_sync(~0U, sum, distance);
        return sum;
    }

    /// Reflects the rows from k on, of which there are at most `Rows`.
    template <int Rows>
    __device__ __forceinline__ void reflect(int k) {
        keep_top_row(k - 1);
        publish(v(k), k, [&](int c) { return values_[c][0]; });

        double squares[2] = {};
        double sums[Each][2] = {};
        UNDULA_UNROLL
        for (int i = 0; i < Rows; i += 2) {
            const Two x = reinterpret_cast<const Two*>(v(k))[i / 2];
            UNDULA_UNROLL
            for (int c = 0; c < Each; ++c) {
                sums[c][0] += x.at[0] * values_[c][i + 1];
                sums[c][1] += x.at[1] * values_[c][i + 2];
            }
            squares[0] += x.at[0] * x.at[0];
            squares[1] += x.at[1] * x.at[1];
        }
        const Reflection<double> reflection(v(k)[0], squares[0] + squares[1]);
        double along[Each];
        UNDULA_UNROLL
        for (int c = 0; c < Each; ++c)
            along[c] = reflection.tau * (sums[c][0] + sums[c][1] - reflection.beta * values_[c][1]);
        if (thread_ == 0) links()[k] = reflection.beta;
        publish(p(), k, [&](int c) { return along[c]; });

        const double overlap = reflection.tau * (dot<Rows>(v(k), p()) - reflection.beta * p()[0]);
        constexpr int inner = Rows > Threads ? Each : 1;  // how many of its columns may be in the matrix
        double across[inner];
        UNDULA_UNROLL
        for (int c = 0; c < inner; ++c) {
            across[c] =
                column(c) == k ? reflection.head : (column(c) > k && column(c) < Order ? values_[c][0] : 0);
            along[c] -= overlap * across[c];
        }
        UNDULA_UNROLL
        for (int i = 0; i < Rows; i += 2) {
            Two x = reinterpret_cast<const Two*>(v(k))[i / 2];
            const Two y = reinterpret_cast<const Two*>(p())[i / 2];
            if (i == 0) x.at[0] = reflection.head;
            UNDULA_UNROLL
            for (int n = 0; n < 2 * Each; ++n) {
                const int c = n / 2;
                double& value = values_[c][i + n % 2] = values_[c][i + n % 2 + 1] - x.at[n % 2] * along[c];
                if (c < inner) value -= y.at[n % 2] * across[c];
            }
        }
        UNDULA_UNROLL
        for (int c = 0; c < Each; ++c) values_[c][Rows] = 0;
    }

    template <int Rows>
    __device__ __forceinline__ void reflect_from(int k) {
#pragma unroll 1
        for (; Order - k > Rows - group; ++k) reflect<Rows>(k);
        if constexpr (Rows > group) reflect_from<Rows - group>(k);
    }

    const int thread_ = static_cast<int>(threadIdx.x % Threads);
    const int team_ = teams > 1 ? static_cast<int>(threadIdx.x / Threads) : 0;
    double values_[Each][rows + 1] = {};
};

}  // namespace undula::scattering
