"""Times the step of bench_condensate in JAX and CuPy, on a GPU, and prints a Markdown table.

Both use the library FFT with fused pointwise kernels, half steps merged, and tables made beforehand.
"""

import os
import statistics
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # leaves memory for CuPy

import cupy
import jax
import jax.numpy as jnp
from cupyx.scipy import fft

jax.config.update("jax_enable_x64", True)

HALF_LENGTH, CONTACT, DIPOLAR, DT = 8.0, 20.0, 10.0, 1e-4
STEPS, ROUNDS = 20, 7
CASES = [
    (256, 3, True),
    (256, 3, False),
    (64, 3, False),
    (128, 3, False),
    (192, 3, False),
    (512, 3, False),
    (2048, 2, False),
]

Array = Any


def tables(xp: ModuleType, points: int, rank: int, dipolar: bool) -> tuple[Array, Array, Array, Array]:
    """The initial state, the trap, the kinetic propagator, and the padded dipolar kernel or None."""
    spacing = 2 * HALF_LENGTH / points
    x = xp.meshgrid(*[spacing * xp.arange(points) - HALF_LENGTH] * rank, indexing="ij", sparse=True)
    k = xp.meshgrid(*[2 * xp.pi * xp.fft.fftfreq(points, spacing)] * rank, indexing="ij", sparse=True)
    trap = sum(axis**2 for axis in x) / 2
    psi = xp.exp(-trap + 0.5j * x[1]) / xp.pi ** (rank / 4)
    kinetic = xp.exp(-0.5j * DT * sum(axis**2 for axis in k))
    if not dipolar:
        return psi, trap, kinetic, None
    full, half = (
        2 * xp.pi * frequencies(2 * points, spacing) for frequencies in (xp.fft.fftfreq, xp.fft.rfftfreq)
    )
    kx, ky, kz = xp.meshgrid(full, full, half, indexing="ij", sparse=True)
    k2 = kx**2 + ky**2 + kz**2
    s = 2 * HALF_LENGTH * xp.sqrt(k2)
    kernel = DIPOLAR * (3 * kz**2 / k2 - 1) * (1 - 3 * (xp.sin(s) - s * xp.cos(s)) / s**3)
    return psi, trap, kinetic, xp.where(k2 > 0, kernel, 0)


def convolve(xp: ModuleType, rho: Array, kernel: Array) -> Array:
    if kernel is None:
        return 0.0
    n = rho.shape[0]
    padded = {"s": (2 * n,) * 3, "axes": (0, 1, 2)}
    return xp.fft.irfftn(xp.fft.rfftn(rho, **padded) * kernel, **padded)[:n, :n, :n]


def jax_steps(points: int, rank: int, dipolar: bool) -> Callable[[], object]:
    def steps(psi: Array, trap: Array, kinetic: Array, kernel: Array) -> Array:
        def step(_: int, psi: Array) -> Array:
            rho = psi.real**2 + psi.imag**2
            angle = -DT * (trap + CONTACT * rho + convolve(jnp, rho, kernel))
            return jnp.fft.ifftn(
                kinetic * jnp.fft.fftn(psi * jax.lax.complex(jnp.cos(angle), jnp.sin(angle)))
            )

        return jax.lax.fori_loop(0, STEPS, step, psi)

    compiled, arrays = jax.jit(steps), tables(jnp, points, rank, dipolar)
    return lambda: compiled(*arrays).block_until_ready()


def cupy_steps(points: int, rank: int, dipolar: bool) -> Callable[[], object]:
    psi, trap, kinetic, kernel = tables(cupy, points, rank, dipolar)
    kinetic /= psi.size
    density = cupy.ElementwiseKernel("complex128 psi", "float64 rho", "rho = norm(psi)")
    kick = cupy.ElementwiseKernel(
        "float64 trap, float64 phi",
        "complex128 psi",
        f"double s, c; sincos({-DT} * (trap + {CONTACT} * norm(psi) + phi), &s, &c);"
        "psi *= complex<double>(c, s)",
    )

    def steps() -> None:
        state = psi
        for _ in range(STEPS):
            kick(trap, convolve(cupy, density(state), kernel) if dipolar else 0.0, state)
            state = fft.fftn(state, overwrite_x=True)
            state *= kinetic
            state = fft.ifftn(state, norm="forward", overwrite_x=True)
        cupy.cuda.Device().synchronize()

    return steps


def median_ms(steps: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS + 1):  # the first compiles
        start = time.perf_counter()
        steps()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[1:]) / STEPS


def main() -> None:
    print(f"{jax.devices()[0].device_kind}, JAX {jax.__version__}, CuPy {cupy.__version__}\n")
    print("| Case | JAX, ms | CuPy, ms |\n|---|---|---|")
    for points, rank, dipolar in CASES:
        times = [median_ms(peer(points, rank, dipolar)) for peer in (jax_steps, cupy_steps)]
        cupy.get_default_memory_pool().free_all_blocks()
        print(
            f"| {points}^{rank}{'+dipolar' if dipolar else ''} | {times[0]:.3g} | {times[1]:.3g} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
