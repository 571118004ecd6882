"""`scattering.Model`, against whole runs with the same couplings."""

import multiprocessing
import pickle
import resource
import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.optimize
from conftest import ROOT

import undula
from undula.scattering import Model

DATA = """energy,quantity,angle,value,error,group,norm_error
10,1S0,,59.96,0.11,,
100,1S0,,26.78,0.38,,
50,E1,,2.109,0.048,,
50,dsigma,30,14.8,0.1,run 1,0.03
50,dsigma,90,11.6,0.1,run 1,0.03
,a_1S0,,-23.74,0.5,,
"""
CASE = {
    "solver": "scattering",
    "potential": {"preset": "nnlo-opt"},
    "kinematics": {"energies": [1, 50, 200]},
    "channels": {"names": ["1S0", "3S1-3D1"], "j_max": 8},
    "data": {"text": DATA},
}


@pytest.mark.parametrize(
    ("free", "samples"),
    [
        (["C_1S0", "Ct_1S0", "Ct_3S1"], [[2.4, -0.15, -0.16], [2.3, -0.2, -0.1], [-4, 0.7, 2]]),
        (["c3", "cutoff", "regulator_power"], [[-3.9, 500, 6], [-3.5, 380, 4], [-1, 640, 8]]),
    ],
)
def test_each_sample_near_or_far_gives_what_a_run_does(device, free, samples):
    model = Model(CASE, free, device=device)
    phases, theory, residuals = model.phases(samples), model.predict(samples), model.residuals(samples)
    for n, sample in enumerate(samples):
        result = undula.run(CASE, {"potential.couplings": dict(zip(free, sample, strict=True))})
        for wave, expected in result.summary["phases"].items():  # each is within 1e-5 degrees of the truth
            np.testing.assert_allclose(phases[wave][n], expected, atol=2e-5)
        np.testing.assert_allclose(theory[n], result.tables["residuals"]["theory"], rtol=2e-6, atol=2e-5)
        np.testing.assert_allclose(residuals[n], result.tables["residuals"]["residual"], rtol=1e-5, atol=1e-3)
        assert model.chi2(sample) == pytest.approx(result.summary["data"]["chi2"], rel=1e-4)
        assert model.chi2(sample) == model.chi2(samples)[n] == -2 * model.log_posterior(sample)
    np.testing.assert_allclose((model.residuals(samples, groups=True) ** 2).sum(axis=1), model.chi2(samples))


def test_a_large_batch_is_its_samples_one_by_one(device):
    model = Model(CASE, ["Ct_1S0", "C_1S0"], device=device)
    samples = model.start * np.random.default_rng(0).normal(1, 0.2, (3, 33_333, 2))
    chi2 = model.chi2(samples)
    assert chi2.shape == (3, 33_333)
    assert [model.chi2(sample) for sample in samples[2, ::3000]] == list(chi2[2, ::3000])
    assert model.predict(np.empty((0, 2))).shape == (0, 6)


def test_samples_may_be_named_and_one_coupling_needs_no_column():
    model = Model(CASE, ["Ct_1S0", "C_1S0"])
    assert model.chi2({"C_1S0": [2.4], "chi2": [0], "Ct_1S0": [-0.15]}) == model.chi2([[-0.15, 2.4]])
    single = Model(CASE, ["C_1S0"])
    assert single.chi2([2.3, 2.4])[1] == single.chi2(2.4) == single.chi2([2.4])


def test_a_bad_sample_spoils_only_itself_and_priors_count():
    priors = {"c3": {"normal": [-4, 0.5]}, "cutoff": {"uniform": [450, 550]}}
    model = Model(CASE | {"posterior": {"priors": priors}}, ["cutoff", "c3"])
    samples = [[500, -3], [np.nan, -3], [-1, -3], [500, np.inf], [551, -3]]
    np.testing.assert_allclose(
        model.log_posterior(samples), [-model.chi2(samples[0]) / 2 - 2, *[-np.inf] * 4]
    )
    assert np.isinf(model.chi2(samples)).tolist() == [False, True, True, True, False]
    assert np.isnan(model.phases(samples)["1S0"]).all(axis=1).tolist() == [False, True, True, True, False]


def test_a_mesh_that_is_too_coarse_draws_a_warning():
    model = Model(CASE | {"mesh": {"points": 10}}, ["c3"])
    with pytest.warns(undula.UndulaWarning, match="mesh is off"):
        model.chi2(model.start)


def test_scipy_finds_the_fit_of_the_program():
    case = undula.example("calibration") | {"scan": None, "posterior": None}
    model = Model(case)
    fit = undula.run(case).summary["fit"]
    found = scipy.optimize.least_squares(model.residuals, model.start, x_scale="jac")
    assert 2 * found.cost == pytest.approx(fit["chi2"], abs=1e-3)
    for name, value in zip(model.free, found.x, strict=True):
        assert abs(value - fit["values"][name]) < 0.03 * fit["errors"][name]


def test_the_example_samples_the_programs_posterior_with_emcee():
    draws = runpy.run_path(ROOT / "examples" / "calibrate_with_emcee.py")["main"]()
    posterior = undula.run(undula.example("calibration"), {"scan.count": 1}).summary["posterior"]
    mean, sd = (np.array(list(posterior[key].values())) for key in ("mean", "sd"))
    assert (abs(draws.mean(axis=0) - mean) < 0.2 * sd).all()  # emcee has some 1000 effective draws
    np.testing.assert_allclose(draws.std(axis=0), sd, rtol=0.15)


def test_a_pickle_needs_no_file_and_serves_a_forked_pool(program):
    data = program.folder / "data.csv"
    data.write_text(DATA, encoding="utf-16")
    model = Model(CASE | {"data": {"file": "data.csv"}}, ["c3", "Ct_1S0"], threads=2)
    data.unlink()
    samples = model.start * np.random.default_rng(0).normal(1, 0.01, (4, 50, 2))
    expected = model.chi2(samples)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).chi2(samples), expected)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        np.testing.assert_array_equal(pool.map_async(model.chi2, samples).get(timeout=60), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Model(CASE), "free="),
        (lambda: Model(CASE, "c3"), "free.*list"),
        (lambda: Model(CASE, ["c33"]), "did you mean"),
        (lambda: Model(CASE, ["c3", "c3"]), "twice"),
        (lambda: Model(undula.example("local-potential"), ["c3"]), "preset"),
        (lambda: Model(CASE, ["c3", "c4"]).chi2(np.ones((2, 3))), r"\(2, 3\).*c3, c4"),
        (lambda: Model(CASE, ["c3"]).chi2([1j]), "complex"),
        (lambda: Model(CASE | {"data": None}, ["c3"]).chi2([1]), r"\[data\]"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(undula.InputError, match=message):
        call()


def test_what_would_not_fit_in_memory_is_refused_and_the_model_lives_on():
    model = Model(CASE | {"kinematics": {"energies": np.linspace(1, 300, 10**5).tolist()}}, ["c3"], threads=1)
    with pytest.raises(undula.InputError, match=r"samples: .* TiB .* fewer at a time"):
        model.phases(np.full(10**7, -3.9))

    limits = resource.getrlimit(resource.RLIMIT_AS)
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + 2**30, limits[1]))
    try:
        with pytest.raises(undula.InputError, match=r"of host memory.*fewer energies"):
            model.phases(model.start)
        assert model.chi2(model.start) == Model(CASE, ["c3"], threads=1).chi2(model.start)
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)
