"""The banks of lexically constrained beam search, the published way to make phrases appear.

Hypotheses compete within banks, by how many tokens of the phrases they have written. Grid beam
search (Hokamp and Liu 2017) gives each bank a whole beam. Dynamic beam allocation (Post and Vilar
2018) shares one beam out; as in Hu et al. 2019, the banks take turns, the fullest first.
"""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple


class Coverage(NamedTuple):
    """How far a hypothesis has come with its phrases."""

    unmet: tuple[tuple[int, ...], ...]
    begun: tuple[int, ...] = ()  # the start of one or more of them
    bank: int = 0

    def wanted(self) -> set[int]:
        size = len(self.begun)
        return {phrase[size] for phrase in self.unmet if phrase[:size] == self.begun}

    def after(self, token: int) -> Coverage:
        begun, bank = (*self.begun, token), self.bank + 1
        if begun in self.unmet:
            at = self.unmet.index(begun)
            return Coverage(self.unmet[:at] + self.unmet[at + 1 :], (), bank)
        if any(phrase[: len(begun)] == begun for phrase in self.unmet):
            return Coverage(self.unmet, begun, bank)
        if not self.begun:
            return self
        return Coverage(self.unmet, (), self.bank - len(self.begun)).after(token)  # abandoned


class Option(NamedTuple):
    """One way to go on."""

    total: float
    row: int
    token: int
    score: float
    coverage: Coverage  # before the token
    favoured: bool  # as its row's best token, or one that a phrase needs


def allocate(best_first: Sequence[Option], width: int, *, grid: bool) -> Iterator[Option]:
    """In the order in which they get a place. Dynamic allocation looks only at the best options
    overall and at the favoured ones."""
    banks: dict[int, list[Option]] = {}
    for rank, option in enumerate(best_first):
        if grid or option.favoured or rank < width:
            banks.setdefault(option.coverage.after(option.token).bank, []).append(option)
    turns = zip_longest(*(banks[bank][:width] for bank in sorted(banks, reverse=True)))
    return (option for turn in turns for option in turn if option)
