// Sokurov's test integral, beside a hand-written loop or kernel, and by rule, grid and precision.
#include "quadrature/cubature.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness.hpp"
#include "plain_midpoint.hpp"
#include "undula/error.hpp"

namespace undula::bench {
namespace {

using quadrature::Rule;

constexpr double exact = -0.43067614692217996;

double plain_midpoint(int intervals) {
    const double h = 5.0 / intervals;
    double sum = 0;
    for (int i = 0; i < intervals; ++i) {
        double row = 0;
        for (int j = 0; j < intervals; ++j)
            row += std::sin(std::exp((i + 0.5) * h) + std::exp((j + 0.5) * h));
        sum += row;
    }
    return h * h * sum;
}

class Bench {
public:
    explicit Bench(const Options& options) : options_(&options) {}

    void beside_the_baseline() const {
        const int intervals = options_->device.gpu() ? 32768 : 4096;
        double ours = 0;
        double theirs = 0;
        std::vector contenders{
            repeated([&] { ours = integrate({.rule = Rule::midpoint, .intervals = intervals}).value; })};
        if (!options_->alone) contenders.push_back(repeated([&] { theirs = by_hand(intervals); }));
        const std::vector<double> ms = race(contenders, 1);
        const auto rate = [&](double time) { return 1e-6 * intervals * intervals / time; };
        fmt::print("\n| Case | Undula, Gpoint/s | By hand |\n|---|---|---|\n| baseline | {:.4g} | {} |\n\n",
                   rate(ms[0]), options_->alone ? "" : fmt::format("{:.4g}", rate(ms[1])));
        if (!options_->alone && std::abs(ours - theirs) > 1e-12) throw RunError("the two sums differ");
    }

    /// Also with a third term in the sine, where there are regions enough for a GPU.
    void adaptive() const {
        const std::vector<std::string> names{"x", "y", "z"};
        const quadrature::Integrand solid{names,
                                          Formula("sin(exp(x) + exp(y) + exp(z))", {.variables = names})};
        for (const quadrature::Integrand& integrand : {integrand_, solid}) {
            const std::vector<Limits> box(integrand.dimensions(), {0, 5});
            Integral found;
            const auto once = [&] { found = quadrature::integrate(integrand, box, {}, options_->device); };
            once();
            const double ms = race({repeated(once)}, 1).front();
            if (!found.is_good()) throw RunError(found.failure);
            fmt::print("adaptive, {}D: {:.3g} ms, {} evaluations, {:.15g} within {:.1e}\n", box.size(), ms,
                       found.evaluations, found.value, *found.error);
        }
    }

    void table() const {
        fmt::print("| Rule | Intervals | f64: ms | error | f32: ms | error |\n|---|---|---|---|---|---|\n");
        for (const Rule rule : {Rule::midpoint, Rule::trapezoid, Rule::simpson, Rule::boole, Rule::gauss}) {
            for (const int intervals :
                 rule == Rule::gauss ? std::vector{120} : std::vector{1024, 4096, 16384}) {
                fmt::print("| {} | {} |", quadrature::rule_names()[static_cast<int>(rule)], intervals);
                for (const Precision precision : {Precision::f64, Precision::f32}) {
                    double value = 0;
                    const auto once = [&] {
                        value = integrate({.rule = rule, .intervals = intervals}, precision).value;
                    };
                    once();
                    const double ms = race({repeated(once)}, 1).front();
                    fmt::print(" {:.3g} | {:.1e} |", ms, value - exact);
                }
                fmt::print("\n");
            }
        }
    }

private:
    Integral integrate(const IntegrateOptions& options, Precision precision = Precision::f64) const {
        return quadrature::integrate(integrand_, {{0, 5}, {0, 5}}, options, options_->device, precision);
    }

    double by_hand(int intervals) const {
        if constexpr (gpu::built_in) {
            if (options_->device.gpu()) return plain_midpoint_on_gpu(*options_->device.gpu(), intervals);
        }
        return plain_midpoint(intervals);
    }

    const Options* options_;
    quadrature::Integrand integrand_{.names = {"x", "y"},
                                     .formula = Formula("sin(exp(x) + exp(y))", {.variables = {"x", "y"}})};
};

void run_all(const Options& options) {
    fmt::print("{}\n", options.device.description());
    const Bench bench(options);
    if (options.wants("baseline")) bench.beside_the_baseline();
    if (options.wants("adaptive")) bench.adaptive();
    if (options.wants("table")) bench.table();
}

}  // namespace
}  // namespace undula::bench

int main(int argc, char** argv) {
    return undula::bench::run_program({argv, argv + argc}, undula::bench::run_all);
}
