from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Inputs(NamedTuple):
    """Finds the files that a run read again. Its case names them from a folder that no result records."""

    folders: tuple[Path, ...] = ()
    """Where the case may have been."""
    time: float = 0
    """Of the run. A file that has been written since is no longer the one that it read."""

    def find(self, name: str) -> Path | None:
        file = next((folder / name for folder in self.folders if (folder / name).is_file()), None)
        return file if file and file.stat().st_mtime <= self.time else None
