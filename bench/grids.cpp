#include "grids.hpp"

#include "core/host.hpp"
#include "device/host_buffer.hpp"

namespace undula::bench {

Case GridCase::grid_for(const char* solver) const {
    Case description;
    Value& settings = description.settings;
    settings.set("solver", solver);
    settings.set("grid.points", each_axis(points()));
    settings.set("grid.box", each_axis(std::vector{0.0, static_cast<double>(points() - 1)}));
    settings.set("boundary.all", has("pml") ? "pml" : "fixed");
    if (has("height")) settings.set("schedule.height", std::stoi(name.substr(name.find("+height") + 7)));
    if (has("pyramid")) settings.set("schedule.kind", "pyramid");
    return description;
}

std::function<void(int)> stepper(fdtd::Wavefield& field) {
    return [&field](int steps) {
        for (Index left = steps; left > 0; left -= field.plan().batch)
            field.advance(std::min(left, field.plan().batch));
    };
}

double rate(const fdtd::Wavefield& field, double ms) {
    return static_cast<double>(field.scheme().grid().size()) / (1e6 * ms);
}

std::string describe(const fdtd::Plan& plan) {
    const fdtd::Schedule& s = plan.schedule;
    if (s.kind == fdtd::Kind::plain) return fmt::format("{} a pass", s.depth);
    return fmt::format("{} a pass, {}, height {}, width {}", s.depth,
                       fdtd::kind_names[static_cast<int>(s.kind)], s.height, s.width);
}

void print_heading(const Device& device) {
    if (device.gpu())
        fmt::print("Link: {:.1f} GB/s each way at once\n", 1e-9 * measure_link(device, Index{1} << 29));
    fmt::print(
        "{}\n\n| Case | Steps | Undula, Gcell/s | Baseline | Gcell/s | Ratio | Difference "
        "|\n|---|---|---|---|---|---|---|\n",
        device.description());
}

void race_runs(const std::string& name, fdtd::Wavefield& capped, fdtd::Wavefield& whole) {
    const Index steps = whole.scheme().steps;
    const auto time = [&](fdtd::Wavefield& field) {
        const Stopwatch stopwatch;
        stepper(field)(static_cast<int>(steps));
        return stopwatch.seconds();
    };
    std::vector<double> ours;
    std::vector<double> theirs;
    for (const Stopwatch total; ours.size() < 7 && total.seconds() < 3;) {
        ours.push_back(time(capped));
        theirs.push_back(time(whole));
    }
    const auto ms = [&](std::vector<double>& seconds) {
        std::ranges::sort(seconds);
        return 1e3 * seconds[seconds.size() / 2] / static_cast<double>(steps);
    };
    fmt::print("| {} | {}; {:.4g} ms in all | {:.4g} | in memory | {:.4g} | {:.2f} | {} |\n", name,
               describe(capped.plan()), ms(ours) * static_cast<double>(steps), rate(capped, ms(ours)),
               rate(whole, ms(theirs)), ms(theirs) / ms(ours),
               capped.survey().checksum() == whole.survey().checksum() ? "0" : "OTHER BITS");
}

}  // namespace undula::bench
