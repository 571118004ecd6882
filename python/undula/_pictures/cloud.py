"""A condensate's fields: its density and phase, its column densities and its momentum density."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from undula._pictures.sampling import (
    Plane,
    axes_of,
    envelope,
    index_of,
    peak_of,
    planes,
    spread,
    thinned,
)
from undula._pictures.style import Show, edges, label, legend_above, map_panels, panels, symbol
from undula._pictures.vortices import Marks
from undula._result import Result

_Limits: TypeAlias = dict[str, tuple[float, float]]

# A wheel of hues of nearly one brightness, so that brightness is free to show the density.
_PHASES = ListedColormap(
    0.6 + 0.38 * np.cos(np.linspace(-np.pi, np.pi, 256)[:, None] - 2 * np.pi / 3 * np.arange(3))
)
_PHASE_TICKS = ([-np.pi, 0, np.pi], [r"$-\pi$", "0", r"$\pi$"])
_FAINTEST = 1e-9
"""A component has a scale of its own down to this part of the densest one's."""


def views(result: Result) -> dict[str, list[str]]:
    """The fields that each picture shows. The first of them is named "state", whichever it is."""
    found: dict[str, list[str]] = {
        "state": ["psi"] if "psi" in result.fields else [name for name in result.fields if name == "density"],
        "columns": [name for name in result.fields if name.startswith("column_")],
        "momentum": [name for name in result.fields if name == "momentum_density"],
    }
    first, *rest = (name for name in found if found[name])
    return {"state": found[first]} | {name: found[name] for name in rest}


def scene(figure: Figure, result: Result, fields: list[str], frames: list[int]) -> Show:
    """Some fields of one kind, with the phase if it is psi, on one scale for all these frames."""
    draw = (_maps if len(axes_of(result, fields[0])) > 1 else _profiles)(figure, result, fields, frames)
    is_at_rest = bool(result.summary.get("ground_state")) and "evolve" not in result.case

    def show(frame: int) -> None:
        draw(frame)
        figure.suptitle("ground state" if is_at_rest else _time(result, frame))

    show(frames[0])
    return show


def history(figure: Figure, result: Result, field: str) -> None:
    """A profile over all time, or else a map at a few times."""
    (_carpets if len(axes_of(result, field)) == 1 else _snapshots)(figure, result, field)


def _time(result: Result, frame: int) -> str:
    return f"$t$ = {result.coords['t'][frame]:.4g} {label('', result.units['t']).strip()}"


def _components(result: Result) -> list[int | None]:
    return [int(n) for n in result.coords["component"]] if "component" in result.coords else [None]


def _whose(component: int | None) -> str:
    return "" if component is None else f"component {component}"


def _joined(*titles: str) -> str:
    return ", ".join(filter(None, titles))


def _density(values: NDArray[Any]) -> NDArray[Any]:
    return abs(values) ** 2 if np.iscomplexobj(values) else values


def _density_label(result: Result, field: str) -> str:
    if field in ("psi", "density"):
        return label(r"density $|\psi|^2$", f"{result.units['x']}^-{len(axes_of(result, field))}")
    return label("momentum density" if field == "momentum_density" else "column density", result.units[field])


def _axis_label(result: Result, name: str) -> str:
    return label(symbol(name), result.units[name])


def _curve(result: Result, field: str, frame: int, component: int | None) -> NDArray[Any]:
    return np.asarray(result.fields[field][index_of(frame, component)])


def _survey_curves(result: Result, field: str, frames: list[int]) -> tuple[float, tuple[float, float]]:
    """The highest density, and the limits of a view that holds the whole cloud."""
    x = result.coords[axes_of(result, field)[0]]
    samples = [envelope(x, _curve(result, field, n, own), 300) for n in frames for own in _components(result)]
    peak = max(float(_density(values).max()) for _, values in samples)
    seen = np.concatenate([nodes[_density(values) >= 1e-7 * peak] for nodes, values in samples])
    margin = 0.1 * np.ptp(seen) + x[1] - x[0]
    return peak or 1.0, (max(seen.min() - margin, x[0]), min(seen.max() + margin, x[-1]))


def _profiles(figure: Figure, result: Result, fields: list[str], frames: list[int]) -> Show:
    has_phase, components = fields == ["psi"], _components(result)
    every = panels(figure, len(fields) + has_phase, 1, (7.5, 2.7), sharex=has_phase)
    densities, phases = {}, {}
    for axes, field in zip(every, fields, strict=False):
        peak, limits = _survey_curves(result, field, frames)
        axes.set(xlim=limits, ylim=(0, 1.08 * peak), ylabel=_density_label(result, field))
        (every[-1] if has_phase else axes).set_xlabel(_axis_label(result, axes_of(result, field)[0]))
        for own in components:
            (densities[field, own],) = axes.plot([], [], label=_whose(own))
        if len(components) > 1:
            legend_above(axes, 4)
    if has_phase:
        every[1].set(ylim=(-3.5, 3.5), ylabel="phase [rad]")
        every[1].set_yticks(*_PHASE_TICKS)
        phases = {own: every[1].plot([], [], color=f"C{1 if own is None else own}")[0] for own in components}

    def show(frame: int) -> None:
        for (field, own), line in densities.items():
            x, values = result.coords[axes_of(result, field)[0]], _curve(result, field, frame, own)
            line.set_data(*envelope(x, _density(values)))
            if has_phase:
                phases[own].set_data(*_phase_curve(x, values))

    return show


