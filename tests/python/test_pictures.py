"""Every solver's pictures: that they are there, labelled, the right way round, and cheap."""

import os
import shutil
import sys
from pathlib import Path

import matplotlib.animation
import numpy as np
import pytest
from conftest import PLANE
from matplotlib import pyplot
from PIL import Image

import undula

pytestmark = pytest.mark.filterwarnings("ignore::undula.UndulaWarning")

EXPECTED = {
    "argon-virial": "densities potentials virial",
    "bright-soliton": "state history observables",
    "calibration": "phases residuals scan corner",
    "dysprosium-droplet": "state",
    "gold-film": "fluxes",
    "layered-medium": "snapshots traces spectra",
    "local-potential": "phases",
    "mesh-convergence": "phases convergence",
    "nnlo-opt": "phases cross_sections residuals",
    "pyramid-paper": "traces",
    "rock-salt": "densities potentials",
    "rotating-dipolar": "state history observables",
    "soliton-collision": "state history observables",
    "waveguide-bend": "snapshots fluxes",
}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def panels(figure):
    return [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]


@pytest.mark.parametrize("name", EXPECTED)
def test_an_example_has_its_pictures_with_labelled_axes(name):
    figures = undula.run(undula.example(name)).plot()
    assert " ".join(figures) == EXPECTED[name]
    for figure in figures.values():
        figure.canvas.draw()
        assert all(axes.has_data() for axes in panels(figure))
        assert any(axes.get_ylabel() for axes in figure.axes)
        assert any("[" in axes.get_xlabel() or "of the" in axes.get_xlabel() for axes in figure.axes)


def brightest(axes):
    (image,) = axes.images
    values = abs(image.get_array())
    row, column = np.unravel_index(values.argmax(), values.shape)
    left, right, bottom, top = image.get_extent()
    assert image.origin == "lower"
    return left + (column + 0.5) / values.shape[1] * (right - left), bottom + (row + 0.5) / values.shape[
        0
    ] * (top - bottom)


def test_slices_go_through_the_cloud_and_are_the_right_way_round():
    case = {"solver": "gpe", "grid": {"points": [40, 32, 24], "box": [[-10, 10], [-8, 8], [-6, 6]]}}
    lump = "exp(-(x - 4)^2 - (y + 2)^2 - (z - 1)^2)"
    for psi in [
        lump,
        lump + " + 0.9*exp(-(x - 4)^2 - (y + 2)^2 - (z + 4)^2)",
    ]:  # two have a void between them
        figure = undula.run(case, {"initial.psi": psi}).plot()["state"]
        np.testing.assert_allclose([brightest(axes) for axes in figure.axes[:3]], [(4, -2), (4, 1), (-2, 1)])


@pytest.mark.parametrize(("shift", "plane"), [("x", "y"), ("z", "z")])
def test_a_history_shows_the_plane_in_which_the_cloud_moves(shift, plane):
    case = {
        "solver": "gpe",
        "grid": {"points": [24] * 3, "box": [[-6, 6]] * 3},
        "model": {"potential": "(x^2 + y^2 + z^2)/2"},
        "initial": {"psi": f"exp(-(x^2 + y^2 + z^2)/2 + {shift})"},
        "evolve": {"t_end": 1, "dt": 0.05},
        "output": {"fields_every": 0.5},
    }
    assert undula.run(case).plot()["history"].axes[0].get_ylabel().startswith(f"${plane}$")


def test_a_reflectance_is_drawn_positive():
    (axes,) = undula.run(undula.example("gold-film")).plot()["fluxes"].axes
    reflected, transmitted = axes.lines[:2]
    assert [line.get_label().strip() for line in (reflected, transmitted)] == [
        "reflected (sign reversed)",
        "transmitted",
    ]
    assert min(reflected.get_ydata()) > 0.3


@pytest.mark.parametrize(
    "start",
    [
        {"initial": {"u": "exp(-((x - a)^2 + (y - 20)^2 + (z - 5)^2)/4)"}},
        {"source": [{"position": ["a", 20, 5], "signal": 1}]},
    ],
)
def test_slices_go_through_a_wave(start):
    case = {"solver": "wave", "grid": {"points": [31] * 3, "box": [[0, 30]] * 3}, "medium": {"speed": 1}}
    figure = undula.run(case | start | {"constants": {"a": 7}, "time": {"steps": 1}}).plot()["snapshots"]
    np.testing.assert_allclose([brightest(axes) for axes in figure.axes[:3]], [(7, 20), (7, 5), (20, 5)])


