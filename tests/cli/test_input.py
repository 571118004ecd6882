"""Fields from files, as NumPy and h5py write them."""

import h5py
import numpy as np
import pytest

SHAPE = (48, 40)
FROM_NPY = "initial.psi={ file = 'a.npy' }"


def first_frame(undula, assignment):
    undula.summary(assignment, "output.fields_every=1", "evolve.t_end=0.01")
    with h5py.File(undula.folder / "plane.out" / "result.h5") as result:
        return result["psi"][0]


@pytest.fixture
def array():
    random = np.random.default_rng(1)
    return random.uniform(0, 100, SHAPE) + 1j * random.normal(size=SHAPE)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(
    "dtype", ["<c16", ">c16", "<c8", "<f8", ">f4", "<i8", ">i4", "<i2", "u1", ">u2", "?"]
)
def test_npy_of_any_type_and_order_reads_exactly(undula, array, dtype, order):
    saved = (array if "c" in dtype else array.real).astype(dtype, order=order)
    np.save(undula.folder / "a.npy", saved)
    np.testing.assert_array_equal(first_frame(undula, FROM_NPY), saved)


@pytest.mark.parametrize("version", [(2, 0), (3, 0)])
def test_later_npy_versions_read_exactly(undula, array, version):
    with (undula.folder / "a.npy").open("wb") as file:
        np.lib.format.write_array(file, array, version)
    np.testing.assert_array_equal(first_frame(undula, FROM_NPY), array)


def test_hdf5_reads_exactly_and_takes_the_last_frame(undula, array):
    with h5py.File(undula.folder / "a.h5", "w") as file:
        file["group/frames"] = np.stack([0 * array, array])
        file["single"] = array.real.astype(">f4")
        file["matlab"] = array.view([("real", "f8"), ("imag", "f8")])
    for name, expected in [("/group/frames", array), ("single", array.real.astype("f4")), ("matlab", array)]:
        found = first_frame(undula, f"initial.psi={{ file = 'a.h5', dataset = '{name}' }}")
        np.testing.assert_array_equal(found, expected)
    assert '"single"' in undula.refusal("initial.psi={ file = 'a.h5', dataset = 'singel' }")
    assert "add dataset" in undula.refusal("initial.psi={ file = 'a.h5' }")


def test_a_potential_from_a_file_beside_the_case_equals_its_formula(undula, device):
    (undula.folder / "study").mkdir()
    (undula.folder / "plane.toml").rename(undula.folder / "study" / "plane.toml")
    x, y = np.meshgrid(
        np.linspace(-8, 8, 48, endpoint=False), np.linspace(-6, 7, 40, endpoint=False), indexing="ij"
    )
    np.save(undula.folder / "study" / "v.npy", np.sin(x) * y)
    options = {"case": "study/plane.toml", "flags": ["--device", device]}
    from_file = undula.summary("model.potential={ file = 'v.npy' }", **options)["final"]
    from_formula = undula.summary("model.potential=sin(x)*y", **options)["final"]
    assert from_file["center"] == pytest.approx(from_formula["center"], abs=1e-13)


def test_a_run_goes_on_from_an_earlier_result_on_any_box(undula):
    whole = undula.summary("evolve.t_end=0.4")["final"]
    undula.summary()
    earlier = "initial.psi={ file = 'plane.out/result.h5', dataset = 'psi' }"
    assert "would replace" in undula.refusal(earlier)
    continued = undula.summary(earlier, flags=["--out", "later"])["final"]
    assert continued["center"] == pytest.approx(whole["center"], abs=1e-13)
    moved = undula.summary(earlier, "grid.box.1=[-7, 7]", flags=["--out", "later"])
    assert moved["warnings"] == []
    assert moved["final"]["center"] == pytest.approx(whole["center"], abs=1e-6)  # the grids' own errors
    cut = undula.summary(earlier, "grid.box.1=[0, 7]", flags=["--out", "later"])
    assert "cuts the cloud" in cut["warnings"][0]

    with h5py.File(undula.folder / "plane.out" / "result.h5", "a") as result:
        result.attrs["undula_format"] = 2
    assert "format version 2" in undula.refusal(earlier)


def test_a_bad_array_is_refused_with_its_cause(undula, array):
    path = undula.folder / "a.npy"
    assert "no such file" in undula.refusal(FROM_NPY)

    holed = array.copy()
    holed[27, 0] = np.nan
    for saved, cause in [
        (array.T, 'indexing="ij"'),
        (array[1:], "[47,40]"),
        (holed, "x = 1, y = -6"),
        (array.astype(str), "type"),
    ]:
        np.save(path, saved)
        assert cause in undula.refusal(FROM_NPY)

    np.save(path, array)
    assert "must be real" in undula.refusal("model.potential={ file = 'a.npy' }")
    whole = path.read_bytes()
    lying = whole.replace(b"(48, 40), }" + b" " * 30, b"(4000000000000, 4000000000000), }".ljust(41))
    for content, cause in [
        (whole[:-1], "cut short"),
        (whole[:20], "damaged"),
        (lying, "damaged"),
        (b"", "neither"),
        (b"PK\3\4..", ".npz"),
    ]:
        path.write_bytes(content)
        assert cause in undula.refusal(FROM_NPY)
