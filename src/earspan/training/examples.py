"""Sentence pairs as tokens, their words as a stream counts them, and batches of them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from earspan.decoding.words import word_ends
from earspan.errors import InputError
from earspan.languages import Language
from earspan.models.description import Description
from earspan.models.protocol import Floats, Integers, Tokenizer
from earspan.text.segmenter import text_of_words, words_of
from earspan.training.corpus import Pair, log
from earspan.training.syntax.chunks import Sized

MAX_TOKENS = 256  # a side; streams cut their sentences well before that
_RATIO_SAMPLE = 2000


@dataclass(slots=True)
class Example:
    text: str  # of the source
    source: Sequence[int]  # as the encoder gets it
    target: Sequence[int]  # with the end token
    words: Words | None = None  # kept here once they are known
    labels: Integers | None = None  # [target tokens, choices], if not the target itself
    shares: Floats | None = None  # of each label; a token with none is not scored
    either: bool = False  # whether any one of a token's labels will do
    sights: Sequence[int] | None = None  # source tokens that each target token sees, if not all
    reference: str = ""  # the target's text
    tree: Sized | None = None  # of the target
    spans: Sequence[tuple[int, int]] = ()  # of the target's words that may be required
    draft: Sequence[int] | None = None  # some model's translation

    @property
    def size(self) -> int:
        return max(len(self.source), len(self.target))

    @property
    def labelled(self) -> tuple[Integers, Floats]:
        if self.labels is None or self.shares is None:
            return np.array(self.target)[:, None], np.ones((len(self.target), 1), np.float32)
        return self.labels, self.shares


@dataclass(frozen=True, slots=True)
class Words:
    source_ends: Sequence[int]  # the tokens up to the end of each word
    target_ends: Sequence[int]

    def target_word(self, token: int) -> int:
        """Closing punctuation and the end token come after the last word."""
        return bisect_right(self.target_ends, token)


def cut(example: Example, read: int, written: int, scored: int, open_end: Sequence[int]) -> Example:
    """The first `read` source words, with the first `written` target words. The last `scored` of
    those count, and so does the token after them, which says that the word is whole."""
    assert example.words
    ends = [0, *example.words.target_ends]
    written = min(written, len(ends) - 1)
    kept = ends[written] + 1
    labels, shares = example.labelled
    labels, shares = labels[:kept], shares[:kept].copy()
    shares[: ends[max(written - scored, 0)]] = 0
    source = [*example.source[: example.words.source_ends[read - 1]], *open_end]
    return Example(example.text, source, example.target[:kept], labels=labels, shares=shares)


class Reader:
    def __init__(
        self, model: Description, tokenizer: Tokenizer, source: Language, target: Language
    ) -> None:
        self.tokenizer, self.source, self.target = tokenizer, source, target
        (self._tag,) = model.tags.values()
        self._end = model.end_token

    def example(self, source: str, target: str) -> Example:
        tokenizer = self.tokenizer
        return Example(
            source,
            (*self._tag, *tokenizer.encode(source), self._end),
            (*tokenizer.encode_target(target), self._end),
            reference=target,
        )

    def examples(self, pairs: Sequence[Pair]) -> list[Example]:
        # No piece is this long, so a huge line need not be cut into pieces to be left out.
        short = (pair for pair in pairs if max(map(len, pair)) <= 20 * MAX_TOKENS)
        found = [one for pair in short if (one := self.example(*pair)).size <= MAX_TOKENS]
        if not found:
            raise InputError(f"no line has under {MAX_TOKENS} tokens; give a sentence a line")
        if surplus := len(pairs) - len(found):
            log.warning(f"left out {surplus:,} of the lines, which have over {MAX_TOKENS} tokens")
        return found

    def words(self, example: Example) -> Words:
        if not example.words:
            words = words_of(example.text, self.source)
            starts = (text_of_words(words[:count]) for count in range(1, len(words) + 1))
            example.words = Words(
                [len(self._tag) + len(self.tokenizer.encode(start)) for start in starts],
                word_ends(self.tokenizer, example.target[:-1], self.target),
            )
        return example.words

    def word_ratio(self, examples: Sequence[Example]) -> float:
        sample = list(map(self.words, examples[:: len(examples) // _RATIO_SAMPLE + 1]))
        written = max(sum(len(one.target_ends) for one in sample), 1)
        return round(written / sum(len(one.source_ends) for one in sample), 3)


def batches(
    examples: Sequence[Example], tokens: int, random: np.random.Generator
) -> list[list[Example]]:
    """In random order. Each has rows of similar length, and `tokens` a side with its padding."""
    lengths = np.array([(len(one.source), len(one.target)) for one in examples])
    order = np.lexsort((random.random(len(examples)), lengths[:, 0], lengths.max(axis=1)))
    found = list(_filled((examples[at] for at in order), tokens))
    return [found[at] for at in random.permutation(len(found))]


def _filled(shortest_first: Iterator[Example], tokens: int) -> Iterator[list[Example]]:
    batch: list[Example] = []
    for example in shortest_first:
        if batch and (len(batch) + 1) * example.size > tokens:
            yield batch
            batch = []
        batch.append(example)
    yield batch
