"""The pieces of work that a file is cut into. Any process with the same recipe can do one."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache
from importlib.metadata import version
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from earspan.errors import InputError, first_line
from earspan.files.transcripts import Sentences
from earspan.languages import Language, find_spoken
from earspan.models import choices, store
from earspan.models.audio import SAMPLE_RATE_HZ
from earspan.models.description import FORMAT_VERSION, Description
from earspan.models.protocol import Floats
from earspan.terms.glossary import Glossary
from earspan.text.batches import Method
from earspan.text.translation import CopiedSentence, Forced, SkippedTerm, Translation
from earspan.text.translator import Translator

if TYPE_CHECKING:
    from earspan.speech.interpreter import Interpreter

Progress = Callable[[float], None]  # takes the share that is done
_PIECE_SAMPLES = 5 * SAMPLE_RATE_HZ


@dataclass(frozen=True)
class Recipe:
    source: str
    _: KW_ONLY
    glossary: Glossary | None = None
    beam: int = 1
    method: Method = "repair"
    direct: bool = False
    recognizer: str | None = None
    model: str | None = None
    threads: int | None = None
    vectors: Path | None = None
    drafter: str | None = None
    device: str = "cpu"


class Task(Protocol):
    @property
    def key(self) -> str:
        """A digest of its input."""

    @property
    def size(self) -> int: ...

    def models(self, engine: Engine) -> list[Description]: ...

    def run(self, engine: Engine, progress: Progress) -> Any:
        """What it returns can be written as JSON."""


class Result(NamedTuple):
    stamp: str  # a digest of all but the input that the content depends on
    content: Any


class Engine:
    """Does tasks. It loads each model when the first one needs it."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.translator, self.interpreter = cache(self._translator), cache(self._interpreter)
        self._settings = cache(self._digest_of_settings)

    def run(self, task: Task, progress: Progress = lambda _: None) -> Result:
        content = task.run(self, progress)
        return Result(self.stamp(task), content)

    def stamp(self, task: Task) -> str:
        models = [(one.name, one.revision, one.precision) for one in task.models(self)]
        return _digest(self._settings(), models)

    def _digest_of_settings(self) -> str:
        it, vectors = self.recipe, self.recipe.vectors and self.recipe.vectors.stat()
        apart = ("glossary", "vectors", "threads")  # the last changes no result
        return _digest(
            version("earspan"),
            FORMAT_VERSION,
            {name: value for name, value in vars(it).items() if name not in apart},
            vectors and (vectors.st_size, vectors.st_mtime_ns),
            it.glossary and it.glossary.entries,
            choices.load(),
        )

    def _translator(self, target: Language) -> Translator:
        it = self.recipe
        return Translator(
            it.source,
            target.code,
            it.model,
            it.threads,
            vectors=it.vectors,
            drafter=it.drafter,
            device=it.device,
        )

    def _interpreter(self, targets: tuple[Language, ...]) -> Interpreter:
        from earspan.speech.interpreter import Interpreter

        it, codes = self.recipe, [target.code for target in targets]
        return Interpreter(
            it.source,
            codes,
            it.model,
            it.recognizer,
            it.threads,
            direct=it.direct,
            device=it.device,
        )


@dataclass(frozen=True)
class Texts:
    target: Language
    texts: list[str]
    phrases: list[list[str]]  # that each must have
    size: int  # in bytes

    @property
    def key(self) -> str:
        return _digest(self.target.code, self.texts, self.phrases)

    def models(self, engine: Engine) -> list[Description]:
        directions = engine.translator(self.target).directions
        return [model.description for it in directions for model in (it.model, it.editor) if model]

    def run(self, engine: Engine, progress: Progress) -> Any:
        it = engine.recipe
        done = engine.translator(self.target).review(
            self.texts, it.glossary, it.beam, require=self.phrases, method=it.method
        )
        return [(result.text, result.forced, result.skipped, result.copied) for result in done]


@dataclass(frozen=True)
class Sound:
    targets: tuple[Language, ...]
    samples: Floats
    start: float  # in its recording, in seconds

    @property
    def key(self) -> str:
        return _digest(self.targets, self.start, hashlib.sha256(self.samples.data).hexdigest())

    @property
    def size(self) -> int:
        return len(self.samples)

    def models(self, engine: Engine) -> list[Description]:
        models = engine.interpreter(self.targets).models
        if find_spoken(engine.recipe.source):
            return models
        # A language that is detected can bring in any other model.
        return [models[0], *(model for model, _ in store.cached_models())]

    def run(self, engine: Engine, progress: Progress) -> Any:
        stream = engine.interpreter(self.targets).offline(
            engine.recipe.glossary, engine.recipe.beam
        )
        events = []
        for at in range(0, self.size, _PIECE_SAMPLES):
            progress(at / self.size)
            events += stream.feed(self.samples[at : at + _PIECE_SAMPLES])
        events += stream.finish()
        for code, failure in stream.failures.items():
            raise InputError(f"the translation into {code} failed: {first_line(failure)}")
        return {
            target.code: [
                (one.text, one.offsets, [self.start + time for time in one.times], one.untranslated)
                for one in Sentences(target.code).add(events)
            ]
            for target in self.targets
        }


def parse_translation(
    text: str,
    forced: Iterable[Sequence[Any]],
    skipped: Iterable[Sequence[Any]] = (),
    copied: Iterable[Sequence[Any]] = (),
) -> Translation:
    """Read one item of the result of `Texts.run`. A journal record may lack the last two fields."""
    return Translation(
        text,
        tuple(starmap(Forced, forced)),
        tuple(starmap(SkippedTerm, skipped)),
        tuple(starmap(CopiedSentence, copied)),
    )


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]
