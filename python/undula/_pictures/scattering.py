from __future__ import annotations

import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from undula._pictures import calibration
from undula._pictures.rerun import rerun
from undula._pictures.sampling import spread, thinned
from undula._pictures.style import Drawings, legend_above, panels, title_a_part
from undula._result import Result

_ENERGY = r"$T_\mathrm{lab}$ [MeV]"
_OBSERVABLES = {"dsigma": r"$d\sigma/d\Omega$ [mb/sr]", "ay": "$A_y$"}
_NO_PHASES = re.compile(r"sigma_total|dsigma|ay|binding|[ar]_.*")
_SMOOTH = 40
"""The points that make a curve."""

Rows = dict[str, NDArray[Any]]


def pictures(result: Result, _frame: int | None) -> Drawings:
    data = _data(result)
    measured = [name for name in data if not _NO_PHASES.fullmatch(name)]
    energies = [row for name in data for row in data[name]["energy"] if row > 0]
    if "phases" in result.tables:
        energies += list(thinned(result.tables["phases"], 1000)["energy"])
    has_total = "cross_sections" in result.tables or "sigma_total" in data
    theory = _resampled(result, _between(energies), measured, angles=[] if has_total else None) or result

    if "phases" in theory.tables and ("phases" in result.tables or measured):
        draw = _phases if theory.tables["phases"].rows > 1 else _phases_at_one_energy
        yield "phases", lambda figure: draw(figure, theory, result, data)
    kinds = [name for name in _OBSERVABLES if name in data or "angular" in result.tables]
    if has_total or kinds:
        yield "cross_sections", lambda figure: _cross_sections(figure, theory, result, data, has_total, kinds)
    if "convergence" in result.tables:
        yield "convergence", lambda figure: _convergence(figure, result)
    yield from calibration.pictures(result)


def _data(result: Result) -> dict[str, Rows]:
    """The measurements by their quantity, each divided by its group's normalisation."""
    if "residuals" not in result.tables or "data" not in result.summary:
        return {}
    rows = dict(result.tables["residuals"])
    rows |= {name: rows[name] / rows["norm"] for name in ("value", "error")}
    return {
        name: {title: column[rows["quantity"] == n] for title, column in rows.items()}
        for n, name in enumerate(result.summary["data"]["quantities"])
    }


def _is_wide(energies: NDArray[Any]) -> bool:
    return bool(energies.max() > 1000 * energies.min())


def _between(energies: list[float]) -> NDArray[Any] | None:
    """Points for a smooth curve over the span of some energies, closer where phases change fast."""
    if len(set(energies)) < 2:
        return None
    low, high = min(energies), max(energies)
    if _is_wide(np.array(energies)):
        return np.geomspace(low, high, 160)
    return np.linspace(low ** (1 / 3), high ** (1 / 3), 160) ** 3


def _resampled(
    result: Result, energies: NDArray[Any] | None, waves: list[str], angles: Any = None
) -> Result | None:
    """The result's potential at other points, since a case often has too few for a curve.

    None if its own will do, or the potential cannot be had again.
    """
    stored = result.tables.get("phases")
    is_enough = (
        stored and stored.rows >= _SMOOTH and "data" not in result.summary and not np.size(angles or [])
    )
    potential = dict(result.case["potential"])
    if (
        energies is None
        or is_enough
        or any(isinstance(potential.get(key), dict) for key in ("local", "momentum"))
    ):
        return None
    if "preset" in potential:
        if "couplings" not in result.summary:
            return None
        potential["couplings"] = {
            name: value if value is not None else np.inf
            for name, value in result.summary["couplings"].items()
        }
    case = {key: dict(result.case.get(key, {})) for key in ("constants", "kinematics", "channels", "mesh")}
    case["kinematics"] |= {"energies": energies, "momenta": None}
    case["channels"]["names"] = [*list(stored or ())[2:], *waves] or None
    case["mesh"]["study"] = None
    observables = None if angles is None else {"angles": angles or None}
    return rerun(case | {"solver": "scattering", "potential": potential, "observables": observables})


def _curve(axes: Axes, x: NDArray[Any], y: NDArray[Any], **style: Any) -> None:
    order = x.argsort()
    axes.plot(x[order], y[order], "o-"[len(x) >= _SMOOTH :], **style)


def _points(axes: Axes, rows: Rows, x: str, colour: str = "black", **style: Any) -> None:
    axes.errorbar(
        rows[x], rows["value"], rows["error"], fmt="o", color=colour, mfc="white", zorder=3, **style
    )


def _energy_axis(axes: Axes, energies: NDArray[Any]) -> None:
    axes.set(xlabel=_ENERGY, xscale="log" if _is_wide(energies) else "linear")


