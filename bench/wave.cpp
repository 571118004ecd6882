// Times the wave solver on filled fields, and prints a Markdown table.
//
//     bench_wave cpu|gpu [--threads N] [--alone] [CASE]...
//
// A CASE is a size, like 50000000^1 or 1024^3, with any of +f32, +order4 (6, 8), +variable, +pml and +survey
// (a source and 1,000 receivers off the grid). It runs beside the plain kernel, or beside itself in memory if
// it has +quarter (4,000 steps in a window of a quarter of the fields) or +paper (100 steps in half). Those
// two choose their schedule, unless told +pyramid or +height20.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

#include "core/host.hpp"
#include "device/host_buffer.hpp"
#include "harness.hpp"
#include "io/toml.hpp"
#include "plain_wave.hpp"
#include "wave/dynamics.hpp"

namespace undula::bench {
namespace {

constexpr int compared_steps = 16;

struct Workload {
    std::string name;

    bool has(const char* option) const { return name.find(fmt::format("+{}", option)) != std::string::npos; }
    int rank() const { return name.at(name.find('^') + 1) - '0'; }
    Index points() const { return std::stoll(name); }
    int order() const { return has("order") ? name.at(name.find("+order") + 6) - '0' : 2; }
    Index steps() const { return has("paper") ? 100 : 4000; }

