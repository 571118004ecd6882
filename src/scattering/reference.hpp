// The textbook solution: (1 - V G) T = V as one complex system for each energy, on the nodes and the on-shell
// point.
#pragma once

#include "device/for_each.hpp"
#include "scattering/jost.hpp"
#include "scattering/sheet.hpp"

namespace undula::scattering {

/// The systems of one sheet, from the energy `first` on, as a BatchedLu holds them.
struct LuSystems {
    Layout layout;
    Sheet sheet;
    int first;
    Complex<double>* matrices;
    Complex<double>* sides;
    const int* swaps;

    UNDULA_HD int order() const { return sheet.order + sheet.channel.waves(); }
    UNDULA_HD const Shell& shell(int system) const {
        return layout.shells[sheet.first_shell + first + system];
    }
};

/// Its points are [system, column, row].
struct AssembleLu {
    LuSystems systems;

    UNDULA_HD void operator()(const Point& point) const {
        const auto [system, column, row] = point.index;
        const Sheet& sheet = systems.sheet;
        const int waves = sheet.channel.waves();
        const int high = row > column ? row : column;
        const Index place = high < sheet.order ? high : high + waves * (systems.first + system);
        const double v = systems.layout.elements[sheet.at(row + column - high, place)];

        const Shell& shell = systems.shell(system);
        Complex<double> g{shell.weight, -shell.rho};
        if (column < sheet.order) {
            g = {systems.layout.propagators[shell.propagators + column / waves], 0};
        } else {
            systems.sides[(Index{system} * waves + column - sheet.order) * systems.order() + row] = {v, 0};
        }
        systems.matrices[point.offset] = {(row == column ? 1 : 0) - v * g.re, -v * g.im};
    }
};

/// Replaces all of each result but its branch, with S = 1 - 2 i rho T and F scaled to modulus 1.
struct ReadLu {
    LuSystems systems;
    Jost<double>* results;

    UNDULA_HD void operator()(const Point& point) const {
        const Index system = point.offset;
        const int order = systems.order();
        const int waves = systems.sheet.channel.waves();
        Complex<double> f{1, 0};
        for (int i = 0; i < order; ++i) {
            f = f * systems.matrices[(system * order + i) * order + i];
            f = scaled(f, (systems.swaps[system * order + i] == i + 1 ? 1 : -1) / square_root(norm(f)));
        }
        const Shell& shell = systems.shell(static_cast<int>(system));
        const auto f_times_s = [&](int a, int b) {
            const Complex<double> t = systems.sides[(system * waves + b) * order + systems.sheet.order + a];
            return f * Complex<double>{(a == b ? 1 : 0) + 2 * shell.rho * t.im, -2 * shell.rho * t.re};
        };
        const Complex<double> first = f_times_s(0, 0);
        Jost<double>& result = results[shell.slot];
        result = {f.re, f.im, first.re, -first.im, waves == 1 ? 0 : -f_times_s(0, 1).im, result.rough};
    }
};

}  // namespace undula::scattering
