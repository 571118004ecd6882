"""Waves that are stepped and inspected from Python."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from undula import _simulation
from undula._gpu import GpuArray
from undula._library import core

__all__ = ["Simulation"]


class Simulation(_simulation.Wavefield[core.Wave]):
    """The field of a "wave" case and its clock. However it is advanced, the same step has the same bits.

    It keeps no traces, and the case's `[output]` is not used.
    """

    __slots__ = ()
    _kind = core.Wave

    @property
    def u(self) -> NDArray[Any] | GpuArray:
        """A read-only copy of the field, indexed [x, y, z]; a `GpuArray`, if the whole grid is on a GPU."""
        return self._field(0)
