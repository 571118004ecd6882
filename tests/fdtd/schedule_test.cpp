// The schedules by themselves, under a rule that is nothing like a wave's.
#include <cstring>
#include <random>

#include "emulated_gpu.hpp"
#include "fdtd/passes.hpp"
#include "fdtd/planner.hpp"
#include "fdtd/store.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

using namespace fdtd;
using Word = std::uint64_t;

Layout layout_of(Index planes, int reach, Wall wall = Wall::even, Index plane_bytes = sizeof(Word)) {
    const PlaneArray level{.planes = {0, planes}, .plane_bytes = plane_bytes, .is_state = true};
    return {.line = {.nodes = planes, .low = wall, .high = wall}, .reach = reach, .arrays = {level, level}};
}

/// Each new word is a hash of the words within reach, so that one wrong or stale input spoils everything.
class HashRule final : public PassRule {
public:
    HashRule(const Layout& layout, int depth, bool any_depth)
        : PassRule(Device(1), layout, depth, any_depth), layout_(layout) {}

private:
    Word after(const Bank& bank, Index level, int steps, Index place) const {
        const Index x = layout_.line.stored(place).node;
        if (steps <= 0) return *bank[(level + steps) & 1].as<Word>()[x];
        Word word = after(bank, level, steps - 2, x) + layout_.line.fold(x).node;
        for (int m = -layout_.reach; m <= layout_.reach; ++m)
            word = (word ^ word >> 29) * 0x9e3779b97f4a7c15 + after(bank, level, steps - 1, x + m);
        return word;
    }

    void step(const Bank& bank, Index level, const Range& planes) override {
        for (Index x = planes.begin; x < planes.end; ++x)
            *bank[~level & 1].as<Word>()[x] = after(bank, level, 1, x);
    }

    void leap(const Bank& from, const Bank& to, Index level, int steps, const Range& planes) override {
        for (Index x = planes.begin; x < planes.end; ++x) {
            for (const int s : {steps - 1, steps})
                *to[(level + s) & 1].as<Word>()[x] = after(from, level, s, x);
        }
    }

    Layout layout_;
};

/// Does nothing to the planes, so that only the queues can get them wrong.
class IdleRule final : public Rule {
    void advance(const Window&, const Trapezoid&) override {}
};

std::vector<Word> words_after(Index steps, const Layout& layout, const Schedule& schedule, Rule& rule,
                              const Device& device) {
    Store store(device, layout, schedule);
    std::vector<Word> words(2 * layout.line.nodes);
    std::ranges::generate(words, std::mt19937_64());
    const std::size_t bytes = layout.line.nodes * sizeof(Word);
    for (int n = 0; n < 2; ++n)
        store.write(n, layout.line.all(),
                    [&](std::byte* to) { std::memcpy(to, &words[n * layout.line.nodes], bytes); });
    store.advance(rule, 0, steps);
    for (int n = 0; n < 2; ++n)
        std::memcpy(&words[n * layout.line.nodes], store.read(n, layout.line.all()), bytes);
    return words;
}

TEST(Schedules, GiveAnyRuleTheResultOfPlainSteps) {
    std::mt19937 random(1);
    const auto up_to = [&](int most) { return static_cast<int>(1 + random() % most); };
    for (int trial = 0; trial < 1500; ++trial) {
        const Layout layout =
            layout_of(1 + up_to(60), up_to(2), trial % 4 == 0 ? Wall::periodic : Wall::even);
        const Index steps = up_to(30);
        const int depth = up_to(3);
        const Schedule schedule{.kind = static_cast<Kind>(trial % 3),
                                .height = up_to(20),
                                .width = up_to(30),
                                .depth = depth,
                                .has_spare = depth > 1,
                                .slack = up_to(3) - 1};
        HashRule plain(layout, 1, false);
        HashRule deep(layout, depth, trial % 5 < 2);
        ASSERT_EQ(words_after(steps, layout, schedule, deep, Device(1)),
                  words_after(steps, layout, {}, plain, Device(1)))
            << trial;

        IdleRule idle;
        ASSERT_EQ(words_after(steps, layout, schedule, idle, emulated_gpu(trial)),
                  words_after(0, layout, {}, idle, Device(1)))
            << trial;
    }
}

