"""A result in a few lines, for its repr."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from undula._result import Result

# What a physicist looks at first. A * stands for the first few entries of a list or a table.
_HEADLINES = {
    "gpe": ["t", "final.energy", "final.mass", "energy_drift", "ground_state.residual"],
    "wave": ["t", "steps", "final.max_abs"],
    "maxwell": ["t", "steps", "final.max_abs"],
    "scattering": ["bound.*.binding", "data.chi2", "fit.values.*", "scan.best.chi2"],
    "pair": ["pairs.*.r0", "pairs.*.depth"],
    "integrate": ["value", "error", "evaluations"],
    "spectrum": ["rate", "channels.*.peaks.0.frequency", "channels.*.peaks.0.amplitude"],
}
_MOST = 5


def _numbers(value: Any, path: list[str], name: str) -> Iterator[str]:
    if not path:
        if isinstance(value, int | float):
            yield f"{name[1:]}={value:.10g}"
    elif isinstance(value, dict | list):
        entries = value if isinstance(value, dict) else {str(n): item for n, item in enumerate(value[:_MOST])}
        for key in list(entries)[:_MOST] if path[0] == "*" else [path[0]]:
            yield from _numbers(entries.get(key), path[1:], f"{name}.{key}")


def _field(result: Result, name: str) -> str:
    field = result.fields[name]
    axes = ", ".join(f"{axis}={length}" for axis, length in zip(result.dims[name], field.shape, strict=True))
    return f"{name} ({axes}) {field.dtype}"


def describe(result: Result) -> str:
    summary = result.summary
    head = f"{summary['solver']}, {summary['status']}"
    if summary.get("device"):
        head += f" on the {summary['device'].upper()} in {summary['seconds']:.3g} s"
    headlines = _HEADLINES.get(summary["solver"], [])
    rows = {
        "summary": [text for path in headlines for text in _numbers(summary, path.split("."), "")],
        "tables": [f"{name} ({table.rows} rows)" for name, table in result.tables.items()],
        "fields": [_field(result, name) for name in result.fields],
        "folder": [str(result.folder)] if result.folder else [],
        "failure": [summary["failure"]] if "failure" in summary else [],
    }
    lines = [(title, ", ".join(items)) for title, items in rows.items() if items]
    lines += [("warning", warning) for warning in summary["warnings"]]
    wrapped = (
        textwrap.fill(
            text, 110, initial_indent=f"  {title:<9}", subsequent_indent=" " * 11, break_long_words=False
        )
        for title, text in lines
    )
    return "\n".join([f"<Result: {head}>", *wrapped])
