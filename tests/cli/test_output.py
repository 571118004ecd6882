"""What a run leaves behind, also when it ends badly."""

import csv
import json
import resource
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest


@pytest.mark.parametrize(("precision", "dtype"), [("f64", np.complex128), ("f32", np.complex64)])
def test_frames_are_indexed_t_x_y_with_named_coordinates(undula, device, precision, dtype):
    flags = ["--precision", precision, "--device", device]
    summary = undula.summary("output={ fields_every = 0.08, fields = ['psi', 'density'] }", flags=flags)

    with h5py.File(undula.folder / "plane.out" / "result.h5") as result:
        psi = result["psi"]
        assert (psi.shape, psi.dtype) == ((4, 48, 40), dtype)
        assert [dimension[0].name for dimension in psi.dims] == ["/t", "/x", "/y"]
        np.testing.assert_allclose(result["t"], [0, 0.08, 0.16, 0.2])
        x, y = np.meshgrid(result["x"], result["y"], indexing="ij")
        np.testing.assert_allclose(psi[0], np.exp(-((x - 1) ** 2 + y**2) / 2 + 0.5j * y), atol=1e-7)
        np.testing.assert_allclose(result["density"], abs(psi[:]) ** 2, atol=1e-6)
        center = np.average(x, weights=result["density"][-1])
        assert center == pytest.approx(summary["final"]["center"][0], abs=1e-6)
        assert result.attrs["undula_format"] == summary["format_version"] == 1
        assert json.loads(result.attrs["case"])["output"]["fields_every"] == 0.08


def test_the_summary_and_both_copies_of_the_table_agree(undula):
    summary = undula.summary("output.every=0.05")
    out = undula.folder / "plane.out"
    assert json.loads((out / "summary.json").read_text()) == summary

    header, *rows = csv.reader((out / "observables.csv").read_text().splitlines())
    assert header[:3] == ["t [m l^2/hbar]", "mass [1]", "energy [hbar^2/(m l^2)]"]
    with h5py.File(out / "result.h5") as result:
        assert result["psi"].shape == (1, 48, 40)
        for title, column in zip(header, np.array(rows, dtype=float).T, strict=True):
            np.testing.assert_array_equal(result["observables"][title.split()[0]], column)
        assert result["observables/energy"][-1] == summary["final"]["energy"]
    assert len(rows) == 5
    assert sum(summary["final"]["parts"].values()) == pytest.approx(summary["final"]["energy"], rel=1e-15)


def test_a_result_is_replaced_only_by_force_and_only_by_a_good_case(undula):
    undula("run", "plane.toml")
    kept = undula.folder / "plane.out" / "result.h5"
    before = kept.read_bytes()
    assert "--force" in undula("run", "plane.toml", status=2).stderr
    undula.refusal("model.potential=1/x")
    undula("run", "plane.toml", "--force", "--dry-run")
    assert kept.read_bytes() == before
    assert "not a folder" in undula("run", "plane.toml", "--out", "plane.toml/out", status=2).stderr


def test_a_failed_run_keeps_its_good_frames(undula, device):
    flags = ["--device", device]
    summary = undula.summary(
        "model.potential=sqrt(0.125 - t)", "output.fields_every=0.05", flags=flags, status=1
    )
    assert summary["status"] == "failed"
    assert json.loads((undula.folder / "plane.out" / "summary.json").read_text()) == summary
    with h5py.File(undula.folder / "plane.out" / "result.h5") as result:
        np.testing.assert_allclose(result["t"], [0, 0.05, 0.1])
        assert np.isfinite(result["psi"]).all()


def test_a_write_that_fails_ends_the_run_with_its_reason(undula):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    done = undula(
        "run", "plane.toml", "--set", "output.fields_every=0.01", status=1, preexec_fn=limit_file_size
    )
    assert "result.h5" in done.stderr
    assert json.loads((undula.folder / "plane.out" / "summary.json").read_text())["status"] == "failed"


def start_long_run(undula):
    """Returns once the run has shown its progress."""
    arguments = ["run", "plane.toml", "--json", "--set", "evolve.t_end=1e6", "--set", "output.fields_every=5"]
    process = subprocess.Popen(
        [undula.path, *arguments],
        cwd=undula.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert any(" left" in line for line in process.stderr)
    return process


def test_a_run_keeps_its_folder_and_on_an_interrupt_its_last_state(undula):
    process = start_long_run(undula)
    assert "another run" in undula.refusal()
    process.send_signal(signal.SIGINT)
    summary = json.loads(process.communicate()[0])
    assert (process.returncode, summary["status"]) == (3, "stopped")
    with h5py.File(undula.folder / "plane.out" / "result.h5") as result:
        assert result["t"][-1] == summary["t"] > 0


def test_frames_survive_a_kill(undula):
    process = start_long_run(undula)
    time.sleep(0.05)
    process.kill()
    process.communicate()
    with h5py.File(undula.folder / "plane.out" / "result.h5") as result:
        masses = (abs(result["psi"][: len(result["t"])]) ** 2).sum(axis=(1, 2))
    np.testing.assert_allclose(masses, masses[0], rtol=1e-9)
