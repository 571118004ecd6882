"""A condensate's pictures. Those of its fields are drawn by `cloud_curves` and `cloud_maps`."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from undula._pictures import cloud_curves, cloud_maps, vortices
from undula._pictures.cloud import time_label, whose
from undula._pictures.sampling import axes_of, thinned
from undula._pictures.style import (
    Drawings,
    Show,
    ignore_rounding,
    label,
    legend_above,
    panels,
    plain,
    title_a_part,
)
from undula._result import Result

_PARTS = ("kinetic", "potential", "contact", "dipolar", "nonlocal", "lhy", "rotation", "coupling")
_MOST_INTEGRALS = 6


def pictures(result: Result, frame: int | None) -> Drawings:
    if frames := len(result.coords.get("t", ())):
        shown = [frames - 1 if frame is None else frame]
        views = _views(result)
        for name, fields in views.items():
            yield name, partial(_fields, result=result, fields=fields, frames=shown)
        if frames > 2:
            yield "history", lambda figure: _history(figure, result, views["state"][0])
    if "observables" in result.tables and result.tables["observables"].rows > 1:
        yield "observables", lambda figure: _observables(figure, result)
        if "vortices" in result.tables and result.tables["vortices"].rows:
            yield "vortices", lambda figure: vortices.tracks(figure, result)
    if len(result.summary.get("starts", ())) > 1:
        yield "starts", lambda figure: _starts(figure, result)


def scene(figure: Figure, result: Result, frames: list[int]) -> Show:
    return _fields(figure, result, _views(result)["state"], frames)


def _views(result: Result) -> dict[str, list[str]]:
    """The fields that each picture shows. The first of them is named "state", whichever it is."""
    found: dict[str, list[str]] = {
        "state": ["psi"] if "psi" in result.fields else [name for name in result.fields if name == "density"],
        "columns": [name for name in result.fields if name.startswith("column_")],
        "momentum": [name for name in result.fields if name == "momentum_density"],
    }
    first, *rest = (name for name in found if found[name])
    return {"state": found[first]} | {name: found[name] for name in rest}


def _fields(figure: Figure, result: Result, fields: list[str], frames: list[int]) -> Show:
    """Some fields of one kind, with the phase if it is psi, on one scale for all these frames."""
    set_up = cloud_maps.maps if len(axes_of(result, fields[0])) > 1 else cloud_curves.profiles
    draw = set_up(figure, result, fields, frames)
    is_at_rest = bool(result.summary.get("ground_state")) and "evolve" not in result.case

    def show(frame: int) -> None:
        draw(frame)
        figure.suptitle("ground state" if is_at_rest else time_label(result, frame))

    show(frames[0])
    return show


def _history(figure: Figure, result: Result, field: str) -> None:
    """A profile over all time, or else a map at a few times."""
    draw = cloud_maps.snapshots if len(axes_of(result, field)) > 1 else cloud_curves.carpets
    draw(figure, result, field)


def _observables(figure: Figure, result: Result) -> None:
    table = result.tables["observables"]
    rows = thinned(table, 20_000)
    t = rows["t"]
    axis_names = [name for name in "xyz" if f"center_{name}" in rows]
    integrals = list(result.case.get("output", {}).get("integrals", ()))
    masses = [name for name in rows if name.startswith("mass_") and name not in integrals]

    # Each further panel has one column: its title, and the size against which it counts as constant.
    singles = {"lz": ("$L_z$", rows["mass"][0])} if "lz" in rows else {}
    singles |= {"peak_density": ("peak density", rows["peak_density"][0])}
    singles |= {name: (plain(name), abs(rows[name][0])) for name in integrals[:_MOST_INTEGRALS]}
    count = 4 + bool(masses) + len(singles)
    every = panels(figure, count, 3, (4.5, 3.4))
    title_a_part(figure, _MOST_INTEGRALS, len(integrals), "integrals")
    energy, change, centre, width, *rest = every

    _energies(energy, change, rows, table.units["energy"])
    size = max(rows[f"width_{name}"].max() for name in axis_names)
    for axes, column, title in [(centre, "center", "centre of mass"), (width, "width", "width")]:
        for name, dashes in zip(axis_names, ["-", "--", ":"], strict=False):
            axes.plot(t, rows[f"{column}_{name}"], dashes, label=f"${name}$")
        axes.set_ylabel(label(title, table.units[f"{column}_x"]))
        ignore_rounding(axes, size)
        if len(axis_names) > 1:
            legend_above(axes)
    if masses:
        axes = rest.pop(0)
        for n, name in enumerate(masses):
            axes.plot(t, rows[name], ["-", "--", ":", "-."][n], label=whose(n))
        axes.set_ylabel("atoms" if "gas" in result.case else "mass")
        ignore_rounding(axes, rows["mass"][0])
        legend_above(axes, 2)
    for axes, (column, (title, scale)) in zip(rest, singles.items(), strict=True):
        axes.plot(t, rows[column])
        axes.set_ylabel(label(title, table.units[column]))
        ignore_rounding(axes, scale)
    for axes in every:
        axes.set_xlabel(label("$t$", table.units["t"]))
        for line in axes.lines if len(t) < 20 else ():
            line.set_marker("o")


def _energies(energy: Axes, change: Axes, rows: dict[str, NDArray[Any]], unit: str) -> None:
    t = rows["t"]
    parts = {part: rows[f"energy_{part}"] for part in _PARTS if f"energy_{part}" in rows}
    energy.plot(t, rows["energy"], color="black", label="total")
    for n, (part, values) in enumerate(parts.items()):
        if values.any():
            energy.plot(t, values, color=f"C{n}", label=part.replace("lhy", "LHY"))
    energy.set_ylabel(label("energy", unit))
    legend_above(energy)

    # The energy may be 0 by cancellation, so it is measured against its parts.
    for name, scale, formula in [
        ("mass", rows["mass"][0], "N|/N_0"),
        ("energy", sum(abs(values[0]) for values in parts.values()) or 1, r"E|/\Sigma_i |E_i|"),
    ]:
        drift = np.maximum(abs(rows[name] - rows[name][0]) / scale, 1e-16)
        change.semilogy(t[1:], drift[1:], label=rf"{name}, $|\Delta {formula}$")
    change.set(ylabel="relative change", xlim=energy.get_xlim())
    legend_above(change, 1)


def _starts(figure: Figure, result: Result) -> None:
    """A start that did not converge has no energy to compare, so it is marked along the top."""
    starts = dict(enumerate(result.summary["starts"]))
    converged = {n: start for n, start in starts.items() if start["outcome"] == "converged"}
    lowest = min((start["energy"] for start in converged.values()), default=0)
    (axes,) = panels(figure, 1, 1, (7.5, 4.2))
    has_vortices = any(start["vortices"] for start in converged.values())
    for is_chosen, marker, size, title in [(True, "*", 14, "chosen"), (False, "o", 7, "converged")]:
        above = {
            n: start["energy"] - lowest for n, start in converged.items() if start["chosen"] == is_chosen
        }
        if above:
            axes.plot(
                list(above), list(above.values()), marker, ms=size, color=f"C{is_chosen:d}", label=title
            )
        for n in above if has_vortices and len(starts) <= 30 else ():
            count = str(starts[n]["vortices"])
            axes.annotate(count, (n, above[n]), (0, 9), textcoords="offset points", ha="center", size="small")
    failed = [n for n in starts if n not in converged]
    for outcome, marker in zip(dict.fromkeys(starts[n]["outcome"] for n in failed), "x+12", strict=False):
        places = [n for n in failed if starts[n]["outcome"] == outcome]
        height = [0.8] * len(places)
        axes.plot(
            places, height, marker, ms=8, color="black", label=outcome, transform=axes.get_xaxis_transform()
        )
    highest = max((start["energy"] - lowest for start in converged.values()), default=0)
    span = max(highest, 1e-8 * abs(lowest)) or 1  # the same state twice differs by less
    unit = "Hz" if "gas" in result.case else "hbar^2/(m l^2)"
    axes.set(xlim=(-0.5, len(starts) - 0.5), ylim=(-0.08 * span, (1.25 if failed else 1.1) * span))
    axes.set(xlabel="start, with its number of vortices" if axes.texts else "start")
    axes.set(ylabel=label("$E - E_0$", unit), title=f"$E_0$ = {lowest:.10g}" if converged else "")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_above(axes, 6)
