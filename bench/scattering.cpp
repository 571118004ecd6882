// Phases a second, potential included, beside the complex LU of order 41 without any potential.
//
// The cases are energies, contacts, 1S0, full, cutoff, chains and start-up; by default all of them.
#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "device/batched_lu.hpp"
#include "harness.hpp"
#include "io/text_file.hpp"
#include "scattering/curves.hpp"
#include "scattering/resolve.hpp"
#include "undula/run.hpp"

namespace undula::bench {
namespace {

using namespace scattering;

double median_of(int rounds, const std::function<double()>& measure) {
    std::vector<double> values(rounds);
    std::ranges::generate(values, measure);
    std::ranges::sort(values);
    return values[rounds / 2];
}

/// The faster of Eigen and, where it is installed, OpenBLAS; on a GPU, cuBLAS. Filling the matrices is not
/// timed.
double baseline(const Device& device) {
    int order = 41;
    int sides = 1;
    const Index count = device.gpu() ? 32768 : 32 * device.threads();
    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    std::vector<Complex<double>> numbers(count * order * order);
    for (Complex<double>& number : numbers) number = {normal(random), normal(random)};
    BatchedLu lu(device, order, sides, count);
    const auto rate_of = [&](const auto& solve) {
        return median_of(device.gpu() ? 5 : 101, [&] {
            device.copy(lu.matrices(), numbers.data(), numbers.size() * sizeof(Complex<double>));
            device.copy(lu.sides(), numbers.data(), count * order * sizeof(Complex<double>));
            const Stopwatch stopwatch;
            solve();
            device.synchronize();
            return static_cast<double>(count) / stopwatch.seconds();
        });
    };
    const double own = rate_of([&] { lu.solve(count); });
    fmt::print("Complex LU by {}: {:.3g} a second\n", device.gpu() ? "cuBLAS" : "Eigen", own);

    void* const library =
        device.gpu() || device.threads() > 1 ? nullptr : dlopen("libopenblas.so.0", RTLD_NOW);
    if (!library) return own;
    using Zgesv = void(int*, int*, void*, int*, int*, void*, int*, int*);
    auto* const zgesv = reinterpret_cast<Zgesv*>(dlsym(library, "zgesv_"));
    std::vector<int> pivots(order + 1);
    const double lapack = rate_of([&] {
        for (Index n = 0; n < count; ++n)
            zgesv(&order, &sides, lu.matrices() + n * order * order, &order, pivots.data(),
                  lu.sides() + n * order, &order, &pivots.back());
    });
    fmt::print("Complex LU by OpenBLAS: {:.3g} a second\n", lapack);
    return std::max(own, lapack);
}

class Bench {
public:
    explicit Bench(const Options& options)
        : device_(options.device),
          resources_{.device = device_.gpu() ? "gpu" : "cpu", .threads = device_.threads()},
          baseline_(options.alone ? NAN : baseline(device_)) {}

    /// From the couplings to the phases. Like the baseline, the first row starts and ends in the device's
    /// memory.
    void energies() const {
        const Index count = device_.gpu() ? 100'000'000 : 10'000'000;
        const Case description = thesis(count, "");
        const Problem problem = read_case(description);
        const Buffer<double> energies(device_, problem.energies);
        const Buffer<double> phases(device_, count);
        const auto solve = [&](const Method& method, std::span<const double> at) {
            return method.phases(problem.kinematics.momenta(at), Convention::stapp);
        };
        const double rate = median_of(5, [&] {
            const Stopwatch stopwatch;
            const Resolved resolved = resolve(problem, problem.channels, device_, [] {});
            const Curves curves(device_, {1, 300, count}, 5e-7,
                                [&](auto at) { return solve(*resolved.method, at); });
            curves.evaluate(0, energies.data(), count, phases.data());
            device_.synchronize();
            return static_cast<double>(count) / stopwatch.seconds();
        });
        const Resolved finer =
            resolve(read_case(thesis(2, "mesh.points = 64")), problem.channels, device_, [] {});
        double error = 0;
        for (Index n = 0; n < count; n += count / 200 + 1)
            error = std::max(
                error, std::abs(phases.read(n, 1)[0] - solve(*finer.method, {&problem.energies[n], 1})[0]));
        print("energies", fmt::format("LO 1S0 at {:.0e} energies", static_cast<double>(count)), rate, error);
        print("table", "the same, into a table on the host",
              summary_of(description).at("phases_per_s").number(), error);
    }

    /// Couplings within a tenth of NNLO_opt's, against its own phases at 11 energies.
    void scan(const char* name, const std::string& title, const std::vector<Coupling>& free,
              const std::string& channels, double count) const {
        std::string text =
            calibration(channels) + fmt::format("[scan]\ncount = {}\n[scan.ranges]\n", std::round(count));
        for (const Coupling coupling : free) {
            const double value = Chiral::nnlo_opt().couplings[coupling];
            text += fmt::format("{} = [{}, {}]\n", describe(coupling).name, value - 0.1 * std::abs(value),
                                value + 0.1 * std::abs(value));
        }
        const Case description = parse_case(text);
        const double rate =
            median_of(3, [&] { return summary_of(description).at("scan.phases_per_s").number(); });

        const Problem problem = read_case(description);
        Matrix samples(device_.gpu() ? 4096 : 256, std::ssize(free));
        for (Index n = 0; n < samples.rows(); ++n)
            std::get<inference::Box>(problem.scan->source).draw(n, &samples(n, 0), 1);
        const auto likelihood = resolve(problem.model(free), problem.scan->probes, device_).solver;
        print(name, fmt::format("{}, N = {}", title, likelihood->rule().points), rate,
              audit(*likelihood, samples));
    }

