from __future__ import annotations

import math
import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from undula._pictures.sampling import thinned
from undula._pictures.style import COLOURS, Drawings, label, panels
from undula._result import Result

_MOST_DRAWS = 200_000
_SYMBOLS = {
    "g_A": "$g_A$",
    "cutoff": r"$\Lambda$",
    "regulator_power": "regulator's power",
    "C_3S1_3D1": "$C_{3S1-3D1}$",
}


def pictures(result: Result) -> Drawings:
    if "residuals" in result.tables and "data" in result.summary:
        yield "residuals", lambda figure: _residuals(figure, result)
    if "scan" in result.tables:
        yield "scan", lambda figure: _scan(figure, result)
    if "posterior" in result.tables and "posterior" in result.summary:
        yield "corner", lambda figure: _corner(figure, result)


def quantity_name(name: str) -> str:
    """Of a wave, or of any quantity of the data."""
    if spin := re.fullmatch(r"(?:([ar])_)?([13])([A-Z]|\(\d+\))(\d+)", name):
        wave = rf"^{spin[2]}\mathrm{{{spin[3]}}}_{{{spin[4]}}}"
        return f"${spin[1]}({{}}{wave})$" if spin[1] else f"${wave}$"
    if re.fullmatch(r"E\d+", name):
        return rf"$\epsilon_{{{name[1:]}}}$"
    others = {
        "sigma_total": r"$\sigma_\mathrm{total}$",
        "dsigma": r"$d\sigma/d\Omega$",
        "ay": "$A_y$",
        "binding": "$E_B$",
    }
    return others.get(name, f"{name} wave")


def _symbol(coupling: str) -> str:
    if coupling in _SYMBOLS:
        return _SYMBOLS[coupling]
    kind, _, wave = coupling.partition("_")
    letter = r"\tilde C" if kind == "Ct" else "C"
    return f"${letter}_{{{wave}}}$" if wave else f"$c_{coupling[1:]}$"


def _residuals(figure: Figure, result: Result) -> None:
    """Quantity by quantity, in the order of the file."""
    table, data = result.tables["residuals"], result.summary["data"]
    order = table["quantity"].argsort(kind="stable")
    kinds, residuals = table["quantity"][order].astype(int), table["residual"][order]
    (axes,) = panels(figure, 1, 1, (8.5, 4.2))
    axes.axhspan(-1, 1, color="0.9")
    axes.axhline(0, color="0.6", linewidth=0.8)
    size = 22 if table.rows < 500 else 4
    axes.scatter(
        range(table.rows), residuals, size, [COLOURS[kind % len(COLOURS)] for kind in kinds], zorder=3
    )
    names = list(data["quantities"])
    axes.set_xticks([np.flatnonzero(kinds == n).mean() for n in range(len(names))], map(quantity_name, names))
    axes.tick_params(axis="x", length=0, labelrotation=90 * (len(names) > 14))
    if abs(residuals).max() > 20:
        axes.set_yscale("symlog", linthresh=1, linscale=0.5)
        axes.set_ylim(-2 * abs(residuals).max(), 2 * abs(residuals).max())
    axes.set(ylabel="(theory \N{MINUS SIGN} value)/error", xlabel="rows of the data")
    axes.set_title(rf"$\chi^2$ = {data['chi2'] or math.inf:.6g} for {table.rows} rows")


def _scan(figure: Figure, result: Result) -> None:
    table = result.tables["scan"]
    rows = thinned(table, 20_000)
    names = list(table)[3:]
    for axes, name in zip(panels(figure, len(names), 4, (4.3, 3.6)), names, strict=True):
        axes.plot(rows[name], rows["chi2"], ".")
        axes.plot(rows[name][0], rows["chi2"][0], "*", markersize=13)
        axes.set(xlabel=label(_symbol(name), table.units[name]), ylabel=r"$\chi^2$")
        axes.ticklabel_format(useOffset=False)
        axes.xaxis.set_major_locator(MaxNLocator(3))
    figure.suptitle(f"The best {table.rows:,} of {result.summary['scan']['count']:,} samples")


