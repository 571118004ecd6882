#include <cuda.h>
#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <future>
#include <map>
#include <utility>

#include "core/text.hpp"
#include "device/compiler.hpp"
#include "device/gpu.hpp"
#include "device/shared_library.hpp"
#include "device/trace.hpp"
#include "undula/error.hpp"

namespace undula::gpu {
namespace {

constexpr int oldest_architecture = 75;

/// The runtime of CUDA 12.0 cannot load a module, so compiled kernels go through the driver.
struct Driver {
    SharedLibrary library{"libcuda.so.1"};
    UNDULA_IMPORT(cuGetErrorString);
    UNDULA_IMPORT(cuModuleLoadData);
    UNDULA_IMPORT(cuModuleUnload);
    UNDULA_IMPORT(cuModuleGetFunction);
    UNDULA_IMPORT(cuFuncSetAttribute);
    UNDULA_IMPORT(cuLaunchKernelEx);
    UNDULA_IMPORT(cuOccupancyMaxActiveBlocksPerMultiprocessor);
};

const Driver& driver() {
    static const Driver functions;
    return functions;
}

[[noreturn]] void fail(std::string_view action, const char* reason, bool is_full) {
    throw RunError(fmt::format("the GPU could not {}: {}{}", action, reason,
                               is_full ? "; nvidia-smi shows which programs hold it" : ""));
}

void check(cudaError_t result, std::string_view action) {
    if (result == cudaSuccess) return;
    cudaGetLastError();  // or the next launch would be blamed
    fail(action, cudaGetErrorString(result), result == cudaErrorMemoryAllocation);
}

void check(CUresult result, std::string_view action) {
    if (result == CUDA_SUCCESS) return;
    const char* reason = "unknown error";
    driver().cuGetErrorString(result, &reason);
    fail(action, reason, result == CUDA_ERROR_OUT_OF_MEMORY);
}

class CompiledKernel final : public Kernel {
public:
    CompiledKernel(Context& context, const std::string& source)
        : context_(&context),
          binary_(std::async(std::launch::async, compile, source, context.card().architecture,
                             KernelCache(KernelCache::default_folder()))) {}

    void load() {
        if (function_) return;
        const Trace trace("load kernel");
        context_->stream();
        CUmodule module = nullptr;
        check(driver().cuModuleLoadData(&module, binary_.get().data()), "load a kernel");
        module_.reset(module);
        check(driver().cuModuleGetFunction(&function_, module, "kernel"), "find a kernel");
    }

    int resident_blocks(const Launch& launch) override {
        prepare(launch);
        context_->stream();
        int blocks = 0;
        check(driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function_, launch.threads,
                                                                   launch.shared_bytes),
              "size a launch");
        return blocks * context_->card().multiprocessors;
    }

private:
    void prepare(const Launch& launch) {
        load();
        if (launch.shared_bytes <= shared_limit_) return;
        context_->stream();
        check(driver().cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                          launch.shared_bytes),
              "reserve shared memory");
        shared_limit_ = launch.shared_bytes;
    }

    void start(const Launch& launch, const void* const* arguments) override {
        prepare(launch);
        CUlaunchAttribute early{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                .value = {.programmaticStreamSerializationAllowed = 1}};
        const CUlaunchConfig shape{
            .gridDimX = static_cast<unsigned>(launch.blocks),
            .gridDimY = 1,
            .gridDimZ = 1,
            .blockDimX = static_cast<unsigned>(launch.threads),
            .blockDimY = 1,
            .blockDimZ = 1,
            .sharedMemBytes = static_cast<unsigned>(launch.shared_bytes),
            .hStream = static_cast<CUstream>(context_->stream()),
            .attrs = &early,
            .numAttrs = starts_early() && context_->card().architecture >= 90 ? 1U : 0U};
        check(driver().cuLaunchKernelEx(&shape, function_, const_cast<void**>(arguments), nullptr),
              "start a kernel");
    }

