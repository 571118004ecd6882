"""Turns what a user writes in Python into the library's cases and resources."""

from __future__ import annotations

import inspect
import numbers
import operator
import os
import re
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from undula._errors import InputError
from undula._gpu import is_on_gpu, to_host
from undula._library import core

FilePath: TypeAlias = str | os.PathLike[str]
CaseLike: TypeAlias = FilePath | Mapping[str, Any]
Precision: TypeAlias = Literal["f64", "f32"]
Functions: TypeAlias = dict[str, object]
"""Keeps a case's functions alive in the library's stead, where the garbage collector can see them."""

_DEEPEST = 32
_LONGEST = 3_000_000
_COUPLING = re.compile(r"\bmodel\.coupling\b")
"""The one matrix of complex numbers, which the library reads as formulas, entry by entry."""


def to_case(
    case: CaseLike, changes: Mapping[str, Any] | None = None, owner: Functions | None = None
) -> core.Case:
    """From a file or a dict, with the values of some dotted keys changed."""
    if isinstance(case, Mapping):
        description = core.Case(to_value(case, "", owner), "")
    elif isinstance(case, str) and "\n" in case:
        description = core.Case.parse(case)
    elif isinstance(case, str) and f"{case}.toml" in core.examples() and not Path(case).is_file():
        raise InputError(f'{case}: there is no such file; the built-in case is undula.example("{case}")')
    elif isinstance(case, str | os.PathLike):
        description = core.Case.load(Path(case).expanduser())
    else:
        raise InputError(f"a case is a dict or the name of a TOML file, but this is of type {_kind(case)}")
    if changes is not None and not isinstance(changes, Mapping):
        raise InputError('set is a dict of dotted keys and their values, such as {"model.contact": 10}')
    for key, value in (changes or {}).items():
        converted = to_value(value, key, owner)
        try:
            description.set(str(key), converted)
        except InputError as error:
            raise InputError(f"set {key}: {error}") from None
    return description


def to_value(value: Any, key: str, owner: Functions | None = None) -> Any:
    """Plain Python values, with arrays and functions attached. A dict's None stands for a key left out."""
    if str(key).count(".") > _DEEPEST:
        raise InputError(f"{key}: a case is nested at most {_DEEPEST} deep")
    if isinstance(value, np.generic):
        value = value.item()
    if value is None:
        raise InputError(f"{key}: None can only stand for a key of a dict that is left out")
    if isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, numbers.Real):
        try:
            return float(value)
        except OverflowError:
            raise InputError(f"{key}: the integer is too large to be a finite number") from None
    if isinstance(value, complex):
        return f"{value.real!r} + {value.imag!r}*i"
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        prefix = f"{key}." if key else ""
        return {
            str(name): to_value(item, f"{prefix}{name}", owner)
            for name, item in value.items()
            if item is not None
        }
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        if len(value) > _LONGEST:
            raise InputError(f"{key}: a list has at most {_LONGEST:,} items; give a field as a NumPy array")
        return [to_value(item, f"{key}.{place}", owner) for place, item in enumerate(value)]
    if is_on_gpu(value) or hasattr(value, "__array__"):
        array = to_array(value, key) if np.ndim(value) == 0 or not _holds_objects(value) else None
        if array is None or array.ndim == 0 or _COUPLING.search(str(key)):
            return to_value(np.asarray(value if array is None else array).tolist(), key, owner)
        return core.Attachment.of_array(array)
    if callable(value):
        return _attach_function(value, key, owner)
    raise InputError(f"{key}: a case cannot hold a value of type {_kind(value)}")


