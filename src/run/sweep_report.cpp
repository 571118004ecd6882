#include "run/sweep_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>

#include "core/text.hpp"

namespace undula {
namespace {

/// A longer list stays in the run's own files.
constexpr std::size_t longest_list = 32;
constexpr std::size_t max_columns = 1000;
constexpr std::size_t max_warnings = 20;

bool holds_a_number(const Value& value) {
    if (value.is_list()) return std::ranges::any_of(value.list(), holds_a_number);
    if (value.is_table()) return std::ranges::any_of(value.table(), holds_a_number, &Value::Entry::value);
    return value.is_number() || value.is_flag();
}

/// It takes one more than the table can, which tells the table that it is full.
void add_numbers(const Value& value, const std::string& path, Outcome& outcome) {
    if (outcome.numbers.size() > max_columns || !holds_a_number(value)) return;
    if (value.is_table()) {
        for (const auto& [key, item] : value.table())
            add_numbers(item, fmt::format("{}.{}", path, key), outcome);
    } else if (!value.is_list()) {
        outcome.numbers.push_back({path, value.is_flag() ? Value(value.flag() ? 1 : 0) : value});
    } else if (value.list().size() > longest_list) {
        outcome.left_out.emplace_back(path);
    } else {
        for (int n = 0; const Value& item : value.list())
            add_numbers(item, fmt::format("{}.{}", path, n++), outcome);
    }
}

/// As the program's exit status.
double code_of(const std::string& status) {
    return status == "done" ? 0 : (status == "failed" ? 1 : 3);
}

/// A user's name, such as an atom's, may hold what that of a dataset cannot.
void make_names_fit(Table& table) {
    std::set<std::string> taken;
    for (Column& column : table.columns) {
        std::ranges::replace_if(column.name, [](unsigned char c) { return c < ' ' || c == '/'; }, '_');
        while (!taken.insert(column.name).second) column.name += '_';
    }
}

void add_table(const Combinations& runs, const std::vector<Outcome>& outcomes, io::Job& job) {
    Table table{.columns = {{"run", "", {}}}};
    std::ranges::move(runs.columns(), std::back_inserter(table.columns));
    table.columns.push_back({"status", "", {}});
    const std::size_t given = table.columns.size();
    std::map<std::string, std::size_t> places;
    for (const Column& column : table.columns) places.emplace(column.name, places.size());

    bool is_full = false;
    for (std::size_t row = 0; row < outcomes.size(); ++row) {
        table.columns.front().values.push_back(static_cast<double>(row));
        table.columns[given - 1].values.push_back(code_of(outcomes[row].status));
        for (const auto& [name, number] : outcomes[row].numbers) {
            if (!places.contains(name)) {
                is_full = table.columns.size() == given + max_columns;
                if (is_full) continue;
                places[name] = table.columns.size();
                table.columns.push_back({name, "", std::vector<double>(outcomes.size(), NAN)});
            }
            if (places[name] >= given && number.is_number())
                table.columns[places[name]].values[row] = number.number();
        }
    }
    make_names_fit(table);
    if (is_full)
        job.warn(
            fmt::format("The table sweep takes {} numbers of a summary, and ends with {}; the rest are in "
                        "each run's own summary.",
                        max_columns, abridged(table.columns.back().name)));
    job.table("sweep") = std::move(table);
}

void warn_of_long_lists(const std::vector<Outcome>& outcomes, io::Job& job) {
    std::set<std::string> paths;
    for (const Outcome& outcome : outcomes) {
        for (const Value& path : outcome.left_out) paths.insert(path.text());
    }
    if (paths.empty()) return;
    job.warn(fmt::format(
        "The table sweep leaves out lists of over {} items ({}); they are in each run's own summary.",
        longest_list, abridged(listing({paths.begin(), paths.end()}, ", "))));
}

void pass_on_warnings(const Combinations& runs, const std::vector<Outcome>& outcomes, io::Job& job) {
    std::size_t count = 0;
    for (const Outcome& outcome : outcomes) {
        for (const Value& warning : outcome.warnings) {
            if (++count <= max_warnings)
                job.warn(fmt::format("In {}: {}", runs.name_of(outcome.number), warning.text()));
        }
    }
    if (count > max_warnings)
        job.warn(fmt::format("The runs have {} more warnings, which their own summaries list.",
                             count - max_warnings));
}

}  // namespace

Outcome outcome_of(Index number, const Value& summary) {
    Outcome outcome{
        .number = number, .status = summary.at("status").text(), .warnings = summary.at("warnings").list()};
    if (const Value* const failure = summary.find("failure")) outcome.failure = failure->text();
    if (const Value* const plan = summary.find("plan")) outcome.plan = *plan;
    for (const auto& [key, value] : summary.table()) {
        if (key == "device" || key == "hardware" || key == "precision")
            outcome.setting.push_back({key, value});
        if (key != "format_version" && key != "ranks" && key != "plan") add_numbers(value, key, outcome);
    }
    return outcome;
}

Value to_value(const Outcome& outcome) {
    return Value::List{outcome.number,  outcome.status,  outcome.failure,  outcome.warnings,
                       outcome.setting, outcome.numbers, outcome.left_out, outcome.plan};
}

Outcome outcome_from(const Value& value) {
    const Value::List& parts = value.list();
    return {parts[0].integer(), parts[1].text(),  parts[2].text(), parts[3].list(),
            parts[4].table(),   parts[5].table(), parts[6].list(), parts[7]};
}

void report_needs(const std::vector<Outcome>& plans, io::Job& job) {
    for (const char* const key : {"host_bytes", "device_bytes", "checkpoint_bytes"}) {
        Value most;
        for (const Outcome& each : plans) {
            const Value* const bytes = each.plan.find(key);
            if (bytes && bytes->is_number() && (most.is_null() || bytes->number() > most.number()))
                most = *bytes;
        }
        job.summary().set(std::string("plan.") + key, most);
    }
}

void report_sweep(const Combinations& runs, const std::vector<Outcome>& outcomes, io::Job& job) {
    for (const auto& [key, value] : outcomes.front().setting) job.summary().set(key, value);
    pass_on_warnings(runs, outcomes, job);
    const auto count = [&](const char* status) {
        return std::ranges::count(outcomes, status, &Outcome::status);
    };
    Value::List keys;
    for (const auto& [path, value] : runs.values_of(0)) keys.emplace_back(path);
    job.summary().set("sweep", Value::Table{{"keys", keys}, {"count", runs.count()}});
    if (job.is_dry_run()) return;

    job.summary().set("sweep.done", count("done"));
    job.summary().set("sweep.failed", count("failed"));
    Value::List list;
    for (const Outcome& outcome : outcomes) {
        const Index number = std::ssize(list);
        Value::List values;
        for (const auto& [path, value] : runs.values_of(number)) values.push_back(value);
        list.emplace_back(
            Value::Table{{"folder", runs.folder_of(number)},
                         {"values", std::move(values)},
                         {"status", outcome.status.empty() ? "stopped" : outcome.status},
                         {"failure", outcome.failure.empty() ? Value() : Value(outcome.failure)}});
    }
    job.summary().set("runs", std::move(list));
    add_table(runs, outcomes, job);
    warn_of_long_lists(outcomes, job);

    if (count("done") + count("failed") < runs.count()) return job.mark_stopped();
    if (const auto failed = std::ranges::find(outcomes, "failed", &Outcome::status); failed != outcomes.end())
        throw RunError(fmt::format("{} of the {} runs failed; {}{}: {}", count("failed"), runs.count(),
                                   count("failed") > 1 ? "the first is " : "it is ",
                                   runs.name_of(failed->number), failed->failure));
}

}  // namespace undula
