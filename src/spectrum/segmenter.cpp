#include "spectrum/segmenter.hpp"

#include <algorithm>

#include "core/host.hpp"
#include "spectrum/moments.hpp"

namespace undula::spectrum {

Grouping::Grouping(const Problem& problem, const Device& device, Index number_bytes) {
    constexpr Index in_cache = 1 << 15;
    constexpr Index for_all_threads = 1 << 21;
    const Recording& recording = problem.recording;
    const Index segment_numbers = problem.length * recording.width();
    segments = std::clamp<Index>((device.gpu() ? for_all_threads : in_cache) / segment_numbers, 1,
                                 problem.segments());
    const Index groups = ceil_div(problem.segments(), segments);
    const Index numbers = segments * segment_numbers;
    lanes = device.gpu() || numbers > for_all_threads
                ? 1
                : static_cast<int>(std::min<Index>(device.threads(), groups));
    round = std::min(
        groups, lanes * std::max<Index>((device.gpu() ? 8 * for_all_threads : 32 * in_cache) / numbers, 1));
    geometry = {.shape = {segments * problem.channels(), problem.length},
                .axes = {1},
                .real = !recording.complex,
                .norm = fft::Norm::none};
    size = {.pieces = round,
            .in_bytes = number_bytes * geometry.numbers_in(fft::Direction::forward),
            .out_bytes = number_bytes * geometry.numbers_out(fft::Direction::forward)};
    row_numbers = ((segments - 1) * problem.hop + problem.length) * recording.width();
}

Footprint Grouping::footprint(const Device& device) const {
    const double value_bytes =
        static_cast<double>(size.out_bytes) / static_cast<double>(product(geometry.spectrum_shape()));
    Footprint lane = Pipeline::footprint(device, size);
    (device.gpu() ? lane.device_bytes : lane.host_bytes) +=
        value_bytes * fft::workspace_values(geometry, device);
    return {lanes * (lane.host_bytes + 8 * static_cast<double>(row_numbers)), lane.device_bytes};
}

template <class Real>
Segmenter<Real>::Lane::Lane(const Device& device, const Grouping& grouping)
    : transform(device, grouping.geometry, false),
      pipeline(device, grouping.size),
      rows(Device(device.threads()), grouping.row_numbers),
      threads(device.threads()) {}

template <class Real>
Segmenter<Real>::Segmenter(const Problem& problem, const Window& window, const Device& device)
    : problem_(&problem),
      window_(&window),
      grouping_(problem, device, sizeof(Real)),
      lanes_(grouping_.lanes) {
    for (auto& lane : lanes_)
        lane = std::make_unique<Lane>(grouping_.lanes == 1 ? device : Device(1), grouping_);
}

template <class Real>
void Segmenter<Real>::fill(Lane& lane, const Group& group, Real* to) const {
    const Recording& recording = problem_->recording;
    const Index width = recording.width();
    const Index length = problem_->length;
    const Index segments = group.count;
    const Index first = group.first * problem_->hop;
    const Index samples = (segments - 1) * problem_->hop + length;
    const Index block = ceil_div<Index>(1 << 16, width);
    parallel_for(lane.threads, ceil_div(samples, block), [&](Index n, int) {
        recording.read(first + n * block, std::min(block, samples - n * block),
                       lane.rows.data() + n * block * width);
    });

    const int parts = recording.parts();
    const double* const w = window_->values().data();
    parallel_for(
        threads_for(segments * length * width / 8, lane.threads), segments * width, [&](Index line, int) {
            const double* const x = lane.rows.data() + line / width * problem_->hop * width + line % width;
            Real* const y = to + line / parts * length * parts + line % parts;
            with_stride(width, [&](auto stride) {
                // Less its first sample, a constant is exactly 0, and an offset costs no digits.
                const double shift = problem_->keep_mean ? 0 : x[0];
                const double mean = problem_->keep_mean ? 0 : sum_over(x, length, stride, [=](double value) {
                                                                  return value - shift;
                                                              }) / static_cast<double>(length);
                with_stride(parts, [&](auto step) {
                    for (Index n = 0; n < length; ++n)
                        y[n * step] = static_cast<Real>(w[n] * (x[n * stride] - shift - mean));
                });
            });
        });
    std::fill(to + segments * length * width, to + grouping_.segments * length * width, 0);
}

template <class Real>
void Segmenter<Real>::transform_round(const Group& round, Index slots, const Visitor& visit) {
    const auto group_at = [&](Index slot) {
        const Index before = slot * grouping_.segments;
        return Group{.first = round.first + before,
                     .count = std::min(grouping_.segments, round.count - before)};
    };
    const int lanes = grouping_.lanes;
    parallel_for(lanes, lanes, [&](Index number, int) {
        Lane& lane = *lanes_[number];
        const Index first = slots * number / lanes;
        const auto fill_piece = [&](Index piece, std::byte* in) {
            fill(lane, group_at(first + piece), reinterpret_cast<Real*>(in));
        };
        const auto work = [&](const std::byte* in, std::byte* out) {
            lane.transform.run(reinterpret_cast<const Real*>(in), reinterpret_cast<Real*>(out),
                               fft::Direction::forward);
        };
        const auto drain = [&](Index piece, const std::byte* out) {
            visit({first + piece, group_at(first + piece), reinterpret_cast<const std::complex<Real>*>(out),
                   lane.threads});
            return true;
        };
        lane.pipeline.run(slots * (number + 1) / lanes - first, {fill_piece, work, drain});
    });
}

template <class Real>
void Segmenter<Real>::transform(const Group& all, const Visitor& visit, const Concluder& conclude) {
    const Index most = grouping_.round * grouping_.segments;
    for (Index done = 0; done < all.count; done += most) {
        const Group round{.first = all.first + done, .count = std::min(most, all.count - done)};
        const Index slots = ceil_div(round.count, grouping_.segments);
        transform_round(round, slots, visit);
        if (!conclude(round, slots)) return;
    }
}

template class Segmenter<float>;
template class Segmenter<double>;

}  // namespace undula::spectrum
