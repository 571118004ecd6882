from __future__ import annotations

import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

from undula._pictures.rerun import rerun
from undula._pictures.sampling import spread, thinned
from undula._pictures.style import Drawings, entry, label, panels, plain, title_a_part
from undula._result import Result

_MOST_PAIRS = 6
_FORMS = [("morse", "Morse", "--"), ("lennard_jones", "Lennard-Jones", ":")]


def pictures(result: Result, _frame: int | None) -> Drawings:
    if "densities" in result.tables and "atoms" in result.summary:
        yield "densities", lambda figure: _densities(figure, result)
    if "pairs" not in result.summary:
        return
    yield "potentials", lambda figure: _potentials(figure, result)
    if len(result.summary["pairs"]) > _MOST_PAIRS and np.isfinite(result.tables["wells"]["depth"]).any():
        yield "wells", lambda figure: _wells(figure, result)
    if "virial" in result.tables and np.isfinite(result.tables["virial"]._lazy("b2")[:100_000]).any():
        yield "virial", lambda figure: _virial(figure, result)


def _atom(name: str) -> str:
    ion = re.fullmatch(r"([A-Za-z]+)(\d?[+-])", name)
    return f"{ion[1]}$^{{{ion[2]}}}$" if ion else plain(name)


def _pair(pair: dict[str, Any]) -> str:
    return "\N{EN DASH}".join(map(_atom, pair["atoms"]))


def _densities(figure: Figure, result: Result) -> None:
    table, names = result.tables["densities"], list(result.summary["atoms"])
    atom, r, radial, rho = (table[name] for name in ("atom", "r", "radial", "rho"))
    shells, tails = panels(figure, 2, 2, (5.4, 4.2))
    for n in (chosen := spread(len(names), 6)):
        shells.semilogx(r[atom == n], radial[atom == n], label=entry(_atom(names[n])))
        tails.semilogy(r[atom == n], rho[atom == n])
    shells.set(xlim=(2e-3, 15), ylim=0, ylabel=label(r"$4\pi r^2 \rho$", table.units["radial"]))
    tails.set(
        xlim=(0, r[rho > 1e-8].max()), ylim=(1e-8, 3 * rho.max()), ylabel=label(r"$\rho$", table.units["rho"])
    )
    for axes in (shells, tails):
        axes.set_xlabel(label("$r$", table.units["r"]))
    shells.legend()
    title_a_part(figure, len(chosen), len(names), "atoms")


def _rows_of_pair(result: Result, name: str, pair: int, order: str) -> dict[str, NDArray[Any]]:
    table = result.tables[name]
    length = table.rows // len(result.summary["pairs"])
    rows = thinned(table, 5000, slice(pair * length, (pair + 1) * length))
    return {title: column[rows[order].argsort()] for title, column in rows.items()}


def _curve(result: Result, pair: int) -> dict[str, NDArray[Any]]:
    """Over the default distances, if the case has too few and reads no file."""
    stored = _rows_of_pair(result, "curves", pair, "r")
    case = {key: result.case.get(key) for key in ("solver", "constants", "atom", "model")}
    if len(stored["r"]) >= 30 or any("density" in atom for atom in (case["atom"] or {}).values()):
        return stored
    again = rerun(case | {"pairs": [result.summary["pairs"][pair]["atoms"]]})
    return dict(again.tables["curves"]) if again else stored


def _potentials(figure: Figure, result: Result) -> None:
    """A panel for each well, and for a lone pair its wall too."""
    pairs = result.summary["pairs"]
    chosen = spread(len(pairs), _MOST_PAIRS)
    is_alone = len(pairs) == 1 and pairs[0]["depth"] is not None
    every = panels(figure, len(chosen) + is_alone, 3, (5.2, 4.2) if len(chosen) < 3 else (4.5, 3.7))
    for axes, n in zip(every, chosen, strict=False):
        curve = _curve(result, n)
        if pairs[n]["depth"] is None:
            _wall(axes, curve)
        else:
            _well(axes, curve, pairs[n])
        axes.set_title(_pair(pairs[n]))
    if is_alone:
        _wall(every[1], curve)
        every[1].set_title("the repulsive wall")
    for axes in [axes for axes in every if axes.get_legend() is None][:1]:
        axes.legend(loc="upper right")
    title_a_part(figure, len(chosen), len(pairs), "pairs")


