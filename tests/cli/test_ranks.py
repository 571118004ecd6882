"""Runs under mpirun, against the same on one rank."""

import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from conftest import PLANE
from long_runs import ALWAYS, CALIBRATION, CLOUD, FAULTS, LIGHT, STAGES, WAVE, assert_same, output_of, sets

pytestmark = pytest.mark.skipif(not shutil.which("mpirun"), reason="there is no mpirun")

# Open MPI's search for networks takes longer than these runs.
NETWORKS = "self,smcuda" if os.environ.get("UNDULA_MPI") == "cuda" else "self,vader"
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", NETWORKS]
MPIRUN += ["--mca", "odls_base_sigkill_timeout", "0"]
ROUND_OFF = 1e-11


def launch(undula, ranks, *words, status=0, wrapper=()):
    command = [*MPIRUN, "-n", str(ranks), *wrapper, undula.path, *words]
    done = subprocess.run(
        command, cwd=undula.folder, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == status, done.stderr
    return done


def output_on(undula, ranks, case, *flags):
    (undula.folder / "case.toml").write_text(case)
    words = ["run", "case.toml", "--json", "--threads", "1", "--out", f"on-{ranks}", *flags]
    done = undula(*words) if ranks == 1 else launch(undula, ranks, *words)
    assert json.loads(done.stdout)["ranks"] == ranks
    return output_of(undula.folder / f"on-{ranks}")


def compare(undula, case, *flags, tolerance=0, ignoring=()):
    outputs = [output_on(undula, ranks, case, *flags) for ranks in (1, 2, 3)]
    for found in outputs[1:]:
        assert_same(found, outputs[0], tolerance, ignoring)


DIPOLES = "model.dipolar={ strength = 3, axis = [0, 1, 1] }"
KERNEL = "model.nonlocal={ strength = 2, kernel = 'exp(-(x^2 + y^2)/3)' }"
MIXTURE = ["model.contact=[[10, 4], [4, 8]]", "model.coupling=[[0, 1], [1, 0]]"]
DECAY = ["model.loss=0.2", "model.absorber=0.1*x^2 + y + z + 10"]
CONDENSATES = {
    "contact": (CLOUD, ["evolve.order=4"]),
    "rotating, with decay": (CLOUD, ["model.rotation=0.4", *DECAY]),
    "rotating mixture": (CLOUD, ["model.rotation=0.4", "evolve.order=4", *MIXTURE]),
    "rotating dipoles and a kernel": (CLOUD, ["model.rotation=0.4", DIPOLES, KERNEL]),
    "dipolar mixture": (CLOUD, [DIPOLES, "model.dipolar.boundary=periodic", *MIXTURE, *DECAY]),
    "damped": (CLOUD, ["model.rotation=0.4", "model.damping=0.1", *DECAY]),
    "predictor-corrector": (CLOUD, ["evolve.scheme=predictor-corrector", "model.rotation=0.4", DIPOLES]),
    "a kernel in 2D": (
        PLANE,
        [KERNEL, "grid.points=[37, 41]", "output.fields=['column_x', 'momentum_density']"],
    ),
    "long runs of values": (CLOUD, ["grid.points=[6, 128, 64]", "evolve.t_end=0.03"]),
    "a gas of vortices": (
        PLANE,
        ["initial.psi=1", "model.trap=[0, 0]", "initial.noise=3", "model.damping=0.5"],
    ),
}


@pytest.mark.parametrize("name", CONDENSATES)
def test_a_condensate_evolves_as_on_one_rank(undula, device, name):
    case, assignments = CONDENSATES[name]
    compare(undula, case, "--device", device, *sets(*assignments), tolerance=ROUND_OFF)


SEARCHES = {
    "stages": (STAGES, []),
    "dipoles, on a coarser grid first": (
        CLOUD,
        ["grid.points=[50, 48, 30]", DIPOLES, "initial={}", "ground_state={}", "evolve.t_end=0.02"],
    ),
    "several starts": (PLANE, ["model.rotation=0.2", "ground_state.starts=2", *MIXTURE[:1], "initial={}"]),
}


@pytest.mark.parametrize("name", SEARCHES)
def test_a_ground_state_is_that_of_one_rank(undula, device, name):
    """Each is within its residual of 1e-9 of the true one."""
    case, assignments = SEARCHES[name]
    compare(undula, case, "--device", device, *sets(*assignments), tolerance=1e-8, ignoring=("iterations",))


RING = """
solver = "wave"
grid = { points = [101], box = [[0, 100]] }
medium.speed = 1
boundary.all = "periodic"
initial.u = "exp(-(x - t - 80)^2/30)"
time = { courant = 0.9, steps = 333 }
receiver = [{ position = [99.5] }, { position = [0] }, { position = [50] }]
"""
WAVES = {
    "layers": (WAVE, []),
    "periodic, of order 8": (WAVE, ["boundary.x=periodic", "scheme.order=8"]),
    "pyramids": (WAVE, ["schedule={ kind = 'pyramid', height = 3, width = 7 }", "boundary.x=rigid"]),
    "skewed tiles": (WAVE, ["schedule={ kind = 'skewed', height = 30, width = 6 }", "boundary.x=periodic"]),
    "until decayed": (WAVE, ["time={ dt = 0.3, until_decayed = 0.05 }", "scheme.order=2"]),
    "1D": (RING, []),
    "light": (LIGHT, []),
    "light in tiles": (LIGHT, ["schedule={ kind = 'skewed', height = 7, width = 6 }", "boundary.x=periodic"]),
}


@pytest.mark.parametrize("name", WAVES)
def test_a_wave_has_the_bits_of_one_rank(undula, device, name):
    case, assignments = WAVES[name]
    compare(undula, case, "--device", device, *sets(*assignments))


def test_scans_and_chains_have_the_numbers_of_one_rank(undula, device):
    compare(undula, CALIBRATION, "--device", device)


def test_a_file_of_samples_is_shared_out(undula, device):
    samples = np.random.default_rng(1).uniform([-0.153, 2.3], [-0.149, 2.5], (5001, 2))
    np.savetxt(undula.folder / "samples.csv", samples, delimiter=",", header="Ct_1S0,C_1S0", comments="")
    few_chains = ["posterior.chains=2", "posterior.draws=2000", "posterior.thin=1"]
    compare(undula, CALIBRATION, "--device", device, *sets("scan={ file = 'samples.csv' }", *few_chains))


@pytest.mark.parametrize("route", ["{}", "{ rule = 'simpson', tolerance = 1e-6 }"])
def test_pairs_are_shared_out(undula, device, route):
    case = f'solver = "pair"\nelements = ["He", "Ne"]\ndistances = [5, 6]\nquadrature = {route}'
    compare(undula, case, "--device", device)


@pytest.mark.parametrize(
    ("case", "flags", "tolerance"),
    [
        (CLOUD, sets("model.rotation=0.4"), ROUND_OFF),
        (WAVE, [], 0),
        (LIGHT, [], 0),
        (CALIBRATION, sets("scan.count=5000"), 0),
    ],
    ids=["cloud", "wave", "light", "calibration"],
)
def test_a_checkpoint_goes_on_with_any_number_of_ranks(undula, device, case, flags, tolerance):
    wanted = output_on(undula, 1, case, "--device", device, *flags)
    words = ["run", "case.toml", "--threads", "1", "--device", device, "--resume", *flags]
    for ranks in (2, 1, 3):
        launch(undula, ranks, *words, "--max-walltime", "0.001ms", status=3)
    launch(undula, 2, *words)
    assert_same(output_of(undula.folder / "case.out"), wanted, tolerance)


def test_ranks_that_resume_repeat_their_own_bits(undula, device):
    flags = ["--device", device, *sets("model.rotation=0.4", "evolve.order=4")]
    wanted = output_on(undula, 2, CLOUD, *flags)
    words = ["run", "case.toml", "--threads", "1", "--resume", *flags]
    launch(undula, 2, *words, "--max-walltime", "0.001ms", status=3)
    launch(undula, 2, *words)
    assert_same(output_of(undula.folder / "case.out"), wanted)


def test_a_sweep_is_shared_out(undula):
    sweep = (
        '[sweep]\n"model.contact" = [1, 2]\n"model.trap.1" = [1.1, 1.2]\nwarm_start = true\n[ground_state]'
    )
    (undula.folder / "case.toml").write_text(PLANE + sweep)
    undula("run", "case.toml", "--out", "alone")
    launch(undula, 3, "run", "case.toml")
    runs = [
        folder / "001" / "summary.json" for folder in (undula.folder / "case.out", undula.folder / "alone")
    ]
    assert [json.loads(run.read_text())["ranks"] for run in runs] == [2, 1]
    found, wanted = output_of(undula.folder / "case.out"), output_of(undula.folder / "alone")
    for name in ("sweep/ground_state.energy", "sweep/initial.energy", "sweep/final.width.1"):
        np.testing.assert_allclose(found[name], wanted[name], rtol=1e-8)


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (sets("model.potential=1/(x - 7)"), 2, "the value at x = 7, y = -6 is not finite"),
        (sets("model.contcat=1"), 2, "unknown key"),
        (sets("model.potential=where((t > 0.1)*(x > 7), 1/0, 0)"), 1, "stopped being finite"),
        (["--out", "plane.toml"], 2, "is a file"),
    ],
    ids=["on the last rank", "on all", "while running", "on the first"],
)
def test_an_error_ends_all_ranks_with_one_message(undula, flags, status, words):
    errors = launch(undula, 3, "run", "plane.toml", *flags, status=status).stderr
    assert errors.count("undula: error") == 1
    assert words in errors


