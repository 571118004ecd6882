"""Electromagnetic fields that are stepped and inspected from Python."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from undula import _simulation
from undula._gpu import GpuArray
from undula._library import core

__all__ = ["Simulation"]


class Simulation(_simulation.Wavefield[core.Maxwell]):
    """The field of a "maxwell" case and its clock. However it is advanced, the same step has the same bits.

    Each component is a read-only copy, indexed [x, y, z]; a `GpuArray`, if the whole grid is on a GPU. It
    keeps no traces and no fluxes, and the case's `[output]` is not used.
    """

    __slots__ = ()
    _kind = core.Maxwell

    @property
    def ex(self) -> NDArray[Any] | GpuArray:
        """E along x, half a cell above each node along x."""
        return self._field(0)

    @property
    def ey(self) -> NDArray[Any] | GpuArray:
        """E along y, half a cell above each node along y."""
        return self._field(1)

    @property
    def ez(self) -> NDArray[Any] | GpuArray:
        """E along z, half a cell above each node along z."""
        return self._field(2)

    @property
    def hx(self) -> NDArray[Any] | GpuArray:
        """H along x, half a cell above each node along y and z, at t - dt/2."""
        return self._field(3)

    @property
    def hy(self) -> NDArray[Any] | GpuArray:
        """H along y, half a cell above each node along x and z, at t - dt/2."""
        return self._field(4)

    @property
    def hz(self) -> NDArray[Any] | GpuArray:
        """H along z, half a cell above each node along x and y, at t - dt/2."""
        return self._field(5)