@pytest.mark.parametrize("points", [[41], [701, 21], [21, 15, 11]])
def test_a_medium_from_a_file_is_shaded_as_its_formula_is_until_the_file_changes(program, points):
    def shade(result):
        axes = result.plot()["snapshots"].axes[0]
        return [np.asarray(drawn.get_array()) for drawn in [*axes.images[1:], *axes.collections]]

    case = {"solver": "wave", "grid": {"points": points, "box": [[0, n - 1] for n in points]}}
    case |= {"time": {"steps": 1}, "initial": {"u": 1}}
    np.save("speed.npy", 1 + np.indices(points)[0])
    (expected,) = shade(undula.run(case, {"medium.speed": "1 + x"}))
    in_memory = undula.run(case, {"medium.speed.file": "speed.npy"})
    undula.run(case, {"medium.speed.file": "speed.npy"}, out="a")
    for result in (in_memory, undula.load("a")):
        np.testing.assert_allclose(shade(result), [expected], atol=0.2 * 0.5 / 700)  # half a node of 700

    later = Path("a/result.h5").stat().st_mtime + 1
    os.utime("speed.npy", (later, later))
    assert shade(in_memory) == shade(undula.load("a")) == []
    Path("speed.npy").unlink()
    assert shade(undula.load("a")) == []


def test_light_is_drawn_by_its_strongest_component():
    case = {"solver": "maxwell", "grid": {"points": [31, 31], "box": [[0, 30]] * 2}, "time": {"steps": 2}}
    case |= {"initial": {"ey": "exp(-((x - 7)^2 + (y - 20.5)^2)/4)"}, "output": {"frequencies": [0.1]}}
    case |= {"receiver": [{"position": [8, 20], "component": "hz"}]}
    case |= {"flux": [{"name": "_$^$", "box": [[9, 9], [0, 30]]}]}
    figures = undula.run(case).plot()
    assert brightest(figures["snapshots"].axes[0]) == pytest.approx((7, 20), abs=1.01)
    assert figures["snapshots"].axes[1].get_ylabel() == "$E_y$"
    assert figures["traces"].axes[0].get_ylabel() == "$H_z$"
    figures["fluxes"].canvas.draw()
    assert len(figures["fluxes"].axes[0].get_legend().get_texts()) == 1


def test_a_run_that_ends_by_decay_is_drawn_while_its_field_is_strong():
    result = undula.run(undula.example("gold-film"), {"output.fields": ["ez"], "output.fields_every": 0.25})
    peaks = [abs(axes.lines[0].get_ydata()).max() for axes in result.plot()["snapshots"].axes]
    assert len(peaks) == 6
    assert min(peaks) > 0.1 > 1e4 * abs(result.fields["ez"][-1]).max()


SQUARE = {"solver": "gpe", "grid": {"points": [48, 48], "box": [[-8, 8], [-8, 8]]}, "model": {"trap": [1, 1]}}
CUBE = {"solver": "gpe", "grid": {"points": [40, 32, 24], "box": [[-10, 10], [-8, 8], [-6, 6]]}}


def test_each_component_is_cut_where_it_is_and_has_its_own_scale():
    lumps = ["exp(-(x - 4)^2 - (y + 2)^2 - (z - 1)^2)", "0.1*exp(-(x + 3)^2 - (y - 1)^2 - (z + 2)^2)"]
    maps = panels(undula.run(CUBE, {"initial.psi": lumps}).plot()["state"])
    assert len(maps) == 12  # with the phases
    np.testing.assert_allclose(
        [brightest(axes) for axes in maps[:6]], [(4, -2), (4, 1), (-2, 1), (-3, 1), (-3, -2), (1, -2)]
    )
    assert [axes.images[0].get_clim()[1] for axes in maps[:6:3]] == pytest.approx([1, 0.01])
    assert maps[3].get_title() == "component 1, $z$ = -2"


