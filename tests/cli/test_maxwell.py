"""Cases of Maxwell's equations, through the program and its files."""

import csv
import json

import h5py
import numpy as np
import pytest
from long_runs import LIGHT

COATING = """
solver = "maxwell"
grid = { points = [301, 4], box = [[0, 300], [0, 3]] }
boundary = { x = "pml", y = "periodic" }
time.until_decayed = 1e-6
source = [{ plane_wave = { direction = "-x", box = [[0, 250], [0, 3]] }, signal = { ricker = 0.01 } }]
flux = [{ name = "=back", box = [[270, 270], [0, 3]] }, { box = [[50, 50], [0, 3]] }]
output.wavelengths = [80, 120, 160]
"""


def summary_of(undula, case, *assignments, **options):
    (undula.folder / "light.toml").write_text(case)
    return undula.summary(*assignments, case="light.toml", **options)


def test_the_files_hold_what_the_summary_says(undula, device):
    summary = summary_of(undula, LIGHT, "output.fields=['ex', 'ey', 'ez']", flags=["--device", device])
    with h5py.File(undula.folder / "light.out" / "result.h5") as result:
        # Along its own axis, a component's last value lies outside the box.
        inside = [np.delete(result[f"e{name}"][-1], -1, axis) for axis, name in enumerate("xyz")]
        squares = sum(np.sum(values**2) for values in inside)
        assert summary["final"]["sum_squares"] == pytest.approx(squares, rel=1e-12)
        assert list(result["receivers/component"]) == [2, 4]
        for name in ("power", "incident", "cross_section"):
            assert list(result["fluxes"][name]) == [x for flux in summary["fluxes"] for x in flux[name]]
    with (undula.folder / "light.out" / "fluxes.csv").open() as file:
        header, *rows = csv.reader(file)
    assert header[-1] == "cross_section [l^2]"
    assert float(rows[4][-1]) == summary["fluxes"][1]["cross_section"][1]


@pytest.mark.parametrize(
    "schedule", ["kind = 'skewed', height = 9, width = 5", "kind = 'pyramid', height = 4"]
)
def test_fluxes_have_the_same_bits_under_any_schedule(undula, device, schedule):
    plain, tiled = (
        summary_of(undula, LIGHT, f"schedule={{ {keys} }}", flags=["--device", device])
        for keys in ("kind = 'plain'", schedule)
    )
    assert tiled["schedule"]["tiles"] > 1
    assert all(tiled[key] == plain[key] for key in ("fluxes", "receivers", "final"))


@pytest.mark.parametrize("component", ["ey", "ez"])
def test_a_quarter_wave_coating_from_an_array_reflects_nothing(undula, component):
    x = np.arange(301)[:, None] + np.zeros(4)
    np.save(undula.folder / "epsilon.npy", np.select([x < 130, x < 150], [1.5**4, 1.5**2], 1))
    summary = summary_of(
        undula, COATING, "medium.epsilon={ file = 'epsilon.npy' }", f"source.0.component={component}"
    )
    back, through = (np.array(flux["cross_section"]) / 3 for flux in summary["fluxes"])
    assert [flux["name"] for flux in summary["fluxes"]] == ["=back", "flux 1"]
    assert summary["warnings"] == []
    assert back - through == pytest.approx(1, abs=1e-4)
    assert back[1] < 1e-4 < 0.02 < back[2]


def test_a_flux_may_have_any_name(undula):
    name = '=SUM(A1), "$x" \\ <b>\n'
    summary = summary_of(undula, COATING.replace('"=back"', json.dumps(name)))
    assert summary["fluxes"][0]["name"] == name
    assert json.loads((undula.folder / "light.out" / "summary.json").read_text()) == summary
    assert "SUM" not in (undula.folder / "light.out" / "fluxes.csv").read_text()
