"""Input past a limit is refused, with its cause, by a process that has little memory and time."""

import io
import resource

import numpy as np
import pytest
from conftest import PLANE

WAVE = 'solver = "wave"\ngrid = { points = [9], box = [[0, 8]] }\nmedium.speed = 1\n'
STEPS = WAVE + "time.steps = 4\n"
WAVELET = STEPS + 'source = [{ position = [4], signal.file = "input" }]'
CHIRAL = 'solver = "scattering"\npotential.preset = "lo450"\n'
PAIR = 'solver = "pair"\npairs = [["H", "H"]]\n'
SPECTRUM = 'solver = "spectrum"\nfile = "input"\nrate = 1'
TRANSFORM = 'solver = "fft"\ninput = "input"\noutput = "b.npy"'


def plane(old, new):
    assert old in PLANE
    return PLANE.replace(old, new)


def npy(shape):
    """A header that promises `shape`, and a single value."""
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return file.getvalue() + bytes(8)


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


REFUSALS = {
    "long case": (PLANE + "#" * 2**20, b"", "limit of 1 MiB"),
    "deep key": ("a." * 100_000 + "a = 1", b"", "16 parts"),
    "deep list": ("a = " + "[" * 400_000, b"", "depth"),
    "many constants": (PLANE + "[constants]\n" + "".join(f"a{n}=1\n" for n in range(90_000)), b"", "1000"),
    "long formula": (plane("= 3", f'= "{"1+" * 400_000}1"'), b"", "20000"),
    "deep formula": (plane("= 3", f'= "{"(" * 9000}1{")" * 9000}"'), b"", "200 deep"),
    "tower of powers": (plane("= 3", f'= "{"1^" * 9000}1"'), b"", "200 deep"),
    "large grid": (plane("[48, 40]", "[100000, 100000]"), b"", "memory"),
    "grid past 64 bits": (STEPS.replace("[9], box = [", "[1e12, 1e12], box = [[0, 1], "), b"", "too many"),
    "axis past 64 bits": (plane("[48, 40]", "[48, 1e30]"), b"", "grid.points.1"),
    "steps past 64 bits": (WAVE + "time.t_end = 1e300", b"", "steps"),
    "frames past the disk": (WAVE + "time.steps = 1e12\noutput.fields_every = 1", b"", "disk"),
    "long range": (PAIR + "distances = { from = 1, to = 2, step = 1e-300 }", b"", "limit"),
    "many energies": (CHIRAL + "kinematics.energies = { from = 1, to = 2, count = 1e18 }", b"", "at most"),
    "many receivers": (
        STEPS + "receiver = [{ positions = { from = [1], to = [2], count = 1e12 } }]",
        b"",
        "at most",
    ),
    "large sweep": (
        PLANE
        + "[sweep]\n"
        + "".join(f'"initial.{key}" = {list(range(99))}\n' for key in ("mass", "seed", "noise")),
        b"",
        "100000",
    ),
    "endless line": (WAVELET, b"1," * 5_000_000, "65536"),
    "endless preamble": (WAVELET, b"words\n" * 2_000_000, "1000 lines"),
    "wide words": (SPECTRUM, (b"a," * 30_000 + b"\n") * 200, "no row"),
    "wide table": (SPECTRUM, (b"1," * 30_000 + b"1\n") * 200, "1024"),
    "endless device": (SPECTRUM.replace("input", "/dev/zero"), b"", "/dev/zero"),
    "lying array": (SPECTRUM, npy((10**12,)), "cut short"),
    "array past 64 bits": (TRANSFORM, npy((2**40, 2**40)), "damaged"),
    "empty array past 64 bits": (TRANSFORM, npy((2**62, 2**62, 0)), "input"),
    "lying header": (TRANSFORM, b"\x93NUMPY\2\0\xff\xff\xff\xff{}", "damaged"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_the_refusal_is_quick_and_names_its_cause(undula, name):
    case, content, cause = REFUSALS[name]
    (undula.folder / "case.toml").write_text(case)
    (undula.folder / "input").write_bytes(content)
    message = undula("run", "case.toml", "--device", "cpu", "--threads", "2", status=2, preexec_fn=cap).stderr
    assert cause in message
    assert len(message) < 600
    assert not (undula.folder / "case.out").exists()