    void chains() const {
        const int chains = device_.gpu() ? 4096 : 64;
        const Case description = parse_case(calibration("j_max = 2") + fmt::format(R"([posterior]
            free = ["Ct_1S0", "C_1S0", "Ct_3S1", "C_3S1", "C_3S1_3D1", "C_3P0", "C_1P1", "C_3P1", "C_3P2"]
            chains = {})",
                                                                                   chains));
        const Value summary = summary_of(description);
        fmt::print("{} chains of nine contacts: {:.3g} samples/s, {:.3g} effective draws in {:.2f} s\n",
                   chains, summary.at("posterior.samples_per_s").number(),
                   summary.at("posterior.ess.C_3S1").number(), summary.at("seconds").number());
    }

    /// Whole runs in ms, within this process and as a program of their own.
    void start_up() const {
        const std::filesystem::path program =
            std::filesystem::read_symlink("/proc/self/exe").replace_filename("undula");
        const std::filesystem::path folder =
            std::filesystem::temp_directory_path() / fmt::format("undula-bench-{}", getpid());
        std::filesystem::create_directories(folder);
        fmt::print("{:>8}{:>12}{:>12}{:>12}{:>12}\n", "energies", "default", "started", "LU, N = 40",
                   "started");
        for (Index count = 4; count <= 4096; count *= 2) {
            fmt::print("{:>8}", count);
            for (const char* method :
                 {"", "scheme.method = 'lu'\nmesh = { kind = 'tangent', points = 40 }"}) {
                io::write_file(folder / "case.toml", thesis_text(count, method));
                const std::string command = fmt::format(
                    "'{0}' run '{1}/case.toml' --out '{1}/out' --force --quiet --device {2} --threads {3} "
                    "2>/dev/null",
                    program.string(), folder.string(), resources_.device, resources_.threads);
                const double warm =
                    median_of(7, [&] { return summary_of(thesis(count, method)).at("seconds").number(); });
                const double cold = median_of(3, [&] {
                    const Stopwatch stopwatch;
                    // NOLINTNEXTLINE(bugprone-command-processor): the command holds only our own paths
                    return std::system(command.c_str()) == 0 ? stopwatch.seconds() : NAN;
                });
                fmt::print("{:>12.1f}{:>12.0f}", 1e3 * warm, 1e3 * cold);
            }
            fmt::print("\n");
        }
        std::filesystem::remove_all(folder);
    }

private:
    static std::string thesis_text(Index energies, const std::string& more) {
        return fmt::format(R"(solver = "scattering"
            potential.preset = "lo450"
            kinematics = {{ beam = "proton", energies = {{ from = 1, to = 300, count = {} }} }}
            channels.names = ["1S0"]
            {})",
                           energies, more);
    }
    static Case thesis(Index energies, const std::string& more) {
        return parse_case(thesis_text(energies, more));
    }

    std::string calibration(const std::string& channels) const {
        const std::string head = fmt::format(R"(solver = "scattering"
            potential.preset = "nnlo-opt"
            kinematics.energies = [1, 5, 10, 25, 50, 100, 150, 200, 250, 300, 350]
            channels.{}
            )",
                                             channels);
        const Value summary = summary_of(parse_case(head));
        std::string rows = "energy,quantity,value,error\n";
        for (const auto& [name, phases] : summary.at("phases").table()) {
            for (std::size_t n = 0; n < phases.list().size(); ++n)
                rows += fmt::format("{},{},{:.2f},0.1\n", summary.at("energies").list()[n].number(), name,
                                    phases.list()[n].number());
        }
        return fmt::format("{}data.text = '''\n{}'''\n", head, rows);
    }

    Value summary_of(const Case& description) const {
        return run(description, {.resources = resources_}).summary;
    }

    void print(const char* name, const std::string& title, double rate, double error) const {
        fmt::print("| {} | {} | {:.3g} | {:.3g} | {:.0f} | {:.1e} |\n", name, title, 1e-9 * rate,
                   1e-9 * baseline_, rate / baseline_, error);
        std::fflush(stdout);
    }

    Device device_;
    Resources resources_;
    double baseline_;
};

void run_all(const Options& options) {
    fmt::print("{}\n", options.device.description());
    const Bench bench(options);
    fmt::print(
        "\n| Case | Of | Undula, Gphase/s | LU, Gphase/s | Speed-up | Error, degrees "
        "|\n|---|---|---|---|---|---|\n");
    const double size = options.device.gpu() ? 400 : options.device.threads();
    const std::vector contacts{ct_1s0, c_1s0, ct_3s1, c_3s1, c_3s1_3d1, c_3p0, c_1p1, c_3p1, c_3p2};
    std::vector all = contacts;
    all.insert(all.end(), {c1, c3, c4});
    if (options.wants("energies")) bench.energies();
    if (options.wants("contacts"))
        bench.scan("contacts", "nine contacts", contacts,
                   "names = ['1S0', '3P0', '1P1', '3P1', '3S1', '3P2']", 2.5e6 * size);
    if (options.wants("1S0"))
        bench.scan("1S0", "two contacts, 1S0", {ct_1s0, c_1s0}, "names = ['1S0']", 2.5e7 * size);
    if (options.wants("full"))
        bench.scan("full", "twelve couplings, J <= 4", all, "j_max = 4", 1.04e4 * size);
    all.insert(all.end(), {g_a, cutoff});
    if (options.wants("cutoff"))
        bench.scan("cutoff", "with g_A and the cutoff", all, "j_max = 4", 5e3 * size);
    if (options.wants("chains")) bench.chains();
    if (options.wants("start-up")) bench.start_up();
}

}  // namespace
}  // namespace undula::bench

int main(int argc, char** argv) {
    return undula::bench::run_program({argv, argv + argc}, undula::bench::run_all);
}
