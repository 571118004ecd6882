"""Ground states, mixtures, stages and laboratory units, from the command line."""

import re

import h5py
import numpy as np
import pytest

GAS = """
solver = "gpe"
[grid]
points = [48, 48]
box = [[-8, 8], [-8, 8]]
[gas]
species = "Rb87"
number = [300, 100]
scattering_length = "10 a0"
trap = ["100 Hz", "100 Hz", "1 kHz"]
[ground_state]
starts = 2
tolerance = 1e-6
[[evolve]]
t_end = 0.5
dt = 0.02
[[evolve]]
t_end = 2
gas.trap = [0, 0, "1 kHz"]
grid = { points = [96, 80], box = [[-16, 16], [-14, 14]] }
[output]
fields = ["column_x"]
fields_every = 1
"""


def test_an_experiment_is_written_in_laboratory_units_and_drawn(undula):
    (undula.folder / "gas.toml").write_text(GAS)
    done = undula("run", "gas.toml")
    assert "warning" not in done.stderr
    assert re.search(r"^starts +energy +vortices", done.stdout, re.MULTILINE)

    folder = undula.folder / "gas.out"
    assert (folder / "vortices.csv").read_text() == "t [ms],x [um],y [um],charge [1],component [1]\n"
    header = (folder / "observables.csv").read_text().splitlines()[0]
    assert header.startswith("t [ms],mass [1],mass_0 [1],mass_1 [1],energy [Hz],mu [Hz]")
    with h5py.File(folder / "result.h5") as result:
        columns = result["column_x"]
        assert (columns.shape, columns.attrs["units"]) == ((3, 2, 80), "um^-1")  # all on the last grid
        assert [axis[0].name for axis in columns.dims] == ["/t", "/component", "/y"]
        np.testing.assert_allclose(columns[:].sum(axis=2) * 28 / 80, [[300, 100]] * 3, rtol=1e-8)

    drawn = undula("plot", "gas.out").stdout.split()
    assert drawn == [f"gas.out/{name}.png" for name in ["state", "history", "observables", "starts"]]


def test_a_ground_state_that_is_written_starts_another_run(undula):
    first = undula.summary("model.contact=100", "ground_state.tolerance=1e-8", "evolve.t_end=0.01")
    (undula.folder / "plane.out").rename(undula.folder / "first.out")
    again = undula.summary("model.contact=100", 'initial.psi={ file = "first.out/result.h5" }')
    assert again["final"]["energy"] == pytest.approx(first["ground_state"]["energy"], rel=1e-9)
    assert again["final"]["width"] == pytest.approx(first["ground_state"]["width"], rel=1e-6)


def test_a_collapse_is_a_failure_and_too_fast_a_rotation_is_bad_input(undula):
    found = undula.summary("model.contact=-30", "ground_state.starts=1", status=1)
    assert "collapse" in found["failure"]
    assert (found["ground_state"], found["starts"][0]["outcome"]) == (None, "collapsed")
    assert "rotation" in undula.refusal("model.rotation=1", "ground_state.starts=1")
