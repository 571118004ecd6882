#include "io/stamp.hpp"

#include <algorithm>
#include <chrono>
#include <climits>
#include <cmath>

namespace undula::io {
namespace {

constexpr double day = 86400;
constexpr std::array last_digits{1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9};

class Scanner {
public:
    explicit Scanner(std::string_view text) : rest_(text) {}

    struct Field {
        int value = 0;
        int digits = 0;
    };

    Field field() {
        Field field;
        for (; !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9' && field.digits < 9;
             rest_.remove_prefix(1))
            field = {10 * field.value + (rest_[0] - '0'), field.digits + 1};
        return field;
    }
    /// The next character, if it is one of `set`, and otherwise 0.
    char take(std::string_view set) {
        if (rest_.empty() || std::ranges::count(set, rest_[0]) == 0) return 0;
        const char taken = rest_[0];
        rest_.remove_prefix(1);
        return taken;
    }
    bool take_word(std::string_view word) {
        const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
        const bool found = std::ranges::equal(rest_.substr(0, word.size()), word, {}, lower);
        if (found) rest_.remove_prefix(word.size());
        return found;
    }
    bool is_done() const { return rest_.empty(); }

private:
    std::string_view rest_;
};

std::optional<int> days_of(int year, int month, int day_of_month) {
    if (month > 12 || day_of_month > 31 || year > 9999) return {};
    const auto date = std::chrono::year(year < 100 ? year + 2000 : year) / month / day_of_month;
    if (!date.ok()) return {};
    return std::chrono::sys_days(date).time_since_epoch().count();
}

int read_month(Scanner& text) {
    constexpr std::array names{"jan", "feb", "mar", "apr", "may", "jun",
                               "jul", "aug", "sep", "oct", "nov", "dec"};
    if (const int number = text.field().value; number > 0) return number;
    const auto found = std::ranges::find_if(names, [&](const char* name) { return text.take_word(name); });
    return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

/// Leaves `text` as it is if it does not start with a date.
void read_date(Scanner& text, Stamp& stamp) {
    Scanner ahead = text;
    const auto first = ahead.field();
    const char link = ahead.take("-./");
    const int second = link == 0 ? 0 : read_month(ahead);
    if (second == 0 || ahead.take({&link, 1}) == 0) return;
    const auto third = ahead.field();
    if (first.digits == 4) {
        stamp.days.fill(days_of(first.value, second, third.value));
    } else if (third.digits == 2 || third.digits == 4) {
        stamp.days = {days_of(third.value, second, first.value), days_of(third.value, first.value, second)};
    }
    if (stamp.has_date()) text = ahead;
}

bool read_clock(Scanner& text, Stamp& stamp) {
    const auto hours = text.field();
    stamp.seconds = hours.value;
    for (stamp.fields = 1; stamp.fields < 3 && text.take(":") != 0; ++stamp.fields) {
        const auto next = text.field();
        if (next.digits == 0 || next.digits > 2 || next.value > 60) return false;
        stamp.seconds = 60 * stamp.seconds + next.value;
    }
    if (hours.digits == 0 || stamp.fields == 1) return false;
    stamp.resolution = 1;
    if (text.take(".,:") != 0) {
        const auto fraction = text.field();
        stamp.resolution = last_digits[fraction.digits];
        stamp.seconds += fraction.value * stamp.resolution;
    }
    text.take(" ");
    const bool is_after_noon = text.take_word("pm");
    const bool has_half = is_after_noon || text.take_word("am");
    if (stamp.fields == 2 && stamp.resolution == 1 && (has_half || stamp.has_date()))
        stamp = {.days = stamp.days, .seconds = 60 * stamp.seconds, .fields = 3, .resolution = 60};
    if (has_half) stamp.seconds += day / 2 * (int{is_after_noon} - int{hours.value == 12});
    if (const char sign = text.take("+-"); sign != 0) {
        const auto offset = text.field();
        const int minutes = offset.digits > 2
                                ? offset.value / 100 * 60 + offset.value % 100
                                : 60 * offset.value + (text.take(":") != 0 ? text.field().value : 0);
        stamp.seconds -= (sign == '+' ? 60.0 : -60.0) * minutes;
    }
    return text.is_done() || text.take_word("z") || text.take_word("utc");
}

}  // namespace

std::optional<Stamp> parse_stamp(std::string_view cell) {
    Scanner text(cell);
    Stamp stamp;
    Scanner duration = text;
    if (const auto days = duration.field(); days.digits > 0 && duration.take_word(" days")) {
        stamp.days.fill(days.value);
        text = duration;
    } else {
        read_date(text, stamp);
    }
    if (stamp.has_date() && text.is_done()) return stamp;
    if (stamp.has_date() && text.take(" T_") == 0) return {};
    text.take(" ");
    return read_clock(text, stamp) && text.is_done() ? std::optional(stamp) : std::nullopt;
}

Calendar::Calendar(std::span<const Stamp> first) {
    std::array<double, 2> spread{};  // the longest step over the shortest
    for (std::size_t way = 0; way < 2; ++way) {
        std::pair steps(HUGE_VAL, 0.0);
        for (std::size_t n = 1; n < first.size(); ++n) {
            const std::optional<int> from = first[n - 1].days[way];
            const std::optional<int> to = first[n].days[way];
            const double step = from && to && *to >= *from ? *to - *from : HUGE_VAL;
            if (step > 0) steps = {std::min(steps.first, step), std::max(steps.second, step)};
        }
        spread[way] = std::isinf(steps.second) ? HUGE_VAL : steps.second / steps.first;
    }
    orders_ = {spread[0] <= spread[1], spread[1] <= spread[0]};
}

double Calendar::seconds_at(const Stamp& stamp) {
    if (last_ && stamp.has_date() && stamp.days != last_->days) {
        int ahead = INT_MAX;
        for (std::size_t way = 0; way < 2; ++way) {
            const std::optional<int> from = last_->days[way];
            const std::optional<int> to = stamp.days[way];
            if (orders_[way] && from && to &&
                static_cast<unsigned>(*to - *from) < static_cast<unsigned>(ahead))
                ahead = *to - *from;
        }
        origin_ += day * (ahead == INT_MAX ? -1 : ahead);
    } else if (last_ && !stamp.has_date()) {
        const double turn = stamp.fields == 3 ? day : (stamp.resolution < 1 ? 3600 : 1440);
        if (last_->seconds < turn && stamp.seconds < last_->seconds - 0.9 * turn) origin_ += turn;
    }
    last_ = stamp;
    return origin_ + stamp.seconds;
}

}  // namespace undula::io
