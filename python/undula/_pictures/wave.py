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
from undula._pictures.sampling import Plane, envelope, image, peak_of, planes, spread, thinned
from undula._pictures.style import (
    Drawings,
    Show,
    edges,
    label,
    legend_above,
    map_panels,
    panels,
    title_a_part,
)
from undula._result import Result

# A wave case is in any consistent units.
_LENGTH, _TIME = "length unit", "time unit"
_MOST_LINES = 6
_RECEIVER: dict[str, Any] = {"marker": "v", "ls": "", "color": "0.2", "ms": 3.5, "clip_on": False}
_SOURCE: dict[str, Any] = {"marker": "*", "color": "gold", "mec": "black", "ms": 12, "clip_on": False}


def pictures(result: Result, frame: int | None) -> Drawings:
    if count := len(result.coords.get("t", ())):
        # The first of several frames is most often blank.
        later = [1 + n for n in spread(count - 1, 2 if "z" in result.coords else 6)] or [0]
        yield "snapshots", lambda figure: _snapshots(figure, result, later if frame is None else [frame])
    if "traces" in result.tables and result.tables["traces"].rows > 1:
        receivers = result.tables["traces"].lazy("u").shape[1]
        draw = _traces if receivers <= _MOST_LINES else _wiggles if receivers <= 48 else _gather
        yield "traces", lambda figure: draw(figure, result)
    if "spectra" in result.tables:
        yield "spectra", lambda figure: _spectra(figure, result)


def _snapshots(figure: Figure, result: Result, frames: list[int]) -> None:
    """In 2D and 3D each has its own scale, since a wave fades as it spreads."""
    times = [f"$t$ = {result.coords['t'][frame]:.4g}" for frame in frames]
    if "y" not in result.coords:
        every = panels(figure, len(frames), 1 + (len(frames) > 3), (6.5, 2.3), sharex=True, sharey=True)
        for axes, frame, time in zip(every, frames, times, strict=True):
            axes.plot(*envelope(result.coords["x"], result.fields["u"][frame]), linewidth=1.2)
            axes.set(title=time, ylabel="$u$", xlabel=label("$x$", _LENGTH), xlim=result.coords["x"][[0, -1]])
            _annotate_line(axes, result)
            axes.label_outer()
        return
    cuts, medium = planes(result, "u"), _medium(result)
    rows = _plane_panels(figure, result, len(frames))
    for row, frame, time in zip(rows, frames, times, strict=False):
        point = _heart(result, frame)
        slices = [cut.values(frame, point) for cut in cuts]
        for axes, cut, values in zip(row, cuts, slices, strict=True):
            drawn = _draw_plane(axes, cut, values, _scale(slices))
            _annotate(axes, cut, point, medium)
            axes.set_title(", ".join(filter(None, [time, cut.place(point)])))
            if len(cuts) == 1:
                axes.label_outer()
        figure.colorbar(drawn, ax=row, label="$u$", extend="both", pad=0.02, aspect=12)


def scene(figure: Figure, result: Result, frames: list[int]) -> Show:
    """The field, on one scale for all these frames."""
    samples = [frames[n] for n in spread(len(frames), 12)]
    x, u = result.coords["x"], result.fields["u"]
    if "y" in result.coords:
        cuts, point, medium = (
            planes(result, "u"),
            _heart(result, frames[min(1, len(frames) - 1)]),
            _medium(result),
        )
        scales = [_scale([cut.values(frame, point) for cut in cuts]) for frame in samples]
        scale = float(np.quantile(scales, 0.6))
        (every,) = _plane_panels(figure, result, 1)
        images = [
            _draw_plane(axes, cut, np.zeros((2, 2)), scale) for axes, cut in zip(every, cuts, strict=True)
        ]
        for axes, cut in zip(every, cuts, strict=True):
            _annotate(axes, cut, point, medium)
            axes.set_title(cut.place(point))
        figure.colorbar(images[0], ax=every, label="$u$", extend="both", pad=0.02)
    else:
        (axes,) = panels(figure, 1, 1, (8, 4))
        scale = 1.1 * max(float(abs(u[frame]).max()) for frame in frames) or 1
        (line,) = axes.plot([], [], linewidth=1.2)
        axes.set(xlim=x[[0, -1]], ylim=(-scale, scale), xlabel=label("$x$", _LENGTH), ylabel="$u$")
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


def _plane_panels(figure: Figure, result: Result, frames: int) -> list[list[Axes]]:
    """For each frame, a panel for each plane."""
    spans = [
        (np.ptp(result.coords[cut.names[0]]), np.ptp(result.coords[cut.names[1]]))
        for cut in planes(result, "u")
    ]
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


def _heart(result: Result, frame: int) -> dict[str, float]:
    """Where to cut: at the first source or in the middle, unless a plane there misses the wave."""
    names = list(result.coords)[1:]
    middle = [float(result.coords[name][[0, -1]].mean()) for name in names]
    point = dict(zip(names, next(iter(_sources(result)), middle), strict=True))
    if "z" in point:
        crest, size = peak_of(result, "u", frame)
        for cut in planes(result, "u"):
            if cut.normal and abs(cut.values(frame, point)).max() < 0.03 * size:
                point[cut.normal] = crest[cut.normal]
    return point


