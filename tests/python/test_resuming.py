"""Checkpoints and sweeps through the package, and the results that earlier releases have written."""

import tomllib

import numpy as np
import pytest
from conftest import PLANE, ROOT

import undula


def test_a_run_with_arrays_and_functions_goes_on(tmp_path):
    case = tomllib.loads(PLANE)
    case["model"]["potential"] = lambda x, y: 0.1 * x * y
    case["initial"]["psi"] = np.exp(
        -np.add.outer(np.linspace(-8, 8, 48) ** 2, np.linspace(-6, 6, 40) ** 2) / 2
    )
    unbroken = undula.run(case)
    stopped = undula.run(case, out=tmp_path, max_walltime=1e-9)
    assert stopped.summary["status"] == "stopped"
    where_stopped = stopped.fields["psi"][0]
    with pytest.raises(undula.InputError, match=r"model\.potential.*force=True in place of resume=True"):
        undula.run(case, {"model.potential": lambda x, y: 0.2 * x * y}, out=tmp_path, resume=True)
    for _ in range(2):  # the second finds it done
        result = undula.run(case, out=tmp_path, resume=True, max_walltime="1h")
        np.testing.assert_array_equal(result.fields["psi"][:], unbroken.fields["psi"])
        np.testing.assert_array_equal(
            result.tables["observables"]["mu"], unbroken.tables["observables"]["mu"]
        )
    np.testing.assert_array_equal(stopped.fields["psi"][0], where_stopped)
    assert stopped.coords["t"][-1] == stopped.tables["observables"]["t"][-1] < 0.2
    with pytest.raises(undula.InputError, match="out="):
        undula.run(case, resume=True)


def test_a_sweep_needs_no_folder_and_has_a_picture(tmp_path):
    sweep = {"model.trap.1": [1.5, 2], "model.contact": np.linspace(0, 2, 3), "warm_start": True}
    result = undula.run(tomllib.loads(PLANE) | {"sweep": sweep, "ground_state": {}})
    energies = result.tables["sweep"]["ground_state.energy"]
    np.testing.assert_allclose(energies[[0, 3]], np.pi * np.array([1.25, 1.5]), rtol=1e-9)
    figure = result.plot(tmp_path)["sweep"]
    assert [len(line.get_xdata()) for line in figure.axes[0].lines] == [3, 3]


@pytest.mark.filterwarnings("ignore::undula.UndulaWarning")
@pytest.mark.parametrize(
    ("name", "field", "table"), [("condensate", "psi", "observables"), ("wave", "u", "traces")]
)
def test_a_result_of_format_1_opens(name, field, table):
    stored = undula.load(ROOT / "tests" / "format-1" / name)
    fresh = undula.run(ROOT / "tests" / "format-1" / f"{name}.toml", device="cpu")
    assert (stored.summary["status"], stored.summary["format_version"]) == ("stopped", 1)
    frames = len(stored.coords["t"]) - 1  # the last is that of the stop
    assert frames > 0
    np.testing.assert_allclose(stored.fields[field][:frames], fresh.fields[field][:frames], atol=1e-12)
    assert list(stored.tables[table]) == list(fresh.tables[table])
