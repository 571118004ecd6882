#include "spectrum/text_recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "spectrum/preamble.hpp"
#include "spectrum/resampler.hpp"
#include "spectrum/text_rows.hpp"

namespace undula::spectrum {
namespace {

/// Beyond this, resampling would invent most of the samples or throw most away.
constexpr double max_resampling = 16;

/// "R=1K" of "Step Information: R=1K  (Run: 1/3)".
std::string label_of(const TextRows::Block& block, std::size_t number) {
    std::string_view label = block.heading;
    if (const std::size_t colon = label.find(':'); colon < label.find('(')) label.remove_prefix(colon + 1);
    label = trimmed(label.substr(0, label.find_first_of("(,;")));
    return label.empty() ? std::to_string(number) : std::string(label);
}

class TextRecording {
public:
    TextRecording(const Source& source, const Reading& reading)
        : source_(&source),
          warn_(&reading.warn),
          threads_(reading.threads),
          table_(source.file, source.hints),
          stated_(stated_rate(table_.layout())) {
        const std::vector<ColumnFacts> columns = examine_columns(table_);
        if (columns.size() > 16 && columns[0].values.size() + columns[0].stamps.size() < 8)
            reader().fail(
                fmt::format("the table has {} columns and few rows; put each sample on a line of its own",
                            columns.size()));
        time_ = find_time(reader(), columns, table_.layout(), source, known_rate(), reading.warn);
        if (!time_.gives_rate() && !known_rate()) refuse_without_rate();
        channels_ = find_channels(reader(), columns, table_.layout(), source, time_, reading.warn);
        rows_ = read_rows(table_, time_, channels_, source, reading);
    }

    Recording recording() const {
        Recording recording{.channels = channels(),
                            .samples = std::ranges::min(rows_.blocks, {}, &TextRows::Block::count).count};
        if (recording.samples < 2) return recording;
        std::vector<Clock> clocks(rows_.blocks.size());
        std::ranges::transform(rows_.blocks, clocks.begin(),
                               [&](const TextRows::Block& block) { return clock_of(block); });
        const double own_rate = std::ranges::max(clocks, {}, &Clock::rate).rate;
        const bool is_even = std::ranges::all_of(
            clocks, [&](const Clock& clock) { return clock.is_even && clock.rate > own_rate * (1 - 1e-9); });
        choose_rate(own_rate, is_even, recording);

        std::shared_ptr<const Spool> values = rows_.values;
        if (!is_even) {
            values = resampled(clocks, recording);
        } else if (rows_.blocks.size() > 1) {
            values = side_by_side(recording.samples);
        }
        recording.read = [values, width = recording.width()](Index first, Index count, double* to) {
            values->read(first * width, count * width, to);
        };
        return recording;
    }

private:
    const io::TableReader& reader() const { return table_.reader(); }
    Index width() const { return std::ssize(channels_); }
    std::optional<double> known_rate() const { return source_->rate ? source_->rate : stated_.rate; }
    bool is_timed() const { return rows_.has_time && time_.gives_rate(); }

    [[noreturn]] void refuse_without_rate() const {
        if (!stated_.doubt.empty())
            reader().fail_at(stated_.line, stated_.doubt + "; give the sample rate with --rate");
        reader().fail(time_.claim == Claim::counter
                          ? "the first column counts the samples, and nothing gives their rate; give --rate "
                            "in Hz, or --time-unit if it is a time"
                          : "found neither a column of time nor a sample rate; give --rate in Hz, or name "
                            "the column with --time");
    }

    /// The user's comes first, then the time's, and then a setting's.
    void choose_rate(double own_rate, bool is_even, Recording& recording) const {
        if (source_->rate) {
            std::tie(recording.rate, recording.rate_from) = std::pair(*source_->rate, "--rate");
        } else if (is_timed()) {
            std::tie(recording.rate, recording.rate_from) =
                std::pair(own_rate, fmt::format("column {}", time_.columns[0] + 1));
        } else {
            std::tie(recording.rate, recording.rate_from) =
                std::pair(stated_.rate.value_or(0), fmt::format("line {}", stated_.line));
        }
        if (!(recording.rate > 1e-100 && recording.rate < 1e100))
            reader().fail_at(table_.layout().table.first_row,
                             "the file gives no usable sample rate; give --time none and --rate");
        const auto differs = [&](double rate) {
            return is_timed() && is_even && std::abs(rate / own_rate - 1) > 5e-3;
        };
        if (source_->rate && differs(*source_->rate)) (*warn_)(rate_overridden(*source_->rate, own_rate));
        if (!source_->rate && stated_.rate && differs(*stated_.rate)) {
            (*warn_)(
                fmt::format("Line {} gives a sample rate of {:g} Hz, but the time gives {:g} Hz, which is "
                            "used; --rate chooses another.",
                            stated_.line, *stated_.rate, own_rate));
        }
    }

    std::vector<Channel> channels() const {
        std::vector<Channel> all;
        for (std::size_t n = 0; n < rows_.blocks.size(); ++n) {
            for (const ChannelColumn& column : channels_) {
                all.push_back(column.channel);
                if (rows_.blocks.size() > 1) all.back().name += " " + label_of(rows_.blocks[n], n + 1);
            }
        }
        return all;
    }

    Stamps stamps_of(const TextRows::Block& block) const {
        const double size = std::max(std::abs(rows_.times.at(block.first)),
                                     std::abs(rows_.times.at(block.first + block.count - 1)));
        const double quantum =
            time_.claim == Claim::counter ? 0 : time_.seconds * rows_.digits.quantum(size / time_.seconds);
        return {.spool = &rows_.times,
                .first = block.first,
                .count = block.count,
                .quantum = quantum,
                .steps = block.steps};
    }

