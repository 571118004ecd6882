// Open MPI is loaded at run time, through the binary interface that its versions 3 to 5 share. So one build
// serves a laptop without it, and a cluster with a copy of its own.
#include "parallel/mpi.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <thread>
#include <utility>

#include "core/host.hpp"
#include "core/text.hpp"
#include "device/shared_library.hpp"
#include "undula/error.hpp"

namespace undula::parallel {
namespace {

/// A communicator, a type or a request.
using Handle = void*;

/// No call's result is read: MPI's own handler ends the job at any error.
struct Mpi {
    static constexpr int thread_funneled = 1;
    static constexpr int comm_type_shared = 0;

    template <class... Arguments>
    void call(const char* name, Arguments... arguments) const {
        library.function<int(Arguments...)>(name)(arguments...);
    }

    SharedLibrary library{"libmpi.so.40"};
    Handle world = library.function<void>("ompi_mpi_comm_world");
    Handle byte = library.function<void>("ompi_mpi_byte");
    Handle no_info = library.function<void>("ompi_mpi_info_null");

    using Send = int(void*, int, Handle, int, int, Handle, Handle*);
    using Gather = int(const void*, int, Handle, void*, int, Handle, Handle, Handle*);
    using Test = int(int, Handle*, int*, void*);
    Send* send = library.function<Send>("MPI_Isend");
    Send* receive = library.function<Send>("MPI_Irecv");
    Gather* gather_all = library.function<Gather>("MPI_Iallgather");
    int (*barrier)(Handle, Handle*) = library.function<int(Handle, Handle*)>("MPI_Ibarrier");
    Test* test_all = library.function<Test>("MPI_Testall");
};

/// MPI between its start and its end.
struct Runtime : Mpi {
    Runtime() {
        int provided = 0;
        call("MPI_Init_thread", static_cast<int*>(nullptr), static_cast<char***>(nullptr), thread_funneled,
             &provided);
    }
    Runtime(const Runtime&) = delete;
    Runtime& operator=(const Runtime&) = delete;
    ~Runtime() { finalize(); }

    int (*finalize)() = library.function<int()>("MPI_Finalize");
    int (*free)(Handle*) = library.function<int(Handle*)>("MPI_Comm_free");
};

class MpiLink final : public Link {
public:
    MpiLink(std::shared_ptr<const Runtime> mpi, Handle communicator)
        : mpi_(std::move(mpi)), communicator_(communicator) {
        mpi_->call("MPI_Comm_rank", communicator_, &rank_);
        mpi_->call("MPI_Comm_size", communicator_, &size_);
    }
    MpiLink(const MpiLink&) = delete;
    MpiLink& operator=(const MpiLink&) = delete;
    ~MpiLink() override {
        if (communicator_ != mpi_->world) mpi_->free(&communicator_);
    }

    int rank() const override { return rank_; }
    int size() const override { return size_; }

    void gather_all(const void* own, void* all, int bytes) override {
        Handle request = nullptr;
        mpi_->gather_all(own, bytes, mpi_->byte, all, bytes, mpi_->byte, communicator_, &request);
        finish(*mpi_, {&request, 1}, 0.05);
    }

    /// A rank that left at once might still owe acknowledgements, which move only within MPI's calls. Its
    /// peers would wait for them through all its next work, so all leave together.
    Flight start(std::span<const Message> sends, std::span<const Message> receives) override {
        const auto requests = std::make_shared<std::vector<Handle>>();
        post(mpi_->receive, receives, *requests);
        post(mpi_->send, sends, *requests);
        // Long messages begin to move once both ends have seen each other, which too takes calls.
        for (const Stopwatch waited; waited.seconds() < 5e-5 && !are_done(*mpi_, *requests);) {
        }
        return {requests.get(), [mpi = mpi_, communicator = communicator_, requests](void*) {
                    finish(*mpi, *requests);
                    Handle barrier = nullptr;
                    mpi->barrier(communicator, &barrier);
                    finish(*mpi, {&barrier, 1});
                }};
    }

