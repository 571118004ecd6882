"""Runs every code block of the manual, page by page, in a folder with the files that they name."""

import os
import re
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pytest
import scipy.io.wavfile
from conftest import BUILD, PLANE, ROOT

import undula

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def make_inputs():
    for name, target in [("build", BUILD), ("scripts", ROOT / "scripts"), ("examples", ROOT / "examples")]:
        Path(name).symlink_to(target)
    t = np.arange(8192) / 8000
    tone = np.cos(2 * np.pi * 440 * t)
    np.savetxt(
        "scope.csv", np.c_[t, tone, tone, tone], delimiter=",", header="Time (s),CH1,CH2,CH3", comments=""
    )
    scipy.io.wavfile.write("noise.wav", 8000, tone.astype("f4"))
    arrays = {
        "iq": np.exp(9j * t),
        "field": np.ones((8, 6)),
        "traces": np.ones((3, 1001)),
        "v": np.zeros((48, 40)),
    }
    for name, array in arrays.items():
        np.save(name, array)
    r = np.geomspace(1e-4, 30, 2000)
    np.savetxt("oxide.csv", np.c_[r, 10 / np.pi * np.exp(-2 * r)], delimiter=",", header="r,rho", comments="")
    undula.run(PLANE, out="earlier.out")


def run_shell(code):
    # This test is itself what scripts/test runs.
    script = re.sub(r"^scripts/test\b", "test -x scripts/test", code, flags=re.MULTILINE)
    variables = {"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"} | (
        {"HOME": str(Path.cwd())} if "~" in code else {}
    )
    done = subprocess.run(
        ["bash", "-ec", script], env=os.environ | variables, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_toml(code):
    case = tomllib.loads(code)
    if "solver" not in case:  # fields of a condensate
        case = tomllib.loads(PLANE) | {
            "model": {"potential": case["potential"]},
            "initial": {"psi": case["psi"]},
        }
    assert undula.run(case).summary["status"] == "done"


@pytest.mark.filterwarnings("ignore::undula.UndulaWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_block_runs(program, page):
    make_inputs()
    names, printed = {}, ""
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL):
        if language == "sh":
            printed = run_shell(code)
            assert "scripts/quickstart" not in code or printed.split()[-1].endswith(".png")
        elif language == "bash":  # for a cluster
            subprocess.run(["bash", "-n"], input=code, text=True, check=True)
        elif language == "":
            assert " ".join(code.split()) in " ".join(printed.split())
        elif language == "python":
            exec(compile(code, page, "exec"), names)
        elif language == "toml":
            run_toml(code)
        elif language == "csv":
            result = undula.run(
                {"solver": "scattering", "potential": {"preset": "nnlo-opt"}, "data": {"text": code}}
            )
            assert result.summary["data"]["rows"] == len(code.splitlines()) - 1
        else:  # another test builds and runs these
            assert language in {"cpp", "cmake"}
            lines = {
                line
                for file in (ROOT / "tests" / "consumer").iterdir()
                for line in file.read_text().splitlines()
            }
            assert set(code.splitlines()) <= lines


def test_every_link_leads_to_a_file_or_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in [*PAGES, ROOT / "CONTRIBUTING.md"]:
        for name, anchor in re.findall(r"\]\((?!https:)([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.is_file() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_citation_has_the_version():
    assert f"\nversion: {undula.__version__}\n" in (ROOT / "CITATION.cff").read_text()
