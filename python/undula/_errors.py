"""The exceptions and the warning, and the library's messages in Python's terms."""

from __future__ import annotations

import re
import sys
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from types import FrameType

    from undula._result import Result


class Error(Exception):
    """The root of every exception that Undula raises."""

    __module__ = "undula"


class InputError(Error, ValueError):
    """Bad input, found before any work. The message names the place and the cure."""

    __module__ = "undula"


class RunError(Error, RuntimeError):
    """A failure while working: a field that is no longer finite, no convergence, a full disk."""

    __module__ = "undula"

    result: Result | None = None
    """What a run had found until then."""


class UndulaWarning(UserWarning):
    """A reason to doubt a result, such as a cloud that reaches the edge of its box."""

    __module__ = "undula"


_SWITCHES = "force|resume|iq|real|inverse|keep-mean"
_OPTIONS = "out|rate|axis|axes|length|channels|segment|overlap|time-unit|time|lines|separator|decimal|device"
_FLAGS = [
    (rf"({_SWITCHES})\b", r"\1=True"),
    (r"(method|precision) (welch|spectrogram|f32|f64)\b", r'\1="\2"'),
    (r"set constants\.NAME=VALUE", "constants={NAME: VALUE}"),
    (rf"({_OPTIONS})\b(?: (\d+)\b)?", r"\1=\2"),
]


def reworded(message: str) -> str:
    """The library advises the program's flags, which are keyword arguments here."""
    for flag, keyword in _FLAGS:
        message = re.sub(rf"(?<!\S)--{flag}", keyword, message)
    return re.sub(r"\b(keep|time)-(mean|unit)=", r"\1_\2=", message)


def from_library(message: str, is_input: bool) -> Error:
    """The exception that stands for one of the library's."""
    return (InputError if is_input else RunError)(reworded(message))


def warn(message: str) -> None:
    """Warns at the line that called into the package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__package__", "") in {"undula", "undula._pictures"}:
        frame, level = frame.f_back, level + 1
    warnings.warn(reworded(message), UndulaWarning, stacklevel=level)
