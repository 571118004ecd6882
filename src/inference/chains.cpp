#include "inference/chains.hpp"

#include <algorithm>
#include <numeric>

#include "device/buffer.hpp"
#include "device/lanes.hpp"
#include "undula/error.hpp"

namespace undula::inference {
namespace {

class Chains {
public:
    Chains(Objective& objective, const Sampling& sampling, const std::vector<double>& mean,
           const Matrix& covariance)
        : objective_(&objective),
          sampling_(&sampling),
          dimensions_(objective.dimensions()),
          stride_(padded_to_lanes(sampling.chains)),
          walk_size_(2.38 / std::sqrt(dimensions_)),
          covariance_(covariance),
          device_frame_(objective.device(), 1),
          priors_(objective.device(), sampling.priors),
          state_(objective.device(), std::vector<double>(2 * (2 * dimensions_ + 1) * stride_)),
          accepted_(objective.device(), 2 * stride_) {
        const std::optional<Frame> frame = Frame::normal(mean, covariance);
        if (!frame) throw RunError("the posterior is too narrow in some direction to be sampled");
        frame_ = *frame;
        scatter();
    }

    Draws run(Index count, Index thin, const std::function<bool(Index)>& goes_on) {
        const Index chains = sampling_->chains;
        const Index draw_size = (dimensions_ + 1) * chains;
        const Index pairs = std::clamp<Index>(objective_->batch() / stride_, 1, 256);  // between two reports
        const Index burst = std::clamp<Index>(pairs / thin, 1, count);
        const Buffer<double> record(state_.device(), burst * draw_size);
        accepted_.write(0, std::vector<double>(2 * stride_));
        Draws draws{.chains = chains, .values = std::vector<std::vector<double>>(dimensions_ + 1)};
        for (std::vector<double>& values : draws.values) values.reserve(count * chains);
        for (bool is_wanted = true; is_wanted && draws.count < count;) {
            const Index size = std::min(burst, count - draws.count);
            for (Index n = 0; n < size * thin && is_wanted; ++n) {
                move(true, nullptr);
                move(false, record.data() + n / thin * draw_size);
                if (n > 0 && n % pairs == 0) is_wanted = goes_on(0);
            }
            if (!is_wanted) break;
            const std::vector<double> values = record.read(0, size * draw_size);
            for (Index row = 0; row < size * (dimensions_ + 1); ++row)
                std::copy_n(&values[row * chains], chains,
                            std::back_inserter(draws.values[row % (dimensions_ + 1)]));
            draws.count += size;
            is_wanted = goes_on(size);
        }
        const std::vector<double> accepted = accepted_.read();
        const auto moves = static_cast<double>(draws.count * thin * chains);
        draws.walk_rate = std::reduce(accepted.begin(), accepted.begin() + stride_) / moves;
        draws.leap_rate = std::reduce(accepted.begin() + stride_, accepted.end()) / moves;
        return draws;
    }

    /// Moves the frame toward the later half of the draws, as far as their number warrants.
    void adapt(const Draws& draws) {
        const Index first = draws.count / 2 * draws.chains;
        const Index count = draws.count * draws.chains - first;
        const double distinct =
            static_cast<double>(count) * (draws.leap_rate + draws.walk_rate / dimensions_);
        const double trust = distinct / (distinct + 5 * dimensions_);
        std::vector<double> mean(dimensions_);
        Matrix points(count, dimensions_);
        Matrix offsets(count, dimensions_);
        for (int d = 0; d < dimensions_; ++d) {
            const double found = std::reduce(draws.values[d].begin() + first, draws.values[d].end()) /
                                 static_cast<double>(count);
            for (Index n = 0; n < count; ++n)
                offsets(n, d) = (points(n, d) = draws.values[d][first + n]) - found;
            mean[d] = std::lerp(frame_.mean[d], found, trust);
        }
        Matrix covariance = transposed_product(offsets, offsets);
        std::ranges::transform(
            covariance_.values(), covariance.values(), covariance.values().begin(),
            [&](double old, double sum) { return std::lerp(old, sum / static_cast<double>(count), trust); });
        if (const std::optional<Frame> frame = Frame::normal(mean, covariance)) {
            covariance_ = covariance;
            frame_ = *frame;
            frame_.learn_bends(points, static_cast<double>(count) * (draws.leap_rate + draws.walk_rate));
            place(state_.read(0, dimensions_ * stride_));
        }
        // A walk does best when it takes about 0.3 of its steps.
        walk_size_ = std::min(walk_size_ * std::pow((draws.walk_rate + 0.01) / 0.31, 0.7), 3.0);
    }

private:
    Positions positions(int which) const {
        double* const first = state_.data() + which * (2 * dimensions_ + 1) * stride_;
        return {.x = first, .z = first + dimensions_ * stride_, .chi2 = first + 2 * dimensions_ * stride_};
    }

