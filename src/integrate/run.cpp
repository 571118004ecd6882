#include "integrate/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/setting.hpp"
#include "quadrature/cubature.hpp"

namespace undula::integral {
namespace {

using io::Setting;
using quadrature::Outcome;
using quadrature::Rule;

constexpr auto known_keys = std::to_array<io::Key>({
    {"solver", "required", "`\"integrate\"`"},
    {"constants.*", "", "A number that formulas may use by its name"},
    {"formula", "required", "The integrand, which is real"},
    {"limits.*", "required",
     "`[lower, upper]` for each of 1 to 6 variables: formulas of constants within ±10¹⁰⁰, `inf` or `-inf`"},
    {"rule", "`\"adaptive\"`",
     "Or `\"midpoint\"`, `\"trapezoid\"`, `\"simpson\"`, `\"boole\"` or `\"gauss\"`"},
    {"intervals", "doubled until converged",
     "On each axis, for up to 10¹⁴ nodes in all; for `gauss`, points, up to 10,000"},
    {"atol", "1e-10", "The goal is error ≤ max(`atol`, `rtol` × the size of the value)"},
    {"rtol", "1e-10", ""},
    {"max_evaluations", "2e8", "Up to 10¹⁴. A fixed grid ignores it"},
});

struct Problem {
    quadrature::Integrand integrand;
    std::vector<Limits> limits;
    IntegrateOptions options;
};

double read_limit(const Setting& limit, const std::vector<std::string>& variables) {
    if (const std::optional<double> infinity = limit.infinity()) return *infinity;
    for (const std::string& name :
         limit.is_text() ? Formula::names_in(limit.text()) : std::vector<std::string>()) {
        if (std::ranges::count(variables, name) > 0)
            limit.fail(
                fmt::format("a limit cannot use the variable {}; substitute, or multiply the integrand by a "
                            "condition such as (y < x)",
                            name));
    }
    return limit.number();
}

Formula read_formula(const Setting& top, const std::vector<std::string>& variables) {
    try {
        return top["formula"].formula(variables);
    } catch (const InputError& error) {
        if (std::string_view(error.what()).find("has no meaning") == std::string_view::npos) throw;
        throw InputError(fmt::format("{}. A variable needs limits, and a constant --set constants.NAME=VALUE",
                                     error.what()));
    }
}

/// A function that cannot be called, or gives the wrong kind of value, is bad input.
void try_once(const Problem& problem) {
    quadrature::Coordinates point{};
    for (std::size_t axis = 0; axis < problem.limits.size(); ++axis) {
        const auto [lower, upper] = problem.limits[axis];
        point[axis] = std::tan(0.6 * std::atan(lower) + 0.4 * std::atan(upper));
    }
    problem.integrand(point);
}

Problem read_case(const Case& description) {
    io::check_keys(description.settings, known_keys);
    const Setting top(description);
    Problem problem;
    std::vector<std::string>& names = problem.integrand.names;
    const auto ranges = top["limits"].entries();
    if (ranges.empty() || ranges.size() > quadrature::max_dimensions)
        top["limits"].fail(fmt::format("an integral has 1 to {} variables, each with its limits",
                                       quadrature::max_dimensions));
    for (const auto& [name, range] : ranges) {
        if (!Formula::is_name(name))
            range.fail("a variable's name is ASCII letters, digits and _, and starts with no digit");
        if (Formula::is_built_in(name) && name != "i")
            range.fail("formulas already give this name a meaning; choose another");
        names.push_back(name);
    }
    for (const auto& [name, range] : ranges) {
        const std::vector<Setting> ends = range.items(2, "[0, \"2*pi\"]");
        problem.limits.push_back({read_limit(ends[0], names), read_limit(ends[1], names)});
    }
    if (const Attachment* held = top["formula"].attachment(); held && held->function) {
        problem.integrand.function = [function = held->function](const auto& axes) {
            return function({.coordinates = axes}).values();
        };
    } else {
        problem.integrand.formula = read_formula(top, names);
    }

    IntegrateOptions& options = problem.options;
    constexpr Index most = quadrature::evaluation_limit;
    if (top["rule"]) options.rule = static_cast<Rule>(top["rule"].choice(quadrature::rule_names()));
    if (top["intervals"]) options.intervals = top["intervals"].integer(1, most);
    if (top["atol"]) options.atol = top["atol"].number();
    if (top["rtol"]) options.rtol = top["rtol"].number();
    if (top["max_evaluations"]) options.max_evaluations = top["max_evaluations"].integer(1, most);
    quadrature::check(problem.integrand, problem.limits, options);
    if (!problem.integrand.formula) try_once(problem);
    return problem;
}

/// Most integrals are done long before a GPU has started and compiled their formula. So without a fixed grid,
/// only a budget well above the default speaks for it.
io::Plan plan_of(const Problem& problem, int threads) {
    const IntegrateOptions& options = problem.options;
    const double seconds = 1e-10 * static_cast<double>(problem.integrand.cost()) *
                           quadrature::most_evaluations(options, problem.limits.size());
    const double bytes = options.rule == Rule::adaptive
                             ? std::min(1e7 + 10 * static_cast<double>(options.max_evaluations), 7e8)
                             : 1e7;
    return {
        .method = quadrature::rule_names()[static_cast<int>(options.rule)],
        .demand = {
            .footprint = [=](const Device& device) { return Footprint{bytes, device.gpu() ? bytes : 0}; },
            .gpu_pays = problem.integrand.formula && seconds > (options.intervals > 0 ? 0.8 : 8) * threads}};
}

}  // namespace

std::span<const io::Key> keys() {
    return known_keys;
}

void run_case(const Case& description, io::Job& job) {
    Problem problem = read_case(description);
    Device device = job.admit(plan_of(problem, threads_of(job.resources())));
    if (!problem.integrand.formula) {
        if (device.gpu()) throw InputError("a function is integrated on the CPU; for a GPU, write a formula");
        device = Device(1);  // Python would run no more at a time
    }
    if (problem.options.rule == Rule::adaptive)
        job.insist_on_f64("The adaptive rule has no f32, in which it could not judge its error");
    if (job.is_dry_run()) return;

    job.begin({});
    problem.options.on_progress = [&](const Progress& progress) { return job.report(progress); };
    const Integral integral = quadrature::integrate(problem.integrand, problem.limits, problem.options,
                                                    device, job.resources().precision);
    const auto finite = [](double number) { return std::isfinite(number) ? Value(number) : Value(); };
    job.summary().set("value", finite(integral.value));
    job.summary().set("error", finite(integral.error.value_or(NAN)));
    job.summary().set("evaluations", integral.evaluations);
    job.summary().set("converged", integral.outcome == Outcome::summed ? Value() : Value(integral.is_good()));
    if (const double size = std::abs(integral.value);
        integral.outcome == Outcome::converged && *integral.error < size && *integral.error > 1e-4 * size &&
        !description.settings.find("atol") && !description.settings.find("rtol"))
        job.warn(
            "The value is so small that the default atol leaves it few digits; for more, set atol to 0.");
    if (integral.outcome == Outcome::missed)
        throw RunError(integral.failure + ". The goal is set by rtol and atol");
    if (!integral.is_good() && integral.outcome != Outcome::stopped) throw RunError(integral.failure);
}

}  // namespace undula::integral
