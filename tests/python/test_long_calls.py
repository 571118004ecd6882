"""What a long call owes Python: progress, Ctrl-C, other threads' turn, and its memory back."""

import concurrent.futures
import contextlib
import functools
import gc
import os
import pty
import signal
import subprocess
import sys
import termios
import threading
from pathlib import Path

import numpy as np
import pytest
from conftest import PLANE

import undula

ENDLESS = {"evolve.t_end": 1e6}
# It stops itself once a bar must have appeared.
WITH_A_BAR = f"""
import os, signal, threading, undula
threading.Timer(2.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    undula.run({PLANE!r}, {ENDLESS})
except KeyboardInterrupt:
    pass
"""


@contextlib.contextmanager
def ctrl_c():
    """Comes from another thread, which runs only if the call has let go of the GIL."""
    threading.Timer(0.4, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        yield caught


def test_ctrl_c_stops_a_run_and_keeps_its_last_state(program, device):
    with ctrl_c() as caught:
        undula.run(PLANE, ENDLESS, device, out="a")
    for result in (caught.value.result, undula.load("a")):
        assert result.summary["status"] == "stopped"
        assert result.coords["t"][-1] == result.summary["t"] > 0


@pytest.mark.filterwarnings("ignore::undula.UndulaWarning")
@pytest.mark.parametrize(
    "potential", ["x*sin(t)/9", lambda x, y, t: sum(x * np.sin(t) for _ in range(50)) / 450]
)
def test_a_condensate_goes_on_after_ctrl_c(device, potential):
    sim, twin = (undula.gpe.Simulation(PLANE, {"model.potential": potential}, device) for _ in range(2))
    with ctrl_c():
        sim.advance_to(1e6)
    end = round(sim.t + 0.1, 2)
    sim.advance_to(end)
    twin.advance_to(end)
    np.testing.assert_array_equal(sim.psi, twin.psi)


def test_other_long_calls_answer_ctrl_c():
    sim = undula.wave.Simulation(undula.example("layered-medium"))
    model = undula.scattering.Model(undula.example("nnlo-opt"), ["c3"])
    for call in [
        lambda: sim.advance_to(1e6),
        lambda: model.chi2(np.full((10**7, 1), -3.9)),
        lambda: undula.integrate(
            "sin(x*y*z)", x=(0, 1), y=(0, 1), z=(0, 1), rule="midpoint", intervals=40_000
        ),
    ]:
        with ctrl_c():
            call()
    assert np.isfinite(sim.u).all()


def test_a_function_hears_of_the_progress_and_may_stop_it():
    heard = []

    def listen(progress):
        heard.append((progress, sim.t))
        if len(heard) == 3:
            raise StopIteration

    sim = undula.gpe.Simulation(PLANE, progress=listen)
    with pytest.raises(StopIteration):
        sim.advance_to(1e6)
    assert [(now.done, now.total, now.unit) for now, _ in heard] == [
        (round(t / 0.01), 10**8, "step") for _, t in heard
    ]
    assert sim.t == heard[-1][1]


@pytest.mark.parametrize(
    "use",
    [
        lambda sim: sim.psi,
        lambda sim: sim.vortices(),
        lambda sim: sim.observables(),
        lambda sim: setattr(sim, "psi", np.ones((256, 256))),
        lambda sim: sim.advance_to(1),
        lambda sim: sim.set("model.contact", 1),
        lambda sim: sim.ground_state(),
    ],
)
def test_a_simulation_is_out_of_reach_while_it_seeks_its_ground_state(use):
    long_search = {"grid.points": [256, 256], "model.contact": 500, "model.rotation": 0.9}
    sim = undula.gpe.Simulation(PLANE, long_search, "cpu", progress=lambda _: use(sim))
    with pytest.raises(undula.InputError, match="while it looks for its ground state"):
        sim.ground_state()
    assert sim.t == 0
    assert np.isfinite(sim.psi).all()


def test_a_terminal_gets_a_bar_and_a_log_does_not():
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    with subprocess.Popen([sys.executable, "-c", WITH_A_BAR], stderr=subprocess.PIPE) as logged:
        subprocess.run([sys.executable, "-c", WITH_A_BAR], stderr=theirs, check=True)
        assert logged.stderr.read() == b""
    assert b"step/s" in os.read(ours, 10_000)


def test_a_notebook_gets_a_bar_and_pictures():
    nbclient, nbformat = (pytest.importorskip(name) for name in ("nbclient", "nbformat"))
    cells = [WITH_A_BAR, "%matplotlib inline\nundula.pair('He', 'He').plot();"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    bar, pictures = (cell.outputs for cell in nbclient.execute(notebook, timeout=100).cells)
    assert "step/s" in str(bar)
    assert ["image/png" in output.data for output in pictures] == [True, True]


def test_threads_run_side_by_side_and_share_a_simulation(program, device):
    sim = undula.gpe.Simulation(PLANE, device=device)

    def work(n):
        sim.psi = sim.psi
        result = undula.run(PLANE, {"model.potential": lambda x, y: 0 * x}, device, out=str(n))
        return result.fields["psi"][-1].tobytes(), sim.observables()["energy"]

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(work, range(12)))) == 1


@pytest.mark.parametrize("potential", ["0", "lambda x, y, t: 0 * x"])
def test_python_can_exit_while_a_daemon_thread_runs(potential):
    work = f"lambda: undula.run({PLANE!r}, {ENDLESS} | {{'model.potential': {potential}}})"
    script = "import threading, time, undula; undula.run\n"
    script += f"threading.Thread(target={work}, daemon=True).start(); time.sleep(0.3)"
    assert subprocess.run([sys.executable, "-c", script], timeout=60, check=False).returncode == 0


def test_memory_and_open_files_stay_flat_over_hundreds_of_runs(program, device):
    wave = undula.example("layered-medium") | {"time": {"steps": 2}, "output": None}
    scattering = undula.example("calibration")

    def round_of_calls():
        undula.run(PLANE, {"model.potential": np.zeros((48, 40)), "output.fields_every": 0.01}, device)
        undula.run(
            PLANE,
            {
                "model.potential": functools.partial(lambda held, x, y, t: 0 * x, np.ones(20_000)),
                "evolve.t_end": 0.02,
            },
            device,
            out="a",
            force=True,
        )
        with contextlib.suppress(undula.RunError):
            undula.run(PLANE, {"model.potential": "sqrt(0.1 - t)", "output.fields_every": 0.01}, device)
        undula.wave.Simulation(wave, {"medium.speed": 1500}, device).u.sum()
        undula.gpe.Simulation(PLANE, device=device).derivative([1, 0])
        undula.scattering.Model(scattering, ["Ct_1S0"], device=device)
        undula.spectrum(np.arange(20_000.0), 1, device=device)

    def usage_after(rounds):
        for _ in range(rounds):
            round_of_calls()
        gc.collect()
        return int(Path("/proc/self/statm").read_text().split()[1]) * 4096, len(
            list(Path("/proc/self/fd").iterdir())
        )

    with pytest.warns(undula.UndulaWarning):
        (memory, files), (later_memory, later_files) = usage_after(20), usage_after(100)
    assert later_memory - memory < 100 * 30_000  # the smallest of those arrays has 30,720 bytes
    assert later_files <= files
