"""result.h5 in xarray and VTK. The fields tell their own coordinates, so a swapped axis shows."""

import h5py
import numpy as np
import pytest

import undula

xarray = pytest.importorskip("xarray")
GRID = {"points": [6, 5, 4], "box": [[1, 4], [-2, 3], [10, 18]]}


def slope(x, y=0, z=0):
    return 100 + x + 0.1 * y + 0.01 * z


def run(solver, rank, **output):
    case = {"solver": solver, "grid": {key: value[:rank] for key, value in GRID.items()}}
    if solver == "gpe":
        case |= {"initial": {"psi": lambda *r: 1j * slope(*r) ** 0.5}, "evolve": {"dt": 0.1, "t_end": 0.2}}
    else:
        case |= {"initial": {"u": slope}, "medium": {"speed": 1}, "boundary": {"all": "rigid"}}
        case |= {"time": {"dt": 0.1, "steps": 2}, "receiver": [{"position": [2, 0, 11][:rank]}] * 2}
    return undula.run(case | {"output": {"fields_every": 0.1, **output}}, out="a", force=True)


@pytest.mark.filterwarnings("ignore::undula.UndulaWarning")
@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize(
    ("solver", "name", "output"),
    [("wave", "u", {}), ("gpe", "density", {}), ("gpe", "density", {"fields": ["psi", "density"]})],
)
def test_vtk_finds_each_value_at_its_place_and_time(program, solver, name, output, rank):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOHDF import vtkHDFReader

    result = run(solver, rank, **output)
    reader = vtkHDFReader(file_name="a/result.h5")

    def values_at(t):
        reader.UpdateInformation()
        reader.UpdateTimeStep(t)
        return vtk_to_numpy(reader.GetOutputDataObject(0).GetPointData().GetArray(name))

    first = values_at(0)
    image = reader.GetOutputDataObject(0)
    points = np.array([image.GetPoint(n) for n in range(image.GetNumberOfPoints())])
    np.testing.assert_allclose(first, slope(*points.T), rtol=1e-7)  # the density beside a lone psi is in f32
    assert reader.GetNumberOfSteps() == 3
    last = result.fields["u"][-1] if solver == "wave" else abs(result.fields["psi"][-1]) ** 2
    np.testing.assert_allclose(values_at(0.2), last.ravel(), rtol=1e-7)


@pytest.mark.filterwarnings("ignore::undula.UndulaWarning")
@pytest.mark.parametrize(
    ("solver", "name", "table"), [("gpe", "psi", "observables"), ("wave", "u", "traces")]
)
def test_h5py_and_xarray_name_the_dimensions_as_to_xarray_does(program, solver, name, table):
    result = run(solver, 3)
    with h5py.File("a/result.h5") as file:
        assert [axis.label for axis in file[name].dims] == ["t", "x", "y", "z"]
        assert [axis[0].name for axis in file[name].dims] == ["/t", "/x", "/y", "/z"]
    with xarray.open_dataset("a/result.h5", engine="h5netcdf") as frames:
        field = frames[name]
        assert field.dims == ("t", "x", "y", "z")
        assert abs(field.sel(t=0, x=1, y=-2, z=10)) ** (1 + (name == "psi")) == pytest.approx(
            slope(1, -2, 10)
        )
        xarray.testing.assert_equal(result.to_xarray(), frames)
        assert result.to_xarray()[name].units == field.units
    with xarray.open_dataset("a/result.h5", engine="h5netcdf", group=table) as rows:
        xarray.testing.assert_equal(result.to_xarray(table), rows)


def test_a_result_without_fields_gives_its_main_table():
    curves = undula.run(undula.example("singlet-phases")).to_xarray()
    assert curves["1S0"].dims == ("energy",)
    assert curves["1S0"].units == "deg"
    assert dict(undula.pair("He", "Ne", "Ar", distances=[5, 6]).to_xarray()["u"].sizes) == {"pair": 6, "r": 2}


def test_pandas_gets_the_columns_of_the_csv_file(program):
    tables = undula.run(undula.example("pyramid-paper")).tables
    assert list(tables["traces"].to_pandas()) == ["t", "u0", "u1", "u2"]
    np.testing.assert_array_equal(tables["receivers"].to_pandas()["x"], tables["receivers"]["x"])
