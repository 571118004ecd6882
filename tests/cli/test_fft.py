"""`undula fft` against NumPy."""

import json

import numpy as np
import pytest

LENGTHS = [1, 2, 3, 4, 5, 7, 8, 12, 16, 17, 30, 32, 45, 64, 97, 100, 128, 131]


def transformed(undula, values, *flags):
    np.save(undula.folder / "in.npy", values)
    before = (undula.folder / "in.npy").read_bytes()
    undula("fft", "in.npy", "out.npy", *flags)
    assert (undula.folder / "in.npy").read_bytes() == before
    return np.load(undula.folder / "out.npy")


def assert_same(found, expected, dtype):
    """To a few roundings of the largest value, as the error of an FFT grows only as log N."""
    assert (found.dtype, found.shape) == (dtype, expected.shape)
    assert np.abs(found - expected).max() <= 20 * np.finfo(dtype).eps * np.abs(expected).max()


@pytest.mark.parametrize("seed", range(48))
def test_random_shapes_match_numpy(undula, device, seed):
    random = np.random.default_rng(seed)
    real, inverse, single = seed & 1, seed & 2, seed & 4
    shape = random.choice(LENGTHS, random.integers(1, 5))
    while shape.prod() > 200_000:
        shape = random.choice(LENGTHS, len(shape))
    axes = [int(axis) for axis in random.permutation(len(shape))[: random.integers(1, len(shape) + 1)]]
    axes[0] -= len(shape) * int(random.integers(2))
    norm = str(random.choice(["backward", "ortho", "forward"]))
    flags = ["--device", device, "--axes=" + ",".join(map(str, axes)), "--norm", norm]
    flags += ["--real"] * bool(real) + ["--inverse"] * bool(inverse)

    values = random.normal(size=shape)
    if inverse or not real:
        values = values + 1j * random.normal(size=shape)  # so the ends of half a spectrum are not real
    stored = values.astype({"f": "f4", "c": "c8"}[values.dtype.kind] if single else values.dtype)
    options = {"axes": axes, "norm": norm}
    if real and inverse:
        length = max(2 * int(shape[axes[-1]]) - int(random.integers(1, 3)), 1)
        options["s"] = [*shape[axes[:-1]], length]
        flags += ["--length", str(length)]
    function = getattr(np.fft, "i" * bool(inverse) + "r" * bool(real) + "fftn")
    expected = function(stored.astype(values.dtype), **options)

    stored = np.asarray(
        stored, stored.dtype.newbyteorder(random.choice(["<", ">"])), random.choice(["C", "F"])
    )
    assert_same(transformed(undula, stored, *flags), expected, function(stored, **options).dtype)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "<i2", ">u2", ">i4", "<u4", "<i8", ">u8", "<f2", ">f2"])
def test_every_numeric_type_is_read(undula, dtype):
    values = np.asfortranarray(np.random.default_rng(0).integers(-100, 100, (6, 10)) % 127).astype(dtype)
    expected = np.fft.fftn(values.astype(float))
    assert_same(transformed(undula, values), expected, "c8" if "f" in dtype else "c16")


@pytest.mark.parametrize("axis", [0, 1])
def test_a_long_batch_goes_in_pieces(undula, device, axis):
    values = np.random.default_rng(1).normal(size=(3001, 2003))
    np.save(undula.folder / "in.npy", values)
    done = undula("fft", "in.npy", "out.npy", "--axes", str(axis), "--device", device, "--json")
    assert json.loads(done.stdout)["plan"]["host_bytes"] < 16 * values.size * 2 / 3
    assert_same(np.load(undula.folder / "out.npy"), np.fft.fft(values, axis=axis), "c16")


def test_the_precision_can_be_chosen(undula):
    values = np.random.default_rng(2).normal(size=60).astype("f4")
    expected = np.fft.rfft(values.astype(float))
    assert_same(transformed(undula, values, "--real", "--precision", "f64"), expected, "c16")
    assert_same(transformed(undula, values.astype(float), "--real", "--precision", "f32"), expected, "c8")


@pytest.mark.parametrize(("length", "says"), [(6, "cut off"), (20, "zeros are added")])
def test_a_length_that_cuts_or_pads_says_so(undula, length, says):
    values = np.fft.rfft(np.arange(12.0))
    np.save(undula.folder / "in.npy", values)
    assert says in undula("fft", "in.npy", "out.npy", "--real", "--inverse", "--length", str(length)).stderr
    assert_same(np.load(undula.folder / "out.npy"), np.fft.irfft(values, length), "f8")


def test_a_case_file_follows_the_flag_for_precision(undula):
    np.save(undula.folder / "in.npy", np.ones(4, "f4"))
    (undula.folder / "case.toml").write_text('solver = "fft"\ninput = "in.npy"\noutput = "out.npy"\n')
    assert undula.summary(case="case.toml")["dtype"] == "complex64"
    assert undula.summary(case="case.toml", flags=["--precision", "f64"])["dtype"] == "complex128"


def test_a_value_that_is_not_finite_is_pointed_out(undula):
    values = np.ones((3, 8))
    values[2, 5] = np.nan
    np.save(undula.folder / "in.npy", values)
    assert "not finite at [2, 5]" in undula("fft", "in.npy", "out.npy", "--axes", "1").stderr
    assert np.isfinite(np.load(undula.folder / "out.npy")[:2]).all()


def test_an_earlier_output_keeps_its_protection(undula):
    out = undula.folder / "out.npy"
    transformed(undula, np.ones(4))
    out.chmod(0o400)
    assert "write-protected" in undula("fft", "in.npy", "out.npy", "--inverse", status=2).stderr
    assert np.load(out)[0] == 4
    assert transformed(undula, np.ones(4), "--inverse", "--force")[0] == 1
    assert out.stat().st_mode & 0o777 == 0o400


def test_an_overflow_fails_and_leaves_no_file(undula):
    np.save(undula.folder / "in.npy", np.full(8, 3e38, "f4"))
    assert "--precision f64" in undula("fft", "in.npy", "out.npy", status=1).stderr
    assert {file.name for file in undula.folder.iterdir()} == {"in.npy", "plane.toml"}


@pytest.mark.parametrize(
    ("values", "words", "says"),
    [
        (np.ones(4), ["in.npy"], "never altered"),
        (np.ones(4), ["plane.toml"], "--force"),
        (np.ones(4), ["no/out.npy"], "folder does not exist"),
        (np.ones(4), ["out.npy", "--axes", "1"], "axis"),
        (np.ones((4, 4)), ["out.npy", "--axes", "1,-1"], "twice"),
        (np.ones(4), ["out.npy", "--length", "8"], "nothing else is padded"),
        (np.ones(4), ["out.npy", "--real", "--inverse", "--length", "2^40"], "memory"),
        (np.ones(4), ["out.npy", "--real", "--inverse", "--length", "1e300"], "at most"),
        (np.ones(4, complex), ["out.npy", "--real"], "complex"),
        (np.ones((0, 3)), ["out.npy"], "(0, 3)"),
        (np.array(["a"]), ["out.npy"], "float64"),
    ],
)
def test_bad_input_is_refused(undula, values, words, says):
    np.save(undula.folder / "in.npy", values)
    assert says in undula("fft", "in.npy", *words, status=2).stderr
    assert np.array_equal(np.load(undula.folder / "in.npy"), values)
    assert not (undula.folder / "out.npy").exists()
