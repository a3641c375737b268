"""Which Chinese characters sound alike, and noise that confuses them (Liu et al. 2019)."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import regex
from pypinyin import lazy_pinyin

from earspan.errors import InputError

_HAN = regex.compile(r"\p{Han}")


class Homophones:
    """A text's characters by toneless pinyin. One with several readings has its commonest."""

    def __init__(self, lines: Iterable[str]) -> None:
        counts = Counter(letter for line in lines for letter in _HAN.findall(line))
        groups: dict[str, list[str]] = {}
        for letter, _ in counts.most_common():
            groups.setdefault(lazy_pinyin(letter)[0], []).append(letter)
        self.groups = list(groups.values())  # in each, the commonest first
        self._others = {
            letter: (others, np.cumsum([counts[other] for other in others]))
            for group in self.groups
            for letter in group
            if (others := [other for other in group if other != letter])
        }
        self.coverage = sum(counts[letter] for letter in self._others) / max(counts.total(), 1)

    def garble(self, text: str, rate: float, random: np.random.Generator) -> str:
        """Swaps that share of the characters that have homophones. A common one is likelier to be
        written, as with a recogniser."""
        letters = list(text)
        for at in np.flatnonzero(random.random(len(text)) < rate):
            if text[at] in self._others:
                others, totals = self._others[text[at]]
                letters[at] = others[np.searchsorted(totals, random.random() * totals[-1])]
        return "".join(letters)


def garbled(lines: Sequence[str], rate: float, seed: int) -> list[str]:
    """With about `rate` of all its Chinese characters swapped for others of the same text."""
    homophones, random = Homophones(lines), np.random.default_rng(seed)
    if not homophones.groups:
        raise InputError("the text has no Chinese characters; give the source side")
    if rate > homophones.coverage:
        raise InputError(
            f"only {homophones.coverage:.0%} of the characters have a homophone in this text; "
            "give a longer one, or a lower rate"
        )
    return [homophones.garble(line, rate and rate / homophones.coverage, random) for line in lines]
