"""Whole runs from Python: the same results as the program's, from richer input."""

import json
import math
import pickle
import tomllib
import warnings

import numpy as np
import pytest
import scipy.signal
from conftest import PLANE

import undula

TIMINGS = {"seconds", "ms_per_step", "gcells_per_s", "phases_per_s", "samples_per_s", "plan"}


def plane(**sections):
    return tomllib.loads(PLANE) | sections


def timeless(summary):
    return {
        key: timeless(v) if isinstance(v, dict) else v for key, v in summary.items() if key not in TIMINGS
    }


def assert_same(a, b):
    assert timeless(a.summary) == timeless(b.summary)
    assert (a.case, a.units, sorted(a.tables)) == (b.case, b.units, sorted(b.tables))
    for ours, theirs in [
        (a.fields, b.fields),
        (a.coords, b.coords),
        *((a.tables[n], b.tables[n]) for n in a.tables),
    ]:
        assert list(ours) == list(theirs)
        for name in ours:
            np.testing.assert_array_equal(ours[name], theirs[name], strict=True)
    assert all(table.units == b.tables[name].units for name, table in a.tables.items())


@pytest.mark.parametrize("name", ["driven-trap", "layered-medium", "calibration", "argon-virial"])
def test_a_run_in_memory_is_the_programs_to_the_bit(program, device, name):
    (program.folder / "case.toml").write_text(program("example", name).stdout)
    program("run", "case.toml", "--device", device)
    before = set(program.folder.iterdir())
    result = undula.run("case.toml", device=device)
    assert set(program.folder.iterdir()) == before
    assert result.summary["device"] == device
    assert_same(result, undula.load("case.out"))
    assert_same(result, pickle.loads(pickle.dumps(undula.load("case.out/result.h5"))))


@pytest.mark.parametrize("precision", ["f64", "f32"])
def test_a_run_into_a_folder_gives_what_is_there(program, precision):
    changes = {"output.fields_every": 0.05, "output.fields": ["psi", "density"]}
    result = undula.run(PLANE, changes, out="a", precision=precision)
    assert result.summary == json.loads((program.folder / "a" / "summary.json").read_text())
    assert_same(result, undula.run(plane(), set=changes, precision=precision))
    with pytest.raises(undula.InputError, match="force=True"):
        undula.run(PLANE, out="a")
    undula.run(PLANE, {"model.contact": 0}, out="a", force=True)
    assert result.fields["psi"][-1].shape == (48, 40)  # the earlier result is still its own
    assert undula.load("a").fields["psi"].shape == (1, 48, 40)


def test_a_stored_field_is_indexed_as_numpy_would(program):
    with undula.run(PLANE, {"output.fields_every": 0.05}, out="a") as result:
        stored = result.fields["psi"]
        whole = np.asarray(stored)
        for key in np.s_[
            -1,
            1:,
            ::-1,
            ...,
            None,
            [2, 0],
            3:1,
            (..., 3),
            (1, ..., 2),
            (2, [5, 1]),
            (2, slice(9), [5, 1]),
            (slice(2), 3, 4),
            (),
        ]:
            np.testing.assert_array_equal(stored[key], whole[key], strict=True)
        np.testing.assert_array_equal(
            abs(stored) ** 2 + stored.real.sum(), abs(whole) ** 2 + whole.real.sum()
        )
        with pytest.raises(IndexError):
            stored[5]
    with pytest.raises(ValueError, match="closed"):
        stored[0]


X, Y = np.meshgrid(
    np.linspace(-8, 8, 48, endpoint=False), np.linspace(-6, 7, 40, endpoint=False), indexing="ij"
)
BUMP = np.exp(-(X**2) - 2 * (Y - 1) ** 2)


