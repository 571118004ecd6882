#include "scattering/data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <sstream>

#include "core/text.hpp"
#include "io/table_reader.hpp"
#include "io/titles.hpp"
#include "scattering/kinematics.hpp"

namespace undula::scattering {
namespace {

constexpr std::size_t longest_group_name = 200;

constexpr Channel singlet{.spin = 0, .l = 0, .j = 0};
constexpr Channel triplet{.spin = 1, .l = 0, .j = 1};

struct Named {
    const char* name;
    Quantity quantity;
    Channel channel;
};

constexpr auto named = std::to_array<Named>({{"sigma_total", Quantity::sigma_total, {}},
                                             {"dsigma", Quantity::dsigma, {}},
                                             {"ay", Quantity::ay, {}},
                                             {"a_1S0", Quantity::length, singlet},
                                             {"r_1S0", Quantity::range, singlet},
                                             {"a_3S1", Quantity::length, triplet},
                                             {"r_3S1", Quantity::range, triplet},
                                             {"binding", Quantity::binding, triplet}});

std::vector<std::string> titles() {
    return {"energy", "quantity", "angle", "value", "error", "group", "norm_error"};
}

/// Looser words, each with the title that it stands for where no column has that one.
constexpr auto stand_ins = std::to_array<std::pair<const char*, const char*>>({{"partial_wave", "quantity"},
                                                                               {"wave", "quantity"},
                                                                               {"channel", "quantity"},
                                                                               {"observable", "quantity"},
                                                                               {"phase_shift", "value"},
                                                                               {"uncertainty", "error"},
                                                                               {"err", "error"},
                                                                               {"e", "energy"},
                                                                               {"t", "energy"},
                                                                               {"ecm", "energy"},
                                                                               {"tcm", "energy"}});

/// Any of them marks the header.
std::vector<std::string> all_spellings() {
    std::vector<std::string> spellings = titles();
    for (const auto& [word, title] : stand_ins) spellings.emplace_back(word);
    spellings.insert(spellings.end(), {"t_lab", "tlab", "e_lab", "elab"});
    return spellings;
}

/// In lower case, without what only joins words: "A_y" is "ay".
std::string squeezed(std::string_view text) {
    std::string plain = lower_case(text);
    std::erase_if(plain, [](char c) { return c == '_' || c == ' ' || c == '-'; });
    return plain;
}

/// The title that a column's stands for, or nothing.
std::string known_title(std::string_view bare) {
    const std::string plain = squeezed(bare);
    for (const char* other : {"tlab", "elab", "energylab"}) {
        if (plain == other) return "energy";
    }
    for (const char* other : {"theta", "thetacm", "anglecm"}) {
        if (plain == other) return "angle";
    }
    const std::vector<std::string> known = titles();
    const auto found = std::ranges::find(known, plain, squeezed);
    return found == known.end() ? "" : *found;
}

/// Whether each word in the brackets of a title says what we assume anyway.
bool is_our_unit(const std::string& title, std::string unit) {
    std::string allowed = " or deg degree degrees ° mb sr fm mev 1 as given stat abs absolute ";
    if (title == "energy") allowed = " mev lab laboratory ";
    if (title == "angle") allowed = " deg degree degrees ° cm c.m. cms ";
    if (title == "norm_error") allowed = " 1 rel rel. relative fraction ";
    std::ranges::replace_if(unit, [](char c) { return c == ',' || c == ';' || c == '/'; }, ' ');
    std::istringstream words(unit);
    for (std::string word; words >> word;) {
        if (allowed.find(" " + word + " ") == std::string::npos)
            return title == "group" || title == "quantity";
    }
    return true;
}

class Reader {
public:
    explicit Reader(const io::TextSource& source)
        : table_(source, all_spellings()), data_{.file = source.name} {
        for (std::size_t n = 0; n < table_.width(); ++n) {
            if (const std::string known = known_title(bare_title(n)); !known.empty()) adopt_column(n, known);
        }
        for (const auto& [word, title] : stand_ins) {
            if (columns_.contains(title)) continue;
            for (std::size_t n = 0; n < table_.width(); ++n) {
                if (squeezed(bare_title(n)) == squeezed(word)) adopt_column(n, title);
            }
        }
        for (const std::string& title : table_.titles()) check_for_slip(title);
        for (const char* title : {"quantity", "value", "error"}) {
            if (!columns_.contains(title))
                table_.fail_at_header(
                    fmt::format("no column has the title \"{}\"; give one row for each datum, such as "
                                "10,1S0,59.96,0.11 under energy,quantity,value,error. The titles are {}",
                                title, listing(titles(), " and ")));
        }
    }

    Data read() && {
        while (table_.next()) {
            if (data_.rows.size() == Data::max_rows)
                table_.fail(fmt::format("a data file has at most {} rows", Data::max_rows));
            data_.rows.push_back(read_row());
        }
        // A group without an error is only a label.
        std::vector<Group> normalised;
        std::vector<int> places;
        for (const Group& group : data_.groups) {
            places.push_back(group.error > 0 ? static_cast<int>(normalised.size()) : -1);
            if (group.error > 0) normalised.push_back(group);
        }
        for (Datum& row : data_.rows) row.group = row.group < 0 ? -1 : places[row.group];
        data_.groups = std::move(normalised);
        return std::move(data_);
    }

private:
    /// Other columns are the user's notes, unless they look like a slip for one that is missing.
    void check_for_slip(const std::string& title) const {
        const std::string bare = io::bare_title(title);
        if (!known_title(bare).empty()) return;
        const std::string near = bare.starts_with("norm") ? "norm_error" : nearest_word(bare, titles());
        if (!near.empty() && !columns_.contains(near))
            table_.fail_at_header(
                fmt::format("the title \"{}\" is unknown; did you mean \"{}\"?", abridged(title), near));
    }

