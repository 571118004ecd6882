"""Loads the compiled library, and says what to install if the system lacks one that it needs."""

import os
import re

# For each library that the module links, the Debian or Ubuntu package that brings it in any release.
_PACKAGES = {
    "libfftw3": "libfftw3-dev",
    "libfmt": "libfmt-dev",
    "libgomp": "libgomp1",
    "libhdf5": "libhdf5-dev",
    "libsndfile": "libsndfile1",
    "libtomlplusplus": "libtomlplusplus-dev",
}


def advice(reason: str) -> str:
    """What to do about the loader's complaint. It names only the first library that it misses."""
    if missing := re.match(r"(\S+): cannot open shared object", reason):
        return (
            f"Undula needs the system library {missing[1]}. On Debian or Ubuntu:\n"
            f"  sudo apt-get install {' '.join(_PACKAGES.values())}\n"
            "If it is there in another version, or you have no root, build Undula on this machine:\n"
            "  conda env create -f environment.yml"
        )
    return f"Undula's compiled library cannot be loaded ({reason}); build it here, with `pip install .`"


try:
    import undula._core as core
except ImportError as error:
    raise ImportError(advice(str(error)), name="undula") from None

os.register_at_fork(before=core.dismiss_threads)

__all__ = ["core"]
