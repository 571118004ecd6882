"""Wave and quantum physics on CPU and GPU.

>>> import undula
>>> result = undula.run(undula.example("bright-soliton"))
>>> result.summary["status"]
'done'
"""

from importlib import import_module
from typing import TYPE_CHECKING

from undula._errors import Error, InputError, RunError, UndulaWarning

if TYPE_CHECKING:
    from undula._result import Result, load

_HOMES = {"Result": "_result", "load": "_result"}

def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"undula.{_HOMES[name]}"), name)