@pytest.mark.parametrize(
    "potential",
    [
        BUMP,
        np.asfortranarray(BUMP),
        BUMP[::-1, ::-1].copy()[::-1, ::-1],
        BUMP.astype(">f8"),
        BUMP.astype(np.longdouble),
        np.repeat(BUMP, 3, axis=1)[:, ::3],
        lambda x, y: np.exp(-(x**2) - 2 * (y - 1) ** 2),
        lambda x, y: BUMP * np.ones_like(x),
    ],
)
def test_a_field_may_be_an_array_in_any_layout_or_a_function(device, potential):
    expected = undula.run(PLANE, {"model.potential": "exp(-x^2 - 2*(y - 1)^2)"}, device)
    found = undula.run(PLANE, {"model.potential": potential}, device)
    np.testing.assert_allclose(
        found.fields["psi"], expected.fields["psi"], atol=1e-13
    )  # the nodes round apart


def test_a_function_with_a_parameter_t_moves(device):
    expected = undula.run(PLANE, {"model.potential": "x*sin(9*t)"}, device)
    found = undula.run(PLANE, {"model.potential": lambda x, y, t: x * np.sin(9 * t)}, device)
    np.testing.assert_allclose(found.fields["psi"], expected.fields["psi"], atol=1e-13)

    line = {
        "solver": "wave",
        "grid": {"points": [101], "box": [[0, 100]]},
        "time": {"courant": 1, "steps": 30},
    }
    line |= {
        "medium": {"speed": np.ones(101, int)},
        "initial": {"u": lambda x, t: np.exp(-((x - t - 30) ** 2) / 9)},
    }
    u = undula.run(line, device=device).fields["u"][-1]
    np.testing.assert_allclose(u, np.exp(-((np.arange(101) - 60) ** 2) / 9), atol=1e-13)


