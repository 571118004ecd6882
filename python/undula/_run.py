"""Whole runs: of a case, or of the few words that stand for one."""

from __future__ import annotations

import inspect
import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike, NDArray

from undula._case import CaseLike, FilePath, Precision, to_array, to_case, to_resources
from undula._errors import InputError
from undula._inputs import Inputs
from undula._library import core
from undula._progress import Observer, ProgressOption
from undula._result import Result, load
from undula._table import Table

_Arrays: TypeAlias = list[tuple[str, str, NDArray[Any]]]
"""Each with its name and its unit."""
_Fields: TypeAlias = list[tuple[str, str, NDArray[Any], list[str]]]
"""The same, and the names of its axes."""


class _Collector(Observer):
    """Also takes the result, which a run that fails or is stopped has too."""

    result: Result | None = None

    def keep(
        self, summary: dict[str, Any], tables: dict[str, _Arrays], axes: _Arrays, fields: _Fields
    ) -> None:
        def values(arrays: _Arrays) -> dict[str, Any]:
            return {name: array for name, _, array in arrays}

        def units(arrays: _Arrays) -> dict[str, str]:
            return {name: unit for name, unit, _ in arrays}

        found = {name: Table(values(columns), units(columns)) for name, columns in tables.items()}
        frames = [(name, unit, array) for name, unit, array, _ in fields]
        self.result = Result(
            summary=summary,
            case={},
            tables=found,
            fields=values(frames),
            dims={name: tuple(names) for name, _, _, names in fields},
            coords=values(axes),
            units=units(axes + frames),
        )


def run(
    case: CaseLike,
    set: Mapping[str, Any] | None = None,
    device: str = "auto",
    out: FilePath | None = None,
    *,
    threads: int | None = None,
    precision: Precision = "f64",
    force: bool = False,
    dry_run: bool = False,
    resume: bool = False,
    max_walltime: float | str | None = None,
    progress: ProgressOption = None,
) -> Result:
    """Runs a case of any solver, as `undula run` does.

    Args:
        case: The name of a TOML file, its text, or a dict with the same keys. There a field may also be an
            array or a function of the coordinate arrays, and a list may be an array.
        set: Values for dotted keys, such as `{"model.contact": 10, "source.0.position": [1, 2]}`.
        device: "cpu", "gpu", "gpu:N", or "auto" for a GPU where there is one and it pays.
        out: A folder for the results. Without one nothing is written, and the frames are kept in memory.
        threads: On the CPU; by default, every core that the process may use.
        precision: Of the fields: "f64" or "f32".
        force: Replace a result that is already in `out`.
        dry_run: Only check the case, and give `summary["plan"]`.
        resume: Go on from the latest checkpoint in `out`, if there is one.
        max_walltime: Stop at a checkpoint within so many seconds, or a time such as "2h". The result then has
            the status "stopped".
        progress: Whether to show a bar; by default, in a terminal or a notebook. Or a function that takes a
            `Progress`, and may raise to stop the run.

    Raises:
        InputError: Before any work.
        RunError: After; its `result` has what was found until then.
        KeyboardInterrupt: On Ctrl-C, once the last state is kept. It too has a `result`, as has
            whatever a function of the case or `progress` raises.
    """
    description = to_case(case, set)
    resources = to_resources(device, threads, precision)
    if out is not None and (not isinstance(out, str | os.PathLike) or not os.fspath(out)):
        raise InputError(f"out is {out!r}; it must name a folder, or be None")
    folder = None if out is None else Path(out).expanduser()
    collector = _Collector(progress)
    inputs = Inputs(description.folder.absolute(), time.time())

    def result() -> Result:
        found = collector.result
        assert found is not None
        found.case, found._inputs = json.loads(description.json()), inputs
        if folder is not None and not dry_run and "plan" in found.summary:
            found.folder = folder.absolute()
            _attach_frames(found)
        return found

    try:
        with collector:
            limit = None if max_walltime is None else str(max_walltime)
            core.run(
                description, resources, folder, bool(force), bool(dry_run), bool(resume), limit, collector
            )
    except BaseException as error:
        if collector.result is not None:
            error.result = result()  # type: ignore[attr-defined]
        raise
    return result()


def _attach_frames(result: Result) -> None:
    """A failed run may have left no file that can be read."""
    assert result.folder is not None
    try:
        stored = load(result.folder)
    except InputError:
        if result.summary["status"] == "done":
            raise
        return
    if not result.tables:  # it was done before it was resumed
        result.tables, result._file = stored.tables, stored._file
    if stored.fields:
        result.fields, result.dims = stored.fields, stored.dims
        result.coords, result.units = stored.coords, stored.units
        result._file = stored._file


def pair(*atoms: str, **named: Any) -> Result:
    """The electron-gas potential of two atoms or ions, or of every pair of more.

    >>> round(pair("Ar", "Kr").summary["pairs"][0]["r0"], 1)
    7.1

    Args:
        atoms: Such as "Ar", "Na+" or "O2-".
        named: Keys of a pair case, such as `distances=[6, 7]` or `virial={"temperatures": [300]}`, and the
            options of `run`. With `out`, a table for LAMMPS is written too.
    """
    options = _take_options(named)
    if not atoms or not all(isinstance(atom, str) for atom in atoms):
        raise InputError('name the atoms one by one, as in pair("Ar", "Kr")')
    case: dict[str, Any] = {"elements": atoms} if len(atoms) > 2 else {"pairs": [[atoms[0], atoms[-1]]]}
    lammps = None if options.get("out") is None else dict[str, Any]()
    return run({"solver": "pair", **case, "lammps": lammps} | named, **options)


