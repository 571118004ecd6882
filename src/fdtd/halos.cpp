#include "fdtd/halos.hpp"

#include <algorithm>
#include <utility>

#include "device/trace.hpp"
#include "parallel/mpi.hpp"

namespace undula::fdtd {

using gpu::Queue;

Halos::Halos(const Device& home, const Layout& layout, Index depth) : home_(home), layout_(layout) {
    const Team& team = home.team();
    const Range own = layout.own();
    const int lower = (team.rank() + team.size() - 1) % team.size();
    const int upper = (team.rank() + 1) % team.size();
    if (layout.is_open(0)) {
        edges_.push_back({lower, {own.begin, own.begin + depth}});
        halos_.push_back({lower, {own.begin - depth, own.begin}});
    }
    if (layout.is_open(1)) {
        edges_.push_back({upper, {own.end - depth, own.end}});
        halos_.push_back({upper, {own.end, own.end + depth}});
    }
    // A neighbour on both sides sends its lower edge first, which is this rank's upper halo.
    std::ranges::reverse(halos_);

    if (!home.gpu() || parallel::messages_reach_cards()) return;
    Index plane_bytes = 0;
    for (const PlaneArray& array : layout.arrays) plane_bytes += array.plane_bytes;
    staging_.emplace(home, 2 * std::ssize(edges_) * depth * plane_bytes);
}

std::vector<Message> Halos::messages(const std::vector<Border>& borders, const Bank& bank,
                                     bool state_only) const {
    std::vector<Message> found;
    for (const auto& [peer, planes] : borders) {
        for (std::size_t n = 0; n < bank.size(); ++n) {
            const PlaneArray& array = layout_.arrays[n];
            const Range present = layout_.line.periodic() ? planes : planes & array.planes;
            if (!present.empty() && (array.is_state || !state_only))
                found.push_back(
                    {peer, std::span(bank[n][present.begin], present.size() * array.plane_bytes)});
        }
    }
    return found;
}

void Halos::exchange(const Bank& bank, bool state_only, const std::function<void()>& meanwhile) {
    const Trace trace("exchange halos");
    const std::vector<Message> sends = messages(edges_, bank, state_only);
    const std::vector<Message> receives = messages(halos_, bank, state_only);
    if (staging_) return exchange_through_host(sends, receives, meanwhile);
    home_.synchronize();
    const Flight flight = home_.team().start(sends, receives);
    meanwhile();
}

void Halos::exchange_through_host(const std::vector<Message>& sends, const std::vector<Message>& receives,
                                  const std::function<void()>& meanwhile) {
    std::byte* next = staging_->data();
    const auto staged = [&](std::vector<Message> messages) {
        for (Message& message : messages)
            message.bytes = {std::exchange(next, next + message.bytes.size()), message.bytes.size()};
        return messages;
    };
    const std::vector<Message> leaving = staged(sends);
    const std::vector<Message> arriving = staged(receives);

    home_.await(Queue::download, home_.mark(Queue::work));
    for (std::size_t n = 0; n < sends.size(); ++n)
        home_.queue_copy(Queue::download, leaving[n].bytes.data(), sends[n].bytes.data(),
                         sends[n].bytes.size());
    const gpu::Mark downloaded = home_.mark(Queue::download);
    meanwhile();
    home_.gpu()->wait(downloaded);
    home_.team().exchange(leaving, arriving);
    for (std::size_t n = 0; n < receives.size(); ++n)
        home_.queue_copy(Queue::upload, receives[n].bytes.data(), arriving[n].bytes.data(),
                         receives[n].bytes.size());
    home_.await(Queue::work, home_.mark(Queue::upload));
}

}  // namespace undula::fdtd
