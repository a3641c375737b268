"""What the trainer needs of a recipe."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
from torch import Tensor, nn

from earspan.models.conversion.trained import Trained
from earspan.training.corpus import Corpus, Pair
from earspan.training.examples import Example, Reader
from earspan.training.folder import Record, RunFolder
from earspan.training.settings import Settings
from earspan.training.start import tokenizer_of
from earspan.training.team import Team


@dataclass(frozen=True)
class Job:
    settings: Settings
    corpus: Corpus
    team: Team
    folder: RunFolder

    def once[Value](self, name: str, work: Callable[[], Value]) -> Value:
        """The leader does the `work`, and keeps its result so that a resumed run has the same."""

        def stored() -> Value:
            if (value := self.folder.load(name)) is None:
                value = work()
                self.folder.write_log([])
                self.folder.save(name, value)
            return cast("Value", value)

        return self.team.led(stored)


class Outcome(NamedTuple):
    """Sums over a batch."""

    loss: Tensor
    size: int  # tokens or episodes
    score: float = 0  # needed only in validation

    @staticmethod
    def summed(parts: Sequence[Outcome]) -> Outcome:
        losses, sizes, scores = zip(*parts, strict=True)
        return Outcome(sum(losses[1:], losses[0]), sum(sizes), sum(scores))


class Recipe(nn.Module, ABC):
    batch_tokens: int
    learning_rate: float
    score_name: str
    finishing_share = 0.0  # of the time, kept for `finish`

    def __init__(self, job: Job, start: Trained) -> None:
        super().__init__()
        self.job, self.start = job, start
        self.reader = Reader(start.description, tokenizer_of(start), *job.settings.languages)
        self.examples, self.dev = self.read(job.corpus.train), self.read(job.corpus.dev)

    def read(self, pairs: Sequence[Pair]) -> list[Example]:
        return self.reader.examples(pairs)

    def matrices(self) -> list[nn.Parameter]:
        """The weights that get orthogonal updates."""
        return []

    def epoch(self, examples: Sequence[Example], random: np.random.Generator) -> Sequence[Example]:
        """The examples in the form that one pass sees them in."""
        return examples

    @abstractmethod
    def forward(self, batch: Sequence[Example], random: np.random.Generator) -> Outcome: ...

    @abstractmethod
    def export(self) -> Trained: ...

    def merit(self, record: Record) -> float:
        """The model with the most is kept. The loss turns upward while BLEU still gains."""
        return record.score

    def finish(self) -> None:
        """Runs once the output folder holds the best model."""
