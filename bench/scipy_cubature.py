"""Times scipy.integrate.cubature beside Undula on Sokurov's test integral, to 1e-10 on one core.

    python3 bench/scipy_cubature.py [--program build/bin/undula]

Undula's time is that of its summary: a fresh process, from reading the formula to the result.
"""

import argparse
import json
import statistics
import subprocess
import time

import numpy as np
from scipy.integrate import cubature

EXACT = -0.43067614692217996
ROUNDS = 15


def by_scipy(rule: str) -> tuple[float, float]:
    start = time.perf_counter()
    found = cubature(
        lambda p: np.sin(np.exp(p[:, 0]) + np.exp(p[:, 1])), [0, 0], [5, 5], rule=rule, atol=1e-10, rtol=1e-10
    )
    return time.perf_counter() - start, float(found.estimate)


def by_undula(program: str) -> tuple[float, float]:
    command = [program, "integrate", "sin(exp(x) + exp(y))", "x=0:5", "y=0:5", "--threads", "1", "--json"]
    summary = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return summary["seconds"], summary["value"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bin/undula")
    program = parser.parse_args().program
    rounds = [(by_undula(program), by_scipy("gk21"), by_scipy("gk15")) for _ in range(ROUNDS)]
    for name, runs in zip(["Undula", "SciPy, gk21", "SciPy, gk15"], zip(*rounds, strict=True), strict=True):
        median = statistics.median(seconds for seconds, _ in runs)
        print(f"{name:12}{1e3 * median:8.2f} ms, error {runs[0][1] - EXACT:.1e}")


if __name__ == "__main__":
    main()