    std::shared_ptr<Link> split(int group) override {
        Handle part = nullptr;
        mpi_->call("MPI_Comm_split", communicator_, group, rank_, &part);
        return std::make_shared<MpiLink>(mpi_, part);
    }

private:
    /// MPI's own wait would keep the core from any rank that shares it. After `patience` seconds this one
    /// naps.
    static void finish(const Mpi& mpi, std::span<Handle> requests, double patience = HUGE_VAL) {
        for (const Stopwatch waited; !are_done(mpi, requests); std::this_thread::yield()) {
            if (waited.seconds() > patience) std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
    }

    static bool are_done(const Mpi& mpi, std::span<Handle> requests) {
        int done = 0;
        mpi.test_all(static_cast<int>(requests.size()), requests.data(), &done, nullptr);
        return done != 0;
    }

    void post(Mpi::Send* function, std::span<const Message> messages, std::vector<Handle>& requests) const {
        constexpr std::size_t longest = 1 << 30;  // MPI counts in 32 bits
        for (const auto& [peer, bytes] : messages) {
            for (std::size_t done = 0; done < bytes.size(); done += longest)
                function(&bytes[done], static_cast<int>(std::min(longest, bytes.size() - done)), mpi_->byte,
                         peer, 0, communicator_, &requests.emplace_back());
        }
    }

    std::shared_ptr<const Runtime> mpi_;
    Handle communicator_;
    int rank_ = 0;
    int size_ = 1;
};

std::string_view users_choice() {
    const char* const choice = std::getenv("UNDULA_MPI");
    return choice ? choice : "";
}

bool is_built_for_cuda(const Mpi& mpi) try {
    return mpi.library.function<int()>("MPIX_Query_cuda_support")() != 0;
} catch (const Error&) {
    return false;
}

/// As the launcher tells it: Open MPI's, another MPI's, or Slurm's for a step but not for a batch script.
int launched_ranks() {
    if (users_choice() == "off") return 1;
    for (const char* const name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
        if (const char* const count = std::getenv(name))
            return static_cast<int>(std::strtol(count, nullptr, 10));
    }
    return 1;
}

Seat seat_of(const std::shared_ptr<const Runtime>& mpi, int rank) {
    Handle communicator = nullptr;
    mpi->call("MPI_Comm_split_type", mpi->world, Mpi::comm_type_shared, 0, mpi->no_info, &communicator);
    const Team machine(std::make_shared<MpiLink>(mpi, communicator), {});
    cpu_set_t own{};
    sched_getaffinity(0, sizeof(own), &own);
    const auto sharers = std::ranges::count_if(machine.each(own), [&](cpu_set_t other) {
        CPU_AND(&other, &other, &own);
        return CPU_COUNT(&other) > 0;
    });
    return {.machine = machine.of_first(rank),
            .place = machine.rank(),
            .machine_sharers = machine.size(),
            .core_sharers = std::max(static_cast<int>(sharers), 1),
            .host_bytes = machine.min(machine_bytes())};
}

}  // namespace

Team join_ranks() {
    const int launched = launched_ranks();
    if (launched <= 1) return {};
    if (!users_choice().empty() && !messages_reach_cards())
        throw InputError(fmt::format("UNDULA_MPI is {}; it may be off or cuda", abridged(users_choice())));
    const auto refuse = [&](const std::string& why) {
        return InputError(
            fmt::format("{} ranks were started, but {}. For runs that are independent, set UNDULA_MPI=off",
                        launched, why));
    };
    std::shared_ptr<const Runtime> mpi;
    try {
        mpi = std::make_shared<const Runtime>();
    } catch (const Error& error) {
        throw refuse(fmt::format("Open MPI is missing: {}", error.what()));
    }
    const auto world = std::make_shared<MpiLink>(mpi, mpi->world);
    if (world->size() != launched)
        throw refuse(fmt::format("Open MPI finds {}; start them with its own mpirun, or with srun --mpi=pmix",
                                 world->size()));
    if (messages_reach_cards() && !is_built_for_cuda(*mpi))
        throw InputError(
            "UNDULA_MPI is cuda, but this Open MPI has no support for CUDA; unset it, or load one that has");
    return {world, seat_of(mpi, world->rank())};
}

bool messages_reach_cards() {
    return users_choice() == "cuda";
}

std::string mpi_version() {
    std::array<char, 8192> text{};
    int length = 0;
    Mpi().call("MPI_Get_library_version", text.data(), &length);
    return {text.data(), std::strcspn(text.data(), ",")};
}

}  // namespace undula::parallel
