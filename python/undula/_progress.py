"""Shows a long call's progress and its warnings."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, NamedTuple, TypeAlias

from undula import _errors


class Progress(NamedTuple):
    """How far a call has come, as a function given as `progress` hears of it a few times a second."""

    done: int
    total: int
    seconds: float
    unit: str
    """What is counted, such as "step"."""


ProgressOption: TypeAlias = bool | Callable[[Progress], object] | None

_PATIENCE = 0.5
"""The seconds before a bar appears."""


def _is_in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def _new_bar(now: Progress) -> Any:
    if _is_in_notebook() and find_spec("ipywidgets"):
        from tqdm.notebook import tqdm
    else:
        from tqdm import tqdm
    # A notebook paints standard error red.
    stream = sys.stdout if _is_in_notebook() else sys.stderr
    return tqdm(
        total=now.total, initial=now.done, unit=now.unit, leave=False, file=stream, dynamic_ncols=True
    )


class Observer:
    """What the library talks to during the calls that are made within `with`."""

    def __init__(self, progress: ProgressOption) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise _errors.InputError(f"progress is {progress!r}; it must be True, False, None or a function")
        self._option = progress
        self._bar: Any = None

    def __enter__(self) -> Observer:
        return self

    def __exit__(self, *_: object) -> None:
        self._close_bar()

    def progress(self, done: int, total: int, seconds: float, unit: str) -> None:
        now = Progress(done, total, seconds, unit)
        if callable(self._option):
            self._option(now)
            return
        if self._bar is not None and (self._bar.unit != unit or done < self._bar.n):
            self._close_bar()
        if self._bar is not None:
            self._bar.total = total
            self._bar.update(done - self._bar.n)
        elif seconds > _PATIENCE and done < total and self._is_wanted():
            self._bar = _new_bar(now)

    def warn(self, message: str) -> None:
        self._close_bar()
        _errors.warn(message)

    def _is_wanted(self) -> bool:
        if self._option is not None:
            return bool(self._option)
        return _is_in_notebook() or (sys.stderr is not None and sys.stderr.isatty())

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
