#include "emulated_gpu.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <random>

#include "io/text_file.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

using gpu::Queue;

constexpr const char* entry_points = R"(
extern "C" [[gnu::visibility("default")]] int argument_bytes() { return emulation::argument_bytes(kernel); }
extern "C" [[gnu::visibility("default")]] void launch(unsigned blocks, unsigned threads, int bytes, const void* argument) {
    emulation::launch(kernel, blocks, threads, bytes, argument);
}
)";

/// Libraries stay loaded, so each source is compiled once in a process.
void* library_of(const std::string& source) {
    static std::map<std::string, void*> libraries;
    if (libraries.contains(source)) return libraries[source];
    const ScratchFolder folder;
    const std::string path = folder.path() / "kernel";
    io::write_file(path + ".cpp", "#include \"tests/emulated_cuda.hpp\"\n" + source + entry_points);
    const std::string command = fmt::format(
        "'{0}' -std=c++20 -O1 -w -ffp-contract=off -fno-strict-aliasing -fvisibility=hidden -fPIC -shared "
        "-I'{1}' -I'{1}/src' '{2}.cpp' -o '{2}.so'",
        UNDULA_COMPILER, UNDULA_SOURCE_DIR, path);
    // NOLINTNEXTLINE(bugprone-command-processor): the command holds only paths of the build
    const bool is_built = std::system(command.c_str()) == 0;
    void* const library = is_built ? dlopen((path + ".so").c_str(), RTLD_NOW) : nullptr;
    if (!library) throw RunError("the emulated GPU cannot build " + source);
    return libraries[source] = library;
}

class EmulatedGpu final : public gpu::Context {
public:
    EmulatedGpu(unsigned seed, int shared_bytes)
        : card_{.name = "emulated GPU",
                .architecture = 90,
                .bytes = 8e10,
                .shared_bytes = shared_bytes,
                .multiprocessors = 132,
                .bandwidth = 3e12},
          random_(seed) {}

    const gpu::Card& card() const override { return card_; }
    double available_bytes() override { return card_.bytes; }
    void* allocate(std::size_t bytes) override { return std::memset(std::malloc(bytes), 0xff, bytes); }
    void release(void* memory) noexcept override { std::free(memory); }
    std::shared_ptr<void> lock(void* memory, std::size_t) override {
        return {memory, [](void*) {}};
    }

    void clear(void* memory, std::size_t bytes) override {
        push(Queue::work, [=] { std::memset(memory, 0, bytes); });
    }
    void queue_copy(Queue queue, void* to, const void* from, std::size_t bytes) override {
        push(queue, [=] { std::memcpy(to, from, bytes); });
    }
    void copy(void* to, const void* from, std::size_t bytes) override {
        queue_copy(Queue::work, to, from, bytes);
        drain(Queue::work);
    }
    gpu::Mark mark(Queue queue) override {
        const auto passed = std::make_shared<bool>(false);
        push(queue, [=] { *passed = true; });
        return passed;
    }
    void await(Queue queue, const gpu::Mark& mark) override {
        queues_[static_cast<int>(queue)].emplace_back([=] { return *static_cast<const bool*>(mark.get()); });
    }
    void wait(const gpu::Mark& mark) override {
        while (!*static_cast<const bool*>(mark.get())) take_turn();
    }
    void synchronize() override {
        for (const Queue queue : {Queue::work, Queue::upload, Queue::download}) drain(queue);
    }

    gpu::Kernel& kernel(const std::string& source) override {
        return kernels_.try_emplace(source, *this, source).first->second;
    }
    void await_kernels() override {}
    void check_launch() override {}
    bool holds(const void*) override { return true; }
    void adopt_stream(void*) override { stream(); }
    void* stream() override { throw RunError("the emulated GPU has no CUDA stream"); }
    void* scratch(std::size_t bytes) override {
        scratch_.assign(bytes, std::byte{0xff});
        return scratch_.data();
    }

    void* mailbox(Queue queue, std::size_t bytes) override {
        std::vector<std::byte>& mailbox = mailboxes_[static_cast<int>(queue)];
        mailbox.assign(bytes, std::byte{0xff});
        return mailbox.data();
    }

    std::vector<std::string> sources() const {
        std::vector<std::string> sources;
        sources.reserve(kernels_.size());
        for (const auto& [source, kernel] : kernels_) sources.push_back(source);
        return sources;
    }

private:
    class Kernel final : public gpu::Kernel {
    public:
        Kernel(EmulatedGpu& gpu, std::string source) : gpu_(&gpu), source_(std::move(source)) {}

        int resident_blocks(const gpu::Launch&) override { return 3; }

    private:
        void start(const gpu::Launch& shape, const void* const* arguments) override {
            EXPECT_GT(shape.blocks, 0);
            EXPECT_LE(shape.shared_bytes, gpu_->card_.shared_bytes);
            void* const library = library_of(source_);
            const auto launch =
                reinterpret_cast<void (*)(unsigned, unsigned, int, const void*)>(dlsym(library, "launch"));
            const std::string argument(static_cast<const char*>(arguments[0]),
                                       reinterpret_cast<int (*)()>(dlsym(library, "argument_bytes"))());
            gpu_->push(Queue::work,
                       [=] { launch(shape.blocks, shape.threads, shape.shared_bytes, argument.data()); });
        }

        EmulatedGpu* gpu_;
        std::string source_;
    };

    void push(Queue queue, const std::function<void()>& work) {
        queues_[static_cast<int>(queue)].emplace_back([=] { return work(), true; });
    }

    /// A queue that gets a turn often runs as far ahead as it can.
    void take_turn() {
        auto& queue = queues_[random_() % queues_.size()];
        for (auto turn = random_() % 2 == 0 ? 1 : queue.size(); turn > 0 && !queue.empty() && queue.front()();
             --turn)
            queue.pop_front();
    }

    void drain(Queue wanted) {
        while (!queues_[static_cast<int>(wanted)].empty()) take_turn();
    }

    gpu::Card card_;
    std::mt19937 random_;
    std::array<std::deque<std::function<bool()>>, 3> queues_;  ///< Each item says whether it is done.
    std::map<std::string, Kernel> kernels_;
    std::vector<std::byte> scratch_;
    std::array<std::vector<std::byte>, 3> mailboxes_;
};

}  // namespace

Device emulated_gpu(unsigned seed, int shared_bytes) {
    return {2, std::make_shared<EmulatedGpu>(seed, shared_bytes)};
}

std::vector<std::string> kernel_sources(const Device& emulated) {
    return dynamic_cast<const EmulatedGpu&>(*emulated.gpu()).sources();
}

}  // namespace undula::test
