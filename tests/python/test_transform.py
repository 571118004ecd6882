"""`undula.fft`, against NumPy."""

import numpy as np
import pytest

import undula


@pytest.mark.parametrize("seed", range(40))
def test_any_array_gives_numpys_result_and_is_not_altered(device, seed):
    random = np.random.default_rng(seed)
    shape = random.integers(2, 20, random.integers(1, 5))
    axes = random.permutation(len(shape))[: random.integers(1, len(shape) + 1)].tolist()
    inverse, real = seed % 2 == 1, seed % 4 > 1
    dtype = random.choice(["f8", ">f8", "f4", "i4", *([] if real and not inverse else ["c16", "c8"])])
    array = (
        (9 * random.normal(size=shape) + (1j * random.normal(size=shape) if "c" in dtype else 0))
        .astype(dtype)
        .T.copy()
        .T
    )
    norm = str(random.choice(["backward", "ortho", "forward"]))
    length = int(random.integers(1, 40)) if real and inverse else None

    before = array.copy()
    found = undula.fft(array, inverse=inverse, real=real, axes=axes, norm=norm, length=length, device=device)
    numpys = getattr(np.fft, f"{'i' * inverse}{'r' * real}fftn")
    expected = numpys(array, length and [*shape[axes[:-1]], length], axes, norm)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert abs(found - expected).max() <= 20 * np.finfo(found.dtype).eps * abs(expected).max()
    np.testing.assert_array_equal(array, before)


@pytest.mark.parametrize(
    ("array", "options", "message"),
    [
        ([], {}, "shape"),
        (3, {}, "shape|axis"),
        (["a"], {}, "numbers"),
        ([[1, 2], [3]], {}, "shape"),
        ([1j, 2], {"real": True}, "complex"),
        ([1, 2], {"axes": 1}, "axis"),
        ([1, 2], {"axes": []}, "empty"),
        ([1, 2], {"norm": "unit"}, "ortho"),
        ([1, 2], {"length": 4}, "real=True"),
        ([1], {"real": True, "inverse": True}, "length"),
        ([1, 2], {"precision": "f16"}, "f32"),
    ],
)
def test_bad_input_is_refused(array, options, message):
    with pytest.raises(undula.InputError, match=message):
        undula.fft(array, **options)
