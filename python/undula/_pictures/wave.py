from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from undula._case import to_case
from undula._library import core
from undula._pictures import receivers
from undula._pictures.receivers import LENGTH, field_symbol
from undula._pictures.sampling import Plane, envelope, peak_of, planes, spread, thinned
from undula._pictures.style import Drawings, Show, edges, label, map_panels, panels
from undula._result import Result

_RECEIVER: dict[str, Any] = {"marker": "v", "ls": "", "color": "0.2", "ms": 3.5, "clip_on": False}
_SOURCE: dict[str, Any] = {"marker": "*", "color": "gold", "mec": "black", "ms": 12, "clip_on": False}


def pictures(result: Result, frame: int | None) -> Drawings:
    if len(result.coords.get("t", ())):
        yield (
            "snapshots",
            lambda figure: _snapshots(figure, result, _telling(result) if frame is None else [frame]),
        )
    yield from receivers.pictures(result)


def _telling(result: Result) -> list[int]:
    """The first of several frames is most often blank, and so are the last of a run that ends by decay."""
    count = len(result.coords["t"])
    frames = list(range(1, count)) or [0]
    if "until_decayed" in result.case["time"]:
        frames = [frames[n] for n in spread(len(frames), 200)]
        sizes = [max(_size(result, name, frame) for name in result.fields) for frame in frames]
        frames = [frame for frame, size in zip(frames, sizes, strict=True) if size >= 0.2 * max(sizes)]
    return [frames[n] for n in spread(len(frames), 2 if "z" in result.coords else 6)] or [count - 1]


def _size(result: Result, name: str, frame: int) -> float:
    values = result.fields[name]
    step = math.ceil(math.prod(values.shape[1:]) / 2**20)
    return float(np.linalg.norm(values[frame, ::step]))


def _strongest(result: Result, frames: list[int]) -> str:
    """The component to draw: of those that were kept, the largest in these frames."""
    names = list(result.fields)
    if len(names) == 1:
        return names[0]
    return max(names, key=lambda name: sum(_size(result, name, frame) for frame in frames))


def _snapshots(figure: Figure, result: Result, frames: list[int]) -> None:
    """In 2D and 3D each has its own scale, since a wave fades as it spreads."""
    name = _strongest(result, frames)
    times = [f"$t$ = {result.coords['t'][frame]:.4g}" for frame in frames]
    if "y" not in result.coords:
        every = panels(figure, len(frames), 1 + (len(frames) > 3), (6.5, 2.3), sharex=True, sharey=True)
        for axes, frame, time in zip(every, frames, times, strict=True):
            axes.plot(*envelope(result.coords["x"], result.fields[name][frame]), linewidth=1.2)
            axes.set(title=time, ylabel=field_symbol(name), xlabel=label("$x$", LENGTH))
            axes.set_xlim(*result.coords["x"][[0, -1]])
            _annotate_line(axes, result)
            axes.label_outer()
        return
    cuts, medium = planes(result, name), _medium(result)
    rows = _plane_panels(figure, cuts, len(frames))
    for row, frame, time in zip(rows, frames, times, strict=False):
        point = _heart(result, name, frame)
        slices = [cut.values(frame, point) for cut in cuts]
        for axes, cut, values in zip(row, cuts, slices, strict=True):
            drawn = _draw_plane(axes, cut, values, _scale(slices))
            _annotate(axes, cut, point, medium)
            axes.set_title(", ".join(filter(None, [time, cut.place(point)])))
            if len(cuts) == 1:
                axes.label_outer()
        figure.colorbar(drawn, ax=row, label=field_symbol(name), extend="both", pad=0.02, aspect=12)


def scene(figure: Figure, result: Result, frames: list[int]) -> Show:
    """The field, on one scale for all these frames."""
    samples = [frames[n] for n in spread(len(frames), 12)]
    name = _strongest(result, samples)
    x, u = result.coords["x"], result.fields[name]
    if "y" in result.coords:
        cuts, medium = planes(result, name), _medium(result)
        point = _heart(result, name, frames[min(1, len(frames) - 1)])
        scales = [_scale([cut.values(frame, point) for cut in cuts]) for frame in samples]
        scale = float(np.quantile(scales, 0.6))
        (every,) = _plane_panels(figure, cuts, 1)
        images = [
            _draw_plane(axes, cut, np.zeros((2, 2)), scale) for axes, cut in zip(every, cuts, strict=True)
        ]
        for axes, cut in zip(every, cuts, strict=True):
            _annotate(axes, cut, point, medium)
            axes.set_title(cut.place(point))
        figure.colorbar(images[0], ax=every, label=field_symbol(name), extend="both", pad=0.02)
    else:
        (axes,) = panels(figure, 1, 1, (8, 4))
        scale = 1.1 * max(float(abs(u[frame]).max()) for frame in frames) or 1
        (line,) = axes.plot([], [], linewidth=1.2)
        axes.set(
            xlim=x[[0, -1]], ylim=(-scale, scale), xlabel=label("$x$", LENGTH), ylabel=field_symbol(name)
        )
        _annotate_line(axes, result)

    def show(frame: int) -> None:
        figure.suptitle(f"$t$ = {result.coords['t'][frame]:.4g}")
        if "y" not in result.coords:
            line.set_data(*envelope(x, u[frame]))
            return
        for drawn, cut in zip(images, cuts, strict=True):
            drawn.set_data(cut.values(frame, point))

    show(frames[0])
    return show


def _scale(arrays: list[NDArray[Any]]) -> float:
    """It lets the few largest values saturate, such as those beside a source."""
    sizes = np.concatenate([abs(values).ravel() for values in arrays])
    return float(max(np.quantile(sizes, 0.995), 0.02 * sizes.max())) or 1e-300


