"""Condensates and waves that are stepped by hand."""

import gc
import operator
import weakref

import numpy as np
import pytest
from conftest import PLANE

import undula

TRAP = {
    "solver": "gpe",
    "grid": {"points": [128], "box": [[-12, 12]]},
    "model": {"trap": [1]},
    "evolve": {"dt": 0.01},
}


@pytest.mark.parametrize("precision", ["f64", "f32"])
def test_a_condensate_has_the_bits_of_a_run_however_it_is_watched(device, precision):
    result = undula.run(PLANE, {"evolve.t_end": 1}, device, precision=precision)
    sim = undula.gpe.Simulation(PLANE, device=device, precision=precision)
    first = sim.psi
    for step in [1, 2, 3, 50, 100]:
        sim.advance_to(step * 0.01)
        sim.observables(), sim.derivative([1, 1]), sim.psi
    np.testing.assert_array_equal(sim.psi, result.fields["psi"][-1], strict=True)
    assert sim.observables() == result.summary["final"]
    np.testing.assert_array_equal(first, undula.gpe.Simulation(PLANE, device=device, precision=precision).psi)
    assert (sim.t, sim.device) == (1, device)
    np.testing.assert_array_equal(sim.coords[1], result.coords["y"])


def test_a_kick_and_a_quench_follow_the_classical_orbit(device):
    sim = undula.gpe.Simulation(TRAP, device=device)
    sim.psi *= np.exp(1j * sim.coords[0])
    sim.advance_to(np.pi / 2)
    sim.set("model.trap", [2])
    assert sim.t == np.pi / 2
    sim.advance_to(sim.t + 0.4)
    assert sim.observables()["center"][0] == pytest.approx(np.cos(0.8), abs=1e-8)  # the error of the steps


def test_a_formula_that_is_set_later_reads_the_simulations_clock(device):
    whole = undula.gpe.Simulation(TRAP, {"model.potential": "x*where(t > 1, t - 1, 0)^3"}, device)
    parts = undula.gpe.Simulation(TRAP, {"constants.a": 0, "model.potential": "a*x*(t - 1)^3"}, device)
    parts.advance_to(1)
    parts.set("constants.a", 1)
    for sim in (whole, parts):
        sim.advance_to(2)
    np.testing.assert_allclose(parts.psi, whole.psi, atol=1e-8)


