// What ranks do together, at more sizes than mpirun is quick enough for.
#include <numeric>
#include <random>

#include "device/buffer.hpp"
#include "gpe/vortices.hpp"
#include "parallel/domain.hpp"
#include "parallel/transpose.hpp"
#include "support.hpp"
#include "threaded_team.hpp"

namespace undula::test {
namespace {

using testing::ElementsAre;

TEST(Teams, GatherSpreadAndAddInOrder) {
    for (int ranks = 1; ranks <= 9; ++ranks) {
        on_ranks(ranks, [&](const Team& team) {
            const Share own = team.share(6);
            std::vector<int> items(own.count);
            std::iota(items.begin(), items.end(), own.first);
            EXPECT_THAT(team.gather_all(items), ElementsAre(0, 1, 2, 3, 4, 5));

            std::vector<double> values{1.0, 1.0 * (1 << team.rank())};
            team.add_up(values);
            EXPECT_THAT(team.broadcast(values), ElementsAre(ranks, (1 << ranks) - 1));
        });
    }
}

TEST(Teams, AllThrowTheErrorOfTheLowestRankWhereverTheOthersAre) {
    for (int moment = 0; moment < 4; ++moment) {
        on_ranks(5, [&](const Team& team) {
            const auto fail_at = [&](int now) {
                if (now == moment && team.rank() % 2 == 1)
                    throw InputError("of rank " + std::to_string(team.rank()));
            };
            int forgiven = 0;
            const auto work = [&] {
                fail_at(0);
                try {
                    team.together([&] {
                        team.sum(1);
                        fail_at(1);
                    });
                } catch (const InputError&) {
                    ++forgiven;
                }
                fail_at(2);
                team.gather(std::string("abc"));
                fail_at(3);
            };
            if (moment == 1) {
                team.together(work);
            } else {
                EXPECT_THAT([&] { team.together(work); }, is_refused("of rank 1"));
            }
            EXPECT_EQ(team.sum(forgiven), moment == 1 ? 5 : 0);
        });
    }
}

TEST(Teams, NoticeRanksThatMakeDifferentCalls) {
    on_ranks(2, [](const Team& team) {
        const auto work = [&] { team.is_first() ? team.sum(1.0) : team.sum(1); };
        EXPECT_THAT([&] { team.together(work); },
                    testing::ThrowsMessage<RunError>(testing::HasSubstr("out of step")));
    });
}

/// Each point's place in the whole grid.
std::vector<float> places_in(const IndexBox& box, const Shape& shape) {
    std::vector<float> places(volume(box.shape));
    for (Index chunk = 0; chunk * cpu::chunk_size < std::ssize(places); ++chunk) {
        cpu::visit_chunk(box, chunk, [&](const Point& p) {
            places[p.offset] =
                static_cast<float>((p.index[0] * shape[1] + p.index[1]) * shape[2] + p.index[2]);
        });
    }
    return places;
}

UNDULA_ON_EACH_DEVICE(Transposes);

TEST_P(Transposes, PutEveryPointInItsPlaceAndBack) {
    std::mt19937 random(3);
    for (int trial = 0; trial < 24; ++trial) {
        const int ranks = 2 + trial % 5;
        const int cut = 1 + trial % 2;
        const auto length = [&] { return static_cast<Index>(ranks + random() % 9); };
        const Shape shape{length(), length(), trial % 7 == 0 ? 90001 : length()};
        on_ranks(ranks, [&](const Team& team) {
            const Device shared = device().shared_by(team);
            const std::vector<float> at_home = places_in(parallel::part_of(shape, 0, team), shape);
            const std::vector<float> when_turned = places_in(parallel::part_of(shape, cut, team), shape);
            const Buffer<float> home(shared, at_home);
            const Buffer<float> turned(shared, std::ssize(when_turned));
            const Buffer<float> back(shared, home.size());
            parallel::Transposer transposer(shared, shape, cut);
            transposer.turn(home.data(), turned.data());
            transposer.turn_back(turned.data(), back.data());
            EXPECT_TRUE(turned.read() == when_turned && back.read() == at_home) << trial;
        });
    }
}

/// Random waves have vortices everywhere, and dark patches that cross several ranks and the box's edge.
TEST(Ranks, FindTheVorticesThatOneFinds) {
    const Axis x{.points = 45, .upper = 45};
    const Axis y{.points = 38, .upper = 38};
    for (unsigned seed = 0; seed < 10; ++seed) {
        const Values modes = random_values(49, seed);
        Values plane(x.points * y.points);
        for (Index n = 0; n < std::ssize(plane); ++n) {
            const Index i = n / y.points;
            for (int m = 0; m < 49; ++m) {
                const int along_x = m / 7 - 3;
                plane[n] +=
                    modes[m] *
                    std::polar(1.0,
                               2 * pi * (along_x * x.node(i) / 45 + (m % 7 - 3) * y.node(n % y.points) / 38));
            }
            plane[n] *= std::pow(std::abs(plane[n]), 0.1 * seed);  // which widens the dark
        }
        const auto find = [&](const Team& team) {
            const Device device = Device(1).shared_by(team);
            const Grid grid{.rank = 2, .axes = {x, y}};
            gpe::State<double> psi(device, grid, 1);
            psi.copy_from(&plane[psi.home().offset]);
            return gpe::VortexFinder<double>(device, grid, psi.count()).find(psi);
        };
        const std::vector<gpe::Vortex> wanted = find({});
        ASSERT_GT(wanted.size(), 3);
        on_ranks(std::array{2, 3, 7, 20, 45}[seed % 5], [&](const Team& team) {
            const auto found = find(team);
            ASSERT_EQ(found.size(), team.is_first() ? wanted.size() : 0);
            for (std::size_t n = 0; n < found.size(); ++n) {
                EXPECT_EQ(found[n].charge, wanted[n].charge);
                EXPECT_NEAR(std::hypot(found[n].x - wanted[n].x, found[n].y - wanted[n].y), 0, 1e-12);
            }
        });
    }
}

}  // namespace
}  // namespace undula::test
