"""What the pictures of a condensate's fields share: its components, its density and their labels."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from undula._pictures.sampling import axes_of
from undula._pictures.style import label, symbol
from undula._result import Result

PHASE_TICKS = ([-np.pi, 0, np.pi], [r"$-\pi$", "0", r"$\pi$"])
FAINTEST = 1e-9
"""A component has a scale of its own down to this part of the densest one's."""


def time_label(result: Result, frame: int) -> str:
    return f"$t$ = {result.coords['t'][frame]:.4g} {label('', result.units['t']).strip()}"


def components_of(result: Result) -> list[int | None]:
    return [int(n) for n in result.coords["component"]] if "component" in result.coords else [None]


def whose(component: int | None) -> str:
    return "" if component is None else f"component {component}"


def density(values: NDArray[Any]) -> NDArray[Any]:
    return abs(values) ** 2 if np.iscomplexobj(values) else values


def density_label(result: Result, field: str) -> str:
    if field in ("psi", "density"):
        return label(r"density $|\psi|^2$", f"{result.units['x']}^-{len(axes_of(result, field))}")
    return label("momentum density" if field == "momentum_density" else "column density", result.units[field])


def axis_label(result: Result, name: str) -> str:
    return label(symbol(name), result.units[name])
