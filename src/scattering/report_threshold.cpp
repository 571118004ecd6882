#include <fmt/core.h>

#include <array>

#include "scattering/report.hpp"

namespace undula::scattering {
namespace {

/// k cot(delta) has a pole where a vanishes, and its inverse where a is infinite, so the flatter is
/// extrapolated.
Threshold<double> extrapolate(const double* phases, double k) {
    std::array<double, threshold_points> cotangent{};
    std::array<double, threshold_points> tangent{};
    for (int n = 0; n < threshold_points; ++n) {
        tangent[n] = std::tan(pi / 180 * std::remainder(phases[n], 180)) / ((n + 1) * k);
        cotangent[n] = 1 / tangent[n];
    }
    const auto bend = [](const auto& y) {  // the third divided difference in k^2, relative to the first
        return std::abs((-7 * y[0] + 14 * y[1] - 9 * y[2] + 2 * y[3]) / (y[3] - y[0]));
    };
    constexpr std::array<double, threshold_points> ones{1, 1, 1, 1};
    return bend(cotangent) < bend(tangent) ? effective_range(cotangent.data(), ones.data(), k)
                                           : effective_range(ones.data(), tangent.data(), k);
}

}  // namespace

void report_threshold(const Problem& problem, const Method& method, io::Job& job) {
    const double k = method.threshold_momentum();
    const std::vector<double> momenta{k, 2 * k, 3 * k, 4 * k, 2 * k, 4 * k, 6 * k, 8 * k};
    const bool is_checked =
        !problem.has_spin() && !problem.mesh.points && 8 * k < problem.mesh.scale.value_or(HUGE_VAL);
    const std::size_t count = is_checked ? 8 : 4;
    const std::vector<double> phases = method.phases(std::span(momenta).first(count), Convention::stapp);
    const std::vector<std::optional<Bound>> states = method.bound_states();
    job.summary().set("threshold", Value::Table{});
    job.summary().set("bound", Value::Table{});
    for (std::size_t n = 0, curve = 0; n < problem.channels.size(); curve += problem.channels[n++].phases()) {
        const std::string name = phase_names(problem.channels[n]).front();
        const bool is_s_wave = problem.channels[n].l == 0;
        if (states[n] || is_s_wave) {
            job.summary().set(
                "bound." + name,
                Value::Table{
                    {"binding", states[n] ? Value(states[n]->binding) : Value()},
                    {"d_state", states[n] && states[n]->d_state ? Value(*states[n]->d_state) : Value()}});
        }
        if (!is_s_wave) continue;
        const auto [a, r] = extrapolate(&phases[curve * count], k / hbar_c);
        const auto [other_a, other_r] =
            is_checked ? extrapolate(&phases[curve * count + 4], 2 * k / hbar_c) : Threshold<double>{a, r};
        const double range = 0.01 * hbar_c / k;
        const bool has_a = std::abs(a - other_a) <= 1e-4 * (range + a * a / range);
        const bool has_r = has_a && std::abs(r - other_r) <= 1e-3 * (std::abs(r) + range);
        job.summary().set("threshold." + name,
                          Value::Table{{"a", has_a ? Value(a) : Value()}, {"r", has_r ? Value(r) : Value()}});
        if (!has_r && std::abs(a) > 1e-9 * range) {
            job.warn(
                fmt::format("The {} does not settle as k goes to 0, as under a tail that is a power of r, "
                            "and is left out.",
                            has_a ? "effective range" : "scattering length"));
        }
    }
}

}  // namespace undula::scattering
