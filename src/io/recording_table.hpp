#pragma once

#include <functional>
#include <span>

#include "io/plain_rows.hpp"
#include "io/recording_layout.hpp"
#include "io/table_reader.hpp"

namespace undula::io {

/// The table reader, with the rules of a recording: words may stand beside the numbers, rows may have gaps,
/// and headings, the header once more and a footer may stand among them.
class RecordingTable {
public:
    /// Throws InputError if the file cannot be read, is binary, is ambiguous or holds no row of numbers.
    RecordingTable(const TextSource& source, const TableHints& hints);

    const RecordingLayout& layout() const { return layout_; }
    /// For the cells and the line of the current row, and for failing.
    const TableReader& reader() const { return reader_; }
    /// The cells of each column in the first rows, without empty ones. Only before `next` is called.
    std::vector<Cells> preview(std::size_t max_columns) const;

    /// As for `TableReader`.
    bool next();
    /// A quantity comes in its base unit.
    double number(std::size_t column) const;

    /// Takes the following rows as far as they have bare numbers or stamps in `columns`, many times as fast
    /// as `next`. `consume` gets them in order, from any one thread at a time, and `on_progress` is called
    /// from this one.
    void take_plain(std::span<const std::size_t> columns, int threads,
                    const std::function<void(const PlainRows&)>& consume,
                    const std::function<void()>& on_progress);

    /// The last line so far that began as the line above the first row does.
    const TextLine& heading() const { return heading_; }
    /// At the end: the first line of the text after the last row, or 0.
    std::size_t footer() const { return footer_.number; }
    /// The title of each idle place that has had a number so far, and its line.
    const std::vector<TextLine>& latecomers() const { return latecomers_; }

private:
    bool is_heading(const TextLine& line) const;
    bool is_row();
    void check_other_places();
    std::optional<PlainFormat> plain_format(std::span<const std::size_t> columns) const;

    RecordingLayout layout_;
    TextLine heading_;
    TableReader reader_;
    TextLine footer_;
    std::vector<TextLine> latecomers_;
    int pause_ = 0;  ///< The calls of `take_plain` to pass, after a line that was not plain.
};

}  // namespace undula::io
