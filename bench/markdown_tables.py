"""Writes and reads the Markdown tables in which all benchmarks report."""

Row = dict[str, str]


def line_of(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def heading_of(*titles: str) -> str:
    return f"{line_of(*titles)}\n|{'---|' * len(titles)}"


def print_heading(*titles: str) -> None:
    print(f"\n{heading_of(*titles)}", flush=True)


def print_row(*cells: object) -> None:
    print(line_of(*cells), flush=True)


def rows_in(text: str) -> list[Row]:
    """Those of every table, each by its own table's titles."""
    lines = [
        [cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if line[:1] == "|"
    ]
    rows: list[Row] = []
    titles: list[str] = []
    for cells, below in zip(lines, [*lines[1:], [""]], strict=False):
        if below[0] == "---":
            titles = cells
        elif cells[0] != "---":
            rows.append(dict(zip(titles, cells, strict=False)))
    return rows
