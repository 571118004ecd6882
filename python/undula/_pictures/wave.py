from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from undula._pictures.sampling import Plane, envelope, image, planes, spread, thinned
from undula._pictures.style import Drawings, Show, edges, label, panels, title_a_part
from undula._result import Result

# A wave case is in any consistent units.
_LENGTH, _TIME = "length unit", "time unit"
_MOST_LINES = 6


def pictures(result: Result, frame: int | None) -> Drawings:
    if count := len(result.coords.get("t", ())):
        # The first of several frames is most often blank.
        later = [1 + n for n in spread(count - 1, 2 if "z" in result.coords else 6)] or [0]
        yield "snapshots", lambda figure: _snapshots(figure, result, later if frame is None else [frame])
    if "traces" in result.tables and result.tables["traces"].rows > 1:
        is_few = result.tables["traces"].lazy("u").shape[1] <= _MOST_LINES
        yield "traces", lambda figure: (_traces if is_few else _gather)(figure, result)
    if "spectra" in result.tables:
        yield "spectra", lambda figure: _spectra(figure, result)


def _snapshots(figure: Figure, result: Result, frames: list[int]) -> None:
    """Each on its own scale, since a wave fades as it spreads."""
    times = [f"$t$ = {result.coords['t'][frame]:.4g}" for frame in frames]
    if "y" not in result.coords:
        every = panels(figure, len(frames), 1 + (len(frames) > 3), (6.5, 2.3), sharex=True, sharey=True)
        for axes, frame, time in zip(every, frames, times, strict=True):
            axes.plot(*envelope(result.coords["x"], result.fields["u"][frame]), linewidth=1.2)
            axes.set(title=time, ylabel="$u$", xlabel=label("$x$", _LENGTH), xlim=result.coords["x"][[0, -1]])
            axes.label_outer()
        return
    cuts, point = planes(result), _heart(result)
    every = _plane_panels(figure, result, len(frames) * len(cuts))
    for n, (frame, time) in enumerate(zip(frames, times, strict=True)):
        row = every[n * len(cuts) : (n + 1) * len(cuts)]
        slices = [cut.values("u", frame, point) for cut in cuts]
        for axes, cut, values in zip(row, cuts, slices, strict=True):
            drawn = _draw_plane(axes, cut, values, _scale(slices))
            axes.set_title(", ".join(filter(None, [time, cut.place(point)])))
            if len(cuts) == 1:
                axes.label_outer()
        figure.colorbar(drawn, ax=row, label="$u$", extend="both", pad=0.02)


def scene(figure: Figure, result: Result, frames: list[int]) -> Show:
    """The field, on one scale for all these frames."""
    samples = [frames[n] for n in spread(len(frames), 12)]
    x, u = result.coords["x"], result.fields["u"]
    if "y" in result.coords:
        cuts, point = planes(result), _heart(result)
        scales = [_scale([cut.values("u", frame, point) for cut in cuts]) for frame in samples]
        scale = float(np.quantile(scales, 0.6))
        every = _plane_panels(figure, result, len(cuts))
        images = [
            _draw_plane(axes, cut, np.zeros((2, 2)), scale) for axes, cut in zip(every, cuts, strict=True)
        ]
        for axes, cut in zip(every, cuts, strict=True):
            axes.set_title(cut.place(point))
        figure.colorbar(images[0], ax=every, label="$u$", extend="both", pad=0.02)
    else:
        (axes,) = panels(figure, 1, 1, (8, 4))
        scale = 1.1 * max(float(abs(u[frame]).max()) for frame in samples) or 1
        (line,) = axes.plot([], [], linewidth=1.2)
        axes.set(xlim=x[[0, -1]], ylim=(-scale, scale), xlabel=label("$x$", _LENGTH), ylabel="$u$")

    def show(frame: int) -> None:
        figure.suptitle(f"$t$ = {result.coords['t'][frame]:.4g}")
        if "y" not in result.coords:
            line.set_data(*envelope(x, u[frame]))
            return
        for drawn, cut in zip(images, cuts, strict=True):
            drawn.set_data(cut.values("u", frame, point))

    show(frames[0])
    return show


def _scale(arrays: list[NDArray[Any]]) -> float:
    """It lets the few largest values saturate, such as those beside a source."""
    sizes = np.concatenate([abs(values).ravel() for values in arrays])
    return float(max(np.quantile(sizes, 0.995), 0.02 * sizes.max())) or 1e-300


def _plane_panels(figure: Figure, result: Result, count: int) -> list[Axes]:
    ratio = np.ptp(result.coords["y"]) / np.ptp(result.coords["x"])
    figure.set_layout_engine("compressed")
    if "z" in result.coords:
        return panels(figure, count, 3, (4.4, 3.9))
    width = 8 if count == 1 else (6.4 if ratio < 0.7 else 4.8)
    height = (width - 1.9) * float(np.clip(ratio, 0.25, 1.2)) + 0.8
    return panels(figure, count, 2 if ratio < 0.7 else 3, (width, height))


def _sources(result: Result) -> list[list[float]]:
    """Those at points that are given as plain numbers."""
    positions = (source.get("position") for source in result.case.get("source", []))
    return [at for at in positions if isinstance(at, list) and all(isinstance(x, int | float) for x in at)]


def _heart(result: Result) -> dict[str, float]:
    """Where to cut: at the first source, or in the middle."""
    names = list(result.coords)[1:]
    middle = [float(result.coords[name][[0, -1]].mean()) for name in names]
    return dict(zip(names, next(iter(_sources(result)), middle), strict=True))


def _draw_plane(axes: Axes, cut: Plane, values: NDArray[Any], scale: float) -> AxesImage:
    result = cut.result
    spans = [edges(result.coords[name]) for name in cut.names]
    drawn = axes.imshow(
        values,
        origin="lower",
        extent=(*spans[0], *spans[1]),
        aspect="equal" if 0.2 < np.ptp(spans[0]) / np.ptp(spans[1]) < 5 else "auto",
        cmap="RdBu_r",
        vmin=-scale,
        vmax=scale,
        interpolation="bilinear",
    )
    axes.set(xlabel=label(f"${cut.names[0]}$", _LENGTH), ylabel=label(f"${cut.names[1]}$", _LENGTH))
    axes.set_autoscale_on(False)
    if "receivers" in result.tables and cut.normal is None:
        rows = thinned(result.tables["receivers"], 30)
        axes.plot(rows["x"], rows["y"], "v", color="0.2", markersize=3.5, clip_on=False)
    for position in _sources(result)[: 30 if cut.normal is None else 1]:
        at = [position["xyz".index(name)] for name in cut.names]
        axes.plot(*at, "*", color="gold", markeredgecolor="black", markersize=12, clip_on=False)
    return drawn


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
    axes.set_ylabel(label(r"$|\hat u|$", rf"$u \times$ {_TIME}").replace(r"\$", "$"))
    axes.legend()
