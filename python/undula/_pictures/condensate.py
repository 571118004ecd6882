from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from numpy.typing import NDArray

from undula._pictures.sampling import Plane, envelope, peak_of, planes, spread, thinned
from undula._pictures.style import (
    Drawings,
    Show,
    edges,
    ignore_rounding,
    label,
    legend_above,
    map_panels,
    panels,
)
from undula._result import Result

# A wheel of hues of nearly one brightness, so that brightness is free to show the density.
_PHASES = ListedColormap(
    0.6 + 0.38 * np.cos(np.linspace(-np.pi, np.pi, 256)[:, None] - 2 * np.pi / 3 * np.arange(3))
)
_PHASE_TICKS = ([-np.pi, 0, np.pi], [r"$-\pi$", "0", r"$\pi$"])
_DENSITY = r"density $|\psi|^2$"


def pictures(result: Result, frame: int | None) -> Drawings:
    if frames := len(result.coords.get("t", ())):
        yield "state", lambda figure: scene(figure, result, [frames - 1 if frame is None else frame])
    if "observables" in result.tables and result.tables["observables"].rows > 1:
        yield "observables", lambda figure: _observables(figure, result)


def scene(figure: Figure, result: Result, frames: list[int]) -> Show:
    """The density and the phase, on one scale for all these frames."""
    draw = (_slices if "y" in result.coords else _profile)(figure, result, frames)

    def show(frame: int) -> None:
        draw(frame)
        figure.suptitle(f"$t$ = {result.coords['t'][frame]:.4g} {label('', result.units['t']).strip()}")

    show(frames[0])
    return show


def _source(result: Result) -> str:
    return "psi" if "psi" in result.fields else "density"


def _density(values: NDArray[Any]) -> NDArray[Any]:
    return abs(values) ** 2 if np.iscomplexobj(values) else values


def _density_label(result: Result) -> str:
    return label(_DENSITY, result.tables["observables"].units["peak_density"])


def _profile(figure: Figure, result: Result, frames: list[int]) -> Show:
    field, x = result.fields[_source(result)], result.coords["x"]
    axes = panels(figure, 1 + (field.dtype.kind == "c"), 1, (7.5, 2.7), sharex=True)
    samples = [envelope(x, field[frame], 300) for frame in frames]
    peak = max(_density(values).max() for _, values in samples)
    seen = np.concatenate([nodes[_density(values) >= 1e-7 * peak] for nodes, values in samples])
    margin = 0.1 * np.ptp(seen) + x[1] - x[0]
    (density,) = axes[0].plot([], [])
    axes[0].set(ylim=(0, 1.08 * peak), ylabel=_density_label(result))
    axes[0].set_xlim(max(seen.min() - margin, x[0]), min(seen.max() + margin, x[-1]))
    axes[-1].set_xlabel(label("$x$", result.units["x"]))
    phases = [panel.plot([], [], color="C1")[0] for panel in axes[1:]]
    for panel in axes[1:]:
        panel.set(ylim=(-3.5, 3.5), ylabel="phase [rad]")
        panel.set_yticks(*_PHASE_TICKS)

    def show(frame: int) -> None:
        values = field[frame]
        rho = _density(values)
        density.set_data(*envelope(x, rho))
        for line in phases:
            angles = np.where(rho > 1e-6 * rho.max(), np.angle(values), np.nan)
            wraps = np.flatnonzero(abs(np.diff(angles)) > np.pi) + 1
            if len(wraps) > 300:  # they merge into a band
                line.set_data(*envelope(x, angles))
            else:
                line.set_data(
                    *envelope(np.insert(x, wraps, np.nan), np.insert(angles, wraps, np.nan), 20_000)
                )

    return show


def _slices(figure: Figure, result: Result, frames: list[int]) -> Show:
    field = _source(result)
    cuts = planes(result)

    def read(frame: int) -> tuple[dict[str, float], list[NDArray[Any]]]:
        point = _heart(result, frame)
        return point, [cut.values(field, frame, point) for cut in cuts]

    peak, limits = _survey(result, cuts, [read(frames[n])[1] for n in spread(len(frames), 12)])
    has_phase = field == "psi"
    spans = [(np.ptp(limits[cut.names[0]]), np.ptp(limits[cut.names[1]])) for cut in cuts]
    if len(cuts) == 1 and spans[0][0] < 2 * spans[0][1]:  # side by side
        rows = [[axes] for axes in map_panels(figure, spans * (1 + has_phase), 1)[0]]
        figure.set_figwidth(figure.get_figwidth() + 1.3 * has_phase)
    else:
        rows = map_panels(figure, spans, 1 + has_phase)
    images = [[_blank(axes, cut, limits, peak) for axes, cut in zip(row, cuts, strict=True)] for row in rows]
    figure.colorbar(images[0][0], ax=rows[0], label=_density_label(result), pad=0.02)
    if has_phase:
        wheel = ScalarMappable(Normalize(-np.pi, np.pi), _PHASES)
        bar = figure.colorbar(wheel, ax=rows[1], label="phase [rad]", pad=0.02)
        bar.set_ticks(_PHASE_TICKS[0], labels=_PHASE_TICKS[1])

    def show(frame: int) -> None:
        point, slices = read(frame)
        for n, values in enumerate(slices):
            rows[0][n].set_title(cuts[n].place(point))
            images[0][n].set_data(_density(values))
            if has_phase:  # it means nothing where there is no density, so it fades out there
                light = np.clip(_density(values) / (0.03 * peak), 0, 1)[..., None] ** 0.5
                images[1][n].set_data(light * _PHASES(np.angle(values) / (2 * np.pi) + 0.5)[..., :3])

    return show


