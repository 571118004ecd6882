from __future__ import annotations

from matplotlib.figure import Figure

from undula._pictures import wave
from undula._pictures.receivers import LENGTH, TIME
from undula._pictures.sampling import spread
from undula._pictures.style import Drawings, entry, label, legend_above, panels, plain, title_a_part
from undula._result import Result

_MOST_LINES = 6

scene = wave.scene


def pictures(result: Result, frame: int | None) -> Drawings:
    yield from wave.pictures(result, frame)
    if "fluxes" in result.tables and "fluxes" in result.summary:
        yield "fluxes", lambda figure: _fluxes(figure, result)


def _fluxes(figure: Figure, result: Result) -> None:
    """Against what the case lists, wavelengths or frequencies; under a plane wave, as cross sections."""
    table, fluxes = result.tables["fluxes"], result.summary["fluxes"]
    count = table.rows // len(fluxes)
    against = "wavelength" if "wavelengths" in result.case["output"] else "frequency"
    quantity = "cross_section" if "cross_section" in table else "power"
    x = table._lazy(against)[:count]
    order = x.argsort()

    (axes,) = panels(figure, 1, 1, (8, 4.5))
    for n in (chosen := spread(len(fluxes), _MOST_LINES)):
        values = table._lazy(quantity)[n * count : (n + 1) * count]
        name = plain(fluxes[n]["name"])
        if values.min() < 0 and values.max() <= -1e-3 * values.min():
            values, name = -values, f"{name} (sign reversed)"
        axes.plot(x[order], values[order], "o-"[count > 20 :], label=entry(name))
    axes.axhline(0, color="0.7", linewidth=0.8, zorder=0)
    axes.set_xlabel(label(against, LENGTH if against == "wavelength" else f"1/{TIME}"))
    if quantity == "power":
        axes.set_ylabel("spectral power")
    elif (unit := table.units[quantity] or "1") == "1":
        axes.set_ylabel("share of the incident power")
    else:
        axes.set_ylabel(label("cross section", unit.replace("l", LENGTH)))
    legend_above(axes)
    title_a_part(figure, len(chosen), len(fluxes), "fluxes")
