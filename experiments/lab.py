"""Trains and scores the models of the tables. What is done already is not done again."""

import argparse
import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from earspan import Translator
from earspan.cli.progress import notices
from earspan.evaluation import Engine, Result, System, evaluate, load_text
from earspan.evaluation.bootstrap import difference
from earspan.evaluation.driving import offline_instance
from earspan.evaluation.instances import read_log, write_log
from earspan.evaluation.measures import Measure
from earspan.evaluation.report import grid
from earspan.languages import Language, find_language
from earspan.training.settings import Settings
from earspan.training.trainer import train

# Each direction's corpus, and the baseline's steps.
DIRECTIONS = {
    "de-en": ("multi30k", 1500),
    "fr-en": ("multi30k", 800),
    "en-de": ("multi30k", 800),
    "zh-en": ("tatoeba-zh-en", 700),
    "en-zh": ("tatoeba-zh-en", 700),
    "ja-en": ("tanaka-ja-en", 800),
    "en-ja": ("tanaka-ja-en", 800),
}
ROUNDS = 3


@dataclass(frozen=True)
class Lab:
    """One direction of one corpus."""

    data: Path
    source: str
    target: str
    out: Path
    test: Path
    every: int = 1

    @property
    def languages(self) -> tuple[Language, Language]:
        return find_language(self.source), find_language(self.target)

    def model(self, name: str, recipe: str, **options: object) -> Path:
        folder = self.out / name
        if not self.run_of(folder).get("finished"):
            self.train(folder, recipe, **options)
        return folder

    def train(self, folder: Path, recipe: str, **options: object) -> None:
        options = {"data": self.data, "threads": 1} | options
        train(Settings(recipe, source=self.source, target=self.target, out=folder, **options))

    @staticmethod
    def run_of(folder: Path) -> dict:
        file = folder / "training" / "run.json"
        return json.loads(file.read_bytes()) if file.exists() else {}

    def results(self, curve: str, model: Path | str, *systems: str | System) -> list[Result]:
        """The system `offline` translates in batches."""
        chosen = [one if isinstance(one, System) else System(one) for one in systems]
        home = self.out / "logs" / f"{self.test.name}-{self.every}" / Path(model).name
        logs = {one: home / f"{one.name.replace(':', ' ')}.log" for one in chosen}
        if missing := [one for one in chosen if not logs[one].exists()]:
            home.mkdir(parents=True, exist_ok=True)
            for system, instances in self._run(model, missing).items():
                write_log(instances, logs[system], speech=False)
        language = find_language(self.target)
        return [
            Result(f"{curve}: {one.name}", read_log(log)[0], language, curve=curve)
            for one, log in logs.items()
        ]

    def _run(self, model: Path | str, systems: list[System]) -> dict:
        corpus, found = load_text(self.test, self.source, self.target, every=self.every), {}
        if live := [one for one in systems if one.policy != "offline"]:
            report = evaluate(corpus, live, Engine(model, threads=1), offline=False)
            found = {
                one: result.instances for one, result in zip(live, report.results, strict=True)
            }
        if live != systems:
            translator = Translator(self.source, self.target, model, threads=1)
            outputs = translator.translate_all([item.segments[0].source for item in corpus.items])
            found[System("offline")] = self.scored(outputs).instances
        return found

    def scored(self, outputs: Sequence[str]) -> Result:
        """From a translation of each test line."""
        corpus = load_text(self.test, self.source, self.target, every=self.every)
        pairs = zip(corpus.items, outputs, strict=True)
        instances = [
            offline_instance(item.segments[0], text, corpus.target) for item, text in pairs
        ]
        return Result("offline", instances, corpus.target)

    def budget(self, *models: Path) -> str:
        ends = {model.name: self.run_of(model)["validations"][-1] for model in models}
        return "; ".join(
            f"{name}: {end['step']:,} steps, {end['seconds'] / 60:.1f} min"
            for name, end in ends.items()
        )


