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

#include "grids.hpp"
#include "io/toml.hpp"
#include "plain_wave.hpp"
#include "wave/dynamics.hpp"

namespace undula::bench {
namespace {

constexpr int compared_steps = 16;

struct Workload : GridCase {
    int order() const { return has("order") ? name.at(name.find("+order") + 6) - '0' : 2; }
    Index steps() const { return has("paper") ? 100 : 4000; }

    wave::Scheme scheme(const Device& device) const {
        const auto last = static_cast<double>(points() - 1);
        Case description = grid_for("wave");
        Value& settings = description.settings;
        settings.set("medium.speed",
                     has("variable") ? fmt::format("0.9 + 0.1*sin(0.01*x + 0.02*({}))", across()) : "1");
        settings.set("scheme.order", order());
        settings.set("initial.u", fmt::format("sin(0.37*x + 0.53*({}))", across()));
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
        if (has("paper"))
            io::assign(description, "source=[{ position = [1], kind = 'hard', signal = 'sin(0.1*t)' }]");
        return wave::discretise(wave::read_case(description), resources(device));
    }
};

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
            const std::vector<Real> theirs = levels[0].read(slab.offset, slab.size());
            for (Index i = 0; i < slab.size(); ++i)
                largest = std::max(largest, std::abs(values[i] - theirs[i]));
        }
        difference = fmt::format("{:.0e}", largest);
    }
    const std::vector<double> ms = race({stepper(*field), plain}, unit);
    fmt::print("| {} | {} | {:.4g} | plain | {:.4g} | {:.2f} | {} |\n", workload.name,
               describe(field->plan()), rate(*field, ms[0]), rate(*field, ms[1]), ms[1] / ms[0], difference);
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
    print_heading(device);
    for (const std::string& name : cases) {
        const Workload workload{{name}};
        if (workload.has("quarter") || workload.has("paper")) {
            against_memory(name, workload.scheme(device), workload.has("paper") ? 2 : 4, device);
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
