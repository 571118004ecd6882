from __future__ import annotations

import re

import numpy as np
from matplotlib.figure import Figure

from undula._pictures.style import Drawings, label, panels, plain, title_a_part
from undula._result import Result

_MOST_PANELS = 9
_MOST_CURVES = 8
_OF_THE_RUN = re.compile(
    r"^(initial|starts|couplings|schedule|mesh)\.|(^|\.)(seconds|steps|t|dt|iterations|residual|virial)$"
    r"|_per_s|_drift|\.(parts|masses|center|rms)\."
)
"""Columns that say little about the physics, or repeat others."""


def pictures(result: Result, _frame: int | None) -> Drawings:
    if "sweep" in result.tables and "sweep" in result.summary:
        yield "sweep", lambda figure: _against_last_key(figure, result)


def _against_last_key(figure: Figure, result: Result) -> None:
    """What varies, with a curve for each combination of the other keys."""
    table = result.tables["sweep"]
    names = list(table)
    *others, last = names[1 : names.index("status")]

    def varies(name: str) -> bool:
        values = table[name][np.isfinite(table[name])]
        return bool(values.size and np.ptp(values) > 1e-9 * max(np.abs(values).max(), 1e-3))

    results = [name for name in names[names.index("status") + 1 :] if not _OF_THE_RUN.search(name)]
    shown = [name for name in results if varies(name)][:_MOST_PANELS] or results[:1] or ["status"]
    curves: dict[str, list[int]] = {}
    for row in range(len(table[last])):
        curves.setdefault(", ".join(f"{table[key][row]:g}" for key in others), []).append(row)

    every = panels(figure, len(shown), 3, (4.2, 3.0), sharex=True)
    for axes, name in zip(every, shown, strict=True):
        for title, rows in list(curves.items())[:_MOST_CURVES]:
            axes.plot(table[last][rows], table[name][rows], "o-", label=title)
        axes.set(xlabel=label(plain(last), table.units[last]), ylabel=plain(name))
    if others:
        every[0].legend(title=plain(", ".join(others)))
    title_a_part(figure, min(len(curves), _MOST_CURVES), len(curves), "curves")
