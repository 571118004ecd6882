"""A GPU that cannot be used, and a cache of kernels that cannot be trusted."""

import json
import os
import subprocess
import sys

import pytest
from conftest import BUILD

LARGE = ["--set", "grid.points=[2048, 2048]", "--set", "evolve.t_end=100", "--dry-run", "--json"]


def test_an_old_driver_is_named_and_auto_takes_the_cpu(undula):
    if "nvrtc" not in undula("info").stdout:
        pytest.skip("this build has no GPU code")
    old = os.environ | {"LD_PRELOAD": str(BUILD / "lib" / "libundula_old_driver.so")}
    assert "update the driver" in undula("run", "plane.toml", "--device", "gpu", env=old, status=2).stderr
    summary = json.loads(undula("run", "plane.toml", *LARGE, env=old).stdout)
    assert summary["device"] == "cpu"
    assert "supports CUDA 11" in summary["warnings"][0]
    script = "import undula; undula.gpe.Simulation('plane.toml', {'grid.points': [2048, 2048]})"
    stepped = subprocess.run(
        [sys.executable, "-c", script], cwd=undula.folder, env=old, capture_output=True, check=True
    )
    assert b"supports CUDA 11" in stepped.stderr


def test_a_machine_without_a_gpu_needs_no_remark(undula):
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    summary = json.loads(undula("run", "plane.toml", *LARGE, env=hidden).stdout)
    assert (summary["device"], summary["warnings"]) == ("cpu", [])


def test_a_cache_that_is_shared_corrupt_or_not_writable_changes_no_result(undula, device):
    def finals(cache, count=1):
        runs = [
            subprocess.Popen(
                [undula.path, "run", "plane.toml", "--device", device, "--json", "--force", "--out", str(n)],
                cwd=undula.folder,
                env=os.environ | {"UNDULA_CACHE_DIR": cache},
                stdout=subprocess.PIPE,
            )
            for n in range(count)
        ]
        return [json.loads(run.communicate()[0])["final"] for run in runs]

    first, second = finals("cache", count=2)
    kernels = list(undula.folder.glob("cache/*"))
    assert bool(kernels) == (device == "gpu")
    for kernel in kernels:
        kernel.write_bytes(kernel.read_bytes()[:-100] + bytes(range(100)))
    assert [second, *finals("cache"), *finals("plane.toml/cache")] == [first] * 3