class Direction:
    """One baseline, from which all other models start."""

    warm_steps: int

    def __init__(self, data: Path, out: Path, pair: str) -> None:
        corpus, self.steps = DIRECTIONS[pair]
        source, target = pair.split("-")
        folder = data / "train" / corpus
        self.lab = Lab(folder, source, target, out / pair, folder / f"test.{source}.gz")
        self.baseline = self.lab.model("baseline", "transformer", steps=self.steps)

    def warm(self, name: str, recipe: str, **options: object) -> Path:
        return self.lab.model(
            name, recipe, **{"init": self.baseline, "steps": self.warm_steps} | options
        )

    def whole(self) -> Path:
        """The baseline, with the same further steps that the other models get."""
        return self.warm(f"whole-{self.warm_steps}", "transformer")


def run_parts(
    about: str,
    parts: Sequence[Callable[[Path, Path, list[str]], Iterator[str]]],
    pairs: Sequence[str],
) -> None:
    named = {part.__name__.replace("_", "-"): part for part in parts}
    parser = argparse.ArgumentParser(description=about.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds train/, text/ and syntax/")
    parser.add_argument("out", type=Path, help="for models, logs, tables and plots")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(named)} (default: all)")
    parser.add_argument("--pairs", default=",".join(pairs), help="of the first table")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    with notices():
        for name in arguments.parts or named:
            text = "\n".join(named[name](arguments.data, arguments.out, arguments.pairs.split(",")))
            (arguments.out / f"{name}.md").write_text(text + "\n", encoding="utf-8")
            print(text, flush=True)


def milliseconds(
    systems: dict[str, Callable[[str], str]], lines: Sequence[str]
) -> dict[str, float]:
    """A line. The systems take turns, and each one's best round counts."""
    rounds: dict[str, list[float]] = {name: [] for name in systems}
    for _ in range(ROUNDS):
        for name, translate in systems.items():
            start = time.process_time()
            for line in lines:
                translate(line)
            rounds[name].append(time.process_time() - start)
    return {name: 1000 * min(seconds) / len(lines) for name, seconds in rounds.items()}


def longer(result: Result, words: int) -> Result:
    return replace(
        result, instances=[one for one in result.instances if one.source_length >= words]
    )


def gain(system: Result, baseline: Result) -> str:
    return _interval(system.measures["BLEU"], baseline.measures["BLEU"])


def gain_at_equal_lag(system: Result, curve: Sequence[Result]) -> str:
    """Over the curve at the system's LAAL, between its two nearest points. Each resample moves the
    points and the system alike."""
    lags = [one.scores["LAAL"] for one in curve]
    if not min(lags) <= system.scores["LAAL"] <= max(lags):
        return "off the curve"
    points = [curve[at] for at in np.argsort(lags)]
    parts = [
        system.measures["LAAL"],
        *(one.measures[key] for one in points for key in ("LAAL", "BLEU")),
    ]
    ends = np.cumsum([part.statistics.shape[1] for part in parts])[:-1]

    def on_the_curve(sums: np.ndarray) -> float:
        lag, *values = (
            part.score(own) for part, own in zip(parts, np.split(sums, ends), strict=True)
        )
        return float(np.interp(lag, values[::2], values[1::2]))

    statistics = np.hstack([part.statistics for part in parts])
    return _interval(system.measures["BLEU"], Measure(statistics, on_the_curve))


def _interval(system: Measure, baseline: Measure) -> str:
    found = difference(system, baseline)
    return f"{found.value:+.1f} [{found.low:+.1f}, {found.high:+.1f}]"


def scores(result: Result) -> list[str]:
    return [f"{result.scores['BLEU']:.1f}", f"{result.scores['LAAL']:.2f}"]


def panel(name: str, results: Sequence[Result]) -> dict:
    """As `plot_curves` takes it."""
    return {"name": name, "unit": "source words", "systems": [
        {"name": one.name, "curve": one.curve, "scores": one.scores} for one in results
    ]}  # fmt: skip


def table(title: str, header: list[str], rows: list[list[str]]) -> str:
    return f"{title}\n\n{grid(header, rows)}\n"
