"""Wave cases, through the program and its files."""

import csv
import json
import resource
import subprocess

import h5py
import numpy as np
import pytest

SHOT = """
solver = "wave"
grid = { points = [81, 51], box = [[0, 160], [-50, 50]] }
medium.speed = "2 + 0.5*(y > 20)"
scheme.order = 4
boundary = { x = "pml", y = "periodic" }
time.steps = 200
output = { fields_every = 30, frequencies = [0.03, 0.05] }

[[source]]
position = [60, 0]
signal = { ricker = 0.05 }

[[receiver]]
positions = { from = [80, -50], to = [80, 50], count = 51 }
"""


@pytest.fixture
def shot(undula):
    (undula.folder / "shot.toml").write_text(SHOT)
    return lambda *assignments, **options: undula.summary(*assignments, case="shot.toml", **options)


def test_the_files_hold_what_the_summary_says(undula, shot, device):
    summary = shot(flags=["--device", device])
    with h5py.File(undula.folder / "shot.out" / "result.h5") as result:
        u, traces = result["u"], result["traces/u"]
        assert [axis.keys() for axis in traces.dims] == [["t"], ["receiver"]]
        assert traces.shape == (201, 51)
        assert np.array_equal(result["y"], np.linspace(-50, 50, 51))
        assert result["t"][-1] == result["traces/t"][-1] == summary["t"]
        assert np.array_equal(u[-1, 40], traces[-1])
        assert np.array_equal(u[-1, :, 0], u[-1, :, -1])
        assert np.sum(u[-1] ** 2) == pytest.approx(summary["final"]["sum_squares"], rel=1e-13)
        assert list(result["receivers/peak"]) == [receiver["peak"] for receiver in summary["receivers"]]
        assert [result["spectra/re"][3], result["spectra/im"][3]] == summary["receivers"][1]["spectrum"][1]

        with (undula.folder / "shot.out" / "traces.csv").open() as file:
            header, *rows = csv.reader(file)
        assert header[:2] == ["t [t]", "u0 [u]"]
        assert np.array_equal(np.array(rows, dtype=float)[:, 1:], traces)


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_speed_from_a_file_equals_its_formula(undula, shot, order):
    speed = np.broadcast_to(2 + 0.5 * (np.linspace(-50, 50, 51) > 20), (81, 51))
    np.save(undula.folder / "c.npy", np.array(speed, dtype=np.float32, order=order))
    assert shot("medium.speed={ file = 'c.npy' }")["final"] == shot()["final"]


def test_a_run_can_start_from_an_earlier_frame(undula, shot):
    first = shot()
    (undula.folder / "shot.out").rename(undula.folder / "earlier")
    shot("initial.u={ file = 'earlier/result.h5' }", "source=[]")
    with h5py.File(undula.folder / "shot.out" / "result.h5") as result:
        assert np.abs(result["u"][0]).max() == first["final"]["max_abs"]


def test_the_table_shows_the_first_receivers(undula):
    (undula.folder / "shot.toml").write_text(SHOT)
    table = undula("run", "shot.toml").stdout
    assert "peak_time" in table
    assert "and 41 more" in table


def test_a_run_that_overflows_keeps_its_traces(undula, shot):
    summary = shot("source.0.signal=exp(3*t)", flags=["--precision", "f32"], status=1)
    assert "finite" in summary["failure"]
    assert json.loads((undula.folder / "shot.out" / "summary.json").read_text())["status"] == "failed"
    with h5py.File(undula.folder / "shot.out" / "result.h5") as result:
        assert len(result["traces/u"]) > 50
        assert np.isfinite(result["traces/u"]).all()
        assert np.isfinite(result["u"]).all()


def test_a_field_that_never_decays_stops_before_its_traces_fill_the_memory(undula):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))

    if subprocess.run(
        [undula.path, "example"], preexec_fn=limit, capture_output=True, check=False
    ).returncode:
        pytest.skip("this build cannot start in so little address space")
    (undula.folder / "shot.toml").write_text(SHOT)
    endless = ["time={ t_end = 1e9, until_decayed = 1e-6 }", "boundary={}", "output={}"]
    sets = [f"--set={key}" for key in (*endless, "receiver.0.positions.count=5000")]
    done = undula("run", "shot.toml", "--device=cpu", "--threads=1", *sets, preexec_fn=limit, status=1)
    assert "has not decayed" in done.stderr
    assert "traces_every" in done.stderr
