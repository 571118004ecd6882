"""Sweeps: their folders, their table, and how they fail, stop and go on."""

import csv
import json
import math

import numpy as np
import pytest
from conftest import PLANE
from long_runs import CALIBRATION, WAVE, assert_same, output_of, sets


@pytest.fixture
def sweep(undula):
    def run(keys, *flags, case=PLANE, status=0):
        (undula.folder / "case.toml").write_text(f"{case}\n[sweep]\n{keys}")
        return undula("run", "case.toml", "--json", *flags, status=status)

    return run


def table_in(undula):
    with (undula.folder / "case.out" / "sweep.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {name: [float(row[name]) for row in rows] for name in rows[0]}


def test_each_combination_is_the_run_that_it_stands_for(undula, device, sweep):
    keys = '"model.contact" = [0, 5]\nmodel.trap.1 = { from = 1, to = 2, count = 3 }'
    summary = json.loads(sweep(keys, "--device", device).stdout)
    assert (summary["status"], summary["device"], summary["sweep"]["done"]) == ("done", device, 6)
    assert summary["runs"][4] == {"folder": "004", "values": [5, 1.5], "status": "done", "failure": None}
    alone = undula.summary("model.contact=5", "model.trap.1=1.5", flags=["--device", device])
    assert_same(output_of(undula.folder / "case.out" / "004"), output_of(undula.folder / "plane.out"))
    table = table_in(undula)
    assert (table["model.contact"], table["model.trap.1"]) == ([0, 0, 0, 5, 5, 5], [1, 1.5, 2] * 2)
    assert table["final.energy"][4] == alone["final"]["energy"]


@pytest.mark.parametrize(
    ("case", "keys", "column"),
    [
        (WAVE, '"source.0.position.0" = [25, 30]', "receivers.0.peak"),
        (CALIBRATION.split("[scan]")[0], '"kinematics.energies" = [[10], [20]]', "phases.1S0.0"),
        ('solver = "pair"', 'pairs = [[["He", "He"]], [["Ne", "Ne"]]]', "pairs.0.depth"),
        ('solver = "integrate"\nformula = "x^a"\nlimits.x = [0, 1]', '"constants.a" = [1, 2]', "value"),
    ],
    ids=["wave", "scattering", "pair", "integrate"],
)
def test_any_solver_can_be_swept(undula, sweep, case, keys, column):
    sweep(keys, case=case)
    first, second = table_in(undula)[column]
    assert math.isfinite(first + second)
    assert first != second


def test_a_range_may_have_a_unit(undula, sweep):
    case = (
        'solver = "gpe"\ngrid = { points = [64], box = [[-9, 9]] }\n[gas]\nspecies = "Rb87"\nnumber = 100\n'
    )
    case += 'trap = ["50 Hz", "900 Hz", "900 Hz"]'
    sweep('"gas.scattering_length" = { from = "50 a0", to = "100 a0", step = "25 a0" }', case=case)
    table = table_in(undula)
    assert table["gas.scattering_length [a0]"] == [50, 75, 100]
    assert table["couplings.contact"][2] == pytest.approx(2 * table["couplings.contact"][0])


def test_what_the_table_leaves_out_is_said(undula, sweep):
    case = """solver = "wave"
        grid = { points = [41], box = [[0, 40]] }
        time.steps = 2
        initial.u = "sin(x)"
        [[receiver]]
        positions = { from = [1], to = [39], count = 32 }"""
    keys = '"medium.speed" = [1, 2]'
    assert json.loads(sweep(keys, case=case).stdout)["warnings"] == []
    assert "receivers.31.peak" in table_in(undula)

    done = sweep(keys, "--force", *sets("receiver.0.positions.count=33"), case=case)
    (warning,) = json.loads(done.stdout)["warnings"]
    assert "over 32 items (receivers)" in warning

    done = sweep(
        keys, "--force", *sets("output.frequencies={ from = 0.01, to = 0.02, count = 20 }"), case=case
    )
    (warning,) = json.loads(done.stdout)["warnings"]
    columns = list(table_in(undula))
    assert len(columns) == 3 + 1000
    assert f"ends with {columns[-1]};" in warning


def test_a_failed_run_does_not_end_the_rest(undula, sweep):
    done = sweep('"model.contact" = [1, -100, 2]', *sets("ground_state={}"), status=1)
    assert "1 of the 3 runs failed; it is run 001 (model.contact = -100): " in done.stderr
    assert "collapse" in json.loads(done.stdout)["runs"][1]["failure"]
    table = table_in(undula)
    assert table["status"] == [0, 1, 0]
    assert np.isnan(table["ground_state.energy"]).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('"evolve.dt" = [0.01, -1]', "run 001 (evolve.dt = -1): case.toml:16: evolve.dt"),
        ('"model.contcat" = [1]', 'did you mean "contact"'),
        ('"model.trap.2" = [1]', "sweep.model.trap.2"),
        ('"model.contact" = 3', "give a list of values"),
        ('"model.contact" = []', "the list is empty"),
        ("", "it names no key"),
        ('"model.contact" = [1]\nmodel.contact = [2]', "swept twice"),
        ('"constants.a" = [1, 2]', "no formula of the case uses"),
        ('"model.contact" = { from = 1, to = 2, steps = 3 }', 'did you mean "step"'),
        ('"initial.psi" = ["1", "x"]\nwarm_start = true\n[ground_state]', "would take the place of"),
        ('"model.contact" = [1]\nwarm_start = true', "no [ground_state]"),
        ('"model.contact" = [1]\nwarmstart = true', "warm_start"),
        (
            "model.lhy = { from = 1, to = 2, count = 1000 }\nmodel.loss = { from = 1, to = 2, count = 1000 }",
            "limit",
        ),
        pytest.param("".join(f"constants.c{n} = [1]\n" for n in range(33)), "at most 32 keys", id="keys"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_work(undula, sweep, keys, words):
    assert words in sweep(keys, status=2).stderr
    assert not (undula.folder / "case.out").exists()


def test_set_replaces_a_list_but_not_a_swept_value(undula, sweep):
    keys = '"model.contact" = [1, 2]'
    assert "set sweep.model.contact to a list" in sweep(keys, *sets("model.contact=5"), status=2).stderr
    sweep(keys, *sets('sweep."model.contact"=[5]'))
    assert table_in(undula)["model.contact"] == [5]


def test_a_warm_start_warns_that_vortices_linger(sweep):
    done = sweep('"model.rotation" = [0.1, 0.2]\nwarm_start = true', *sets("ground_state={}"))
    assert "keeps the vortices" in done.stderr


def test_a_warm_start_saves_iterations_and_changes_no_state(undula, device, sweep):
    keys = '"model.contact" = [20, 20.1, 20.2]\n'
    flags = ["--force", "--device", device, *sets("ground_state={}")]
    sweep(keys, *flags)
    cold = table_in(undula)
    sweep(keys + "warm_start = true", *flags)
    warm = table_in(undula)
    assert warm["ground_state.energy"] == pytest.approx(cold["ground_state.energy"], rel=1e-12)
    assert warm["initial.energy"][1:] == pytest.approx(warm["ground_state.energy"][1:], rel=1e-5)
    assert np.less(warm["ground_state.iterations"], cold["ground_state.iterations"]).tolist() == [
        False,
        True,
        True,
    ]


def test_a_sweep_in_pieces_is_an_unbroken_one(undula, sweep):
    keys = '"grid.points.0" = [40, 48, 44]\nwarm_start = true'
    flags = sets("ground_state={}", "output.every=0.05")
    sweep(keys, *flags, "--out", "unbroken", *sets("evolve.t_end=0.3"))
    for _ in range(3):
        stopped = json.loads(sweep(keys, *flags, "--resume", "--max-walltime", "0.001ms", status=3).stdout)
    assert stopped["runs"][2]["status"] == stopped["status"] == "stopped"
    sweep(keys, *flags, "--resume")
    assert "grid.points.0 is 46" in sweep(keys.replace("44", "46"), *flags, "--resume", status=2).stderr
    sweep(keys, *flags, "--resume", *sets("evolve.t_end=0.3"))
    table = table_in(undula)
    assert "already" in sweep(keys, *flags, "--resume", *sets("evolve.t_end=0.1"), status=2).stderr
    np.testing.assert_equal(table_in(undula), table)
    for run in ("000", "001", "002"):
        assert_same(output_of(undula.folder / "case.out" / run), output_of(undula.folder / "unbroken" / run))


def test_force_replaces_all_the_runs_and_nothing_else(undula, sweep):
    sweep('"model.contact" = [1, 2, 3]')
    out = undula.folder / "case.out"
    (out / "001" / "notes.txt").write_text("mine")
    (out / "2026").mkdir()
    (out / "2026" / "summary.json").write_text("mine")
    assert "--force" in sweep('"model.contact" = [1]', status=2).stderr
    from_a_run = sets("initial.psi={ file = 'case.out/002/result.h5' }")
    assert "starts from" in sweep('"model.contact" = [1]', "--force", *from_a_run, status=2).stderr
    sweep('"model.contact" = [1]', "--force")
    assert [path.name for path in (out / "001").iterdir()] == ["notes.txt"]
    assert not (out / "002").exists()
    assert (out / "2026" / "summary.json").exists()