/// Tiles this large travel in pieces, and the one that arrives takes the slots of the one that leaves.
TEST(Schedules, OverwriteNoPieceBeforeItHasGoneHome) {
    constexpr Index words = 1 << 17;
    const Layout layout = layout_of(60, 1, Wall::even, words * sizeof(Word));
    const Schedule schedule{.kind = Kind::skewed, .height = 5, .width = 13, .slack = 2};
    ASSERT_LT(WindowSize(layout, schedule).piece, schedule.width);
    for (unsigned seed = 0; seed < 5; ++seed) {
        Store store(emulated_gpu(seed), layout, schedule);
        const Planes<Word> home = store.home()[0].as<Word>();
        for (Index x = 0; x < 60; ++x) *home[x] = x;
        IdleRule idle;
        store.advance(idle, 0, 12);
        for (Index x = 0; x < 60; ++x) ASSERT_EQ(*home[x], x);
    }
}

TEST(Schedules, RepeatWorkOnlyInPyramidsAndReadEachPlaneOnce) {
    struct Count {
        Kind kind;
        int reach;
        Index width;
        Index height;
        Index updated;  ///< In 100 steps of 1000 planes: for pyramids, r (h - 1) more for each seam and step.
        Index resident;  ///< w + 2 r h, or w + r (h + 1).
    };
    for (const Count& count :
         {Count{Kind::pyramid, 1, 100, 20, 117100, 140}, Count{Kind::skewed, 1, 100, 20, 100000, 121},
          Count{Kind::pyramid, 4, 128, 10, 125200, 208}, Count{Kind::skewed, 4, 128, 10, 100000, 172}}) {
        const Sweep sweep(layout_of(1000, count.reach),
                          {.kind = count.kind, .height = count.height, .width = count.width}, 0,
                          count.height);
        Index updated = 0;
        Index loaded = 0;
        Index resident = 0;
        for (Index n = 0; n < sweep.tiles(); ++n) {
            const Tile tile = sweep.tile(n);
            for (Index s = 1; s <= count.height; ++s) updated += tile.work.planes(s).size();
            loaded += tile.load.size();
            resident = std::max(resident, tile.span.size());
        }
        EXPECT_EQ(updated * 100 / count.height, count.updated);
        EXPECT_EQ(loaded, 1000);
        EXPECT_EQ(resident, count.resident);
    }
}

Room card_with(double bytes) {
    Room room;
    room.window_bytes = bytes;
    room.link = 50e9;
    return room;
}

TEST(Planner, KeepsAGridThatFitsOnTheDevice) {
    const std::array gears{Gear{.plane_seconds = 4e-6},
                           Gear{.depth = 4, .needs_spare = true, .plane_seconds = 3.5e-6}};
    const Layout layout = layout_of(1000, 1, Wall::even, 1 << 22);
    const Schedule roomy = plan_schedule(layout, gears, {}, card_with(2 * layout.bytes()), 100).schedule;
    const Schedule tight = plan_schedule(layout, gears, {}, card_with(layout.bytes()), 100).schedule;
    EXPECT_TRUE(roomy.kind == Kind::plain && roomy.depth == 4);
    EXPECT_TRUE(tight.kind == Kind::plain && tight.depth == 1);
}

/// At 150 Gcell/s and 8 bytes a node, a link of 50 GB/s is hidden from a height of 24.
TEST(Planner, HidesTheLinkBehindSkewedTiles) {
    const Layout layout = layout_of(4000, 4, Wall::even, 4 << 22);
    const std::array gears{Gear{.plane_seconds = (1 << 22) / 150e9, .pass_seconds = 1e-5}};
    const Plan plan = plan_schedule(layout, gears, {.memory = 320 * 8.0 * (1 << 22)}, card_with(80e9), 10000);
    EXPECT_EQ(plan.schedule.kind, Kind::skewed);
    EXPECT_GE(plan.schedule.height, 24);
    EXPECT_EQ(plan.schedule.slack, 2);
    EXPECT_LE(plan.window_bytes, 320 * 8.0 * (1 << 22));
}

TEST(Planner, KeepsASweepShortEnoughToBeStopped) {
    const std::array gears{Gear{.plane_seconds = 1e-12, .pass_seconds = 1e-6}};
    const Plan plan =
        plan_schedule(layout_of(100'000'000, 1), gears, {.memory = 4e8}, card_with(80e9), 1'000'000);
    EXPECT_LT(1e8 * gears[0].plane_seconds * static_cast<double>(plan.schedule.height), 10);
}

TEST(Planner, CountsThePeriodicHaloAgainstTheCap) {
    const Layout layout = layout_of(400, 1, Wall::periodic, 1 << 20);
    const Plan plan = plan_schedule(layout, std::array{Gear{.plane_seconds = 1e-6}},
                                    {.memory = layout.bytes() / 4}, card_with(80e9), 4000);
    EXPECT_LE(WindowSize(layout, plan.schedule).halo_bytes(layout), layout.bytes() / 4);
}

}  // namespace
}  // namespace undula::test
