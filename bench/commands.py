"""Times the examples as whole commands, and prints Markdown tables.

    python3 bench/commands.py build/bin/undula [--device gpu|cpu] [devices] [shares] [output] [growth]

devices: each example as it comes, on both devices, and the one that `auto` takes.
shares: where the time goes at a realistic size, by the program's own account (UNDULA_TRACE).
output: what observables every 20 steps and frames every 500 add to the steps.
growth: time and memory with ten times the work.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markdown_tables import print_heading, print_row

EXAMPLES = Path(__file__).parents[1] / "examples"

# An example, and the keys that change. Those that are not here are as large as their kind gets.
REALISTIC = {
    "rotating-dipolar": "grid.points=[256,256,256] evolve.dt=0.002 evolve.order=2 evolve.t_end=2",
    "predictor-corrector": "grid.points=[128,128,128] evolve.t_end=0.5 evolve.dt=5e-4",
    "snake-instability": "grid.points=[1024,1024] evolve.dt=1e-4 evolve.t_end=0.8",
    "driven-trap": "grid.points=[1024,768] evolve.dt=1e-4 evolve.t_end=1",
    "dysprosium-droplet": "grid.points=[128,128,192]",
    "vortex-lattice": "grid.points=[256,256]",
    "supersolid": "",
    "layered-medium": "grid.points=[6001,3001]",
    "beyond-memory": "grid.points=[1201,289,289] time.dt=0.13 schedule.memory='1GiB'",
    "pyramid-paper": "",
    "mie-sphere": "grid.points=[181,181,181]",
    "waveguide-bend": "grid.points=[1121,961]",
    "calibration": "scan.count=1e10",
    "singlet-phases": "kinematics.energies.count=1000000",
    "cubature-paper": "intervals=262144",
}

WITH_OUTPUT = [
    ("rotating-dipolar", "256^3, order 2", REALISTIC["rotating-dipolar"]),
    ("rotating-dipolar", "128^3", "grid.points=[128,128,128] evolve.dt=0.002 evolve.t_end=2"),
    ("predictor-corrector", "128^3", REALISTIC["predictor-corrector"]),
    ("snake-instability", "1024^2", REALISTIC["snake-instability"]),
    ("driven-trap", "1024 x 768", REALISTIC["driven-trap"]),
    ("contact", "256^3", "evolve.t_end=1"),
    ("contact", "256^3, order 2", "evolve.order=2"),
    ("layered-medium", "6001 x 3001", REALISTIC["layered-medium"]),
    ("mie-sphere", "181^3", REALISTIC["mie-sphere"]),
    ("waveguide-bend", "1121 x 961", REALISTIC["waveguide-bend"]),
]

# The case, what grows, and its keys before and after.
GROWTH = [
    ("contact", "points", "evolve.t_end=0.02", "evolve.t_end=0.02 grid.points=[560,560,540]"),
    ("driven-trap", "rows", "evolve.t_end=40 output.every=0.01", "evolve.t_end=400 output.every=0.01"),
    ("soliton-collision", "frames", "output.fields_every=0.1", "output.fields_every=0.01"),
    ("layered-medium", "points", "grid.points=[3001,1501] time.t_end=0.2 time.dt=5e-5",
     "grid.points=[9501,4751] time.t_end=0.2 time.dt=5e-5"),
    ("layered-medium", "receivers", "receiver.0.positions.count=1000", "receiver.0.positions.count=10000"),
    ("waveguide-bend", "wavelengths", "output.wavelengths.count=300", "output.wavelengths.count=3000"),
    ("singlet-phases", "energies", "kinematics.energies.count=1000000", "kinematics.energies.count=10000000"),
    ("calibration", "draws", "posterior.draws=1000", "posterior.draws=10000"),
]  # fmt: skip

PHASES = {
    "Start": ["seek GPU", "load kernel"],
    "Set-up": ["set up"],
    "Work": ["step", "ground state", "coarse grid", "solve", "tabulate potential"],
    "Observables": ["measure", "find vortices"],
    "Output": ["write frame", "last frame", "write tables", "checkpoint"],
}


@dataclass
class Run:
    seconds: float
    peak_bytes: int  # of the host
    phases: dict[str, float]
    summary: dict[str, Any]

    def time_in(self, group: str) -> float:
        """Time outside the run is start. Unnamed time in it is set-up, if the solver names its steps."""
        own = sum(self.phases.get(phase, 0) for phase in PHASES[group])
        if group == "Start":
            return own + self.seconds - sum(self.phases.values())
        rest = "Set-up" if "set up" in self.phases else "Work"
        return own + (self.phases["other"] if group == rest else 0)


class Program:
    def __init__(self, path: str, device: str) -> None:
        self.path, self.device = path, device

    def run(self, name: str, keys: str = "", *flags: str, device: str = "", cache: str = "") -> Run:
        case = EXAMPLES / f"{name}.toml" if name != "contact" else Path(__file__).with_name("contact.toml")
        command = [
            self.path,
            "run",
            str(case),
            "--json",
            "--quiet",
            "--device",
            device or self.device,
            *flags,
        ]
        command += [f"--set={key}" for key in keys.split()]
        with tempfile.TemporaryDirectory() as folder:
            environment = {
                **os.environ,
                "UNDULA_TRACE": "1",
                **({"UNDULA_CACHE_DIR": cache} if cache else {}),
            }
            out, err = Path(folder, "stdout"), Path(folder, "stderr")
            with out.open("w") as stdout, err.open("w") as stderr:
                start = time.perf_counter()
                child = subprocess.Popen(
                    [*command, "--out", f"{folder}/out"], stdout=stdout, stderr=stderr, env=environment
                )
                _, child.returncode, usage = os.wait4(child.pid, 0)
                seconds = time.perf_counter() - start
            if child.returncode != 0:
                raise SystemExit(f"{' '.join(command)}\n{err.read_text()}")
            account = err.read_text().split("trace: run took")[1].splitlines()[0].partition(":")[2]
            phases = {name: float(s) for name, s in re.findall(r"(\w[\w ]*) ([\d.]+) s", account)}
            return Run(seconds, 1024 * usage.ru_maxrss, phases, json.loads(out.read_text()))

    def warm_run(self, name: str, keys: str = "", device: str = "") -> Run:
        """It is run again if it had to wait for the compiler."""
        run = self.run(name, keys, device=device)
        return run if run.phases.get("load kernel", 0) < 0.05 else self.run(name, keys, device=device)

    def choice(self, name: str, keys: str = "") -> str:
        return str(self.run(name, keys, "--dry-run", device="auto").summary["device"])


def devices(program: Program) -> None:
    print_heading("Example", "CPU, s", "GPU, s", "`auto` takes")
    for name in sorted(path.stem for path in EXAMPLES.glob("*.toml")):
        times = [program.warm_run(name, device=each).seconds for each in ("cpu", "gpu")]
        print_row(name, *(f"{seconds:.2f}" for seconds in times), program.choice(name).upper())


def shares(program: Program) -> None:
    print_heading("Example", "Size", "First time, s", "Later, s", *(f"{group}, %" for group in PHASES))
    for name, keys in REALISTIC.items():
        with tempfile.TemporaryDirectory() as cache:
            first, run = (program.run(name, keys, cache=cache) for _ in range(2))
        size = keys.split()[0].split("=")[1].strip("[]").replace(",", " x ") if keys else "as it comes"
        parts = (f"{100 * run.time_in(group) / run.seconds:.0f}" for group in PHASES)
        print_row(name, size, f"{first.seconds:.1f}", f"{run.seconds:.2f}", *parts)


def output(program: Program) -> None:
    """The last frame is left out, since every run waits for that one."""
    print_heading("Case", "Size", "Steps, s", "Observables add, %", "Frames add, %", "Their rate, GB/s")
    for name, size, keys in WITH_OUTPUT:
        plan = program.run(name, keys, "--dry-run").summary
        dt = float(dict(key.split("=") for key in keys.split()).get("evolve.dt", plan.get("dt", 1e-3)))
        keys += f" output.every={20 * dt}" if plan["solver"] == "gpe" else ""
        keys += " output.checkpoint_every='never'"
        bare = program.warm_run(name, f"{keys} output.fields=[]")
        run = program.run(name, f"{keys} output.fields_every={500 * dt}")
        steps = bare.time_in("Work")
        looks = bare.time_in("Observables") + bare.time_in("Output")
        frames = sum(map(run.time_in, ("Work", "Observables", "Output"))) - steps - looks
        frames -= run.phases.get("last frame", 0)
        written = run.summary["plan"]["output_bytes"] * run.summary["steps"] / run.summary["plan"]["steps"]
        added = (f"{100 * seconds / steps:.1f}" for seconds in (looks, frames))
        print_row(name, size, f"{steps:.2f}", *added, f"{1e-9 * written / steps:.2f}")


def growth(program: Program) -> None:
    print_heading("Case", "Ten times the", "Device", "Time, s", "Times", "Host memory, MB", "Times")
    for name, what, *sizes in GROWTH:
        device = program.choice(name, sizes[1])
        small, large = (program.warm_run(name, keys, device) for keys in sizes)
        print_row(
            name,
            what,
            device.upper(),
            f"{small.seconds:.2f}",
            f"{large.seconds / small.seconds:.1f}",
            f"{small.peak_bytes / 1e6:.0f}",
            f"{large.peak_bytes / small.peak_bytes:.1f}",
        )


def main() -> None:
    tables: dict[str, Callable[[Program], None]] = {f.__name__: f for f in (devices, shares, output, growth)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("--device", default="gpu", help="for shares and output; by default the GPU")
    parser.add_argument("tables", nargs="*")
    options = parser.parse_intermixed_args()
    if unknown := set(options.tables) - set(tables):
        parser.error(f"there is no table {min(unknown)}; choose from {', '.join(tables)}")
    if not shutil.which(options.program):
        parser.error(f"there is no program {options.program}")
    for name in options.tables or tables:
        tables[name](Program(options.program, options.device))


if __name__ == "__main__":
    main()
