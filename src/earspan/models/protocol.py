"""All that decoding knows of a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from earspan.models.description import Description

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


@dataclass
class Growing:
    """A recording that is only ever added to, so that `encode` can extend its earlier work."""

    samples: Floats
    encoded: Any = None  # the model's own notes


@dataclass
class Revised:
    """Token ids that change from call to call. A causal encoder keeps its work on their start."""

    tokens: Sequence[int]
    encoded: Any = None  # the model's own notes


# Token ids, or up to 30 s of 16 kHz mono samples.
ModelInput = Sequence[int] | Revised | Floats | Growing

MAX_CANDIDATES = 128
PARALLEL_CANDIDATES = 8  # for a model that writes in parallel, and has no search to serve
LEAST_CHANCE = 1e-30
UNKNOWN_LETTER = "\u01c2"  # the piece of the unknown token: a letter, so it stays in its word


class Tokenizer(Protocol):
    def encode(self, text: str) -> list[int]:
        """Source ids, with no prompt and no end token."""

    def split(self, text: str) -> list[str]:
        """The source pieces that `encode` numbers."""

    def knows(self, text: str) -> bool:
        """Whether the source vocabulary can spell `text`."""

    def encode_target(self, text: str) -> list[int]: ...

    def piece(self, token: int) -> bytes:
        """A target token in UTF-8, with its leading space. It may hold part of a character."""


class Predictions(NamedTuple):
    """What follows each scored position of a step. Positions are listed row after row."""

    tokens: Integers  # [positions, top], best first
    scores: Floats  # [positions, top], log-probabilities
    named: Floats | None  # [positions, named tokens], log-probabilities
    attention: Floats | None  # [positions, source length], mean of the alignment heads
    states: Floats  # [positions, width], the input of the output layer


class Rows(Protocol):
    """Decoder state, a row per hypothesis. A row's results never depend on the other rows."""

    lengths: list[int]  # tokens read by each row; lower an entry to cut that row back

    def step(
        self,
        tokens: Sequence[Sequence[int]],
        *,
        scored: Sequence[int] | None = None,
        top: int = 1,
        named: Sequence[int] = (),
        attention: bool = False,
    ) -> Predictions:
        """Append tokens to each row, and score each row's last `scored` (by default, all)."""

    def select(self, rows: Sequence[int]) -> None:
        """Keep these rows, in this order. A row may be named several times."""

    def join(self, other: Rows) -> None:
        """Append the rows of `other`, which comes from the same model."""


class Model(Protocol):
    """Holds weights only, so any number of threads and streams can share one."""

    @property
    def description(self) -> Description: ...

    @property
    def tokenizer(self) -> Tokenizer: ...

    @property
    def policy_weights(self) -> Mapping[str, Floats]:
        """What a policy learned along with this model. Most models have none."""

    @property
    def members(self) -> Mapping[int, Model]:
        """For a set of wait-k models, the one for each k."""

    def encode(self, sources: Sequence[ModelInput]) -> Rows:
        """An empty decoder row for each source."""

    def embed(self, tokens: Sequence[int]) -> Floats:
        """[tokens, width]: the output layer's vector for each target token."""


class Written(NamedTuple):
    """A whole translation, which a parallel model wrote."""

    tokens: list[int]  # without the end token
    predictions: Predictions  # that chose each token, and then the end token
    plan: list[tuple[str, int]]  # each chunk's name, and how many of the tokens it holds


class ParallelModel(Model, Protocol):
    """One whose description says `parallel`. Its rows follow what `write` gives."""

    def write(self, sources: Sequence[ModelInput]) -> list[Written]: ...


class ChunkModel(ParallelModel, Protocol):
    """One whose description has `chunks`."""

    def following(self, plan: Sequence[str]) -> ChunkModel:
        """The same model, filling these chunks in place of its own."""


class Stretch(NamedTuple):
    """Part of the sentence that an editor starts from."""

    tokens: Sequence[int]
    required: bool = True  # it can be neither deleted nor split


class EditingModel(ParallelModel, Protocol):
    """One whose description says `edits`."""

    def edit(
        self,
        source: Sequence[int],
        draft: Sequence[int],
        start: Sequence[Stretch],
        may_follow: Callable[[int], bool],
    ) -> list[list[int]]:
        """The output at the start and after each round. Each has the required stretches whole and
        in this order, and after each of them only a token that `may_follow`."""
