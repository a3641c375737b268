"""What a policy sees and decides."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from earspan.decoding.beam import MAX_BEAM
from earspan.decoding.words import Word
from earspan.errors import InputError
from earspan.models.protocol import Model


@dataclass(frozen=True)
class Progress:
    read: float  # source so far: the sentence's words, or the stream's seconds
    written: int  # words committed in this sentence
    previous: Sequence[Word]  # what the last guess left uncommitted
    committed: Sequence[Word] = ()
    source: Sequence[str] = ()  # the words that the model saw: those read, then tentative ones
    lag: float = 0  # that the stream was asked for, in words
    model: str = ""  # its hub name or folder
    language: str = ""  # that is being written
    network: Model | None = field(default=None, repr=False)  # for policies that learned with it


@runtime_checkable
class Policy(Protocol):
    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        """How many words of `guess`, the model's continuation, to commit now."""


@dataclass(frozen=True, kw_only=True)
class Search:
    """How guesses are made and shown. A policy chooses by having one as its attribute `search`."""

    first: float = 1  # source words before a sentence's first guess
    stride: int = 1  # source words between guesses
    beam: int = 1  # above 1, speculative beam search (Zheng et al. 2019)
    lookahead: int = 6  # tokens that this beam explores; the rest of the guess is greedy
    tail_beam: int = 1  # for the rest of a sentence, once its source is complete
    bias: float = 0  # towards the last guess, in greedy search
    mask: int = 0  # words left off the end of a draft
    bounded: bool = False  # commit at least a word in every 2 x lag + 2 source words
    strict: bool = False  # a model that would end before the source does must guess another word

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            whole = name not in ("first", "bias")
            if not isinstance(value, int if whole else int | float) or not least <= value <= most:
                kind = "a whole number" if whole else "a number"
                reach = f"of {least} or more" if most == math.inf else f"from {least} to {most}"
                raise InputError(f"{name} is {value!r}; give {kind} {reach}")


_RANGES = {
    "first": (1, math.inf),
    "stride": (1, math.inf),
    "beam": (1, MAX_BEAM),
    "lookahead": (1, math.inf),
    "tail_beam": (1, MAX_BEAM),
    "bias": (0, 1),
    "mask": (0, math.inf),
    "bounded": (0, 1),
    "strict": (0, 1),
}
_PLAIN = Search()


def search_of(policy: Policy) -> Search:
    search = getattr(policy, "search", None)
    return search if isinstance(search, Search) else _PLAIN
