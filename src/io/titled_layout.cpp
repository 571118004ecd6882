#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "io/table_layout.hpp"
#include "io/titles.hpp"

namespace undula::io {
namespace {

using Lines = std::deque<TextLine>;

struct Header {
    Lines::const_iterator line;
    char separator = blanks;
    Cells titles;
};

/// The line with the most of the known titles. A caption may mention them too, but among other words.
std::optional<Header> find_header(const Lines& lines, std::string_view separators,
                                  const std::vector<std::string>& known) {
    const auto is_known = [&](const std::string& title) {
        std::string name = bare_title(title);
        std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-'; }, '_');
        return std::ranges::count(known, name, lower_case) > 0;
    };
    std::optional<Header> best;
    double best_score = 0;
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        for (const char separator : separators) {
            const SplitLine split(line->number, line->text, separator);
            Cells titles = separator == blanks ? split_titles(split.text, blanks) : split.cells;
            const auto matches = static_cast<double>(std::ranges::count_if(titles, is_known));
            const double score =
                matches * matches / std::sqrt(1 + split.filled.size()) - 0.01 * split.is_comment;
            if (score <= best_score) continue;
            best = Header{.line = line, .separator = separator, .titles = std::move(titles)};
            best_score = score;
        }
    }
    return best;
}

/// Whether every row has a word for each title, so that tabs can only line the columns up.
bool is_aligned(const Header& header, const Lines& lines) {
    const std::size_t titles = SplitLine(0, header.line->text, '\t').filled.size();
    const auto is_full = [&](const TextLine& line) {
        return comment_in(line.text) || split_titles(line.text, blanks).size() == titles;
    };
    const auto has_run = [](const TextLine& line) { return line.text.find("\t\t") != std::string::npos; };
    return std::all_of(header.line, lines.end(), is_full) && std::any_of(header.line, lines.end(), has_run);
}

}  // namespace

TableLayout find_titled_layout(const TextLines& file, const Lines& lines, std::optional<char> declared,
                               const std::vector<std::string>& known) {
    auto header = find_header(lines, declared ? std::string(1, *declared) : ";\t, ", known);
    if (header && header->separator == '\t' && !declared && is_aligned(*header, lines))
        header = find_header(lines, " ", known);
    if (!header) {
        const std::vector examples(known.begin(),
                                   known.begin() + std::min<std::ptrdiff_t>(std::ssize(known), 5));
        file.fail(0, "found no header with a known title; name the columns in the first row, such as " +
                         listing(examples, " and "));
    }
    TableLayout layout{.separator = header->separator, .header_line = header->line->number};
    for (std::size_t place = 0; place < header->titles.size(); ++place) {
        if (header->titles[place].empty() || header->titles[place] == "Unnamed: 0") continue;
        layout.places.push_back(place);
        layout.titles.push_back(header->titles[place]);
    }
    layout.has_row_labels = layout.places.front() == 1;
    if (layout.places.size() == 1 && !declared) layout.separator = blanks;
    layout.may_end_early = layout.separator != blanks;

    std::vector<SplitLine> body;
    for (auto line = header->line + 1; line != lines.end(); ++line) {
        const SplitLine row(line->number, line->text, layout.separator);
        if (!row.is_comment && (!body.empty() || row.numbers > 0 || !is_decoration(row.text)))
            body.push_back(row);
    }
    if (body.empty()) file.fail(layout.header_line, "there is no row below this header");
    layout.first_row = body.front().line;
    survey_columns(layout, body);
    return layout;
}

}  // namespace undula::io
