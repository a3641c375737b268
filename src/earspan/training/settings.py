"""What a training run is asked to do."""

import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from earspan.errors import InputError
from earspan.languages import Language, find_language

FROM_SCRATCH = (
    "transformer",
    "wait-k",
    "multipath",
    "imitation",
    "synst",
    "sat",
    "latent",
    "leca",
    "levenshtein",
    "restricted",
)
RECIPES = (*FROM_SCRATCH, "rl", "adapt")
DEFAULT_MINUTES = 30
HEAD_WIDTH = 64
TEACHER_BEAM = 4

_DEFAULT_K = {"wait-k": 3, "synst": 6, "sat": 2, "latent": 8}
_MAX_CHUNK = 16
_ONLY_FOR = {
    "k": tuple(_DEFAULT_K),
    "chunk_layers": ("synst", "latent"),
    **dict.fromkeys(("trees", "treebank", "random_k", "unlabelled", "only"), ("synst",)),
    "teacher": FROM_SCRATCH,
    "catch_up": ("wait-k", "multipath"),
    "lags": ("imitation",),
    "cw": ("rl",),
    "source_only": ("adapt",),
    "dropout": (*FROM_SCRATCH, "adapt"),
    **dict.fromkeys(("phonetic", "homophones", "layers", "width", "vocabulary"), FROM_SCRATCH),
}
_RANGES: dict[str, tuple[float, float]] = {
    "minutes": (0.01, 1e6),
    "steps": (1, 10**9),
    "seed": (0, 2**32),
    "k": (1, 100),
    "catch_up": (-4.0, 0.9),
    "cw": (1, 100),
    "teacher_beam": (1, 16),
    "chunk_layers": (1, 24),
    "phonetic": (0.0, 0.99),
    "homophones": (0.0, 1.0),
    "layers": (1, 24),
    "width": (HEAD_WIDTH, 2048),
    "vocabulary": (200, 250_000),
    "batch_tokens": (16, 10**6),
    "learning_rate": (1e-7, 1.0),
    "dropout": (0.0, 0.9),
}
_MAY_CHANGE = ("data", "out", "minutes", "steps", "device", "threads", "precision")  # on resuming


@dataclass(frozen=True)
class Settings:
    """docs/training.md explains each. None leaves the choice to the recipe."""

    recipe: str
    data: str | Path
    source: str
    target: str
    out: str | Path
    minutes: float | None = None
    steps: int | None = None
    init: str | Path | None = None
    seed: int = 1
    device: str = "cpu"
    threads: int | None = None
    precision: str = "auto"
    teacher: str | Path | None = None
    teacher_beam: int = TEACHER_BEAM
    k: int | None = None
    catch_up: float = 0
    lags: tuple[float, float] = (1, 5)
    cw: int = 5
    source_only: bool = False
    trees: str | Path | None = None
    treebank: str | Path | None = None
    random_k: bool = False
    chunk_layers: int = 1
    unlabelled: bool = False
    only: str | None = None
    phonetic: float = 0
    homophones: float = 0
    layers: int | None = None
    width: int | None = None
    vocabulary: int | None = None
    batch_tokens: int | None = None
    learning_rate: float | None = None
    dropout: float | None = None

    def __post_init__(self) -> None:
        if self.recipe not in RECIPES:
            raise InputError(f"unknown recipe {self.recipe!r}; give one of {', '.join(RECIPES)}")
        for field in fields(self):
            if (value := getattr(self, field.name)) != field.default:
                self._check(field.name, value)
        source, target = self.languages
        if source == target:
            raise InputError(f"both languages are {source.name}; give two different ones")
        if (self.phonetic or self.homophones) and not source.code.startswith("zh"):
            raise InputError(f"sounds are known for Chinese only, and the source is {source.name}")
        if self.recipe == "rl" and not self.init:
            raise InputError("rl trains an agent for a finished model; name that with --init")
        if self.init and (self.layers or self.width or self.vocabulary):
            raise InputError("--init brings its own layers, width and vocabulary; leave those out")
        if (self.width or 0) % HEAD_WIDTH:
            raise InputError(f"--width is {self.width}; give a multiple of {HEAD_WIDTH}")
        if len(self.lags) != 2 or not -100 <= self.lags[0] < self.lags[1] <= 100:
            raise InputError("--lags takes the least and the greatest lag, such as 1,5")
        if self.precision not in ("auto", "bf16", "float32"):
            raise InputError(f"--precision is {self.precision!r}; give auto, bf16 or float32")
        if self.teacher_beam != TEACHER_BEAM and not self.teacher:
            raise InputError("--teacher-beam is for a --teacher; name one, or leave it out")
        self._check_chunks()

    def _check_chunks(self) -> None:
        if self.trees and self.treebank:
            raise InputError("--trees and --treebank both give the targets' trees; keep one")
        if self.recipe == "synst" and not self.trees and not self.treebank:
            raise InputError(
                "synst needs the targets' trees; give them with --trees, "
                "or else a --treebank to train a parser on"
            )
        if self.trees and self.teacher:
            raise InputError("--trees do not fit a teacher's translations; give --treebank")
        if self.only not in (None, "chunks", "tokens"):
            raise InputError(f"--only is {self.only!r}; give chunks or tokens")
        if self.recipe in ("synst", "sat") and self.size > _MAX_CHUNK:
            raise InputError(f"--k is {self.k}; give {self.recipe} up to {_MAX_CHUNK} tokens")
        if self.recipe == "latent" and self.size not in (2, 4, 8, _MAX_CHUNK):
            raise InputError(f"--k is {self.k}; latent halves the target, so give 2, 4, 8 or 16")

    @property
    def size(self) -> int:
        """k, as given or as is usual for the recipe."""
        return self.k or _DEFAULT_K[self.recipe]

    def _check(self, name: str, value: Any) -> None:
        option = f"--{name.replace('_', '-')}"
        if self.recipe not in (recipes := _ONLY_FOR.get(name, RECIPES)):
            raise InputError(f"{option} is for {', '.join(recipes)}; leave it out of {self.recipe}")
        if name in _RANGES:
            least, most = _RANGES[name]
            whole = isinstance(least, int)
            if not isinstance(value, int if whole else int | float) or not least <= value <= most:
                kind = "a whole number" if whole else "a number"
                raise InputError(f"{option} is {value!r}; give {kind} from {least:,} to {most:,}")

    @property
    def languages(self) -> tuple[Language, Language]:
        return find_language(self.source), find_language(self.target)

    @property
    def seconds(self) -> float:
        return 60 * (self.minutes or (math.inf if self.steps else DEFAULT_MINUTES))

    @property
    def identity(self) -> dict[str, Any]:
        """What must stay the same for a run to be resumed, as JSON holds it."""
        source, target = self.languages
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        values |= {"source": source.code, "target": target.code, "lags": list(self.lags)}
        for name in ("init", "teacher", "trees", "treebank"):
            values[name] = values[name] and str(values[name])
        return {name: value for name, value in values.items() if name not in _MAY_CHANGE}