def _phases(figure: Figure, theory: Result, result: Result, data: dict[str, Rows]) -> None:
    table = theory.tables["phases"]
    names = [name for name in list(table)[2:] if name in data or name in result.tables.get("phases", ())]
    shown = sorted(names, key=lambda name: name not in data)[:24]
    rows = thinned(table, 4000)
    every = panels(
        figure, len(shown), 3 if len(shown) < 10 else 6, (4.1, 3.3) if len(shown) < 10 else (3, 2.5)
    )
    for axes, name in zip(every, [name for name in names if name in shown], strict=True):
        _curve(axes, rows["energy"], rows[name], label="theory")
        if name in data:  # a measured phase is known only modulo 180 degrees
            order = rows["energy"].argsort()
            near = np.interp(data[name]["energy"], rows["energy"][order], rows[name][order])
            turns = 0 if name.startswith("E") else np.round((near - data[name]["value"]) / 180)
            _points(axes, data[name] | {"value": data[name]["value"] + 180 * turns}, "energy", label="data")
        _energy_axis(axes, rows["energy"])
        axes.set(
            title=calibration.quantity_name(name),
            ylabel=r"$\epsilon$ [deg]" if re.fullmatch(r"E\d+", name) else r"$\delta$ [deg]",
        )
    for axes in [axes for axes in every if axes.containers][:1]:
        axes.legend()
    title_a_part(figure, len(shown), len(names), "waves")


def _phases_at_one_energy(figure: Figure, theory: Result, _: Result, data: dict[str, Rows]) -> None:
    table = theory.tables["phases"]
    names = list(table)[2:34]
    (axes,) = panels(figure, 1, 1, (1.5 + 0.45 * len(names), 4.2))
    axes.bar(range(len(names)), [table[name][0] for name in names], label="theory")
    for n, name in enumerate(names):
        if name in data:
            _points(axes, data[name] | {"place": np.full(len(data[name]["value"]), n)}, "place")
    axes.axhline(0, color="0.6", linewidth=0.8)
    axes.set_xticks(range(len(names)), map(calibration.quantity_name, names))
    axes.set(ylabel="phase [deg]", title=rf"$T_\mathrm{{lab}}$ = {table['energy'][0]:.4g} MeV")
    title_a_part(figure, len(names), len(table) - 2, "waves")


def _cross_sections(
    figure: Figure, theory: Result, result: Result, data: dict[str, Rows], has_total: bool, kinds: list[str]
) -> None:
    if "preset" not in result.case["potential"]:
        kinds = [kind for kind in kinds if kind != "ay"]  # it vanishes without spin
    every = panels(figure, has_total + len(kinds), 3, (4.8, 4.1))
    if has_total:
        axes = every.pop(0)
        if "cross_sections" in theory.tables:
            rows = thinned(theory.tables["cross_sections"], 4000)
            _curve(axes, rows["energy"], rows["sigma_total"], label="theory")
        if "sigma_total" in data:
            _points(axes, data["sigma_total"], "energy", label="data")
            axes.legend()
        axes.set(xlabel=_ENERGY, ylabel=r"$\sigma_\mathrm{total}$ [mb]")
        _log_if_wide(axes, "xy")
    for axes, kind in zip(every, kinds, strict=True):
        _angular(axes, result, kind, data.get(kind))


def _angular(axes: Axes, result: Result, kind: str, measured: Rows | None) -> None:
    """At a few of the energies of the data, or else of the case."""
    stored = _by_energy(result)
    energies = list(stored) if measured is None else list(np.unique(measured["energy"]))
    energies = [energies[n] for n in spread(len(energies), 6)]
    smooth = _resampled(result, np.array(energies), [], list(range(0, 181, 2)))
    curves = _by_energy(smooth) if smooth else stored
    for n, energy in enumerate(energies):
        name: str | None = f"{energy:.4g} MeV"
        if energy in curves:
            _curve(axes, curves[energy]["angle"], curves[energy][kind], color=f"C{n}", label=name)
            name = None
        if measured is not None:
            there = measured["energy"] == energy
            _points(
                axes,
                {title: column[there] for title, column in measured.items()},
                "angle",
                f"C{n}",
                label=name,
            )
    axes.set(
        xlabel=r"$\theta_\mathrm{cm}$ [deg]",
        ylabel=_OBSERVABLES[kind],
        xlim=(0, 180),
        xticks=range(0, 181, 30),
    )
    if kind == "dsigma":
        _log_if_wide(axes, "y")
    legend_above(axes)


def _by_energy(result: Result) -> dict[float, Rows]:
    if "angular" not in result.tables:
        return {}
    table, count = result.tables["angular"], result.tables["cross_sections"].rows
    angles = table.rows // count
    curves = (thinned(table, 1000, slice(n * angles, (n + 1) * angles)) for n in spread(count, 6))
    return {float(rows["energy"][0]): rows for rows in curves}


def _log_if_wide(axes: Axes, names: str) -> None:
    for name in names:
        low, high = getattr(axes.dataLim, f"interval{name}")
        if 0 < 30 * low < high:
            axes.set(**{f"{name}scale": "log"})


def _convergence(figure: Figure, result: Result) -> None:
    table = result.tables["convergence"]
    (axes,) = panels(figure, 1, 1, (7, 4.6))
    energies = np.unique(table["energy"])
    for n in (chosen := spread(len(energies), 6)):
        there = table["energy"] == energies[n]
        errors = np.maximum(table["error"][there], 1e-14)
        axes.semilogy(table["points"][there], errors, ".-", linewidth=1.2, label=f"{energies[n]:.4g} MeV")
    axes.set(xlabel="points of the mesh", ylabel="largest error of a phase [deg]")
    axes.legend()
    title_a_part(figure, len(chosen), len(energies), "energies")
