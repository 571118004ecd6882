"""Waves that are stepped and inspected from Python."""

from typing import Final

from undula._library import core
from undula._simulation import State, Wavefield, component

__all__ = ["Simulation"]


class Simulation(Wavefield[core.Wave]):
    """The field of a "wave" case and its clock. However it is advanced, the same step has the same bits.

    It keeps no traces, and the case's `[output]` is not used.
    """

    __slots__ = ()
    _kind = core.Wave

    u: Final[State] = component(0, "The field")
