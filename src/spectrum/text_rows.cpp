#include "spectrum/text_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/text.hpp"

namespace undula::spectrum {
namespace {

/// SCPI instruments write 9.9e37 for infinity, and 9.91e37 for no number.
bool is_overload(double value) {
    return std::abs(std::abs(value) - 9.905e37) < 0.006e37;
}

std::optional<Index> whole_number(std::string_view text) {
    Index whole = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(whole) : std::nullopt;
}

class RowReader {
public:
    RowReader(io::RecordingTable& table, const TimeColumn& time, std::span<const ChannelColumn> channels,
              const Source& source, const Reading& reading)
        : table_(&table),
          reader_(&table.reader()),
          time_(time),
          channels_(channels),
          source_(&source),
          reading_(&reading) {
        rows_.has_time = !time.columns.empty();
        for (const ChannelColumn& channel : channels) columns_.push_back(channel.column);
        columns_.insert(columns_.end(), time.columns.begin(), time.columns.end());
    }

    TextRows read() && {
        std::error_code error;
        std::size_t size = std::filesystem::file_size(source_->file, error);
        if (error) size = 0;
        const std::function add = [&](const io::PlainRows& plain) { add_plain(plain); };
        const std::function report = [&] { reading_->on_progress(reader_->bytes_read(), size); };
        for (Index count = 1; table_->next(); ++count) {
            if (count % 4096 == 0) report();
            if (has_gap()) continue;
            add_row();
            if (!epoch_) table_->take_plain(columns_, reading_->threads, add, report);
        }
        if (rows_.blocks.empty())
            reader_->fail_at(gap_line_, "no row has a value in every channel; choose some with --channels");
        report_gap("end");
        report_empty_lines();
        if (table_->footer() != 0)
            reading_->warn(fmt::format("The text from line {} on is not part of the table, and is left out.",
                                       table_->footer()));
        for (const auto& [line, title] :
             source_->channels.empty() ? table_->latecomers() : std::vector<io::TextLine>())
            reading_->warn(fmt::format(
                "\"{0}\" has numbers only from line {1} on, and is left out; --lines {1}: reads it.",
                abridged(title), line));
        return std::move(rows_);
    }

private:
    /// Instruments leave the first and last rows of a channel empty, and a file may be cut off in a row.
    bool has_gap() {
        if (std::ranges::any_of(channels_, [&](const ChannelColumn& channel) {
                return reader_->text(channel.column).empty();
            })) {
            if (gaps_++ == 0) gap_line_ = reader_->line();
            return true;
        }
        if (gaps_ > 0 && !rows_.blocks.empty())
            reader_->fail_at(gap_line_,
                             "a sample is missing; choose other rows with --lines A:B, or other --channels");
        report_gap("start");
        return false;
    }

    void report_gap(const char* place) {
        if (gaps_ == 0) return;
        reading_->warn(fmt::format(
            "At the {}, from line {}, {} a value in some channel and {} left out.", place, gap_line_,
            gaps_ == 1 ? "1 row lacks" : fmt::format("{} rows lack", gaps_), gaps_ == 1 ? "is" : "are"));
        gaps_ = 0;
    }

    /// Without a time, nothing else would show a lost sample. Text may be double-spaced throughout.
    void report_empty_lines() const {
        const Index steps = rows_.blocks.back().first + rows_.blocks.back().count - std::ssize(rows_.blocks);
        if (rows_.has_time || empty_lines_ == 0 || empty_lines_ == steps) return;
        reading_->warn(fmt::format(
            "Line {} is empty{}, and the rows around are taken as neighbours. If a sample is missing there, "
            "the spectrum is off; --lines A:B takes a part.",
            first_empty_line_, empty_lines_ == 1 ? "" : fmt::format(" (the first of {})", empty_lines_)));
    }

