"""Draws required phrases from references, as Chen et al. (2020) do."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np
import regex

from earspan.languages import UNSPACED

Span = tuple[int, int]
_COUNTS = (0.4, 0.1, 0.2, 0.2, 0.1)  # the chance of 0, 1, 2, 3 and 4 words
_COMMON_WORDS, _COMMON_SHARE = 200, 0.05  # of the different words; whichever is less
_SCRIPT_RUN = regex.compile(r"\p{Han}{1,2}|\p{Hiragana}+|[\p{Katakana}ー]+|.")
_UNSPACED_RUN = regex.compile(rf"[{UNSPACED}]+")
_PART = regex.compile(r"\w+|[^\w\s]")


def split_words(line: str) -> list[str]:
    """With each sign on its own. Text that lacks spaces is cut where its script changes."""
    if line.count(" ") < len(line) / 6:
        line = _UNSPACED_RUN.sub(lambda run: f" {' '.join(_SCRIPT_RUN.findall(run[0]))} ", line)
    return _PART.findall(line)


def common_words(lines: Iterable[Sequence[str]]) -> set[str]:
    counts = Counter(word for words in lines for word in words)
    most = min(_COMMON_WORDS, int(_COMMON_SHARE * len(counts)))
    return {word for word, _ in counts.most_common(most)}


def word_spans(words: Sequence[str], pieces: Sequence[str], common: set[str]) -> list[Span]:
    """The pieces of each word that may be drawn. In a script with spaces, it starts with one."""
    ends = list(accumulate((len(piece.replace(" ", "")) for piece in pieces), initial=0))
    places = {end: at for at, end in reversed(list(enumerate(ends)))}
    spans = []
    for word, end in zip(words, accumulate(map(len, words)), strict=True):
        first, last = places.get(end - len(word)), places.get(end)
        if first is None or last is None or word in common or not word.isalnum():
            continue
        if _UNSPACED_RUN.match(word):
            spans.append((first + (pieces[first] == " "), last))
        elif pieces[first].startswith(" "):
            spans.append((first, last))
    return spans


def drawn(
    spans: Sequence[Span], random: np.random.Generator, count: int | None = None
) -> list[Span]:
    """Some of the spans, in their order. Neighbours are joined."""
    count = int(np.searchsorted(np.cumsum(_COUNTS), random.random())) if count is None else count
    phrases: list[Span] = []
    for start, end in sorted(spans[at] for at in random.permutation(len(spans))[:count]):
        if phrases and phrases[-1][1] == start:
            start, _ = phrases.pop()
        phrases.append((start, end))
    return phrases