def with_fault(rank, setting):
    script = f'[ "$OMPI_COMM_WORLD_RANK" = {rank} ] && export LD_PRELOAD=$0 {setting}; exec "$@"'
    return ["sh", "-c", script, FAULTS]


def test_a_rank_that_is_killed_within_a_checkpoint_loses_nothing(undula):
    wanted = output_on(undula, 2, CLOUD, "--device", "cpu")
    words = ["run", "case.toml", "--threads", "1", "--device", "cpu", "--resume", *ALWAYS]
    for rank, write in [(1, 3), (0, 150), (1, 2)]:
        launch(
            undula, 2, *words, wrapper=with_fault(rank, f"KILL_AT_WRITE={write}"), status=128 + signal.SIGKILL
        )
    assert "going on from step" in launch(undula, 2, *words).stderr
    assert_same(output_of(undula.folder / "case.out"), wanted)


def test_a_write_that_fails_on_one_rank_ends_all(undula):
    wrapper = with_fault(1, "FULL_AT_WRITE=0")
    done = launch(undula, 2, "run", "plane.toml", "--json", *ALWAYS, wrapper=wrapper, status=1)
    assert "No space left on device" in json.loads(done.stdout)["failure"]


def test_ranks_with_nothing_to_do_wait(undula):
    line = sets("grid={ points = [64], box = [[-8, 8]] }", "model.trap=[1]", "initial={}")
    for words in (["run", "plane.toml", *line], ["integrate", "x", "x=0:1"]):
        summary = json.loads(launch(undula, 2, *words, "--json").stdout)
        assert (summary["ranks"], summary["status"]) == (1, "done")
        assert "Only 1 of the 2 ranks" in summary["warnings"][0]
    narrow = launch(undula, 3, "run", "plane.toml", "--force", "--json", *sets("grid.points=[48, 2]"))
    assert json.loads(narrow.stdout)["ranks"] == 2