def to_array(value: Any, key: str = "") -> NDArray[Any]:
    """Numbers on the host, in a type that the library reads. A NumPy array is not copied."""
    place = f"{key}: " if key else ""
    if np.ma.is_masked(value):
        raise InputError(f"{place}the array has masked values; give them a value with .filled()")
    try:
        array = to_host(value) if is_on_gpu(value) else np.asarray(value)
    except ValueError as error:
        raise InputError(f"{place}{error}") from None
    if array.dtype.kind not in "biufc":
        found = "None" if value is None else f"values of type {array.dtype}"
        raise InputError(f"{place}found {found}, but it must be real or complex numbers")
    if array.dtype.char in "gG":
        return array.astype(complex if array.dtype.kind == "c" else float)
    return array


def to_resources(device: str, threads: int | None, precision: str) -> core.Resources:
    if precision not in ("f64", "f32"):
        raise InputError(f'precision is {precision!r}; it must be "f64" or "f32"')
    count = 0 if threads is None else to_integer(threads, "threads")
    return core.Resources(str(device), count, precision == "f32")


def to_integer(value: Any, name: str) -> int:
    if not hasattr(value, "__index__") or np.ndim(value) != 0 or abs(value) >= 2**31:
        raise InputError(f"{name} is {value!r}; it must be a whole number, of at most 9 digits")
    return operator.index(value)


def to_number(value: Any, name: str) -> float:
    if not isinstance(value, numbers.Real) and (np.ndim(value) != 0 or not hasattr(value, "__array__")):
        raise InputError(f"{name} is {value!r}; it must be a number")
    return float(value)


def _kind(value: object) -> str:
    return type(value).__name__


def _holds_objects(array: Any) -> bool:
    return not is_on_gpu(array) and np.asarray(array).dtype.kind in "OUT"


def _attach_function(function: Callable[..., Any], key: str, owner: Functions | None) -> core.Attachment:
    """The function takes the coordinates, by name if it names them so, and the time if it has a `t`."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):  # some built-in functions have none
        signature = None
    moves = signature is not None and "t" in signature.parameters

    def sample(axes: list[NDArray[np.float64]], span_a_grid: bool, t: float) -> NDArray[Any]:
        places = list(np.meshgrid(*axes, indexing="ij", copy=False)) if span_a_grid else axes
        for place in places:
            place.flags.writeable = False
        named = dict(zip("xyz", places, strict=False)) | ({"t": t} if moves else {}) if span_a_grid else {}
        returned = function(*places) if signature is None else _call(function, signature, places, named)
        values = to_array(returned, "the function's result")
        # One of NumPy's numbers, unlike a literal, most often comes from a sum over all the points.
        if values.shape != places[0].shape and type(returned) not in (int, float, complex):
            raise InputError(
                f"the function gave the shape {values.shape} for coordinates of the shape {places[0].shape}; "
                "it gets all points at once, and must give a value for each (for a constant, add 0*x)"
            )
        return np.broadcast_to(values, places[0].shape)

    if owner is None:
        return core.Attachment.of_function(sample, moves)
    owner[key] = sample
    return core.Attachment.of_function(weakref.proxy(sample), moves)


def _call(
    function: Callable[..., Any],
    signature: inspect.Signature,
    places: list[NDArray[Any]],
    named: dict[str, Any],
) -> Any:
    time = {"t": named["t"]} if "t" in named else {}
    if time and signature.parameters["t"].default is not inspect.Parameter.empty:
        raise InputError(
            "the function's t has a default, so it is unclear whether the field moves; "
            "take the default away if it does, and rename t if it does not"
        )
    leading = list(signature.parameters.values())[: len(named)]
    if named and {parameter.name for parameter in leading} == set(named):
        places = [named[p.name] for p in leading if p.kind is not p.KEYWORD_ONLY]
        time = {p.name: named[p.name] for p in leading if p.kind is p.KEYWORD_ONLY}
    try:
        signature.bind(*places, **time)
    except TypeError:
        count = len(named) - ("t" in named) or len(places)
        raise InputError(
            f"the function takes {signature}, but it must take {count} "
            f"coordinate{'s' * (count > 1)}{', and then t' * ('t' in named)}"
        ) from None
    return function(*places, **time)
