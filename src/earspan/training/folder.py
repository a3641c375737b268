"""A run's output folder: the model, and under `training/` its checkpoint, log and curves."""

import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from matplotlib.figure import Figure

from earspan.errors import InputError
from earspan.saving import write_whole

FORMAT_VERSION = 1  # of run.json and the checkpoint


@dataclass(frozen=True)
class Record:
    """One validation. `score` is the share of tokens that are right, or for `rl` the reward."""

    step: int
    seconds: float
    tokens: int  # of the targets trained on so far
    train_loss: float
    dev_loss: float
    score: float


class RunFolder:
    def __init__(self, path: Path, identity: dict[str, Any]) -> None:
        self.path, self.work = path, path / "training"
        self._identity = identity

    def finished_records(self) -> list[Record] | None:
        """If this same run has finished here."""
        file = self.work / "run.json"
        run = json.loads(file.read_bytes()) if file.exists() else {}
        if run.get("finished") and run["settings"] == self._identity:
            return [Record(**one) for one in run["validations"]]
        return None

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Refuses a folder that holds anything but this same, unfinished run."""
        if self.path.is_file() or (not self.work.is_dir() and any(self.path.glob("[!.]*"))):
            raise InputError(f"{self.path} is not empty; give a new folder with --out")
        self.work.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.work / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"another run is training in {self.path}; give a new folder") from None
        with lock:
            self._check_earlier_run()
            for partial in self.path.rglob(".*.partial"):
                partial.unlink()
            yield

    def _check_earlier_run(self) -> None:
        file = self.work / "run.json"
        if not file.exists():
            if any(one != self.work for one in self.path.glob("[!.]*")):
                raise InputError(f"{self.path} is not empty; give a new folder with --out")
            return
        earlier = json.loads(file.read_bytes())
        if earlier["version"] > FORMAT_VERSION:
            raise InputError(f"{self.path} was trained by a newer Earspan; upgrade this one")
        if earlier["finished"]:
            raise InputError(f"{self.path} holds a finished model; give a new folder with --out")
        for name, value in self._identity.items():
            if earlier["settings"].get(name, value) != value:
                raise InputError(
                    f"{self.path} holds an unfinished run that differs in its "
                    f"{name.replace('_', ' ')}; repeat that run's command, or give a new folder"
                )

    def load(self, name: str) -> Any:
        """None if it was never saved."""
        file = self.work / f"{name}.pt"
        return torch.load(file, "cpu", weights_only=True) if file.exists() else None

    def save(self, name: str, state: Any) -> None:
        content = io.BytesIO()
        torch.save(state, content)
        write_whole(self.work / f"{name}.pt", content.getbuffer())

    def write_log(self, records: Sequence[Record], *, finished: bool = False) -> None:
        run = {
            "version": FORMAT_VERSION,
            "finished": finished,
            "settings": self._identity,
            "validations": list(map(asdict, records)),
        }
        write_whole(self.work / "run.json", json.dumps(run, indent=1).encode())
        if finished:
            for file in self.work.glob("*.pt"):
                file.unlink()

    def draw_curves(self, records: Sequence[Record], score_name: str) -> None:
        figure = Figure(figsize=(9, 3.5), layout="constrained")
        losses, scores = figure.subplots(1, 2)
        minutes = [one.seconds / 60 for one in records]
        losses.plot(minutes, [one.train_loss for one in records], ".-", label="train")
        losses.plot(minutes, [one.dev_loss for one in records], ".-", label="dev")
        losses.set(xlabel="minutes", ylabel="loss")
        losses.legend()
        scores.plot(minutes, [one.score for one in records], ".-", color="C1")
        scores.set(xlabel="minutes", ylabel=f"dev {score_name}")
        figure.savefig(self.work / "curves.png", dpi=90)
