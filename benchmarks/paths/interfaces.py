"""Times one path, in a fresh process with one thread for each model."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import lineup
from contenders.memory import peak_megabytes
from contenders.sample import Sample
from launch import Launcher, environment
from paths.samples import Samples
from serving import Server, served


class Lap(NamedTuple):
    seconds: float
    peak_megabytes: float | None
    output: str


@dataclass(frozen=True)
class Timing:
    usual: Lap
    large: Lap
    start_up: float | None = None  # seconds that both laps include


Interface = Callable[[Launcher, Samples], Timing]


def python(function: str, **options: Any) -> Interface:
    """`function` is in contenders/features.py."""
    contender = lineup.earspan("Earspan in Python", f"features:{function}", options=options)

    def measure(launcher: Launcher, samples: Samples) -> Timing:
        warm_up, *inputs = (str(sample.folder) for sample in samples)
        (measured,) = launcher.measure([contender], inputs, warm_up)
        pairs = zip(measured.laps, measured.outputs, strict=True)
        return Timing(*(Lap(*lap, output) for lap, output in pairs))

    return measure


def cli(command: Callable[[Sample], list[Any]], target: str = "de") -> Interface:
    """Standard input has the sample's text, if it has one."""

    def lap(sample: Sample) -> Lap:
        typed = sample.text.read_bytes() if sample.text.exists() else b""
        with tempfile.TemporaryDirectory() as folder:
            peak = Path(folder, "peak")
            program = [sys.executable, "-m", "contenders.command", peak, *command(sample)]
            program += ["--from", "en", "--to", target, "--threads", "1"]
            began = time.perf_counter()
            done = subprocess.run(
                program, input=typed, stdout=subprocess.PIPE, env=environment(), check=True
            )
            return Lap(time.perf_counter() - began, float(peak.read_text()), done.stdout.decode())

    def measure(_: Launcher, samples: Samples) -> Timing:
        warm_up, usual, large = map(lap, samples)
        return Timing(usual, large, warm_up.seconds)

    return measure


def server(call: Callable[[Server, Sample], str], *options: str, target: str = "de") -> Interface:
    def lap(running: Server, sample: Sample) -> Lap:
        began = time.perf_counter()
        output = call(running, sample)
        return Lap(time.perf_counter() - began, peak_megabytes(running.process), output)

    def measure(_: Launcher, samples: Samples) -> Timing:
        with served("--threads", "1", *options, target=target) as running:
            _warm_up, usual, large = (lap(running, sample) for sample in samples)
        return Timing(usual, large)

    return measure