    Context* context_;
    std::shared_future<std::string> binary_;
    std::unique_ptr<CUmod_st, decltype(&cuModuleUnload)> module_{nullptr, driver().cuModuleUnload};
    CUfunction function_ = nullptr;
    int shared_limit_ = 48 << 10;
};

struct DestroyStream {
    bool owned = true;
    void operator()(cudaStream_t stream) const {
        if (owned) cudaStreamDestroy(stream);
    }
};
using Stream = std::unique_ptr<CUstream_st, DestroyStream>;

struct Mailbox {
    std::unique_ptr<void, decltype(&cudaFreeHost)> memory{nullptr, cudaFreeHost};
    std::size_t bytes = 0;
};

class CudaContext final : public Context {
public:
    explicit CudaContext(Card card) : card_(std::move(card)) {
        select();
        for (Stream& stream : streams_) {
            cudaStream_t created = nullptr;
            check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "create a stream");
            stream.reset(created);
        }
    }

    // Queued kernels must end before their code is unloaded. A fault here has nobody left to tell.
    ~CudaContext() override {
        for (const Stream& stream : streams_) {
            // A stream that a user lent may be gone by now.
            if (!stream.get_deleter().owned && cudaSetDevice(card_.ordinal) == cudaSuccess)
                cudaDeviceSynchronize();
            if (stream.get_deleter().owned) cudaStreamSynchronize(stream.get());
        }
    }

    const Card& card() const override { return card_; }

    double available_bytes() override {
        select();
        std::size_t free = 0;
        std::size_t total = 0;
        check(cudaMemGetInfo(&free, &total), "report its memory");
        return static_cast<double>(free);
    }

    void* allocate(std::size_t bytes) override {
        select();
        void* memory = nullptr;
        check(cudaMalloc(&memory, bytes),
              fmt::format("allocate {} of memory", describe_bytes(static_cast<double>(bytes))));
        return memory;
    }

    void release(void* memory) noexcept override { cudaFree(memory); }

    void copy(void* to, const void* from, std::size_t bytes) override {
        queue_copy(Queue::work, to, from, bytes);
        check(cudaStreamSynchronize(stream_of(Queue::work)), "finish its work");
    }

    void clear(void* memory, std::size_t bytes) override {
        check(cudaMemsetAsync(memory, 0, bytes, stream_of(Queue::work)), "clear memory");
    }

    void synchronize() override {
        for (const Stream& stream : streams_) check(cudaStreamSynchronize(stream.get()), "finish its work");
    }

    void synchronize_card() override {
        select();
        check(cudaDeviceSynchronize(), "finish its work");
    }

    std::shared_ptr<void> lock(void* memory, std::size_t bytes) override {
        select();
        if (cudaHostRegister(memory, bytes, cudaHostRegisterMapped) != cudaSuccess) {
            cudaGetLastError();
            return {};
        }
        std::shared_ptr<void> registration(memory, cudaHostUnregister);
        void* address = nullptr;
        check(cudaHostGetDevicePointer(&address, memory, 0), "reach the host's memory");
        return {std::move(registration), address};
    }

    void queue_copy(Queue queue, void* to, const void* from, std::size_t bytes) override {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_of(queue)), "copy");
    }

    Mark mark(Queue queue) override {
        cudaStream_t stream = stream_of(queue);
        cudaEvent_t event = nullptr;
        check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
        Mark mark(event, cudaEventDestroy);
        check(cudaEventRecord(event, stream), "record an event");
        return mark;
    }

    void await(Queue queue, const Mark& mark) override {
        check(cudaStreamWaitEvent(stream_of(queue), static_cast<cudaEvent_t>(mark.get())), "await an event");
    }

    void wait(const Mark& mark) override {
        check(cudaEventSynchronize(static_cast<cudaEvent_t>(mark.get())), "finish its work");
    }

    bool holds(const void* memory) override {
        cudaPointerAttributes place{};
        check(cudaPointerGetAttributes(&place, memory), "find an array");
        if (place.type == cudaMemoryTypeDevice && place.device != card_.ordinal)
            throw InputError(
                fmt::format("an array is on gpu:{}, but the work on gpu:{}", place.device, card_.ordinal));
        return place.type == cudaMemoryTypeDevice || place.type == cudaMemoryTypeManaged;
    }

    void adopt_stream(void* stream) override {
        streams_[static_cast<int>(Queue::work)] = Stream(static_cast<cudaStream_t>(stream), {.owned = false});
    }

    void* stream() override { return stream_of(Queue::work); }

    void check_launch() override { check(cudaGetLastError(), "start a kernel"); }

    void* scratch(std::size_t bytes) override {
        if (bytes > scratch_bytes_) {
            scratch_bytes_ = 0;
            scratch_.reset();
            scratch_.reset(allocate(bytes));
            scratch_bytes_ = bytes;
        }
        return scratch_.get();
    }

    void* mailbox(Queue queue, std::size_t bytes) override {
        Mailbox& mailbox = mailboxes_[static_cast<int>(queue)];
        if (bytes > mailbox.bytes) {
            select();
            void* memory = nullptr;
            bytes = std::max<std::size_t>(bytes, 128 << 10);
            check(cudaMallocHost(&memory, bytes), "lock memory of the host");
            mailbox.memory.reset(memory);
            mailbox.bytes = bytes;
        }
        return mailbox.memory.get();
    }

    Kernel& kernel(const std::string& source) override {
        return kernels_.try_emplace(source, *this, source).first->second;
    }

    void await_kernels() override {
        for (auto& [source, kernel] : kernels_) kernel.load();
    }

