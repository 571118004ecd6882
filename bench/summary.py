"""The rows of the performance page's main table: what each is called, who measures it, and its floor."""

from dataclasses import dataclass

from markdown_tables import Row

TITLES = ("Case", "Hardware", "Unit", "Undula", "Baseline", "Speed-up", "Peers", "Floor")


@dataclass(frozen=True)
class Columns:
    """Where a benchmark's table has the figures."""

    unit: str
    ours: str
    baseline: str
    peers: tuple[tuple[str, str, str], ...] = ()  # each a name, a benchmark and a column


COLUMNS = {
    "condensate": Columns(
        "ms", "Undula, ms", "ms", (("JAX", "peers", "JAX, ms"), ("CuPy", "peers", "CuPy, ms"))
    ),
    "wave": Columns("Gcell/s", "Undula, Gcell/s", "Gcell/s", (("Devito", "devito", "Devito"),)),
    "maxwell": Columns("Gcell/s", "Undula, Gcell/s", "Gcell/s", (("Meep", "meep", "Meep, f64"),)),
    "scattering": Columns("Gphase/s", "Undula, Gphase/s", "LU, Gphase/s"),
    "cubature": Columns("Gpoint/s", "Undula, Gpoint/s", "By hand"),
}


@dataclass(frozen=True)
class Entry:
    title: str
    benchmark: str
    case: str
    bytes: float = 0  # for each point, cell or phase; 0 where the cache holds the grid
    operations: float = 0  # in f64; one in f32 counts half

    def floor(self, machine: Row) -> float | None:
        """In the benchmark's unit."""
        ns = max(
            self.bytes / float(machine["Memory, GB/s"]), self.operations / float(machine["f64, Gflop/s"])
        )
        if ns == 0:
            return None
        if COLUMNS[self.benchmark].unit != "ms":
            return 1 / ns
        points, rank = self.case.split("+")[0].split("^")
        return 1e-6 * ns * float(int(points) ** int(rank))


def condensate(title: str, case: str, size: float = 0, operations: float = 190) -> Entry:
    return Entry(f"Condensate, {title}", "condensate", case, size, operations)


def wave(title: str, case: str, size: float, operations: float = 0) -> Entry:
    return Entry(f"Wave, {title}", "wave", case, size, operations)


def maxwell(title: str, case: str, size: float = 0) -> Entry:
    return Entry(f"Maxwell, {title}", "maxwell", case, size)


ENTRIES = {
    "gpu": [
        condensate("256³, rotating and dipolar", "256^3+rotation+dipolar", 336),
        condensate("256³, dipolar", "256^3+dipolar", 336),
        condensate("256³, rotating", "256^3+rotation", 96),
        condensate("256³", "256^3", 64),
        condensate("256³, f32", "256^3+f32", 32, 95),
        condensate("512³", "512^3", 64),
        condensate("192³", "192^3", 64),
        condensate("128³", "128^3"),
        condensate("64³", "64^3"),
        condensate("32³", "32^3"),
        condensate("2048²", "2048^2", 32),
        condensate("256²", "256^2"),
        wave("1D, 5·10⁷", "50000000^1", 32 / 192, 8),
        wave("16384²", "16384^2", 32 / 8),
        wave("1024³, f32", "1024^3+f32", 16 / 4),
        wave(
            "768³, f32, order 8, varying speed, layers", "768^3+f32+order8+variable+pml", 16 + 24 * 60 / 768
        ),
        wave("512³, the same with receivers", "512^3+f32+order8+variable+pml+survey", 16 + 24 * 60 / 512),
        wave("4096², f32, varying speed, layers, receivers", "4096^2+f32+variable+pml+survey", 20 / 8),
        maxwell("512³, f32", "512^3+f32+variable+pml", 64),
        maxwell("512³", "512^3+variable+pml", 128),
        maxwell("512³, f32, metal", "512^3+f32+variable+pml+metal"),
        maxwell("512³, f32, metal, fluxes", "512^3+f32+variable+pml+metal+mie"),
        maxwell("8192², f32", "8192^2+f32+variable+pml", 60),
        Entry("Scattering, twelve NNLO couplings", "scattering", "full", 0, 4500),
        Entry("Scattering, those with g_A and the cutoff", "scattering", "cutoff"),
        Entry("Scattering, nine contacts", "scattering", "contacts"),
        Entry("Cubature, midpoint rule, 32768²", "cubature", "baseline"),
    ],
    "cpu": [
        condensate("128³", "128^3"),
        condensate("256³", "256^3", 32),
        condensate("256³, dipolar", "256^3+dipolar", 0, 0),
        wave("1D, 5·10⁷", "50000000^1", 32 / 64, 8),
        wave("8192²", "8192^2", 32 / 16, 16),
        wave("512³, f32", "512^3+f32", 16 / 12, 12),
        wave("512³, f32, order 4, varying speed", "512^3+f32+order4+variable", 20 / 5, 18),
        wave("512³, f32, order 8, varying speed", "512^3+f32+order8+variable", 20 / 2, 30),
        maxwell("256³, f32", "256^3+f32+variable+pml"),
        maxwell("256³", "256^3+variable+pml"),
        Entry("Scattering, twelve NNLO couplings", "scattering", "full", 0, 4500),
        Entry("Scattering, nine contacts", "scattering", "contacts"),
        Entry("Cubature, 4096², against one core", "cubature", "baseline"),
    ],
}


def cases_of(benchmark: str, device: str) -> list[str]:
    return [entry.case for entry in ENTRIES[device] if entry.benchmark == benchmark]


def figure(value: float | None) -> str:
    return "" if value is None else f"{float(f'{value:.3g}'):.10f}".rstrip("0").rstrip(".")


def row_of(entry: Entry, hardware: str, found: dict[str, list[Row]]) -> Row | None:
    """From the rows that each benchmark has printed on that hardware, if the entry's own has run."""

    def value(benchmark: str, column: str) -> float | None:
        cells = (row.get(column) for row in found.get(benchmark, []) if row.get("Case") == entry.case)
        return next((float(cell) for cell in cells if cell), None)

    columns = COLUMNS[entry.benchmark]
    ours, baseline = value(entry.benchmark, columns.ours), value(entry.benchmark, columns.baseline)
    if ours is None:
        return None
    if "+order" in entry.case:  # the plain kernel is of order 2
        baseline = None
    gain = baseline and (baseline / ours if columns.unit == "ms" else ours / baseline)
    peers = ", ".join(f"{name} {figure(rate)}" for name, *place in columns.peers if (rate := value(*place)))
    cells = (figure(ours), figure(baseline), figure(gain), peers, "")
    return dict(zip(TITLES, (entry.title, hardware, columns.unit, *cells), strict=True))


def device_of(row: Row) -> str:
    return "cpu" if "thread" in row["Hardware"] else "gpu"


def merged(old: list[Row], new: list[Row], machines: dict[str, Row]) -> list[Row]:
    """A new row replaces the one for its case and kind of device. All get their hardware's latest floor."""
    rows = {(device_of(row), row["Case"]): row for row in old + new}
    return [
        {**row, "Floor": figure(entry.floor(machines[row["Hardware"]]))}
        for device, entries in ENTRIES.items()
        for entry in entries
        if (row := rows.get((device, entry.title)))
    ]
