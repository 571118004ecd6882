#include "spectrum/clock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

#include "core/host.hpp"
#include "device/simd.hpp"
#include "io/cells.hpp"

namespace undula::spectrum {
namespace {

double rounded_to(double number, int digits) {
    return io::parse_number(fmt::format("{:.{}e}", number, digits - 1)).value_or(number);
}

/// How the stamps run ahead of the line start + n · step.
struct Leads {
    double lowest = 0;
    double highest = 0;
    double moment = 0;  ///< Σ lead · (n − the middle n)

    /// Of the narrowest band of that slope which holds them all.
    double width() const { return highest - lowest; }
    void join(const Leads& other) {
        *this = {std::min(lowest, other.lowest), std::max(highest, other.highest), moment + other.moment};
    }
};

/// For t[0] at n = `first`. Several are under way at once, so that no comparison waits for another.
Leads leads_in(std::span<const double> t, Index first, double middle, double start, double step) {
    using V = Vector<double, 16>;
    constexpr std::size_t ways = 4;
    std::array<V, ways> lowest{};
    std::array<V, ways> highest{};
    std::array<V, ways> moment{};
    V place = V{0, 1} + static_cast<double>(first);
    std::size_t n = 0;
    for (; n + 2 * ways <= t.size(); place += 2.0 * ways) {
        for (std::size_t way = 0; way < ways; ++way, n += 2) {
            const V own = place + 2 * static_cast<double>(way);
            const V lead = V{t[n], t[n + 1]} - start - own * step;
            lowest[way] = lead < lowest[way] ? lead : lowest[way];
            highest[way] = lead > highest[way] ? lead : highest[way];
            moment[way] += lead * (own - middle);
        }
    }
    Leads leads;
    for (std::size_t lane = 0; lane < 2 * ways; ++lane)
        leads.join({lowest[lane / 2][lane % 2], highest[lane / 2][lane % 2], moment[lane / 2][lane % 2]});
    for (; n < t.size(); ++n) {
        const auto own = static_cast<double>(first + static_cast<Index>(n));
        const double lead = t[n] - start - own * step;
        leads.join({lead, lead, lead * (own - middle)});
    }
    return leads;
}

/// The shares are fixed, so the threads do not change the sum.
Leads leads_of(const Stamps& stamps, double step, int threads) {
    constexpr Index block = 1 << 14;
    const double start = stamps.spool->at(stamps.first);
    std::vector<Leads> shares(std::min<Index>(ceil_div(stamps.count, block), 64));
    parallel_for(threads, std::ssize(shares), [&](Index share, int) {
        std::vector<double> t;
        for (Index first = share * block; first < stamps.count; first += std::ssize(shares) * block) {
            t.resize(std::min(block, stamps.count - first));
            stamps.spool->read(stamps.first + first, std::ssize(t), t.data());
            shares[share].join(leads_in(t, first, static_cast<double>(stamps.count - 1) / 2, start, step));
        }
    });
    Leads all;
    for (const Leads& share : shares) all.join(share);
    return all;
}

/// Of the rates and steps that fit nearly as well as `step`, the one with the fewest digits.
double roundest_rate(const Stamps& stamps, double step, double allowed, int threads) {
    const auto fits = [&](double other) {
        return std::abs(other - step) * static_cast<double>(stamps.count - 1) <= 2 * allowed &&
               leads_of(stamps, other, threads).width() <= allowed;
    };
    for (int digits = 1; digits <= 12; ++digits) {
        if (const double rate = rounded_to(1 / step, digits); fits(1 / rate)) return rate;
        if (const double other = rounded_to(step, digits); fits(other)) return rounded_to(1 / other, 15);
    }
    return 1 / step;
}

/// The step between the gaps, if most of the first steps are alike.
std::optional<double> usual_step(const Stamps& stamps) {
    std::vector<double> steps(std::min<Index>(stamps.count, 1 << 14));
    stamps.spool->read(stamps.first, std::ssize(steps), steps.data());
    std::adjacent_difference(steps.begin(), steps.end(), steps.begin());
    steps.erase(steps.begin());
    std::ranges::sort(steps);
    const double median = steps[(steps.size() - 1) / 2];
    const double reach = std::max(0.1 * median, stamps.quantum < median / 2 ? 1.01 * stamps.quantum : 0);
    const auto low = std::ranges::lower_bound(steps, median - reach);
    const auto high = std::ranges::upper_bound(steps, median + reach);
    if (median == 0 || 2 * (high - low) <= std::ssize(steps)) return {};
    return std::accumulate(low, high, 0.0) / static_cast<double>(high - low);
}

}  // namespace

void PrintedDigits::observe(std::string_view number) {
    const std::size_t e = std::min(number.find_first_of("eEdD"), number.size());
    const int exponent =
        e < number.size()
            ? static_cast<int>(std::clamp(io::parse_number(number.substr(e + 1)).value_or(0), -400.0, 400.0))
            : 0;
    int decimals = 0;
    int significant = 0;
    bool is_after_mark = false;
    for (const char c : number.substr(0, e)) {
        is_after_mark |= c == '.' || c == ',';
        if (c < '0' || c > '9') continue;
        decimals += is_after_mark;
        significant += significant > 0 || c != '0';
    }
    if (significant > 0) decimals_ = std::max(decimals_, decimals - exponent);
    significant_ = std::max(significant_, significant);
}

void PrintedDigits::observe_resolution(double resolution) {
    resolution_ = std::min(resolution_, resolution);
}

double PrintedDigits::quantum(double size) const {
    if (std::isfinite(resolution_)) return resolution_;
    return std::pow(
        10.0, std::max<double>(-decimals_, std::floor(std::log10(size * (1 - 1e-12))) + 1 - significant_));
}

Clock fit_clock(const Stamps& stamps, int threads) {
    const double start = stamps.spool->at(stamps.first);
    const double end = stamps.spool->at(stamps.first + stamps.count - 1);
    const auto count = static_cast<double>(stamps.count);
    Clock clock{.start = start, .span = end - start};
    const double mean_step = clock.span / (count - 1);

    // Least squares, on what the chord leaves over, so that no digits are lost.
    const double step =
        mean_step + 12 * leads_of(stamps, mean_step, threads).moment / (count * (count * count - 1));
    const double width = leads_of(stamps, step, threads).width();

    const double size = std::max(std::abs(start), std::abs(end));
    const double noise = 8 * std::numeric_limits<double>::epsilon() * size;
    // The writer may have kept its time in f32, if that tells neighbours apart.
    const double float_spacing = std::numeric_limits<float>::epsilon() * size;
    const double as_float = float_spacing < 2 * step ? std::min(2 * float_spacing, step / 4) : 0;
    // Stamps that count up by their last digit and skip a few times have lost samples: rounding skips often.
    const double skips = clock.span / stamps.quantum - (count - 1);
    const bool may_be_rounded =
        stamps.steps.longest < step + 1.01 * stamps.quantum && (skips < 0.5 || skips > 3.5);
    const double rounding = may_be_rounded ? 1.25 * stamps.quantum : 0;
    clock.is_even = width <= std::max(0.02 * step, rounding) + noise + as_float;
    clock.is_in_bursts =
        !clock.is_even && 4 * (stamps.steps.repeats - 1) > stamps.count && width < clock.span / 4;
    clock.is_even |= clock.is_in_bursts;
    if (clock.is_even) {
        clock.rate = roundest_rate(stamps, step, 1.1 * width + noise, threads);
    } else {
        const double usual = usual_step(stamps).value_or(mean_step);
        clock.rate = usual < mean_step ? rounded_to(1 / usual, 9) : 1 / mean_step;
    }
    return clock;
}

}  // namespace undula::spectrum
