"""The command that writes the performance page, on stand-ins for the benchmarks that print fixed figures."""

import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

MACHINE = "| Device | Memory, GB/s | f64, Gflop/s |\n|---|---|---|\n| NVIDIA X1 40GB | 1000 | 10000 |"
STEPS = "| Case | Undula, ms | Baseline | ms |\n|---|---|---|---|\n| 256^3 | 2 | cuFFT | 5 |"


@pytest.fixture
def run_all(tmp_path):
    shutil.copy(ROOT / "docs/performance.md", tmp_path)
    for name, script in {
        "machine": f"echo '{MACHINE}'",
        "condensate": f"echo '{STEPS}'",
        "wave": "exit 1",
    }.items():
        program = tmp_path / f"bench_{name}"
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    def run(*names):
        command = [
            sys.executable,
            ROOT / "bench/run_all.py",
            "--programs",
            tmp_path,
            "--device",
            "gpu",
            *names,
        ]
        return subprocess.run(
            [*command, "--page", tmp_path / "performance.md"], capture_output=True, text=True
        )

    return run


def changed_lines(folder):
    old, new = ((place / "performance.md").read_text().splitlines() for place in (ROOT / "docs", folder))
    return [line for line in old if line not in new], [line for line in new if line not in old]


def test_a_measured_row_replaces_its_own_and_no_other(run_all, tmp_path):
    assert run_all("condensate").returncode == 0
    gone, added = changed_lines(tmp_path)
    assert [line.split("|")[1] for line in gone] == [" Condensate, 256³ "]
    floor = 64 * 256**3 / 1000e6
    assert added == [
        f"| Condensate, 256³ | X1 | ms | 2 | 5 | 2.5 |  | {floor:.3g} |",
        "| X1 | 1000 | 10000 |",
    ]
    assert "Condensate, 256³" in (tmp_path / "performance.svg").read_text()


def test_a_benchmark_that_fails_or_is_unknown_is_named_and_changes_nothing(run_all, tmp_path):
    for name in ("wave", "waves"):
        done = run_all(name)
        assert done.returncode != 0
        assert name in done.stderr.splitlines()[-1]
        assert changed_lines(tmp_path) == ([], [])


def test_a_page_that_has_lost_a_mark_is_refused_before_it_loses_more(run_all, tmp_path):
    page = tmp_path / "performance.md"
    damaged = page.read_text().replace("<!-- end -->", "", 1)
    page.write_text(damaged)
    done = run_all("condensate")
    assert "<!-- summary -->" in done.stderr
    assert (done.stdout, page.read_text()) == ("", damaged)
