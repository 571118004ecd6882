#include "scattering/reference.hpp"

#include <algorithm>

#include "device/batched_lu.hpp"
#include "scattering/system.hpp"

namespace undula::scattering {

std::vector<Jost<double>> System::solve_by_lu() {
    const Buffer<Jost<double>> results(device_, solve_once());
    for (const Tables& tables : tables_) {
        for (const Sheet& sheet : tables.sheets()) {
            const int order = sheet.order + sheet.channel.waves();
            const int capacity = std::clamp((1 << 23) / (order * order), 1, sheet.energies);
            BatchedLu lu(device_, order, sheet.channel.waves(), capacity);
            for (int first = 0; first < sheet.energies; first += capacity) {
                const int count = std::min(capacity, sheet.energies - first);
                const LuSystems systems{tables.layout(), sheet, first, lu.matrices(), lu.sides(), lu.swaps()};
                for_each(device_, {count, order, order}, AssembleLu{systems});
                lu.solve(count);
                for_each_item(device_, count, ReadLu{systems, results.data()}, 40 * order);
            }
            device_.synchronize();
        }
    }
    return results.read();
}

}  // namespace undula::scattering
