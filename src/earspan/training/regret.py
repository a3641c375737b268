"""Examples for a judge: guessed words, and how much the model regrets each once it has read on.

The model is its own teacher, so source sentences are all that this needs.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earspan.decoding.prefix import PrefixLoop
from earspan.decoding.recall import Recall
from earspan.decoding.words import Word, tokens_of, word_opening
from earspan.models.protocol import Floats
from earspan.policies import Agreement, Attention, Confidence, Policy, Progress, WaitK
from earspan.policies.signals import signals, states
from earspan.text.ledger import Ledger
from earspan.text.segmenter import Segmenter, SourceWord
from earspan.text.sentence import Sentence
from earspan.text.translator import Translator

_MIN_WORDS, _MAX_WORDS = 4, 32
_JUDGED_WORDS = 5  # of each guess; policies rarely get further
_CANDIDATES = 12
# Between them, these leave prefixes like those of every lag.
_WALKERS: list[Policy] = [
    WaitK(3), WaitK(5), Agreement(), Attention(1), Confidence(0.6), Confidence(0.95, 0.3),
]  # fmt: skip


class Regret(NamedTuple):
    signals: Floats
    states: NDArray[np.float16]
    odds: float  # the word's log-odds against the best one, in hindsight
    before: float  # the same, summed over the guess's earlier words


@dataclass
class _Watching:
    """Follows a policy, and keeps what it was shown."""

    policy: Policy
    shown: list[tuple[Sequence[Word], Progress]] = field(default_factory=list)

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        self.shown.append((guess, progress))
        return self.policy.safe_words(guess, progress)


def examples(translator: Translator, line: str, chance: random.Random) -> Iterator[Regret]:
    """From the line's first sentence."""
    (direction,), segmenter = translator.directions, Segmenter(translator.source)
    items = segmenter.feed(line) + segmenter.flush()
    first = takewhile(lambda item: isinstance(item, SourceWord), items)
    words = [item for item in first if isinstance(item, SourceWord)]
    if not _MIN_WORDS <= len(words) <= _MAX_WORDS:
        return
    whole = Sentence(words, Ledger(direction))
    if not whole.masked.translatable:
        return
    model = Recall(direction.model)
    loop = PrefixLoop(model, direction.target)
    watching = _Watching(chance.choice(_WALKERS))
    for read in range(1, len(words)):
        if (sentence := Sentence(words[:read], Ledger(direction), 0)).masked.translatable:
            loop.advance(sentence, watching)
    hindsight = _Hindsight(model, whole)
    for guess, progress in watching.shown:
        odds = hindsight.odds(progress.committed, guess[:_JUDGED_WORDS])
        for at, one in enumerate(odds):
            decoder = states(guess[at]).astype(np.float16)
            yield Regret(signals(guess, at, progress), decoder, one, sum(odds[:at]))


class _Hindsight:
    def __init__(self, model: Recall, sentence: Sentence) -> None:
        self._end = model.description.end_token
        self._prompt = list(sentence.request.prompt)
        self._rows = model.encode([sentence.tokens])
        self._between_words = word_opening(model.tokenizer)

    def odds(self, committed: Sequence[Word], words: Sequence[Word]) -> list[float]:
        """Each word's log-probability, less that of the best choice at each of its tokens."""
        prefix = self._prompt + tokens_of(committed)
        tokens = tokens_of(words)
        kept = self._rows.lengths[0]
        found = self._rows.step([prefix[kept:] + tokens], scored=[len(tokens) + 1], top=_CANDIDATES)
        self._rows.lengths[0] = len(prefix) - 1
        candidates, scores = found.tokens.tolist(), (found.scores - found.scores[:, :1]).tolist()
        odds, at = [], 0
        for word in words:
            total = 0.0
            for token in word.tokens:
                listed = token in candidates[at]
                total += scores[at][candidates[at].index(token)] if listed else scores[at][-1] - 1
                at += 1
            # A word is also wrong if it should have gone on, as a compound does.
            _, stops = next(self._between_words.choices(candidates[at], scores[at], self._end))
            odds.append(total + stops)
        return odds
