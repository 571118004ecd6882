"""A chiral potential as a function of its couplings, for samplers and optimisers."""

from __future__ import annotations

import functools
import pickle
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from undula._case import CaseLike, to_array, to_case, to_resources, to_value
from undula._errors import InputError
from undula._library import core
from undula._progress import Observer, ProgressOption

__all__ = ["Model"]


class Model:
    """The phases, predictions and chi-squared of a "scattering" case, for many samples of some couplings.

    Each method takes `samples` with a row for each and the columns of `free`, and its result has a row for
    each too. One sample alone, as SciPy passes it, gives one row or one number. A sample is bad if it is
    not finite or lies outside the couplings' limits.

    Every sample is solved on a mesh that is converged for couplings like it. A model can be pickled, with
    its data, and so sent to a pool of processes.

    >>> import undula
    >>> model = Model(undula.example("calibration"), free=["Ct_1S0", "C_1S0"])
    >>> model.chi2([model.start, 1.01 * model.start]).shape
    (2,)
    """

    free: list[str]
    """The couplings that vary."""
    units: list[str]
    """Their units."""
    start: NDArray[np.float64]
    """Their values in the case."""
    energies: NDArray[np.float64]
    """Of `phases`, in MeV: those of the case, or else of its data."""
    data: dict[str, NDArray[Any]]
    """The `quantity`, `energy`, `angle`, `value` and `error` of each row of the data."""

    def __init__(
        self,
        case: CaseLike,
        free: Sequence[str] | None = None,
        *,
        set: Mapping[str, Any] | None = None,
        device: str = "auto",
        threads: int | None = None,
        progress: ProgressOption = None,
    ) -> None:
        """Reads the case and its data.

        Args:
            case: As for `undula.run`. Its `[posterior.priors]` are those of `log_posterior`.
            free: By default, those of the case's `[posterior]` or `[fit]`.
            set: As for `undula.run`.
            device: "auto" is the CPU, which is faster for the batches of most samplers.
            threads: On the CPU; by default, every core that the process may use.
            progress: As for `undula.run`.
        """
        description = to_case(case, set)
        self._observer = Observer(progress)
        if isinstance(free, str):
            raise InputError(f"free must be a list of names, as in {[free]}")
        names = None if free is None else to_value(free, "free")
        resources = to_resources(device, threads, "f64")
        self._predictor = core.Predictor(description, names, resources, self._observer)
        self._describe()
        self._recipe = pickle.dumps((_self_contained(description), self.free, device, threads))

    def _describe(self) -> None:
        facts = self._predictor.describe()
        self.free, self.units, self._waves = facts["free"], facts["units"], facts["waves"]
        self.start, self.energies = np.array(facts["start"]), np.array(facts["energies"])
        titles = ["quantity", "energy", "angle", "value", "error"]
        self.data = {title: np.array([row[n] for row in facts["rows"]]) for n, title in enumerate(titles)}

    def phases(self, samples: ArrayLike) -> dict[str, NDArray[np.float64]]:
        """For each wave of the case's channels, (sample, energy) in degrees on Levinson's branch."""
        values = self._evaluate(core.Output.phases, samples)
        by_wave = values.reshape(*values.shape[:-1], len(self._waves), len(self.energies))
        return {wave: by_wave[..., n, :] for n, wave in enumerate(self._waves)}

    def predict(self, samples: ArrayLike) -> NDArray[np.float64]:
        """The theory for (sample, data row), without a group's normalisation; NaN for a bad sample."""
        return self._evaluate(core.Output.predictions, samples)

    def residuals(self, samples: ArrayLike, *, groups: bool = False) -> NDArray[np.float64]:
        """(N theory - value)/error for (sample, data row), with each group at its best normalisation N.

        With `groups`, (N - 1)/norm_error follows for each group, and the squares then add up to `chi2`.
        """
        values = self._evaluate(core.Output.residuals, samples)
        return values if groups else values[..., : len(self.data["value"])]

    def chi2(self, samples: ArrayLike) -> Any:
        """Chi-squared, not reduced; infinite for a bad sample."""
        return self._evaluate(core.Output.chi2, samples)[..., 0][()]

    def log_posterior(self, samples: ArrayLike) -> Any:
        """-chi2/2 plus the priors' logarithms, without constants; -inf for a bad sample."""
        return self._evaluate(core.Output.log_posterior, samples)[..., 0][()]

    def _evaluate(self, output: core.Output, samples: Any) -> NDArray[np.float64]:
        titles = getattr(samples, "columns", samples if isinstance(samples, Mapping) else ())
        if any(name in titles for name in self.free):
            if missing := [name for name in self.free if name not in titles]:
                raise InputError(f"samples: they have no column {missing[0]}")
            samples = np.stack([samples[name] for name in self.free], axis=-1)
        array = to_array(samples, "samples")
        if len(self.free) == 1 and array.ndim < 2 and array.shape != (1,):
            array = array[..., None]
        if array.dtype.kind == "c":
            raise InputError("samples: they are complex, but couplings are real")
        if array.shape[-1:] != (len(self.free),):
            raise InputError(
                f"samples: their shape is {array.shape}, but they need a row for each, "
                f"and a column for each of {', '.join(self.free)}"
            )
        rows = np.require(array, float, ["C", "A"]).reshape(-1, len(self.free))
        with self._observer:
            values = self._predictor.evaluate(output, rows, self._observer)
        return values.reshape(*array.shape[:-1], values.shape[1])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_predictor", "_observer")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _observer=Observer(False), _predictor=_rebuilt(state["_recipe"]))

    def __repr__(self) -> str:
        rows, device = len(self.data["value"]), self._predictor.device().upper()
        return f"<undula.scattering.Model of {', '.join(self.free)}: {rows} rows of data, on the {device}>"


def _self_contained(description: core.Case) -> dict[str, Any]:
    settings = description.settings()
    settings.pop("scan", None)
    if "file" in settings.get("data", {}):
        file = Path(description.folder, settings["data"]["file"])
        settings["data"] = {"text": file.read_bytes()} if file.is_file() else settings["data"]
    return settings


@functools.lru_cache(maxsize=4)
def _rebuilt(recipe: bytes) -> core.Predictor:
    """A pool sends the model along with every batch, and its tables should be made only once."""
    settings, free, device, threads = pickle.loads(recipe)
    return core.Predictor(core.Case(settings, ""), free, to_resources(device, threads, "f64"), _Deaf())


class _Deaf:
    """The case's warnings were given when it was first read."""

    def warn(self, message: str) -> None:
        pass
