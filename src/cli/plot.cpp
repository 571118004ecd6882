#include "cli/plot.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "undula/error.hpp"

namespace undula::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* cure =
    "install it with `pip install .` in Undula's source, or set UNDULA_PYTHON to a Python that has it";

/// It takes no module from the current folder.
constexpr const char* script = R"(
import sys
sys.path = [folder for folder in sys.path if folder]
from importlib.util import find_spec
if not getattr(find_spec("undula"), "origin", None):
    print(f"undula: error: plot needs the Python package, which {{sys.executable}} lacks; {}", file=sys.stderr)
    sys.exit(2)
from undula.__main__ import main
sys.exit(main())
)";

/// The user's choice; or that of the build folder which the program lies in; or the one on the path.
std::string find_python() {
    if (const char* chosen = std::getenv("UNDULA_PYTHON"); chosen && *chosen != 0) return chosen;
    std::error_code ignored;
    const fs::path built =
        fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() / "venv/bin/python3";
    return built.is_absolute() && fs::exists(built, ignored) ? built : "python3";
}

}  // namespace

void hand_over_to_python(const std::vector<std::string>& words) {
    std::vector<std::string> command{find_python(), "-c", fmt::format(script, cure)};
    command.insert(command.end(), words.begin(), words.end());
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t n = 0; n < command.size(); ++n) arguments[n] = command[n].data();
    execvp(arguments.front(), arguments.data());
    throw InputError(
        fmt::format("plot needs the Python package, but {} cannot be started; {}", command.front(), cure));
}

}  // namespace undula::cli
