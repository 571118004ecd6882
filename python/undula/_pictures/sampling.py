"""Brings arrays of any size down to what a picture can show, a piece at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from undula._pictures.style import symbol
from undula._result import Result
from undula._table import Table

_PIECE = 1 << 20
"""The values that are read at once."""


def spread(count: int, most: int) -> list[int]:
    """Up to `most` of the places below `count`, evenly, with the last among them."""
    return sorted({round(place) for place in np.linspace(count - 1, 0, min(count, most))})


def thinned(table: Table, most: int, rows: slice = slice(None)) -> dict[str, NDArray[Any]]:
    """Some evenly spaced rows."""
    first, end, _ = rows.indices(table.rows)
    step = max(math.ceil((end - first) / most), 1)
    return {name: table._lazy(name)[first:end:step] for name in table}


def _pieces(rows: range, block: int, width: int) -> Iterator[slice]:
    step = block * max(_PIECE // (block * width), 1)
    return (slice(first, min(first + step, rows.stop)) for first in rows[::step])


def _in_blocks(values: NDArray[Any], block: int) -> NDArray[Any]:
    """Cuts the first axis in two. The last block is filled up with its last row."""
    padding = [(0, -len(values) % block)] + [(0, 0)] * (values.ndim - 1)
    return np.pad(values, padding, mode="edge").reshape(-1, block, *values.shape[1:])


def _largest(values: NDArray[Any], block: int) -> NDArray[Any]:
    if block == 1:
        return values
    blocks = _in_blocks(values, block)
    return np.take_along_axis(blocks, abs(blocks).argmax(axis=1, keepdims=True), axis=1)[:, 0]


def envelope(
    x: Any, y: Any, most: int = 2000, column: int | None = None, rows: range | None = None
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The points of a curve that are lowest or highest in each of `most` stretches, so no peak is lost."""
    rows = rows or range(len(y))
    block = math.ceil(len(rows) / most)
    parts = []
    for piece in _pieces(rows, block, 1):
        values = y[piece] if column is None else y[piece, column]
        blocks = _in_blocks(abs(values) if np.iscomplexobj(values) else values, block)
        starts = block * np.arange(len(blocks))
        kept = np.union1d(starts + blocks.argmin(axis=1), starts + blocks.argmax(axis=1))
        parts.append((x[piece][kept], values[kept]))
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def image(array: Any, key: Sequence[int | None], most: int = 1200) -> NDArray[Any]:
    """The plane in which `key` has None, with the value of largest size for each pixel."""
    along, across = (axis for axis, index in enumerate(key) if index is None)
    blocks = [math.ceil(array.shape[axis] / most) for axis in (along, across)]
    where: list[int | slice] = [slice(None) if index is None else index for index in key]
    parts = []
    for rows in _pieces(range(array.shape[along]), blocks[0], array.shape[across]):
        where[along] = rows
        parts.append(_largest(_largest(array[tuple(where)], blocks[0]).T, blocks[1]).T)
    return np.concatenate(parts)


def axes_of(result: Result, field: str) -> tuple[str, ...]:
    """Those that a picture can show: in space, or in momentum."""
    return tuple(name for name in result.dims[field][1:] if name != "component")


def index_of(frame: int, component: int | None) -> tuple[int, ...]:
    """What comes before those axes. Only a mixture has a component."""
    return (frame,) if component is None else (frame, component)


@dataclass
class Plane:
    """Two axes of a field, and where the third is cut if there is one."""

    result: Result
    field: str
    names: tuple[str, str]
    component: int | None = None

    @property
    def normal(self) -> str | None:
        return next((name for name in axes_of(self.result, self.field) if name not in self.names), None)

    def values(self, frame: int, point: dict[str, float]) -> NDArray[Any]:
        """Through the node nearest to `point`, and turned as `imshow` takes it with the origin below."""
        key = [
            None if name in self.names else self._node(name, point)
            for name in axes_of(self.result, self.field)
        ]
        return image(self.result.fields[self.field], [*index_of(frame, self.component), *key]).T

    def place(self, point: dict[str, float]) -> str:
        """Such as "z = 0.5"."""
        if self.normal is None:
            return ""
        return (
            f"{symbol(self.normal)} = {self.result.coords[self.normal][self._node(self.normal, point)]:.4g}"
        )

    def _node(self, name: str, point: dict[str, float]) -> int:
        return int(abs(self.result.coords[name] - point[name]).argmin())


def planes(result: Result, field: str, component: int | None = None) -> list[Plane]:
    return [Plane(result, field, names, component) for names in combinations(axes_of(result, field), 2)]


def peak_of(
    result: Result, field: str, frame: int, component: int | None = None
) -> tuple[dict[str, float], float]:
    """Where a field in 3D is largest, among some of its x planes, and its size there."""
    values, index, names = result.fields[field], index_of(frame, component), axes_of(result, field)
    x = max(spread(values.shape[-3], 256), key=lambda plane: abs(values[*index, plane]).max())
    sizes = abs(values[*index, x])
    node = (x, *np.unravel_index(sizes.argmax(), sizes.shape))
    point = {name: float(result.coords[name][n]) for name, n in zip(names, node, strict=True)}
    return point, float(sizes.max())
