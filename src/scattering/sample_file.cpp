#include "scattering/sample_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "core/text.hpp"
#include "io/titles.hpp"

namespace undula::scattering {
namespace {

/// What the spellings of one unit share: "1e4/GeV^2" and "10^4 GeV^-2" both give "4gev2".
std::string plain(std::string_view unit) {
    std::string text = lower_case(unit);
    for (const auto& [power, digit] : {std::pair("²", "2"), std::pair("⁴", "4")}) {
        for (auto at = text.find(power); at != std::string::npos; at = text.find(power))
            text.replace(at, std::strlen(power), digit);
    }
    if (text.starts_with("1e")) text.erase(0, 2);
    std::erase_if(text, [](char c) { return (c < 'a' || c > 'z') && (c < '2' || c > '9'); });
    return text;
}

}  // namespace

SampleFile::SampleFile(const std::filesystem::path& file) : table_(file, coupling_names()) {
    constexpr auto labels =
        std::to_array<std::string_view>({"rank", "sample", "chain", "draw", "chi2", "index", "id"});
    std::map<Coupling, std::size_t> found;
    for (std::size_t column = 0; column < table_.width(); ++column) {
        const std::string title = io::bare_title(table_.titles()[column]);
        const std::optional<Coupling> coupling = find_coupling(title);
        if (!coupling && (!table_.is_numeric(column) || std::ranges::count(labels, title) > 0)) continue;
        if (!coupling) {
            table_.fail_at_header(fmt::format("the title \"{}\" is not a coupling; {}",
                                              abridged(table_.titles()[column]),
                                              suggestion(title, coupling_names())));
        }
        if (const std::string unit = table_.unit(column);
            !unit.empty() && plain(unit) != plain(describe(*coupling).unit)) {
            table_.fail_at_header(fmt::format(
                "\"{}\" is in another unit; convert it to {}, or if it is so already, write that or no unit",
                abridged(table_.titles()[column]), describe(*coupling).unit));
        }
        if (!found.emplace(*coupling, column).second)
            table_.fail_at_header(fmt::format("two columns hold {}; remove one", describe(*coupling).name));
    }
    for (const auto& [coupling, column] : found) {
        couplings_.push_back(coupling);
        columns_.push_back(column);
    }
}

Matrix SampleFile::read(Index most) {
    std::vector<double> values;
    Index count = 0;
    for (; count < most && table_.next(); ++count) {
        for (std::size_t n = 0; n < columns_.size(); ++n) {
            values.push_back(table_.number(columns_[n]));
            if (const std::string why = objection(couplings_[n], values.back()); !why.empty())
                table_.fail(
                    fmt::format("{} is {}, but {}", describe(couplings_[n]).name, values.back(), why));
        }
    }
    Matrix samples(count, std::ssize(columns_));
    samples.values() = std::move(values);
    return samples;
}

}  // namespace undula::scattering
