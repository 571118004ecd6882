"""Repeats tables 5.1 and 5.2 of Li's notes and their run to t = 20, beside the notes' figures.

Usage: published_runs.py PROGRAM [FLAGS FOR EVERY RUN]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

CASE = Path(__file__).parents[1] / "examples" / "predictor-corrector.toml"

# Points, dt and t_end; then the notes' seconds, megabytes, mass error and energy error.
RUNS = [
    (32, 1e-3, 1, 0.90, 237, 5.5366e-13, 1.654609e-7),
    (64, 1e-3, 1, 3.67, 329, 3.6837e-13, 1.654654e-7),
    (128, 1e-3, 1, 27.77, 1141, 7.7182e-13, 1.654661e-7),
    (256, 1e-3, 1, 249.18, 7637, 6.8826e-12, 1.654668e-7),
    (128, 5e-4, 1, 55.75, 1141, 9.6289e-13, 4.136790e-8),
    (128, 2.5e-4, 1, 112.81, 1141, 1.3539e-12, 1.034407e-8),
    (128, 1.25e-4, 1, 228.50, 1141, 2.2607e-12, 2.589687e-9),
    (128, 1e-3, 20, 573.18, 1141, 5.0438e-12, 1.275846e-7),
]


def main(program: str, *flags: str) -> None:
    titles = [f"{title} | Notes" for title in ("Energy error", "Mass error", "Seconds", "MiB")]
    print("| Grid | dt | t |", " | ".join(titles), "|\n" + "|---" * 11 + "|")
    for points, dt, t_end, seconds, megabytes, mass, energy in RUNS:
        settings = {"grid.points": [points] * 3, "evolve.dt": dt, "evolve.t_end": t_end, "output.fields": []}
        sets = [f"--set={key}={value}" for key, value in settings.items()]
        with tempfile.TemporaryDirectory() as out:
            command = [program, "run", str(CASE), "--json", "--out", out, *sets, *flags]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.stderr)
        ours = json.loads(done.stdout)
        stepping = ours["ms_per_step"] * ours["steps"] / 1e3
        memory = ours["plan"]["device_bytes"] or ours["plan"]["host_bytes"]
        print(
            f"| {points}³ | {dt:g} | {t_end} | {ours['energy_drift']:.6e} | {energy:.6e} "
            f"| {abs(ours['mass_drift']):.1e} | {mass:.1e} "
            f"| {stepping:.2f} | {seconds:.2f} | {memory / 2**20:.0f} | {megabytes} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
