"""A condensate's vortices: as marks on a map, and as tracks."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from undula._pictures.cloud import whose
from undula._pictures.sampling import thinned
from undula._pictures.style import joined, label, legend_above, panels
from undula._result import Result

# By the sign of the charge: the marker, a colour that stands out on a map, and the legend's entry.
_SIGNS: dict[int, tuple[Any, str, str]] = {1: ("o", "#56B4E9", "vortex"), -1: ("s", "#2BD9A0", "antivortex")}

_NEARBY = 0.015
"""The part of a run by which a row's time may miss a frame's. Unless a case says, rows are 0.01 apart."""


class Marks:
    """Marks a frame's vortices on maps of x and y."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self._lines: list[tuple[Line2D, int, int | None]] = []
        has_any = "vortices" in result.tables and result.tables["vortices"].rows > 0
        self._times = result.tables["vortices"]["t"] if has_any else np.empty(0)
        self._looks = result.tables["observables"]["t"] if has_any else np.empty(0)

    def add(self, axes: Axes, component: int | None) -> None:
        for sign, (marker, colour, _) in _SIGNS.items() if len(self._times) else ():
            (line,) = axes.plot([], [], marker, color=colour, fillstyle="none", scalex=False, scaley=False)
            self._lines.append((line, sign, component))

    def show(self, frame: int) -> None:
        rows = self._rows(frame) if self._lines else {}
        for line, sign, component in self._lines:
            own = _select(rows, sign, component)
            line.set_data(rows["x"][own], rows["y"][own])
            line.set(markersize=np.clip(70 / np.sqrt(len(own) + 1), 3, 9), markeredgewidth=1.3)

    def explain(self, figure: Figure, frames: list[int]) -> None:
        """A legend of the signs that these frames have."""
        signs = {sign for frame in frames if self._lines for sign in np.sign(self._rows(frame)["charge"])}
        coords = self._result.coords
        place = f" at $z$ = {coords['z'][len(coords['z']) // 2]:.4g}" if "z" in coords else ""
        handles = [
            Line2D(
                [],
                [],
                ls="",
                marker=marker,
                color=colour,
                fillstyle="none",
                ms=8,
                mew=1.5,
                label=name + place,
            )
            for sign, (marker, colour, name) in _SIGNS.items()
            if sign in signs
        ]
        if handles:
            figure.legend(handles=handles, loc="outside lower center", ncols=2, handletextpad=0.1)

    def _rows(self, frame: int) -> dict[str, NDArray[Any]]:
        """Those of the nearest time at which vortices were looked for; none, if that is far off."""
        t = self._result.coords["t"][frame]
        nearest = self._looks[abs(self._looks - t).argmin()]
        first, end = np.searchsorted(self._times, nearest), np.searchsorted(self._times, nearest, "right")
        if abs(nearest - t) > _NEARBY * self._looks[-1]:
            end = first
        table = self._result.tables["vortices"]
        return {name: table._lazy(name)[first:end] for name in table}


def _select(rows: dict[str, NDArray[Any]], sign: int, component: int | None) -> NDArray[np.bool_]:
    has_sign: NDArray[np.bool_] = np.sign(rows["charge"]) == sign
    return has_sign if component is None else has_sign & (rows["component"] == component)


def tracks(figure: Figure, result: Result) -> None:
    """Where the vortices were, coloured by time, and how many there were of each sign."""
    table, looks = result.tables["vortices"], result.tables["observables"]["t"]
    rows = thinned(table, 30_000)
    whole = {name: table[name] for name in ("t", "charge", "component") if name in table}
    components: list[int | None] = [None]
    if "component" in table:
        components = [int(n) for n in np.unique(whole["component"])]
    *maps, counts = panels(figure, len(components) + 1, 3, (5.4, 4.4))
    times = Normalize(looks[0], looks[-1])
    x, y = ((rows[name].min() + rows[name].max()) / 2 for name in "xy")
    width = result.tables["observables"]._lazy("width_x")[0]  # so that a vortex at rest is not magnified
    reach = 0.65 * max(np.ptp(rows["x"]), np.ptp(rows["y"]), 2 * width)
    for axes, component, dashes in zip(maps, components, ["-", "--", ":", "-."], strict=False):
        for sign, colour in [(1, "C0"), (-1, "C4")]:
            marker, _, name = _SIGNS[sign]
            own = _select(rows, sign, component)
            dots = axes.scatter(
                rows["x"][own], rows["y"][own], 14, rows["t"][own], marker=marker, cmap="viridis", norm=times
            )
            dots.set(rasterized=True, linewidth=0)
            if sign < 0:  # hollow, to tell them apart where they are small
                dots.set(array=None, facecolor="none", edgecolor=dots.to_rgba(rows["t"][own]), linewidth=0.8)
            own = _select(whole, sign, component)
            if own.any():
                axes.plot([], [], marker, color="gray", fillstyle="full" if sign > 0 else "none", label=name)
                places = np.minimum(np.searchsorted(looks, whole["t"][own]), len(looks) - 1)
                number = np.bincount(places, abs(whole["charge"][own]), len(looks))
                title = joined(name, whose(component))
                counts.step(looks, number, dashes, where="mid", color=colour, lw=2.4 + sign, label=title)
        axes.set(xlabel=label("$x$", table.units["x"]), ylabel=label("$y$", table.units["y"]))
        axes.set_title(whose(component))
        axes.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach), aspect="equal")
        axes.legend(ncols=2, loc="upper center", handletextpad=0.1, columnspacing=0.7)
    figure.colorbar(maps[-1].collections[0], ax=maps[-1], label=label("$t$", table.units["t"]), pad=0.02)
    counts.set(xlabel=label("$t$", table.units["t"]), ylabel="number", ylim=(0, 1.1 * counts.dataLim.y1))
    counts.yaxis.set_major_locator(MaxNLocator(integer=True))
    legend_above(counts, 2 if components == [None] else 1)
