"""The commands, the examples and what the manual says of them."""

import json
import math
import os
import re
import subprocess

import h5py
import numpy as np
import pytest
from conftest import BUILD, ROOT
from scipy.signal import find_peaks

# For each example: a summary path, its known value, and the error that the example's resolution leaves.
KNOWN = {
    "argon-virial": ("pairs.0.b2.2", -8.9, 0.05),
    "beyond-memory": ("receivers.0.peak", 1 / (4 * math.pi * 30), 1e-5),  # the direct wave
    "bright-soliton": ("final.center", [2], 1e-9),
    "calibration": ("fit.values.C_1S0", 2.377555, 1e-5),
    "cubature-paper": ("value", -0.430676201715807, 1e-12),  # the discrete sum
    "driven-trap": ("final.center", [(math.sin(2) - 0.5 * math.sin(4)) / 0.75, 0], 1e-8),
    "dysprosium-droplet": ("ground_state.rms", [0.20825, 0.20825, 1.98355], 3e-4),  # from another solver
    "electron-gas-paper": ("pairs.1.depth", 7.955678e-4, 1e-8),
    "gold-film": ("fluxes.1.cross_section.0", 0.32853, 2e-3),  # Airy's formula, at 500 nm
    # The direct wave less its ghost from the surface, from the 2D Green's function
    "layered-medium": ("receivers.112.peak", 0.016322, 1e-4),
    "local-potential": ("bound.S.binding", 2.230688, 1e-5),
    "mesh-convergence": ("convergence.error.37", 0.019, 5e-4),  # 40 points, at 1 MeV
    "mie-sphere": ("fluxes.0.cross_section.10", 0.43969, 2e-3),  # Mie's series, at 1 µm
    "nnlo-opt": ("bound.3S1.binding", 2.224585, 1e-5),
    "predictor-corrector": ("energy_drift", 1.654609e-7, 5e-11),
    "pyramid-paper": ("receivers.1.final", math.sin(2 * math.pi * 51 / 24), 1e-12),
    "rotating-dipolar": ("final.center", [0.67545557, 0.10773773, 0.03536860], 1e-7),
    "rock-salt": ("pairs.1.depth", 0.1958829, 1e-6),
    "snake-instability": ("final.center", [0.5 * math.cos(1.6), 0], 2e-6),  # y starts at -3e-5
    "singlet-phases": ("phases.1S0.699", 23.755183, 1e-5),
    "soliton-collision": ("final.integrals.distance", 15 + math.log(5), 1e-7),
    "supersolid": ("ground_state.virial", 0, 0.05),  # an identity between terms of 1000 Hz an atom
    "vortex-lattice": ("ground_state.vortices", 19, 0),  # one, and two hexagonal shells
    "waveguide-bend": ("fluxes.1.power.15", 1.0313e-4, 4e-7),  # from Meep
}


def test_every_example_is_listed_and_has_a_known_answer(undula):
    listed = [line.split()[0] for line in undula("example").stdout.splitlines()]
    assert listed == sorted(KNOWN) == sorted(path.stem for path in (ROOT / "examples").glob("*.toml"))
    assert "bright-soliton" in undula("example", "bright-solitin", status=2).stderr


def check_supersolid(file):
    """A smooth cloud breaks into droplets, which the field turns. Released, they make wider fringes."""
    with h5py.File(file) as result:
        x, y, columns = result["x"][:], result["y"][:], result["column_z"][:]
        lz = result["observables/lz"][:]
    assert columns.sum(axis=(1, 2)) * (x[1] - x[0]) * (y[1] - y[0]) == pytest.approx(40000, rel=1e-5)
    profiles = columns.sum(axis=2)[[0, 28, 44]]  # a frame and a row each ms
    smooth, droplets, fringes = (x[find_peaks(n, prominence=0.2 * n.max())[0]] for n in profiles)
    assert (len(smooth), len(droplets), len(fringes)) == (1, 3, 3)
    assert np.ptp(fringes) > 1.3 * np.ptp(droplets)
    assert abs(lz[:29]).max() < 1 < 1000 < abs(lz).max()


@pytest.mark.parametrize("name", KNOWN)
def test_an_example_gives_its_known_answer(undula, device, name):
    (undula.folder / "case.toml").write_text(undula("example", name).stdout)
    found = undula.summary(case="case.toml", flags=["--device", device])
    assert (found["status"], found["device"]) == ("done", device)
    assert len(found["warnings"]) == (name in {"electron-gas-paper", "predictor-corrector"})

    if name == "supersolid":  # which takes too long to run twice
        check_supersolid(undula.folder / "case.out" / "result.h5")

    path, expected, tolerance = KNOWN[name]
    for key in path.split("."):
        found = found[int(key) if key.isdigit() else key]
    assert found == pytest.approx(expected, abs=tolerance)


