"""Calibrates the S-wave contacts of NNLO_opt with other people's tools: SciPy's optimiser, and emcee.

It needs `pip install scipy emcee`. `undula example calibration` prints the case.
"""

import emcee
import numpy as np
import scipy.optimize
from numpy.typing import NDArray

import undula

WALKERS, STEPS, WARM_UP = 64, 2000, 500


def main() -> NDArray[np.float64]:
    model = undula.scattering.Model(undula.example("calibration"))

    fit = scipy.optimize.least_squares(model.residuals, model.start, x_scale="jac")
    covariance = np.linalg.inv(fit.jac.T @ fit.jac)
    print(f"chi2 = {model.chi2(fit.x):.2f} for {len(fit.fun)} rows")

    # With `vectorize`, emcee hands over half of its walkers at a time.
    sampler = emcee.EnsembleSampler(WALKERS, len(model.free), model.log_posterior, vectorize=True)
    start = np.random.default_rng(0).multivariate_normal(fit.x, covariance, WALKERS)
    sampler.random_state = np.random.RandomState(0).get_state()
    sampler.run_mcmc(start, STEPS)

    draws: NDArray[np.float64] = sampler.get_chain(discard=WARM_UP, flat=True)
    for name, unit, values in zip(model.free, model.units, draws.T, strict=True):
        print(f"{name:>10} = {values.mean():9.5f} +- {values.std():.5f}  [{unit}]")
    return draws


if __name__ == "__main__":
    main()
