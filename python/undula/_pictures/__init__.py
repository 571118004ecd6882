"""Pictures of results. Each solver has a module, whose `pictures(result, frame)` names its drawings.

A drawing fills a figure. A solver with frames also has `scene`, for a movie.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import matplotlib as mpl
from matplotlib.figure import Figure

from undula._case import FilePath, to_integer
from undula._errors import InputError
from undula._pictures import condensate, maxwell, pair, scattering, spectrum, sweep, wave
from undula._pictures.movie import write_movie
from undula._pictures.style import STYLE
from undula._result import Result

FORMATS = ("png", "pdf", "svg")
_PICTURE_LIST = ".pictures"
"""In a result's folder. The library removes the files that it names when it changes that result."""

_SOLVERS: dict[str, ModuleType] = {
    "gpe": condensate,
    "wave": wave,
    "maxwell": maxwell,
    "scattering": scattering,
    "pair": pair,
    "spectrum": spectrum,
}


def plot(
    result: Result, folder: FilePath | None, *, movie: bool, frame: int | None, format: str
) -> Iterator[tuple[str, Figure | None, Path | None]]:
    """Yields each picture's name, its figure and its file, and last the movie's."""
    solver = sweep if "sweep" in result.summary else _SOLVERS.get(result.summary["solver"])
    if solver is None:
        raise InputError(
            f'a result of "{result.summary["solver"]}" is all in its summary, and has no picture'
        )
    frames = len(result.coords.get("t", ()))
    if frame is not None and not -frames <= to_integer(frame, "frame") < frames:
        raise InputError(f"there is no frame {frame}; the result has {frames}, numbered from 0")
    if format not in FORMATS:
        raise InputError(f"the format is {format!r}; choose from {', '.join(FORMATS)}")
    if movie:
        _check_movie(solver, frames)
        folder = folder or result.folder
        if folder is None:
            raise InputError("a movie is a file; give plot a folder for it")
    drawings = dict(solver.pictures(result, None if frame is None else frame % frames))
    if not drawings:
        raise InputError(
            f"the result has no table and no frame to draw; its status is {result.summary['status']}"
        )
    place = None if folder is None else _writable(Path(folder).expanduser())

    for name, draw in drawings.items():
        file = place and place / f"{name}.{format}"
        with mpl.rc_context(STYLE):
            figure = _new_figure(is_shown=file is None)
            draw(figure)
            if file:
                figure.savefig(file, dpi=160, bbox_inches="tight", pad_inches=0.12)
                _note(file, result)
        yield name, figure, file
    if movie and place:
        with mpl.rc_context(STYLE):
            file = write_movie(lambda figure, shown: solver.scene(figure, result, shown), frames, place)
        _note(file, result)
        yield "movie", None, file


def _note(picture: Path, result: Result) -> None:
    if result.folder is None or picture.parent.resolve() != result.folder.resolve():
        return
    with (picture.parent / _PICTURE_LIST).open("a+") as names:
        names.seek(0)
        if picture.name not in names.read().splitlines():
            names.write(picture.name + "\n")


def _check_movie(solver: ModuleType, frames: int) -> None:
    if not hasattr(solver, "scene"):
        raise InputError("only a condensate or a wave has a field to make a movie of")
    if frames < 2:
        raise InputError(
            f"a movie needs frames, and the result has {frames}; run it with output.fields_every"
        )


def _writable(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}; choose another folder") from None
    if not os.access(folder, os.W_OK):
        raise InputError(f"cannot write to {folder}: it is read-only; choose another folder")
    return folder


def _new_figure(is_shown: bool) -> Figure:
    if not is_shown:
        return Figure(layout="constrained")
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained")
