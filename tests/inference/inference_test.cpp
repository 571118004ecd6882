#include <random>

#include "device/buffer.hpp"
#include "inference/chains.hpp"
#include "inference/diagnostics.hpp"
#include "inference/least_squares.hpp"
#include "inference/scan.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

using namespace inference;

UNDULA_ON_EACH_DEVICE(Inference);

/// x is standard normal, and y lies within `width` of x^2. There is no chi^2 for x above `edge`.
class Banana final : public Objective {
public:
    Banana(Device device, double width, double edge = HUGE_VAL)
        : device_(std::move(device)), width_(width), edge_(edge) {}

    const Device& device() const override { return device_; }
    int dimensions() const override { return 2; }
    Index batch() const override { return 5000; }
    void chi2(const Points& points, double* chi2) override {
        std::vector<double> values(2 * points.stride);
        device_.copy(values.data(), points.values, values.size() * sizeof(double));
        for (Index n = 0; n < points.count; ++n) values[n] = at(values[n], values[points.stride + n]);
        device_.copy(chi2, values.data(), points.count * sizeof(double));
    }
    double at(double x, double y) const {
        return x > edge_ ? NAN : x * x + std::pow((y - x * x) / width_, 2);
    }

private:
    Device device_;
    double width_;
    double edge_;
};

TEST_P(Inference, AScanKeepsJustTheBestPoints) {
    Banana banana(device(), 0.5, 1);
    const Box box{.dimensions = 2, .lower = {-2, -1}, .width = {4, 5}, .seed = 9};
    constexpr Index count = 23457;
    Scan scan(banana, count, 50);
    while (scan.count() < count) scan.add(box, std::min(scan.room(), count - scan.count()));

    std::vector<std::pair<double, Index>> all;
    for (Index n = 0; n < count; ++n) {
        double point[2];
        box.draw(n, point, 1);
        if (point[0] <= 1) all.emplace_back(banana.at(point[0], point[1]), n);
    }
    std::ranges::sort(all);
    EXPECT_EQ(scan.tally().failures, count - std::ssize(all));
    EXPECT_NEAR(static_cast<double>(scan.tally().failures) / count, 0.25, 0.012);  // four standard errors
    const std::vector<Scored> best = scan.tally().best;
    ASSERT_EQ(best.size(), 50);
    for (std::size_t n = 0; n < best.size(); ++n) EXPECT_EQ(std::pair(best[n].chi2, best[n].number), all[n]);
}

TEST_P(Inference, ChainsFindTheMomentsOfANarrowBanana) {
    Banana banana(device(), 0.01);
    Matrix covariance(2, 2);
    covariance(0, 0) = 1;
    covariance(1, 1) = 1e-4;
    const Draws draws = sample(banana, {.seed = 4, .priors = {{}, {}}}, {0, 0}, covariance);
    const Marginal x = summarise(draws.values[0], draws.chains);
    const Marginal y = summarise(draws.values[1], draws.chains);
    ASSERT_GT(y.ess, 20000);
    EXPECT_LT(x.r_hat, 1.01);
    EXPECT_NEAR(x.upper, 1, 0.04);  // four standard errors, here and below
    EXPECT_NEAR(y.mean, 1, 0.04);
    EXPECT_NEAR(y.sd, std::sqrt(2), 0.08);
}

/// An autoregressive chain has the correlation time (1 + memory)/(1 - memory).
TEST(Diagnostics, KnowTheEffectiveSizeOfAutoregressiveChains) {
    constexpr Index chains = 48;  // which gives the longest time to 3 %
    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    for (const double memory : {0.0, 0.8, 0.99}) {
        std::vector<double> draws(chains * 40000);
        for (std::size_t n = 0; n < draws.size(); ++n)
            draws[n] = n < chains
                           ? normal(random)
                           : memory * draws[n - chains] + std::sqrt(1 - memory * memory) * normal(random);
        const Marginal marginal = summarise(draws, chains);
        EXPECT_NEAR(marginal.ess * (1 + memory) / (1 - memory) / static_cast<double>(draws.size()), 1, 0.1)
            << memory;
        EXPECT_LT(marginal.r_hat, 1.01);
    }
}

TEST(Diagnostics, SeeAChainThatIsShiftedOrWiderOrStuck) {
    std::mt19937 random(2);
    std::normal_distribution<double> normal;
    for (const auto& [shift, width] : {std::pair(1.5, 1.0), std::pair(0.0, 4.0), std::pair(0.0, 0.0)}) {
        std::vector<double> draws(4000);
        for (std::size_t n = 0; n < draws.size(); ++n)
            draws[n] = n % 4 == 0 ? shift + width * normal(random) : normal(random);
        EXPECT_GT(summarise(draws, 4).r_hat, 1.1);
    }
    EXPECT_TRUE(std::isnan(summarise(std::vector(400, 1.0), 4).ess));
}

TEST(LeastSquares, CallsAParameterLooseIfItsVarianceOverflows) {
    constexpr double faint = 1e-157;
    const auto residuals = [](std::span<const double> x) { return std::vector{x[0] - 1, faint * x[1]}; };
    const auto linearise = [&](std::span<const double> x) {
        Linearised result{residuals(x), {2, 2}};
        result.jacobian.values() = {1, 0, 0, faint};
        return result;
    };
    const Minimum minimum = minimise({residuals, linearise}, {0, 0});
    EXPECT_EQ(minimum.outcome, Minimum::Outcome::degenerate);
    EXPECT_THAT(minimum.loose, testing::ElementsAre(1));
    EXPECT_EQ(minimum.covariance.rows(), 0);
}

TEST(LeastSquares, FollowsRosenbrocksValleyAndGivesItsCovariance) {
    constexpr double steepness = 1e4;
    const auto residuals = [](std::span<const double> x) {
        return std::vector{steepness * (x[1] - x[0] * x[0]), 1 - x[0]};
    };
    const auto linearise = [&](std::span<const double> x) {
        Linearised result{residuals(x), {2, 2}};
        result.jacobian.values() = {-2 * steepness * x[0], steepness, -1, 0};
        return result;
    };
    const Minimum minimum = minimise({residuals, linearise}, {-1.2, 1});
    ASSERT_EQ(minimum.outcome, Minimum::Outcome::converged);
    EXPECT_NEAR(minimum.values[0], 1, 1e-5);
    EXPECT_LT(minimum.iterations, 150);
    EXPECT_NEAR(minimum.covariance(0, 0), 1, 1e-4);
    EXPECT_NEAR(minimum.covariance(0, 1), 2, 1e-4);
}

}  // namespace
}  // namespace undula::test
