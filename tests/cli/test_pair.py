"""A pair run's files, and its table in real LAMMPS."""

import csv
import json
import re
import shutil
import subprocess

import h5py
import numpy as np
import pytest

BOHR = 0.529177210903  # angstrom
HARTREE = {"metal": 27.211386245988, "real": 627.5094740631}

needs_lammps = pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS (lmp) is not installed")


def pair(undula, *atoms, sets=(), flags=()):
    words = [word for assignment in sets for word in ("--set", assignment)]
    return json.loads(undula("pair", *atoms, *words, *flags, "--out", "out", "--force", "--json").stdout)


def sections(undula):
    """The rows (r, energy, force) under each keyword of the table."""
    parts = (undula.folder / "out" / "pair.table").read_text().split("\n\n")[1:]
    return {
        head.split()[0]: np.loadtxt(rows.splitlines())[:, 1:]
        for head, rows in zip(parts[::2], parts[1::2], strict=True)
    }


def lammps(undula, summary, atoms, lines):
    """The numbers that LAMMPS prints in `lines`, for the system that `atoms` sets up."""
    script = [
        f"units {summary['lammps']['units']}",
        "atom_style charge",
        *atoms,
        "mass * 1",
        *summary["lammps"]["commands"],
        *lines,
    ]
    (undula.folder / "out" / "in").write_text("\n".join(script) + "\n")
    command = ["lmp", "-in", "in", "-log", "none"]
    done = subprocess.run(command, cwd=undula.folder / "out", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    return np.loadtxt(re.findall(r"^found (.*)", done.stdout, re.MULTILINE))


def test_two_symbols_give_the_well_and_the_curve(undula):
    printed = undula("pair", "ar", "AR").stdout
    assert re.search(r"^ *r0_nm +0\.3634", printed, re.MULTILINE)
    assert "u [Ha]" in printed
    assert "no R^-6 tail" in printed
    assert [path.name for path in undula.folder.iterdir()] == ["plane.toml"]


def test_many_pairs_get_a_line_each(undula):
    printed = undula("pair", "He", "Ne", "Ar", "--set", "virial.temperatures=[300]").stdout
    assert re.search(r"^5 +Ar, Ar +6\.8679.* 10\.3697$", printed, re.MULTILINE)


def test_the_files_agree_with_the_summary(undula, device):
    sets = ["distances=[3, 5]", "virial.temperatures=[300]"]
    summary = pair(undula, "He", "Ne", "Li+", sets=sets, flags=["--device", device])
    with (undula.folder / "out" / "curves.csv").open() as file:
        assert [float(row["u [Ha]"]) for row in csv.DictReader(file)] == [
            u for found in summary["pairs"] for u in found["u"]
        ]
    with h5py.File(undula.folder / "out" / "result.h5") as result:
        assert result["wells/depth"][1] == summary["pairs"][1]["depth"]
        assert result["virial/b2"][1] == summary["pairs"][1]["b2"][0]
        neon = result["densities/atom"][:] == 1
        r, radial = result["densities/r"][neon], result["densities/radial"][neon]
    assert np.trapezoid(r * radial, np.log(r)) == pytest.approx(10, abs=1e-6)


def test_the_table_has_every_pair_and_ends_smoothly(undula):
    pair(undula, "He", "Ar", sets=["lammps={from = 1, to = 6, points = 5001, switch = [4, 6]}"])
    assert list(sections(undula)) == ["HE_HE", "HE_AR", "AR_AR"]
    for r, energy, force in (rows.T for rows in sections(undula).values()):
        assert (r[0], r[-1], energy[-1], force[-1]) == (1, 6, 0, 0)
        assert -np.gradient(energy, r)[1:-1] == pytest.approx(force[1:-1], rel=1e-4, abs=1e-6)


@pytest.mark.parametrize(
    ("table", "is_poor"),
    [
        ("{}", False),
        ("{from = 0.1}", False),
        ("{from = 0.01}", True),
        ("{points = 30}", True),
        ("{from = 0.1, spacing = 'rsq'}", True),
    ],
)
def test_a_table_too_coarse_for_lammps_is_warned_of(undula, table, is_poor):
    assert ("splines" in str(pair(undula, "Ar", "Ar", sets=[f"lammps={table}"])["warnings"])) == is_poor


def test_a_name_cannot_become_lammps_syntax(undula):
    (undula.folder / "case.toml").write_text("""
        solver = "pair"
        elements = ["$x #& 'a", "$x #& 'A"]
        atom = { "$x #& 'a" = { z = 2, a = [[1, 2]] }, "$x #& 'A" = { z = 2, a = [[1, 3]] } }
        [lammps]
    """)
    commands = undula.summary(case="case.toml", flags=["--out", "out"])["lammps"]["commands"]
    assert [command.split()[4:] for command in commands[1:]] == [[word] for word in sections(undula)]
    assert all(re.fullmatch(r"[\w .]+", command) for command in commands)


def test_a_name_stays_text_in_a_sweep(undula):
    name = '=a "b", c.d/e'
    (undula.folder / "case.toml").write_text(f"""
        solver = "pair"
        elements = ['{name}']
        atom.'{name}' = {{ z = 2, a = [[1, 2]] }}
        sweep."model.scale.kinetic" = [1, 2]
    """)
    undula.summary(case="case.toml", flags=["--out", "out"])
    assert list(json.loads((undula.folder / "out/000/summary.json").read_text())["atoms"]) == [name]
    title = f"atoms.{name}.z".replace("/", "_")
    with (undula.folder / "out" / "sweep.csv").open() as file:
        assert [row[title] for row in csv.DictReader(file)] == ["2", "2"]
    with h5py.File(undula.folder / "out" / "result.h5") as result:
        assert result["sweep"][title][:].tolist() == [2, 2]


def test_a_forced_run_leaves_no_old_table(undula):
    pair(undula, "He", "He")
    assert (undula.folder / "out" / "pair.table").exists()
    undula.summary(flags=["--out", "out"])
    assert not (undula.folder / "out" / "pair.table").exists()


@needs_lammps
@pytest.mark.parametrize("table", ["{}", "{units = 'real', spacing = 'rsq', points = 20000}"])
def test_lammps_gives_a_dimer_our_energy_and_force(undula, table):
    distances = [1.0137, 2.3456, 3.8123, 5.4321, 9.0009]
    summary = pair(undula, "Ar", "Kr", sets=[f"distances={[r / BOHR for r in distances]}", f"lammps={table}"])
    atoms = [
        "region box block -20 20 -20 20 -20 20",
        "create_box 2 box",
        "create_atoms 1 single 0 0 0",
        "create_atoms 2 single 1 0 0",
        "group far type 2",
        "compute force far reduce sum fx",
        "thermo_style custom pe c_force",
    ]
    steps = [f'set type 2 x {r}\nrun 0\nprint "found $(pe) $(c_force)"' for r in distances]
    energy, force = lammps(undula, summary, atoms, steps).T / HARTREE[summary["lammps"]["units"]]
    # What splines leave, on steps of up to 0.006 angstrom.
    assert energy == pytest.approx(summary["pairs"][0]["u"], rel=1e-6, abs=1e-10)
    assert force * BOHR == pytest.approx(summary["pairs"][0]["force"], rel=1e-5, abs=1e-9)


@needs_lammps
def test_lammps_gives_rock_salt_madelungs_energy_and_our_repulsion(undula):
    side = 2.8
    (undula.folder / "case.toml").write_text(undula("example", "rock-salt").stdout)
    squares = np.sum(np.mgrid[-3:4, -3:4, -3:4] ** 2, axis=0)
    shells, counts = np.unique(squares[(squares > 0) & (squares <= 8)], return_counts=True)
    distances = side * np.sqrt(shells) / BOHR
    sets = [f"distances={distances.tolist()}", "lammps.switch=[8, 8.3]"]  # between two shells
    summary = undula.summary(*sets, case="case.toml", flags=["--out", "out"])
    sodium, both, chlorine = (np.array(found["u"]) for found in summary["pairs"])
    short_range = np.where(shells % 2 == 1, both + 1 / distances, (sodium + chlorine) / 2 - 1 / distances)
    atoms = [
        f"lattice fcc {2 * side}",
        "region box block 0 2 0 2 0 2",
        "create_box 2 box",
        "create_atoms 1 box",
        f"lattice fcc {2 * side} origin 0.5 0 0",
        "create_atoms 2 box",
    ]
    lines = ["kspace_style ewald 1e-10", "pair_modify table 0", "run 0", 'print "found $(pe/32)"']
    # LAMMPS's erfc has seven digits.
    assert lammps(undula, summary, atoms, lines) / HARTREE["metal"] == pytest.approx(
        -1.747564594633 * BOHR / side + counts @ short_range, abs=1e-6
    )
