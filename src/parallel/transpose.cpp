#include "parallel/transpose.hpp"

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

void Transposer::copy(const Runs& to, const Runs& from) const {
    if (!device_.gpu()) {
        parallel_for(threads_for(from.count * from.bytes / 64, device_.threads()), from.count,
                     [&](Index n, int) {
                         std::memcpy(to.first + n * to.stride, from.first + n * from.stride, from.bytes);
                     });
        return;
    }
    const auto spacing = reinterpret_cast<std::uintptr_t>(to.first) |
                         reinterpret_cast<std::uintptr_t>(from.first) | to.stride | from.stride | from.bytes;
    (spacing % sizeof(double) == 0 ? copy_words<double> : copy_words<float>)(device_, to.first, to.stride,
                                                                             from.first, from.stride,
                                                                             from.count, from.bytes);
}

void Transposer::move(void* home, void* turned, Index value_bytes, bool turning) {
    const Trace trace("transpose");
    const Team& team = device_.team();
    const int own = team.rank();
    const bool sends_runs =
        !device_.gpu() && at_home(home, own, team.size() - 1, value_bytes).bytes >= long_run;  // the shortest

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

    struct Side {
        std::vector<Message> messages;
        std::vector<std::pair<Runs, Runs>> staged;  ///< In the field, and in the staging memory.
    };
    Index used = 0;
    const auto add = [&](Side& side, int peer, const Runs& runs, bool is_staged) {
        const Index bytes = runs.count * runs.bytes;
        if (is_staged) {
            std::byte* const message = (through_host ? host_staging_->data() : own_staging_->data()) + used;
            std::byte* const seen = through_host ? host_staging_->device_address() + used : message;
            side.messages.push_back({peer, std::span(message, bytes)});
            side.staged.emplace_back(runs, Runs{seen, runs.count, runs.bytes, runs.bytes});
            used += bytes;
        } else if (sends_runs) {
            for (Index n = 0; n < runs.count; ++n)
                side.messages.push_back({peer, std::span(runs.first + n * runs.stride, runs.bytes)});
        } else {
            side.messages.push_back({peer, std::span(runs.first, bytes)});
        }
    };
    Side leaving;
    Side arriving;
    for (int n = 1; n < team.size(); ++n) {  // each begins with another peer
        const int peer = (own + n) % team.size();
        add(turning ? leaving : arriving, peer, at_home(home, own, peer, value_bytes), !sends_runs);
        add(turning ? arriving : leaving, peer, when_turned(turned, peer, own, value_bytes), through_host);
    }

    for (const auto& [field, staged] : leaving.staged) copy(staged, field);
    device_.synchronize();
    Flight flight = team.start(leaving.messages, arriving.messages);
    const Runs here = at_home(home, own, own, value_bytes);
    const Runs there = when_turned(turned, own, own, value_bytes);
    copy(turning ? there : here, turning ? here : there);
    flight.reset();
    for (const auto& [field, staged] : arriving.staged) copy(field, staged);
    device_.synchronize();
}

}  // namespace undula::parallel