def test_columns_and_momenta_are_drawn_with_or_without_the_state():
    case = CUBE | {"initial": {"psi": "exp(-((x - 4)^2 + (y + 2)^2 + (z - 1)^2)/2 + i*pi*(x/2 - z/3))"}}
    figures = undula.run(case, {"output.fields": ["column_x", "momentum_density", "column_z"]}).plot()
    assert list(figures) == ["state", "momentum"]
    np.testing.assert_allclose([brightest(axes) for axes in panels(figures["state"])], [(-2, 1), (4, -2)])
    momenta = panels(figures["momentum"])
    np.testing.assert_allclose(
        [brightest(axes) for axes in momenta],
        np.pi * np.array([(1 / 2, 0), (1 / 2, -1 / 3), (0, -1 / 3)]),
        atol=1e-12,
    )
    assert momenta[1].get_ylabel().startswith("$k_z$")
    assert list(undula.run(case, {"output.fields": ["column_y", "psi"]}).plot()) == ["state", "columns"]

    (profile,) = undula.run(SQUARE, {"output.fields": ["column_x"]}).plot()["state"].axes
    y, density = profile.lines[0].get_data()
    np.testing.assert_allclose(density, np.exp(-(y**2)) / np.sqrt(np.pi), atol=1e-12)
    assert profile.get_xlabel().startswith("$y$")


def test_vortices_are_marked_by_sign_and_component_and_tracked():
    psi = ["(x - 1 + i*y)*exp(-(x^2 + y^2)/2)", "(x - i*(y - 0.5))*exp(-(x^2 + y^2)/2)"]
    case = SQUARE | {"initial": {"psi": psi}, "evolve": {"t_end": "pi/2", "dt": "pi/100"}}
    result = undula.run(case, {"output.every": "pi/10", "output.fields_every": "pi/2"})
    # Without interaction each circles the trap at its frequency, in the sense of its charge.
    for frame, places in enumerate([[(1, 0), (0, 0.5)], [(0, 1), (0.5, 0)]]):
        figures = result.plot(frame=frame)
        for axes, place, marker in zip(figures["state"].axes, places, "os", strict=False):
            (marks,) = (line for line in axes.lines if len(line.get_xdata()))
            assert marks.get_marker() == marker
            np.testing.assert_allclose(marks.get_xydata(), [place], atol=0.05)  # a sixth of a spacing
    assert [text.get_text() for text in figures["state"].legends[0].texts] == ["vortex", "antivortex"]
    first, second, counts = panels(figures["vortices"])
    for dots, radius in [(first.collections[0], 1), (second.collections[1], 0.5)]:
        np.testing.assert_allclose(np.hypot(*dots.get_offsets().T), [radius] * 6, atol=0.05)
    assert [list(line.get_ydata()) for line in counts.lines] == [[1] * 6] * 2

    between = undula.run(case, {"output.every": "pi/2", "output.fields_every": "pi/4"}).plot(frame=1)
    assert not any(len(line.get_xdata()) for line in between["state"].axes[0].lines)


def test_laboratory_units_masses_and_a_users_integrals_are_drawn():
    gas = {"species": "Rb87", "number": [100, 0], "scattering_length": 0, "trap": ["100 Hz"] * 3}
    case = {"solver": "gpe", "grid": {"points": [64], "box": [[-8, 8]]}, "gas": gas}
    case |= {"model": {"coupling": [[0, 125], [125, 0]]}, "evolve": {"t_end": 2, "dt": 0.02}}
    output = {
        "fields_every": 0.5,
        "integrals": {"mass_left": "where(x < 0, density, 0)", "energy_x": "x^2*density"},
    }
    result = undula.run(case | {"output": output})
    figures = result.plot()
    assert figures["state"].get_suptitle() == "$t$ = 2 [ms]"
    assert figures["state"].axes[0].get_ylabel().endswith("[\N{MICRO SIGN}m$^{-1}$]")
    assert figures["state"].axes[1].get_xlabel() == "$x$ [\N{MICRO SIGN}m]"
    drawn = {axes.get_ylabel(): axes for axes in figures["observables"].axes}
    assert [line.get_label() for line in drawn["energy [Hz]"].lines[:3]] == ["total", "kinetic", "potential"]
    assert "x" not in [line.get_label() for line in drawn["energy [Hz]"].lines]
    assert [line.get_ydata()[-1] for line in drawn["atoms"].lines] == pytest.approx([0, 100], abs=1e-6)
    for name in output["integrals"]:
        np.testing.assert_array_equal(drawn[name].lines[0].get_ydata(), result.tables["observables"][name])
    for component, axes in enumerate(panels(figures["history"])):
        peaks = (abs(result.fields["psi"][:, component]) ** 2).max(axis=1)
        np.testing.assert_allclose(axes.collections[0].get_array().max(axis=1), peaks)


