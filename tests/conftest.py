"""Tests of the program, the Python package and the installed library, driven from outside as a user would."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

os.environ["MPLBACKEND"] = "agg"
# A script's background job is born deaf to Ctrl-C, which is how some tests end an endless run.
signal.signal(signal.SIGINT, signal.default_int_handler)

ROOT = Path(__file__).parents[1]
BUILD = Path(os.environ.get("UNDULA_BUILD", ROOT / "build")).resolve()

PLANE = """
solver = "gpe"
[grid]
points = [48, 40]
box = [[-8, 8], [-6, 7]]
[model]
trap = [1, 1.5]
contact = 3
[initial]
psi = "exp(-((x - 1)^2 + y^2)/2 + 0.5*i*y)"
[evolve]
t_end = 0.2
dt = 0.01
"""


class Program:
    """The program, in a scratch folder that holds `plane.toml`."""

    path = BUILD / "bin" / "undula"

    def __init__(self, folder):
        self.folder = folder
        (folder / "plane.toml").write_text(PLANE)

    def __call__(self, *arguments, status=0, **options):
        done = subprocess.run(
            [self.path, *arguments], cwd=self.folder, capture_output=True, text=True, check=False, **options
        )
        assert done.returncode == status, done.stderr
        return done

    def peak_bytes(self, *arguments):
        """A run's most memory. A small process starts it, since a child begins at its parent's."""
        script = "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        script += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
        command = [sys.executable, "-c", script, self.path, *arguments, "--quiet"]
        return 1024 * int(subprocess.check_output(command, cwd=self.folder))

    def summary(self, *assignments, case="plane.toml", flags=(), status=0):
        sets = [word for assignment in assignments for word in ("--set", assignment)]
        return json.loads(self("run", case, "--json", "--force", *sets, *flags, status=status).stdout)

    def refusal(self, *assignments):
        """The message for a case that must be refused."""
        sets = [word for assignment in assignments for word in ("--set", assignment)]
        return self("run", "plane.toml", "--force", *sets, status=2).stderr


@pytest.fixture
def undula(tmp_path):
    return Program(tmp_path)


@pytest.fixture
def program(undula, monkeypatch):
    """The same, for tests in which `undula` is the package. They work in its folder."""
    monkeypatch.chdir(undula.folder)
    return undula


@pytest.fixture(params=["cpu", "gpu"])
def device(request, undula):
    gpu = json.loads(undula("info", "--json").stdout)["gpu"]
    if request.param == "gpu" and not gpu["cards"]:
        pytest.skip(gpu["obstacle"])
    return request.param