    void add_row() {
        const std::size_t line = reader_->line();
        if (rows_.blocks.empty() || table_->heading().number != heading_line_) {
            start_block();
        } else if (const std::size_t empty = reader_->empty_lines_above(); empty > 0) {
            if (empty_lines_ == 0) first_empty_line_ = line - empty;
            empty_lines_ += static_cast<Index>(empty);
        }
        if (time_.columns.empty() && reader_->last_comment() > rows_.blocks.back().line &&
            !std::exchange(has_told_of_comment_, true)) {
            reading_->warn(
                fmt::format("The rows before and after the comment in line {} are taken as one recording; "
                            "--lines A:B takes a part.",
                            reader_->last_comment()));
        }
        if (rows_.has_time) {
            const double t = time_.claim == Claim::stamps ? read_stamp() : read_number();
            add_times(&t, 1, 1, line);
        }
        double* sample = rows_.values->extend(std::ssize(channels_));
        for (const ChannelColumn& channel : channels_)
            *sample++ = checked(table_->number(channel.column), channel, line);
        ++rows_.blocks.back().count;
    }

    void add_plain(const io::PlainRows& plain) {
        const bool has_stamps = time_.claim == Claim::stamps;
        const std::size_t line = plain.first_line;
        const std::size_t width = channels_.size();
        const std::size_t pitch = has_stamps ? width : columns_.size();
        if (rows_.has_time && has_stamps) {
            const std::size_t parts = time_.columns.size();
            std::vector<double> times(plain.count);
            for (std::size_t n = 0; n < plain.count; ++n)
                times[n] = time_at(std::span(plain.stamps).subspan(n * parts, parts));
            add_times(times.data(), plain.count, 1, line);
        } else if (rows_.has_time) {
            observe_digits(plain.start);
            add_times(&plain.numbers[width], plain.count, pitch, line);
        }
        const auto count = static_cast<Index>(plain.count);
        double* const samples = rows_.values->extend(count * std::ssize(channels_));
        for (std::size_t c = 0; c < width; ++c) {
            for (std::size_t n = 0; n < plain.count; ++n)
                samples[n * width + c] = checked(plain.numbers[n * pitch + c], channels_[c], line + n);
        }
        rows_.blocks.back().count += count;
    }

    void observe_digits(std::string_view lines) {
        const io::TableLayout& layout = table_->layout().table;
        for (; !lines.empty(); lines.remove_prefix(lines.find('\n') + 1)) {
            const io::SplitLine row(0, lines.substr(0, lines.find_first_of("\r\n")), layout.separator);
            rows_.digits.observe(row[layout.places[time_.columns[0]]]);
        }
    }

    void start_block() {
        if (std::ssize(rows_.blocks) * std::ssize(channels_) >= max_channels)
            reader_->fail(
                fmt::format("these steps make over {} channels; choose some with --lines A:B", max_channels));
        heading_line_ = table_->heading().number;
        const Index first = rows_.blocks.empty() ? 0 : rows_.blocks.back().first + rows_.blocks.back().count;
        rows_.blocks.push_back({.heading = table_->heading().text, .first = first, .line = reader_->line()});
        previous_line_ = 0;
    }

    double read_stamp() {
        std::array<io::Stamp, 2> parts;
        for (std::size_t n = 0; n < time_.columns.size(); ++n) {
            const std::optional<io::Stamp> stamp = io::parse_stamp(reader_->text(time_.columns[n]));
            if (!stamp)
                reader_->refuse_cell(
                    time_.columns[n],
                    "not a date or a time of day like those above; choose the rows with --lines A:B");
            parts.at(n) = *stamp;
        }
        return time_at(parts);
    }

    /// Of one stamp, or of a date and a clock in either order.
    double time_at(std::span<const io::Stamp> parts) {
        io::Stamp whole;
        for (const io::Stamp& part : parts) {
            if (part.has_date()) whole.days = part.days;
            if (part.fields > 0) whole = {whole.days, part.seconds, part.fields, part.resolution};
        }
        rows_.digits.observe_resolution(whole.resolution);
        if (!whole.has_date()) return time_.calendar.seconds_at(whole);
        whole.seconds *= time_.seconds;
        return time_.calendar.seconds_at(whole) / time_.seconds;
    }

