"""A scattering run's files, what it prints, and how it ends."""

import csv
import json
import re
import signal
import subprocess

import h5py
import pytest
from conftest import ROOT


@pytest.fixture
def case(undula):
    def write(name):
        (undula.folder / "case.toml").write_text(undula("example", name).stdout)
        return "case.toml"

    return write


def test_the_tables_agree_with_the_summary(undula, device, case):
    summary = undula.summary(case=case("nnlo-opt"), flags=["--device", device])
    folder = undula.folder / "case.out"
    with (folder / "phases.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [float(row["E1 [deg]"]) for row in rows] == summary["phases"]["E1"]
    with h5py.File(folder / "result.h5") as result:
        assert result["angular/ay"][:].reshape(7, 19).tolist() == summary["ay"]
        assert sum(result["residuals/residual"][:] ** 2) == pytest.approx(summary["data"]["chi2"])


def test_a_long_table_is_written_in_order(undula, case):
    undula.summary("kinematics.energies={from=1, to=300, count=100001}", case=case("singlet-phases"))
    with (undula.folder / "case.out" / "phases.csv").open() as file:
        energies = [float(row["energy [MeV]"]) for row in csv.DictReader(file)]
    assert energies == pytest.approx([1 + 299 * n / 100000 for n in range(100001)])


def test_the_printed_summary_is_made_of_tables(undula, case):
    text = undula("run", case("calibration"), "--set", "scan.count=100").stdout
    assert re.search(r"^fit +values +errors\nCt_1S0 +-0\.1510\d+ +0\.000267", text, re.MULTILINE)
    assert re.search(r"^energies +momenta +1S0 +3S1 +3D1 +E1\n1 +0\.1097", text, re.MULTILINE)
    assert re.search(r"^threshold +1S0 +3S1\na +-23\.", text, re.MULTILINE)


def test_a_fit_that_has_not_converged_is_status_1(undula, case):
    summary = undula.summary("fit.max_iterations=1", case=case("calibration"), status=1)
    assert (summary["status"], summary["fit"]["converged"]) == ("failed", False)
    assert "phases" not in summary


@pytest.mark.parametrize(
    "sets",
    [
        ["observables.angles={from=0, to=180, count=1e5}", "kinematics.energies=[10]", "channels.j_max=30"],
        [
            "mesh.study={from=1, to=500, step=1}",
            "kinematics.energies={from=1, to=9, count=1000}",
            "channels={j_max=30}",
        ],
        ["posterior.chains=1e6", "posterior.draws=4"],
    ],
)
def test_the_plan_counts_what_grows_beside_the_results(undula, case, sets):
    def planned(*assignments):
        flags = ["--dry-run", "--threads", "1"]
        return undula.summary(*assignments, case=case("calibration"), flags=flags)["plan"]["host_bytes"]

    # 152 shares of 48 bytes at each angle; 5e5 rows of 155 numbers; 40 draws of a million chains, twice.
    assert planned(*sets) - planned() > 7e8


def test_a_groups_name_stays_text_in_a_sweep(undula):
    name = '=a "b", c.d/e'
    with (undula.folder / "data.csv").open("w") as file:
        titles = ["energy", "quantity", "value", "error", "group", "norm_error"]
        csv.writer(file).writerows([titles, [10, "1S0", 60, 1, name, 0.1]])
    (undula.folder / "case.toml").write_text("""
        solver = "scattering"
        data.file = "data.csv"
        sweep."potential.preset" = ["lo450", "nnlo-opt"]
    """)
    undula.summary(case="case.toml", flags=["--out", "out"])
    norm = json.loads((undula.folder / "out/000/summary.json").read_text())["data"]["norms"][name]
    title = f"data.norms.{name}".replace("/", "_")
    with (undula.folder / "out" / "sweep.csv").open() as file:
        assert float(next(csv.DictReader(file))[title]) == norm
    with h5py.File(undula.folder / "out" / "result.h5") as result:
        assert result["sweep"][title][0] == norm


def interrupted(undula, *arguments):
    command = [undula.path, "run", *arguments, "--json", "--device", "cpu", "--threads", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=undula.folder, **pipes) as process:
        assert b"left" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        summary = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, summary["status"]) == (3, "stopped")
    return summary


def test_an_interrupted_sweep_keeps_its_rows(undula, case):
    sets = ["--set", "scheme.method=lu", "--set", "kinematics.energies.count=1e7"]
    interrupted(undula, case("singlet-phases"), *sets)
    assert 1000 < len((undula.folder / "case.out" / "phases.csv").read_text().splitlines()) < 1e7


def test_force_replaces_old_tables_and_never_an_input(undula, case):
    undula.summary("scan.count=100", "posterior.draws=400", case=case("calibration"))
    folder = undula.folder / "case.out"
    (folder / "notes.csv").write_text("mine")
    rescan = ["run", "case.toml", "--force", "--set", "scan={file='case.out/posterior.csv'}"]
    assert "would replace" in undula(*rescan, status=2).stderr
    undula.summary(case=case("local-potential"))
    assert {path.name for path in folder.glob("*.csv")} == {"notes.csv", "phases.csv"}

    (undula.folder / "phases.csv").write_text("mine")
    assert "phases.csv is in the way" in undula("run", "case.toml", "--out", ".", status=2).stderr


def test_an_interrupted_scan_keeps_its_best_samples(undula, case):
    summary = interrupted(undula, case("calibration"), "--set", "scan.count=1e10")
    assert 0 < summary["scan"]["count"] < 1e10
    assert len((undula.folder / "case.out" / "scan.csv").read_text().splitlines()) == 101


def test_the_manuals_case_and_data_run(undula):
    def block(language):
        return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs/scattering.md").read_text(), re.DOTALL)[1]

    (undula.folder / "case.toml").write_text(block("toml"))
    (undula.folder / "data.csv").write_text(block("csv"))
    summary = undula.summary("data.file=data.csv", case="case.toml")
    assert (summary["data"]["rows"], list(summary["data"]["norms"])) == (7, ["run 1"])