def test_the_table_is_on_standard_output_and_warnings_are_not(undula):
    done = undula("run", "plane.toml", "--set", "grid.box.0=[-2, 2]")
    assert re.search(r"^energy +\S+ +\S+$", done.stdout, re.MULTILINE)
    assert "edge" in done.stderr
    assert "edge" not in done.stdout
    assert undula("run", "plane.toml", "--force", "--quiet").stdout == ""


def test_a_dry_run_plans_and_writes_nothing(undula):
    plan = undula.summary("grid.points=[4096, 4096]", "output.fields_every=0.1", flags=["--dry-run"])["plan"]
    assert plan["steps"] == 20
    assert plan["host_bytes"] >= 16 * 4096**2
    assert plan["output_bytes"] == pytest.approx(
        3 * (16 + 4) * 4096**2, rel=1e-3
    )  # psi, and a density for VTK
    assert not (undula.folder / "plane.out").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Subcommands"),
        (["run"], "case"),
        (["run", "missing.toml"], "no such file"),
        (["run", "."], "folder"),
        (["run", "plane.toml", "--precision", "f16"], "f32"),
        (["run", "plane.toml", "--device", "gpu:99"], "gpu"),
        (["run", "plane.toml", "--threads", "many"], "--threads"),
        (["run", "plane.toml", "--fast"], "--fast"),
    ],
)
def test_a_bad_command_line_is_status_2(undula, arguments, cause):
    assert cause.lower() in undula(*arguments, status=2).stderr.lower()


def test_info_gives_the_version_and_the_keys_that_the_manual_lists(undula):
    assert undula("--version").stdout.split() == [
        "undula",
        json.loads(undula("info", "--json").stdout)["version"],
    ]
    pages = {
        "gpe": "condensates",
        "wave": "waves",
        "maxwell": "maxwell",
        "scattering": "scattering",
        "pair": "pair",
    }
    pages |= {"integrate": "cubature", "spectrum": "spectra", "fft": "transforms"}
    for solver, page in pages.items():
        assert undula("info", solver).stdout in (ROOT / "docs" / f"{page}.md").read_text()


def test_every_link_in_the_manual_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text()):
            headings = re.findall(
                r"^#+ (.*)", (page.parent / file if file else page).read_text(errors="replace"), re.MULTILINE
            )
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ], (
                page,
                anchor,
            )


def test_an_outside_project_builds_against_the_installed_library(tmp_path):
    source = ROOT / "tests" / "consumer"
    for command in [
        ["cmake", "--install", BUILD, "--prefix", tmp_path / "prefix"],
        [tmp_path / "prefix" / "bin" / "undula", "info"],
        [
            "cmake",
            "-S",
            source,
            "-B",
            tmp_path / "build",
            "-G",
            "Ninja",
            f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix",
        ],
        ["cmake", "--build", tmp_path / "build"],
    ]:
        subprocess.run(command, check=True)
    for name, page, expected in [
        ("sloshing", "library", [math.cos(1), math.cos(2)]),
        ("planck", "library", [math.pi**4 / 15]),
        ("harmonics", "transforms", [1.35, 0.675]),
    ]:
        printed = subprocess.run(
            [tmp_path / "build" / name], check=True, capture_output=True, text=True
        ).stdout
        assert [float(word) for word in printed.split()] == pytest.approx(expected, abs=1e-5)
        assert (source / f"{name}.cpp").read_text() in (ROOT / "docs" / f"{page}.md").read_text()


def test_the_trace_accounts_for_the_whole_run_and_is_silent_unless_asked(undula):
    assert "trace" not in undula("run", "plane.toml", "--quiet").stderr
    done = undula("run", "plane.toml", "--force", "--json", env={**os.environ, "UNDULA_TRACE": "1"})
    total, parts = re.search(r"trace: run took ([\d.]+) s: (.*)", done.stderr).groups()
    phases = {name: float(seconds) for name, seconds in re.findall(r"(\w[\w ]*) ([\d.]+) s", parts)}
    assert {"other", "set up", "step", "measure", "find vortices", "last frame"} <= set(phases)
    assert sum(phases.values()) == pytest.approx(float(total), abs=1e-3)  # for their rounding
