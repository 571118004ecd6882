from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from undula._case import Precision, to_array, to_integer, to_resources
from undula._errors import InputError
from undula._gpu import GpuArray, dense, in_the_library_of, is_on_gpu
from undula._library import core


def fft(
    array: Any,
    *,
    inverse: bool = False,
    real: bool = False,
    axes: int | Sequence[int] | None = None,
    norm: Literal["backward", "ortho", "forward", "none"] | None = "backward",
    length: int | None = None,
    device: str = "auto",
    threads: int | None = None,
    precision: Precision | None = None,
    tune: bool = False,
) -> Any:
    """NumPy's `fftn`, `ifftn`, `rfftn` or `irfftn`, on all cores or a GPU. The input is never altered.

    >>> fft([1, 1, 1, 1], real=True).real
    array([4., 0., 0.])

    Args:
        array: An array of CuPy, PyTorch or JAX on a GPU is transformed there, in its own precision, into
            one of its own kind. Any other gives a NumPy array.
        inverse: The inverse transform.
        real: From real values to half a spectrum along the last of `axes`, or with `inverse` back.
        axes: Those to transform, by default all. The others are a batch.
        norm: As in NumPy; "none" scales neither direction.
        length: Of a real result along the last of `axes`, by default 2 (bins - 1).
        device: For an array on the host: "cpu", "gpu", "gpu:N" or "auto".
        threads: On the CPU; by default, every core that the process may use.
        precision: By default that of the array, and "f64" for integers.
        tune: Take seconds to find faster code for this shape. What is found is kept on disk.
    """
    if (norm or "backward") not in core.Norm.__members__:
        raise InputError(f'norm is {norm!r}; it must be "backward", "ortho", "forward" or "none"')
    if length is not None and not (real and inverse):
        raise InputError("only the result of real=True with inverse=True has a length to choose")
    on_gpu = is_on_gpu(array)
    values = dense(array) if on_gpu else to_array(array, "array")
    shape = list(values.shape)
    listed = [] if axes is None else [to_integer(axis, "an axis") for axis in np.ravel(axes).tolist()]
    if axes is not None and not listed:
        raise InputError("axes is empty; name at least one, or leave it out for all")
    chosen = core.resolve_axes(listed, shape)

    kind = str(values.dtype if on_gpu else values.dtype.name).rpartition(".")[2]
    takes_reals = real and not inverse
    if takes_reals and kind.startswith("complex"):
        raise InputError("the array is complex; leave out real=True, or add inverse=True for half a spectrum")
    precision = precision or ("f32" if kind in ("float16", "float32", "complex64") else "f64")
    wanted = np.dtype(("fd" if takes_reals else "FD")[precision != "f32"])
    if real and inverse:
        last = chosen[-1]
        shape[last] = 2 * (shape[last] - 1) if length is None else to_integer(length, "length")
        if shape[last] < 1:
            raise InputError(f"the real result would have {shape[last]} points; give a positive length")
        values = _with_bins(values, last, shape[last] // 2 + 1, on_gpu)
    values = _converted_on_gpu(values, wanted) if on_gpu else np.require(values, wanted, ["C", "A"])

    home = array.__dlpack_device__()[1] if on_gpu else -1
    plan = _plan(
        tuple(shape),
        tuple(chosen),
        bool(real),
        norm or "backward",
        bool(tune),
        device,
        threads,
        precision,
        home,
    )
    transformed = plan(values, bool(inverse))
    if isinstance(transformed, core.GpuMemory):
        return in_the_library_of(array, GpuArray(transformed))
    return transformed


@functools.lru_cache(maxsize=4)
def _plan(
    shape: tuple[int, ...],
    axes: tuple[int, ...],
    real: bool,
    norm: str,
    tune: bool,
    device: str,
    threads: int | None,
    precision: str,
    home: int,
) -> core.Transform:
    resources = to_resources(device, threads, precision)
    return core.Transform(shape, axes, real, core.Norm[norm], tune, resources, home)


def _with_bins(values: Any, axis: int, bins: int, on_gpu: bool) -> NDArray[Any]:
    """Cuts off the highest bins or adds zeros, as NumPy does."""
    missing = bins - values.shape[axis]
    if missing == 0:
        return values  # type: ignore[no-any-return]
    if on_gpu:
        raise InputError(f"that length needs {bins} bins, but the array has {values.shape[axis]}")
    padding = [(0, max(missing, 0) * (a == axis)) for a in range(values.ndim)]
    return np.pad(values[(slice(None),) * axis + (slice(bins),)], padding)


def _converted_on_gpu(values: Any, dtype: np.dtype[Any]) -> Any:
    if str(values.dtype).rpartition(".")[2] == dtype.name:
        return values
    if isinstance(values, GpuArray):
        raise InputError(f"the array is {values.dtype}, but this transform takes {dtype}; convert it first")
    if hasattr(values, "astype"):
        return values.astype(dtype)
    return values.to(getattr(sys.modules["torch"], dtype.name))