def _blank(axes: Axes, cut: Plane, limits: dict[str, tuple[float, float]], peak: float) -> Any:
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
        interpolation="bilinear",
    )
    axes.set(xlim=limits[first], xlabel=label(f"${first}$", result.units[first]))
    axes.set(ylim=limits[second], ylabel=label(f"${second}$", result.units[second]))
    return drawn


def _survey(
    result: Result, cuts: list[Plane], frames: list[list[NDArray[Any]]]
) -> tuple[float, dict[str, tuple[float, float]]]:
    """The highest density, and for each axis the limits of a view that holds the whole cloud."""
    highest = [np.max([_density(frame[n]) for frame in frames], axis=0) for n in range(len(cuts))]
    peak = max(float(rho.max()) for rho in highest) or 1.0
    seen: dict[str, list[float]] = {}
    for cut, rho in zip(cuts, highest, strict=True):
        for axis, name in enumerate(cut.names):
            pixels = np.linspace(result.coords[name][0], result.coords[name][-1], rho.shape[1 - axis])
            seen.setdefault(name, []).extend(pixels[rho.max(axis=axis) >= 2e-3 * peak])
    reaches = {name: float(np.ptp(nodes)) if nodes else np.inf for name, nodes in seen.items()}
    widest = max(reaches.values())
    limits = {}
    for name, nodes in seen.items():
        low, high = edges(result.coords[name])
        half = 0.6 * (widest if widest < 5 * reaches[name] else reaches[name]) or np.inf
        middle = (min(nodes) + max(nodes)) / 2 if nodes else 0
        limits[name] = (max(low, middle - half), min(high, middle + half))
    return peak, limits


def _heart(result: Result, frame: int) -> dict[str, float]:
    """Where to cut: at the centre of mass, or at the peak if the centre lies in a void."""
    if "z" not in result.coords:
        return {}
    rows = thinned(result.tables["observables"], 10_000)
    t = result.coords["t"][frame]
    centre = {name: float(np.interp(t, rows["t"], rows[f"center_{name}"])) for name in "xyz"}
    least = 0.1 * np.interp(t, rows["t"], rows["peak_density"])
    if all(_density(cut.values(_source(result), frame, centre)).max() > least for cut in planes(result)):
        return centre
    return peak_of(result, _source(result), frame)[0]


def _observables(figure: Figure, result: Result) -> None:
    table = result.tables["observables"]
    rows = thinned(table, 20_000)
    t = rows["t"]
    axis_names = [name for name in "xyz" if f"center_{name}" in rows]
    every = panels(figure, 6 if "lz" in rows else 4, 3 if "lz" in rows else 2, (4.5, 3.4))
    energy, change, centre, width, *rest = every

    energy.plot(t, rows["energy"], color="black", label="total")
    for n, part in enumerate(name.removeprefix("energy_") for name in rows if name.startswith("energy_")):
        if rows[f"energy_{part}"].any():
            energy.plot(t, rows[f"energy_{part}"], color=f"C{n}", label=part.replace("lhy", "LHY"))
    energy.set_ylabel(label("energy", table.units["energy"]))
    legend_above(energy)

    # The energy may be 0 by cancellation, so it is measured against its parts.
    parts = sum(abs(rows[name][0]) for name in rows if name.startswith("energy_"))
    for name, scale, formula in [
        ("mass", rows["mass"][0], "N|/N_0"),
        ("energy", parts or 1, r"E|/\Sigma_i |E_i|"),
    ]:
        drift = np.maximum(abs(rows[name] - rows[name][0]) / scale, 1e-16)
        change.semilogy(t[1:], drift[1:], label=rf"{name}, $|\Delta {formula}$")
    change.set(ylabel="relative change", xlim=energy.get_xlim())
    legend_above(change, 1)

    size = max(rows[f"width_{name}"].max() for name in axis_names)
    for axes, column, title in [(centre, "center", "centre of mass"), (width, "width", "width")]:
        for name, dashes in zip(axis_names, ["-", "--", ":"], strict=False):
            axes.plot(t, rows[f"{column}_{name}"], dashes, label=f"${name}$")
        axes.set_ylabel(label(title, table.units[f"{column}_x"]))
        ignore_rounding(axes, size)
        if len(axis_names) > 1:
            legend_above(axes)
    for axes, column, title in zip(rest, ["lz", "peak_density"], ["$L_z$", "peak density"], strict=False):
        axes.plot(t, rows[column])
        axes.set_ylabel(label(title, table.units[column]))
        ignore_rounding(axes, rows["mass" if column == "lz" else column][0])
    for axes in every:
        axes.set_xlabel(label("$t$", table.units["t"]))
        for line in axes.lines if len(t) < 20 else ():
            line.set_marker("o")
