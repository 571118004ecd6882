"""What a wave's snapshots show besides the field: the medium, the sources and the receivers."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from undula._case import to_case
from undula._library import core
from undula._pictures.sampling import Plane, spread, thinned
from undula._pictures.style import edges
from undula._result import Result

_RECEIVER: dict[str, Any] = {"marker": "v", "ls": "", "color": "0.2", "ms": 3.5, "clip_on": False}
_SOURCE: dict[str, Any] = {"marker": "*", "color": "gold", "mec": "black", "ms": 12, "clip_on": False}
_MOST_MARKS = 30


class Scenery:
    def __init__(self, result: Result) -> None:
        self.sources = _sources(result)
        self._medium = _medium(result)
        table = result.tables.get("receivers")
        self._receivers = thinned(table, _MOST_MARKS) if table else None

    def draw_line(self, axes: Axes) -> None:
        along = axes.get_xaxis_transform()
        if self._medium is not None:
            edge = np.linspace(*axes.get_xlim(), len(self._medium) + 1)
            shade = axes.pcolormesh(edge, [0, 1], self._medium[None], cmap="Greys", transform=along)
            shade.set(clim=(0, 3.2), zorder=0, rasterized=True)
        if self._receivers:
            axes.plot(self._receivers["x"], 0 * self._receivers["x"], transform=along, **_RECEIVER)
        for (source,) in self.sources:
            axes.plot(source, 0, transform=along, **_SOURCE)

    def draw_plane(self, axes: Axes, cut: Plane, point: dict[str, float]) -> None:
        coords = cut.result.coords
        if (medium := self._medium) is not None:
            if cut.normal:
                normal = "xyz".index(cut.normal)
                place = np.interp(
                    point[cut.normal], coords[cut.normal][[0, -1]], [0, medium.shape[normal] - 1]
                )
                medium = medium.take(round(place), normal)
            extent = (*edges(coords[cut.names[0]]), *edges(coords[cut.names[1]]))
            shade = np.zeros((*medium.T.shape, 4))
            shade[..., 3] = 0.2 * medium.T
            axes.imshow(shade, origin="lower", extent=extent, aspect="auto")
        if self._receivers and cut.normal is None:
            axes.plot(self._receivers["x"], self._receivers["y"], **_RECEIVER)
        for position in self.sources:
            at = dict(zip("xyz", position, strict=False))
            if cut.place(at) == cut.place(point):
                axes.plot(*(at[name] for name in cut.names), **_SOURCE)


def _sources(result: Result) -> list[list[float]]:
    """The positions of the first few at points. A coordinate may be a formula of constants."""
    anywhere = {"points": [3], "box": [[0, 1]]}
    positions = [source["position"] for source in result.case.get("source", []) if "position" in source]
    return [
        [float(_from_formula(result, x, anywhere)[0]) for x in place] for place in positions[:_MOST_MARKS]
    ]


def _medium(result: Result) -> NDArray[Any] | None:
    """From 0 to 1 on a coarse grid: the largest property that can be had again, each on its own scale."""
    medium = result.case.get("medium", {})
    fields = [medium.get(key) for key in ("speed", "epsilon", "mu", "conductivity")]
    fields += [pole["plasma_frequency"] for pole in medium.get("pole", [])]
    axes = list(result.coords.values())[1:]
    points = [min(len(x), 600 if len(axes) < 3 else 128) for x in axes]
    grid = {"points": points, "box": [x[[0, -1]] for x in axes]}
    shades = []
    for field in fields:
        values = None
        if isinstance(field, dict):
            values = _from_file(result, field["file"], tuple(map(len, axes)), points)
        elif isinstance(field, str) and not field.startswith("<"):  # which only describes an array
            values = _from_formula(result, field, grid)
        if values is not None and 0 < np.ptp(values) < np.inf:
            shades.append((values - values.min()) / np.ptp(values))
    return np.maximum.reduce(shades) if shades else None


def _from_formula(result: Result, formula: str | float, grid: dict[str, Any]) -> NDArray[Any]:
    return core.sample(to_case({"grid": grid, "field": formula, "constants": result.case.get("constants")}))


def _from_file(result: Result, name: str, shape: tuple[int, ...], points: list[int]) -> NDArray[Any] | None:
    """So many `points` of a .npy file, if that is still what the run read."""
    try:
        file = result._inputs.find(name)
        array = np.lib.format.open_memmap(file, "r") if file else None
    except (OSError, ValueError):  # such as an HDF5 file
        return None
    if array is None or array.shape != shape:
        return None
    return np.asarray(array[np.ix_(*map(spread, shape, points))].real, float)
