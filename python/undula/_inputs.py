from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Inputs(NamedTuple):
    """Finds the files that a run read again."""

    folder: Path = Path()
    """The case's."""
    time: float = 0
    """Of the run. A file that has been written since is no longer the one that it read."""

    def find(self, name: str) -> Path | None:
        file = self.folder / name
        return file if file.is_file() and file.stat().st_mtime <= self.time else None