    Clock clock_of(const TextRows::Block& block) const {
        if (!rows_.has_time) return {.rate = 1};
        const Stamps stamps = stamps_of(block);
        const double span = rows_.times.at(block.first + block.count - 1) - rows_.times.at(block.first);
        if (std::isinf(span))
            reader().fail_at(block.line, "the span of the time overflows; give --time none and --rate");
        if (!(span > 0) || span < std::min(8.0, static_cast<double>(block.count) - 1.5) * stamps.quantum) {
            if (!known_rate())
                reader().fail_at(block.line,
                                 "the time hardly advances, so it gives no sample rate; give --rate");
            return {.rate = known_rate().value_or(1)};
        }
        const Clock clock = fit_clock(stamps, threads_);
        if (time_.claim == Claim::rising && source_->rate && !clock.is_even)
            reader().fail_at(
                block.line,
                "the first column rises, as an uneven time or a channel might; give --time 1 or --time none");
        if (clock.is_in_bursts && !source_->rate)
            (*warn_)(
                "Many rows share a time, as if they were stamped on arrival, so they are taken to be evenly "
                "spaced; give --rate if it is known.");
        return clock;
    }

    /// Refuses or announces `count` samples over `span`. That and `rate` are in the units of the stamps.
    void check_resampling(double count, double span, double rate, const Recording& recording) const {
        const TextRows::Block fullest = std::ranges::max(rows_.blocks, {}, &TextRows::Block::count);
        const auto rows = static_cast<double>(fullest.count);
        const Steps steps = std::ranges::max(rows_.blocks, {}, [](const TextRows::Block& block) {
                                return block.steps.longest;
                            }).steps;
        const double longest = steps.longest * rate;
        const std::size_t line = steps.line_after_longest;
        const double ratio = count / rows;
        if (source_->rate && is_timed() && (ratio > max_resampling || ratio < 1 / max_resampling)) {
            reader().fail_at(
                table_.layout().table.first_row,
                fmt::format(
                    "the uneven time has about {:g} rows a second, far from the --rate to resample at; "
                    "leave that out, or check --time-unit",
                    rows / span));
        }
        if (ratio > max_resampling)
            reader().fail_at(
                line,
                fmt::format("the time jumps by {:.3g} samples; take one part with --lines :{} or --lines {}:",
                            longest, line - 1, line));
        const double mean_rows =
            static_cast<double>(rows_.times.size()) / static_cast<double>(rows_.blocks.size());
        if (rows > max_resampling * mean_rows)
            reader().fail_at(fullest.line,
                             "this step has far more rows than the others, which would be resampled to "
                             "match it; take one alone with --lines A:B");
        (*warn_)(fmt::format(
            "The time steps are uneven, so {} rows were resampled to {:.0f} samples at {:g} Hz. The "
            "longest step, before line {}, spans {:.3g} samples.",
            fullest.count, count, recording.rate, line, longest));
    }

    std::shared_ptr<const Spool> resampled(const std::vector<Clock>& clocks, Recording& recording) const {
        const double rate = is_timed() ? recording.rate : 1;  // in the units of the stamps
        const double span = std::ranges::min(clocks, {}, &Clock::span).span;
        const double count = std::floor(span * rate + 1e-6) + 1;
        check_resampling(count, span, rate, recording);
        recording.samples = static_cast<Index>(count);
        warn_if_cut(std::ranges::max(clocks, {}, &Clock::span).span > span + 1 / rate);

        std::vector<Resampler> resamplers;
        resamplers.reserve(clocks.size());
        for (const TextRows::Block& block : rows_.blocks)
            resamplers.emplace_back(stamps_of(block), *rows_.values, width());
        auto values = std::make_shared<Spool>();
        for (Index sample = 0; sample < recording.samples; ++sample) {
            for (std::size_t n = 0; n < clocks.size(); ++n) {
                for (const double value :
                     resamplers[n].at(clocks[n].start + static_cast<double>(sample) / rate))
                    values->add(value);
            }
        }
        return values;
    }

    std::shared_ptr<const Spool> side_by_side(Index samples) const {
        constexpr Index most = 256;
        warn_if_cut(std::ranges::max(rows_.blocks, {}, &TextRows::Block::count).count > samples);
        auto values = std::make_shared<Spool>();
        std::vector<double> pieces(rows_.blocks.size() * most * width());
        for (Index first = 0; first < samples; first += most) {
            const Index size = std::min(most, samples - first) * width();
            for (std::size_t n = 0; n < rows_.blocks.size(); ++n)
                rows_.values->read((rows_.blocks[n].first + first) * width(), size, &pieces[n * size]);
            for (Index row = 0; row < size; row += width()) {
                for (Index n = 0; n < std::ssize(rows_.blocks) * width(); ++n)
                    values->add(pieces[n / width() * size + row + n % width()]);
            }
        }
        return values;
    }

    void warn_if_cut(bool is_cut) const {
        if (is_cut)
            (*warn_)(
                "The steps differ in length, so each is cut to the shortest; --lines A:B takes one alone.");
    }

    const Source* source_;
    const Warn* warn_;
    int threads_;
    io::RecordingTable table_;
    StatedRate stated_;
    TimeColumn time_;
    std::vector<ChannelColumn> channels_;
    TextRows rows_;
};

}  // namespace

Recording read_text(const Source& source, const Reading& reading) {
    return TextRecording(source, reading).recording();
}

}  // namespace undula::spectrum