def test_a_ground_state_is_drawn_beside_its_starts():
    changes = {"model.contact": 100, "model.rotation": 0.57, "ground_state": {"starts": 3, "tolerance": 1e-5}}
    result = undula.run(SQUARE, changes)
    figures = result.plot()
    assert list(figures) == ["state", "starts"]
    assert figures["state"].get_suptitle() == "ground state"
    drawn = sorted(
        map(tuple, np.concatenate([line.get_xydata() for line in figures["starts"].axes[0].lines]))
    )
    energies = np.array([start["energy"] for start in result.summary["starts"]])
    np.testing.assert_allclose(drawn, list(enumerate(energies - energies.min())), atol=1e-9)


@pytest.mark.parametrize("case", [SQUARE, CUBE])
def test_a_collapse_is_drawn(program, case):
    with pytest.raises(undula.RunError, match="collapse") as caught:
        undula.run(case, {"model.contact": -30, "ground_state.starts": 2}, out="a")
    for result in (caught.value.result, undula.load("a")):
        figures = result.plot()
        assert figures["state"].get_suptitle() != "ground state"
        assert [line.get_label() for line in figures["starts"].axes[0].lines] == ["collapsed"]


@pytest.mark.parametrize("fields", [["psi"], ["column_x", "column_y"], ["momentum_density"]])
def test_a_mixture_has_a_movie_of_any_field(program, monkeypatch, fields):
    monkeypatch.setattr(matplotlib.animation.FFMpegWriter, "isAvailable", lambda: False)
    case = SQUARE | {"initial": {"mass": [1, 2], "vortices": [[1, 0]]}, "evolve": {"t_end": 1, "dt": 0.05}}
    result = undula.run(case | {"output": {"fields": fields, "fields_every": 0.5, "every": 0.5}}, out="a")
    assert list(result.plot(movie=True)) == ["state", "history", "observables", "vortices"]
    assert Image.open("a/movie.gif").n_frames == 3


def test_few_points_still_give_a_picture():
    well = undula.pair("Ne", "Ne", distances=[6]).plot()["potentials"].axes[0]
    assert len(well.lines[1].get_xdata()) > 100
    result = undula.run(undula.example("singlet-phases"), {"kinematics.energies": [50]})
    (bar,) = result.plot()["phases"].axes[0].patches
    assert bar.get_height() == result.summary["phases"]["1S0"][0]


def test_phases_stand_beside_the_data_on_the_fitted_curve():
    result = undula.run(undula.example("calibration") | {"scan": None, "posterior": None})
    singlet = result.plot()["phases"].axes[0]
    np.testing.assert_allclose(singlet.containers[0][0].get_ydata(), [62.068, 59.96, 40.54, 26.78])
    curve = singlet.lines[0].get_data()
    np.testing.assert_allclose(
        np.interp([1, 10, 50, 100], *curve), result.summary["phases"]["1S0"], atol=0.01
    )


def test_a_well_has_its_morse_and_lennard_jones_forms_and_many_pairs_a_map():
    result = undula.pair("Ar", "Ar")
    well = result.plot()["potentials"].axes[0]
    depths = {line.get_label(): -min(line.get_ydata()) / 1e3 for line in well.lines[1:]}
    assert depths == pytest.approx(
        dict.fromkeys(["electron gas", "Morse", "Lennard-Jones"], result.summary["pairs"][0]["depth"]),
        rel=1e-3,
    )
    assert "wells" in undula.pair("H", "He", "Li", "Ne").plot()


def test_a_spectrum_keeps_a_narrow_peak_and_a_users_text(program):
    t = np.arange(400_000) / 1e6
    np.savetxt("a.csv", np.c_[t, np.sin(2 * np.pi * 123_455 * t)], "%.9f", ",", header=r"time (s),$\bad$ (V)")
    figure = undula.spectrum("a.csv").plot("a")["spectrum"]
    frequency, amplitude = figure.axes[0].lines[0].get_data()
    assert len(frequency) <= 4000
    assert (frequency[amplitude.argmax()], amplitude.max()) == pytest.approx((123.455, 1))
    assert (figure.axes[0].get_xlabel(), figure.axes[0].get_ylabel()) == ("frequency [kHz]", "amplitude [V]")

    hum = undula.spectrum(np.sin(2 * np.pi * 50 * t), 1e6).plot()["spectrum"].axes[0]
    assert (hum.get_xscale(), hum.get_xlabel(), hum.texts[0].get_text()) == (
        "log",
        "frequency [Hz]",
        "$50$ Hz",
    )

    chirp = undula.spectrum(
        np.sin(2 * np.pi * 4e5 * t**2) * np.exp(-(((t - 0.3) / 0.01) ** 2)), 1e6, method="spectrogram"
    )
    image = chirp.plot()["spectrogram"].axes[0]
    image.images[0].set_data(10 ** (image.images[0].get_array() / 10))
    assert brightest(image) == pytest.approx((300, 240), abs=4)  # ms and kHz, to within a bin


