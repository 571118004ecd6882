"""Cases that between them use every kind of state, and the means to compare what they write."""

import csv
import json

import h5py
import numpy as np
from conftest import BUILD

FAULTS = BUILD / "lib" / "libundula_faults.so"
ALWAYS = ["--set", "output.checkpoint_every=1e-9"]

CLOUD = """
solver = "gpe"
[grid]
points = [20, 15, 14]
box = [[-6, 6], [-5, 5], [-5, 5]]
[model]
trap = [1, 1.2, 1.4]
contact = 10
potential = "0.3*sin(3*t)*x*y + 0.1*z"
[initial]
psi = "exp(-((x - 0.5)^2 + y^2 + z^2)/2)"
vortices = [[0.3, 0.2]]
noise = 1e-3
[evolve]
t_end = 0.205
dt = 0.01
order = 2
[output]
every = 0.03
fields_every = 0.05
fields = ["psi", "density", "column_x", "column_y", "column_z", "momentum_density"]
integrals = { moment = "x*y*density" }
"""

STAGES = """
solver = "gpe"
[grid]
points = [40, 34]
box = [[-8, 8], [-7, 7]]
[model]
trap = [1, 1.1]
contact = 30
[ground_state]
[[evolve]]
t_end = 0.104
dt = 0.01
model.rotation = "0.5*t"
noise = 0.05
[[evolve]]
t_end = 0.3
grid = { points = [50, 44], box = [[-9, 9], [-8, 8]] }
model = { damping = 0.05, loss = 0.1, absorber = "where(abs(x) > 7, 1, 0)" }
order = 2
[output]
every = 0.02
fields_every = 0.1
"""

LIGHT = """
solver = "maxwell"
grid = { points = [61, 26, 12], box = [[0, 60], [0, 25], [0, 11]] }
boundary = { all = "pml", z = "periodic", pml_cells = 4 }
time = { dt = 0.4, steps = 90 }
output = { fields_every = 8, fields = ["ez", "hx"], frequencies = [0.06, 0.08, 0.1] }
flux = [{ box = [[7.3, 52], [6, 19.5], [0, 11]] }, { box = [[30, 30], [10, 15], [2, 7]] }]
receiver = [{ position = [30.5, 12, 5] }, { position = [20, 12.2, 10.7], component = "hy" }]
[medium]
epsilon = "1 + ((x - 25)^2 + (y - 12)^2 < 9)"
subpixel = true
[[medium.pole]]
plasma_frequency = "0.2*((x - 33)^2 + (y - 13)^2 + (z - 5)^2 < 9)"
frequency = 0.1
linewidth = 0.02
[[source]]
plane_wave = { direction = "+x", box = [[10, 50], [8, 17], [0, 11]] }
signal = { ricker = 0.08 }
[[source]]
position = [29.6, 14.2, 10]
component = "hx"
signal = { ricker = 0.07 }
"""

WAVE = """
solver = "wave"
[grid]
points = [61, 30, 23]
box = [[0, 60], [0, 29], [0, 22]]
[medium]
speed = "1 + 0.3*(x > 33)"
[scheme]
order = 4
[boundary]
all = "pml"
z = "periodic"
pml_cells = 5
[time]
dt = 0.3
steps = 90
[[source]]
position = [29.6, 14.2, 10]
signal = { ricker = 0.1 }
[[source]]
profile = "where(abs(x - 20) < 3, exp(-(y - 15)^2/9), 0)"
signal = { ricker = 0.08 }
[[receiver]]
positions = { from = [52.5, 9, 3], to = [6.2, 20, 21.5], count = 23 }
[output]
frequencies = [0.05, 0.1]
fields_every = 6
"""

CALIBRATION = """
solver = "scattering"
[potential]
preset = "nnlo-opt"
[kinematics]
energies = [10]
[channels]
names = ["1S0"]
[data]
text = '''
energy,quantity,value,error
1,1S0,62.068,0.030
10,1S0,59.96,0.11
50,1S0,40.54,0.28
'''
[fit]
free = ["Ct_1S0", "C_1S0"]
[scan]
count = 30011
keep = 40
ranges = { Ct_1S0 = [-0.153, -0.149], C_1S0 = [2.3, 2.5] }
[posterior]
chains = 13
warmup = 150
draws = 400
thin = 3
"""

_OF_THE_MACHINE = {"seconds", "ms_per_step", "plan", "hardware", "device", "ranks", "schedule"}


def sets(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def _leaves(value, path=""):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if key not in _OF_THE_MACHINE and "_per_s" not in str(key):
                yield from _leaves(item, f"{path}/{key}")
    else:
        yield path, value


def arrays_in(folder):
    found = {}
    with h5py.File(folder / "result.h5", locking=False) as file:
        file.visititems(
            lambda name, item: found.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None
        )
    return found


def output_of(folder):
    """All that a run has written, but for its speed and its machine."""
    found = arrays_in(folder) | dict(_leaves(json.loads((folder / "summary.json").read_text())))
    for table in folder.glob("*.csv"):
        with table.open() as file:
            header, *rows = csv.reader(file)
        found[table.name] = np.array(rows, float).reshape(len(rows), len(header))
    return found


def assert_same(found, wanted, tolerance=0, ignoring=()):
    """Within `tolerance` of the largest value of each array, or of 1."""
    found, wanted = (
        {name: value for name, value in each.items() if not any(word in name for word in ignoring)}
        for each in (found, wanted)
    )
    assert found.keys() == wanted.keys(), found.keys() ^ wanted.keys()
    for name, value in wanted.items():
        if isinstance(value, str | None):
            assert found[name] == value, name
        elif not np.array_equal(found[name], value, equal_nan=True):
            assert np.shape(found[name]) == np.shape(value), name
            error = np.nanmax(np.abs(found[name] - value))
            assert error <= tolerance * max(np.nanmax(np.abs(value)), 1), f"{name} is off by {error}"
            assert np.array_equal(np.isnan(found[name]), np.isnan(value)), name