    wave::Scheme scheme(const Device& device) const {
        const auto each_axis = [&](const Value& value) { return Value::List(rank(), value); };
        const auto last = static_cast<double>(points() - 1);
        const char* const across = std::array{"0", "y", "y + 0.7*z"}[rank() - 1];
        Case description;
        Value& settings = description.settings;
        settings.set("solver", "wave");
        settings.set("grid.points", each_axis(points()));
        settings.set("grid.box", each_axis(std::vector{0.0, last}));
        settings.set("medium.speed",
                     has("variable") ? fmt::format("0.9 + 0.1*sin(0.01*x + 0.02*({}))", across) : "1");
        settings.set("scheme.order", order());
        settings.set("boundary.all", has("pml") ? "pml" : "fixed");
        settings.set("initial.u", fmt::format("sin(0.37*x + 0.53*({}))", across));
        settings.set("time", Value::Table{{"courant", 0.4}, {"steps", steps()}});
        if (has("survey")) {
            Value::List end = each_axis(20.3);
            end[0] = last - 20.3;
            io::assign(description, "source=[{ signal = 'sin(0.1*t)' }]");
            settings.set("source.0.position", each_axis(last / 2 + 0.3));
            io::assign(description, "receiver=[{ positions = { count = 1000 } }]");
            settings.set("receiver.0.positions.from", each_axis(20.3));
            settings.set("receiver.0.positions.to", end);
        }
        if (has("height")) settings.set("schedule.height", std::stoi(name.substr(name.find("+height") + 7)));
        if (has("pyramid")) settings.set("schedule.kind", "pyramid");
        if (has("paper"))
            io::assign(description, "source=[{ position = [1], kind = 'hard', signal = 'sin(0.1*t)' }]");
        return wave::discretise(
            wave::read_case(description),
            {.threads = device.threads(), .precision = has("f32") ? Precision::f32 : Precision::f64});
    }
};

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

template <class Real>
void against_plain(const Workload& workload, const Options& options) {
    const Device& device = options.device;
    const auto field = workload.scheme(device).start(device);
    const int unit = 2 * field->plan().schedule.depth;
    if (options.alone) {
        fmt::print("| {} | {} | {:.4g} | | | | |\n", workload.name, describe(field->plan()),
                   rate(*field, race({stepper(*field)}, unit)[0]));
        return;
    }

    const Index n = workload.points();
    const int rank = workload.rank();
    const PlainGrid grid{.rank = rank, .nx = rank > 2 ? n : 1, .ny = rank > 1 ? n : 1, .nz = n};
    const Shape shape = field->scheme().grid().shape();
    std::array levels{Buffer<Real>(device, volume(shape)), Buffer<Real>(device, volume(shape))};
    std::vector<double> values;
    for (const Slab& slab : slabs(shape)) {
        values.resize(slab.size());
        field->read(0, slab, values);
        const std::vector<Real> rounded(values.begin(), values.end());
        for (Buffer<Real>& level : levels) level.write(slab.offset, rounded);
    }
    const auto plain = [&](int steps) {
        for (int step = 0; step < steps; ++step) {
            const Real* const u = levels[step % 2].data();
            Real* const next = levels[1 - step % 2].data();
            if (!device.gpu()) {
                plain_step_on_cpu<Real>(device, grid, 0.16, u, next);
            } else if constexpr (gpu::built_in) {
                plain_step_on_gpu<Real>(*device.gpu(), grid, 0.16, u, next);
            }
        }
        device.synchronize();
    };

    std::string difference;
    if (workload.order() == 2 && !workload.has("variable") && !workload.has("pml") &&
        !workload.has("survey")) {
        stepper (*field)(compared_steps);
        plain(compared_steps);
        double largest = 0;
        for (const Slab& slab : slabs(shape)) {
            values.resize(slab.size());
            field->read(0, slab, values);
            const std::vector<Real> theirs = levels[0].read(0, slab.offset, slab.size());
            for (Index i = 0; i < slab.size(); ++i)
                largest = std::max(largest, std::abs(values[i] - theirs[i]));
        }
        difference = fmt::format("{:.0e}", largest);
    }
    const std::vector<double> ms = race({stepper(*field), plain}, unit);
    fmt::print("| {} | {} | {:.4g} | plain | {:.4g} | {:.2f} | {} |\n", workload.name,
               describe(field->plan()), rate(*field, ms[0]), rate(*field, ms[1]), ms[1] / ms[0], difference);
}

/// Whole runs, from the host's fields and back to them. Setting those up is not timed.
void against_memory(const Workload& workload, const Device& device) {
    wave::Scheme scheme = workload.scheme(device);
    const fdtd::Request request = std::exchange(scheme.problem.schedule, {});
    const auto whole = wave::Scheme(scheme).start(device);
    scheme.problem.schedule = request;
    scheme.problem.schedule.memory = scheme.layout.bytes() / (workload.has("paper") ? 2 : 4);
    const auto capped = wave::Scheme(scheme).start(device);

    const auto time = [&](fdtd::Wavefield& field) {
        const Stopwatch stopwatch;
        stepper(field)(static_cast<int>(workload.steps()));
        return stopwatch.seconds();
    };
    std::vector<double> ours;
    std::vector<double> theirs;
    for (const Stopwatch total; ours.size() < 7 && total.seconds() < 3;) {
        ours.push_back(time(*capped));
        theirs.push_back(time(*whole));
    }
    const auto ms = [&](std::vector<double>& seconds) {
        std::ranges::sort(seconds);
        return 1e3 * seconds[seconds.size() / 2] / static_cast<double>(workload.steps());
    };
    fmt::print("| {} | {}; {:.4g} ms in all | {:.4g} | in memory | {:.4g} | {:.2f} | {} |\n", workload.name,
               describe(capped->plan()), ms(ours) * static_cast<double>(workload.steps()),
               rate(*capped, ms(ours)), rate(*whole, ms(theirs)), ms(theirs) / ms(ours),
               capped->survey().checksum() == whole->survey().checksum() ? "0" : "OTHER BITS");
}

void run(const Options& options) {
    const Device& device = options.device;
    std::vector<std::string> cases = options.cases;
    if (cases.empty() && !device.gpu())
        cases = {"50000000^1", "8192^2", "512^3+f32", "512^3+f32+order8+variable+pml"};
    if (cases.empty()) {
        cases = {
            "50000000^1",         "16384^2",         "1024^3+f32",         "768^3+f32+order8+variable+pml",
            "50000000^1+quarter", "16384^2+quarter", "1024^3+f32+quarter", "1280^3+f32+quarter",
            "50000000^1+paper"};
    }
    if (device.gpu())
        fmt::print("Link: {:.1f} GB/s each way at once\n", 1e-9 * measure_link(device, Index{1} << 29));
    fmt::print(
        "{}\n\n| Case | Steps | Undula, Gcell/s | Baseline | Gcell/s | Ratio | Difference "
        "|\n|---|---|---|---|---|---|---|\n",
        device.description());
    for (const std::string& name : cases) {
        const Workload workload{name};
        if (workload.has("quarter") || workload.has("paper")) {
            against_memory(workload, device);
        } else {
            (workload.has("f32") ? against_plain<float> : against_plain<double>)(workload, options);
        }
        std::fflush(stdout);
    }
}

}  // namespace
}  // namespace undula::bench

int main(int argc, char** argv) {
    return undula::bench::run_program({argv, argv + argc}, undula::bench::run);
}
