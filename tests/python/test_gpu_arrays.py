"""Arrays that stay on the GPU, with each library that is installed."""

import numpy as np
import pytest
from conftest import PLANE

import undula


@pytest.fixture(params=["cupy", "torch", "jax.numpy"])
def library(request, monkeypatch):
    """The module, how it takes a NumPy array to the GPU, and how it gives an array's address."""
    if not undula.info()["gpu"]["cards"]:
        pytest.skip("there is no GPU")
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    monkeypatch.setenv("JAX_ENABLE_X64", "1")
    xp = pytest.importorskip(request.param)
    if request.param == "torch":
        return xp, lambda a: xp.tensor(a, device="cuda"), lambda a: a.data_ptr()
    return xp, xp.asarray, lambda a: a.data.ptr if request.param == "cupy" else a.unsafe_buffer_pointer()


def on_host(array):
    return np.array(array.tolist())


def test_a_state_goes_out_without_a_copy_and_comes_back(library):
    xp, _, address = library
    sim = undula.gpe.Simulation(PLANE, device="gpu")
    psi = sim.psi
    assert isinstance(psi, undula.GpuArray)
    before = np.from_dlpack(psi, device="cpu")
    theirs = xp.from_dlpack(psi)
    assert address(theirs) == psi.__cuda_array_interface__["data"][0]
    del psi
    sim.advance_to(0.1)
    sim.psi = xp.conj(theirs)
    np.testing.assert_array_equal(sim.psi, before.conj())
    sim.psi = abs(theirs)
    np.testing.assert_allclose(sim.psi, abs(before), atol=1e-15)
    with pytest.raises(undula.InputError, match="mass"):
        sim.psi = theirs * np.nan
    with pytest.raises(undula.InputError, match="shape"):
        sim.psi = theirs.T
    del sim
    np.testing.assert_array_equal(on_host(theirs), before)


def test_a_case_may_hold_their_arrays(library):
    _, to_gpu, _ = library
    potential = np.random.default_rng(0).random((40, 48)) / 100
    for values in (potential, potential > 0, np.ones((40, 48), "i4")):
        expected = undula.run(PLANE, {"model.potential": values.T}).summary["final"]
        assert undula.run(PLANE, {"model.potential": to_gpu(values).T}).summary["final"] == expected


@pytest.mark.parametrize(("dtype", "real"), [("f8", True), ("f4", False), ("c16", False)])
def test_a_transform_stays_on_the_gpu(library, dtype, real):
    _, to_gpu, _ = library
    values = np.random.default_rng(0).normal(size=(30, 64)).astype(dtype)
    theirs = to_gpu(values).T
    modes = undula.fft(theirs, real=real)
    assert type(modes) is type(theirs)
    tolerance = 1000 * np.finfo(dtype).eps
    np.testing.assert_allclose(
        on_host(modes), (np.fft.rfftn if real else np.fft.fftn)(values.T), atol=tolerance
    )
    np.testing.assert_allclose(on_host(undula.fft(modes, real=real, inverse=True)), values.T, atol=tolerance)