private:
    void select() const { check(cudaSetDevice(card_.ordinal), "start"); }

    cudaStream_t stream_of(Queue queue) const {
        select();
        return streams_[static_cast<int>(queue)].get();
    }

    Card card_;
    std::array<Stream, 3> streams_;
    std::unique_ptr<void, decltype(&cudaFree)> scratch_{nullptr, cudaFree};
    std::size_t scratch_bytes_ = 0;
    std::array<Mailbox, 3> mailboxes_;
    std::map<std::string, CompiledKernel> kernels_;
};

Survey without_cards(cudaError_t result) {
    int driver_version = 0;
    if (cudaDriverGetVersion(&driver_version) != cudaSuccess || driver_version == 0)
        return {.obstacle = "no NVIDIA driver is installed", .is_absent = true};
    if (result != cudaErrorInsufficientDriver)
        return {.obstacle = cudaGetErrorString(result), .is_absent = result == cudaErrorNoDevice};
    return {.obstacle =
                fmt::format("the NVIDIA driver supports CUDA {}, but this build needs {}; update the driver",
                            driver_version / 1000, CUDART_VERSION / 1000)};
}

}  // namespace

Survey survey() {
    try {
        int count = 0;
        const cudaError_t result = cudaGetDeviceCount(&count);
        if (result != cudaSuccess) return without_cards(result);

        Survey found;
        for (int ordinal = 0; ordinal < count; ++ordinal) {
            cudaDeviceProp card{};
            check(cudaGetDeviceProperties(&card, ordinal), "describe itself");
            const int architecture = 10 * card.major + card.minor;
            if (architecture < oldest_architecture || !can_compile_for(architecture)) {
                found.obstacle =
                    fmt::format("{} is sm_{}, which is {}", card.name, architecture,
                                architecture < oldest_architecture ? "older than Turing"
                                                                   : "newer than the installed CUDA");
                continue;
            }
            int kilohertz = 0;
            check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, ordinal), "describe itself");
            found.cards.push_back({.ordinal = ordinal,
                                   .name = card.name,
                                   .architecture = architecture,
                                   .bytes = static_cast<double>(card.totalGlobalMem),
                                   .shared_bytes = static_cast<int>(card.sharedMemPerBlockOptin),
                                   .multiprocessors = card.multiProcessorCount,
                                   .bandwidth = 2e3 * kilohertz * card.memoryBusWidth / 8});
        }
        return found;
    } catch (const Error& error) {
        return {.cards = {}, .obstacle = error.what()};
    }
}

std::shared_ptr<Context> open(const Card& card) {
    return std::make_shared<CudaContext>(card);
}

}  // namespace undula::gpu
