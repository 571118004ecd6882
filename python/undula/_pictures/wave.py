from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from undula._pictures import receivers
from undula._pictures.receivers import LENGTH, field_symbol
from undula._pictures.sampling import Plane, envelope, peak_of, planes, spread
from undula._pictures.scenery import Scenery
from undula._pictures.style import Drawings, Show, edges, joined, label, map_panels, panels
from undula._result import Result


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
    name, scenery = _strongest(result, frames), Scenery(result)
    times = [f"$t$ = {result.coords['t'][frame]:.4g}" for frame in frames]
    if "y" not in result.coords:
        every = panels(figure, len(frames), 1 + (len(frames) > 3), (6.5, 2.3), sharex=True, sharey=True)
        for axes, frame, time in zip(every, frames, times, strict=True):
            axes.plot(*envelope(result.coords["x"], result.fields[name][frame]), linewidth=1.2)
            axes.set(title=time, ylabel=field_symbol(name), xlabel=label("$x$", LENGTH))
            axes.set_xlim(*result.coords["x"][[0, -1]])
            scenery.draw_line(axes)
            axes.label_outer()
        return
    cuts = planes(result, name)
    rows = _plane_panels(figure, cuts, len(frames))
    for row, frame, time in zip(rows, frames, times, strict=False):
        point = _heart(result, name, frame, scenery.sources)
        slices = [cut.values(frame, point) for cut in cuts]
        for axes, cut, values in zip(row, cuts, slices, strict=True):
            drawn = _draw_plane(axes, cut, values, _scale(slices))
            scenery.draw_plane(axes, cut, point)
            axes.set_title(joined(time, cut.place(point)))
            if len(cuts) == 1:
                axes.label_outer()
        figure.colorbar(drawn, ax=row, label=field_symbol(name), extend="both", pad=0.02, aspect=12)


def scene(figure: Figure, result: Result, frames: list[int]) -> Show:
    """The field, on one scale for all these frames."""
    samples = [frames[n] for n in spread(len(frames), 12)]
    name, scenery = _strongest(result, samples), Scenery(result)
    x, u = result.coords["x"], result.fields[name]
    if "y" in result.coords:
        cuts = planes(result, name)
        point = _heart(result, name, frames[min(1, len(frames) - 1)], scenery.sources)
        scales = [_scale([cut.values(frame, point) for cut in cuts]) for frame in samples]
        scale = float(np.quantile(scales, 0.6))
        (every,) = _plane_panels(figure, cuts, 1)
        images = [
            _draw_plane(axes, cut, np.zeros((2, 2)), scale) for axes, cut in zip(every, cuts, strict=True)
        ]
        for axes, cut in zip(every, cuts, strict=True):
            scenery.draw_plane(axes, cut, point)
            axes.set_title(cut.place(point))
        figure.colorbar(images[0], ax=every, label=field_symbol(name), extend="both", pad=0.02)
    else:
        (axes,) = panels(figure, 1, 1, (8, 4))
        scale = 1.1 * max(float(abs(u[frame]).max()) for frame in frames) or 1
        (line,) = axes.plot([], [], linewidth=1.2)
        axes.set(
            xlim=x[[0, -1]], ylim=(-scale, scale), xlabel=label("$x$", LENGTH), ylabel=field_symbol(name)
        )
        scenery.draw_line(axes)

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


def _heart(result: Result, field: str, frame: int, sources: list[list[float]]) -> dict[str, float]:
    """Where to cut: at the first source or in the middle, unless a plane there misses the wave."""
    names = list(result.coords)[1:]
    middle = [float(result.coords[name][[0, -1]].mean()) for name in names]
    point = dict(zip(names, sources[0] if sources else middle, strict=True))
    if "z" in point:
        crest, size = peak_of(result, field, frame)
        for cut in planes(result, field):
            if cut.normal and abs(cut.values(frame, point)).max() < 0.03 * size:
                point[cut.normal] = crest[cut.normal]
    return point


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
