"""Run contenders, each in a fresh process, with one thread unless it asks for more."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from llvmlite.binding import get_host_cpu_features

from earspan.models.hub import MAX_TIMEOUT_SECONDS

HERE = Path(__file__).parent
THREAD_COUNTS = ["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"]
HUB_TIMEOUTS = ["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"]
# CTranslate2 stops at AVX2 unless it is told. On a Zen 5, AVX-512 saves it 5 to 10% of its time.
PEERS_BEST = {"CT2_FORCE_CPU_ISA": "AVX512"} if get_host_cpu_features().get("avx512bw") else {}


@dataclass(frozen=True)
class Contender:
    name: str  # for --only
    label: str  # for tables
    loader: str  # "module:function" under contenders/
    libraries: tuple[str, ...]  # whose versions to report
    options: dict[str, Any] = field(default_factory=dict)
    hidden_modules: tuple[str, ...] = ()
    threads: int = 1


@dataclass(frozen=True)
class Measurement:
    contender: Contender
    cpu_seconds: float
    peak_megabytes: float
    versions: dict[str, str]
    laps: list[tuple[float, float]]  # each input's wall seconds, and the peak megabytes by its end
    outputs: list[Any]

    @property
    def wall_seconds(self) -> float:
        return sum(seconds for seconds, _ in self.laps)


@dataclass(frozen=True)
class Launcher:
    peers_python: Path
    only: Sequence[str] = ()

    def includes(self, name: str) -> bool:
        return not self.only or name in self.only

    def measure(
        self, contenders: Sequence[Contender], inputs: list[Any], warm_up: Any
    ) -> list[Measurement]:
        """Time each chosen contender on `inputs`, one after another."""
        measurements = []
        for contender in contenders:
            if not self.includes(contender.name):
                continue
            print(f"Measuring {contender.label}", file=sys.stderr)
            # Models are converted in a process before the measured one, to keep its peak clean.
            if contender.name == "earspan":
                python = Path(sys.executable)
                _run_worker(python, contender, [], warm_up)
            else:
                python = self.peers_python
                _run_module(python, "contenders.peer_models", [])
            measurements.append(_run_worker(python, contender, inputs, warm_up))
        return measurements


def probe(contender: Contender, question: Any) -> float:
    """The answer of one that measures the machine itself, and needs no model."""
    print(f"Measuring {contender.label}", file=sys.stderr)
    return _run_worker(Path(sys.executable), contender, [question], question).outputs[0]


def environment(threads: int = 1) -> dict[str, str]:
    """For a measured process, which can import `contenders`."""
    search_path = os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")]))
    own = dict.fromkeys(THREAD_COUNTS, str(threads)) | {"PYTHONPATH": search_path}
    # The peers download without Earspan's cap on the timeouts.
    own |= dict.fromkeys(HUB_TIMEOUTS, str(MAX_TIMEOUT_SECONDS))
    return PEERS_BEST | os.environ | own


def _run_worker(python: Path, contender: Contender, inputs: list[Any], warm_up: Any) -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        request, result = Path(folder, "request.json"), Path(folder, "result.json")
        request.write_text(json.dumps(asdict(contender) | {"inputs": inputs, "warm_up": warm_up}))
        _run_module(python, "contenders.worker", [request, result], contender.threads)
        return Measurement(contender, **json.loads(result.read_text()))


def _run_module(python: Path, module: str, files: list[Path], threads: int = 1) -> None:
    subprocess.run(
        [python, "-m", module, *files],
        env=environment(threads),
        stdout=sys.stderr,  # standard output is for the tables
        check=True,
    )
