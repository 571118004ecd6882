"""A condensate's fields that have one axis: as curves, or as a carpet over time."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

from undula._pictures.cloud import (
    FAINTEST,
    PHASE_TICKS,
    axis_label,
    components_of,
    density,
    density_label,
    whose,
)
from undula._pictures.sampling import axes_of, envelope, index_of, spread
from undula._pictures.style import Show, legend_above, panels
from undula._result import Result


def _curve(result: Result, field: str, frame: int, component: int | None) -> NDArray[Any]:
    return np.asarray(result.fields[field][index_of(frame, component)])


def _survey_curves(result: Result, field: str, frames: list[int]) -> tuple[float, tuple[float, float]]:
    """The highest density, and the limits of a view that holds the whole cloud."""
    x = result.coords[axes_of(result, field)[0]]
    samples = [
        envelope(x, _curve(result, field, n, own), 300) for n in frames for own in components_of(result)
    ]
    peak = max(float(density(values).max()) for _, values in samples)
    seen = np.concatenate([nodes[density(values) >= 1e-7 * peak] for nodes, values in samples])
    margin = 0.1 * np.ptp(seen) + x[1] - x[0]
    return peak or 1.0, (max(seen.min() - margin, x[0]), min(seen.max() + margin, x[-1]))


def profiles(figure: Figure, result: Result, fields: list[str], frames: list[int]) -> Show:
    has_phase, components = fields == ["psi"], components_of(result)
    every = panels(figure, len(fields) + has_phase, 1, (7.5, 2.7), sharex=has_phase)
    densities, phases = {}, {}
    for axes, field in zip(every, fields, strict=False):
        peak, limits = _survey_curves(result, field, frames)
        axes.set(xlim=limits, ylim=(0, 1.08 * peak), ylabel=density_label(result, field))
        (every[-1] if has_phase else axes).set_xlabel(axis_label(result, axes_of(result, field)[0]))
        for own in components:
            (densities[field, own],) = axes.plot([], [], label=whose(own))
        if len(components) > 1:
            legend_above(axes, 4)
    if has_phase:
        every[1].set(ylim=(-3.5, 3.5), ylabel="phase [rad]")
        every[1].set_yticks(*PHASE_TICKS)
        phases = {own: every[1].plot([], [], color=f"C{1 if own is None else own}")[0] for own in components}

    def show(frame: int) -> None:
        for (field, own), line in densities.items():
            x, values = result.coords[axes_of(result, field)[0]], _curve(result, field, frame, own)
            line.set_data(*envelope(x, density(values)))
            if has_phase:
                phases[own].set_data(*_phase_curve(x, values))

    return show


def _phase_curve(x: NDArray[Any], psi: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    rho = density(psi)
    angles = np.where(rho > 1e-6 * rho.max(), np.angle(psi), np.nan)
    wraps = np.flatnonzero(abs(np.diff(angles)) > np.pi) + 1
    if len(wraps) > 300:  # they merge into a band
        return envelope(x, angles)
    return envelope(np.insert(x, wraps, np.nan), np.insert(angles, wraps, np.nan), 20_000)


def carpets(figure: Figure, result: Result, field: str) -> None:
    (name,), components = axes_of(result, field), components_of(result)
    x, frames = result.coords[name], spread(len(result.coords["t"]), 600)
    peak, limits = _survey_curves(result, field, [frames[n] for n in spread(len(frames), 40)])
    inside = np.flatnonzero((x >= limits[0]) & (x <= limits[1]))
    starts = inside[:: -(-len(inside) // 1200)]
    for axes, own in zip(panels(figure, len(components), 2, (6.5, 4.6)), components, strict=True):
        curves = (density(_curve(result, field, frame, own))[: inside[-1] + 1] for frame in frames)
        rho = np.array([np.maximum.reduceat(curve, starts) for curve in curves])
        scale = PowerNorm(0.5, 0, max(rho.max(), FAINTEST * peak))  # or a collision would outshine the rest
        # The frames need not be evenly spaced, as an image's rows are.
        mesh = axes.pcolormesh(x[starts], result.coords["t"][frames], rho, cmap="inferno", norm=scale)
        mesh.set_rasterized(True)
        axes.set(xlabel=axis_label(result, name), ylabel=axis_label(result, "t"), title=whose(own))
        figure.colorbar(mesh, ax=axes, label=density_label(result, field), pad=0.02)
