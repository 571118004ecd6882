"""One tone, written as text in any layout."""

import json
from datetime import datetime, timedelta

import numpy as np
import pytest

COUNT = 1200  # more than the reader looks ahead
RATE = 1000


def tone(t):
    return 0.25 + 1.5 * np.cos(2 * np.pi * 62.3 * t + 1)


def rows(pattern, times=None):
    """`pattern` for each sample, with n, t, v, h, ms, us, mv, w (a second channel) and at (a date)."""
    times = np.arange(COUNT) / RATE if times is None else times
    start = datetime(2024, 3, 1, 23, 59, 59, 500_000)
    lines = []
    for n, t in enumerate(times):
        at = start + timedelta(seconds=float(t))
        v = tone(t)
        fields = {"n": n, "t": t, "v": v, "ms": 1e3 * t, "us": 1e6 * t, "mv": 1e3 * v, "w": -v, "at": at}
        lines.append(pattern.format(**fields, h=t / 3600) + "\n")
    return "".join(lines)


def commas(text):
    return text.replace(".", ",")


def with_line(text, number, line):
    lines = text.splitlines(keepends=True)
    lines[number - 1] = line + "\n"
    return "".join(lines)


def analysed(undula, text, *flags, status=0):
    (undula.folder / "x.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    done = undula("spectrum", "x.csv", "--json", *flags, status=status)
    return json.loads(done.stdout) if status == 0 else done.stderr


def assert_is_tone(channel, tolerance=1e-4):
    peak = channel["peaks"][0]
    assert (peak["frequency"], peak["amplitude"], peak["phase"]) == pytest.approx(
        (62.3, 1.5, 1), rel=tolerance
    )


PLAIN = rows("{t:.3f},{v:.6f}")
LONE = rows("{v:.6f}")
