"""A condensate's fields that have two or three axes, as maps of planes through the cloud."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from undula._pictures.cloud import (
    FAINTEST,
    PHASE_TICKS,
    axis_label,
    components_of,
    density,
    density_label,
    time_label,
    whose,
)
from undula._pictures.sampling import Plane, axes_of, peak_of, planes, spread, thinned
from undula._pictures.style import Show, edges, joined, map_panels
from undula._pictures.vortices import Marks
from undula._result import Result

_Limits: TypeAlias = dict[str, tuple[float, float]]

# A wheel of hues of nearly one brightness, so that brightness is free to show the density.
_PHASES = ListedColormap(
    0.6 + 0.38 * np.cos(np.linspace(-np.pi, np.pi, 256)[:, None] - 2 * np.pi / 3 * np.arange(3))
)


def maps(figure: Figure, result: Result, fields: list[str], frames: list[int]) -> Show:
    """Each field of each component has a scale of its own, which its planes share."""
    cuts = [planes(result, field, own) for own in components_of(result) for field in fields]
    samples = [frames[n] for n in spread(len(frames), 12)]
    peaks, limits = _survey(cuts, samples)
    has_phase = fields == ["psi"] and len(cuts) * len(cuts[0]) <= 6
    spans = [_span(cut, limits) for own in cuts[: len(fields)] for cut in own]
    count = len(cuts) * (1 + has_phase)
    if len(cuts[0]) > 1 or (len(spans) == 1 and spans[0][0] >= 2 * spans[0][1]):
        rows = map_panels(figure, spans, count)
    else:  # side by side, each with its colour bar
        spans *= 1 if len(fields) > 1 else count if len(cuts) == 1 else len(cuts)
        rows = [[axes] for row in map_panels(figure, spans, count // len(spans)) for axes in row]
        figure.set_figwidth(figure.get_figwidth() + 1.3 * (len(spans) - 1))

    images, marks = [], Marks(result)
    for n, row in enumerate(rows):
        is_phase, own = divmod(n, len(cuts))
        images.append(
            [_blank(axes, cut, limits, peaks[own]) for axes, cut in zip(row, cuts[own], strict=True)]
        )
        if is_phase:
            wheel = ScalarMappable(Normalize(-np.pi, np.pi), _PHASES)
            bar = figure.colorbar(wheel, ax=row, label="phase [rad]", pad=0.02)
            bar.set_ticks(PHASE_TICKS[0], labels=PHASE_TICKS[1])
        else:
            figure.colorbar(images[n][0], ax=row, label=density_label(result, fields[0]), pad=0.02)
            if cuts[own][0].names == ("x", "y"):
                marks.add(row[0], cuts[own][0].component)
    marks.explain(figure, frames)

    def show(frame: int) -> None:
        marks.show(frame)
        for own, own_cuts in enumerate(cuts):
            point = _heart(own_cuts[0], frame)
            for n, cut in enumerate(own_cuts):
                values = cut.values(frame, point)
                rows[own][n].set_title(joined(whose(cut.component), cut.place(point)))
                images[own][n].set_data(density(values))
                if has_phase:  # it means nothing where there is no density, so it fades out there
                    light = np.clip(density(values) / (0.03 * peaks[own]), 0, 1)[..., None] ** 0.5
                    hues = _PHASES(np.angle(values) / (2 * np.pi) + 0.5)[..., :3]
                    images[len(cuts) + own][n].set_data(light * hues)

    return show


def snapshots(figure: Figure, result: Result, field: str) -> None:
    """Each is on its own scale, since the density of a released cloud falls by orders of magnitude."""
    cuts = [planes(result, field, own)[_liveliest(result, field)] for own in components_of(result)]
    frames = spread(len(result.coords["t"]), 6 if len(cuts) == 1 else 4)
    surveys = [_survey([[cut] for cut in cuts], [frame]) for frame in frames]
    limits = {
        name: (min(seen[name][0] for _, seen in surveys), max(seen[name][1] for _, seen in surveys))
        for name in cuts[0].names
    }
    span = _span(cuts[0], limits)
    columns = len(frames) if len(cuts) > 1 else 2 if span[0] > 1.6 * span[1] or len(frames) == 4 else 3
    count = len(cuts) * len(frames)
    every = [axes for row in map_panels(figure, [span] * columns, -(-count // columns)) for axes in row]
    figure.set_figwidth(figure.get_figwidth() + 0.6 * (columns - 1))
    for axes in every[count:]:
        axes.remove()
    for place, axes in enumerate(every[:count]):
        own, n = divmod(place, len(frames))
        cut, point = cuts[own], _heart(cuts[own], frames[n])
        drawn = _blank(axes, cut, limits, surveys[n][0][own])
        drawn.set_data(density(cut.values(frames[n], point)))
        axes.set_title(joined(time_label(result, frames[n]), cut.place(point)))
        if place % columns:
            axes.set_ylabel("")
        elif cut.component is not None:
            axes.set_ylabel(f"{whose(cut.component)}\n{axes.get_ylabel()}")
        if place + columns < count:
            axes.set_xlabel("")
        figure.colorbar(drawn, ax=axes, pad=0.03)
    figure.suptitle(density_label(result, field))


def _liveliest(result: Result, field: str) -> int:
    """The place among a field's planes of x-y, or of x-z if the cloud changes mainly along z."""
    if len(axes_of(result, field)) < 3 or "observables" not in result.tables:
        return 0
    rows = thinned(result.tables["observables"], 10_000)
    x, y, z = (np.ptp(rows[f"width_{name}"]) + np.ptp(rows[f"center_{name}"]) for name in "xyz")
    return int(z > max(2 * x, 2 * y, 0.02 * rows["width_z"][0]))


