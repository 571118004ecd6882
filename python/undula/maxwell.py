"""Electromagnetic fields that are stepped and inspected from Python."""

from typing import Final

from undula._library import core
from undula._simulation import State, Wavefield, component

__all__ = ["Simulation"]


class Simulation(Wavefield[core.Maxwell]):
    """The field of a "maxwell" case and its clock. However it is advanced, the same step has the same bits.

    It keeps no traces and no fluxes, and the case's `[output]` is not used.
    """

    __slots__ = ()
    _kind = core.Maxwell

    ex: Final[State] = component(0, "E along x, half a cell above each node along x")
    ey: Final[State] = component(1, "E along y, half a cell above each node along y")
    ez: Final[State] = component(2, "E along z, half a cell above each node along z")
    hx: Final[State] = component(3, "H along x, half a cell above each node along y and z, at t - dt/2")
    hy: Final[State] = component(4, "H along y, half a cell above each node along x and z, at t - dt/2")
    hz: Final[State] = component(5, "H along z, half a cell above each node along x and y, at t - dt/2")