def integrate(
    formula: str | Callable[..., ArrayLike],
    limits: Mapping[str, Sequence[float | str]] | None = None,
    /,
    *,
    rule: Literal["adaptive", "midpoint", "trapezoid", "simpson", "boole", "gauss"] = "adaptive",
    intervals: int | None = None,
    atol: float | None = None,
    rtol: float | None = None,
    max_evaluations: float | None = None,
    constants: Mapping[str, float | str] | None = None,
    **named: Any,
) -> Result:
    """An integral over a box of 1 to 6 dimensions. The summary has its `value` and `error`.

    >>> round(integrate("exp(-x^2)", x=("-inf", "inf")).summary["value"] ** 2, 9)
    3.141592654

    Args:
        formula: In the variables of the limits. Or a function that takes an array of points for each, by
            its name or else in order; that is slower, runs on the CPU, and is not searched for peaks.
        limits: For each variable, its two limits: numbers, formulas or infinities.
        rule: How to sum. All but "adaptive" double a grid until the tolerance is met.
        intervals: A fixed grid instead, with so many on each axis (for "gauss", points).
        atol: The goal is error <= max(atol, rtol * abs(value)). Both default to 1e-10.
        rtol: See `atol`.
        max_evaluations: The budget, by default 2e8. Missing the goal within it raises `RunError`.
        constants: Names for the formula.
        named: Further limits, as in `x=(0, 1)`, and the options of `run`.
    """
    options = _take_options(named)
    if not isinstance(limits, Mapping | None):
        raise InputError("give the limits by the names of their variables, as in x=(0, 1)")
    case: dict[str, Any] = {"solver": "integrate", "formula": formula, "rule": rule}
    case |= {"limits": _in_order_of(formula, {**(limits or {}), **named}), "constants": constants}
    case |= {"intervals": intervals, "atol": atol, "rtol": rtol, "max_evaluations": max_evaluations}
    return run(case, **options)


def _in_order_of(formula: object, limits: dict[str, Any]) -> dict[str, Any]:
    try:
        names = list(inspect.signature(formula).parameters)[: len(limits)] if callable(formula) else []
    except (TypeError, ValueError):  # some built-in functions have no signature
        names = []
    return {name: limits[name] for name in names} if sorted(names) == sorted(limits) else limits


def spectrum(
    samples: ArrayLike | FilePath,
    rate: float | str | None = None,
    *,
    method: Literal["periodogram", "welch", "spectrogram"] | None = None,
    window: str = "hann",
    segment: int | None = None,
    overlap: int | None = None,
    keep_mean: bool = False,
    **named: Any,
) -> Result:
    """The spectrum of a recording, as the table `spectrum`, and its peaks in `summary["channels"]`.

    Args:
        samples: A real or complex array, with a second axis for channels; or the name of an instrument's
            text file, a WAV file or a .npy file.
        rate: Samples a second, if no file says; such as 48000 or "2.5 MHz".
        method: By default a periodogram, or with a `segment` Welch's. A spectrogram also gives fields.
        window: Or "rectangular", "hamming", "blackman", "blackman-harris" or "flat-top".
        segment: The samples in a segment, by default 256.
        overlap: Those that two segments share, by default half.
        keep_mean: Leave each segment's mean in.
        named: Other keys of a spectrum case, such as `peaks`, `channels` or `axis`, and the options of `run`.
    """
    options = _take_options(named)
    source = (
        Path(samples).expanduser() if isinstance(samples, str | os.PathLike) else to_array(samples, "samples")
    )
    if getattr(source, "ndim", 1) == 0:
        raise InputError("samples: this is one number; give an array, or the name of a file")
    case = {"solver": "spectrum", "file": source, "rate": rate, "method": method, "window": window}
    return run(case | {"segment": segment, "overlap": overlap, "keep_mean": keep_mean} | named, **options)


def _take_options(named: dict[str, Any]) -> dict[str, Any]:
    """Removes those that are meant for `run`."""
    return {name: named.pop(name) for name in list(inspect.signature(run).parameters)[1:] if name in named}


def examples() -> dict[str, str]:
    """The names of the built-in cases, each with a line about it."""
    return {Path(file).stem: text.splitlines()[0].lstrip("# ") for file, text in core.examples().items()}


def example(name: str) -> dict[str, Any]:
    """A built-in case, as a dict to change and to run. `examples()` lists them."""
    text = core.examples().get(f"{str(name).removesuffix('.toml')}.toml")
    if text is None:
        raise InputError(f"there is no example {name!r}; choose from {', '.join(examples())}")
    return core.Case.parse(text).settings()


def info() -> dict[str, Any]:
    """The version, the devices and the libraries, as `undula info` shows them."""
    return core.info()
