"""Checkpoints: whatever ends a run, going on gives what an unbroken run does."""

import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from conftest import PLANE, ROOT
from long_runs import (
    ALWAYS,
    CALIBRATION,
    CLOUD,
    FAULTS,
    LIGHT,
    STAGES,
    WAVE,
    arrays_in,
    assert_same,
    output_of,
    sets,
)

AT_ONCE = ["--max-walltime", "0.001ms"]


class Runs:
    """Of one case, into the folder `out`."""

    def __init__(self, undula, case, *flags):
        (undula.folder / "case.toml").write_text(case)
        self.undula = undula
        self.words = ["run", "case.toml", "--json", "--threads", "1", *flags]
        self.out = undula.folder / "out"

    def __call__(self, *flags, **options):
        return self.undula(*self.words, "--out", "out", *flags, **options)

    def start(self, *flags, **environment):
        command = [self.undula.path, *self.words, "--out", "out", *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self.undula.folder, env=os.environ | environment, **pipes)

    def unbroken(self, *flags):
        self.undula(*self.words, "--out", "unbroken", "--force", *flags)
        return output_of(self.undula.folder / "unbroken")

    def in_pieces(self, stops, *flags):
        """Stops so many times as soon as it can, and then goes to the end."""
        for _ in range(stops):
            assert json.loads(self("--resume", *AT_ONCE, *flags, status=3).stdout)["status"] == "stopped"
        self("--resume", *flags)
        return output_of(self.out)


def faults(**settings):
    return {"LD_PRELOAD": str(FAULTS)} | {k: str(v) for k, v in settings.items()}


