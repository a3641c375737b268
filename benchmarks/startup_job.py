"""Wall time of whole `earspan` processes, with the model cached."""

import shutil
import subprocess
import sysconfig
import time
from argparse import Namespace
from collections.abc import Iterator
from statistics import median

from launch import Launcher
from report import Row, Table

COMMANDS = ["translate - --from en --to de", "--help"]
LINE = "The weather is nice today, so we are going for a walk.\n"
RUNS = 7


def startup(launcher: Launcher, _arguments: Namespace) -> Iterator[Table]:
    if not launcher.includes("earspan"):
        return
    program = shutil.which("earspan", path=sysconfig.get_path("scripts"))
    if program is None:
        raise SystemExit("The earspan command is missing: install Earspan for this Python.")
    rows: list[Row] = []
    for command in COMMANDS:
        # The first run is dropped: it fills the model cache and the page cache.
        _, *seconds = [_wall_seconds([program, *command.split()]) for _ in range(RUNS + 1)]
        rows.append(
            {
                "Command": f"`earspan {command}`",
                "Median s": median(seconds),
                "Slowest s": max(seconds),
            }
        )
    yield Table("Start-up", f"Wall time of {RUNS} runs, with one line on standard input", rows)


def _wall_seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, input=LINE, text=True, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start
