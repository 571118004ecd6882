"""Times stepping from Python beside the program, and a batch of samples through scattering.Model.

Usage: python_stepping.py PROGRAM cpu|gpu
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import undula

ROUNDS = 7
SECONDS = 1.0
"""Of stepping, for each contender in each round."""

CONDENSATE = """solver = "gpe"
grid = {{ points = [{0}, {0}, {0}], box = [[-8, 8], [-8, 8], [-8, 8]] }}
model = {{ trap = [1, 1, 1], contact = 10 }}
evolve = {{ dt = 0.001, t_end = {1}e-3, order = 2 }}
output = {{ fields = [] }}
"""
WAVE = """solver = "wave"
grid = {{ points = [{0}, {0}], box = [[0, {0}], [0, {0}]] }}
medium = {{ speed = 1 }}
initial = {{ u = "sin(x/9)*sin(y/7)" }}
time = {{ dt = 0.5, steps = {1} }}
output = {{ fields = [] }}
"""


def program_seconds(program: str, case: str, device: str) -> float:
    """For one step, as the summary gives it: without setting up or measuring."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "case.toml").write_text(case)
        command = [
            program,
            "run",
            f"{folder}/case.toml",
            "--out",
            f"{folder}/out",
            "--device",
            device,
            "--json",
            "--quiet",
        ]
        summary = json.loads(subprocess.check_output(command))
    if summary["solver"] == "gpe":
        return float(summary["ms_per_step"] / 1e3)
    return float(
        np.prod(undula.run(case, dry_run=True).case["grid"]["points"]) / summary["gcells_per_s"] / 1e9
    )


def python_seconds(case: str, device: str, steps: int, steps_per_call: int) -> float:
    """For one step, by the wall clock, with all of the simulation's own checks."""
    sim: undula.gpe.Simulation | undula.wave.Simulation
    if "gpe" in case:
        sim, dt = undula.gpe.Simulation(case, device=device), 0.001
    else:
        sim, dt = undula.wave.Simulation(case, device=device), 0.5
    start = time.perf_counter()
    for step in range(steps_per_call, steps + 1, steps_per_call):
        sim.advance_to(step * dt)
    sim.observables() if isinstance(sim, undula.gpe.Simulation) else sim.receivers()  # waits for a GPU
    return (time.perf_counter() - start) / steps


def stepping(program: str, device: str) -> None:
    print(
        "| Case | Program, ms a step | One call | 100 steps a call | One step a call |\n|---|---|---|---|---|"
    )
    large = device == "gpu"
    for title, text, points in [
        ("Condensate, {}³", CONDENSATE, 64),
        ("Condensate, {}³", CONDENSATE, 256 if large else 128),
        ("Wave, {}²", WAVE, 16384 if large else 2048),
    ]:
        steps = 100 * max(
            round(SECONDS / program_seconds(program, text.format(points, 200), device) / 100), 10
        )
        case = text.format(points, steps)
        rounds = [
            [
                program_seconds(program, case, device),
                *(python_seconds(case, device, steps, n) for n in (steps, 100, 1)),
            ]
            for _ in range(ROUNDS)
        ]
        theirs, *ours = (statistics.median(column) for column in zip(*rounds, strict=True))
        changes = " | ".join(f"{100 * (seconds / theirs - 1):+.1f} %" for seconds in ours)
        print(f"| {title.format(points)} | {1e3 * theirs:.3g} | {changes} |", flush=True)


def median_seconds(call: Callable[..., object], *arguments: object) -> float:
    seconds = []
    for _ in range(2 * ROUNDS + 1):
        start = time.perf_counter()
        call(*arguments)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def sampling(device: str) -> None:
    sizes = (1, 32, 1024, 100_000)
    print("\n| Free couplings, ms for a batch of |", " | ".join(map(str, sizes)), "|\n|---|---|---|---|---|")
    contacts = ["Ct_1S0", "C_1S0", "Ct_3S1", "C_3S1", "C_3S1_3D1"]
    for title, free in [("Five contacts", contacts), ("With c1, c3 and c4", [*contacts, "c1", "c3", "c4"])]:
        model = undula.scattering.Model(undula.example("calibration"), free, device=device)
        batches = (
            model.start * np.random.default_rng(0).normal(1, 0.01, (size, len(free))) for size in sizes
        )
        times = (f"{1e3 * median_seconds(model.log_posterior, batch):.3g}" for batch in batches)
        print(f"| {title} |", " | ".join(times), "|", flush=True)


if __name__ == "__main__":
    stepping(*sys.argv[1:])
    sampling(sys.argv[2])
