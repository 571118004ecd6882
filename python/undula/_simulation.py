"""What the simulations of all solvers share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from undula._case import CaseLike, Functions, Precision, to_case, to_number, to_resources
from undula._gpu import GpuArray, wrapped
from undula._library import core
from undula._progress import Observer, ProgressOption

State: TypeAlias = NDArray[Any] | GpuArray
Driver = TypeVar("Driver", core.Condensate, core.Wave, core.Maxwell)
WaveDriver = TypeVar("WaveDriver", core.Wave, core.Maxwell)


def _in_place(name: str) -> Any:
    def operator(self: Snapshot, other: Any) -> Any:
        getattr(np.ndarray, name)(vars(self).get("_writable", self), other)
        return self

    return operator


class Snapshot(np.ndarray[Any, Any]):
    """A copy of a state. `sim.psi[0] = 1` would not change the simulation, so it is refused.

    `a *= b` is allowed on the whole of it, since `sim.psi *= b` goes on to assign it.
    """

    __iadd__, __isub__, __imul__, __itruediv__, __ipow__ = (
        _in_place(f"__i{name}__") for name in ("add", "sub", "mul", "truediv", "pow")
    )

    def __setitem__(self, key: Any, value: Any) -> None:
        if not self.flags.writeable:
            raise ValueError("this is a read-only copy of the state; change its .copy(), and assign that")
        super().__setitem__(key, value)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        plain = array if isinstance(array, Snapshot) and context else array.view(np.ndarray)
        return plain[()] if return_scalar else plain

    def copy(self, order: Any = "C") -> Any:
        return np.array(self, order=order)

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))


def snapshot(values: NDArray[Any] | core.GpuMemory) -> State:
    state = wrapped(values)
    if isinstance(state, GpuArray):
        return state
    guarded = state.view(Snapshot)
    guarded.flags.writeable = False
    vars(guarded)["_writable"] = state
    return guarded


class Simulation(Generic[Driver]):
    # A misspelt attribute is then an error.
    __slots__ = ("__weakref__", "_driver", "_functions", "_observer", "_precision")

    _driver: Driver
    _kind: ClassVar[Any]

    def __init__(
        self,
        case: CaseLike,
        set: Mapping[str, Any] | None = None,
        device: str = "auto",
        *,
        threads: int | None = None,
        precision: Precision = "f64",
        progress: ProgressOption = None,
    ) -> None:
        """Checks the case and sets up its state at t = 0. The arguments are those of `undula.run`.

        "auto" judges by the length of the run that the case describes whether a GPU pays.
        """
        self._observer = Observer(progress)
        self._precision = precision
        resources = to_resources(device, threads, precision)
        self._functions: Functions = {}
        self._driver = self._kind(to_case(case, set, self._functions), resources, self._observer)

    @property
    def t(self) -> float:
        """The time."""
        return self._driver.time()

    @property
    def device(self) -> str:
        """Where it runs: "cpu" or "gpu"."""
        return self._driver.device()

    @property
    def coords(self) -> tuple[NDArray[np.float64], ...]:
        """The nodes along each axis. `numpy.meshgrid(*sim.coords, indexing="ij")` gives the whole grid."""
        return tuple(self._driver.coordinates())

    def _advance_to(self, t: float) -> None:
        with self._observer:
            self._driver.advance_to(t if type(t) is float else to_number(t, "t"), self._observer)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a simulation cannot be copied or pickled; make another from its case and its state")

    def __repr__(self) -> str:
        points = " x ".join(str(len(axis)) for axis in self.coords)
        name = f"{type(self).__module__}.Simulation"
        return (
            f"<{name}: {points} points in {self._precision} on the {self.device.upper()}, at t = {self.t:g}>"
        )


class Wavefield(Simulation[WaveDriver]):
    """A scalar or an electromagnetic wave."""

    __slots__ = ()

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


def component(number: int, meaning: str) -> Any:
    """The property of a `Wavefield` that reads one of its components."""
    doc = f"{meaning}: a read-only copy, indexed [x, y, z]; a `GpuArray`, if the whole grid is on a GPU."
    return property(lambda self: snapshot(self._driver.field(number)), doc=doc)