    std::string bare_title(std::size_t place) const { return io::bare_title(table_.titles()[place]); }

    void adopt_column(std::size_t place, const std::string& known) {
        const std::string& title = table_.titles()[place];
        if (!columns_.emplace(known, place).second)
            table_.fail_at_header(fmt::format("two columns have the title \"{}\"; rename one", known));
        if (!is_our_unit(known, table_.unit(place)) ||
            (known == "energy" && squeezed(title).find("cm") != std::string::npos)) {
            table_.fail_at_header(fmt::format(
                "\"{}\" is in another unit or frame; give laboratory energies in MeV, centre-of-mass angles "
                "in degrees, values and errors in degrees, mb or fm, and norm_error as a fraction",
                abridged(title)));
        }
    }

    bool has(const char* title) const {
        return columns_.contains(title) && !table_.is_blank(columns_.at(title));
    }
    double number(const char* title) const { return table_.number(columns_.at(title)); }

    Datum read_quantity() const {
        const std::string& name = table_.text(columns_.at("quantity"));
        if (const auto phase = find_phase(name, true)) return {.quantity = Quantity::phase, .phase = *phase};
        std::vector<std::string> names;
        for (const auto& [known, quantity, channel] : named) {
            if (squeezed(known) == squeezed(name))
                return {.quantity = quantity, .phase = {.channel = channel}};
            names.emplace_back(known);
        }
        if (const auto number = io::parse_number(name); number && *number >= 10)
            table_.fail(
                fmt::format("the quantity \"{}\" is a number; a spreadsheet may have made one of a wave's "
                            "name, so format that column as text",
                            abridged(name)));
        table_.fail(
            fmt::format("the quantity \"{}\" is unknown; it is an np phase such as 1S0, 3D1 or E1, or {}",
                        abridged(name), listing(names)));
    }

    Datum read_row() {
        Datum datum = read_quantity();
        datum.line = table_.line();
        const auto require = [&](bool holds, std::string_view problem) {
            if (!holds) table_.fail(fmt::format("{} {}", datum.name(), problem));
        };
        if (datum.quantity != Quantity::phase && !is_observable(datum.quantity)) {
            require(!has("energy") || number("energy") == 0, "has no energy; leave that cell empty");
        } else {
            require(has("energy"), "needs an energy, in MeV in the laboratory");
            datum.energy = number("energy");
            require(datum.energy >= least_energy && datum.energy <= max_energy,
                    fmt::format("has the energy {}, which must be positive, from 1e-30 to 1e9 MeV",
                                datum.energy));
        }
        if (datum.quantity == Quantity::dsigma || datum.quantity == Quantity::ay) {
            require(has("angle"), "needs an angle, in degrees in the centre of mass");
            datum.angle = number("angle");
            require(datum.angle >= 0 && datum.angle <= 180,
                    fmt::format("has the angle {}, which must be from 0 to 180 degrees", datum.angle));
        } else {
            require(!has("angle") || number("angle") == 0, "has no angle; leave that cell empty");
        }
        datum.value = number("value");
        datum.error = number("error");
        require(std::abs(datum.value) <= 1e30,
                fmt::format("has the value {}, which must be within 1e30 of 0", datum.value));
        require(datum.error >= 1e-100,
                fmt::format("has the error {}, which must be positive, from 1e-100 up", datum.error));
        require(datum.quantity != Quantity::binding || (datum.value >= 0.01 && datum.value <= 100),
                "is a positive energy, from 0.01 to 100 MeV");
        require(datum.quantity != Quantity::ay || std::abs(datum.value) < 2,
                "is a fraction from -1 to 1, not in per cent");
        datum.group = read_group();
        return datum;
    }

    int read_group() {
        double error = 0;
        if (has("norm_error")) {
            const std::string text = lower_case(table_.text(columns_.at("norm_error")));
            error = text == "inf" || text == "+inf" || text == "infinity" || text == "∞"
                        ? HUGE_VAL
                        : number("norm_error");
            if (error < 0 || (error > 0 && error < 1e-100))
                table_.fail("a norm_error is a positive fraction such as 0.03, or inf");
            if (error > 0 && !has("group"))
                table_.fail("this row has a norm_error but no group; name the rows that share it");
        }
        if (!has("group")) return -1;
        const std::string& name = table_.text(columns_.at("group"));
        if (name.size() > longest_group_name)
            table_.fail(fmt::format("a group's name has at most {} bytes; shorten \"{}\"", longest_group_name,
                                    abridged(name)));
        const auto [entry, is_new] = places_.emplace(lower_case(name), data_.groups.size());
        if (is_new) data_.groups.push_back({.name = name});
        Group& group = data_.groups[entry->second];
        if (error > 0 && group.error > 0 && group.error != error)
            table_.fail(fmt::format("the group \"{}\" has the norm_error {} here and {} above; give it one",
                                    abridged(name), error, group.error));
        if (error > 0) group.error = error;
        return entry->second;
    }

    io::TableReader table_;
    std::map<std::string, std::size_t> columns_;
    std::map<std::string, int> places_;
    Data data_;
};

}  // namespace

std::string Datum::name() const {
    if (quantity == Quantity::phase) return phase_names(phase.channel)[phase.member];
    return std::ranges::find_if(named,
                                [&](const Named& known) {
                                    return known.quantity == quantity && known.channel == phase.channel;
                                })
        ->name;
}

Index Data::floating_groups() const {
    return std::ranges::count(groups, HUGE_VAL, &Group::error);
}

Data read_data(const io::TextSource& source) {
    return Reader(source).read();
}

}  // namespace undula::scattering
