"""Times Devito's 3D wave step beside Undula's, on the same threads, and prints a Markdown table.

    python3 bench/devito_wave.py [--threads N] [--bench build/bin/bench_wave] [--points 512]

Devito compiles for this very processor, with OpenMP, and tunes its block sizes before it is timed.
"""

import argparse
import os
import statistics
import subprocess
from collections.abc import Callable

import numpy as np

STEPS = 20
ROUNDS = 3


def devito_timer(points: int, order: int, variable: bool) -> Callable[[], float]:
    """A function that takes some steps of a filled field, and returns their rate in Gcell/s."""
    import devito  # it reads the environment as it loads

    grid = devito.Grid(shape=(points,) * 3, extent=(points - 1.0,) * 3, dtype=np.float32)
    x, y, z = np.meshgrid(*[np.arange(points, dtype=np.float32)] * 3, indexing="ij", sparse=True)
    u = devito.TimeFunction(name="u", grid=grid, time_order=2, space_order=order, save=devito.Buffer(2))
    u.data[:] = np.sin(0.37 * x + 0.53 * (y + 0.7 * z))
    k = 0.16
    if variable:
        k = devito.Function(name="k", grid=grid, space_order=0)
        k.data[:] = (0.4 * (0.9 + 0.1 * np.sin(0.01 * x + 0.02 * (y + 0.7 * z)))) ** 2
    update = devito.Eq(u.forward, 2 * u - u.backward + k * u.laplace)
    operator = devito.Operator(update, subs=grid.spacing_map)
    operator.apply(time_m=1, time_M=STEPS, autotune=("aggressive", "preemptive"))
    tuned = dict(operator._state["autotuning"][-1]["tuned"]) if "autotuning" in operator._state else {}

    def rate() -> float:
        summary = operator.apply(time_m=1, time_M=STEPS, **tuned)
        return 1e-9 * points**3 * STEPS / float(sum(section.time for section in summary.values()))

    return rate


def undula_rate(bench: str, threads: int, case: str) -> float:
    command = [bench, "cpu", "--alone", "--threads", str(threads), case]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(table.splitlines()[-1].split("|")[3])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--bench", default="build/bin/bench_wave")
    parser.add_argument("--points", type=int, default=512)
    options = parser.parse_args()
    os.environ.update(DEVITO_LANGUAGE="openmp", DEVITO_LOGGING="ERROR", OMP_NUM_THREADS=str(options.threads))

    print("| Case | Undula, Gcell/s | Devito | Ratio |\n|---|---|---|---|")
    for order, variable in [(2, False), (4, True), (8, True)]:
        case = f"{options.points}^3+f32" + (f"+order{order}+variable" if variable else "")
        timer = devito_timer(options.points, order, variable)
        theirs = [timer() for _ in range(ROUNDS)]
        ours = undula_rate(options.bench, options.threads, case)
        rival = statistics.median(theirs + [timer() for _ in range(ROUNDS)])
        print(f"| {case} | {ours:.3g} | {rival:.3g} | {ours / rival:.2f} |", flush=True)


if __name__ == "__main__":
    main()
