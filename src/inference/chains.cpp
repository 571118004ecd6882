#include "inference/chains.hpp"

#include <algorithm>
#include <numeric>

#include "device/buffer.hpp"
#include "device/lanes.hpp"
#include "undula/error.hpp"

namespace undula::inference {
namespace {

constexpr Index shortest_window = 20;

/// In draws. The last window of a warm-up may be nearly twice as long.
Index longest_window(const Sampling& sampling) {
    return std::max<Index>(shortest_window, (1 << 18) / sampling.chains);
}

class Chains {
public:
    Chains(Objective& objective, const Sampling& sampling, const std::vector<double>& mean,
           const Matrix& covariance)
        : objective_(&objective),
          sampling_(&sampling),
          dimensions_(objective.dimensions()),
          team_(objective.device().team()),
          own_(team_.share(sampling.chains)),
          stride_(padded_to_lanes(std::max<Index>(own_.count, 1))),
          burst_(team_.min(std::clamp<Index>(objective.batch() / stride_, 1, 256))),
          walk_size_(2.38 / std::sqrt(dimensions_)),
          covariance_(covariance),
          device_frame_(objective.device(), 1),
          priors_(objective.device(), sampling.priors),
          state_(objective.device(), std::vector<double>(2 * (2 * dimensions_ + 1) * stride_)),
          accepted_(objective.device(), 2 * stride_),
          record_(objective.device(), ceil_div(burst_, sampling.thin) * (dimensions_ + 1) * own_.count) {
        const std::optional<Frame> frame = Frame::normal(mean, covariance);
        if (!frame) throw RunError("the posterior is too narrow in some direction to be sampled");
        frame_ = *frame;
        scatter();
        open_window();
    }

    Draws run(const io::Bookmark& bookmark) {
        if (bookmark.earlier) keep(*bookmark.earlier);
        const io::Keeper keeper = [this](const io::Archive& archive) { keep(archive); };
        for (bool goes_on = true;;) {
            const Index wanted = window();
            while (goes_on && draws_.count < wanted) {
                advance(std::min(burst_, wanted * sampling_->thin - pairs_));
                goes_on = bookmark.report({.done = warmed_ + draws_.count,
                                           .total = sampling_->warmup + sampling_->draws,
                                           .seconds = wall_.seconds(),
                                           .unit = "draw"},
                                          keeper);
            }
            if (is_warm() && draws_.count == wanted) bookmark.leave(keeper);
            count_accepted();
            if (is_warm()) return std::move(draws_);
            if (!goes_on) return {};
            adapt(draws_);
            warmed_ += wanted;
            open_window();
        }
    }

private:
    bool is_warm() const { return warmed_ >= sampling_->warmup; }

    /// Short windows find the posterior's extent, and long ones its shape. None is too short to learn from.
    Index window() const {
        if (is_warm()) return sampling_->draws;
        const Index size = std::clamp<Index>(std::max(sampling_->warmup / 32, warmed_ / 3), shortest_window,
                                             longest_window(*sampling_));
        const Index left = sampling_->warmup - warmed_;
        return left < 2 * size ? left : size;
    }

    /// Every rank learns from the draws of the warm-up.
    bool holds_values() const { return team_.is_first() || !is_warm(); }

    void open_window() {
        pairs_ = 0;
        accepted_.write(0, std::vector<double>(2 * stride_));
        draws_ = {.chains = sampling_->chains, .values = std::vector<std::vector<double>>(dimensions_ + 1)};
        for (std::vector<double>& values : draws_.values)
            values.reserve(holds_values() ? window() * draws_.chains : 0);
    }

    void advance(Index pairs) {
        const Index draw_size = (dimensions_ + 1) * own_.count;
        Index drawn = 0;
        for (Index n = 0; n < pairs; ++n) {
            move(true, nullptr);
            move(false, ++pairs_ % sampling_->thin == 0 ? record_.data() + drawn++ * draw_size : nullptr);
        }
        draws_.count += drawn;
        std::vector<double> values = team_.gather(record_.read(0, drawn * draw_size));
        if (!is_warm()) values = team_.broadcast(std::move(values));
        const Index rows = holds_values() ? drawn * (dimensions_ + 1) : 0;
        for (Index row = 0; row < rows; ++row) {
            for (int rank = 0; rank < team_.size(); ++rank) {
                const Share chains = team_.share(draws_.chains, rank);
                std::copy_n(values.begin() + chains.first * rows + row * chains.count, chains.count,
                            std::back_inserter(draws_.values[row % (dimensions_ + 1)]));
            }
        }
    }

    void count_accepted() {
        const std::vector<double> accepted = accepted_.read();
        const auto moves = static_cast<double>(pairs_ * draws_.chains);
        draws_.walk_rate = team_.sum(std::reduce(accepted.begin(), accepted.begin() + stride_)) / moves;
        draws_.leap_rate = team_.sum(std::reduce(accepted.begin() + stride_, accepted.end())) / moves;
        draws_.seconds = wall_.seconds();
    }

