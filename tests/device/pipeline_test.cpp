#include "device/pipeline.hpp"

#include <cstring>

#include "emulated_gpu.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

/// What comes back of pieces that hold their own number, if the work is a copy and `wanted` are taken.
std::vector<Index> drained(const Device& device, Index pieces, Index wanted) {
    std::vector<Index> numbers;
    Pipeline pipeline(device, {.pieces = pieces, .in_bytes = sizeof(Index), .out_bytes = sizeof(Index)});
    const bool is_whole = pipeline.run(
        pieces, {.fill = [](Index piece, std::byte* in) { std::memcpy(in, &piece, sizeof(Index)); },
                 .work = [&](const std::byte* in,
                             std::byte* out) { device.queue_copy(gpu::Queue::work, out, in, sizeof(Index)); },
                 .drain =
                     [&](Index, const std::byte* out) {
                         std::memcpy(&numbers.emplace_back(), out, sizeof(Index));
                         return std::ssize(numbers) < wanted;
                     }});
    EXPECT_EQ(is_whole, wanted > pieces);
    return numbers;
}

TEST(Pipeline, DeliversEveryPieceInOrderHoweverTheQueuesAdvance) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        const Device device = seed == 0 ? Device(1) : emulated_gpu(seed);
        EXPECT_THAT(drained(device, 1, 99), testing::ElementsAre(0));
        EXPECT_THAT(drained(device, 8, 99), testing::ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
        EXPECT_THAT(drained(device, 8, 2), testing::ElementsAre(0, 1));
    }
}

}  // namespace
}  // namespace undula::test