def _span(cut: Plane, limits: _Limits) -> tuple[float, float]:
    return float(np.ptp(limits[cut.names[0]])), float(np.ptp(limits[cut.names[1]]))


def _blank(axes: Axes, cut: Plane, limits: _Limits, peak: float) -> AxesImage:
    result = cut.result
    first, second = cut.names
    drawn = axes.imshow(
        np.zeros((2, 2)),
        origin="lower",
        extent=(*edges(result.coords[first]), *edges(result.coords[second])),
        aspect="auto",
        cmap="inferno",
        vmin=0,
        vmax=peak,
        interpolation="spline16",
    )
    axes.set(xlim=limits[first], xlabel=axis_label(result, first))
    axes.set(ylim=limits[second], ylabel=axis_label(result, second))
    width, height = _span(cut, limits)
    if height > 2.5 * width:  # there is room for few numbers
        axes.xaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5], min_n_ticks=1))
    return drawn


def _survey(cuts: list[list[Plane]], frames: list[int]) -> tuple[list[float], _Limits]:
    """The highest density in each list of planes, and for each axis the limits of a view that holds all."""
    coords = cuts[0][0].result.coords
    highest = []
    for own in cuts:
        points = {frame: _heart(own[0], frame) for frame in frames}
        highest.append([np.max([density(cut.values(*at)) for at in points.items()], axis=0) for cut in own])
    peaks = [max(float(rho.max()) for rho in own) for own in highest]
    peaks = [max(peak, FAINTEST * max(peaks)) or 1.0 for peak in peaks]
    seen: dict[str, list[float]] = {}
    for own, own_highest, peak in zip(cuts, highest, peaks, strict=True):
        for cut, rho in zip(own, own_highest, strict=True):
            for axis, name in enumerate(cut.names):
                pixels = np.linspace(coords[name][0], coords[name][-1], rho.shape[1 - axis])
                seen.setdefault(name, []).extend(pixels[rho.max(axis=axis) >= 2e-3 * peak])
    reaches = {name: float(np.ptp(nodes)) if nodes else np.inf for name, nodes in seen.items()}
    widest = max(reaches.values())
    limits = {}
    for name, nodes in seen.items():
        low, high = edges(coords[name])
        half = 0.6 * (widest if widest < 5 * reaches[name] else reaches[name]) or np.inf
        middle = (min(nodes) + max(nodes)) / 2 if nodes else 0
        limits[name] = (max(low, middle - half), min(high, middle + half))
    return peaks, limits


def _heart(cut: Plane, frame: int) -> dict[str, float]:
    """Where to cut: at the centre of mass or at rest, or at the peak if that lies in a void."""
    result, field = cut.result, cut.field
    if cut.normal is None:
        return {}
    centre, peak = dict.fromkeys(axes_of(result, field), 0.0), None
    if field != "momentum_density" and "observables" in result.tables:
        rows, t = thinned(result.tables["observables"], 10_000), result.coords["t"][frame]
        centre = {name: float(np.interp(t, rows["t"], rows[f"center_{name}"])) for name in "xyz"}
        peak = np.interp(t, rows["t"], rows["peak_density"])
    found = min(density(each.values(frame, centre)).max() for each in planes(result, field, cut.component))
    least = 0.1 if cut.component is None else 0.7  # the centre is the whole mixture's
    if peak is not None and found > least * peak:  # which spares reading the whole frame
        return centre
    crest, size = peak_of(result, field, frame, cut.component)
    return centre if found >= least * size ** (2 if field == "psi" else 1) else crest