    /// The first `rows` of a buffer, chain by chain.
    void keep_rows(const io::Archive& archive, const char* name, Buffer<double>& buffer, Index rows) {
        std::vector<double> by_row = buffer.read(0, rows * stride_);
        std::vector<double> by_chain(own_.count * rows);
        const auto place = [&](Index n) { return n % rows * stride_ + n / rows; };
        for (Index n = 0; n < std::ssize(by_chain); ++n) by_chain[n] = by_row[place(n)];
        constexpr Index bytes = sizeof(double);
        archive.block(name, sampling_->chains * rows * bytes)
            .keep(own_.first * rows * bytes, std::as_writable_bytes(std::span(by_chain)));
        for (Index n = 0; n < std::ssize(by_chain); ++n) by_row[place(n)] = by_chain[n];
        buffer.write(0, by_row);
    }

    void keep(const io::Archive& archive) {
        keep_rows(archive, "positions", state_, 2 * dimensions_ + 1);
        keep_rows(archive, "accepted", accepted_, 2);
        archive("frame", frame_);
        archive.fixed("covariance", covariance_.values());
        archive("walk_size", walk_size_);
        archive("time", time_);
        archive.count("warmed", warmed_, sampling_->warmup);
        archive.count("pairs", pairs_);
        archive.count("count", draws_.count, window());
        archive.require("pairs", pairs_ / sampling_->thin == draws_.count);
        archive.put("draws", is_warm() ? draws_.count : 0);
        archive("seconds", wall_);
        for (int d = 0; d <= dimensions_ && holds_values(); ++d) {
            archive["values"](std::to_string(d), draws_.values[d]);
            archive.require("values", std::ssize(draws_.values[d]) == draws_.count * draws_.chains);
        }
        device_frame_.write(0, {&frame_, 1});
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
            Random random(sampling_->seed, own_.first + chain, -1);
            for (int d = 0; d < dimensions_; ++d) z[d * stride_ + chain] = 1.5 * random.normals().re;
            frame_.to_x(&z[chain], &x[chain], stride_);
            for (int d = 0; d < dimensions_; ++d) {
                const Prior& prior = sampling_->priors[d];
                x[d * stride_ + chain] = std::clamp(x[d * stride_ + chain], prior.lower, prior.upper);
            }
        }
        place(x);
        state_.write((2 * dimensions_ + 1) * stride_, x);
        if (own_.count > 0) objective_->chi2({positions(0).x, own_.count, stride_}, positions(0).chi2);
    }

    void move(bool leaps, double* record) {
        const Move move{.frame = device_frame_.data(),
                        .priors = priors_.data(),
                        .dimensions = dimensions_,
                        .stride = stride_,
                        .current = positions(0),
                        .proposed = positions(1),
                        .seed = sampling_->seed,
                        .first_chain = own_.first,
                        .time = time_++,
                        .leaps = leaps,
                        .walk_size = walk_size_};
        const Index chains = own_.count;
        if (chains == 0) return;
        for_each_item(state_.device(), chains, Propose{move}, 100 * dimensions_);
        objective_->chi2({move.proposed.x, chains, stride_}, move.proposed.chi2);
        for_each_item(state_.device(), chains,
                      Decide{move, accepted_.data() + leaps * stride_, record, chains}, 30 * dimensions_);
    }

    Objective* objective_;
    const Sampling* sampling_;
    int dimensions_;
    Team team_;
    Share own_;
    Index stride_;
    Index burst_;  ///< The pairs of moves between two reports.
    double walk_size_;
    Index time_ = 0;
    Frame frame_{};
    Matrix covariance_;
    Buffer<Frame> device_frame_;
    Buffer<Prior> priors_;
    Buffer<double> state_;
    Buffer<double> accepted_;
    Buffer<double> record_;
    Index warmed_ = 0;  ///< The draws of earlier windows.
    Index pairs_ = 0;   ///< Of moves in this one.
    Draws draws_;
    Stopwatch wall_;
};

}  // namespace

Draws sample(Objective& objective, const Sampling& sampling, const std::vector<double>& mean,
             const Matrix& covariance, const io::Bookmark& bookmark) {
    return Chains(objective, sampling, mean, covariance).run(bookmark);
}

/// A window's draws, two copies of their later half, and six of the chains' positions.
double working_bytes(const Sampling& sampling) {
    const Index window = std::min(sampling.warmup, 2 * longest_window(sampling));
    return 8 * static_cast<double>((2 * window + 6) * sampling.chains * (std::ssize(sampling.priors) + 1));
}

Index draws_in(const io::Archive& archive) {
    return archive.get<Index>("draws");
}

}  // namespace undula::inference