def _well(axes: Axes, curve: dict[str, NDArray[Any]], well: dict[str, Any]) -> None:
    r, r0 = curve["r"], well["r0"]
    scale, unit = (1, "Ha") if well["depth"] > 0.05 else (1e3, "mHa")
    depth = scale * well["depth"]
    is_sparse = len(r) < 30
    axes.axhline(0, color="0.75", linewidth=0.8)
    axes.plot(r, scale * curve["u"], "o" if is_sparse else "-", label="electron gas", zorder=3)
    for column, title, dashes in _FORMS:
        axes.plot(r, scale * curve[column], dashes, label=title)
    axes.set(xlabel="$R$ [bohr]", ylabel=f"$U$ [{unit}]")
    attracts = r[curve["u"] < 1.2 * well["depth"]]
    if len(attracts) > 1 and r[0] < r0 < r[-1]:
        start = max(attracts[0] - 0.12 * r0, r[0])
        axes.set(
            xlim=(start, min(start + 2.2 * (r0 - start) + 0.6 * r0, r[-1])), ylim=(-1.25 * depth, 1.2 * depth)
        )
    text = f"$R_0$ = {r0:.3f} bohr\n$D$ = {depth:.4g} {unit}"
    axes.text(0.97, 0.04, text, transform=axes.transAxes, ha="right", size="small")


def _wall(axes: Axes, curve: dict[str, NDArray[Any]]) -> None:
    r, u = curve["r"], curve["u"]
    axes.set(xlabel="$R$ [bohr]", ylabel="$U$ [Ha]")
    repels = u > 1e-8 * np.nanmax(abs(u))
    if repels.sum() < 2:
        axes.plot(r, u, "o" if len(r) < 30 else "-", label="electron gas")
        return
    axes.semilogy(r[repels], u[repels], "o" if len(r) < 30 else "-", label="electron gas", zorder=3)
    axes.set(ylim=(axes.get_ylim()[0], 10 * np.nanmax(u)))
    for n, (column, title, dashes) in enumerate([*_FORMS, ("zbl", "ZBL", "-.")]):
        if (kept := repels & (curve[column] > 0)).any():
            axes.plot(r[kept], curve[column][kept], dashes, color=f"C{n + 1}", label=title)
    axes.legend()


def _wells(figure: Figure, result: Result) -> None:
    names = list(result.summary["atoms"])
    every = panels(figure, 2, 2, (7.5, 6.4) if len(names) > 20 else (5.8, 4.8))
    for axes, key, title in zip(every, ["depth", "r0"], ["$D$ [Ha]", "$R_0$ [bohr]"], strict=True):
        values = np.full((len(names), len(names)), np.nan)
        for pair in result.summary["pairs"]:
            a, b = (names.index(name) for name in pair["atoms"])
            values[a, b] = values[b, a] = pair[key] or np.nan
        drawn = axes.imshow(values, origin="lower", norm=LogNorm() if key == "depth" else None)
        figure.colorbar(drawn, ax=axes, label=title, pad=0.02)
        size = "xx-small" if len(names) > 20 else "medium"
        axes.set_xticks(range(len(names)), map(_atom, names), size=size, rotation=90 * (len(names) > 12))
        axes.set_yticks(range(len(names)), map(_atom, names), size=size)
    if np.isnan(values).any():
        figure.suptitle("White: no well, or not computed")
    figure.set_layout_engine("compressed")


def _virial(figure: Figure, result: Result) -> None:
    pairs = result.summary["pairs"]
    (axes,) = panels(figure, 1, 1, (6.5, 4.4))
    axes.axhline(0, color="0.75", linewidth=0.8)
    for n in (chosen := spread(len(pairs), _MOST_PAIRS)):
        rows = _rows_of_pair(result, "virial", n, "temperature")
        if np.isfinite(rows["b2"]).any():
            style = "o:" if len(rows["b2"]) < 15 else "-"
            axes.plot(rows["temperature"], rows["b2"], style, label=entry(_pair(pairs[n])))
    axes.set(xscale="log" if axes.dataLim.x1 > 30 * axes.dataLim.minposx else "linear")
    axes.set(xlabel="$T$ [K]", ylabel=label("$B_2$", result.tables["virial"].units["b2"]))
    axes.legend()
    title_a_part(figure, len(chosen), len(pairs), "pairs")