DIPOLES = "model.dipolar={ strength = 3, axis = [0, 1, 1] }"
VARIANTS = {
    "cloud": (CLOUD, [], 3),
    "order 4 in f32": (CLOUD, [*sets("evolve.order=4"), "--precision", "f32"], 3),
    "rotating dipoles": (CLOUD, sets("model.rotation=0.4", DIPOLES), 2),
    "mixture": (CLOUD, sets("model.contact=[[10, 4], [4, 8]]", "model.coupling=[[0, 1], [1, 0]]"), 2),
    "predictor-corrector": (CLOUD, sets("evolve.scheme=predictor-corrector"), 2),
    "stages": (STAGES, [], 16),
    "wave": (WAVE, [], 3),
    "wave in tiles": (
        WAVE,
        [*sets("schedule={ kind = 'skewed', height = 7, width = 9 }"), "--precision", "f32"],
        3,
    ),
    "wave until decayed": (
        WAVE,
        sets("time={ dt = 0.3, until_decayed = 0.05 }", "output.fields_every=30"),
        9,
    ),
    "light": (LIGHT, [], 3),
    "light in tiles": (LIGHT, sets("schedule={ kind = 'pyramid', height = 5, width = 9 }"), 3),
    "scan": (CALIBRATION, [], 1),
    "warm-up": (CALIBRATION, [], 5),
    "draws": (CALIBRATION, sets("posterior.warmup=20", "posterior.draws=1500"), 6),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_run_in_pieces_has_the_bits_of_an_unbroken_one(undula, device, name):
    case, flags, stops = VARIANTS[name]
    runs = Runs(undula, case, "--device", device, *flags)
    assert_same(runs.in_pieces(stops), runs.unbroken())


def test_a_search_goes_on_from_any_grid_and_start(undula):
    lattice = sets("grid={ points = [256, 256], box = [[-10, 10], [-10, 10]] }", "model.trap=[1, 1.05]")
    lattice += sets(
        "model.contact=100", "model.rotation=0.5", "ground_state={ starts = 3, tolerance = 1e-5 }"
    )
    runs = Runs(undula, PLANE, "--device", "cpu", *lattice)
    notes = []
    while (process := runs.start("--resume", *AT_ONCE)).wait() == 3:
        notes.append(process.communicate()[1])
    assert process.returncode == 0, process.communicate()
    assert sum("going on from iteration" in note for note in notes) > 3
    assert_same(output_of(runs.out), runs.unbroken())


@pytest.mark.parametrize(
    ("case", "short", "long"),
    [
        (CLOUD, "evolve.t_end=0.1", "evolve.t_end=0.3"),
        (CLOUD, "evolve.t_end=0.127", "evolve.t_end=0.205"),
        (STAGES, "evolve.1.t_end=0.2", "evolve.1.t_end=0.3"),
        (WAVE, "time.steps=47", "time.steps=90"),
        (LIGHT, "time.steps=47", "time.steps=90"),
        (CALIBRATION, "posterior.draws=300", "posterior.draws=500"),
        (CALIBRATION.split("[posterior]")[0], "scan.count=5000", "scan.count=9000"),
    ],
    ids=["on a frame", "from a short step", "last stage", "wave", "light", "draws", "samples"],
)
def test_a_run_that_is_done_can_be_extended(undula, device, case, short, long):
    runs = Runs(undula, case, "--device", device)
    runs(*sets(short))
    assert "going on from" in runs("--resume", *sets(long)).stderr
    assert_same(output_of(runs.out), runs.unbroken(*sets(long)))
    assert "already" in runs("--resume", *sets(short), status=2).stderr


def test_a_scan_cannot_grow_under_its_posterior(undula):
    runs = Runs(undula, CALIBRATION)
    runs(*sets("scan.count=100"))
    assert "gone on to its posterior" in runs("--resume", *sets("scan.count=200"), status=2).stderr


def test_an_extended_wave_keeps_its_layers(undula):
    """The frequency of a chirp depends on how much of it is heard."""
    runs = Runs(undula, WAVE, *sets("source=[{ position = [30, 14, 10], signal = 'sin(t^2/40)' }]"))
    runs(*sets("time.steps=40"))
    with (runs.out / "checkpoint.bin").open("rb") as file:
        before = re.search(rb'pml_frequency": ?([^,}]+)', file.read())[1].decode()
    runs("--resume")
    assert_same(output_of(runs.out), runs.unbroken(*sets(f"boundary.pml_frequency={before}")))


@pytest.mark.parametrize("case", [CLOUD, WAVE], ids=["cloud", "wave"])
def test_a_checkpoint_goes_on_on_the_other_device(undula, device, case):
    runs = Runs(undula, case)
    runs(*AT_ONCE, "--device", device, status=3)
    runs("--resume", *AT_ONCE, "--device", "cpu", env=os.environ | {"UNDULA_SIMD": "baseline"}, status=3)
    runs("--resume", "--device", device)
    assert_same(output_of(runs.out), runs.unbroken("--device", "cpu"), 1e-11, ignoring=("/checksum",))


def test_resuming_a_finished_run_changes_nothing(undula):
    for case in (CLOUD, 'solver = "pair"\npairs = [["He", "He"]]'):
        runs = Runs(undula, case)
        first = runs("--force").stdout
        before = {file: file.read_bytes() for file in runs.out.iterdir()}
        again = runs("--resume")
        assert "done already" in again.stderr
        assert json.loads(again.stdout) == json.loads(first)
        assert {file: file.read_bytes() for file in runs.out.iterdir()} == before


def test_other_physics_is_refused_by_its_key(undula):
    np.save(undula.folder / "v.npy", np.zeros((48, 40)))
    runs = Runs(undula, PLANE, *sets("model.potential={ file = 'v.npy' }"))
    runs(*AT_ONCE, status=3)
    before = {file: file.read_bytes() for file in runs.out.iterdir()}
    for flags, words in [
        (sets("model.contact=3.5"), "model.contact is 3.5, but it was 3"),
        (sets("model.trap.1=2"), "model.trap.1 is 2"),
        (sets("model.lhy=1"), "model.lhy is 1, but it was not given"),
        (sets("evolve.dt=0.02"), "evolve.dt"),
        (sets("ground_state={}"), "ground_state"),
        (["--precision", "f32", "--force"], "precision"),
    ]:
        assert words in runs("--resume", *flags, status=2).stderr
    np.save(undula.folder / "v.npy", np.eye(48, 40))
    assert "model.potential: v.npy: its values" in runs("--resume", status=2).stderr
    assert {file: file.read_bytes() for file in runs.out.iterdir()} == before

    np.save(undula.folder / "v.npy", np.zeros((48, 40), np.float32))
    runs("--resume", *sets("model.contact=3.0", "output.checkpoint_every=1h", "output.every=0.05"))


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_signals_ask_for_checkpoints(undula, stop):
    runs = Runs(undula, PLANE, *sets("output.every=1", "output.fields_every=20"))
    process = runs.start(*sets("evolve.t_end=1e6"))
    while not (runs.out / "observables.csv").exists():
        time.sleep(0.01)
    process.send_signal(signal.SIGUSR1)
    assert any("checkpoint.bin holds step" in line for line in process.stderr)
    assert process.poll() is None
    process.send_signal(stop)
    process.send_signal(signal.SIGTERM)  # as a launcher does
    end = sets(f"evolve.t_end={round(json.loads(process.communicate()[0])['t']) + 2}")
    assert process.returncode == 3
    assert (runs.out / "checkpoint.previous.bin").exists()
    runs("--resume", *end)
    assert_same(output_of(runs.out), runs.unbroken(*end))


def assert_whole_so_far(folder, wanted):
    """Returns the number of frames that the file says it has."""
    try:
        found = arrays_in(folder)
    except OSError:
        return 0
    frames = len(found.get("t", ()))
    for name, values in found.items():
        if name in {"psi", "u", "t"}:
            np.testing.assert_array_equal(values[:frames], wanted[name][:frames])
    return frames


def step_of_checkpoint(folder):
    """By the format that the manual gives. A kill between two renames leaves only the previous one."""
    for name in ("checkpoint.bin", "checkpoint.previous.bin"):
        if (folder / name).exists():
            data = (folder / name).read_bytes()
            entries = json.loads(data[int.from_bytes(data[16:24], "little") :])
            return int(entries["job/progress"].removeprefix("step "))
    return 0


@pytest.mark.parametrize(
    ("case", "flags", "steps_a_frame"),
    [
        (PLANE, sets("evolve.t_end=8", "output.every=0.02", "output.fields_every=0.02"), 2),
        (WAVE, sets("time.steps=500", "output.fields_every=1.2"), 4),
    ],
    ids=["cloud", "wave"],
)
def test_fifty_kills_lose_nothing(undula, case, flags, steps_a_frame):
    """Half of them come within a write, of the result or of a checkpoint."""
    runs = Runs(undula, case, "--device", "cpu", *flags)
    wanted = runs.unbroken()
    chance = random.Random(2026)
    kills = reached = 0
    while kills < 50:
        often = sets(f"output.checkpoint_every={chance.choice([1e-9, 0.003, 0.02])}")
        if kills % 2:
            process = runs.start("--resume", *often, **faults(KILL_AT_WRITE=chance.randrange(400)))
        else:
            process = runs.start("--resume", *often)
            time.sleep(chance.uniform(0, 0.12))
            process.kill()
        errors = process.communicate()[1]
        if process.returncode == 0:
            assert_same(output_of(runs.out), wanted)
            shutil.rmtree(runs.out)
            reached = 0
            continue
        assert process.returncode == -signal.SIGKILL, errors
        kills += 1
        before, reached = reached, step_of_checkpoint(runs.out)
        assert reached >= before
        assert assert_whole_so_far(runs.out, wanted) >= reached // steps_a_frame
    runs("--resume")
    assert_same(output_of(runs.out), wanted)


@pytest.mark.parametrize(
    "case",
    [CALIBRATION, STAGES, STAGES + '[sweep]\n"model.contact" = [20, 30]\nwarm_start = true'],
    ids=["calibration", "stages", "sweep"],
)
def test_other_kinds_of_run_survive_kills(undula, case):
    runs = Runs(undula, case, "--device", "cpu", *ALWAYS)
    wanted = runs.unbroken()
    chance = random.Random(7)
    kills = 0
    while (
        process := runs.start("--resume", **faults(KILL_AT_WRITE=chance.randrange(60 * kills + 1)))
    ).wait():
        assert process.returncode == -signal.SIGKILL, process.communicate()
        kills += 1
    assert kills > 2
    assert_same(output_of(runs.out), wanted, ignoring=("per_s", "seconds", "sweep.csv"))


def test_a_result_is_readable_whichever_write_is_its_last(undula):
    """The 65th frame splits the root of the index."""
    runs = Runs(undula, PLANE, *sets("grid.points=[8, 8]", "evolve.t_end=0.7", "output.fields_every=0.01"))
    wanted = runs.unbroken(*sets("output.every=1"))

    def frames_at(write):
        runs.start("--force", *sets("output.every=1"), **faults(KILL_AT_WRITE=write)).communicate()
        return assert_whole_so_far(runs.out, wanted)

    low, high = 0, 4000
    while high - low > 1:
        low, high = (
            (low, (low + high) // 2) if frames_at((low + high) // 2) >= 64 else ((low + high) // 2, high)
        )
    counts = [frames_at(write) for write in range(high, high + 40)]
    assert counts == sorted(counts)
    assert (counts[0], counts[-1] > 65) == (64, True)


def test_a_kill_while_going_back_leaves_the_result_readable(undula):
    flags = sets("grid.points=[8, 8]", "evolve.t_end=0.9", "output.fields_every=0.01", "output.every=0.01")
    runs = Runs(undula, PLANE, *flags)
    wanted = runs.unbroken()
    runs(*AT_ONCE, status=3)
    shutil.copy(runs.out / "checkpoint.bin", undula.folder)
    runs("--resume")
    (runs.out / "summary.json").unlink()
    shutil.copy(undula.folder / "checkpoint.bin", runs.out)
    ahead = (runs.out / "result.h5").read_bytes()
    counts = []
    for write in range(130):
        (runs.out / "result.h5").write_bytes(ahead)
        runs.start("--resume", **faults(KILL_AT_WRITE=write)).communicate()
        counts.append(assert_whole_so_far(runs.out, wanted))
    assert (counts[0], min(counts)) == (91, 1)


@pytest.mark.parametrize("write", [233, 301, 420, 555])
def test_a_full_disk_ends_the_run_and_spoils_nothing(undula, write):
    runs = Runs(undula, PLANE, *sets("evolve.t_end=1", "output.every=0.02", "output.fields_every=0.02"))
    wanted = runs.unbroken()
    done = runs(*ALWAYS, env=os.environ | faults(FULL_AT_WRITE=write), status=1)
    assert "No space left on device" in done.stderr
    assert assert_whole_so_far(runs.out, wanted) > 0
    assert not (runs.out / "checkpoint.draft").exists()
    assert "going on from step" in runs("--resume").stderr
    assert_same(output_of(runs.out), wanted)


@pytest.mark.parametrize(
    "spoil",
    [lambda data: data[: len(data) // 2], lambda _: b"", lambda data: data[:999] + b"\xff\0" + data[1001:]],
)
def test_a_damaged_checkpoint_yields_to_the_one_before(undula, spoil):
    runs = Runs(undula, CLOUD)
    for _ in range(3):
        runs("--resume", *AT_ONCE, status=3)
    latest, previous = runs.out / "checkpoint.bin", runs.out / "checkpoint.previous.bin"
    latest.write_bytes(spoil(latest.read_bytes()))
    whole = previous.read_bytes()
    previous.write_bytes(spoil(whole))
    assert "checkpoint.bin is damaged" in runs("--resume", status=2).stderr

    previous.write_bytes(whole)
    assert "checkpoint.bin is damaged" in runs("--resume").stderr
    assert (runs.out / "checkpoint.damaged").exists()
    assert_same(output_of(runs.out), runs.unbroken(), ignoring=("/warnings",))


def test_a_result_that_is_not_the_checkpoints_is_left_alone(undula):
    runs = Runs(undula, CLOUD)
    wanted = runs.unbroken()
    runs(*AT_ONCE, status=3)
    with h5py.File(runs.out / "result.h5") as source, h5py.File(runs.out / "packed.h5", "w") as packed:
        for name in ("psi", "momentum_density", "density"):
            packed[name] = np.repeat(source[name][:], 3, axis=0)
        packed.attrs.update(source.attrs)
    (runs.out / "packed.h5").rename(runs.out / "result.h5")
    before = (runs.out / "result.h5").read_bytes()
    assert "is not as its checkpoint left it" in runs("--resume", status=2).stderr
    assert (runs.out / "result.h5").read_bytes() == before

    (runs.out / "result.h5").unlink()
    assert "lacks any frame" in runs("--resume").stderr
    found = output_of(runs.out)
    np.testing.assert_array_equal(found["psi"], wanted["psi"][1:])
    np.testing.assert_array_equal(found["observables.csv"], wanted["observables.csv"])


def test_files_that_are_not_a_runs_are_not_resumed_over(undula):
    runs = Runs(undula, PLANE)
    runs.out.mkdir()
    for name in ("result.h5", "observables.csv"):
        (runs.out / name).write_text("mine")
        assert f"{name} is in the way" in runs("--resume", status=2).stderr
        assert (runs.out / name).read_text() == "mine"
        (runs.out / name).unlink()


def test_a_stopped_run_whose_checkpoint_is_gone_keeps_its_frames(undula):
    runs = Runs(undula, CLOUD)
    runs(*AT_ONCE, status=3)
    (runs.out / "checkpoint.bin").unlink()
    before = (runs.out / "result.h5").read_bytes()
    assert "left no checkpoint" in runs("--resume", status=2).stderr
    assert (runs.out / "result.h5").read_bytes() == before


def test_a_last_checkpoint_that_does_not_fit_costs_no_result(undula):
    runs = Runs(undula, PLANE, *sets("grid.points=[256, 256]", "evolve.t_end=0.01", "output.fields=[]"))
    done = runs(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**19, 2**19)))
    assert "no last checkpoint" in done.stderr
    assert_same(output_of(runs.out), runs.unbroken(), ignoring=("/warnings",))


def test_of_two_runs_aimed_at_one_folder_one_gets_it(undula):
    runs = Runs(undula, PLANE, *sets("evolve.t_end=1e6", "output.every=1"), "--resume", *ALWAYS)
    for _ in range(2):  # on a first run, and on a checkpoint
        rivals = [runs.start(), runs.start()]
        while all(rival.poll() is None for rival in rivals):
            time.sleep(0.01)
        loser, winner = sorted(rivals, key=lambda rival: rival.poll() is None)
        assert "another run" in loser.communicate()[1]
        assert loser.returncode == 2
        while not (runs.out / "checkpoint.bin").exists():
            time.sleep(0.01)
        winner.terminate()
        winner.communicate()
        assert winner.returncode == 3


def test_checkpoints_can_be_turned_off(undula):
    runs = Runs(undula, PLANE, *sets("output.checkpoint_every=never"))
    runs()
    assert not list(runs.out.glob("checkpoint*"))
    assert "left no checkpoint" in runs("--resume", *sets("evolve.t_end=1"), status=2).stderr
    assert '"10min"' in undula.refusal("output.checkpoint_every=often")
    assert "--max-walltime" in undula("run", "plane.toml", "--max-walltime", "2 weeks", status=2).stderr


FORMAT_1 = ROOT / "tests" / "format-1"


@pytest.mark.parametrize("name", sorted(path.stem for path in FORMAT_1.glob("*.toml")))
def test_a_stopped_run_of_format_1_goes_on(undula, name):
    runs = Runs(undula, (FORMAT_1 / f"{name}.toml").read_text(), "--device", "cpu")
    shutil.copytree(FORMAT_1 / name, runs.out)
    assert "going on from" in runs("--resume").stderr
    # That is the tolerance of a ground state, which another processor reaches by another way.
    assert_same(output_of(runs.out), runs.unbroken(), 1e-8, ignoring=("/version", "/checksum", "/iterations"))


def test_a_stopped_sweep_of_format_1_goes_on_from_its_warm_start(undula):
    runs = Runs(undula, (FORMAT_1 / "sweep" / "case.toml").read_text(), "--device", "cpu")
    shutil.copytree(FORMAT_1 / "sweep", runs.out)
    runs("--resume")
    runs.unbroken()
    assert (runs.out / "000/result.h5").read_bytes() == (FORMAT_1 / "sweep/000/result.h5").read_bytes()
    found, wanted = (output_of(undula.folder / name / "001") for name in ("out", "unbroken"))
    assert_same(found, wanted, 1e-8, ignoring=("/version", "/iterations"))


def test_a_result_of_a_later_format_is_named_as_such(undula):
    runs = Runs(undula, PLANE, *sets("output.checkpoint_every=never"))
    runs()
    with h5py.File(runs.out / "result.h5", "r+") as file:
        file.attrs.modify("undula_format", 2)
    for flags in [], ["--resume"]:
        assert "format version 2" in runs(*flags, status=2).stderr


def test_a_checkpoint_of_a_later_format_is_refused(undula):
    runs = Runs(undula, PLANE)
    runs(*AT_ONCE, status=3)
    with (runs.out / "checkpoint.bin").open("r+b") as file:
        file.seek(8)
        file.write(b"\x02")
    assert "format version 2" in runs("--resume", status=2).stderr