def _phase_curve(x: NDArray[Any], psi: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    rho = _density(psi)
    angles = np.where(rho > 1e-6 * rho.max(), np.angle(psi), np.nan)
    wraps = np.flatnonzero(abs(np.diff(angles)) > np.pi) + 1
    if len(wraps) > 300:  # they merge into a band
        return envelope(x, angles)
    return envelope(np.insert(x, wraps, np.nan), np.insert(angles, wraps, np.nan), 20_000)


def _carpets(figure: Figure, result: Result, field: str) -> None:
    (name,), components = axes_of(result, field), _components(result)
    x, frames = result.coords[name], spread(len(result.coords["t"]), 600)
    peak, limits = _survey_curves(result, field, [frames[n] for n in spread(len(frames), 40)])
    inside = np.flatnonzero((x >= limits[0]) & (x <= limits[1]))
    starts = inside[:: -(-len(inside) // 1200)]
    for axes, own in zip(panels(figure, len(components), 2, (6.5, 4.6)), components, strict=True):
        curves = (_density(_curve(result, field, frame, own))[: inside[-1] + 1] for frame in frames)
        rho = np.array([np.maximum.reduceat(curve, starts) for curve in curves])
        scale = PowerNorm(0.5, 0, max(rho.max(), _FAINTEST * peak))  # or a collision would outshine the rest
        # The frames need not be evenly spaced, as an image's rows are.
        mesh = axes.pcolormesh(x[starts], result.coords["t"][frames], rho, cmap="inferno", norm=scale)
        mesh.set_rasterized(True)
        axes.set(xlabel=_axis_label(result, name), ylabel=_axis_label(result, "t"), title=_whose(own))
        figure.colorbar(mesh, ax=axes, label=_density_label(result, field), pad=0.02)


def _maps(figure: Figure, result: Result, fields: list[str], frames: list[int]) -> Show:
    """Each field of each component has a scale of its own, which its planes share."""
    cuts = [planes(result, field, own) for own in _components(result) for field in fields]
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
            bar.set_ticks(_PHASE_TICKS[0], labels=_PHASE_TICKS[1])
        else:
            figure.colorbar(images[n][0], ax=row, label=_density_label(result, fields[0]), pad=0.02)
            if cuts[own][0].names == ("x", "y"):
                marks.add(row[0], cuts[own][0].component)
    marks.explain(figure, frames)

    def show(frame: int) -> None:
        marks.show(frame)
        for own, own_cuts in enumerate(cuts):
            point = _heart(own_cuts[0], frame)
            for n, cut in enumerate(own_cuts):
                values = cut.values(frame, point)
                rows[own][n].set_title(_joined(_whose(cut.component), cut.place(point)))
                images[own][n].set_data(_density(values))
                if has_phase:  # it means nothing where there is no density, so it fades out there
                    light = np.clip(_density(values) / (0.03 * peaks[own]), 0, 1)[..., None] ** 0.5
                    hues = _PHASES(np.angle(values) / (2 * np.pi) + 0.5)[..., :3]
                    images[len(cuts) + own][n].set_data(light * hues)

    return show


def _snapshots(figure: Figure, result: Result, field: str) -> None:
    """Each is on its own scale, since the density of a released cloud falls by orders of magnitude."""
    cuts = [planes(result, field, own)[0] for own in _components(result)]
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
        drawn.set_data(_density(cut.values(frames[n], point)))
        axes.set_title(_joined(_time(result, frames[n]), cut.place(point)))
        if place % columns:
            axes.set_ylabel("")
        elif cut.component is not None:
            axes.set_ylabel(f"{_whose(cut.component)}\n{axes.get_ylabel()}")
        if place + columns < count:
            axes.set_xlabel("")
        figure.colorbar(drawn, ax=axes, pad=0.03)
    figure.suptitle(_density_label(result, field))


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
    axes.set(xlim=limits[first], xlabel=_axis_label(result, first))
    axes.set(ylim=limits[second], ylabel=_axis_label(result, second))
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
        highest.append([np.max([_density(cut.values(*at)) for at in points.items()], axis=0) for cut in own])
    peaks = [max(float(rho.max()) for rho in own) for own in highest]
    peaks = [max(peak, _FAINTEST * max(peaks)) or 1.0 for peak in peaks]
    seen: dict[str, list[float]] = {}
    for own, maps, peak in zip(cuts, highest, peaks, strict=True):
        for cut, rho in zip(own, maps, strict=True):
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
    found = min(_density(each.values(frame, centre)).max() for each in planes(result, field, cut.component))
    least = 0.1 if cut.component is None else 0.7  # the centre is the whole mixture's
    if peak is not None and found > least * peak:  # which spares reading the whole frame
        return centre
    crest, size = peak_of(result, field, frame, cut.component)
    return centre if found >= least * size ** (2 if field == "psi" else 1) else crest
