"""Names that a user chooses stay text: for a spreadsheet, in JSON, and for Matplotlib."""

import csv
import json
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg

import undula

pytestmark = pytest.mark.filterwarnings("ignore::undula.UndulaWarning")

# Six, which is as many as a picture draws. Each $...$ is a formula that Matplotlib would refuse.
NAMES = ["=A1+B1, C1", r"+$\bad$", r'-a "b" \$', "@it's $", "_x$^$", "c\\"]


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def titles_in(file):
    """Of a table, in which a spreadsheet finds no formula, and only numbers under the header."""
    with Path(file).open(newline="") as lines:
        titles, *rows = csv.reader(lines)
    assert all(title[0].isalpha() for title in titles)
    assert np.array(rows, float).shape == (len(rows), len(titles))
    return titles


def summary_in(folder):
    return json.loads(Path(folder, "summary.json").read_text())


@pytest.fixture
def drawn(program, monkeypatch):
    """Gives the text that reaches the canvas in each picture of a folder. A formula is as it is printed."""
    texts = []

    def draw_text(renderer, gc, x, y, text, font, angle, ismath=False, mtext=None):
        if ismath:
            glyphs = mpl.mathtext.MathTextParser("path").parse(text).glyphs
            text = "".join(chr(glyph[2]) for glyph in glyphs)
        texts.append(text.strip())

    def texts_of(folder):
        found = {}
        for name, figure in undula.load(folder).plot().items():
            texts.clear()
            FigureCanvasAgg(figure).draw()
            found[name] = set(texts)
        return found

    monkeypatch.setattr(RendererAgg, "draw_text", draw_text)
    yield texts_of
    pyplot.close("all")


def test_channels(drawn):
    header = ",".join(["t", *map(quoted, NAMES)])
    t = np.arange(300) / 100
    np.savetxt("x.csv", np.c_[t, np.sin(np.outer(t, range(9, 15)))], "%.4f", ",", header=header, comments="")
    undula.spectrum("x.csv", method="spectrogram", segment=32, out="a")
    assert [channel["name"] for channel in summary_in("a")["channels"]] == NAMES
    assert titles_in("a/spectrum.csv")[1::3] == [f"amplitude_{name} [1]" for name in NAMES]
    pictures = drawn("a")
    assert set(NAMES) <= pictures["spectrum"] & pictures["spectrogram"]


def test_the_unit_of_a_channel(drawn):
    Path("x.csv").write_text("t,u\ns,$\\^2\n" + "".join(f"{n / 10},{n % 3}\n" for n in range(30)))
    undula.spectrum("x.csv", out="a")
    assert summary_in("a")["channels"][0]["unit"] == r"$\^2"
    assert r"amplitude [$\^2]" in drawn("a")["spectrum"]


def test_atoms(drawn):
    atoms = {name: {"z": 2, "a": [[1, 2 + n / 10]]} for n, name in enumerate(NAMES)}
    pairs = [[name, "Na+" if name.startswith("_") else "He"] for name in NAMES[1::3]]
    case = {"solver": "pair", "atom": atoms, "distances": np.linspace(3, 9, 30)}
    undula.run(case, {"pairs": pairs, "virial.temperatures": [300]}, out="a")
    pictures = drawn("a")
    assert {"+$\\bad$\N{EN DASH}He", "_x$^$\N{EN DASH}Na+"} <= pictures["potentials"]
    assert "_x$^$\N{EN DASH}Na+" in pictures["virial"]

    undula.run(case, {"elements": NAMES}, out="b")
    assert list(summary_in("b")["atoms"]) == NAMES
    assert all(titles_in(file) for file in Path("b").glob("*.csv"))
    pictures = drawn("b")
    assert set(NAMES) <= pictures["densities"] & pictures["wells"]


LIGHT = {"solver": "maxwell", "grid": {"points": [31], "box": [[0, 30]]}, "time": {"steps": 9}}
LIGHT |= {"source": [{"position": [9], "signal": 1, "component": "ez"}], "output": {"frequencies": [0.05]}}


def test_fluxes(drawn):
    undula.run(LIGHT | {"flux": [{"name": name, "box": [[12, 12]]} for name in NAMES]}, out="a")
    assert [flux["name"] for flux in summary_in("a")["fluxes"]] == NAMES
    assert titles_in("a/fluxes.csv")
    assert set(NAMES) <= drawn("a")["fluxes"]


def test_groups_of_data_in_a_sweep(drawn):
    rows = [
        f"{n + 1},sigma_total,{4200 / (n + 1) ** 0.6},40,{quoted(name)},0.1" for n, name in enumerate(NAMES)
    ]
    case = undula.example("calibration") | {"scan": None, "posterior": None, "fit": {"free": ["Ct_1S0"]}}
    case["data"] = {"text": "\n".join(["energy,quantity,value,error,group,norm_error", *rows])}
    undula.run(case, {"channels": {"j_max": 1}, "sweep": {"potential.couplings.C_1S0": [2.3, 2.4]}}, out="a")
    assert list(summary_in("a/000")["fit"]["norms"]) == NAMES
    assert titles_in("a/000/residuals.csv")
    columns = {f"fit.norms.{name}" for name in NAMES}
    assert columns <= set(titles_in("a/sweep.csv"))
    assert columns <= set(undula.load("a").tables["sweep"])
    assert "residuals" in drawn("a/000")


@pytest.mark.parametrize(
    ("values", "unit"),
    [
        (NAMES, "place in the list"),
        (["nano", "info"], "place in the list"),
        (["1 a\n=b", "2 a\n=b"], "place in the list"),
        ([r'1 ="$\bad$",', r'2 ="$\bad$",'], r'="$\bad$",'),
    ],
)
def test_the_values_of_a_sweep(drawn, values, unit):
    undula.run(LIGHT | {"flux": [{"box": [[12, 12]]}], "sweep": {"flux.0.name": values}}, out="a")
    assert [run["values"][0] for run in summary_in("a")["runs"]] == values
    assert titles_in("a/sweep.csv")[1] == f"flux.0.name [{unit}]"
    assert f"flux.0.name [{unit}]" in drawn("a")["sweep"]


def test_a_swept_key_with_a_name_in_it(drawn):
    name, twin = '=$\\bad$ "/', '=$\\bad$ "_'
    case = {
        "solver": "pair",
        "pairs": [[name, twin]],
        "distances": [5],
        "atom": {name: {"z": 2, "a": [[1, 2]]}, twin: {"z": 2, "a": [[1, 3]]}},
    }
    undula.run(case | {"sweep": {f"atom.{name}.a.0.1": [2, 2.5]}}, out="a")
    assert summary_in("a")["sweep"]["keys"] == [f"atom.{name}.a.0.1"]
    assert titles_in("a/sweep.csv")[1] == r'atom.=$\bad$ "_.a.0.1'
    assert {r'atoms.=$\bad$ "_.r2', r'atoms.=$\bad$ "_.r2_'} <= set(undula.load("a").tables["sweep"])
    assert {r'atom.=$\bad$ "_.a.0.1', r'atoms.=$\bad$ "_.r2'} <= drawn("a")["sweep"]
