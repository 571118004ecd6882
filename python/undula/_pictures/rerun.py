from __future__ import annotations

import warnings
from typing import Any

from undula._errors import Error
from undula._result import Result
from undula._run import run


def rerun(case: dict[str, Any]) -> Result | None:
    """A part of a result again, at enough points for a curve; None if that fails."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the run itself gave them
            return run(case, device="cpu", progress=False)
    except Error:
        return None
