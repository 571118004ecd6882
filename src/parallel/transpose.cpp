#include "parallel/transpose.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "device/trace.hpp"
#include "parallel/copy_runs.hpp"
#include "parallel/domain.hpp"
#include "parallel/mpi.hpp"

namespace undula::parallel {
namespace {

/// Below this, a message's own cost outweighs a copy.
constexpr Index long_run = 32 << 10;

/// A copy of more has left the cache by the time it is read.
constexpr Index large_copy = 4 << 20;

/// Writes past the cache, so that the lines it fills need not be read first.
void stream(std::byte* to, const std::byte* from, Index bytes) {
    Index done = 0;
#ifdef __SSE2__
    constexpr Index line = 64;
    const auto lead = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % line);
    std::memcpy(to, from, done = std::min(lead, bytes));
    for (const Index end = bytes - (bytes - done) % line; done < end; done += sizeof(__m128i))
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
#endif
    std::memcpy(to + done, from + done, bytes - done);
}

template <class Word>
void copy_words(const Device& device, void* to, Index to_stride, const void* from, Index from_stride,
                Index count, Index bytes) {
    constexpr Index word = sizeof(Word);
    undula::for_each(device, {1, count, bytes / word},
                     CopyRuns<Word>{static_cast<const Word*>(from), from_stride / word,
                                    static_cast<Word*>(to), to_stride / word});
}

}  // namespace

Transposer::Runs Transposer::at_home(void* home, int holder, int taker, Index value_bytes) const {
    const Team& team = device_.team();
    const Share across = team.share(shape_[cut_], taker);
    const Index step = (cut_ == 1 ? shape_[2] : 1) * value_bytes;
    return {.first = static_cast<std::byte*>(home) + across.first * step,
            .count = team.share(shape_[0], holder).count * (cut_ == 1 ? 1 : shape_[1]),
            .bytes = across.count * step,
            .stride = shape_[cut_] * step};
}

Transposer::Runs Transposer::when_turned(void* turned, int holder, int taker, Index value_bytes) const {
    const Share planes = device_.team().share(shape_[0], holder);
    Runs runs = at_home(turned, holder, taker, value_bytes);
    runs.first = static_cast<std::byte*>(turned) + planes.first * (runs.count / planes.count) * runs.bytes;
    runs.stride = runs.bytes;
    return runs;
}

void Transposer::copy(const std::vector<Copy>& copies) const {
    if (copies.empty()) return;
    if (!device_.gpu()) return copy_in_one_pass(copies);
    for (const auto& [to, from] : copies) {
        const auto spacing = reinterpret_cast<std::uintptr_t>(to.first) |
                             reinterpret_cast<std::uintptr_t>(from.first) | to.stride | from.stride |
                             from.bytes;
        const auto copy_runs = spacing % sizeof(double) == 0 ? copy_words<double> : copy_words<float>;
        copy_runs(device_, to.first, to.stride, from.first, from.stride, from.count, from.bytes);
    }
}

/// Their runs alternate at home, so a pass for each would fetch much of the others' too.
void Transposer::copy_in_one_pass(const std::vector<Copy>& copies) const {
    const Index count = copies.front().from.count;
    const Index bytes = std::ssize(copies) * count * copies.front().from.bytes;
    const int threads = threads_for(bytes / 64, device_.threads());
    parallel_for(threads, threads, [&](Index part, int) {
        for (Index n = count * part / threads; n < count * (part + 1) / threads; ++n) {
            for (const auto& [to, from] : copies) {
                std::byte* const place = to.first + n * to.stride;
                if (bytes >= large_copy)
                    stream(place, from.first + n * from.stride, from.bytes);
                else
                    std::memcpy(place, from.first + n * from.stride, from.bytes);
            }
        }
        std::atomic_thread_fence(std::memory_order_seq_cst);  // streamed stores are not otherwise ordered
    });
}

void Transposer::move(void* home, void* turned, Index value_bytes, bool turning) {
    const Trace trace("transpose");
    const Team& team = device_.team();
    const int own = team.rank();
    const Index shortest_run = at_home(home, own, team.size() - 1, value_bytes).bytes;
    const bool sends_runs = !device_.gpu() && shortest_run >= long_run;

    const auto size_of = [&](int cut) { return volume(part_of(shape_, cut, team).shape) * value_bytes; };
    const bool through_host = device_.gpu() && !messages_reach_cards();
    const Index room = sends_runs ? 0 : size_of(0) + (through_host ? size_of(cut_) : 0);
    if (room > staging_bytes_) {
        staging_bytes_ = room;
        if (through_host)
            host_staging_.emplace(device_, room);
        else
            own_staging_.emplace(device_, room);
    }

    std::vector<Message> sends;
    std::vector<Message> receives;
    std::vector<Copy> before;
    std::vector<Copy> after;
    Index used = 0;
    const auto add = [&](bool leaves, int peer, const Runs& runs, bool is_staged) {
        std::vector<Message>& messages = leaves ? sends : receives;
        const Index bytes = runs.count * runs.bytes;
        if (is_staged) {
            std::byte* const message = (through_host ? host_staging_->data() : own_staging_->data()) + used;
            const Runs packed{through_host ? host_staging_->device_address() + used : message, runs.count,
                              runs.bytes, runs.bytes};
            messages.push_back({peer, std::span(message, bytes)});
            (leaves ? before : after).push_back(leaves ? Copy{packed, runs} : Copy{runs, packed});
            used += bytes;
        } else if (sends_runs) {
            for (Index n = 0; n < runs.count; ++n)
                messages.push_back({peer, std::span(runs.first + n * runs.stride, runs.bytes)});
        } else {
            messages.push_back({peer, std::span(runs.first, bytes)});
        }
    };
    for (int n = 1; n < team.size(); ++n) {  // each begins with another peer
        const int peer = (own + n) % team.size();
        add(turning, peer, at_home(home, own, peer, value_bytes), !sends_runs);
        add(!turning, peer, when_turned(turned, peer, own, value_bytes), through_host);
    }
    const Runs here = at_home(home, own, own, value_bytes);
    const Runs there = when_turned(turned, own, own, value_bytes);
    (turning ? before : after).push_back(turning ? Copy{there, here} : Copy{here, there});

    copy(before);
    device_.synchronize();
    team.exchange(sends, receives);
    copy(after);
    device_.synchronize();
}

}  // namespace undula::parallel
