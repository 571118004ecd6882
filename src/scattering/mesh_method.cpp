#include <algorithm>
#include <array>

#include "scattering/method.hpp"
#include "scattering/system.hpp"
#include "scattering/waves.hpp"

namespace undula::scattering {
namespace {

class MeshMethod final : public Method {
public:
    MeshMethod(Device device, MeshMethodOptions options)
        : device_(std::move(device)), options_(std::move(options)) {}

    std::vector<double> phases(std::span<const double> momenta, Convention convention) const override {
        const Index curves = count_phases(options_.channels);
        const Index count = std::ssize(momenta);
        std::vector<double> all(curves * count);
        const Index order = options_.rule.points + 8;
        const Index piece = std::max<Index>(
            (Index{1} << 23) / (curves * order * (options_.by_lu && !device_.gpu() ? order : 1)), 32);
        for (Index first = 0; first < count; first += piece) {
            options_.poll();
            const Index size = std::min(piece, count - first);
            const std::vector<Jost<double>> results = solve(momenta.subspan(first, size));
            auto result = results.begin();
            Index curve = 0;
            for (const Channel& channel : options_.channels) {
                for (Index n = first; n < first + size; ++n) {
                    const auto [lower, upper, mixing] =
                        absolute_phases(*result++, channel.is_coupled(), convention);
                    for (int member = 0; member < channel.phases(); ++member)
                        all[(curve + member) * count + n] = std::array{lower, upper, mixing}[member];
                }
                curve += channel.phases();
            }
        }
        return all;
    }

    std::vector<std::optional<Bound>> bound_states() const override {
        Equations equations{.mass = options_.mass};
        for (const Channel& channel : options_.channels) equations.requests.push_back({.channel = channel});
        const Potential& potential = *options_.potential;
        const std::vector<Matrix> hamiltonians =
            Tables(device_, potential, Mesh(options_.rule), equations, potential.horizon()).hamiltonians();

        std::vector<std::optional<Bound>> states(hamiltonians.size());
        for (std::size_t n = 0; n < states.size(); ++n) {
            const std::optional<Eigenpair> lowest = lowest_negative(hamiltonians[n]);
            if (!lowest) continue;
            double upper = 0;
            for (std::size_t row = 1; row < lowest->vector.size(); row += 2)
                upper += std::pow(lowest->vector[row], 2);
            states[n] = {
                .binding = -lowest->value,
                .d_state = options_.channels[n].is_coupled() ? std::optional(100 * upper) : std::nullopt};
        }
        return states;
    }

    double threshold_momentum() const override {
        return clear_threshold_momentum(options_.rule, options_.threshold);
    }

private:
    std::vector<Jost<double>> solve(std::span<const double> momenta) const {
        const auto equations =
            Equations::product(options_.mass, options_.channels, {momenta.begin(), momenta.end()});
        System system(device_, *options_.potential, options_.rule, equations, options_.keeps_all_nodes);
        return options_.by_lu ? system.solve_by_lu() : system.solve_once();
    }

    Device device_;
    MeshMethodOptions options_;
};

}  // namespace

std::unique_ptr<Method> mesh_method(const Device& device, MeshMethodOptions options) {
    return std::make_unique<MeshMethod>(device, std::move(options));
}

}  // namespace undula::scattering
