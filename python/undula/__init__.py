"""Wave and quantum physics on CPU and GPU.

>>> import undula
>>> result = undula.run(undula.example("bright-soliton"))
>>> result.summary["status"]
'done'

`run` takes a case of any solver, and `load` opens a result. `pair`, `integrate`, `spectrum` and `fft` need
no case. The `Simulation`s of `gpe`, `wave` and `maxwell` are stepped by hand, and `scattering.Model` serves a
sampler.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from undula._errors import Error, InputError, RunError, UndulaWarning

if TYPE_CHECKING:
    from undula import gpe, maxwell, scattering, wave
    from undula._fft import fft
    from undula._gpu import GpuArray
    from undula._progress import Progress
    from undula._result import Result, load
    from undula._run import example, examples, info, integrate, pair, run, spectrum
    from undula._table import Table

__all__ = [
    "Error",
    "GpuArray",
    "InputError",
    "Progress",
    "Result",
    "RunError",
    "Table",
    "UndulaWarning",
    "example",
    "examples",
    "fft",
    "gpe",
    "info",
    "integrate",
    "load",
    "maxwell",
    "pair",
    "run",
    "scattering",
    "spectrum",
    "wave",
]
__version__: str

# Names are imported when they are first used, so that the program starts without NumPy.
_HOMES = {"fft": "_fft", "GpuArray": "_gpu", "Progress": "_progress", "Table": "_table"}
_HOMES |= dict.fromkeys(["Result", "load"], "_result")
_HOMES |= dict.fromkeys(["example", "examples", "info", "integrate", "pair", "run", "spectrum"], "_run")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("undula._library").core.version()
        if name not in __all__:
            raise AttributeError(f"module 'undula' has no attribute {name!r}")
        module = import_module(f"undula.{_HOMES.get(name, name)}")
        return globals().setdefault(name, getattr(module, name) if name in _HOMES else module)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
