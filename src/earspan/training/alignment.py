"""Word alignments, and what they say about a translation's order (Chen et al. 2021).

The aligner is IBM model 2 with a prior for the diagonal (Dyer et al. 2013). The prior is weak, so
that it settles ties without hiding reordering.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex

from earspan.languages import Language
from earspan.models.protocol import Integers
from earspan.text.segmenter import words_of
from earspan.training.corpus import Pair

_ROUNDS = 6
_UNALIGNED_PRIOR = 0.08
_TENSION = 2.0
_SMOOTHING = 1e-3  # keeps a rare word from claiming all that stands beside it
_EDGES = regex.compile(r"^\W+|\W+$")


def align(pairs: Sequence[Pair], source: Language, target: Language) -> list[Integers]:
    """For each target word, the number of its source word from 1, or 0 if it has none."""
    sources, _ = _numbered([pair[0] for pair in pairs], source)
    targets, vocabulary = _numbered([pair[1] for pair in pairs], target)
    # One cell for each target word with each source word, and with none.
    cells, priors, sizes = [], [], []
    for read, written in zip(sources, targets, strict=True):
        cells.append((np.append(0, read) * vocabulary + written[:, None]).ravel())
        priors.append(_prior(len(read), len(written)).ravel())
        sizes += [len(read) + 1] * len(written)
    entries, entry_of = np.unique(np.concatenate(cells), return_inverse=True)
    prior, starts, words = (
        np.concatenate(priors),
        np.cumsum([0, *sizes[:-1]]),
        entries // vocabulary,
    )
    chances = np.ones(len(entries))
    for _ in range(_ROUNDS):
        shares = chances[entry_of] * prior
        shares /= np.repeat(np.add.reduceat(shares, starts), sizes)
        counts = np.bincount(entry_of, shares)
        chances = (counts + _SMOOTHING) / (
            np.bincount(words, counts)[words] + _SMOOTHING * vocabulary
        )
    parts = np.split(chances[entry_of] * prior, np.cumsum(list(map(len, cells)))[:-1])
    return [
        part.reshape(-1, len(read) + 1).argmax(axis=1)
        for part, read in zip(parts, sources, strict=True)
    ]


def _numbered(lines: Sequence[str], language: Language) -> tuple[list[Integers], int]:
    numbers: dict[str, int] = {}

    def number(word: str) -> int:
        return numbers.setdefault(_EDGES.sub("", word).casefold(), len(numbers) + 1)

    rows = [[number(word.text) for word in words_of(line, language)] for line in lines]
    return [np.array(row, np.int64) for row in rows], len(numbers) + 1


def _prior(read: int, written: int) -> np.ndarray:
    source, target = ((np.arange(size) + 0.5) / max(size, 1) for size in (read, written))
    nearness = np.exp(-_TENSION * np.abs(source - target[:, None]))
    nearness *= (1 - _UNALIGNED_PRIOR) / nearness.sum(axis=1, keepdims=True)
    return np.column_stack([np.full(written, _UNALIGNED_PRIOR), nearness])


@dataclass(frozen=True)
class Rates:
    """Percentages of the target words."""

    anticipated: dict[int, float]  # by k: those whose source word wait-k has not yet read
    hallucinated: float  # those with no source word

    @classmethod
    def of(cls, alignments: Sequence[Integers], lags: Sequence[int] = (1, 3, 5)) -> Rates:
        ahead = np.concatenate([one - np.arange(1, len(one) + 1) for one in alignments])
        unaligned = np.concatenate(list(alignments)) == 0
        return cls(
            {k: 100 * float(np.mean(ahead >= k)) for k in lags}, 100 * float(unaligned.mean())
        )
