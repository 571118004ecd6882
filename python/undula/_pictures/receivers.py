"""What the receivers of a scalar or an electromagnetic wave have recorded."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from undula._pictures.sampling import envelope, image, spread
from undula._pictures.style import Drawings, edges, label, legend_above, panels, title_a_part
from undula._result import Result

# These cases are in any consistent units.
LENGTH, TIME = "length unit", "time unit"
_MOST_LINES = 6
_COMPONENTS = ("ex", "ey", "ez", "hx", "hy", "hz")


def field_symbol(name: str) -> str:
    """Such as "$u$" or "$E_z$"."""
    return f"${name[0].upper()}_{name[1]}$" if name in _COMPONENTS else f"${name}$"


def pictures(result: Result) -> Drawings:
    if "traces" in result.tables and result.tables["traces"].rows > 1:
        receivers = result.tables["traces"]._lazy("u").shape[1]
        draw = _traces if receivers <= _MOST_LINES else _wiggles if receivers <= 48 else _gather
        yield "traces", lambda figure: draw(figure, result)
    if "spectra" in result.tables:
        yield "spectra", lambda figure: _spectra(figure, result)


def _quantity(result: Result, receivers: slice = slice(None)) -> str:
    """What these receivers record."""
    if result.summary["solver"] == "wave":
        return "$u$"
    if "receivers" not in result.tables:
        return "field"
    numbers = np.unique(result.tables["receivers"]._lazy("component")[receivers])
    return ", ".join(field_symbol(_COMPONENTS[int(number)]) for number in numbers)


def _receiver_name(result: Result, number: int) -> str:
    if "receivers" not in result.tables:
        return f"receiver {number}"
    table = result.tables["receivers"]
    position = ", ".join(f"{table._lazy(name)[number]:.4g}" for name in "xyz" if name in table)
    return f"receiver {number} at ({position})"


def _receiver_axis(result: Result, count: int) -> tuple[NDArray[Any], str]:
    """A coordinate along which they stand evenly, or else their numbers."""
    table = result.tables.get("receivers")
    for name in "xyz":
        steps = np.diff(table[name]) if table and name in table else np.zeros(0)
        if table and steps.any() and np.allclose(steps, steps[0], rtol=1e-6, atol=0):
            return table[name], label(f"receiver's ${name}$", LENGTH)
    return np.arange(count), "receiver"


def _traces(figure: Figure, result: Result) -> None:
    t, u = (result.tables["traces"]._lazy(name) for name in "tu")
    for number, axes in enumerate(panels(figure, u.shape[1], 1, (8, 1.9), sharex=True)):
        axes.plot(*envelope(t, u, column=number), color=f"C{number}", linewidth=1.3)
        quantity = _quantity(result, slice(number, number + 1))
        axes.set(ylabel=quantity, xlabel=label("$t$", TIME), xlim=(t[0], t[-1]))
        axes.set_title(_receiver_name(result, number), loc="right")
        axes.label_outer()


def _wiggles(figure: Figure, result: Result) -> None:
    """Side by side, on one scale."""
    t, u = (result.tables["traces"]._lazy(name) for name in "tu")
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
    axes.set(xlabel=title, ylabel=label("$t$", TIME), ylim=(t[-1], t[0]))
    axes.set_title(f"the gap between two traces is {_quantity(result)} = {scale / 0.6:.2g}", loc="right")


def _gather(figure: Figure, result: Result) -> None:
    t, u = (result.tables["traces"]._lazy(name) for name in "tu")
    (axes,) = panels(figure, 1, 1, (8, 6))
    values = image(u, [None, None])
    places, title = _receiver_axis(result, u.shape[1])
    scale = float(max(np.quantile(abs(values), 0.98), 1e-3 * abs(values).max())) or 1
    extent = (*edges(places), t[-1], t[0])
    drawn = axes.imshow(values, extent=extent, aspect="auto", cmap="RdBu_r", vmin=-scale, vmax=scale)
    axes.set(xlabel=title, ylabel=label("$t$", TIME))
    figure.colorbar(drawn, label=_quantity(result), extend="both", pad=0.02)


def _spectra(figure: Figure, result: Result) -> None:
    """Against the frequency or along the receivers, whichever there are more of."""
    table, receivers = result.tables["spectra"], result.tables["receivers"].rows
    count = table.rows // receivers
    frequencies = table._lazy("frequency")[:count]
    (axes,) = panels(figure, 1, 1, (8, 4.5))

    def size(rows: slice) -> NDArray[Any]:
        return np.asarray(np.hypot(table._lazy("re")[rows], table._lazy("im")[rows]))

    if count >= receivers:
        order = frequencies.argsort()
        for n in (chosen := spread(receivers, _MOST_LINES)):
            values = size(slice(n * count, (n + 1) * count))[order]
            axes.plot(frequencies[order], values, "o-"[count > 20 :], label=_receiver_name(result, n))
        axes.set_xlabel(label("frequency", f"1/{TIME}"))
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
    axes.set_ylabel(f"size of the spectrum of {_quantity(result)}")
    legend_above(axes, 2)
