"""Times `undula spectrum` beside scipy.signal.welch and pandas.read_csv, on the same files and cores.

    python3 bench/scipy_spectra.py [--program build/bin/undula] [--device cpu] [welch] [text]

Undula's time is that of the whole process. SciPy has its samples in memory already, and pandas only reads,
so text is timed both as a dry run, which reads and checks it, and up to the peaks. The files are in the page
cache.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import fft, signal

CORES = len(os.sched_getaffinity(0))


def race(name: str, *contenders: Callable[[], Any]) -> list[Any]:
    """Prints the median times of contenders that take turns, and the speed-ups on the last."""
    times: list[list[float]] = [[] for _ in contenders]
    results = [None for _ in contenders]
    while len(times[0]) < 9 and sum(map(sum, times)) < 20:
        for n, contender in enumerate(contenders):
            start = time.perf_counter()
            results[n] = contender()
            times[n].append(time.perf_counter() - start)
    *ours, theirs = map(statistics.median, times)
    cells = [f"{own:.3f} s, {theirs / own:.1f} times as fast" for own in ours]
    print(f"| {name} | {theirs:.3f} s | {' | '.join(cells)} |", flush=True)
    return results


def spectrum(command: list[str], *words: object) -> dict[str, Any]:
    summary: dict[str, Any] = json.loads(subprocess.check_output([*command, "--json", *map(str, words)]))
    return summary


def tone_in_noise(count: int) -> np.ndarray:
    samples = np.random.default_rng(0).normal(size=count)
    samples += np.cos(0.4 * np.arange(count))
    return samples


def compare_welch(command: list[str], folder: Path) -> None:
    samples = tone_in_noise(10**8)
    np.save(folder / "x.npy", samples)
    for segment in (256, 4096, 65536):
        ours = partial(spectrum, command, folder / "x.npy", "--rate", 1, "--segment", segment)
        with fft.set_workers(CORES):
            summary, (_, density) = race(
                f"Welch, segments of {segment}", ours, partial(signal.welch, samples, nperseg=segment)
            )
        np.testing.assert_allclose(summary["channels"][0]["peaks"][0]["density"], density.max(), rtol=1e-10)


def compare_text(command: list[str], folder: Path) -> None:
    import pandas as pd

    count = 3_000_000
    t, v = np.arange(count) * 1e-6, tone_in_noise(count)
    layouts: dict[str, tuple[dict[str, Any], str, dict[str, Any]]] = {
        "Time and a channel, 9 digits": ({"t": t, "u": v}, "%.8e", {}),
        "The same, 19 digits": ({"t": t, "u": v}, "%.18e", {}),
        "Time and four channels, decimal commas": (
            {"t": t, "u": v, "a": -v, "b": 2 * v, "c": v + 1},
            "%.6f",
            {"sep": ";", "decimal": ","},
        ),
        "One column of integers": ({"u": (100 * v).astype(int)}, "%d", {}),
        "Time and a channel, in quotes": ({"t": t, "u": v}, "%.6f", {"quoting": csv.QUOTE_ALL}),
        "Time and a channel, in UTF-16": ({"t": t, "u": v}, "%.6f", {"encoding": "utf-16"}),
        "Dates and a channel": (
            {"t": np.datetime64("2024-03-01", "us") + np.arange(count), "u": v},
            "%.6f",
            {},
        ),
    }
    for name, (columns, digits, dialect) in layouts.items():
        file = folder / "x.csv"
        pd.DataFrame(columns).to_csv(file, index=False, float_format=digits, **dialect)
        ours = partial(spectrum, command, file, "--rate", 1e6, "--method", "welch")
        label = f"{name}, {file.stat().st_size / 1e6:.0f} MB"
        _, summary, frame = race(
            label, partial(ours, "--dry-run"), ours, partial(pd.read_csv, file, **dialect)
        )
        np.testing.assert_allclose(
            summary["channels"][0]["rms"], np.sqrt(np.mean(frame["u"] ** 2)), rtol=1e-10
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bin/undula")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("parts", nargs="*", default=["welch", "text"])
    options = parser.parse_args()
    print(f"{CORES} cores\n| Case | Python | Undula |")
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts:
            compare = {"welch": compare_welch, "text": compare_text}[part]
            compare([options.program, "spectrum", "--device", options.device], Path(folder))


if __name__ == "__main__":
    main()
