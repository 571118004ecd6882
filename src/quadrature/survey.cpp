#include "quadrature/survey.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace undula::quadrature {
namespace {

using Operation = undula::Node;
using Box = std::array<Interval, max_dimensions>;

/// Interval operations for one search, which keeps the largest formula to a fraction of a second.
constexpr Index allowance = 4'000'000;

constexpr double finest_cut = 1e-60;

bool is_choice(Op op) {
    return op == Op::less || op == Op::less_equal || op == Op::min || op == Op::max || op == Op::abs;
}

/// The variables on which it depends whether an operation is smooth.
std::uint32_t switching_variables(const Expression& expression, const Operation& node) {
    if (is_choice(node.op)) return node.variables;
    if (node.op == Op::divide) return expression.nodes[node.operands[1]].variables;
    constexpr std::array others{Op::sqrt,  Op::pow, Op::log,   Op::log1p,
                                Op::log10, Op::tan, Op::floor, Op::ceil};
    return std::ranges::count(others, node.op) > 0 ? expression.nodes[node.operands[0]].variables : 0;
}

/// The range of a quantity that is 0 where the operation is not smooth.
Interval switch_of(const Operation& node, const std::vector<Interval>& ranges) {
    const Interval& a = ranges[node.operands[0]];
    const Interval& b = ranges[node.operands[1]];
    if (is_choice(node.op)) return node.op == Op::abs ? a : a - b;
    if (node.op == Op::divide) return b;
    if (node.op == Op::log1p) return a - Interval{-1, -1};
    if (node.op == Op::tan) return bound(Op::cos, a);
    if (node.op != Op::floor && node.op != Op::ceil) return a;
    return {std::ceil(a.low) <= a.high ? -1 : 0.5, 1};
}

/// Halfway in the order of all doubles, so that 64 halvings reach any of them.
double between(const Interval& x) {
    if (x.low < 0 && x.high > 0) return 0;
    const auto bits = [](double end) { return std::bit_cast<std::uint64_t>(std::abs(end)); };
    return std::copysign(std::bit_cast<double>(std::midpoint(bits(x.low), bits(x.high))), x.low + x.high);
}

/// The runs of doubles on which the switch of node `id` may vanish.
std::vector<Interval> zeros_of(const Expression& expression, std::size_t id, int variable,
                               const Interval& range, Index& work) {
    std::vector<Interval> zeros;
    std::vector<Interval> open{range};
    for (int trials = 0; !open.empty(); ++trials) {
        work += static_cast<Index>(id);
        if (trials > 20'000 || work > allowance) return {};
        Box box{};
        const Interval x = box[variable] = open.back();
        open.pop_back();
        const Interval found =
            switch_of(expression.nodes[id], bounds(std::span(expression.nodes).first(id), box));
        if (!found.contains(0)) continue;
        if (const double middle = between(x); found.width() > 0 && x.low < middle && middle < x.high) {
            open.insert(open.end(), {{middle, x.high}, {x.low, middle}});
        } else if (!zeros.empty() && x.low - zeros.back().high <= 1e-14 * std::abs(x.low)) {
            zeros.back().high = x.high;
        } else {
            zeros.push_back(x);
        }
    }
    return zeros;
}

Box box_of(int dimensions, std::span<const Piece> pieces, const Region& region) {
    Box box{};
    for (int axis = 0; axis < dimensions; ++axis) {
        const Piece& piece = pieces[region.piece[axis]];
        const auto x = [&](double t) {
            return t == 0 && piece.power > 0 ? piece.origin : std::clamp(piece.at(t).x, -1e100, 1e100);
        };
        const auto [low, high] = std::minmax({x(region.lower[axis]), x(region.upper[axis])});
        box[axis] = {low, high};
    }
    return box;
}

bool is_constant(const Expression& expression, int id) {
    return expression.nodes[id].op == Op::constant;
}

/// Whether an operation can make a narrow peak or step.
bool makes_peaks(const Expression& expression, const Operation& node) {
    if (node.op == Op::pow) {
        const double exponent = expression.nodes[node.operands[1]].value;
        return is_constant(expression, node.operands[0]) ||
               (is_constant(expression, node.operands[1]) && (exponent < -1 || exponent > 50));
    }
    constexpr std::array others{Op::exp, Op::expm1, Op::cosh, Op::tanh, Op::erf, Op::erfc, Op::divide};
    return std::ranges::count(others, node.op) > 0;
}

/// The range of the logarithm of that peak or step. An algebraic peak falls slowly, so its fall counts many
/// times.
Interval height_of(const Operation& node, const std::vector<Interval>& ranges) {
    constexpr double algebraic = 12;
    const Interval& operand = ranges[node.operands[node.op == Op::divide ? 1 : 0]];
    const Interval size = bound(Op::abs, operand);
    const auto power = [&](const Interval& exponent) {
        return bound(Op::multiply, exponent, bound(Op::log, size));
    };
    switch (node.op) {
    case Op::exp:
    case Op::expm1: return operand;
    case Op::cosh:
    case Op::tanh: return {-2 * size.high, -2 * size.low};
    case Op::divide: return power({-algebraic, -algebraic});
    case Op::pow: {
        const Interval& exponent = ranges[node.operands[1]];
        const double steepest = std::min(exponent.low, -algebraic);
        return power(size.width() > 0 && exponent.low < 0 ? Interval{steepest, steepest} : exponent);
    }
    default: return {-size.high * size.high, -size.low * size.low};
    }
}

/// A search by branch and bound, a generation at a time, for the tops of one operation's peaks. For a choice
/// in several variables, it follows the border instead.
class PeakSearch {
public:
    PeakSearch(const Expression& expression, std::size_t id, int dimensions, std::span<const Piece> pieces,
               Index& work)
        : earlier_(std::span(expression.nodes).first(id)),
          node_(expression.nodes[id]),
          dimensions_(dimensions),
          pieces_(pieces),
          work_(&work) {}

    /// It stops if that takes more than `most` regions.
    void run(std::vector<Region>& regions, Index most) {
        std::vector<Region> done;
        std::vector<Region> open = regions;
        bool is_endless = false;
        for (int generation = 0; !open.empty(); ++generation) {
            if (std::ssize(done) + std::ssize(open) > most || *work_ > allowance || is_endless) {
                if (!is_worth_keeping(open)) return;
                break;
            }
            for (const Region& region : open) top_ = std::max(top_, range_in(collapsed(region, ~0U)).low);
            if (top_ == HUGE_VAL) return;
            std::vector<Region> next;
            for (const Region& region : open) {
                if (!is_suspect(region)) {
                    done.push_back(region);
                    continue;
                }
                const int axis = axis_to_cut(region, generation);
                const double middle = middle_of(region, axis);
                // What goes on rising towards a pole or towards infinity is no peak.
                is_endless |= middle - region.lower[axis] < std::max(0x1p-40 * std::abs(middle), finest_cut);
                next.emplace_back(region).upper[axis] = middle;
                next.emplace_back(region).lower[axis] = middle;
            }
            open = std::move(next);
        }
        done.insert(done.end(), open.begin(), open.end());
        regions = std::move(done);
    }

private:
    static Region collapsed(Region region, unsigned axes) {
        for (int axis = 0; axis < max_dimensions; ++axis) {
            if ((axes >> axis & 1U) != 0)
                region.lower[axis] = region.upper[axis] =
                    std::midpoint(region.lower[axis], region.upper[axis]);
        }
        return region;
    }

    /// Towards infinity the cuts are geometric, so that a few of them reach any scale.
    double middle_of(const Region& region, int axis) const {
        const double lower = region.lower[axis];
        const double upper = region.upper[axis];
        if (!is_far(region, axis)) return std::midpoint(lower, upper);
        return lower == 0 ? upper * upper / 2 : std::sqrt(lower) * std::sqrt(upper);
    }

    bool is_far(const Region& region, int axis) const { return pieces_[region.piece[axis]].power < 0; }

    /// Cuts along a border, or along a finite ridge in a few dimensions, lead the nodes to it even if they
    /// stop short. Any others would only use up the budget.
    bool is_worth_keeping(const std::vector<Region>& open) const {
        if (is_choice(node_.op)) return true;
        if (node_.op == Op::divide || node_.op == Op::pow || dimensions_ > 3) return false;
        return std::ranges::none_of(open, [&](const Region& region) {
            for (int axis = 0; axis < dimensions_; ++axis) {
                if (is_far(region, axis)) return true;
            }
            return false;
        });
    }

    Interval range_in(const Region& region) const {
        *work_ += std::ssize(earlier_) + 20;
        const std::vector<Interval> ranges = bounds(earlier_, box_of(dimensions_, pieces_, region));
        return is_choice(node_.op) ? switch_of(node_, ranges) : height_of(node_, ranges);
    }

    /// A pole is no peak. A peak that spans a tenth of a region on each axis cannot slip between its nodes.
    /// One that reaches to infinity is left alone once it has fallen well below its top.
    bool is_suspect(const Region& region) const {
        const Interval range = range_in(region);
        if (is_choice(node_.op)) return range.low < 0 && range.high > 0;
        if (!(range.high < HUGE_VAL && range.high > top_ - 20)) return false;
        bool is_lopsided = false;  // its nodes crowd into the nearest few of its many octaves
        for (int axis = 0; axis < dimensions_; ++axis) {
            if ((node_.variables >> axis & 1U) == 0 || !is_far(region, axis)) continue;
            if (region.lower[axis] == 0 && dies_away(region, axis)) return false;
            is_lopsided |= region.lower[axis] > 0 && region.upper[axis] > 1e3 * region.lower[axis];
        }
        return range.width() > (is_lopsided ? 1 : 100 * dimensions_);
    }

    /// Bounds over an infinite range are too wide for a polynomial, so this looks at cross-sections.
    bool dies_away(const Region& region, int axis) const {
        double ceiling = top_ - 3;
        for (int octaves = 0; octaves <= 128; octaves = std::max(1, 2 * octaves)) {
            Region section = region;
            section.lower[axis] = section.upper[axis] = std::ldexp(region.upper[axis], -octaves);
            const double height = range_in(section).high;
            if (height > ceiling) return false;
            ceiling = height;
        }
        return true;
    }

    int axis_to_cut(const Region& region, int generation) const {
        int best = -1;
        double narrowest = HUGE_VAL;
        for (int n = 0; n < dimensions_; ++n) {
            const int axis = (n + generation) % dimensions_;
            if ((node_.variables >> axis & 1U) == 0) continue;
            const double width = range_in(collapsed(region, 1U << axis)).width();
            if (best >= 0 && !(width < 0.99 * narrowest)) continue;
            best = axis;
            narrowest = width;
        }
        return best;
    }

    std::span<const Operation> earlier_;
    Operation node_;
    int dimensions_;
    std::span<const Piece> pieces_;
    Index* work_;
    double top_ = -HUGE_VAL;
};

}  // namespace

std::vector<double> find_breaks(const Expression& expression, int variable, const Interval& range) {
    std::vector<double> breaks;
    Index work = 0;
    for (std::size_t id = 0; id < expression.nodes.size(); ++id) {
        if (switching_variables(expression, expression.nodes[id]) != 1U << variable) continue;
        for (const Interval& zero :
             zeros_of(expression, id, variable, {std::max(range.low, -1e100), std::min(range.high, 1e100)},
                      work)) {
            if (zero.width() > 1e-6 * std::min(std::abs(zero.low) + 1, range.width())) {
                breaks.insert(breaks.end(), {zero.low, zero.high});
            } else {
                breaks.push_back(zero.contains(0) ? 0 : between(zero));
            }
        }
    }
    const auto are_close = [](double a, double b) { return std::abs(a - b) <= 1e-13 * std::abs(a); };
    std::erase_if(breaks, [&](double x) {
        return are_close(x, range.low) || are_close(x, range.high) || std::abs(x) >= 1e100;
    });
    std::ranges::sort(breaks);
    breaks.erase(std::ranges::unique(breaks, are_close).begin(), breaks.end());
    return breaks;
}

void isolate_peaks(const Expression& expression, int dimensions, std::span<const Piece> pieces, Index most,
                   std::vector<Region>& regions) {
    Index work = 0;
    for (std::size_t id = 0; id < expression.nodes.size() && work < allowance; ++id) {
        const Operation& node = expression.nodes[id];
        PeakSearch search(expression, id, dimensions, pieces, work);
        if (is_choice(node.op) && std::popcount(node.variables) > 1) {
            search.run(regions, std::min(std::ssize(regions) + 64 * dimensions * dimensions,
                                         std::ptrdiff_t{most / 2}));
        } else if (makes_peaks(expression, node)) {
            search.run(regions, most);
        }
    }
}

bool vanishes(const Expression& expression, std::span<const Interval> box) {
    return bound(Op::abs, bounds(expression.nodes, box)[expression.real]).high == 0;
}

bool vanishes(const Expression& expression, int dimensions, std::span<const Piece> pieces,
              const Region& region) {
    return vanishes(expression, box_of(dimensions, pieces, region));
}

}  // namespace undula::quadrature
