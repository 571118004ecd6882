"""Arrays whose values are not in the host's memory."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray


class DistantArray(NDArrayOperatorsMixin):
    """Stands for an array on a disk or a GPU. NumPy's functions, operators and methods fetch it whole."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def _fetch(self) -> NDArray[Any]:
        raise NotImplementedError

    def _store(self, values: NDArray[Any]) -> None:
        raise ValueError("this array is read-only; change its .copy()")

    def _read_only(self) -> NDArray[Any]:
        """What is written into a copy would be lost in silence."""
        values = self._fetch()
        values.flags.writeable = False
        return values

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of values."""
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The memory that the values take."""
        return self.size * self.dtype.itemsize

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        return self._read_only()[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._fetch())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("the values are not in the host's memory, so they must be copied")
        return np.asarray(self._fetch(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        fetched = (value._fetch() if isinstance(value, DistantArray) else value for value in inputs)
        target, *_ = options.get("out", [None])
        if not isinstance(target, DistantArray):
            return getattr(ufunc, method)(*fetched, **options)
        target._store(getattr(ufunc, method)(*fetched, **options | {"out": target._fetch()}))
        return target

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self._read_only(), name)