def test_ranks_with_different_cases_are_refused_unless_they_are_independent(undula):
    wrapper = ["sh", "-c", 'exec "$@" --out "$OMPI_COMM_WORLD_RANK"', "sh"]
    assert "UNDULA_MPI=off" in launch(undula, 2, "run", "plane.toml", wrapper=wrapper, status=2).stderr
    launch(undula, 2, "run", "plane.toml", wrapper=["env", "UNDULA_MPI=off", *wrapper])
    assert_same(output_of(undula.folder / "0"), output_of(undula.folder / "1"))


def test_a_way_for_messages_that_mpi_lacks_is_refused(undula):
    def refusal(choice):
        return launch(
            undula, 2, "run", "plane.toml", wrapper=["env", f"UNDULA_MPI={choice}"], status=2
        ).stderr

    assert "it may be off or cuda" in refusal("gpu")
    if "with_cuda_support:value:false" in subprocess.getoutput("ompi_info --parsable --all"):
        assert "no support for CUDA" in refusal("cuda")


def test_a_run_by_itself_loads_no_mpi(undula):
    assert "libmpi" not in undula("run", "plane.toml", env=os.environ | {"LD_DEBUG": "libs"}).stderr


@pytest.mark.parametrize(
    "flags",
    [
        sets("grid.points=[2560, 2560]", "evolve.t_end=0.01", "evolve.order=2"),
        sets("grid={ points = [192, 192, 192], box = [[-8, 8], [-8, 8], [-8, 8]] }", "model.trap=[1, 1, 1]"),
    ],
    ids=["2D", "3D"],
)
def test_memory_falls_with_the_number_of_ranks(undula, flags):
    """The largest rank of six, beside the same of two. Each also has some 60 MB that are not fields."""
    script = (
        "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True, close_fds=False); "
    )
    script += r"sys.stdout.write(f'{r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss}\n')"  # in one piece
    words = ["run", "plane.toml", "--quiet", "--force", "--device", "cpu", *sets("evolve.t_end=0.01"), *flags]
    two, six = (
        max(map(int, launch(undula, ranks, *words, wrapper=[sys.executable, "-c", script]).stdout.split()))
        for ranks in (2, 6)
    )
    assert six - 60e3 < 0.4 * (two - 60e3) + 30e3