@pytest.mark.parametrize("suffix", ["gif", "mp4"])
@pytest.mark.parametrize("name", ["bright-soliton", "layered-medium"])
def test_a_movie_has_every_frame(program, monkeypatch, name, suffix):
    if suffix == "gif":
        monkeypatch.setattr(matplotlib.animation.FFMpegWriter, "isAvailable", lambda: False)
    elif not shutil.which("ffmpeg"):
        pytest.skip("there is no ffmpeg")
    result = undula.run(undula.example(name), {"output.fields_every": 0.5}, out="a")
    result.plot(movie=True)
    movie = program.folder / "a" / f"movie.{suffix}"
    assert (
        Image.open(movie).n_frames == len(result.coords["t"])
        if suffix == "gif"
        else movie.stat().st_size > 5000
    )


def test_the_program_draws_into_the_results_folder(program):
    program("run", "plane.toml")
    assert program("plot", "plane.out").stdout.split() == ["plane.out/state.png", "plane.out/observables.png"]
    assert Image.open("plane.out/state.png").width > 1000
    program("plot", "plane.out", "--out", "b", "--format", "pdf", "--frame", "-1")
    assert (program.folder / "b" / "state.pdf").read_bytes().startswith(b"%PDF")

    program("integrate", "x", "x=0:1", "--out", "c")
    for words, message in [
        (["plane.out", "--movie"], "fields_every"),
        (["plane.out", "--frame", "1"], "no frame 1"),
        (["plane.out", "--out", "plane.toml/a"], "cannot write"),
        (["c"], "no picture"),
        (["absent"], "no such folder"),
    ]:
        assert message in program("plot", *words, status=2).stderr
    for python in ["/no/python", os.path.realpath(sys.executable)]:
        bare = {"UNDULA_PYTHON": python}
        assert "pip install" in program("plot", "plane.out", status=2, env=bare).stderr


@pytest.mark.parametrize("again", [["--force"], ["--resume", "--set", "evolve.t_end=0.3"]])
def test_a_new_result_removes_the_old_ones_pictures_and_no_others(program, again):
    program("run", "plane.toml")
    result = undula.load("plane.out")
    result.plot("plane.out", format="svg")
    result.plot("slides")
    result.close()
    Path("plane.out/state.png").write_text("mine")
    program("run", "plane.toml", "--set", "evolve.dt=-1", "--force", status=2)
    assert Path("plane.out/state.svg").exists()

    program("run", "plane.toml", *again)
    assert not list(Path("plane.out").glob("*.svg"))
    assert Path("plane.out/state.png").read_text() == "mine"
    assert sorted(path.name for path in Path("slides").iterdir()) == ["observables.png", "state.png"]


def test_a_run_that_failed_is_drawn_as_far_as_it_came(program):
    program(
        "run",
        "plane.toml",
        "--set",
        "model.potential=sqrt(0.125 - t)",
        "--set",
        "output.fields_every=0.05",
        status=1,
    )
    assert "failed" in program("plot", "plane.out").stderr
    assert (program.folder / "plane.out" / "state.png").exists()


def test_a_large_result_is_not_loaded_whole(program):
    case = {"solver": "wave", "grid": {"points": [400] * 3, "box": [[0, 400]] * 3}, "medium": {"speed": 1}}
    result = undula.run(case | {"initial": {"u": "sin((x + y + z)/9)"}, "time": {"steps": 1}}, out="large")
    undula.run(PLANE, out="small")
    extra = program.peak_bytes("plot", "large") - program.peak_bytes("plot", "small")
    assert extra < result.fields["u"].nbytes / 5
    shutil.rmtree("large")
