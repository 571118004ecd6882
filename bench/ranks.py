"""Strong scaling over MPI ranks, beside threads on the same cores, and the cost of a checkpoint.

    python3 bench/ranks.py build/bin/undula [--device gpu] [--cores 1,2,4,8,16] [--only NAME] [--traffic]

The contenders take turns, and each figure is the best of three runs, by the program's own clock.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

CONDENSATE = """
solver = "gpe"
grid = { points = [256, 256, 256], box = [[-8, 8], [-8, 8], [-8, 8]] }
model = { trap = [1, 1.1, 1.2], contact = 100 }
evolve = { t_end = 0.04, dt = 0.001, order = 2 }
output = { fields = [], every = 1, checkpoint_every = "never" }
"""
WAVE = """
solver = "wave"
grid = { points = [512, 512, 512], box = [[0, 511], [0, 511], [0, 511]] }
medium.speed = 1
time.steps = 96
source = [{ position = [250, 250, 250], signal = "sin(t/3)" }]
output = { fields = [], checkpoint_every = "never" }
"""
CASES = {
    "contact": (CONDENSATE, []),
    "rotating": (CONDENSATE, ["model.rotation=0.5"]),
    "dipolar": (CONDENSATE, ["model.rotation=0.5", "model.dipolar.strength=20", "evolve.t_end=0.012"]),
    "wave": (WAVE, []),
    "wave, order 8, PML": (WAVE, ["scheme.order=8", "boundary.all=pml", "time.steps=24"]),
}


class Program:
    def __init__(self, path: Path, device: str, folder: Path) -> None:
        self.command = [str(path.resolve()), "run", "case.toml", "--force", "--json", "--device", device]
        self.folder = folder

    def summary(
        self,
        case: str,
        assignments: list[str],
        ranks: int,
        threads: int,
        settings: dict[str, str] | None = None,
    ) -> dict[str, Any]:
        (self.folder / "case.toml").write_text(case)
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
        sets = [word for assignment in assignments for word in ("--set", assignment)]
        command = [
            *(launcher if ranks > 1 else []),
            *self.command,
            "--threads",
            str(threads),
            "--quiet",
            *sets,
        ]
        return dict(
            json.loads(subprocess.check_output(command, cwd=self.folder, env=os.environ | (settings or {})))
        )

    def step_ms(self, name: str, ranks: int, threads: int) -> float:
        summary = self.summary(*CASES[name], ranks, threads)
        return float(summary.get("ms_per_step") or 1e-6 * 512**3 / summary["gcells_per_s"])


def scaling(program: Program, name: str, cores: list[int], rounds: int) -> None:
    contenders = sorted({(1, count) for count in cores} | {(count, 1) for count in cores})
    turns = [{each: program.step_ms(name, *each) for each in contenders} for _ in range(rounds)]
    best = {each: min(turn[each] for turn in turns) for each in contenders}
    for count in cores:
        threads, ranks = best[1, count], best[count, 1]
        print(
            f"{name:20} {count:3} cores: {threads:8.2f} ms a step as threads, {ranks:8.2f} as ranks, "
            f"which is {100 * threads / ranks:3.0f} % of that speed",
            flush=True,
        )


def traffic(program: Program, name: str) -> None:
    """What the second of four ranks sends in a step, as Open MPI counts it: the difference of two runs."""
    case, assignments = CASES[name]

    def sent(steps: int) -> int:
        length = f"time.steps={steps}" if case is WAVE else f"evolve.t_end={steps / 1000}"
        counting = {"enable": "2", "enable_output": "3", "filename": "sent"}
        settings = {f"OMPI_MCA_pml_monitoring_{key}": value for key, value in counting.items()}
        program.summary(case, [*assignments, length], 4, 1, settings)
        lines = (program.folder / "sent.1.prof").read_text().splitlines()
        return sum(int(line.split()[3]) for line in lines if line.startswith("E"))

    # Both runs end on the same side, and after whole exchanges of halos.
    steps = 24 if case is WAVE else 4
    print(
        f"{name:20} 4 ranks: each sends {(sent(2 * steps) - sent(steps)) / steps / 1e6:.2f} MB a step",
        flush=True,
    )


def checkpoint_cost(program: Program, ranks: int, rounds: int) -> None:
    """A run of one step leaves one checkpoint."""

    def seconds(every: str) -> float:
        assignments = ["evolve.t_end=0.001", f"output.checkpoint_every={every}"]
        return float(program.summary(CONDENSATE, assignments, ranks, 1)["seconds"])

    turns = [(seconds("never"), seconds("10min")) for _ in range(rounds)]
    cost = min(with_one for _, with_one in turns) - min(without for without, _ in turns)
    print(
        f"checkpoint, {ranks} ranks: {cost:.2f} s, which is {100 * cost / 600:.3f} % of ten minutes",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument(
        "--cores", default=",".join(str(2**n) for n in range(len(os.sched_getaffinity(0)).bit_length()))
    )
    parser.add_argument("--only", action="append", choices=[*CASES, "checkpoint"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--traffic", action="store_true", help="count bytes in place of time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=".") as folder:
        program = Program(options.program, options.device, Path(folder))
        for name in options.only or [*CASES, "checkpoint"]:
            if name in CASES and options.traffic:
                traffic(program, name)
            elif name in CASES:
                scaling(program, name, [int(count) for count in options.cores.split(",")], options.rounds)
            else:
                for ranks in (1, 2):
                    checkpoint_cost(program, ranks, options.rounds)


if __name__ == "__main__":
    main()
