#include "maxwell/matter.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstdint>

#include "undula/error.hpp"

namespace undula::maxwell {
namespace {

using Role = Property::Role;

constexpr fdtd::Extremes none{.least = INFINITY, .most = -INFINITY};

fdtd::Extremes over_ranks(const fdtd::Extremes& own, const Team& team) {
    fdtd::Extremes all = none;
    for (const fdtd::Extremes& part : team.each(own)) all = all | part;
    return all;
}

/// Leapfrog is stable if no mode turns faster than 2/dt. At a node, the fastest has the frequency at which
/// the permittivity lets the shortest wave of the grid through. Frequencies here are squares of cyclic ones.
class FastestMode {
public:
    /// `shortest` is the frequency of that wave where the permittivity is 1.
    FastestMode(const std::vector<Resonance>& poles, double shortest) : poles_(&poles), shortest_(shortest) {}

    double frequency() const { return frequency_; }

    /// It bisects the bits, so the result does not depend on the order of the nodes.
    void include(double epsilon, const std::vector<double>& plasma_frequencies) {
        if (is_beyond(frequency_, epsilon, plasma_frequencies)) return;
        auto low = std::bit_cast<std::uint64_t>(frequency_);
        auto high = std::bit_cast<std::uint64_t>(1e300);
        while (high - low > 1) {
            const std::uint64_t middle = low + (high - low) / 2;
            (is_beyond(std::bit_cast<double>(middle), epsilon, plasma_frequencies) ? high : low) = middle;
        }
        frequency_ = std::bit_cast<double>(high);
    }

private:
    bool is_beyond(double frequency, double epsilon, const std::vector<double>& plasma_frequencies) const {
        for (std::size_t n = 0; n < poles_->size(); ++n) {
            if (plasma_frequencies[n] == 0) continue;
            const double detuning = frequency - (*poles_)[n].frequency * (*poles_)[n].frequency;
            if (detuning <= 0) return false;
            epsilon -= plasma_frequencies[n] * plasma_frequencies[n] / detuning;
        }
        return epsilon * frequency >= shortest_;
    }

    const std::vector<Resonance>* poles_;
    double shortest_;
    double frequency_ = 0;
};

/// What one thread finds of the poles.
struct alignas(64) PoleSurvey {
    FastestMode mode;
    std::vector<Box> boxes;
    std::vector<double> values = std::vector<double>(boxes.size());

    void include(const Node& node, const Samples& epsilon, const std::vector<Samples>& poles) {
        bool has_any = false;
        for (std::size_t n = 0; n < poles.size(); ++n) {
            values[n] = poles[n].extremes.most > 0 ? poles[n][node] : 0;
            if (values[n] == 0) continue;
            has_any = true;
            if (!boxes[n].contains(node)) boxes[n] = fdtd::around(boxes[n], Box::at(node));
        }
        if (has_any) mode.include(epsilon[node], values);
    }
};

[[noreturn]] void refuse_fastest_pole(const Materials& materials, const Matter& matter, double shortening) {
    const auto rate = [&](std::size_t n) {
        const double plasma_frequency = matter.largest_plasma_frequencies[n];
        return plasma_frequency > 0 ? std::max(plasma_frequency, materials.poles[n].frequency) : 0;
    };
    std::size_t fastest = 0;
    for (std::size_t n = 1; n < materials.poles.size(); ++n) fastest = rate(n) > rate(fastest) ? n : fastest;
    throw InputError(
        fmt::format("{}: this pole has a frequency of {:g}, which would make the step {:.2g} times as short; "
                    "c is 1, so give one over a wavelength in the unit of the box, or model so good a "
                    "conductor by medium.conductivity",
                    materials.poles[fastest].plasma_frequency->label(), rate(fastest), shortening));
}

/// Takes in epsilon, the conductivity and the poles on one part of the grid, for E along `axis`.
void survey_part(Matter& matter, std::vector<PoleSurvey>& surveys, int axis, const Box& part, int threads) {
    const Samples epsilon = matter.epsilon.sample(axis, part, threads);
    matter.epsilons = matter.epsilons | epsilon.extremes;
    matter.conductivities = matter.conductivities | matter.conductivity.sample(axis, part, threads).extremes;
    std::vector<Samples> poles;
    poles.reserve(matter.plasma_frequencies.size());
    for (double& largest : matter.largest_plasma_frequencies) {
        poles.push_back(matter.plasma_frequencies[poles.size()].sample(axis, part, threads));
        largest = std::max(largest, poles.back().extremes.most);
    }
    if (std::ranges::none_of(poles, [](const Samples& pole) { return pole.extremes.most > 0; })) return;
    each_node(part, threads,
              [&](const Node& node, Index, int worker) { surveys[worker].include(node, epsilon, poles); });
}

}  // namespace

Matter survey_matter(const Problem& problem, bool thorough, int threads, const Team& team) {
    const Materials& materials = problem.materials;
    Matter matter{.epsilon = {materials.epsilon, Role::epsilon, problem},
                  .mu = {materials.mu, Role::mu, problem},
                  .conductivity = {materials.conductivity, Role::conductivity, problem},
                  .epsilons = none,
                  .mus = none,
                  .conductivities = none,
                  .largest_plasma_frequencies = std::vector<double>(materials.poles.size())};
    for (const Resonance& pole : materials.poles)
        matter.plasma_frequencies.emplace_back(pole.plasma_frequency, Role::plasma_frequency, problem);

    const std::vector<Box> parts = fdtd::parts_to_read(problem.grid, thorough, team);
    for (const Box& part : parts) {
        for (int axis = 0; axis < 3; ++axis)
            matter.mus = matter.mus | matter.mu.sample(axis, part, threads).extremes;
    }
    matter.mus = over_ranks(matter.mus, team);

    double curvature = 0;
    for (int a = 0; a < problem.grid.rank; ++a) curvature += std::pow(problem.grid.axes[a].spacing(), -2);
    std::vector<PoleSurvey> surveys(threads,
                                    {.mode = {materials.poles, curvature / (pi * pi * matter.mus.least)},
                                     .boxes = std::vector<Box>(materials.poles.size())});
    for (const Box& part : parts) {
        for (int axis = 0; axis < 3; ++axis) survey_part(matter, surveys, axis, part, threads);
    }
    matter.epsilons = over_ranks(matter.epsilons, team);
    matter.conductivities = over_ranks(matter.conductivities, team);

    for (double& largest : matter.largest_plasma_frequencies) largest = team.max(largest);

    double fastest = 0;
    for (const PoleSurvey& survey : surveys) fastest = std::max(fastest, survey.mode.frequency());
    for (std::size_t n = 0; n < materials.poles.size(); ++n) {
        Box& box = matter.pole_boxes.emplace_back();
        for (const PoleSurvey& survey : surveys) box = fdtd::around(box, survey.boxes[n]);
        for (const Box& part : team.each(box)) box = fdtd::around(box, part);
    }
    const double with_poles = 1 / (pi * std::sqrt(team.max(fastest)));
    const double without = std::sqrt(matter.epsilons.least * matter.mus.least / curvature);
    if (with_poles < 1e-4 * without) refuse_fastest_pole(materials, matter, without / with_poles);
    matter.longest_step = std::min(with_poles, without);
    matter.is_limited_by_poles = with_poles < without;
    return matter;
}

}  // namespace undula::maxwell
