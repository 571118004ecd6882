// The little of CUDA C++ that our kernels use, for the host's compiler. See emulated_gpu.hpp.
#pragma once

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#define __global__
#define __device__
#define __forceinline__ inline
#define __shared__
#define __grid_constant__
#define __launch_bounds__(...)
#define __align__(bytes)

using std::max;
using std::min;

inline struct {
    unsigned x;
} threadIdx, blockIdx;

extern "C" {  // as a kernel declares it
alignas(16) char shared[256 << 10];
}

namespace emulation {

/// A thread is a fiber, which runs from one barrier or shuffle to the next and then gives way.
struct Fiber {
    std::vector<char> stack = std::vector<char>(128 << 10);
    std::array<void*, 5> place{};
    bool is_done = true;
    unsigned barriers = 0;
    unsigned shuffles = 0;
    double offered[2] = {};
};

inline std::vector<Fiber> fibers;
inline void* scheduler[5];
inline void (*body)();

[[gnu::noinline]] inline void jump(void** place) {
    __builtin_longjmp(place, 1);
}

[[gnu::noinline]] inline void swap(void** from, void** to) {
    if (__builtin_setjmp(from) == 0) jump(to);
}

inline void give_way() {
    swap(fibers[threadIdx.x].place.data(), scheduler);
}

[[gnu::noinline]] inline void add_fiber() {
    threadIdx.x = fibers.size();
    Fiber& fiber = fibers.emplace_back();
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {.ss_sp = fiber.stack.data(), .ss_flags = 0, .ss_size = fiber.stack.size()};
    const auto serve = [] {
        for (;; body()) {
            fibers[threadIdx.x].is_done = true;
            give_way();
        }
    };
    makecontext(&context, serve, 0);
    if (__builtin_setjmp(scheduler) == 0) setcontext(&context);
}

template <class T>
T shuffle(T value, int distance) {
    const unsigned turn = fibers[threadIdx.x].shuffles++ % 2;
    fibers[threadIdx.x].offered[turn] = value;
    give_way();
    const int lane = static_cast<int>(threadIdx.x % 32) + distance;
    return lane < 0 || lane >= 32 ? value : static_cast<T>(fibers[threadIdx.x + distance].offered[turn]);
}

inline void run_block(unsigned threads, int shared_bytes) {
    std::memset(shared, 0xff, shared_bytes);
    for (Fiber& fiber : fibers)
        fiber = {.stack = std::move(fiber.stack), .place = fiber.place, .is_done = false};
    // A warp runs alone up to its next barrier, in lockstep at its shuffles.
    for (unsigned barrier = 0, busy = 1; busy > 0; ++barrier) {
        busy = 0;
        for (unsigned first = 0; first < threads; first += 32) {
            for (bool runs = true; runs; busy += runs) {
                runs = false;
                for (unsigned thread = first; thread < first + 32; ++thread) {
                    if (fibers[thread].is_done || fibers[thread].barriers > barrier) continue;
                    runs = true;
                    threadIdx.x = thread;
                    swap(scheduler, fibers[thread].place.data());
                }
            }
        }
    }
}

template <class Argument>
int argument_bytes(void (*)(Argument)) {
    return sizeof(Argument);
}

template <class Argument>
void launch(void (*kernel)(Argument), unsigned blocks, unsigned threads, int shared_bytes,
            const void* bytes) {
    static Argument argument;
    static void (*function)(Argument);
    std::memcpy(&argument, bytes, sizeof argument);
    function = kernel;
    body = [] { function(argument); };
    while (fibers.size() < threads) add_fiber();
    for (blockIdx.x = blocks; blockIdx.x-- > 0;) run_block(threads, shared_bytes);
}

}  // namespace emulation

inline double __longlong_as_double(long long bits) {
    return std::bit_cast<double>(bits);
}

inline void __syncthreads() {
    ++emulation::fibers[threadIdx.x].barriers;
    emulation::give_way();
}

template <class T>
T __shfl_up_sync(unsigned, T value, int distance) {
    return emulation::shuffle(value, -distance);
}

template <class T>
T __shfl_sync(unsigned, T value, int lane) {
    return emulation::shuffle(value, lane - static_cast<int>(threadIdx.x % 32));
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits) {
    return __shfl_sync(mask, value, static_cast<int>(threadIdx.x % 32) ^ bits);
}

template <class T>
T __shfl_down_sync(unsigned, T value, int distance) {
    return emulation::shuffle(value, distance);
}
