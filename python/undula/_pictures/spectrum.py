from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from numpy.typing import NDArray

from undula._pictures.sampling import envelope, image
from undula._pictures.style import Drawings, edges, label, panels, plain, title_a_part
from undula._result import Result

_MOST_CHANNELS = 6
_DECADES = 12
"""Of power, below the highest peak. What lies deeper is rounding error."""


def pictures(result: Result, _frame: int | None) -> Drawings:
    if "spectrum" in result.tables and "channels" in result.summary:
        yield "spectrum", lambda figure: _spectrum(figure, result)
    if len(result.coords.get("t", ())):
        yield "spectrogram", lambda figure: _spectrogram(figure, result)


def _title(channel: str) -> str:
    return f"channel {channel}" if channel.isdigit() else plain(channel)


def _prefixed(largest: float, unit: str) -> tuple[float, str]:
    """The size and the name of the unit that suits a value."""
    power = int(np.clip(math.floor(math.log10(largest / 3) / 3), -4, 4)) if largest > 0 else 0
    power = min(power, 0) if unit == "s" else power
    return 1000.0**power, ["p", "n", "µ", "m", "", "k", "M", "G", "T"][power + 4] + unit


def _spectrum(figure: Figure, result: Result) -> None:
    """A periodogram shows the amplitudes of tones, and an average the density of noise."""
    table, channels = result.tables["spectrum"], result.summary["channels"]
    is_density = result.summary["method"] != "periodogram"
    quantity = "density" if is_density else "amplitude"
    columns = [name for name in table if name.startswith(quantity + "_")][:_MOST_CHANNELS]
    frequency = table._lazy("frequency")
    size, unit = _prefixed(frequency[-1], "Hz")
    every = panels(figure, len(columns), 1, (9, 4.5 if len(columns) == 1 else 2.9), sharex=True)
    named = []
    for n, (axes, column, channel) in enumerate(zip(every, columns, channels, strict=False)):
        f, values = envelope(frequency, table._lazy(column))
        top = values.max() or 1
        floor = top * 10.0 ** (-_DECADES / (1 if is_density else 2))
        axes.semilogy(f / size, np.maximum(values, floor / 10), color=f"C{n}", linewidth=1)
        bottom = max(np.quantile(values, 0.01) / 3, floor)
        axes.set(xlim=(f[0] / size, f[-1] / size), ylim=(bottom, 2 * top * (top / bottom) ** 0.2))
        name = "power density" if is_density else "amplitude"
        axes.set(xlabel=f"frequency [{unit}]", ylabel=label(name, table.units[column]))
        axes.set_title(_title(channel["name"]))
        axes.label_outer()
        peaks = _prominent(channel["peaks"], quantity, f, values, max(bottom, floor))
        named.append([(peak["frequency"], peak[quantity]) for peak in peaks])
    highest = max((abs(at) for peaks in named for at, _ in peaks), default=np.inf)
    if frequency[0] == 0 and highest < frequency[-1] / 30:  # or they would all lie on the left edge
        size, unit = _prefixed(highest, "Hz")
        every[-1].set_xlabel(f"frequency [{unit}]")
        lowest = min(at for peaks in named for at, _ in peaks)
        for axes, column in zip(every, columns, strict=True):
            f, values = _by_octaves(frequency, table._lazy(column))
            axes.lines[0].set_data(f / size, np.maximum(values, axes.get_ylim()[0] / 10))
            axes.set(xscale="log", xlim=(max(lowest / 30, frequency[1]) / size, frequency[-1] / size))
    for axes, marks in zip(every, named, strict=True):
        _name_peaks(axes, marks, size)
    title_a_part(figure, len(columns), len(channels), "channels")


def _by_octaves(frequency: Any, column: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """An envelope that is as fine at low frequencies as a logarithmic axis needs."""
    ends = [1, *(2**n for n in range(1, math.ceil(math.log2(len(column))))), len(column)]
    parts = [envelope(frequency, column, 200, rows=range(a, b)) for a, b in itertools.pairwise(ends)]
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def _prominent(
    peaks: list[dict[str, Any]], quantity: str, f: NDArray[Any], values: NDArray[Any], least: float
) -> list[dict[str, Any]]:
    """Those that stand out from their surroundings."""

    def around(at: float) -> float:
        return float(np.median(values[abs(f - at).argsort()[: max(len(f) // 10, 15)]]))

    tones = (peak for peak in peaks if peak["frequency"] != 0)
    return [peak for peak in tones if peak[quantity] > max(20 * around(peak["frequency"]), least)]


def _name_peaks(axes: Axes, peaks: list[tuple[float, float]], size: float) -> None:
    """The first few, as far as their labels have room."""
    taken: list[float] = []
    for frequency, height in peaks:
        at = (frequency / size, height)
        across = (axes.transData - axes.transAxes).transform(at)[0]
        if len(taken) == 5 or any(abs(across - other) < 0.085 for other in taken):
            continue
        taken.append(across)
        side = "left" if across < 0.06 else "right" if across > 0.94 else "center"
        axes.plot(*at, "o", color="black", markersize=3.5)
        text = EngFormatter("Hz")(float(f"{frequency:.5g}"))
        axes.annotate(text, at, (0, 6), textcoords="offset points", ha=side, size="small")


def _spectrogram(figure: Figure, result: Result) -> None:
    names = list(result.fields)[:_MOST_CHANNELS]
    t, frequency = result.coords["t"], result.coords["frequency"]
    second, time_unit = _prefixed(t[-1], "s")
    hertz, frequency_unit = _prefixed(frequency[-1], "Hz")
    every = panels(figure, len(names), 1, (9, 4.8 if len(names) == 1 else 3.1), sharex=True)
    for axes, name in zip(every, names, strict=True):
        density = image(result.fields[name], [None, None]).T.astype(float)
        level = 10 * np.log10(np.maximum(density, (density.max() or 1) * 10.0**-_DECADES))
        lowest = float(np.clip(np.quantile(level, 0.2), level.max() - 80, level.max() - 20))
        extent = (*edges(t / second), *edges(frequency / hertz))
        drawn = axes.imshow(
            level,
            origin="lower",
            extent=extent,
            aspect="auto",
            cmap="magma",
            vmin=lowest if density.any() else 0,
            vmax=level.max() if density.any() else 1,
        )
        axes.set_title(_title(name.removeprefix("density_")))
        axes.set(xlabel=f"time [{time_unit}]", ylabel=f"frequency [{frequency_unit}]")
        axes.label_outer()
        reference = result.units[name].removeprefix("1")
        title = label("density", f"dB re 1{'' if reference.startswith('/') else ' '}{reference}")
        figure.colorbar(drawn, ax=axes, label=title, extend="min", pad=0.02)
    title_a_part(figure, len(names), len(result.fields), "channels")