def _corner(figure: Figure, result: Result) -> None:
    table, summary = result.tables["posterior"], result.summary["posterior"]
    names = list(summary["mean"])
    step = math.ceil(table.rows / _MOST_DRAWS)
    while math.gcd(step, summary["chains"]) > 1:  # or it would keep to some of the chains
        step += 1
    draws = [table._lazy(name)[::step] for name in names]
    spans = [_span(values) for values in draws]

    side = 2.25 * len(names) + 1.2 if len(names) > 1 else 5
    figure.set_size_inches(side, side)
    grid = figure.add_gridspec(len(names), len(names))
    for row, name in enumerate(names):
        for column in range(row + 1):
            axes = figure.add_subplot(grid[row, column], xlim=spans[column])
            if column == row:
                _marginal(axes, draws[row], spans[row], name, summary)
            else:
                _joint(axes, draws[column], draws[row], [spans[column], spans[row]])
                axes.yaxis.set_major_locator(MaxNLocator(4))
            axes.xaxis.set_major_locator(MaxNLocator(4))
            axes.ticklabel_format(useOffset=False, style="plain")
            axes.title.set_in_layout(row == 0)  # the others reach into the empty half
            is_lowest, is_leftmost = row == len(names) - 1, column == 0 < row
            axes.tick_params(labelsize="small", labelbottom=is_lowest, labelleft=is_leftmost)
            axes.tick_params(axis="x", labelrotation=45)
            if is_lowest:
                axes.set_xlabel(label(_symbol(names[column]), table.units[names[column]]))
            if is_leftmost:
                axes.set_ylabel(label(_symbol(name), table.units[name]))


def _span(values: NDArray[Any]) -> tuple[float, float]:
    low, high = np.quantile(values, [5e-4, 1 - 5e-4])
    margin = 0.05 * (high - low) or 1e-6 * max(abs(low), 1)
    return low - margin, high + margin


def _marginal(
    axes: Axes, values: NDArray[Any], span: tuple[float, float], name: str, summary: dict[str, Any]
) -> None:
    counts, bins = np.histogram(values, 40, span)
    axes.stairs(counts, bins, fill=True, alpha=0.3)
    axes.stairs(counts, bins, color="C0", linewidth=1.5)
    low, median, high = (summary[key][name] for key in ("q16", "median", "q84"))
    for quantile, dashes in [(low, ":"), (median, "--"), (high, ":")]:
        axes.axvline(quantile, color="0.3", linestyle=dashes, linewidth=1)
    digits = max(1 - math.floor(math.log10((high - low) / 2 or 1e-6)), 0)
    value = f"{median:.{digits}f}^{{+{high - median:.{digits}f}}}_{{-{median - low:.{digits}f}}}"
    axes.set_title(f"{_symbol(name)}\n${value}$", size="small")
    axes.set_yticks([])


def _joint(axes: Axes, x: NDArray[Any], y: NDArray[Any], spans: list[tuple[float, float]]) -> None:
    """The regions that hold 68 and 95 % of the draws, in bins that follow a narrow ridge."""
    slope = np.cov(x, y)[0, 1] / (np.var(x, ddof=1) or 1)
    across = y - slope * x
    counts, *bins = np.histogram2d(x, across, 40, [spans[0], _span(across)])
    for axis in (0, 1):
        counts = np.apply_along_axis(np.convolve, axis, counts, [1, 4, 6, 4, 1], "same")
    falling = np.sort(counts, axis=None)[::-1]
    levels = np.unique(
        [
            *falling[np.searchsorted(falling.cumsum(), [0.95 * falling.sum(), 0.68 * falling.sum()])],
            2 * falling[0],
        ]
    )
    u, v = np.meshgrid(*((edges[1:] + edges[:-1]) / 2 for edges in bins), indexing="ij")
    axes.contourf(u, v + slope * u, counts, levels, colors=["#B3D4E8", "#4D9CC9"])
    axes.contour(u, v + slope * u, counts, levels[:-1], colors="C0", linewidths=1)
    axes.set(xlim=spans[0], ylim=spans[1])
