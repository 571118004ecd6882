"""Condensates that are stepped, inspected and changed from Python."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from undula import _simulation
from undula._case import Functions, to_array, to_integer, to_value
from undula._errors import InputError
from undula._gpu import GpuArray, dense, is_on_gpu, wrapped
from undula._library import core

__all__ = ["Simulation"]


class Simulation(_simulation.Simulation[core.Condensate]):
    """The state of a "gpe" case and its clock. Looking at it changes no bit of the run.

    It begins in the case's initial state, also if the case has a `[ground_state]`; `ground_state()` finds
    that. The case needs `evolve.dt` to be advanced, and no `evolve.t_end`. Its `[output]` is not used.

    For a mixture, `initial.psi` and `model.potential` may be lists of arrays or functions, and
    `model.contact` and `model.coupling` NumPy's matrices, the second real or complex.

    >>> sim = Simulation({"solver": "gpe", "grid": {"points": [64], "box": [[-8, 8]]},
    ...                   "model": {"trap": [1]}, "evolve": {"dt": 0.01}})
    >>> sim.psi *= np.exp(1j * sim.coords[0])
    >>> sim.advance_to(np.pi / 2)
    >>> round(sim.observables()["center"][0], 6)
    1.0
    """

    __slots__ = ()
    _kind = core.Condensate

    @property
    def psi(self) -> _simulation.State:
        """A read-only copy of the wave function, indexed [x, y, z]; on a GPU, a `GpuArray`.

        A mixture's is indexed [component, x, y, z]. Assigning an array of the same shape, from NumPy, CuPy,
        PyTorch or JAX, replaces the state. It is not normalised.
        """
        return _simulation.snapshot(self._driver.derivative([]))

    @psi.setter
    def psi(self, values: ArrayLike | GpuArray) -> None:
        if not (is_on_gpu(values) and self._driver.replace_on_gpu(dense(values))):
            self._driver.replace(to_array(values, "psi"))

    def ground_state(self) -> dict[str, Any]:
        """Replaces the state by the ground state of the model as it is now, at the same mass and time.

        The search begins at the present state, and follows the case's `[ground_state]` if it has one.

        >>> sim = Simulation({"solver": "gpe", "grid": {"points": [128], "box": [[-8, 8]]},
        ...                   "model": {"trap": [1], "contact": 10}})
        >>> round(sim.ground_state()["energy"], 7)
        1.9471272

        Returns:
            What a summary has as `ground_state`, and in it `starts`, with the outcome of each start.

        Raises:
            RunError: If the cloud collapses, or the search does not converge.
            InputError: If a `progress` function uses the state during the search.
        """
        with self._observer:
            return self._driver.ground_state(self._observer)

    def advance_to(self, t: float) -> None:
        """Steps to the time `t`, and shortens the last step if need be.

        It passes through the case's `[[evolve]]` stages, and stays in the last. One with a grid of its own
        changes `coords` and the shape of `psi`.

        Stopping at whole multiples of `evolve.dt` on the way changes nothing. After Ctrl-C the state is
        whole, at the time that `sim.t` gives.
        """
        self._advance_to(t)

    def observables(self) -> dict[str, Any]:
        """The mass, the energy and its parts, `mu`, `lz`, the centre and the widths, as in a summary."""
        return self._driver.observables(self._observer)

    def vortices(self) -> NDArray[np.float64]:
        """A row of x, y, charge and component for each vortex; in 3D, for those in the middle z plane."""
        return self._driver.vortices()

    def derivative(self, orders: int | Sequence[int]) -> _simulation.State:
        """The spectral derivative of psi of an order along each axis: `[1, 0]` gives dpsi/dx in 2D."""
        listed = [to_integer(order, "an order") for order in np.ravel(orders).tolist()]
        if not listed:
            raise InputError("a derivative needs an order for each of the grid's axes")
        return wrapped(self._driver.derivative(listed))

    def set(self, key: str, value: Any) -> None:
        """Changes a dotted key under `model`, `gas`, `ground_state`, `evolve` or `constants`.

        The state and the time stay. It sets the model up anew, so a smooth ramp is better written as a
        formula in t. A stage that has yet to begin still makes its own changes.
        """
        functions: Functions = {}
        try:
            self._driver.set(str(key), to_value(value, key, functions), self._observer)
        except BaseException:  # either the old ones or the new may be in use now
            self._functions |= {str(id(function)): function for function in functions.values()}
            raise
        self._functions |= functions
