from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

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
    frequency = table.lazy("frequency")
    size, unit = _prefixed(frequency[-1], "Hz")
    every = panels(figure, len(columns), 1, (9, 4.5 if len(columns) == 1 else 2.9), sharex=True)
    for n, (axes, column, channel) in enumerate(zip(every, columns, channels, strict=False)):
        f, values = envelope(frequency, table.lazy(column))
        top = values.max() or 1
        floor = top * 10.0 ** (-_DECADES / (1 if is_density else 2))
        axes.semilogy(f / size, np.maximum(values, floor / 10), color=f"C{n}", linewidth=1)
        bottom = max(np.quantile(values, 0.01) / 3, floor)
        axes.set(xlim=(f[0] / size, f[-1] / size), ylim=(bottom, 2 * top * (top / bottom) ** 0.2))
        name = "power density" if is_density else "amplitude"
        axes.set(xlabel=f"frequency [{unit}]", ylabel=label(name, table.units[column]))
        axes.set_title(f"channel {channel['name']}" if channel["name"].isdigit() else plain(channel["name"]))
        axes.label_outer()
        _name_peaks(axes, channel["peaks"], quantity, size)
    title_a_part(figure, len(columns), len(channels), "channels")


def _name_peaks(axes: Axes, peaks: list[dict[str, Any]], quantity: str, size: float) -> None:
    """The highest that stand out from their surroundings, as far as their labels have room."""
    low, high = axes.get_xlim()
    f, values = (np.asarray(part) for part in axes.lines[0].get_data())
    taken: list[float] = []
    for peak in peaks:
        at = peak["frequency"] / size
        around = np.median(values[abs(f - at).argsort()[: max(len(f) // 10, 15)]])
        is_crowded = len(taken) == 5 or any(abs(at - other) < 0.11 * (high - low) for other in taken)
        if is_crowded or peak[quantity] < max(20 * around, axes.get_ylim()[0]):
            continue
        taken.append(at)
        side = (
            "left"
            if at < low + 0.07 * (high - low)
            else "right"
            if at > high - 0.07 * (high - low)
            else "center"
        )
        text = EngFormatter("Hz")(float(f"{peak['frequency']:.5g}"))
        axes.plot(at, peak[quantity], "o", color="black", markersize=3.5)
        axes.annotate(text, (at, peak[quantity]), (0, 6), textcoords="offset points", ha=side, size="small")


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
        drawn = axes.imshow(level, origin="lower", extent=extent, aspect="auto", cmap="magma", vmin=lowest)
        channel = name.removeprefix("density_")
        axes.set_title(f"channel {channel}" if channel.isdigit() else plain(channel))
        axes.set(xlabel=f"time [{time_unit}]", ylabel=f"frequency [{frequency_unit}]")
        axes.label_outer()
        reference = result.units[name].removeprefix("1")
        title = label("density", f"dB re 1{'' if reference.startswith('/') else ' '}{reference}")
        figure.colorbar(drawn, ax=axes, label=title, extend="min", pad=0.02)
    title_a_part(figure, len(names), len(result.fields), "channels")
