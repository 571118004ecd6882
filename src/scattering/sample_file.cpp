#include "scattering/sample_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"

namespace undula::scattering {
namespace {

std::vector<std::string> titles() {
    std::vector<std::string> names = coupling_names();
    names.emplace_back("C_3S1-3D1");
    return names;
}

}  // namespace

SampleFile::SampleFile(const std::filesystem::path& file) : table_(file, titles()) {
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