    /// Puts the chains at x, in the current frame.
    void place(const std::vector<double>& x) {
        std::vector<double> z(x.size());
        for (Index chain = 0; chain < stride_; ++chain) frame_.to_z(&x[chain], &z[chain], stride_);
        device_frame_.write(0, {&frame_, 1});
        state_.write(0, x);
        state_.write(dimensions_ * stride_, z);
    }

    /// Wider than the posterior, so that chains which fail to mix show it.
    void scatter() {
        std::vector<double> z(dimensions_ * stride_);
        std::vector<double> x(z.size());
        for (Index chain = 0; chain < stride_; ++chain) {
            Random random(sampling_->seed, chain, -1);
            for (int d = 0; d < dimensions_; ++d) z[d * stride_ + chain] = 1.5 * random.normals().re;
            frame_.to_x(&z[chain], &x[chain], stride_);
            for (int d = 0; d < dimensions_; ++d) {
                const Prior& prior = sampling_->priors[d];
                x[d * stride_ + chain] = std::clamp(x[d * stride_ + chain], prior.lower, prior.upper);
            }
        }
        place(x);
        state_.write((2 * dimensions_ + 1) * stride_, x);
        objective_->chi2({positions(0).x, sampling_->chains, stride_}, positions(0).chi2);
    }

    void move(bool leaps, double* record) {
        const Move move{.frame = device_frame_.data(),
                        .priors = priors_.data(),
                        .dimensions = dimensions_,
                        .stride = stride_,
                        .current = positions(0),
                        .proposed = positions(1),
                        .seed = sampling_->seed,
                        .time = time_++,
                        .leaps = leaps,
                        .walk_size = walk_size_};
        const Index chains = sampling_->chains;
        for_each_item(state_.device(), chains, Propose{move}, 100 * dimensions_);
        objective_->chi2({move.proposed.x, chains, stride_}, move.proposed.chi2);
        for_each_item(state_.device(), chains,
                      Decide{move, accepted_.data() + leaps * stride_, record, chains}, 30 * dimensions_);
    }

    Objective* objective_;
    const Sampling* sampling_;
    int dimensions_;
    Index stride_;
    double walk_size_;
    Index time_ = 0;
    Frame frame_{};
    Matrix covariance_;
    Buffer<Frame> device_frame_;
    Buffer<Prior> priors_;
    Buffer<double> state_;
    Buffer<double> accepted_;
};

}  // namespace

Draws sample(Objective& objective, const Sampling& sampling, const std::vector<double>& mean,
             const Matrix& covariance, const std::function<bool(Index)>& goes_on) {
    Chains chains(objective, sampling, mean, covariance);
    Index done = 0;
    bool is_stopped = false;
    const auto count = [&](Index draws) { return !(is_stopped = !goes_on(done += draws)); };
    // Short windows find the posterior's extent, and long ones its shape. None is too short to learn from.
    const Index longest = std::max<Index>(20, (1 << 18) / sampling.chains);
    while (done < sampling.warmup) {
        const Index window = std::clamp<Index>(std::max(sampling.warmup / 32, done / 3), 20, longest);
        const Index left = sampling.warmup - done;
        const Draws draws = chains.run(left < 2 * window ? left : window, sampling.thin, count);
        if (is_stopped) return {};
        chains.adapt(draws);
    }
    return chains.run(sampling.draws, sampling.thin, count);
}

}  // namespace undula::inference
