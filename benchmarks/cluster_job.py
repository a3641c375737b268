"""Whole `earspan translate --cluster` commands on a local Ray cluster, with one worker and two."""

import resource
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version
from itertools import cycle, islice
from pathlib import Path

from corpora import load_bitext
from launch import HERE, Launcher, environment
from report import Row, Table

sys.path.append(str(HERE.parent / "examples"))
from local_cluster import LOOPBACK, LocalCluster

LINES = 15_000
WORKERS = 2


def cluster(launcher: Launcher, arguments: Namespace) -> Iterator[Table]:
    if not launcher.includes("earspan"):
        return
    # The set is longer than a block, within which a repeated line would be translated only once.
    text = load_bitext(arguments.data, arguments.text_set, 1)
    lines = list(islice(cycle(text.sources), LINES // (arguments.every or 1)))
    runs = []
    with LocalCluster() as ray:
        for count in range(1, WORKERS + 1):
            print(f"Measuring Earspan on Ray, workers: {count}", file=sys.stderr)
            ray.add_node()
            # The first run is dropped: it fills the model cache and the page cache.
            _, start, whole = (_run(ray.address, part) for part in (lines[:1], lines[:1], lines))
            runs.append((start[0], *whole))
    _, first_seconds, _, first_output = runs[0]
    rows: list[Row] = [
        {
            "Workers": str(count),
            "Wall s": seconds,
            "Speed-up": first_seconds / seconds,
            "Lines a second": len(lines) / seconds,
            "Wall s for one line": start,
            "The command's own CPU s": cpu,
            "Same output": "yes" if output == first_output else "no",
        }
        for count, (start, seconds, cpu, output) in enumerate(runs, 1)
    ]
    about = f"{text.description}, repeated to {len(lines):,}; greedy; Ray {version('ray')}"
    yield Table("A large file on Ray workers", about, rows)


def _run(address: str, lines: list[str]) -> tuple[float, float, bytes]:
    """Wall seconds, CPU seconds without those of the workers, and the translation."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.txt"), Path(folder, "out.txt")
        source.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        command = [sys.executable, "-m", "earspan", "translate", source, "-o", output]
        command += ["--from", "en", "--to", "de", "--cluster", address]
        began, cpu = time.perf_counter(), _children_cpu_seconds()
        subprocess.run(command, env=environment() | LOOPBACK, check=True)
        return time.perf_counter() - began, _children_cpu_seconds() - cpu, output.read_bytes()


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
