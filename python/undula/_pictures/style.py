"""What all pictures share: their look, their labels and their grids of panels."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

Drawings: TypeAlias = Iterator[tuple[str, Callable[[Figure], object]]]
Show: TypeAlias = Callable[[int], None]
"""Puts a frame into a figure that is set up."""

# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8C564B", "#7F7F7F"]

_LONGEST = 5
"""A map that is longer than this for its width is squeezed."""

_POWER = r"(?<!\\)\^(-?[\d.]+)"
"""In a unit. A backslash before it would undo the $ that opens the formula."""

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.titlesize": "medium",
    "axes.formatter.limits": (-3, 5),
    "axes.formatter.use_mathtext": True,
    "figure.titlesize": "large",
    "font.size": 12,
    "legend.fontsize": "small",
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 4.5,
    "text.parse_math": True,
    "text.usetex": False,
}


def plain(text: str) -> str:
    """A user's text, which must not be taken for a formula."""
    return re.sub(r"[\x00-\x1f]", " ", text if len(text) <= 60 else text[:57] + "...").replace("$", r"\$")


def entry(text: str) -> str:
    """For a legend, which would leave out a user's text that begins with an underscore."""
    return f" {text}"


def joined(*titles: str) -> str:
    return ", ".join(filter(None, titles))


def symbol(axis: str) -> str:
    """Such as "$x$" or "$k_x$"."""
    return f"${'_'.join(axis)}$"


def label(name: str, unit: str) -> str:
    """A quantity with its unit, as the files spell it."""
    if unit in ("", "1"):
        return name
    unit = re.sub(r"\bl\b", "\N{SCRIPT SMALL L}", plain(unit)).replace("hbar", "ħ")
    unit = re.sub(r"\bum\b", "\N{MICRO SIGN}m", unit)
    unit = re.sub(r"\bm\b", "$m$", unit) if "ħ" in unit else unit  # a mass, and no metre
    unit = re.sub(r"^1e4/(\w+)\^", r"10^4 \1^-", unit)
    return f"{name} [{re.sub(_POWER, _raised, unit)}]"


def _raised(power: re.Match[str]) -> str:
    twice = 2 * float(power[1]) if re.fullmatch(r"-?\d+\.5", power[1]) else None
    return f"$^{{{power[1]}}}$" if twice is None else f"$^{{{twice:.0f}/2}}$"


def panels(figure: Figure, count: int, columns: int, size: tuple[float, float], **shared: Any) -> list[Axes]:
    """So many, in rows that are as full as may be. `size` is that of one, in inches."""
    rows = math.ceil(count / columns)
    columns = math.ceil(count / rows)
    figure.set_size_inches(max(columns * size[0], 5.5), max(rows * size[1], 3.6))
    every = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for place in range(count, len(every)):
        every[place].remove()
        every[place - columns].xaxis.set_tick_params(labelbottom=True)
    return every[:count]


def map_panels(figure: Figure, spans: list[tuple[float, float]], rows: int) -> list[list[Axes]]:
    """Rows of panels for maps of these widths and heights, each sized to its shape."""
    ratios = [float(np.clip(width / height, 1 / _LONGEST, _LONGEST)) for width, height in spans]
    height = min(4.2 if len(spans) * rows < 3 else 2.9, 10.5 / sum(ratios), 7 / max(ratios))
    figure.set_size_inches(height * sum(ratios) + 1.0 * len(spans) + 1.3, (height + 0.95) * rows + 0.35)
    figure.set_layout_engine("compressed", h_pad=0.08)
    every = figure.subplots(rows, len(spans), squeeze=False, width_ratios=ratios)
    for row in every:
        for axes, ratio in zip(row, ratios, strict=True):
            axes.set_box_aspect(1 / ratio)
    return [list(row) for row in every]


def title_a_part(figure: Figure, shown: int, count: int, things: str) -> None:
    """Says so, if not all are drawn."""
    if shown < count:
        figure.suptitle(f"{shown} of the {count} {things}")


def legend_above(axes: Axes, columns: int = 3) -> None:
    """Puts it into room that is made for it."""
    rows = math.ceil(len(axes.get_legend_handles_labels()[0]) / columns)
    room = 0.05 + 0.13 * rows
    low, high = axes.get_ylim()
    axes.set_ylim(
        top=high * (high / low) ** room if axes.get_yscale() == "log" else high + room * (high - low)
    )
    axes.legend(ncols=columns, loc="upper center", handlelength=1.4, columnspacing=0.7, handletextpad=0.4)


def ignore_rounding(axes: Axes, scale: float) -> None:
    """Keeps a constant from being magnified into its rounding errors."""
    low, high = axes.get_ylim()
    if high - low < 1e-3 * scale:
        middle = (low + high) / 2
        axes.set_ylim(middle - 0.05 * scale, middle + 0.05 * scale)


def edges(centres: ArrayLike) -> tuple[float, float]:
    """The extent of an image whose pixels have these evenly spaced centres."""
    nodes = np.asarray(centres, float)
    half = (nodes[-1] - nodes[0]) / (len(nodes) - 1) / 2 if len(nodes) > 1 else 0.5
    return float(nodes[0] - half), float(nodes[-1] + half)
