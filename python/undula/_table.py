from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas

    from undula._stored import StoredArray


class Table(Mapping[str, NDArray[np.float64]]):
    """Columns of numbers by name, as NumPy arrays. One in a file is read when it is asked for.

    A wave's traces are one array `u`, indexed (t, receiver).
    """

    __module__ = "undula"

    units: dict[str, str]
    """The unit of each column."""

    def __init__(self, columns: Mapping[str, NDArray[Any] | StoredArray], units: dict[str, str]) -> None:
        self._columns = dict(columns)
        self.units = units

    @property
    def rows(self) -> int:
        """The length of the columns."""
        return len(next(iter(self._columns.values()), ()))

    def to_pandas(self) -> pandas.DataFrame:
        """The table as a DataFrame. Traces get a column for each receiver, as in their CSV file."""
        import pandas

        first = next(iter(self))
        if (family := self._family()) is None:
            return pandas.DataFrame(dict(self))
        members = {f"{family}{n}": column for n, column in enumerate(self[family].T)}
        return pandas.DataFrame({first: self[first]} | members)

    def _lazy(self, name: str) -> NDArray[Any] | StoredArray:
        """A column that is read only as far as it is indexed."""
        if name not in self._columns:
            raise KeyError(f"there is no column {name!r}; the table has {', '.join(self)}")
        return self._columns[name]

    def _family(self) -> str | None:
        return next((name for name, column in self._columns.items() if column.ndim == 2), None)

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        return np.asarray(self._lazy(name))

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        shown = [0, 1, 2, None, -2, -1] if self.rows > 8 else range(self.rows)
        lines = []
        for name, column in self._columns.items():
            title = name if self.units[name] in ("", "1") else f"{name} [{self.units[name]}]"
            if column.shape == (self.rows,):
                values = " ".join("..." if row is None else f"{column[row]:.6g}" for row in shown)
            else:
                values = f"an array of shape {column.shape}"
            lines.append((title, values))
        width = max((len(title) for title, _ in lines), default=0)
        return "\n".join([f"<Table of {self.rows} rows>", *(f"  {a:<{width}}  {b}" for a, b in lines)])
