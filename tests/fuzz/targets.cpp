#include "fuzz/targets.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <map>
#include <stdexcept>

#include "core/formula.hpp"
#include "core/interval.hpp"
#include "core/rounding.hpp"
#include "io/archive.hpp"
#include "io/checksum.hpp"
#include "io/duration.hpp"
#include "io/npy.hpp"
#include "io/ordered_file.hpp"
#include "io/quantity.hpp"
#include "io/setting.hpp"
#include "io/stamp.hpp"
#include "io/table_reader.hpp"
#include "io/text_file.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

namespace fs = std::filesystem;

/// Tries all of them, and throws the last refusal if none goes through.
void try_each(const std::vector<std::function<void()>>& readers) {
    std::exception_ptr refusal;
    bool is_read = false;
    for (const auto& read : readers) {
        try {
            read();
            is_read = true;
        } catch (const Error&) {
            refusal = std::current_exception();
        }
    }
    if (!is_read) std::rethrow_exception(refusal);
}

Result plan(const Case& description) {
    return run(description, {.resources = {.device = "cpu", .threads = 1}, .dry_run = true});
}

/// Runs a case up to its first report of progress, if its plan is small.
void start(const Case& description, const fs::path& resumed = {}) {
    const Value planned = plan(description).summary.at("plan");
    if (planned.at("host_bytes").number() > 3e7 || planned.at("output_bytes").number() > 1e7) return;
    run(description, {.resources = {.device = "cpu", .threads = 1},
                      .out = resumed,
                      .resume = !resumed.empty(),
                      .on_progress = [](const Progress&) { return false; }});
}

/// The bytes as the file `input`, for cases that name it.
class Input {
public:
    explicit Input(std::string_view bytes) { io::write_file(path(), bytes); }

    fs::path path() const { return folder_.path() / "input"; }
    Case in(const std::string& toml) const { return {parse_case(toml).settings, folder_.path()}; }

private:
    ScratchFolder folder_;
};

template <class Real>
void evaluate_block(const Expression& expression, std::span<const double> point) {
    BlockEvaluator<Real> block(expression, 1);
    for (int n = 0; n < 9; ++n) block.input(0)[n] = static_cast<Real>(n - 4);
    block.run(9, point);
}

void read_formula(std::string_view text) {
    const std::vector<std::string> variables{"x", "y", "t"};
    const std::array point{0.5, -2.0, 0.0};
    Formula::names_in(text);
    const Formula formula(text, {.variables = variables, .constants = {{"a", 3}}, .complex = true});
    const Expression& expression = formula.expression();
    formula(point);
    evaluate_block<double>(expression, point);
    evaluate_block<float>(expression, point);
    if (print_cuda(expression, variables).find_first_of("\"#\\{}") != std::string::npos)
        throw std::logic_error("the formula's text has got into its CUDA source");
    if (expression.imaginary >= 0) return;
    bounds(expression.nodes, std::array<Interval, 3>{{{-1, 2}, {0, HUGE_VAL}, {0, 0}}}, 1e-16);
    rounding_error(without_cancellation(expression), point);
}

/// What may follow `--set KEY=`, or stand in a cell.
void read_value(std::string_view text) {
    io::split_quantity(text);
    io::split_title(text);
    io::time_unit_in(text);
    if (const auto stamp = io::parse_stamp(text)) io::Calendar({&*stamp, 1}).seconds_at(*stamp);

    const Case description = with({}, {"constants.a=3", "key=" + std::string(text)});
    const io::Setting key = io::Setting(description)["key"].measured_in(1, units::of_length);
    try_each({[&] { key.positive(); }, [&] { key.integer(0, Index{1} << 62); }, [&] { key.bytes(); },
              [&] { key.values(1000); }, [&] { io::duration_of(text, "key"); }});
}

void read_case(std::string_view text) {
    const ScratchFolder folder;
    start({.settings = parse_case(text).settings, .folder = folder.path()});
}

