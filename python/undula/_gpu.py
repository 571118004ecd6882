"""Arrays in a GPU's memory: ours, and those of CuPy, PyTorch and JAX."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from undula._distant import DistantArray
from undula._library import core

_DLPACK_CPU, _DLPACK_CUDA = 1, 2


class GpuArray(DistantArray):
    """Values in a GPU's memory, which are complete and belong to this object alone.

    `cupy.from_dlpack(a)`, `torch.from_dlpack(a)` and `jax.numpy.from_dlpack(a)` take them without a copy.
    Anything of NumPy's, such as `abs(a)`, `a[0]` or `numpy.asarray(a)`, works on a copy on the host.
    """

    __module__ = "undula"

    def __init__(self, memory: core.GpuMemory) -> None:
        self._memory = memory
        self.shape = tuple(memory.shape)
        self.dtype = np.dtype(memory.dtype)

    def _fetch(self) -> NDArray[Any]:
        return self._memory.download()

    def _store(self, values: NDArray[Any]) -> None:
        self._memory.upload(values)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, self._memory.ordinal

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if dl_device is not None and dl_device[0] == _DLPACK_CPU and copy is not False:
            return self._fetch().__dlpack__(max_version=max_version)
        return self._memory.exported().__dlpack__(max_version=max_version, dl_device=dl_device, copy=copy)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": (self._memory.address, False),
            "version": 3,
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self._fetch(),)

    def __repr__(self) -> str:
        return f"<GpuArray {self.shape} {self.dtype} on CUDA device {self._memory.ordinal}>"


def wrapped(values: NDArray[Any] | core.GpuMemory) -> NDArray[Any] | GpuArray:
    return GpuArray(values) if isinstance(values, core.GpuMemory) else values


def is_on_gpu(value: Any) -> bool:
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] == _DLPACK_CUDA


def dense(array: Any) -> Any:
    """Another library's array as DLPack can hand it over, with the last index fastest."""
    if hasattr(array, "resolve_conj"):  # PyTorch
        return array.detach().resolve_conj().resolve_neg().contiguous()
    if hasattr(array, "toDlpack"):  # CuPy
        return array.astype(array.dtype, order="C", copy=False)
    return array


def to_host(array: Any) -> NDArray[Any]:
    return core.download(dense(array))


def in_the_library_of(model: Any, array: GpuArray) -> Any:
    """`array` as one of the kind that `model` is, where that is known."""
    library = sys.modules.get(type(model).__module__.partition(".")[0])
    if not hasattr(library, "from_dlpack") and hasattr(model, "__array_namespace__"):
        library = model.__array_namespace__()
    return library.from_dlpack(array) if library and hasattr(library, "from_dlpack") else array