def _medium(result: Result) -> NDArray[Any] | None:
    """From 0 where it is slowest to 1 where it is fastest, on a coarse grid, if its speed is a formula."""
    speed = result.case["medium"]["speed"]
    if not isinstance(speed, str) or speed.startswith("<"):
        return None
    axes = list(result.coords.values())[1:]
    grid = {
        "points": [min(len(x), 600 if len(axes) < 3 else 128) for x in axes],
        "box": [x[[0, -1]] for x in axes],
    }
    values = _sampled(result, speed, grid)
    return (values - values.min()) / np.ptp(values) if 0 < np.ptp(values) < np.inf else None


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
    axes.set(xlabel=label(f"${cut.names[0]}$", _LENGTH), ylabel=label(f"${cut.names[1]}$", _LENGTH))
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
    """Shades the medium, the darker the faster, and marks the sources and the receivers."""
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


def _receiver_name(result: Result, number: int) -> str:
    if "receivers" not in result.tables:
        return f"receiver {number}"
    table = result.tables["receivers"]
    position = ", ".join(f"{table.lazy(name)[number]:.4g}" for name in "xyz" if name in table)
    return f"receiver {number} at ({position})"


def _receiver_axis(result: Result, count: int) -> tuple[NDArray[Any], str]:
    """A coordinate along which they stand evenly, or else their numbers."""
    table = result.tables.get("receivers")
    for name in "xyz":
        steps = np.diff(table[name]) if table and name in table else np.zeros(0)
        if table and steps.any() and np.allclose(steps, steps[0], rtol=1e-6, atol=0):
            return table[name], label(f"receiver's ${name}$", _LENGTH)
    return np.arange(count), "receiver"


def _traces(figure: Figure, result: Result) -> None:
    t, u = (result.tables["traces"].lazy(name) for name in "tu")
    for number, axes in enumerate(panels(figure, u.shape[1], 1, (8, 1.9), sharex=True)):
        axes.plot(*envelope(t, u, column=number), color=f"C{number}", linewidth=1.3)
        axes.set(ylabel="$u$", xlabel=label("$t$", _TIME), xlim=(t[0], t[-1]))
        axes.set_title(_receiver_name(result, number), loc="right")
        axes.label_outer()


def _wiggles(figure: Figure, result: Result) -> None:
    """Side by side, on one scale."""
    t, u = (result.tables["traces"].lazy(name) for name in "tu")
    (axes,) = panels(figure, 1, 1, (8, 6))
    places, title = _receiver_axis(result, u.shape[1])
    curves = [envelope(t, u, 1000, column=number) for number in range(len(places))]
    peaks = [abs(values).max() for _, values in curves]
    scale = float(np.quantile(peaks, 0.8)) or max(peaks) or 1
    spacing = abs(places[1] - places[0])
    for place, (times, values) in zip(places, curves, strict=True):
        swing = place + spacing * np.clip(0.6 * values / scale, -1.5, 1.5)
        axes.plot(swing, times, color="black", linewidth=0.8)
        axes.fill_betweenx(times, place, np.maximum(swing, place), color="C0", linewidth=0)
    axes.set(xlabel=title, ylabel=label("$t$", _TIME), ylim=(t[-1], t[0]))
    axes.set_title(f"the gap between two traces is $u$ = {scale / 0.6:.2g}", loc="right")


def _gather(figure: Figure, result: Result) -> None:
    t, u = (result.tables["traces"].lazy(name) for name in "tu")
    (axes,) = panels(figure, 1, 1, (8, 6))
    values = image(u, [None, None])
    places, title = _receiver_axis(result, u.shape[1])
    scale = float(max(np.quantile(abs(values), 0.98), 1e-3 * abs(values).max())) or 1
    extent = (*edges(places), t[-1], t[0])
    drawn = axes.imshow(values, extent=extent, aspect="auto", cmap="RdBu_r", vmin=-scale, vmax=scale)
    axes.set(xlabel=title, ylabel=label("$t$", _TIME))
    figure.colorbar(drawn, label="$u$", extend="both", pad=0.02)


def _spectra(figure: Figure, result: Result) -> None:
    """Against the frequency or along the receivers, whichever there are more of."""
    table, receivers = result.tables["spectra"], result.tables["receivers"].rows
    count = table.rows // receivers
    frequencies = table.lazy("frequency")[:count]
    (axes,) = panels(figure, 1, 1, (8, 4.5))

    def size(rows: slice) -> NDArray[Any]:
        return np.asarray(np.hypot(table.lazy("re")[rows], table.lazy("im")[rows]))

    if count >= receivers:
        order = frequencies.argsort()
        for n in (chosen := spread(receivers, _MOST_LINES)):
            values = size(slice(n * count, (n + 1) * count))[order]
            axes.plot(frequencies[order], values, "o-"[count > 20 :], label=_receiver_name(result, n))
        axes.set_xlabel(label("frequency", f"1/{_TIME}"))
        title_a_part(figure, len(chosen), receivers, "receivers")
    else:
        places, title = _receiver_axis(result, receivers)
        for n in (chosen := spread(count, _MOST_LINES)):
            axes.plot(
                places,
                size(slice(n, None, count)),
                "o-"[receivers > 20 :],
                label=f"$f$ = {frequencies[n]:.4g}",
            )
        axes.set_xlabel(title)
        title_a_part(figure, len(chosen), count, "frequencies")
    if axes.dataLim.y1 > 30 * axes.dataLim.minposy:
        axes.set_yscale("log")
    axes.set_ylabel(rf"spectrum $|\hat u|$ [$u \times$ {_TIME}]")
    legend_above(axes, 2)
