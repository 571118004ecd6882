"""Hands arrays to xarray, which is optional, without reading those that are in a file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from undula._distant import DistantArray
from undula._table import Table

try:
    import xarray
    from xarray.backends import BackendArray
    from xarray.core import indexing
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("to_xarray needs xarray; install it with: pip install xarray") from error


class _Backend(BackendArray):
    def __init__(self, array: DistantArray) -> None:
        self.array, self.shape, self.dtype = array, array.shape, array.dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(
            key, self.shape, support, lambda at: np.asarray(self.array[at])
        )


def dataset(
    arrays: Mapping[str, NDArray[Any] | DistantArray],
    dimensions: tuple[str, ...],
    units: Mapping[str, str],
    own: Mapping[str, tuple[str, ...]] | None = None,
) -> xarray.Dataset:
    """An array that is named after a dimension is its coordinate. Any other has its `own`, or the first."""

    def variable(name: str, array: NDArray[Any] | DistantArray) -> xarray.Variable:
        attributes = {"units": units[name]}
        if name in dimensions:
            return xarray.Variable((name,), np.asarray(array), attributes)
        data = indexing.LazilyIndexedArray(_Backend(array)) if isinstance(array, DistantArray) else array
        return xarray.Variable(own[name] if own else dimensions[: array.ndim], data, attributes)

    return xarray.Dataset({name: variable(name, array) for name, array in arrays.items()})


def table_dataset(table: Table) -> xarray.Dataset:
    """Along the table's first column, or its first two if they span a grid."""
    names = list(table)
    columns = {name: table._lazy(name) for name in names}
    if table._family() is not None:
        return dataset(columns, (names[0], names[-1]), table.units)
    outer = table[names[0]]
    length = (int((outer != outer[0]).argmax()) or table.rows) if table.rows else 0
    if length > 1 and table.rows % length == 0:
        grid = {name: column.reshape(-1, length) for name, column in table.items()}
        axes = {names[0]: grid[names[0]][:, 0], names[1]: grid[names[1]][0]}
        if (axes[names[0]] == grid[names[0]].T).all() and (grid[names[1]] == axes[names[1]]).all():
            return dataset(grid | axes, tuple(axes), table.units)
    return dataset(columns, (names[0],), table.units)
