#include "scattering/tables.hpp"

#include <algorithm>

#include "device/trace.hpp"

namespace undula::scattering {

Equations Equations::product(double mass, const std::vector<Channel>& channels, std::vector<double> momenta) {
    Equations equations{.mass = mass, .momenta = std::move(momenta)};
    for (const Channel& channel : channels) {
        for (int n = 0; n < std::ssize(equations.momenta); ++n) equations.add(channel, n);
    }
    return equations;
}

Index Equations::add(const Channel& channel, int momentum) {
    auto request = std::ranges::find(requests, channel, &Request::channel);
    if (request == requests.end()) request = requests.insert(request, {.channel = channel, .entries = {}});
    request->entries.push_back({.momentum = momentum, .slot = slots});
    return slots++;
}

/// Everything but the potential's elements, on the host.
struct Tables::Draft {
    double mass;
    int nodes = 0;
    std::vector<double> momenta;
    std::vector<double> scales;
    std::vector<double> propagators;
    std::vector<Sheet> sheets;
    std::vector<Shell> shells;
    std::vector<int> places;
    Index elements = 0;

    Draft(const Potential& potential, const Mesh& mesh, const Equations& equations, double horizon)
        : mass(equations.mass) {
        for (std::size_t n = 0; n < mesh.momenta().size(); ++n) {
            if (mesh.momenta()[n] > horizon && n + 1 < mesh.momenta().size()) continue;
            momenta.push_back(mesh.momenta()[n]);
            scales.push_back(mesh.momenta()[n] * std::sqrt(mesh.weights()[n]));
            ++nodes;
        }
        std::vector<Shell> common;
        common.reserve(equations.momenta.size());
        for (const double k : equations.momenta) common.push_back(add_point(mesh, k));
        for (const Request& request : equations.requests) add_sheet(potential, request, common);
    }

    Shell add_point(const Mesh& mesh, double k) {
        const Shell shell{.momentum = std::abs(k),
                          .energy = k * std::abs(k) / mass,
                          .weight = k > 0 ? mass * mesh.on_shell_weight(k) : 0,
                          .rho = k > 0 ? pi / 2 * mass * k : 0,
                          .propagators = std::ssize(propagators),
                          .slot = 0};
        for (const double p : std::span(momenta).first(nodes))
            propagators.push_back(mass / (k > 0 ? (k - p) * (k + p) : -(k * k + p * p)));
        momenta.push_back(shell.momentum);
        scales.push_back(1);
        return shell;
    }

    void add_sheet(const Potential& potential, const Request& request, const std::vector<Shell>& common) {
        Sheet sheet{.channel = request.channel,
                    .order = nodes * request.channel.waves(),
                    .first = elements,
                    .first_shell = std::ssize(shells)};
        for (const int term : potential.varying_terms(request.channel)) sheet.term[sheet.terms++] = term;
        const std::size_t row = places.size();
        for (int point = 0; point < std::ssize(momenta); ++point)
            places.push_back(point < nodes ? point : -1);
        for (const auto& [momentum, slot] : request.entries) {
            places[row + nodes + momentum] = nodes + sheet.energies++;
            shells.emplace_back(common[momentum]).slot = slot;
        }
        elements += (sheet.terms + 1) * sheet.plane_size();
        sheets.push_back(sheet);
    }
};

Tables::Tables(const Device& device, const Potential& potential, const Mesh& mesh, const Equations& equations,
               double horizon)
    : Tables(device, potential, Draft(potential, mesh, equations, horizon)) {}

Tables::Tables(const Device& device, const Potential& potential, const Draft& draft)
    : sheets_(draft.sheets),
      device_sheets_(device, draft.sheets),
      momenta_(device, draft.momenta),
      shells_(device, draft.shells),
      propagators_(device, draft.propagators),
      elements_(device, draft.elements),
      layout_{.sheets = device_sheets_.data(),
              .sheet_count = static_cast<int>(sheets_.size()),
              .nodes = draft.nodes,
              .points = static_cast<int>(draft.momenta.size()),
              .mass = draft.mass,
              .momenta = momenta_.data(),
              .scales = nullptr,
              .places = nullptr,
              .shells = shells_.data(),
              .propagators = propagators_.data(),
              .elements = elements_.data()} {
    const Trace trace("tabulate potential");
    Layout building = layout_;
    if (device.gpu() && potential.runs_on_gpu()) {
        const Buffer<double> scales(device, draft.scales);
        const Buffer<int> places(device, draft.places);
        building.scales = scales.data();
        building.places = places.data();
        potential.tabulate(device, building);
        device.synchronize();
        return;
    }
    std::vector<double> staged(device.gpu() ? draft.elements : 0);
    building.sheets = sheets_.data();
    building.momenta = draft.momenta.data();
    building.scales = draft.scales.data();
    building.places = draft.places.data();
    if (device.gpu()) building.elements = staged.data();
    potential.tabulate(Device(device.threads()), building);
    elements_.write(0, staged);
}

std::vector<Matrix> Tables::hamiltonians() const {
    const std::vector<double> momenta = momenta_.read();
    const std::vector<double> elements = elements_.read();
    std::vector<Matrix> all;
    for (const Sheet& sheet : sheets_) {
        Matrix& h = all.emplace_back(sheet.order, sheet.order);
        for (int row = 0; row < sheet.order; ++row) {
            std::copy_n(&elements[sheet.at(row, 0)], sheet.order, &h(row, 0));
            h(row, row) += std::pow(momenta[row / sheet.channel.waves()], 2) / layout_.mass;
        }
    }
    return all;
}

}  // namespace undula::scattering