void read_npy(std::string_view bytes) {
    const Input input(bytes);
    io::open_npy(input.path());
    const auto by = [&](const char* toml) { return [&, toml] { start(input.in(toml)); }; };
    try_each(
        {by("solver = 'gpe'\ngrid = { points = [4, 3], box = [[0, 1], [0, 1]] }\ninitial.psi.file = 'input'"),
         by("solver = 'spectrum'\nfile = 'input'\nrate = 1"),
         by("solver = 'fft'\ninput = 'input'\noutput = 'a.npy'"),
         by("solver = 'fft'\ninput = 'input'\noutput = 'b.npy'\nreal = true\ninverse = true")});
}

/// A column's title says which solver the table goes on to.
void read_table(std::string_view bytes) {
    const Input input(bytes);
    const bool is_data = bytes.find("quantity") != std::string_view::npos;
    io::TableReader table(input.path(),
                          is_data ? std::vector<std::string>{"quantity"} : std::vector<std::string>{});
    while (table.next()) {
        for (std::size_t n = 0; n < table.width() && !is_data; ++n) table.number(n);
    }
    const std::string wave =
        "solver = 'wave'\ngrid = { points = [9], box = [[0, 8]] }\nmedium.speed = 1\ntime.steps = 4\n";
    const std::string chiral = "solver = 'scattering'\npotential.preset = 'lo450'\n";
    const std::map<std::string, std::string> cases{
        {"t", wave + "source = [{ position = [4], signal.file = 'input' }]"},
        {"x", wave + "receiver = [{ positions.file = 'input' }]"},
        {"rho", "solver = 'pair'\npairs = [['X', 'X']]\natom.X = { z = 1, density.file = 'input' }"},
        {"v", "solver = 'scattering'\npotential.local.file = 'input'\nkinematics.energies = [1]"},
        {"quantity", chiral + "data.file = 'input'"},
        {"Ct_1S0", chiral + "data.text = \"energy,quantity,value,error\\n1,1S0,62,1\"\nscan.file = 'input'"}};
    for (const auto& [title, toml] : cases) {
        if (table.column(title)) plan(input.in(toml));
    }
}

void read_recording(std::string_view bytes) {
    const Input input(bytes);
    try {
        start(input.in("solver = 'spectrum'\nfile = 'input'"));
    } catch (const InputError& refusal) {
        if (!std::strstr(refusal.what(), "rate")) throw;
        start(input.in("solver = 'spectrum'\nfile = 'input'\nrate = 1\nsegment = 4"));
    }
}

/// With the length and the checksum put right, so that a change gets past them.
std::string sealed(std::string bytes) {
    constexpr std::size_t head = 40;
    if (bytes.size() < head) return bytes;
    const std::array<std::uint64_t, 2> seal{
        bytes.size(), io::checksum(head, std::as_bytes(std::span(bytes).subspan(head)))};
    std::memcpy(&bytes[head - sizeof(seal)], seal.data(), sizeof(seal));
    return bytes;
}

/// Resumes the case that the checkpoint holds.
void read_checkpoint(std::string_view bytes) {
    const ScratchFolder folder;
    const fs::path path = folder.path() / "checkpoint.bin";
    io::write_file(path, sealed(std::string(bytes)));
    const io::Archive job = io::Archive::open(path, Device(1))["job"];
    if (job.has("file")) {
        const io::BinaryFile result = io::BinaryFile::temporary();
        result.resize(1 << 20);
        std::array<std::byte, 4096> page{};
        io::OrderedFile(result, job["file"].get<io::Outline>("outline")).read(0, page);
    }
    start({.settings = job.get<Value>("case"), .folder = folder.path()}, folder.path());
}

}  // namespace

std::span<const FuzzTarget> fuzz_targets() {
    static constexpr std::array all{FuzzTarget{"formula", read_formula},
                                    FuzzTarget{"value", read_value},
                                    FuzzTarget{"case", read_case, true},
                                    FuzzTarget{"npy", read_npy},
                                    FuzzTarget{"table", read_table},
                                    FuzzTarget{"recording", read_recording},
                                    FuzzTarget{"checkpoint", read_checkpoint, true}};
    return all;
}

}  // namespace undula::test