@pytest.mark.parametrize("points", [[64, 48, 32], [62, 47, 33]])
@pytest.mark.parametrize("orders", [[0, 0, 0], [1, 0, 0], [0, 2, 1], [3, 1, 4]])
def test_derivatives_are_numpys(device, points, orders):
    sim = undula.gpe.Simulation(
        {"solver": "gpe", "grid": {"points": points, "box": [[0, 9], [-4, 4], [0, 5]]}}, device=device
    )
    psi = np.random.default_rng(0).normal(size=(*points, 2)) @ [1, 1j]
    sim.psi = psi
    factors = []
    for axis, order in zip(sim.coords, orders, strict=True):
        k = 2 * np.pi * np.fft.fftfreq(len(axis), axis[1] - axis[0])
        k[len(k) // 2] *= len(k) % 2 == 1 or order % 2 == 0  # the Nyquist mode has no sign
        factors.append((1j * k) ** order)
    expected = np.fft.ifftn(np.einsum("i,j,k", *factors) * np.fft.fftn(psi))
    np.testing.assert_allclose(sim.derivative(orders), expected, atol=1e-12 * abs(expected).max())


def test_a_refused_change_changes_nothing(device):
    sim, twin = (
        undula.gpe.Simulation(PLANE, {"constants.a": 8, "grid.box.0.1": "a"}, device) for _ in range(2)
    )
    sim.advance_to(0.1)
    good = np.ones((48, 40))
    for psi, message in [
        (good.T, "shape"),
        (0 * good, "mass"),
        (np.nan * good, "not finite"),
        ("x", "numbers"),
    ]:
        with pytest.raises(undula.InputError, match=message):
            sim.psi = psi
    for call, arguments, message in [
        (sim.set, ("grid.points", [8, 8]), "cannot change"),
        (sim.set, ("constants.a", 9), "grid"),
        (sim.set, ("constants.A", 9), "no constants.A"),
        (sim.set, ("model.contatc", 1), "did you mean"),
        (sim.set, ("model.potential", "1/x"), "not finite"),
        (sim.advance_to, (0,), "forwards"),
        (sim.advance_to, (np.nan,), "forwards"),
        (sim.advance_to, ("1",), "number"),
        (sim.derivative, ([1],), r"\[1, 0\]"),
        (sim.derivative, ([-1, 0],), "order"),
    ]:
        with pytest.raises(undula.InputError, match=message):
            call(*arguments)
    sim.advance_to(0.2)
    twin.advance_to(0.2)
    np.testing.assert_array_equal(sim.psi, twin.psi)


def test_a_quench_keeps_the_disorder(device):
    random = np.random.default_rng(0)
    array = random.normal(size=128) / 100
    for potential in [lambda x: random.normal(size=x.shape) / 100, array]:
        sim = undula.gpe.Simulation(TRAP, {"model.potential": potential}, device)
        before = sim.observables()["parts"]["potential"]
        array += 1
        sim.set("model.contact", 1)
        assert sim.observables()["parts"]["potential"] == before
    sim.set("model.potential", array + 5)
    assert sim.observables()["parts"]["potential"] == pytest.approx(before + 6)


def test_a_function_cannot_use_its_own_simulation_nor_keep_it_alive():
    class Experiment:
        def __init__(self):
            self.sim = undula.gpe.Simulation(TRAP, {"model.potential": self.potential})

        def potential(self, x, t):
            return self.sim.set("model.contact", 1) if t > 0.055 else 0 * x

    experiment = Experiment()
    gc.collect()
    experiment.sim.advance_to(0.1 * 0.3)
    experiment.sim.advance_to(np.nextafter(0.1 * 0.3, 0))
    with pytest.raises(undula.RunError, match="middle of a call"):
        experiment.sim.advance_to(1)
    sim = weakref.ref(experiment.sim)
    del experiment
    gc.collect()
    assert sim() is None


def test_writing_into_the_state_is_not_lost_in_silence(device):
    sim = undula.gpe.Simulation(TRAP, device=device)
    with pytest.raises((ValueError, TypeError)):
        sim.psi[:10] = 0
    for write in (lambda psi: operator.imul(psi[:9], 2), lambda psi: psi.real.fill(0)):
        with pytest.raises(ValueError, match="read-only"):
            write(sim.psi)
    with pytest.raises(AttributeError):
        sim.phi = sim.psi
    held = sim.psi
    operator.imul(held, 2)
    np.testing.assert_array_equal(held, 2 * sim.psi)
    psi = sim.psi.copy()
    psi[:64] = 0
    psi *= 2
    sim.psi = psi
    np.testing.assert_array_equal(sim.psi, psi)
    assert type(abs(sim.psi)) is type(psi) is np.ndarray


def test_a_state_that_is_not_finite_cannot_be_read_but_can_be_replaced(device):
    sim = undula.gpe.Simulation(TRAP, {"model.potential": "sqrt(abs(t - 0.02) - 0.005)"}, device)
    start = sim.psi
    sim.advance_to(0.04)
    for read in (lambda: sim.psi, sim.observables, lambda: sim.advance_to(9000)):
        with pytest.raises(undula.RunError, match="finite"):
            read()
    sim.psi = start
    assert sim.observables()["mass"] == pytest.approx(1)


def test_a_simulation_warns_as_a_run_does():
    sim = undula.gpe.Simulation(TRAP, {"model.trap": [0]})
    with pytest.warns(undula.UndulaWarning, match="edge"):
        sim.advance_to(10)
    with pytest.warns(undula.UndulaWarning, match="no source"):
        undula.wave.Simulation(undula.example("layered-medium"), {"source": []})


@pytest.mark.parametrize("points", [[90], [40, 33], [24, 21, 19]])
@pytest.mark.parametrize(
    ("wall", "kind"), [("fixed", "plain"), ("periodic", "plain"), ("periodic", "pyramid")]
)
def test_a_wave_has_the_bits_of_a_run(device, points, wall, kind):
    case = {
        "solver": "wave",
        "grid": {"points": points, "box": [[0, n] for n in points]},
        "medium": {"speed": 1},
    }
    case |= {"boundary": {"all": wall}, "schedule": {"kind": kind}, "time": {"dt": 0.5, "steps": 40}}
    case |= {
        "initial": {"u": np.random.default_rng(0).normal(size=points)},
        "receiver": [{"position": [3.3] * len(points)}],
    }
    result = undula.run(case, device=device, precision="f32")
    sim = undula.wave.Simulation(case, device=device, precision="f32")
    for t in (0.4, 7, 20):
        sim.advance_to(t)
    np.testing.assert_array_equal(sim.u, result.fields["u"][-1], strict=True)
    assert (sim.t, sim.dt, sim.steps) == (20, 0.5, 40)
    assert sim.receivers()[0] == result.tables["traces"]["u"][-1, 0]


@pytest.mark.parametrize("points", [[90], [24, 21, 19]])
def test_light_has_the_bits_of_a_run(device, points):
    names = ["ex", "ey", "ez", "hx", "hy", "hz"]
    random = np.random.default_rng(0)
    case = {"solver": "maxwell", "grid": {"points": points, "box": [[0, n] for n in points]}}
    case |= {"medium": {"epsilon": random.uniform(1, 4, points)}, "boundary": {"x": "periodic"}}
    case |= {"initial": {name: random.normal(size=points) for name in names}, "output": {"fields": names}}
    case |= {"time": {"dt": 0.5, "steps": 40}, "receiver": [{"position": [3.3] * len(points)}]}
    result = undula.run(case, device=device)
    sim = undula.maxwell.Simulation(case, device=device)
    for t in (0.4, 7, 20):
        sim.advance_to(t)
    for name in names:
        np.testing.assert_array_equal(getattr(sim, name), result.fields[name][-1], strict=True)
    assert sim.receivers()[0] == result.tables["traces"]["u"][-1, 0]