    double read_number() {
        constexpr Index stride = 61;  // prime, so that it meets every pattern of digits
        const std::size_t column = time_.columns[0];
        const std::string& text = reader_->text(column);
        double number = table_->number(column);
        // Unix time in ns has more digits than a double.
        if (const std::optional<Index> whole = number > 0x1p53 ? whole_number(text) : std::nullopt) {
            if (rows_.times.size() == 0) epoch_ = whole;
            number = static_cast<double>(*whole - epoch_.value_or(0));
        }
        if (const Index row = rows_.times.size(); row < 16 * stride || row % stride == 0)
            rows_.digits.observe(table_->layout().kinds[column] == io::CellKind::number
                                     ? text
                                     : fmt::format("{:.14g}", number));
        return number;
    }

    double checked(double value, const ChannelColumn& channel, std::size_t line) const {
        if (is_overload(value)) refuse_overload(channel, line);
        return value * channel.scale;
    }

    [[noreturn]] void refuse_overload(const ChannelColumn& channel, std::size_t line) const {
        reader_->fail_at(line, fmt::format("column {} has 9.9e37, which instruments write for an overload; "
                                           "choose other rows with --lines A:B, or other --channels",
                                           channel.column + 1));
    }

    /// From lines that follow one another, and in the unit of the file.
    void add_times(const double* numbers, std::size_t count, std::size_t pitch, std::size_t line) {
        double* const times = rows_.times.extend(static_cast<Index>(count));
        const double seconds = time_.seconds;
        Steps steps = rows_.blocks.back().steps;
        double previous = previous_line_ == 0 ? numbers[0] * seconds : previous_;
        for (std::size_t n = 0; n < count; ++n) {
            const double t = numbers[n * pitch] * seconds;
            if (t < previous) {
                if (n > 0) previous_line_ = line + n - 1;
                return turn_back(line + n);
            }
            steps.add(t - previous, line + n);
            times[n] = previous = t;
        }
        rows_.blocks.back().steps = steps;
        previous_ = previous;
        previous_line_ = line + count - 1;
    }

    void turn_back(std::size_t line) {
        const char* const name = time_.claim == Claim::counter ? "sample number" : "time";
        if (time_.claim == Claim::rising && source_->rate)
            reader_->fail_at(line,
                             "the first column is a time that runs backwards here, or a channel; give --time "
                             "1 or --time none");
        if (!source_->rate) {
            const std::string cure =
                previous_line_ == rows_.blocks.back().line
                    ? "if the newest row comes first, reverse the rows"
                    : fmt::format("take one part with --lines :{} or --lines {}:", previous_line_, line);
            reader_->fail_at(
                line,
                fmt::format("the {0} runs backwards after line {1}; {2}, or give --rate to ignore the {0}",
                            name, previous_line_, cure));
        }
        reading_->warn(fmt::format(
            "The {} runs backwards at line {}, so the rows are taken as they come, at the given rate.", name,
            line));
        rows_.has_time = false;
    }

    io::RecordingTable* table_;
    const io::TableReader* reader_;
    TimeColumn time_;
    std::span<const ChannelColumn> channels_;
    const Source* source_;
    const Reading* reading_;
    std::vector<std::size_t> columns_;  ///< The channels', and then the time's.
    TextRows rows_;
    std::size_t heading_line_ = 0;
    bool has_told_of_comment_ = false;
    Index gaps_ = 0;
    std::size_t gap_line_ = 0;
    Index empty_lines_ = 0;  ///< Between the rows of a block.
    std::size_t first_empty_line_ = 0;
    std::optional<Index> epoch_;
    double previous_ = 0;
    std::size_t previous_line_ = 0;  ///< 0 at the start of a block.
};

}  // namespace

TextRows read_rows(io::RecordingTable& table, const TimeColumn& time, std::span<const ChannelColumn> channels,
                   const Source& source, const Reading& reading) {
    return RowReader(table, time, channels, source, reading).read();
}

}  // namespace undula::spectrum
