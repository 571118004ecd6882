#include "core/team.hpp"

#include <array>
#include <exception>
#include <new>
#include <utility>

#include "undula/error.hpp"

namespace undula {
namespace {

/// Answers to a roll call, besides the sizes of values.
constexpr int has_failed = -1, enters = -2, leaves = -3, exchanges = -4, splits = -5;

/// On its way to `together`. It is no Error, so that nothing else catches it.
struct Failure : std::exception {
    bool is_input = false;
    std::string message;

    [[noreturn]] void raise() const {
        if (is_input) throw InputError(message);
        throw RunError(message);
    }
};

struct Report {
    bool is_input = false;
    std::array<char, 2047> text{};
};

std::vector<int> answers_to(Link& link, int answer) {
    std::vector<int> answers(link.size());
    link.gather_all(&answer, answers.data(), sizeof(answer));
    return answers;
}

/// Of the lowest rank that has failed.
Failure failure_among(Link& link, const std::vector<int>& answers, const Report& own) {
    std::vector<Report> reports(answers.size());
    link.gather_all(&own, reports.data(), sizeof(Report));
    const Report& first = reports[std::ranges::find(answers, has_failed) - answers.begin()];
    Failure failure;
    failure.is_input = first.is_input;
    failure.message = first.text.data();
    return failure;
}

Report report_of(const std::exception& error) {
    Report report{.is_input = dynamic_cast<const InputError*>(&error) != nullptr};
    const std::string_view text =
        dynamic_cast<const std::bad_alloc*>(&error) ? "the host ran out of memory" : error.what();
    text.copy(report.text.data(), report.text.size() - 1);
    return report;
}

}  // namespace

Team::Team(std::shared_ptr<Link> link, const Seat& seat)
    : link_(link && link->size() > 1 ? std::move(link) : nullptr), seat_(seat) {}

Share Team::share(Index count, int of_rank) const {
    const Index each = count / size();
    const Index extra = count % size();
    return {.first = of_rank * each + std::min<Index>(of_rank, extra), .count = each + (of_rank < extra)};
}

Team Team::split(int group) const {
    if (!link_) return *this;
    call_roll(splits);
    return {link_->split(group), seat_};
}

Team Team::first(int count) const {
    const std::vector<int> machines = each(seat_.machine);
    Team team = split(std::max(rank() + 1 - count, 0));
    Seat& seat = team.seat_;
    seat.machine_sharers =
        std::max(static_cast<int>(std::count(machines.begin(), machines.begin() + count, seat.machine)), 1);
    seat.core_sharers = std::min(seat.core_sharers, seat.machine_sharers);
    return team;
}

void Team::call_roll(int answer) const {
    if (!link_) return;
    const std::vector<int> answers = answers_to(*link_, answer);
    if (std::ranges::count(answers, has_failed) > 0) throw failure_among(*link_, answers, {});
    if (std::ranges::count(answers, answer) < size())
        throw RunError(
            "the ranks have fallen out of step; check that all run the same build on the same files");
}

void Team::together(const std::function<void()>& work) const {
    call_roll(enters);  // a failure from before belongs to the call around this one
    try {
        work();
        call_roll(leaves);
    } catch (const Failure& failure) {
        failure.raise();
    } catch (const std::exception& error) {
        if (!link_) throw;
        failure_among(*link_, answers_to(*link_, has_failed), report_of(error)).raise();
    }
}

Flight Team::start(std::span<const Message> sends, std::span<const Message> receives) const {
    call_roll(exchanges);
    return link_ ? link_->start(sends, receives) : nullptr;
}

/// This and the next go along a binomial tree.
void Team::spread(std::span<std::byte> bytes) const {
    for (int reach = 1; reach < size(); reach *= 2) {
        std::vector<Message> sends;
        std::vector<Message> receives;
        if (rank() < reach && rank() + reach < size()) sends.push_back({rank() + reach, bytes});
        if (rank() >= reach && rank() < 2 * reach) receives.push_back({rank() - reach, bytes});
        exchange(sends, receives);
    }
}

void Team::add_up(std::span<double> values) const {
    for (int reach = 1; reach < size(); reach *= 2) {
        const bool takes = rank() % (2 * reach) == 0 && rank() + reach < size();
        std::vector<double> others(takes ? values.size() : 0);
        std::vector<Message> sends;
        std::vector<Message> receives;
        if (rank() % (2 * reach) == reach) sends.push_back({rank() - reach, bytes_of(values)});
        if (takes) receives.push_back({rank() + reach, bytes_of(others)});
        exchange(sends, receives);
        std::ranges::transform(others, values, values.begin(), std::plus());
    }
}

}  // namespace undula
