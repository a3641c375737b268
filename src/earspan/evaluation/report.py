"""A sweep's results as tables, JSON and files."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from earspan.errors import InputError
from earspan.evaluation import bootstrap
from earspan.evaluation.instances import read_log, write_log
from earspan.evaluation.scores import Result
from earspan.languages import find_language

FORMAT_VERSION = 1  # of results.json
_WHOLE_NUMBERS = ("repairs", "longest wait")


@dataclass(frozen=True)
class Report:
    name: str
    results: Sequence[Result]
    speech: bool = False
    baseline: str = ""  # the result that the others are compared with; by default the first

    def __post_init__(self) -> None:
        check_baseline(self.baseline, [result.name for result in self.results])

    @classmethod
    def from_logs(cls, paths: Sequence[Path], target: str, baseline: str = "") -> Report:
        logs = {str(path): read_log(path) for path in paths}
        if len({tuple(one.reference for one in log) for log, _ in logs.values()}) > 1:
            raise InputError("these logs have different references; score them one at a time")
        language = find_language(target)
        results = [Result(name, log, language, f"log:{name}") for name, (log, _) in logs.items()]
        return cls("instances.log", results, any(speech for _, speech in logs.values()), baseline)

    def __getitem__(self, name: str) -> Result:
        return {result.name: result for result in self.results}[name]

    @property
    def _base(self) -> Result:
        return self[self.baseline] if self.baseline else self.results[0]

    @cached_property
    def differences(self) -> dict[str, dict[str, bootstrap.Difference]]:
        base = self._base
        return {
            result.name: {
                name: bootstrap.difference(result.measures[name], base.measures[name])
                for name in ("BLEU", "chrF", base.lag_name)
            }
            for result in self.results
            if result is not base and len(base.instances) > 1
        }

    def table(self) -> str:
        """In Markdown."""
        unit, base = "seconds" if self.speech else "source words", self._base
        columns = list(dict.fromkeys(name for result in self.results for name in result.scores))
        scores = [
            [result.name, *(_number(name, result.scores.get(name)) for name in columns)]
            for result in self.results
        ]
        parts = [
            f"{self.name}. Sentences: {len(base.instances):,}. Lags are in {unit}.",
            grid(["System", *columns], scores),
        ]
        if self.differences:
            rows = [
                [name, *(_change(found[key], base.scores[key], key) for key in found)]
                for name, found in self.differences.items()
            ]
            parts += [
                f"Against {base.name}: difference [95% interval] and p, by paired bootstrap.",
                grid(["System", "BLEU", "chrF", base.lag_name], rows),
            ]
        signature = re.sub(r"\|policy:[^|]*", "", base.signature)
        return "\n\n".join([*parts, f"Signature: `{signature}`"]) + "\n"

    def as_json(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "name": self.name,
            "unit": "seconds" if self.speech else "source words",
            "sentences": len(self._base.instances),
            "baseline": self._base.name,
            "bootstrap": {"resamples": bootstrap.RESAMPLES, "seed": bootstrap.SEED},
            "systems": [
                {
                    "name": result.name,
                    "curve": result.curve,
                    "signature": result.signature,
                    "scores": result.scores,
                    "differences": {
                        key: asdict(one)
                        for key, one in self.differences.get(result.name, {}).items()
                    },
                }
                for result in self.results
            ],
        }

    def save(self, folder: str | Path) -> None:
        """Writes table.md, results.json, plot.png, and a folder with each system's log."""
        from earspan.evaluation.plots import plot_curves

        folder = make_folder(Path(folder))
        (folder / "table.md").write_text(self.table(), encoding="utf-8")
        results = self.as_json()
        text = json.dumps(results, ensure_ascii=False, indent=1)
        (folder / "results.json").write_text(text + "\n", encoding="utf-8")
        for number, result in enumerate(self.results):
            name = re.sub(r"[^\w.=-]+", "_", result.name)[-80:]
            home = folder / f"{number:02}-{name}"
            home.mkdir(exist_ok=True)
            write_log(result.instances, home / "instances.log", speech=self.speech)
        plot_curves([results], folder / "plot.png")


def make_folder(folder: Path) -> Path:
    if (folder / "results.json").exists():
        raise InputError(f"{folder} holds earlier results; give another folder, or delete that one")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def check_baseline(baseline: str, names: Sequence[str]) -> None:
    if baseline and baseline not in names:
        raise InputError(f"no system is called {baseline!r}; give one of {', '.join(names)}")


def _number(column: str, value: float | None) -> str:
    return "" if value is None else f"{value:.{0 if column in _WHOLE_NUMBERS else 2}f}"


def _change(change: bootstrap.Difference, base: float, column: str) -> str:
    share = f" ({1 + change.value / base:.1%})" if base and column in ("BLEU", "chrF") else ""
    return f"{change.value:+.2f}{share} [{change.low:+.2f}, {change.high:+.2f}] p={change.p:.3f}"


def grid(header: list[str], rows: list[list[str]]) -> str:
    cells = [[re.sub(r"([\\|<\[*_`])", r"\\\1", row[0]), *row[1:]] for row in [header, *rows]]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    padded = (
        [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:], strict=True)]
        for first, *rest in cells
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)
