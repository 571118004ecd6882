from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn, TypeVar

from numpy.typing import NDArray

from undula._errors import InputError
from undula._inputs import Inputs
from undula._table import Table

if TYPE_CHECKING:
    import xarray
    from matplotlib.figure import Figure

    from undula._stored import ResultFile, StoredArray

_Item = TypeVar("_Item")


class _Named(dict[str, _Item]):
    """A dict that answers a missing name with those that it has."""

    def __init__(self, kind: str, items: dict[str, _Item]) -> None:
        super().__init__(items)
        self._kind = kind

    def __missing__(self, name: str) -> NoReturn:
        raise KeyError(f"there is no {self._kind} {name!r}; the result has {', '.join(self) or 'none'}")


@dataclass(eq=False, repr=False, kw_only=True)
class Result:
    """What a run found. `undula.run` and `undula.load` make one."""

    __module__ = "undula"

    summary: dict[str, Any]
    """As in summary.json."""
    case: dict[str, Any]
    """What was run. A large array or a function in it is only described."""
    tables: dict[str, Table]
    """Such as `observables`, `traces` or `phases`."""
    fields: dict[str, NDArray[Any] | StoredArray]
    """The frames. Those in a folder are read as far as they are indexed."""
    dims: dict[str, tuple[str, ...]]
    """The names of each field's axes, such as ("t", "x", "y"), or ("t", "component", "kx") for a mixture."""
    coords: dict[str, NDArray[Any]]
    """The coordinates along every axis: `t`, then the grid's, then those that only some fields have."""
    units: dict[str, str]
    """Of the fields and the coordinates."""
    folder: Path | None = None
    """Where the files are, if any were written."""
    _file: ResultFile | None = None
    _inputs: Inputs = field(default_factory=Inputs)

    def __post_init__(self) -> None:
        self.tables, self.fields = _Named("table", self.tables), _Named("field", self.fields)

    def plot(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        movie: bool = False,
        frame: int | None = None,
        format: Literal["png", "pdf", "svg"] = "png",
    ) -> dict[str, Figure]:
        """Draws the result, as `undula plot` does, and returns the Matplotlib figures by name.

        Args:
            folder: Where to write them. Without one they are pyplot's, so a notebook or `pyplot.show()`
                shows them.
            movie: Also write all frames as movie.mp4, or without ffmpeg as movie.gif. The folder is then
                that of the result, by default.
            frame: The one to draw, from 0; -1 is the last.
            format: Of the files.
        """
        from undula._pictures import plot

        drawn = plot(self, folder, movie=movie, frame=frame, format=format)
        return {name: figure for name, figure, _ in drawn if figure is not None}

    def to_xarray(self, table: str | None = None) -> xarray.Dataset:
        """The fields as a Dataset with named dimensions and units, or else one of the tables.

        A result without fields gives its main table. Values in a file are read when they are needed.
        """
        from undula._xarray import dataset, table_dataset

        if table is None and not self.fields:
            main = ("phases", "curves", "spectrum", "traces", *self.tables)
            table = next((name for name in main if name in self.tables), None)
        if table is None:
            return dataset({**self.coords, **self.fields}, tuple(self.coords), self.units, self.dims)
        if table not in self.tables:
            raise InputError(
                f"there is no table {table!r}; the result has {', '.join(self.tables) or 'none'}"
            )
        return table_dataset(self.tables[table])

    def close(self) -> None:
        """Closes result.h5 now. Otherwise it stays open while anything can still read from it."""
        if self._file is not None:
            self._file.close()

    def __enter__(self) -> Result:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_file": None}

    def __repr__(self) -> str:
        from undula._describe import describe

        return describe(self)


def load(folder: str | os.PathLike[str]) -> Result:
    """Opens the result in a folder, or its result.h5, without reading its fields or tables.

    A run that was killed or is still going has the status "unfinished", and no more of a summary.
    """
    from undula._stored import ResultFile

    path = Path(folder).expanduser()
    if path.is_dir():
        path /= "result.h5"
        if not path.exists():
            raise InputError(f"{path.parent} holds no result.h5; name the folder that a run wrote")
    elif not path.exists():
        raise InputError(f"{path}: there is no such folder; name the one that a run wrote")
    file = ResultFile(path)
    fields, dims, coords, units = file.frames()
    tables = {name: Table(columns, column_units) for name, columns, column_units in file.tables()}
    home = path.parent.absolute()
    return Result(
        summary=file.summary(),
        case=file.case(),
        tables=tables,
        fields=dict(fields),
        dims=dims,
        coords=coords,
        units=units,
        folder=home,
        _file=file,
        _inputs=Inputs(home / file.case_folder(), path.stat().st_mtime),
    )
