"""Compares the Maxwell solver with Meep, for speed or for the spectra of the example waveguide-bend.

    [mpirun -n N --bind-to none] /usr/bin/python3 bench/meep_peer.py speed [--points 256]
    /usr/bin/python3 bench/meep_peer.py bend [--resolution 40]

It needs Debian's python3-meep or, for ranks, python3-meep-openmpi and python3-mpi4py. Undula gets a thread
for each rank.
"""

import argparse
import cmath
import json
import math
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import meep as mp
import numpy as np

ROOT = Path(__file__).parents[1]
STEPS = 10
ROUNDS = 3


def undula_rate(build: Path, case: str) -> float:
    command = [
        str(build / "bin/bench_maxwell"),
        "cpu",
        "--alone",
        "--threads",
        str(mp.count_processors()),
        case,
    ]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(table.splitlines()[-1].split("|")[3])


def from_first_rank(build: Path, case: str) -> float:
    """The other ranks sleep meanwhile, since at a barrier they would spin on the cores."""
    flag = Path(tempfile.gettempdir()) / f"undula-timed-{os.getppid()}"
    rate = 0.0
    if mp.am_master():
        rate = undula_rate(build, case)
        flag.touch()
    while not flag.exists():
        time.sleep(0.2)
    mp.all_wait()
    if mp.am_master():
        flag.unlink()
    mp.all_wait()
    return rate


def speed(build: Path, points: int) -> None:
    """Real fields that fill the grid, a permittivity for each cell without averaging, and 10 cells of PML."""
    x, y, z = np.meshgrid(*[np.linspace(0, points, 32)] * 3, indexing="ij")
    simulation = mp.Simulation(
        cell_size=mp.Vector3(points, points, points),
        resolution=1,
        default_material=2 + np.sin(0.01 * x + 0.02 * (y + 0.7 * z)),
        eps_averaging=False,
        boundary_layers=[mp.PML(10)],
        sources=[mp.Source(mp.ContinuousSource(0.05), mp.Ez, mp.Vector3())],
    )
    simulation.init_sim()
    simulation.fields.step()

    def meep_rate() -> float:
        start = time.perf_counter()
        for _ in range(STEPS):
            simulation.fields.step()
        return 1e-9 * points**3 * STEPS / (time.perf_counter() - start)

    print("| Case | Threads | Undula, Gcell/s | Meep, f64 | Ratio |\n|---|---|---|---|---|")
    for case in (f"{points}^3+variable+pml", f"{points}^3+f32+variable+pml"):
        rates = [(from_first_rank(build, case), meep_rate()) for _ in range(ROUNDS)]
        ours, theirs = (statistics.median(column) for column in zip(*rates, strict=True))
        print(f"| {case} | {mp.count_processors()} | {ours:.3g} | {theirs:.3g} | {ours / theirs:.2f} |")


def meep_bend(resolution: int, frequencies: list[float]) -> list[list[float]]:
    """The powers before and after the bend, in Undula's normalisation."""
    core, cladding = mp.Medium(epsilon=6.25), mp.Medium(epsilon=2.1)
    radius, width, far = 1.5, 0.4, 20

    def block(x: float, y: float, size: tuple[float, float], material: mp.Medium) -> mp.Block:
        return mp.Block(mp.Vector3(*size, mp.inf), center=mp.Vector3(x, y), material=material)

    def signal(t: float) -> complex:
        return math.exp(-(((t - 8) / 2.5) ** 2)) * cmath.sin(2 * math.pi * t / 1.55)

    simulation = mp.Simulation(
        cell_size=mp.Vector3(7, 6),
        geometry_center=mp.Vector3(-0.5, 0),
        resolution=resolution,
        default_material=cladding,
        geometry=[
            mp.Cylinder(radius + width / 2, material=core),
            mp.Cylinder(radius - width / 2, material=cladding),
            block(-far / 2, 0, (far, far), cladding),
            block(0, far / 2, (far, far), cladding),
            block(-far / 2, -radius, (far, width), core),
            block(radius, far / 2, (width, far), core),
        ],
        boundary_layers=[mp.PML(0.4)],
        sources=[
            mp.Source(
                mp.CustomSource(signal, end_time=20),
                mp.Ez,
                center=mp.Vector3(-3.4, -radius),
                size=mp.Vector3(0, 2.4),
                amplitude=0.025,  # the thickness of the example's sheet
                amp_func=lambda place: math.exp(-((place.y / 0.28) ** 2)),
            )
        ],
    )
    planes = [((-0.5, -radius), (0, 1.6)), ((radius, 2.4), (1.6, 0))]
    fluxes = [
        simulation.add_flux(frequencies, mp.FluxRegion(mp.Vector3(*centre), mp.Vector3(*size)))
        for centre, size in planes
    ]
    simulation.run(until=48)
    return [[2 * math.pi * power for power in mp.get_fluxes(flux)] for flux in fluxes]


def bend(build: Path, resolution: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(build / "bin/undula"), "run", str(ROOT / "examples/waveguide-bend.toml"), "--json"]
        summary = json.loads(subprocess.check_output([*command, "--out", f"{folder}/out"]))
    ours = [flux["power"] for flux in summary["fluxes"]]
    theirs = meep_bend(resolution, summary["frequencies"])
    print("| Wavelength | Power before: Undula | Meep | Share after: Undula | Meep |\n|---|---|---|---|---|")
    for n, frequency in list(enumerate(summary["frequencies"]))[::5]:
        cells = [
            1 / frequency,
            ours[0][n],
            theirs[0][n],
            ours[1][n] / ours[0][n],
            theirs[1][n] / theirs[0][n],
        ]
        print("|", " | ".join(f"{cell:.5g}" for cell in cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["speed", "bend"])
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--points", type=int, default=256)
    parser.add_argument("--resolution", type=int, default=40)
    options = parser.parse_args()
    mp.verbosity(0)
    if options.task == "speed":
        speed(options.build, options.points)
    else:
        bend(options.build, options.resolution)


if __name__ == "__main__":
    main()
