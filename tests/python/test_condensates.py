"""Mixtures, ground states, stages, vortices and laboratory units, as Python gives and takes them."""

import pickle

import numpy as np
import pytest
from conftest import PLANE, ROOT

import undula

LINE = {"solver": "gpe", "grid": {"points": [128], "box": [[-12, 12]]}, "model": {"trap": [1]}}
SQUARE = {"solver": "gpe", "grid": {"points": [48, 40], "box": [[-8, 8], [-7, 7]]}, "model": {"trap": [1, 1]}}
RUBIDIUM = {
    "solver": "gpe",
    "grid": {"points": [128], "box": [[-12, 12]]},
    "gas": {"species": "Rb87", "number": 500, "scattering_length": 0, "trap": ["100 Hz", "1 kHz", "1 kHz"]},
    "evolve": {"dt": 0.02},
}


@pytest.mark.parametrize("place", ["memory", "out", "load"])
def test_each_field_has_its_own_axes(program, place):
    fields = ["column_x", "momentum_density", "psi"]
    case = SQUARE | {"initial": {"mass": [1, 3]}, "evolve": {"t_end": 0.2, "dt": 0.01}}
    result = undula.run(
        case | {"output": {"fields": fields, "fields_every": 0.1}}, out=None if place == "memory" else "a"
    )
    result = undula.load("a") if place == "load" else result

    assert result.dims == {
        "column_x": ("t", "component", "y"),
        "momentum_density": ("t", "component", "kx", "ky"),
        "psi": ("t", "component", "x", "y"),
    }
    assert list(result.fields) == fields
    assert list(result.coords) == ["t", "x", "y", "component", "kx", "ky"]
    assert [result.units[name] for name in [*fields, "kx"]] == ["l^-1", "l^2", "l^-1", "l^-1"]
    assert "column_x (t=3, component=2, y=40) float64" in repr(result)
    assert pickle.loads(pickle.dumps(result)).dims == result.dims

    data = result.to_xarray()
    assert {name: field.dims for name, field in data.items()} == result.dims
    # The trap's ground state is the same Gaussian in space and in momentum. The steps leave 1e-11.
    second = data.sel(component=1).isel(t=-1)
    np.testing.assert_allclose(second.column_x, 3 * np.exp(-(data.y**2)) / np.sqrt(np.pi), atol=1e-9)
    np.testing.assert_allclose(
        second.momentum_density, 3 * np.exp(-(data.kx**2) - data.ky**2) / np.pi, atol=1e-9
    )


def test_the_grids_axes_are_there_if_no_field_has_them(program):
    for result in (undula.run(SQUARE, {"output.fields": ["column_y"]}, out=out) for out in (None, "a")):
        assert (list(result.coords), result.dims) == (["t", "x", "y"], {"column_y": ("t", "x")})


@pytest.mark.filterwarnings("ignore:The spectrum")  # the cores are as small as the spacing
@pytest.mark.parametrize("mass", [1, [1, 2]])
@pytest.mark.parametrize("vortices", [[], [[1, 0.5], [-1, 0, -1]]])
def test_the_table_of_vortices_is_the_same_from_a_folder_even_if_empty(program, mass, vortices):
    table = undula.run(SQUARE, {"initial": {"mass": mass, "vortices": vortices}}, out="a").tables["vortices"]
    stored = undula.load("a").tables["vortices"]
    assert list(table) == list(stored) == ["t", "x", "y", "charge", "component"][: 3 + np.size(mass)]
    assert (stored.units, stored.rows) == (table.units, len(vortices) * np.size(mass))
    assert stored.to_pandas().equals(table.to_pandas())
    assert undula.load("a").to_xarray("vortices")["charge"].size == stored.rows
    assert f"{stored.rows} rows" in repr(stored)
    if vortices:
        found = sorted(np.column_stack([table["x"], table["y"], table["charge"]])[:2].tolist())
        np.testing.assert_allclose(found, [[-1, 0, -1], [1, 0.5, 1]], atol=0.05)  # a sixth of a spacing


def test_a_line_has_no_table_of_vortices(program):
    assert list(undula.run(LINE, out="a").tables) == list(undula.load("a").tables) == ["observables"]


def test_a_simulation_finds_the_ground_state_of_a_run_when_it_is_asked(device):
    case = LINE | {"model": {"trap": [1], "contact": 10}, "ground_state": {}}
    result = undula.run(case, device=device)
    sim = undula.gpe.Simulation(case, device=device)
    assert sim.observables() == result.summary["initial"]

    found = sim.ground_state()
    assert [start["outcome"] for start in found.pop("starts")] == ["converged"]
    assert found == result.summary["ground_state"]
    assert found["energy"] == pytest.approx(1.9471272151, abs=1e-9)  # from another solver
    np.testing.assert_array_equal(sim.psi, result.fields["psi"][0])

    sim.set("model.contact", 1)
    sim.set("ground_state.starts", 2)
    found = sim.ground_state()
    assert (found["energy"], len(found["starts"]), sim.t) == (pytest.approx(0.6894870340, abs=1e-9), 2, 0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model.contact": -30}, "collapse"),
        ({"model.contact": 50, "ground_state.max_iterations": 2}, "converge"),
    ],
)
def test_a_search_that_fails_raises(device, changes, message):
    with pytest.raises(undula.RunError, match=message):
        undula.gpe.Simulation(SQUARE, changes, device).ground_state()


