"""Reads result.h5, whose layout docs/output.md describes."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from numpy.typing import NDArray

from undula._distant import DistantArray
from undula._errors import InputError

FORMAT_VERSION = 1


class StoredArray(DistantArray):
    """An array in result.h5. Indexing it with numbers and slices reads that part alone."""

    def __init__(self, dataset: h5py.Dataset, rows: int) -> None:
        """A run that was killed may have left a part of a frame past the first `rows`."""
        self._dataset = dataset
        self.shape = (rows, *dataset.shape[1:])
        self.dtype = dataset.dtype

    def _fetch(self) -> NDArray[Any]:
        return np.asarray(self[:])

    def __getitem__(self, key: Any) -> Any:
        if not self._dataset:
            raise ValueError("the result has been closed; load it again")
        keys = list(key) if isinstance(key, tuple) else [key]
        if not keys or not all(part is ... or _selects_a_block(part) for part in keys):
            return self[keys[0]][None][0, *keys[1:]] if keys and _is_number(keys[0]) else self._fetch()[key]
        if keys[0] is ...:
            keys[:1] = [slice(None)] * (self.ndim - len(keys) + 1)
        if isinstance(keys[0], slice):
            keys[0] = slice(*keys[0].indices(len(self)))
        elif -len(self) <= keys[0] < len(self):
            keys[0] %= len(self)
        else:
            raise IndexError(f"index {keys[0]} is out of bounds for axis 0 with size {len(self)}")
        return self._dataset[tuple(keys)]

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self._fetch(),)

    def __repr__(self) -> str:
        return f"<StoredArray {self.shape} {self.dtype}>"


def _is_number(key: object) -> bool:
    return isinstance(key, int | np.integer) and not isinstance(key, bool)


def _selects_a_block(key: object) -> bool:
    return _is_number(key) or (isinstance(key, slice) and (key.step is None or key.step > 0))


def _unit(dataset: h5py.Dataset) -> str:
    return str(dataset.attrs.get("units", "1"))


class Frames(NamedTuple):
    """As in a `Result`."""

    fields: dict[str, StoredArray]
    dims: dict[str, tuple[str, ...]]
    coords: dict[str, NDArray[Any]]
    units: dict[str, str]


class ResultFile:
    """An open result.h5. It closes with the last array that reads from it."""

    def __init__(self, path: Path) -> None:
        try:
            try:
                self._file = h5py.File(path, "r")
            except BlockingIOError:  # a run is still writing it
                self._file = h5py.File(path, "r", locking=False)
        except OSError as error:
            cause = "it is no HDF5 file" if "signature not found" in str(error) else error
            raise InputError(
                f"{path} cannot be read as a result ({cause}); name the folder that a run wrote"
            ) from None
        version = self._file.attrs.get("undula_format")
        if version is None:
            raise InputError(f"{path} is an HDF5 file, but not a result of Undula's")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and this Undula reads up to {FORMAT_VERSION}; "
                "update Undula"
            )

    def close(self) -> None:
        self._file.close()

    def case(self) -> dict[str, Any]:
        return dict(json.loads(self._file.attrs.get("case", "{}")))

    def case_folder(self) -> str:
        """As seen from the result's."""
        return str(self._file.attrs.get("case_folder", ".."))

    def summary(self) -> dict[str, Any]:
        if "summary" in self._file.attrs:
            return dict(json.loads(self._file.attrs["summary"]))
        return {"solver": self.case().get("solver"), "status": "unfinished", "warnings": []}

    def frames(self) -> Frames:
        datasets = [item for item in self._file.values() if isinstance(item, h5py.Dataset)]
        fields = {item.name[1:]: item for item in _in_order(datasets) if not item.is_scale}
        dims = {name: tuple(axis[0].name[1:] for axis in field.dims) for name, field in fields.items()}
        axes = [name for name in "txyz" if name in self._file]
        axes += [name for names in dims.values() for name in names]
        coords = {name: self._file[name][:] for name in dict.fromkeys(axes)}
        return Frames(
            fields={name: StoredArray(field, len(coords["t"])) for name, field in fields.items()},
            dims=dims,
            coords=coords,
            units={item.name[1:]: _unit(item) for item in datasets},
        )

    def tables(self) -> Iterator[tuple[str, Mapping[str, NDArray[Any] | StoredArray], dict[str, str]]]:
        """Each table's name, its columns and their units."""
        for name, group in self._file.items():
            if isinstance(group, h5py.Group) and name != "VTKHDF":
                datasets = {item.name.rpartition("/")[2]: item for item in _in_order(list(group.values()))}
                columns = {title: StoredArray(item, len(item)) for title, item in datasets.items()}
                yield name, columns, {title: _unit(item) for title, item in datasets.items()}
        if "observables/vortices" in self._file and "vortices" not in self._file:
            units = self._units_of_vortices()
            yield "vortices", {title: np.empty(0) for title in units}, units

    def _units_of_vortices(self) -> dict[str, str]:
        """A condensate that never had a vortex has that table too, but the file has no group for it."""
        observables = self._file["observables"]
        length = _unit(observables["center_x"])
        units = {"t": _unit(observables["t"]), "x": length, "y": length, "charge": "1"}
        return units | ({"component": "1"} if "mass_1" in observables else {})


def _in_order(datasets: list[h5py.Dataset]) -> list[h5py.Dataset]:
    return sorted(datasets, key=lambda dataset: int(dataset.attrs.get("position", 0)))