def test_lists_and_numbers_may_be_numpys():
    grid = {"points": np.array([48, 40]), "box": np.array([[-8, 8], [-6, 9]])}
    found = undula.run(
        plane(grid=grid), {"grid.box.1.1": np.int8(7), "model.trap": (np.array(1), np.float32(1.5))}
    )
    assert_same(found, undula.run(PLANE))

    energies = np.geomspace(1, 300, 2000)
    phases = undula.run(undula.example("singlet-phases"), {"kinematics.energies": energies}).tables["phases"]
    np.testing.assert_array_equal(phases["energy"], energies)


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"model.potential": BUMP.T}, {}, r'model.potential.*\[40,48\].*indexing="ij"'),
        ({"model.potential": 1j * BUMP}, {}, "model.potential.*must be real"),
        ({"model.potential": np.where(X == 0, np.nan, 0)}, {}, "model.potential.*x = 0.*not finite"),
        ({"model.potential": np.ma.masked_less(X, 0)}, {}, "model.potential.*masked"),
        ({"model.potential": lambda x: x}, {}, "model.potential.*must take 2 coordinates"),
        ({"model.potential": lambda x, y: x[0]}, {}, r"model.potential.*shape \(40,\)"),
        ({"model.potential": lambda x, y: None}, {}, "model.potential.*None"),
        ({"initial.psi": lambda x, y, t: x}, {}, "initial.psi.*cannot change with time"),
        ({"model.potential": lambda x, y, t=0: x}, {}, "model.potential.*default"),
        ({"model.potential": lambda x, y: np.linalg.norm([x, y])}, {}, "model.potential.*for each"),
        ({"model.contact": lambda t: t}, {}, "model.contact: found a function"),
        ({"model.contact": BUMP}, {}, "model.contact: a list here has an entry for each component"),
        ({"model.contact": {1}}, {}, "model.contact.*type set"),
        ({"model.contact": 10**400}, {}, "model.contact.*finite"),
        ({"model.contatc": 1}, {}, "did you mean"),
        ({"model.trap.2": 1}, {}, "model.trap.2.*position"),
        ({"grid.points": [2**20, 2**20]}, {}, "memory"),
        ({"output.fields_every": 0.01, "evolve.t_end": 1e8}, {}, "memory.*frames.*out="),
        ({}, {"device": "tpu"}, "tpu"),
        ({}, {"threads": 1.5}, "threads"),
        ({}, {"precision": "double"}, "f64"),
        ({}, {"out": ""}, "out"),
        ({}, {"progress": "yes"}, "progress"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_place(changes, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        undula.run(PLANE, changes, **options)
    assert caught.type is undula.InputError


def test_what_is_no_case_and_no_result_is_refused(program):
    circle = plane()
    circle["model"]["contact"] = circle
    (program.folder / "junk.h5").write_text("junk")
    for call, argument, message in [
        (undula.run, circle, "nested"),
        (undula.run, 3, "dict"),
        (undula.run, "driven-trap", "undula.example"),
        (undula.wave.Simulation, PLANE, "solver.*wave"),
        (undula.run, "absent.toml", "no such file"),
        (undula.load, "absent", "no such folder"),
        (undula.load, ".", "no result.h5"),
        (undula.load, "junk.h5", "no HDF5 file"),
        (undula.example, "absent", "bright-soliton"),
    ]:
        with pytest.raises(undula.InputError, match=message):
            call(argument)


def test_a_complex_permittivity_is_told_of_the_conductivity():
    case = {"solver": "maxwell", "grid": {"points": [9], "box": [[0, 8]]}, "time": {"steps": 1}}
    with pytest.raises(undula.InputError, match=r"complex values.*medium\.conductivity"):
        undula.run(case | {"medium": {"epsilon": np.full(9, 2 + 1j)}, "initial": {"ez": 1}})


def test_a_missing_field_or_table_is_answered_with_those_there_are():
    result = undula.run(PLANE)
    with pytest.raises(KeyError, match="no field 'u'; the result has psi"):
        result.fields["u"]
    with pytest.raises(KeyError, match="no table 'traces'; the result has observables"):
        result.tables["traces"]


def test_what_stands_for_more_than_any_memory_holds_is_refused():
    with pytest.raises(undula.InputError, match="distances: a list has at most"):
        undula.pair("He", distances=range(10**12))
    endless = np.broadcast_to(np.int8(1), 2**62)
    with pytest.raises(undula.InputError, match=r"over the limit of 2\^40"):
        undula.spectrum(endless, 1)
    with pytest.raises(undula.InputError, match="at most"):
        undula.pair("He", sweep={"distances.0": endless[: 10**12]})


def test_a_functions_own_error_comes_through_and_nothing_is_lost(program):
    with pytest.raises(ZeroDivisionError):
        undula.run(PLANE, {"model.potential": lambda x, y: 1 / 0})
    for late, kind in [(lambda x: 1 / 0, ZeroDivisionError), (lambda x: x[0], undula.RunError)]:
        changes = {
            "model.potential": lambda x, y, t, late=late: late(x) if t > 0.105 else 0,
            "output.every": 0.02,
        }
        with pytest.raises(kind) as caught:
            undula.run(PLANE, changes, out="a", force=True)
        for result in (caught.value.result, undula.load("a")):
            assert (result.summary["status"], result.tables["observables"].rows) == ("failed", 6)


def test_a_functions_parameters_are_taken_by_their_names():
    expected = undula.run(PLANE, {"model.potential": "t*(x + 2*y)"}).summary["final"]["center"]
    for function in [lambda t, y, x: t * (x + 2 * y), lambda a, b, *, t: t * (a + 2 * b)]:
        assert undula.run(PLANE, {"model.potential": function}).summary["final"]["center"] == pytest.approx(
            expected
        )
    assert undula.integrate(lambda x, y: x, y=(0, 1), x=(0, 2)).summary["value"] == pytest.approx(2)


def test_a_results_case_can_be_run_again(program):
    first = undula.integrate("exp(x)", x=(-np.inf, 0), out="a")
    assert first.case == undula.load("a").case
    assert undula.run(first.case).summary["value"] == first.summary["value"]


def test_a_failure_has_what_was_found_until_then(device):
    with pytest.raises(undula.RunError, match="finite") as caught:
        undula.run(PLANE, {"model.potential": "sqrt(0.125 - t)", "output.fields_every": 0.05}, device)
    result = pickle.loads(pickle.dumps(caught.value)).result
    assert result.summary["status"] == "failed"
    np.testing.assert_allclose(result.coords["t"], [0, 0.05, 0.1])
    assert np.isfinite(result.fields["psi"]).all()
    assert "failure" in repr(result)


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(undula.UndulaWarning) as caught:
        result = undula.run(PLANE, {"grid.box.0": [-2, 2]})
    assert [str(warning.message) for warning in caught] == result.summary["warnings"]
    assert {warning.filename for warning in caught} == {__file__}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(undula.UndulaWarning):
            undula.run(PLANE, {"grid.box.0": [-2, 2], "evolve.t_end": 1e6})


def test_pair_is_the_programs(program):
    assert timeless(undula.pair("Ar", "Ne").summary) == timeless(
        json.loads(program("pair", "Ar", "Ne", "--json").stdout)
    )
    assert len(undula.pair("He", "Ne", "Ar", out="a").summary["pairs"]) == 6
    assert (program.folder / "a" / "pair.table").exists()


def test_integrate_takes_a_formula_or_a_function():
    for formula in ["exp(-k*x^2)*y", lambda x, y: np.exp(-2 * x**2) * y]:
        result = undula.integrate(formula, x=(-np.inf, np.inf), y=np.array([0, 2]), constants={"k": 2})
        assert result.summary["value"] == pytest.approx(math.sqrt(2 * math.pi), abs=1e-10)
    assert undula.integrate(np.sin, {"out": (0, "pi")}, rule="gauss", intervals=20).summary[
        "value"
    ] == pytest.approx(2)
    assert undula.integrate(lambda t: t, t=(0, 2)).summary["value"] == pytest.approx(2)
    with pytest.raises(undula.RunError):
        undula.integrate("1/x", x=(0, 1))
    with pytest.raises(undula.InputError, match="complex"):
        undula.integrate(lambda x: 1j * x, x=(0, 1))


@pytest.mark.parametrize("dtype", [float, np.int16, complex])
def test_the_spectrum_of_an_array_is_scipys_and_that_of_its_file(program, device, dtype):
    samples = (100 * np.random.default_rng(1).normal(size=(5000, 2))).astype(dtype)[::-1]
    options = {"method": "spectrogram", "segment": 128, "device": device}
    result = undula.spectrum(samples, 1e3, **options)
    np.save("a.npy", samples)
    stored = undula.spectrum("a.npy", "1 kHz", out="a", **options)
    np.testing.assert_array_equal(result.fields["density_2"], stored.fields["density_2"])
    frequency, density = scipy.signal.welch(
        samples[:, 1] + 0.0, 1e3, nperseg=128, return_onesided=dtype is not complex
    )
    np.testing.assert_allclose(
        result.tables["spectrum"]["density_2"], density[frequency.argsort()], rtol=1e-10
    )
    with pytest.raises(undula.InputError, match="rate="):
        undula.spectrum(samples)


def test_reprs_say_what_is_there():
    result = undula.run(PLANE)
    for words in [
        "gpe, done on the CPU",
        "final.energy=",
        "observables (",
        "psi (t=1, x=48, y=40) complex128",
    ]:
        assert words in repr(result)
    assert "energy [hbar^2/(m l^2)]" in repr(result.tables["observables"])
    assert "value=0.5" in repr(undula.integrate("x", x=(0, 1)))
    assert "48 x 40 points" in repr(undula.gpe.Simulation(PLANE))
    with pytest.raises(KeyError, match="energy_kinetic"):
        result.tables["observables"]["kinetic"]