def test_the_lattice_of_seven_has_its_published_energy(device):
    changes = {"model.contact": 100, "ground_state.starts": 4}
    sim = undula.gpe.Simulation(ROOT / "examples" / "vortex-lattice.toml", changes, device)
    assert sim.vortices().shape == (0, 4)
    # Another spectral solver gives this, and finite differences have given 3.19042.
    assert sim.ground_state()["energy"] == pytest.approx(3.19037110, abs=1e-7)
    x, y, charge, component = sim.vortices().T
    assert (list(charge), list(component)) == ([1] * 7, [0] * 7)
    centre, *ring = np.sort(np.hypot(x, y))
    assert max(centre, np.ptp(ring)) < 0.03  # a sixth of a spacing


@pytest.mark.parametrize(
    "coupling",
    [
        [[0.5, 1], [1, -0.5]],
        [[0.5, -1j], [1j, -0.5]],
        np.array([[0.5, 1], [1, -0.5]]),
        np.array([[0.5, 0.6 - 0.8j], [0.6 + 0.8j, -0.5]]),
        [np.array([0.5, -1j], "c8"), np.array([1j, -0.5])],
    ],
)
@pytest.mark.parametrize("is_set_later", [False, True])
def test_a_coupling_turns_the_spin_as_its_matrix_does(device, coupling, is_set_later):
    case = LINE | {"initial": {"mass": np.array([1, 0])}, "evolve": {"dt": 0.01}}
    changes = {"model.contact": np.full((2, 2), 10), "model.coupling": 0 if is_set_later else coupling}
    sim = undula.gpe.Simulation(case, changes, device)
    if is_set_later:
        sim.set("model.coupling", coupling)
    sim.advance_to(1)
    energies, modes = np.linalg.eigh(np.array(coupling))
    spin = modes @ (np.exp(-1j * energies) * modes[0].conj())
    assert sim.observables()["masses"] == pytest.approx(abs(spin) ** 2, abs=1e-10)
    assert sim.psi[1, 64] / sim.psi[0, 64] == pytest.approx(spin[1] / spin[0], abs=1e-10)


def test_a_coupling_that_is_not_hermitian_is_refused():
    with pytest.raises(undula.InputError, match="Hermitian"):
        undula.run(LINE, {"model.coupling": np.array([[0, 1j], [1j, 0]])})


def test_each_component_takes_an_array_or_a_function(device):
    x = np.linspace(-12, 12, 128, endpoint=False)
    case = LINE | {"evolve": {"dt": 0.01}}
    case["initial"] = {"psi": [np.exp(-((x - 1) ** 2) / 2), lambda x: np.exp(-(x**2) / 2 + 2j * x)]}
    sim = undula.gpe.Simulation(case, {"model.potential": [lambda x, t: -t * x, -3 * x]}, device)
    sim.advance_to(1)
    density = abs(np.asarray(sim.psi)) ** 2
    assert density.shape == (2, 128)
    orbits = [np.cos(1) + 1 - np.sin(1), 2 * np.sin(1) + 3 * (1 - np.cos(1))]
    np.testing.assert_allclose(density @ x / density.sum(axis=1), orbits, atol=1e-9)

    sim.psi = np.asarray(sim.psi)[::-1] * [[1], [2]]
    assert sim.observables()["masses"] == pytest.approx(np.sqrt(np.pi) * np.array([1, 4]))
    np.testing.assert_allclose(sim.derivative(0), sim.psi)
    with pytest.raises(undula.InputError, match="components"):
        sim.psi = np.ones(128)


def test_a_simulation_follows_the_stages_onto_another_grid(device):
    flight = {"t_end": 4, "model": {"trap": [0]}, "grid": {"points": [256], "box": [[-32, 32]]}}
    case = LINE | {"evolve": [{"t_end": 1, "dt": 0.01}, flight]}
    sim = undula.gpe.Simulation(case, device=device)
    sim.advance_to(1)
    assert sim.psi.shape == sim.coords[0].shape == (128,)
    sim.advance_to(4)
    assert sim.psi.shape == sim.coords[0].shape == (256,)
    assert "256 points" in repr(sim)
    assert sim.observables()["width"][0] == pytest.approx(np.sqrt((1 + 3**2) / 2), abs=1e-9)
    result = undula.run(case, device=device)
    np.testing.assert_array_equal(sim.psi, result.fields["psi"][-1])
    np.testing.assert_array_equal(sim.coords[0], result.coords["x"])


def test_a_gas_is_set_and_read_in_laboratory_units(device):
    sim = undula.gpe.Simulation(RUBIDIUM, device=device)
    length = np.sqrt(6.62607015e-34 / (86.90918053 * 1.6605390666e-27 * 100)) / (2 * np.pi) * 1e6
    found = sim.ground_state()
    assert (found["mass"], found["mu"], found["width"][0]) == pytest.approx((500, 50, length / np.sqrt(2)))
    sim.set("gas.trap.0", "200 Hz")
    sim.advance_to(1.25)  # a quarter of the new period, in ms
    assert sim.observables()["width"][0] == pytest.approx(length / np.sqrt(8))
    with pytest.raises(undula.InputError, match="new simulation"):
        sim.set("gas.species", "Na23")
    with pytest.raises(undula.InputError, match="new simulation"):
        undula.gpe.Simulation(PLANE).set("gas.trap", [1, 1, 1])

    result = undula.run(RUBIDIUM, {"evolve.t_end": "100 us"})
    assert (result.units, result.coords["t"][0]) == (
        {"t": "ms", "x": "um", "psi": "um^-0.5"},
        pytest.approx(0.1),
    )
    assert result.tables["observables"].units["mu"] == "Hz"
