#include "device/pipeline.hpp"

#include <algorithm>

namespace undula {
namespace {

Index slot_count(const Device& device, Index pieces) {
    return device.gpu() ? std::min<Index>(pieces, 3) : 1;
}

}  // namespace

Footprint Pipeline::footprint(const Device& device, const Size& size) {
    const auto slots = static_cast<double>(slot_count(device, size.pieces));
    const auto in = static_cast<double>(size.in_bytes);
    const auto out = static_cast<double>(size.out_bytes);
    const double working = slots * (size.in_place ? std::max(in, out) : in + out);
    return device.gpu() ? Footprint{slots * std::max(in, out), working} : Footprint{working, 0};
}

Pipeline::Pipeline(const Device& device, const Size& size) : device_(device), size_(size) {
    const Index larger = std::max(size.in_bytes, size.out_bytes);
    for (Index slot = 0; slot < slot_count(device, size.pieces); ++slot) {
        slots_.push_back({.in = {device, size.in_place ? larger : size.in_bytes},
                          .out = {device, size.in_place ? 0 : size.out_bytes}});
        if (device.gpu()) staging_.emplace_back(device, larger);
    }
}

bool Pipeline::run(Index pieces, const Steps& steps) {
    if (device_.gpu()) {
        try {
            return run_on_gpu(pieces, steps);
        } catch (...) {
            device_.gpu()->synchronize();  // copies must end before their buffers do
            throw;
        }
    }
    const Slot& slot = slots_.front();
    for (Index piece = 0; piece < pieces; ++piece) {
        steps.fill(piece, slot.in.data());
        steps.work(slot.in.data(), slot.result());
        if (!steps.drain(piece, slot.result())) return false;
    }
    return true;
}

/// A slot is filled again only once it has been drained, so the host's wait guards all its buffers.
bool Pipeline::run_on_gpu(Index pieces, const Steps& steps) {
    using gpu::Queue;
    gpu::Context& card = *device_.gpu();
    const Index slots = std::ssize(slots_);
    std::vector<gpu::Mark> returned(slots);
    for (Index piece = 0; piece < pieces + slots; ++piece) {
        const Slot& slot = slots_[piece % slots];
        std::byte* const staged = staging_[piece % slots].data();
        if (piece >= slots) {
            card.wait(returned[piece % slots]);
            if (!steps.drain(piece - slots, staged)) {
                card.synchronize();
                return false;
            }
        }
        if (piece >= pieces) continue;
        steps.fill(piece, staged);
        card.queue_copy(Queue::upload, slot.in.data(), staged, size_.in_bytes);
        card.await(Queue::work, card.mark(Queue::upload));
        steps.work(slot.in.data(), slot.result());
        card.await(Queue::download, card.mark(Queue::work));
        card.queue_copy(Queue::download, staged, slot.result(), size_.out_bytes);
        returned[piece % slots] = card.mark(Queue::download);
    }
    return true;
}

}  // namespace undula
