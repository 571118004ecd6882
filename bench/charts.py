"""The performance page's charts."""

from pathlib import Path

import matplotlib as mpl
from markdown_tables import Row
from matplotlib.figure import Figure
from summary import device_of

OURS, BASELINE, PEERS = "#2a6fb0", "#222222", "#e08a1e"


def save(figure: Figure, path: Path) -> None:
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "undula"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def share(row: Row, figure: str) -> float:
    """Of the floor's speed, in per cent."""
    ratio = float(figure) / float(row["Floor"])
    return 100 * (1 / ratio if row["Unit"] == "ms" else ratio)


def draw_summary(rows: list[Row], path: Path) -> None:
    groups = [[row for row in rows if row["Floor"] and device_of(row) == device] for device in ("gpu", "cpu")]
    groups = [group for group in groups if group]
    heights = [len(group) + 1 for group in groups]
    figure = Figure(figsize=(9, 1 + 0.24 * sum(heights)), layout="constrained")
    panels = figure.subplots(len(groups), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, group in zip(panels, groups, strict=True):
        shares = [share(row, row["Undula"]) for row in group]
        axes.barh([row["Case"] for row in group], shares, color=OURS, alpha=0.55, label="Undula")
        for column, marker, colour in (("Baseline", "|", BASELINE), ("Peers", "o", PEERS)):
            marks = [
                (share(row, cell.split()[-1]), n)
                for n, row in enumerate(group)
                for cell in row[column].split(",")
                if cell
            ]
            if not marks:
                continue
            x, y = zip(*marks, strict=True)
            axes.scatter(x, y, s=70 if marker == "|" else 18, marker=marker, color=colour, label=column)
        axes.set_title(" and ".join(sorted({row["Hardware"] for row in group})), loc="left", fontsize=10)
        axes.set(xlim=(0, 100), ylim=(len(group) - 0.4, -0.6))
        axes.tick_params(labelsize=9)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=3, frameon=False)
    panels[-1].set_xlabel("Speed, in % of the floor's")
    save(figure, path)


def draw_lengths(costs: dict[int, float], hardware: str, path: Path) -> None:
    figure = Figure(figsize=(9, 2.6), layout="constrained")
    axes = figure.subplots()
    axes.axhline(1, color=BASELINE, linewidth=0.6)
    axes.scatter(list(costs), list(costs.values()), s=14, color=OURS)
    axes.set(xlabel="Points along each axis", ylabel="Time a point, over 256³'s", ylim=(0, None))
    axes.set_title(hardware, loc="left", fontsize=10)
    axes.grid(axis="y", alpha=0.3)
    save(figure, path)