def _plane_panels(figure: Figure, cuts: list[Plane], frames: int) -> list[list[Axes]]:
    """For each frame, a panel for each plane."""
    coords = cuts[0].result.coords
    spans = [(np.ptp(coords[cut.names[0]]), np.ptp(coords[cut.names[1]])) for cut in cuts]
    if len(spans) > 1:
        return map_panels(figure, spans, frames)
    columns = min(frames, 2 if spans[0][0] > 1.4 * spans[0][1] or frames == 4 else 3)
    every = [axes for row in map_panels(figure, spans * columns, math.ceil(frames / columns)) for axes in row]
    figure.set_figwidth(figure.get_figwidth() + 0.5 * (columns - 1))  # for their colour bars
    for axes in every[frames:]:
        axes.remove()
    return [[axes] for axes in every[:frames]]


def _sampled(result: Result, formula: str | float, grid: dict[str, Any]) -> NDArray[Any]:
    return core.sample(to_case({"grid": grid, "field": formula, "constants": result.case.get("constants")}))


def _sources(result: Result) -> list[list[float]]:
    """The positions of the first few at points. A coordinate may be a formula of constants."""
    anywhere = {"points": [3], "box": [[0, 1]]}
    positions = [source["position"] for source in result.case.get("source", []) if "position" in source]
    return [[float(_sampled(result, x, anywhere)[0]) for x in position] for position in positions[:30]]


def _heart(result: Result, field: str, frame: int) -> dict[str, float]:
    """Where to cut: at the first source or in the middle, unless a plane there misses the wave."""
    names = list(result.coords)[1:]
    middle = [float(result.coords[name][[0, -1]].mean()) for name in names]
    point = dict(zip(names, next(iter(_sources(result)), middle), strict=True))
    if "z" in point:
        crest, size = peak_of(result, field, frame)
        for cut in planes(result, field):
            if cut.normal and abs(cut.values(frame, point)).max() < 0.03 * size:
                point[cut.normal] = crest[cut.normal]
    return point


def _medium(result: Result) -> NDArray[Any] | None:
    """From 0 to 1 on a coarse grid: the largest property that is a formula, each on its own scale."""
    medium = result.case.get("medium", {})
    fields = [medium.get(key) for key in ("speed", "epsilon", "mu", "conductivity")]
    fields += [pole["plasma_frequency"] for pole in medium.get("pole", [])]
    axes = list(result.coords.values())[1:]
    grid = {
        "points": [min(len(x), 600 if len(axes) < 3 else 128) for x in axes],
        "box": [x[[0, -1]] for x in axes],
    }
    formulas = [field for field in fields if isinstance(field, str) and not field.startswith("<")]
    every = (_sampled(result, formula, grid) for formula in formulas)
    shades = [(values - values.min()) / np.ptp(values) for values in every if 0 < np.ptp(values) < np.inf]
    return np.maximum.reduce(shades) if shades else None


def _draw_plane(axes: Axes, cut: Plane, values: NDArray[Any], scale: float) -> AxesImage:
    result = cut.result
    spans = [edges(result.coords[name]) for name in cut.names]
    drawn = axes.imshow(
        values,
        origin="lower",
        extent=(*spans[0], *spans[1]),
        aspect="auto",
        cmap="RdBu_r",
        vmin=-scale,
        vmax=scale,
        interpolation="bilinear",
    )
    axes.set(xlabel=label(f"${cut.names[0]}$", LENGTH), ylabel=label(f"${cut.names[1]}$", LENGTH))
    axes.set_autoscale_on(False)
    if result.case.get("boundary", {}).get(f"{cut.names[1]}_low") == "pressure-release":
        axes.invert_yaxis()  # it is a depth below a surface
    return drawn


def _annotate_line(axes: Axes, result: Result) -> None:
    along = axes.get_xaxis_transform()
    if (medium := _medium(result)) is not None:
        edge = np.linspace(*axes.get_xlim(), len(medium) + 1)
        axes.pcolormesh(
            edge,
            [0, 1],
            medium[None],
            cmap="Greys",
            vmin=0,
            vmax=3.2,
            transform=along,
            zorder=0,
            rasterized=True,
        )
    if "receivers" in result.tables:
        x = thinned(result.tables["receivers"], 30)["x"]
        axes.plot(x, 0 * x, transform=along, **_RECEIVER)
    for (source,) in _sources(result):
        axes.plot(source, 0, transform=along, **_SOURCE)


def _annotate(axes: Axes, cut: Plane, point: dict[str, float], medium: NDArray[Any] | None) -> None:
    """Shades the medium, and marks the sources and the receivers."""
    result = cut.result
    if medium is not None:
        if cut.normal:
            normal, nodes = "xyz".index(cut.normal), result.coords[cut.normal]
            place = np.interp(point[cut.normal], nodes[[0, -1]], [0, medium.shape[normal] - 1])
            medium = medium.take(round(place), normal)
        extent = (*edges(result.coords[cut.names[0]]), *edges(result.coords[cut.names[1]]))
        shade = np.zeros((*medium.T.shape, 4))
        shade[..., 3] = 0.2 * medium.T
        axes.imshow(shade, origin="lower", extent=extent, aspect="auto")
    if "receivers" in result.tables and cut.normal is None:
        rows = thinned(result.tables["receivers"], 30)
        axes.plot(rows["x"], rows["y"], **_RECEIVER)
    for position in _sources(result):
        at = dict(zip("xyz", position, strict=False))
        if cut.place(at) == cut.place(point):
            where = (at[name] for name in cut.names)
            axes.plot(*where, **_SOURCE)
