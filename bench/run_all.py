"""Runs the benchmarks, and rewrites the marked tables and the charts of docs/performance.md.

    scripts/bench [--device gpu|cpu] [--print-only] [NAME]...

By default it runs all that this machine can, each in seconds to minutes. What it does not measure stays as
it is on the page.
"""

import argparse
import importlib.util
import os
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import summary
from markdown_tables import Row, rows_in
from page import COMMAND_TABLES, LENGTHS, Page

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "docs/performance.md"


@dataclass(frozen=True)
class Benchmark:
    name: str
    command: list[str]
    needs: str = ""  # Python modules


def benchmarks(programs: Path, device: str) -> list[Benchmark]:
    def program(name: str, *arguments: str) -> list[str]:
        return [str(programs / f"bench_{name}"), device, *arguments]

    def script(name: str, *arguments: object) -> list[str]:
        return [sys.executable, str(HERE / f"{name}.py"), *map(str, arguments)]

    undula = programs / "undula"
    both = [
        Benchmark("machine", program("machine")),
        *(Benchmark(name, program(name, *summary.cases_of(name, device))) for name in summary.COLUMNS),
        Benchmark("terms", program("terms")),
        Benchmark("ground_state", program("ground_state")),
        Benchmark("energies", program("scattering", "energies", "1S0", "chains", "start-up")),
        Benchmark("rules", program("cubature", "adaptive", "table")),
        Benchmark("pair", program("pair")),
        Benchmark("fft", program("fft")),
        Benchmark("python", script("python_stepping", undula, device), "undula"),
    ]
    if device == "cpu":
        ranks = ["mpirun", "-n", str(len(os.sched_getaffinity(0))), "--bind-to", "none", "--oversubscribe"]
        return [
            *both,
            Benchmark("one_core", program("condensate", "--threads", "1", "--alone", "128^3", "256^3")),
            Benchmark("devito", script("devito_wave", "--bench", programs / "bench_wave"), "devito"),
            Benchmark(
                "meep", ranks + script("meep_peer", "speed", "--build", programs.parent), "meep mpi4py"
            ),
            Benchmark("scipy_cubature", script("scipy_cubature", "--program", undula), "scipy"),
            Benchmark("spectra", script("scipy_spectra", "--program", undula), "scipy pandas"),
            *([Benchmark("ranks", script("ranks", undula))] if shutil.which("mpirun") else []),
        ]
    windows = ["50000000^1", "16384^2", "1280^3+f32", "1024^3+f32"]
    return [
        *both,
        Benchmark("peers", script("peers"), "jax cupy"),
        Benchmark("lengths", program("condensate", "--alone", *(f"{n}^3" for n in LENGTHS))),
        Benchmark("windows", program("wave", *(f"{case}+quarter" for case in windows), "50000000^1+paper")),
        Benchmark("maxwell_window", program("maxwell", "1024^3+f32+variable+pml+quarter")),
        *(Benchmark(name, script("commands", undula, name)) for name in COMMAND_TABLES),
    ]


def output_of(benchmark: Benchmark) -> str | None:
    """It is shown as it comes. None if the benchmark fails."""
    with subprocess.Popen(benchmark.command, stdout=subprocess.PIPE, text=True) as process:
        lines = []
        for line in process.stdout or []:
            print(line, end="", flush=True)
            lines.append(line)
    return "".join(lines) if process.returncode == 0 else None


def measure(programs: Path, device: str, names: list[str], page: Page | None) -> tuple[set[str], list[str]]:
    """Gives the names of the benchmarks that were reached, and of those that failed."""
    found: dict[str, list[Row]] = {}
    reached, failed = set(), []
    for benchmark in benchmarks(programs, device):
        if names and benchmark.name not in ("machine", *names):
            continue
        print(f"\n## {benchmark.name}, on the {device.upper()}\n", flush=True)
        if missing := [module for module in benchmark.needs.split() if not importlib.util.find_spec(module)]:
            print(f"Skipped: this Python has no {' and no '.join(missing)}.")
        elif (output := output_of(benchmark)) is not None:
            found[benchmark.name] = rows_in(output)
            if page:
                page.update(benchmark.name, device, found)
        elif benchmark.name == "machine":
            print(f"So the benchmarks of the {device.upper()} are left out.")
            break
        else:
            failed.append(f"{benchmark.name} ({device})")
        reached.add(benchmark.name)
    return reached, failed


def main() -> None:
    known = {device: [each.name for each in benchmarks(HERE, device)] for device in summary.ENTRIES}
    listing = "\n".join(textwrap.fill(f"{device}: {' '.join(names)}", 80) for device, names in known.items())
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=listing)
    parser.add_argument("--device", choices=list(known), help="by default both")
    parser.add_argument("--print-only", action="store_true", help="leave the page as it is")
    parser.add_argument("--page", type=Path, default=PAGE, help="a copy to rewrite; the charts go beside it")
    parser.add_argument("--programs", type=Path, default=HERE.parent / "build/bin")
    options = parser.parse_args()
    devices = [options.device] if options.device else list(known)
    if unknown := set(options.names).difference(*(known[device] for device in devices)):
        parser.error(f"there is no benchmark {min(unknown)} for {' or '.join(devices)}; --help lists them")
    if not (options.programs / "bench_machine").exists():
        parser.error(f"{options.programs} has no benchmarks; scripts/bench builds them")

    page = None if options.print_only else Page(options.page)
    results = [measure(options.programs.resolve(), device, options.names, page) for device in devices]
    failed = [name for _, names in results for name in names]
    failed += sorted({"machine", *options.names}.difference(*(reached for reached, _ in results)))
    if failed:
        raise SystemExit(f"These failed or lack their device, so their figures stay: {', '.join(failed)}")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        raise SystemExit("Stopped. What was measured is on the page.") from None
