"""Results as Markdown tables and as JSON."""

import json
import os
import platform
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from launch import Measurement

Row = dict[str, str | float | None]

RATIO = "CPU ÷ Earspan's"
PEAK = "Peak MB"


@dataclass(frozen=True)
class Table:
    title: str
    data: str
    rows: list[Row]
    measurements: Sequence[Measurement] = field(default_factory=list)

    def markdown(self) -> str:
        columns = [name for name in self.rows[0] if any(r[name] is not None for r in self.rows)]
        lines = [columns, ["---", *["---:"] * (len(columns) - 1)]]
        lines += [[_cell(name, row[name]) for name in columns] for row in self.rows]
        grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        versions = {name: v for m in self.measurements for name, v in m.versions.items()}
        libraries = ", ".join(f"{name} {version}" for name, version in versions.items())
        return "\n\n".join(filter(None, [f"### {self.title}", f"{self.data}.", grid, libraries]))


def comparison(
    title: str,
    data: str,
    measurements: Sequence[Measurement],
    cost: tuple[str, float],
    scores: Sequence[Row],
) -> Table:
    """One row for each contender. `cost` is a column's name and what to divide CPU seconds by."""
    column, divisor = cost
    earspan = next((m for m in measurements if m.contender.name == "earspan"), None)
    rows: list[Row] = [
        {
            "System": m.contender.label,
            column: m.cpu_seconds / divisor,
            RATIO: m.cpu_seconds / earspan.cpu_seconds if earspan else None,
            **score,
            PEAK: m.peak_megabytes,
        }
        for m, score in zip(measurements, scores, strict=True)
    ]
    return Table(title, data, rows, measurements)


def _cell(column: str, value: str | float | None) -> str:
    if value is None or isinstance(value, str):
        return value or "-"
    if PEAK in column:
        return f"{value:.0f}"
    return f"{value:.3f}" if abs(value) < 1 else f"{value:.2f}"


def machine() -> str:
    processor = platform.processor() or platform.machine()
    if (cpuinfo := Path("/proc/cpuinfo")).exists():
        text = cpuinfo.read_text()
        model = re.search(r"model name\s*: (.*)", text)
        # Which int8 kernels can run matters more than the model's name.
        features = sorted(
            {"avx2", "avx512f", "avx512_vnni", "avx_vnni", "amx_int8", "asimddp"}
            & set(text.split())
        )
        processor = ", ".join([model[1] if model else processor, *features])
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    system = f"{platform.system()}; Python {platform.python_version()}"
    return f"{processor}; usable cores: {cores}; {system}; one thread unless stated"


def save(tables: Sequence[Table], path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    results = {"machine": machine(), "tables": [asdict(table) for table in tables]}
    path.write_text(json.dumps(results, ensure_ascii=False, indent=1), encoding="utf-8")
