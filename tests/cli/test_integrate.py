"""The command `integrate`: what it takes, what it prints, and how it ends."""

import json
import math
import re

import pytest


def integral(undula, *words, status=0):
    return json.loads(undula("integrate", *words, "--json", status=status).stdout)


@pytest.mark.parametrize(
    ("words", "exact"),
    [
        (["-t^2", "t=-1:2"], -3),
        (["r*exp(-r^2)", "r=0:inf", "phi=-pi:pi"], math.pi),
        (["exp(a*x)", "x=-Inf:0", "--set", "constants.a=4"], 0.25),
        (["sin(x)", "x=pi:0", "--rule", "boole", "--atol", "0", "--max-evaluations", "1e5"], -2),
    ],
)
def test_a_formula_is_integrated_as_typed(undula, device, words, exact):
    found = integral(undula, *words, "--device", device)
    assert (found["converged"], found["device"]) == (True, device)
    assert abs(found["value"] - exact) <= found["error"] <= 1e-10 * max(1, abs(exact))
    assert [path.name for path in undula.folder.iterdir()] == ["plane.toml"]


def test_the_value_is_printed_in_full(undula):
    printed = undula("integrate", "4/(1 + x^2)", "x=0:1").stdout
    assert re.search(r"^value +3\.14159265358979$", printed, re.MULTILINE)


def test_a_value_below_the_default_tolerance_is_warned_of(undula):
    assert "atol" in integral(undula, "1e-34*exp(-x)*cos(x)", "x=0:inf")["warnings"][0]
    assert integral(undula, "sin(x)", "x=-5:5")["warnings"] == []


def test_a_fixed_grid_claims_no_convergence(undula):
    found = integral(undula, "x^2", "x=0:1", "--rule", "trapezoid", "--intervals", "2")
    assert [found[key] for key in ("value", "error", "converged", "evaluations")] == [0.375, None, None, 3]


def test_a_miss_is_status_1_and_keeps_its_estimate(undula, device):
    words = ["sin(exp(x) + exp(y))", "x=0:5", "y=0:5", "--rule", "midpoint", "--max-evaluations", "2e7"]
    found = integral(undula, *words, "--device", device, status=1)
    assert (found["status"], found["converged"]) == ("failed", False)
    assert 1e-10 < abs(found["value"] + 0.43067614692217996) <= found["error"] < 1e-2
    assert "20000000 evaluations" in found["failure"]
    assert integral(undula, "1/x", "x=0:1", "--device", device, status=1)["value"] is None


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["x*y", "x=0:1"], "needs limits"),
        (["x", "*", "y", "x=0:1"], "in quotes"),
        (["x", "x=0,1"], "x=0:1"),
        (["x", "x=0:1", "x=0:2"], "twice"),
        (["y", "x=0:1", "y=0:x"], "cannot use the variable x"),
        (["pi", "pi=0:1"], "choose another"),
        (["x", "x=0:1", "--rule", "simson"], "simpson"),
        (["x", "x=0:1", "--rule", "simpson", "--intervals", "5"], "multiple of 2"),
        (["x", "x=0:1", "--atol", "-1"], "atol"),
        (["1", *[f"{name}=0:1" for name in "abcdefg"]], "1 to 6"),
    ],
)
def test_a_bad_integral_is_status_2(undula, words, cause):
    assert cause in undula("integrate", *words, status=2).stderr
