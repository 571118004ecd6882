#include <cufft.h>

#include <array>
#include <stdexcept>
#include <string>

#include "baseline.hpp"

namespace undula::bench {
namespace {

using Value = Complex<double>;
constexpr int block_size = 256;

void check(cudaError_t result) {
    if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

void check(cufftResult result) {
    if (result != CUFFT_SUCCESS) throw std::runtime_error("cuFFT error " + std::to_string(result));
}

template <class T>
using Array = std::unique_ptr<T, cudaError_t (*)(void*)>;

template <class T>
Array<T> allocate(Index size, const void* values = nullptr) {
    void* memory = nullptr;
    if (size > 0) check(cudaMalloc(&memory, size * sizeof(T)));
    Array<T> array(static_cast<T*>(memory), cudaFree);
    if (size > 0 && values) check(cudaMemcpy(memory, values, size * sizeof(T), cudaMemcpyHostToDevice));
    return array;
}

class Plan {
public:
    Plan(int rank, int length, cufftType type) {
        std::array shape{length, length, length};
        check(cufftPlanMany(&handle_, rank, shape.data(), nullptr, 1, 0, nullptr, 1, 0, type, 1));
    }
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan() { cufftDestroy(handle_); }

    void run(Value* from, Value* to, int sign) const {
        check(cufftExecZ2Z(handle_, cast(from), cast(to), sign));
    }
    void run(double* from, Value* to) const { check(cufftExecD2Z(handle_, from, cast(to))); }
    void run(Value* from, double* to) const { check(cufftExecZ2D(handle_, cast(from), to)); }

private:
    static cufftDoubleComplex* cast(Value* values) { return reinterpret_cast<cufftDoubleComplex*>(values); }

    cufftHandle handle_ = 0;
};

/// This thread's point. On a square grid, x is 0 and y and z are the two axes.
struct Here {
    __device__ explicit Here(const Workload& w)
        : offset(blockIdx.x * block_size + threadIdx.x),
          x(offset / w.points / w.points),
          y(offset / w.points % w.points),
          z(offset % w.points) {}

    __device__ Index padded(const Workload& w) const {
        return (Index{x} * 2 * w.points + y) * 2 * w.points + z;
    }

    unsigned offset;
    int x;
    int y;
    int z;
};

__device__ double potential(const Workload& w, const Here& at, Value psi, const double* phi) {
    const double spacing = 2 * Workload::half_length / w.points;
    const double x = w.rank == 3 ? spacing * at.x - Workload::half_length : 0;
    const double y = spacing * at.y - Workload::half_length;
    const double z = spacing * at.z - Workload::half_length;
    return (x * x + y * y + z * z) / 2 + Workload::contact * norm(psi) + (phi ? phi[at.padded(w)] : 0);
}

__global__ void apply_kinetic(Workload w, Value* psi, const Value* factors) {
    const Here at(w);
    const Value factor = factors[at.y] * factors[at.z];
    psi[at.offset] = psi[at.offset] * (w.rank == 3 ? factor * factors[at.x] : factor);
}

__global__ void apply_potential(Workload w, Value* psi, const double* phi) {
    const Here at(w);
    const Value value = psi[at.offset];
    psi[at.offset] = value * cis_pi(potential(w, at, value, phi) * (-Workload::dt / pi));
}

/// The rest of the padded array stays zero from the start.
__global__ void pad_density(Workload w, double* rho, const Value* psi) {
    const Here at(w);
    rho[at.padded(w)] = norm(psi[at.offset]);
}

__global__ void apply_kernel(Value* modes, const double* kernel) {
    const Index n = Index{blockIdx.x} * block_size + threadIdx.x;
    modes[n] = scaled(modes[n], kernel[n]);
}

/// From the modes in `by_y`, kx psi and ky psi.
__global__ void differentiate(Workload w, Value* by_x, Value* by_y) {
    const Here at(w);
    const Value mode = scaled(by_y[at.offset], 1 / static_cast<double>(w.size()));
    by_x[at.offset] = scaled(mode, w.wave_number(at.x));
    by_y[at.offset] = scaled(mode, w.wave_number(at.y));
}

__global__ void frozen_step(Workload w, Value* result, const Value* psi, const Value* frozen,
                            const double* phi, const Value* by_x, const Value* by_y, bool average) {
    const Here at(w);
    const Value state = frozen[at.offset];
    const Value lz =
        scaled(by_y[at.offset], w.coordinate(at.x)) - scaled(by_x[at.offset], w.coordinate(at.y));
    const double angle = potential(w, at, state, phi) * Workload::dt / 2;
    const Value half = cis_pi(-angle / pi);
    const double weight = w.rotation * Workload::dt * (angle == 0 ? 1 : -half.im / angle);
    const Value value = (psi[at.offset] * half + lz * Value{0, weight}) * half;
    result[at.offset] = average ? scaled(value + state, 0.5) : value;
}

class CufftBaseline final : public Baseline {
public:
    CufftBaseline(const Workload& w, const State& initial)
        : w_(w),
          blocks_(static_cast<int>(w.size() / block_size)),
          padded_size_(w.dipolar != 0 ? 8 * w.size() : 0),
          modes_size_(padded_size_ / (Index{2} * w.points) * (w.points + 1)),
          plan_(w.rank, w.points, CUFFT_Z2Z),
          to_modes_(w.rank, padded_size_ > 0 ? 2 * w.points : 2, CUFFT_D2Z),
          from_modes_(w.rank, padded_size_ > 0 ? 2 * w.points : 2, CUFFT_Z2D),
          psi_(allocate<Value>(w.size(), initial.data())),
          kinetic_{allocate<Value>(w.points, w.kinetic_factors(Workload::dt).data()),
                   allocate<Value>(w.points, w.kinetic_factors(Workload::dt / 2).data())},
          rho_(allocate<double>(padded_size_)),
          phi_(allocate<double>(padded_size_)),
          modes_(allocate<Value>(modes_size_)),
          kernel_(allocate<double>(modes_size_, modes_size_ > 0 ? w.dipolar_kernel().data() : nullptr)),
          extra_(allocate<Value>(w.rotation != 0 ? 3 * w.size() : 0)) {
        if (w.size() % block_size != 0 || modes_size_ % block_size != 0) {
            throw std::runtime_error("the baseline needs a multiple of 16 points along an axis");
        }
        if (rho_) check(cudaMemset(rho_.get(), 0, padded_size_ * sizeof(double)));
    }

    void drift(bool half) override {
        plan_.run(psi_.get(), psi_.get(), CUFFT_FORWARD);
        apply_kinetic<<<blocks_, block_size>>>(w_, psi_.get(), kinetic_[half ? 1 : 0].get());
        plan_.run(psi_.get(), psi_.get(), CUFFT_INVERSE);
    }

    void kick() override {
        if (w_.rotation == 0) {
            convolve(psi_.get());
            apply_potential<<<blocks_, block_size>>>(w_, psi_.get(), phi_.get());
            return;
        }
        Value* const predicted = extra_.get();
        Value* const by_x = predicted + w_.size();
        Value* const by_y = by_x + w_.size();
        for (const bool correcting : {false, true}) {
            Value* const frozen = correcting ? predicted : psi_.get();
            convolve(frozen);
            plan_.run(frozen, by_y, CUFFT_FORWARD);
            differentiate<<<blocks_, block_size>>>(w_, by_x, by_y);
            plan_.run(by_x, by_x, CUFFT_INVERSE);
            plan_.run(by_y, by_y, CUFFT_INVERSE);
            frozen_step<<<blocks_, block_size>>>(w_, correcting ? psi_.get() : predicted, psi_.get(), frozen,
                                                 phi_.get(), by_x, by_y, correcting);
        }
    }

    void wait() override {
        check(cudaGetLastError());
        check(cudaStreamSynchronize(nullptr));
    }

    State psi() override {
        State values(w_.size());
        check(cudaMemcpy(values.data(), psi_.get(), values.size() * sizeof(Value), cudaMemcpyDeviceToHost));
        return values;
    }

private:
    void convolve(const Value* psi) {
        if (!rho_) return;
        pad_density<<<blocks_, block_size>>>(w_, rho_.get(), psi);
        to_modes_.run(rho_.get(), modes_.get());
        apply_kernel<<<static_cast<int>(modes_size_ / block_size), block_size>>>(modes_.get(), kernel_.get());
        from_modes_.run(modes_.get(), phi_.get());
    }

    Workload w_;
    int blocks_;
    Index padded_size_;
    Index modes_size_;
    Plan plan_;
    Plan to_modes_;
    Plan from_modes_;
    Array<Value> psi_;
    std::array<Array<Value>, 2> kinetic_;
    Array<double> rho_;
    Array<double> phi_;
    Array<Value> modes_;
    Array<double> kernel_;
    Array<Value> extra_;  ///< The predicted state and two derivatives.
};

}  // namespace

std::unique_ptr<Baseline> cufft_baseline(const Workload& workload, const State& psi) {
    return std::make_unique<CufftBaseline>(workload, psi);
}

}  // namespace undula::bench
