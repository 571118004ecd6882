"""The parts of docs/performance.md that the benchmarks write."""

import re
import statistics
from pathlib import Path

import charts
import summary
from markdown_tables import Row, heading_of, line_of, rows_in

COMMAND_TABLES = ("devices", "shares", "output", "growth")
LENGTHS = [n for n in range(96, 513) if (2**9 * 3**5 * 5**3 * 7**3) % n == 0]


def hardware_of(machine: Row) -> str:
    name = machine["Device"]
    if "thread" not in name:
        return re.sub(r"^NVIDIA | \d+GB.*", "", name)
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    brand = re.sub(r"\((R|TM)\)|Intel|AMD|CPU.*|\S+-Core|Processor", "", model[1]) if model else "CPU"
    return f"{' '.join(brand.split())}, {name.split(',')[0]}"


class Page:
    """A block lies between <!-- NAME --> and <!-- end -->."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise SystemExit(f"{path} is no file; --page takes a copy of docs/performance.md")
        for name in ("summary", "machines", "lengths", *COMMAND_TABLES):
            self.block(name)

    def block(self, name: str) -> re.Match[str]:
        found = re.search(f"<!-- {name} -->\n(.*?)<!-- end -->", self.path.read_text(), re.DOTALL)
        if not found or "<!--" in found[1]:
            raise SystemExit(f"{self.path} has lost its line <!-- {name} -->, or the <!-- end --> after it")
        return found

    def write(self, name: str, text: str) -> None:
        old = self.block(name)
        self.path.write_text(f"{old.string[: old.start(1)]}\n{text.strip()}\n\n{old.string[old.end(1) :]}")

    def write_table(self, name: str, rows: list[Row]) -> None:
        self.write(name, "\n".join([heading_of(*rows[0]), *(line_of(*row.values()) for row in rows)]))

    def update(self, name: str, device: str, found: dict[str, list[Row]]) -> None:
        """After the benchmark `name` has added its rows to those `found` on the device."""
        hardware = hardware_of(found["machine"][0])
        if name in COMMAND_TABLES:
            self.write_table(name, found[name])
        elif name == "lengths":
            self.write_lengths(found[name], hardware)
        elif new := [
            row for entry in summary.ENTRIES[device] if (row := summary.row_of(entry, hardware, found))
        ]:
            self.write_summary(new, hardware, found["machine"][0])

    def write_summary(self, new: list[Row], hardware: str, machine: Row) -> None:
        machines = {row["Hardware"]: row for row in rows_in(self.block("machines")[1])}
        machines[hardware] = {"Hardware": hardware, **{k: v for k, v in machine.items() if k != "Device"}}
        rows = summary.merged(rows_in(self.block("summary")[1]), new, machines)
        self.write_table("summary", rows)
        self.write_table(
            "machines", [machines[each] for each in dict.fromkeys(row["Hardware"] for row in rows)]
        )
        if any(row["Floor"] for row in rows):
            charts.draw_summary(rows, self.path.with_name("performance.svg"))

    def write_lengths(self, rows: list[Row], hardware: str) -> None:
        times = {n: float(row["Undula, ms"]) / n**3 for n, row in zip(LENGTHS, rows, strict=True)}
        costs = {n: time / times[256] for n, time in times.items()}
        charts.draw_lengths(costs, hardware, self.path.with_name("lengths.svg"))
        slow = ", ".join(f"{n} ({cost:.2f})" for n, cost in costs.items() if cost > 1.3) or "none"
        median = statistics.median(costs.values())
        self.write(
            "lengths", f"The median of the {len(costs)} lengths is {median:.2f}. Those above 1.3: {slow}."
        )
