"""Waves that are stepped and inspected from Python."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from undula import _simulation
from undula._gpu import GpuArray
from undula._library import core

__all__ = ["Simulation"]


class Simulation(_simulation.Simulation[core.Wave]):
    """The field of a "wave" case and its clock. However it is advanced, the same step has the same bits.

    It keeps no traces, and the case's `[output]` is not used.
    """

    __slots__ = ()
    _kind = core.Wave

    @property
    def u(self) -> NDArray[Any] | GpuArray:
        """A read-only copy of the field, indexed [x, y, z]; a `GpuArray`, if the whole grid is on a GPU."""
        return _simulation.snapshot(self._driver.u())

    @property
    def dt(self) -> float:
        """The time step."""
        return self._driver.dt()

    @property
    def steps(self) -> int:
        """The steps taken so far."""
        return self._driver.steps()

    def advance_to(self, t: float) -> None:
        """Takes whole steps until the time is at least `t`, which may be past the end of the case.

        Steps share their trips through memory, which reading the field after every one prevents. After
        Ctrl-C the field is whole, at the time that `sim.t` gives.
        """
        self._advance_to(t)

    def receivers(self) -> NDArray[np.float64]:
        """The field at each of the case's receivers, now."""
        return self._driver.receivers()
